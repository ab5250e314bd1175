// Package export writes a review for other people and programs: as a comment
// letter, as CSV or as JSON.
package export

import (
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A Format is a kind of export, named by its file extension.
type Format string

// The formats.
const (
	HTML Format = "html" // a draft of the comment letter, in one file
	CSV  Format = "csv"  // a row for each finding, then one for each note and each caution
	JSON Format = "json" // everything, with the full text of each section cited
)

// Formats lists every format.
var Formats = []Format{HTML, CSV, JSON}

// Write writes r to w in the format. A letter has no office, addressee or other details.
func (f Format) Write(w io.Writer, r *review.Review) error { return f.write(w, r, bareDraft) }

// WriteFrom is like [Format.Write], but a letter has the details that a desk keeps.
func (f Format) WriteFrom(desk *letter.Desk, w io.Writer, r *review.Review) error {
	return f.write(w, r, desk.Draft)
}

func bareDraft(r *review.Review) (*letter.Letter, error) { return letter.Draft(r, letter.Details{}) }

func (f Format) write(w io.Writer, r *review.Review, draft func(*review.Review) (*letter.Letter, error)) error {
	switch f {
	case HTML:
		l, err := draft(r)
		if err == nil {
			_, err = io.WriteString(w, l.HTML)
		}
		return err
	case CSV:
		return writeCSV(w, r)
	case JSON:
		return cli.JSON(w, r)
	}
	return fmt.Errorf("there is no format %q: use html, csv or json", string(f))
}

// ContentType returns the format's media type.
func (f Format) ContentType() string {
	if f == JSON {
		return "application/json"
	}
	return "text/" + string(f) + "; charset=utf-8"
}

// FileName returns a name such as "calcs-review-1a2b3c4d.html", which is safe on
// any system whatever the report was called, and differs for each review.
func (f Format) FileName(r *review.Review) string {
	words := strings.FieldsFunc(strings.TrimSuffix(r.Report, path.Ext(r.Report)), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
	return strings.TrimPrefix(fmt.Sprintf("%.50s-review-%s.%s", strings.Join(words, "-"), r.ID, f), "-")
}
