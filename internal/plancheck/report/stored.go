package report

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A stored text is this line, and then a storedText as gob inside gzip, whose
// checksum shows damage. Gob matches fields by name, so a field may be added to
// storedText, [Passage], [Page], [pdf.Word] or [pdf.Rect], but to rename one or
// change its meaning takes a new version.
const (
	storedHeader  = "plancheck text %d\n"
	storedVersion = 1
)

type storedText struct {
	Name     string
	Format   Format
	Text     string
	Passages []Passage // without their Text: each ends where the next one's line starts
	Pages    []Page
	Warnings []string
	Words    [][]pdf.Word // by page
	Origins  []int
}

// Encode returns all that was read from the report, for [Decode].
func (d *Document) Encode() ([]byte, error) {
	stored := storedText{Name: d.Name, Format: d.Format, Text: d.Text, Pages: d.Pages, Warnings: d.Warnings, Origins: d.origins}
	for _, p := range d.Passages {
		p.Text = ""
		stored.Passages = append(stored.Passages, p)
	}
	for _, page := range d.layout {
		stored.Words = append(stored.Words, page.Words)
	}
	out := bytes.NewBuffer(fmt.Appendf(nil, storedHeader, storedVersion))
	zipped := gzip.NewWriter(out)
	if err := errors.Join(gob.NewEncoder(zipped).Encode(stored), zipped.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// Decode returns the Document that [Document.Encode] stored, whatever [Read] would
// make of its file today. It keeps the file, from which it only draws images.
func Decode(encoded, file []byte) (*Document, error) {
	in := bytes.NewReader(encoded)
	var version int
	if _, err := fmt.Fscanf(in, storedHeader, &version); err != nil {
		return nil, errors.New("it does not start like a stored text")
	}
	if version > storedVersion {
		return nil, fmt.Errorf("it has format %d and this plancheck reads up to %d: upgrade plancheck", version, storedVersion)
	}
	zipped, err := gzip.NewReader(in)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(zipped) // to the checksum, before any of it is trusted
	if err != nil {
		return nil, err
	}
	var stored storedText
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stored); err != nil {
		return nil, err
	}
	return stored.document(file)
}

func (s storedText) document(file []byte) (*Document, error) {
	errMismatch := errors.New("its passages do not fit its text and pages")
	paged := s.Format == PDF
	if len(s.Passages) == 0 || paged && (len(s.Words) != len(s.Pages) || len(s.Origins) != len(s.Passages)) {
		return nil, errMismatch
	}
	d := &Document{
		Name: s.Name, Format: s.Format, Text: s.Text, Passages: s.Passages, Pages: s.Pages, Warnings: s.Warnings,
		file: file, origins: s.Origins,
	}
	end := len(d.Text) - 1
	for i := len(d.Passages) - 1; i >= 0; i-- {
		p := &d.Passages[i]
		inText := p.Index == i && 0 <= p.Start && p.Start <= end
		onPage := !paged || 1 <= p.Page && p.Page <= len(d.Pages)
		if !inText || !onPage {
			return nil, errMismatch
		}
		p.Text, end = d.Text[p.Start:end], p.Start-1
	}
	for _, words := range s.Words {
		d.layout = append(d.layout, pdf.Page{Words: words})
	}
	d.body = sync.OnceValue(func() *index { return d.newIndex(false) })
	d.all = sync.OnceValue(func() *index { return d.newIndex(true) })
	return d, nil
}
