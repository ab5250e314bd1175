package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A submission is the files of one review.
type submission struct {
	path  string // of its one file, or else the first argument
	name  string // of its folder, if it is one
	files []reportFile
}

type reportFile struct {
	path string
	name string // as findings give it
}

// findSubmissions returns a submission for each report that args name, or one for them all.
func findSubmissions(log *page, args []string, together bool) ([]submission, error) {
	var files []reportFile
	for _, arg := range args {
		found, err := findReports(log, arg)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if together {
		sub, err := join(args, files)
		return []submission{sub}, err
	}
	var subs []submission
	for _, f := range files {
		f.name = filepath.Base(f.path)
		subs = append(subs, submission{path: f.path, files: []reportFile{f}})
	}
	return subs, nil
}

// join makes one submission of files. A file that is given twice counts once, and
// files that share a name go by their paths.
func join(args []string, files []reportFile) (submission, error) {
	sub := submission{path: args[0]}
	seen, named := map[string]bool{}, map[string]int{}
	for _, f := range files {
		abs, err := filepath.Abs(f.path)
		if err != nil {
			return sub, err
		}
		if !seen[abs] {
			seen[abs] = true
			named[f.name]++
			sub.files = append(sub.files, f)
		}
	}
	if len(sub.files) > review.MaxFiles {
		return sub, fmt.Errorf("a submission has at most %d files, and these are %d", review.MaxFiles, len(sub.files))
	}
	for i, f := range sub.files {
		if named[f.name] > 1 {
			sub.files[i].name = filepath.ToSlash(filepath.Clean(f.path))
		}
	}
	if len(args) > 1 {
		return sub, nil
	}
	folder, err := filepath.Abs(args[0]) // so that "." has a name
	sub.name = filepath.Base(folder)
	return sub, err
}

// findReports returns the file at path, or the reports in the folder and below it. It says what it passes over.
func findReports(log *page, path string) ([]reportFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []reportFile{{path, filepath.Base(path)}}, nil
	}
	var files []reportFile
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$"): // hidden, or Word's lock
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case report.HasKnownExtension(name):
			files = append(files, reportFile{filepath.Join(path, name), name})
		default:
			log.note("Skipping " + filepath.Join(path, name) + ": it is not PDF, DOCX, Markdown or text.")
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no PDF, DOCX, Markdown or text file", path)
	}
	return files, nil
}

// read returns the submission's files or, of one that is too large, enough for it to be refused.
func (s submission) read() ([]review.File, error) {
	var files []review.File
	room := int64(report.MaxBytes + 1)
	for _, f := range s.files {
		data, err := readAtMost(f.path, room)
		if err != nil {
			return nil, err
		}
		room -= int64(len(data))
		files = append(files, review.File{Name: f.name, Data: data})
	}
	return files, nil
}

func readAtMost(path string, n int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, n))
}
