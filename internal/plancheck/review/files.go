package review

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// formatVersion is that of a review's files, and of what its tools keep in the
// journal. A release that changes any of them must still read the older formats, and
// must raise the manifest's version before it adds to a review, so that an older
// release refuses the review whole. cmd/plancheck/testdata has a folder in each format.
const formatVersion = 1

var errDamaged = errors.New("is damaged")

// The files in a review's folder.
const (
	reportFile    = "report"
	manifestFile  = "review.json"
	decisionsFile = "decisions.json"
)

// A manifest is what the journals cannot tell, and a copy of what they can, so
// that listing reviews reads none of them. After Create, only the holder of the
// review's lock writes it.
type manifest struct {
	Version int `json:"version"`
	Summary     // with the counts before any decision

	Key       string         `json:"key"`  // equal for reviews that would ask the same of the same model
	Text      string         `json:"text"` // see digest
	PartBytes int            `json:"part_bytes"`
	Limits    Limits         `json:"limits"`
	Places    []string       `json:"places"`             // of each part
	Problems  map[int]string `json:"problems,omitempty"` // by part
}

func (m *manifest) parts(doc *report.Document) []report.Part {
	return doc.Parts(report.PartLimits{Bytes: m.PartBytes})
}

// digest sums up the passages and parts, on which the journals depend. Another
// release may read the same file otherwise.
func (m *manifest) digest(doc *report.Document) string {
	h := sha256.New()
	for _, part := range m.parts(doc) {
		for _, p := range part.Passages {
			fmt.Fprintf(h, "%d %d %s\n", part.Number, len(p.Text), p.Text)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

func (m *manifest) key(data []byte) string {
	h := sha256.New()
	fmt.Fprintf(h, "%x %q %s %q %d", sha256.Sum256(data), m.Report, m.Text, m.Model, m.PartBytes)
	for _, code := range m.Codes {
		fmt.Fprintf(h, " %q %d", code.Name, code.Added.Unix())
	}
	return hex.EncodeToString(h.Sum(nil))
}

var validID = regexp.MustCompile(`^[0-9a-f]{8}$`)

func (s *Service) path(id, file string) string { return filepath.Join(s.dir, "reviews", id, file) }

func (s *Service) manifest(id string) (*manifest, error) {
	m, err := new(manifest), fs.ErrNotExist
	if validID.MatchString(id) {
		err = readJSON(s.path(id, manifestFile), m)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("review %q: %w", id, ErrNotFound)
	}
	if err == nil && (m.ID != id || m.PartsTotal != len(m.Places)) {
		return nil, fmt.Errorf("%s %w: it does not describe this review", s.path(id, manifestFile), errDamaged)
	}
	return m, err
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var head struct{ Version int }
	if err = json.Unmarshal(data, &head); err == nil && head.Version > formatVersion {
		return fmt.Errorf("%s has format %d and this plancheck reads up to %d: upgrade plancheck", path, head.Version, formatVersion)
	}
	if err == nil && head.Version < 1 {
		err = errors.New("it has no version")
	}
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		return fmt.Errorf("%s %w: %w", path, errDamaged, err)
	}
	return nil
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, data)
}

// writeFile replaces a file in one step, so that a crash leaves the old or the new.
func writeFile(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), "tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
