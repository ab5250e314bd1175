package export

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

//go:embed letter.html
var letterHTML string

var letterTemplate = template.Must(template.New("letter").Funcs(template.FuncMap{
	"title": Title, "where": Where, "whence": Whence, "operands": Operands,
}).Parse(letterHTML))

type letter struct {
	*review.Review
	Comments, Passes []review.Finding
	Undecided        int
	SummaryNotice    string
}

func writeLetter(w io.Writer, r *review.Review) error {
	l := letter{Review: r, SummaryNotice: codes.SummaryNotice}
	for _, f := range r.Findings {
		switch {
		case f.Decision.State == review.Dismissed:
		case f.Verdict == review.Complies:
			l.Passes = append(l.Passes, f)
		default:
			l.Comments = append(l.Comments, f)
		}
		if f.Decision.State == review.Undecided {
			l.Undecided++
		}
	}
	var b strings.Builder
	if err := letterTemplate.Execute(&b, l); err != nil {
		return err
	}
	// A character that reorders text could make a figure read backwards.
	_, err := io.WriteString(w, cli.Safe(b.String()))
	return err
}
