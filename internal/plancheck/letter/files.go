package letter

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// formatVersion is that of the office's details, a round's details and an issued letter.
const formatVersion = 1

type stored struct {
	Version int `json:"version"`
	Content any `json:"content"`
}

func read(path string, content any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var head struct{ Version int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return damaged(path, err)
	case head.Version < 1:
		return damaged(path, errors.New("it has no version"))
	case head.Version > formatVersion:
		return fmt.Errorf("%s has format %d and this plancheck reads up to %d: upgrade plancheck", path, head.Version, formatVersion)
	}
	if err := json.Unmarshal(data, &stored{Content: content}); err != nil {
		return damaged(path, err)
	}
	return nil
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w): restore it from a backup, or move it away", path, cause)
}

// write replaces a file in one step, so that a crash leaves the old or the new.
func write(path string, content any) error {
	f, err := os.CreateTemp(filepath.Dir(path), "tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	out := json.NewEncoder(f)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	if err := errors.Join(out.Encode(stored{formatVersion, content}), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
