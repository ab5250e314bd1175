package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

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
	Text      string         `json:"text"` // a digest of the report's passages, on which offsets depend
	PartBytes int            `json:"part_bytes,omitzero"`
	Problems  map[int]string `json:"problems,omitempty"` // by part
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
	return m, err
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var head struct{ Version int }
	if err = json.Unmarshal(data, &head); err == nil && head.Version > Version {
		return fmt.Errorf("%s was written by a newer plancheck (format %d): upgrade to read it", path, head.Version)
	}
	if err == nil && head.Version < 1 {
		err = errors.New("it has no version")
	}
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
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
