package score

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/importer"
)

// codeFiles names the file of each published code that a case cites.
var codeFiles = map[string]string{
	"ada":  "2010-stds.md",
	"hud":  "section-3280.305.md",
	"cch":  "LEGITEXT000006074096.md",
	"ad-a": "Approved_Document_A-Content.pdf",
	"ad-g": "Approved_Document_G.pdf",
	"ad-k": "Approved_Document_K.pdf",
	"ad-m": "Approved_Document_M_vol_2.pdf",
}

// AddCodes imports the published codes that cases cite, from their files in a folder or
// below it. If any is missing, it names them all and imports none.
func AddCodes(ctx context.Context, library *codes.Library, folder string, cases []Case) error {
	var names []string
	for _, c := range cases {
		names = append(names, c.Codes...)
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	names = slices.Compact(names)

	paths, err := filesByName(folder)
	if err != nil {
		return fmt.Errorf("cannot read the folder of codes %s: %w", folder, err)
	}
	var missing []string
	for _, name := range names {
		if paths[codeFiles[name]] == "" {
			missing = append(missing, codeFiles[name])
		}
	}
	if missing != nil {
		return fmt.Errorf("%s lacks %s: add what is missing, or name only the cases that can do without it", folder, strings.Join(missing, ", "))
	}
	for _, name := range names {
		doc, _, err := importer.Load(ctx, paths[codeFiles[name]])
		if err != nil {
			return err
		}
		if _, err := library.Add(ctx, name, doc); err != nil {
			return err
		}
	}
	return nil
}

func filesByName(folder string) (map[string]string, error) {
	paths := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths[entry.Name()] = filepath.Join(folder, path)
		}
		return err
	})
	return paths, err
}
