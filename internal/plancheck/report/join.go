package report

import (
	"slices"
	"sort"
	"strings"
	"sync"
)

// A File is one of the documents that [Join] made into one.
type File struct {
	*Document     // by itself, with its own indexes and offsets
	First     int // the index that its first passage has in the whole
	Start     int // the offset that its text has in the whole
}

// Join returns one Document with the passages of several, in order, each marked with
// its file's name. It has no Format or Pages: see [Document.Files]. One document is
// returned as it is.
func Join(docs ...*Document) *Document {
	if len(docs) == 1 {
		return docs[0]
	}
	whole := new(Document)
	var text strings.Builder
	var names []string
	for _, d := range docs {
		file := File{d, len(whole.Passages), text.Len()}
		for _, p := range d.Passages {
			whole.Passages = append(whole.Passages, file.place(p))
		}
		for _, warning := range d.Warnings {
			whole.Warnings = append(whole.Warnings, d.Name+": "+warning)
		}
		text.WriteString(d.Text)
		names = append(names, d.Name)
		whole.files = append(whole.files, file)
	}
	whole.Name, whole.Text = strings.Join(names, ", "), text.String()
	whole.body = sync.OnceValue(func() *index { return whole.newIndex(false) })
	return whole
}

// place returns one of the file's passages as it stands in the whole.
func (f File) place(p Passage) Passage {
	if p.Page == 0 && p.Line == 0 && p.Number == 0 {
		p.Number = p.Index + 1 // which Place would otherwise take from the new index
	}
	p.File, p.Index, p.Start = f.Name, p.Index+f.First, p.Start+f.Start
	return p
}

// Files returns the documents that were joined, or else d alone.
func (d *Document) Files() []File {
	if d.files == nil {
		return []File{{Document: d}}
	}
	return d.files
}

// FileOf returns the file that holds the passage with an index.
func (d *Document) FileOf(passage int) File { return d.Files()[d.fileIndex(passage)] }

func (d *Document) fileIndex(passage int) int {
	after := sort.Search(len(d.files), func(i int) bool { return d.files[i].First > passage })
	return max(after-1, 0)
}

// findInFiles is Find for a joined document. No quotation runs from one file into the next.
func (d *Document) findInFiles(quotation string, from int) (Match, error) {
	i := d.fileIndex(from)
	for n, f := range slices.Concat(d.files[i:], d.files[:i]) {
		if n > 0 {
			from = f.First
		}
		if m, err := f.Find(quotation, from-f.First); err == nil {
			return d.Range(f.Start+m.Start, f.Start+m.End), nil
		}
	}
	near := d.Range(d.body().nearest(quotation))
	if len(near.Passages) == 0 {
		return Match{}, &MissError{Passage: -1}
	}
	return Match{}, &MissError{Nearest: near.Text, Passage: near.Passages[0].Index}
}
