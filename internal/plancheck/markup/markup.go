// Package markup puts a letter's open comments on the applicant's own PDFs, as
// annotations that PDF review tools list and answer.
package markup

import (
	"context"
	"fmt"
	"image/color"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A File is one of a submission's PDFs.
type File struct {
	report.File
	Number int // among all the submission's files, from 1

	whole   *report.Document
	isFirst bool // of the PDFs, which takes the comments that have no place
}

// Files returns the PDFs of a submission.
func Files(doc *report.Document) []File {
	var files []File
	for i, f := range doc.Files() {
		if f.Format == report.PDF {
			files = append(files, File{f, i + 1, doc, files == nil})
		}
	}
	return files
}

// FileName returns a name such as "calcs-round-1-letter-1.pdf", which is safe on any
// system, and differs for each file of a submission.
func (f File) FileName(l *letter.Letter) string {
	words := strings.FieldsFunc(strings.TrimSuffix(f.Name, path.Ext(f.Name)), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
	if len(f.whole.Files()) > 1 {
		words = slices.Insert(words, 0, fmt.Sprint(f.Number))
	}
	return strings.TrimPrefix(fmt.Sprintf("%.50s-%s.pdf", strings.Join(words, "-"), l.Label()), "-")
}

// Marked returns the file with the letter's comments on it.
func (f File) Marked(ctx context.Context, l *letter.Letter) ([]byte, error) {
	when := l.Issued
	if when.IsZero() {
		when = time.Now()
	}
	var all []pdf.Annotation
	for _, c := range l.Comments {
		marks, err := f.marks(c)
		if err != nil {
			return nil, err
		}
		for i, a := range marks {
			a.Number, a.Color = c.Number, colorOf(c)
			a.Name = fmt.Sprintf("plancheck-%s-%d-%d", l.Review, c.Number, i+1)
			a.Author, a.Subject, a.Contents, a.Time = l.Author, c.Subject, c.Text, when
			all = append(all, a)
		}
	}
	return f.Annotated(ctx, all)
}

func colorOf(c letter.Comment) color.RGBA {
	if c.Fails {
		return color.RGBA{R: 255, G: 130, B: 110, A: 255}
	}
	return color.RGBA{R: 255, G: 210, B: 0, A: 255}
}

// marks returns where a comment goes in the file: a highlight for each page of each
// quotation, and a note for each place that has no text.
func (f File) marks(c letter.Comment) ([]pdf.Annotation, error) {
	if len(c.Places) == 0 && f.isFirst {
		return []pdf.Annotation{{Page: 1}}, nil
	}
	var marks []pdf.Annotation
	for _, at := range c.Places {
		if at.Passage < 0 || at.Passage >= len(f.whole.Passages) {
			return nil, fmt.Errorf("comment %d is on a passage that the report lacks: restore the letter from a backup", c.Number)
		}
		if f.whole.FileOf(at.Passage).First != f.First {
			continue
		}
		highlights := f.whole.Highlights(at.Start, at.End)
		if p := f.whole.Passages[at.Passage]; len(highlights) == 0 {
			marks = append(marks, pdf.Annotation{Page: p.Page, Near: p.Area})
		}
		for i, h := range highlights {
			if i == 0 || h.Page != highlights[i-1].Page {
				marks = append(marks, pdf.Annotation{Page: h.Page})
			}
			last := &marks[len(marks)-1]
			last.Areas = append(last.Areas, h.Rect)
		}
	}
	return marks, nil
}
