// Package sqlitefault finds the cause behind SQLite's "disk I/O error" and its like.
package sqlitefault

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/ncruces/go-sqlite3"
)

// Explain returns err, an error from the database at path. If the disk is to blame, it
// puts the cause and the fix first.
//
// SQLite has often lost the system's own error by the time that it reports one. So Explain
// gets it again, by writing a temporary file beside the database.
func Explain(path string, err error) error {
	if cause := cause(err); cause != "" {
		return fmt.Errorf("%s (%w)", cause, err)
	}
	if !errors.Is(err, sqlite3.IOERR) && !errors.Is(err, sqlite3.CANTOPEN) && !errors.Is(err, sqlite3.READONLY) {
		return err
	}
	if cause := cause(tryWrite(path)); cause != "" {
		return fmt.Errorf("%s (%w)", cause, err)
	}
	return err
}

const evenToRead = "SQLite may need to write beside the file even to read it"

func cause(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, sqlite3.FULL):
		return "the disk is full: free some space"
	case errors.Is(err, syscall.EDQUOT):
		return "your quota on the disk is full: free some space"
	case errors.Is(err, syscall.EFBIG):
		return "a file has reached the limit on its size: raise that, as with ulimit -f"
	case errors.Is(err, syscall.EROFS):
		return "the disk is read-only, and " + evenToRead + ": mount it for writing, or use a copy elsewhere"
	case errors.Is(err, fs.ErrPermission):
		return "the file or its folder is closed to this user, and " + evenToRead + ": change their permissions, or use a copy elsewhere"
	}
	return ""
}

// tryWrite does to a new file what SQLite would do to the database or its log.
func tryWrite(path string) error {
	const growth = 64 << 10 // the largest page
	f, err := os.CreateTemp(filepath.Dir(path), ".tenon-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	data := make([]byte, growth)
	rand.Read(data) // which a disk cannot compress
	if _, err := f.Write(data); err != nil {
		return err
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			// Any other error may only mean that there is no room for a whole copy.
			if err := f.Truncate(info.Size() + growth); errors.Is(err, syscall.EFBIG) {
				return err
			}
		}
	}
	return f.Sync()
}
