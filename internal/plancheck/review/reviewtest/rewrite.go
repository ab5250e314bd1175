package reviewtest

import (
	"os"
	"path/filepath"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// Rewrite edits the stored passages of a review in the data folder dir, in all but their
// text, so that a test need not depend on how a reader classes them. Open the folder
// again afterwards.
func Rewrite(dir, id string, edit func([]report.Passage)) error {
	path := filepath.Join(dir, "reviews", id, "text")
	encoded, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	doc, err := report.Decode(encoded, nil)
	if err != nil {
		return err
	}
	edit(doc.Passages)
	if encoded, err = doc.Encode(); err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o600)
}
