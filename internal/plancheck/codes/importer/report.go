package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A Report says what an import found and what it left out.
type Report struct {
	Format     string   `json:"format"`
	Sections   int      `json:"sections"`
	Tables     int      `json:"tables"`
	Exceptions int      `json:"exceptions"` // sections that state at least one
	Advisories int      `json:"advisories"`
	Diagrams   int      `json:"diagrams"`
	Kept       float64  `json:"kept,omitzero"`      // the share of the source's words that the sections hold, what is Skipped aside
	Gaps       []string `json:"gaps,omitempty"`     // see [codes.Document]
	Skipped    []Remark `json:"skipped,omitempty"`  // in the source, but not in the document
	Warnings   []Remark `json:"warnings,omitempty"` // in the document, but worth a look

	source words // all that should have been kept
}

// A Remark is one kind of thing that an import met.
type Remark struct {
	What  string   `json:"what"`
	Count int      `json:"count"`
	Where []string `json:"where,omitempty"` // the first few places
}

const maxPlaces = 5

func (r *Report) skip(what, where string) { r.Skipped = remark(r.Skipped, what, where) }
func (r *Report) warn(what, where string) { r.Warnings = remark(r.Warnings, what, where) }

func remark(all []Remark, what, where string) []Remark {
	i := slices.IndexFunc(all, func(r Remark) bool { return r.What == what })
	if i < 0 {
		i, all = len(all), append(all, Remark{What: what})
	}
	r := &all[i]
	r.Count++
	where = fmt.Sprintf("%.60s", oneLine(where))
	if where != "" && len(r.Where) < maxPlaces && !slices.Contains(r.Where, where) {
		r.Where = append(r.Where, where)
	}
	return all
}

// oneLine returns text with a space for whatever cannot be printed.
func oneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if !strconv.IsPrint(c) {
			return ' '
		}
		return c
	}, text)
}

var exception = regexp.MustCompile(`(?i)(^|\n|\. )exceptions?( \d+)?\s*(:|\n)`)

func (r *Report) count(doc codes.Document) {
	for _, p := range doc.Provisions {
		if p.Number != "" {
			r.Sections++
		}
		if strings.Contains(strings.ToLower(p.Text), "exception") && exception.MatchString(p.Text) {
			r.Exceptions++
		}
		for _, region := range p.Regions {
			if region.Kind == codes.DiagramRegion {
				r.Diagrams++
			}
		}
		r.Advisories += len(p.Advisories)
		inTable := false
		for line := range strings.Lines(p.Text) {
			row := strings.HasPrefix(line, "| ")
			if row && !inTable {
				r.Tables++
			}
			inTable = row
		}
	}
}

// String returns the report as a few lines, with no newline at the end.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Read as %s: %s (%d with exceptions), %s, %s.", r.Format,
		plural(r.Sections, "section"), r.Exceptions, plural(r.Tables, "table"), plural(r.Advisories, "advisory note"))
	if r.Diagrams > 0 {
		fmt.Fprintf(&b, "\nKept as pictures: %s.", plural(r.Diagrams, "diagram"))
	}
	if r.Kept > 0 {
		fmt.Fprintf(&b, "\nThe sections hold %s of the text that was not skipped.", percent(r.Kept))
	}
	for _, gap := range r.Gaps {
		fmt.Fprintf(&b, "\nIncomplete: %s.", gap)
	}
	write := func(label string, remarks []Remark) {
		for _, m := range remarks {
			fmt.Fprintf(&b, "\n%s: %s (%d)", label, m.What, m.Count)
			if len(m.Where) > 0 {
				b.WriteString(": " + strings.Join(m.Where, "; "))
			}
			if len(m.Where) == maxPlaces && m.Count > maxPlaces {
				b.WriteString("; …")
			}
		}
	}
	write("Skipped", r.Skipped)
	write("Warning", r.Warnings)
	return b.String()
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
