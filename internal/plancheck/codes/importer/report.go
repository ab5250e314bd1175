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
	Skipped    []Remark `json:"skipped,omitempty"`  // in the source, but not in the document
	Warnings   []Remark `json:"warnings,omitempty"` // in the document, but worth a look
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
	where = fmt.Sprintf("%.60s", strings.Map(func(c rune) rune {
		if !strconv.IsPrint(c) {
			return ' '
		}
		return c
	}, where))
	if where != "" && len(r.Where) < maxPlaces && !slices.Contains(r.Where, where) {
		r.Where = append(r.Where, where)
	}
	return all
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
