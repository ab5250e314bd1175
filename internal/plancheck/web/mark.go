package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A mark is a range of text that a finding, a fact or a note points to, or a sentence that no
// finding covers. In an image, the range is empty.
type mark struct {
	start, end int
	number     int // of the finding, if it is a finding's
	class      string
	passages   []int
}

const uncheckedClass = "unchecked"

// key names the range, so that a button can find it in the report.
func (m mark) key() string { return fmt.Sprint(m.start, "-", m.end) }

func markAt(e review.Evidence) mark { return mark{start: e.Start, end: e.End, passages: e.Passages} }

// noteMark marks the first passage of a note that has any.
func noteMark(doc *report.Document, n review.Note) mark {
	p := doc.Passages[n.Passages[0]]
	return mark{start: p.Start, end: p.End(), passages: n.Passages[:1]}
}

// marksOf returns one for each place of each finding, fact and note.
func marksOf(rev *review.Review) []mark {
	var marks []mark
	for _, f := range rev.Findings {
		for _, e := range f.Places() {
			m := markAt(e)
			m.number, m.class = f.Number, classOf(f)
			marks = append(marks, m)
		}
	}
	for _, f := range rev.Facts {
		if f.Evidence != nil {
			marks = append(marks, markAt(*f.Evidence))
		}
	}
	for _, n := range rev.Notes {
		if len(n.Passages) > 0 {
			marks = append(marks, noteMark(rev.Document, n))
		}
	}
	return marks
}

func classOf(f review.Finding) string {
	if f.Decision.State == review.Dismissed {
		return "dismissed"
	}
	return string(f.Verdict)
}

// gravity orders classes, for text that several findings quote.
var gravity = []string{"", "quoted", "dismissed", string(review.Complies), string(review.InformationMissing), string(review.DoesNotComply)}

// A span is text that is marked alike throughout.
type span struct {
	Text     string
	Class    string // empty if no finding quotes it
	Findings string // the numbers of those that quote it, with spaces between
	Label    string // the numbers of those whose quotation it ends
	Places   string // the keys of its marks, with spaces between

	Unchecked bool
}

// newSpan returns text that ends at an offset, under marks that cover all of it.
func newSpan(text string, end int, marks []mark) span {
	s := span{Text: text}
	var quoting, ending, places []string
	for _, m := range marks {
		if m.class == uncheckedClass {
			s.Unchecked = true
			continue
		}
		places = append(places, m.key())
		if slices.Index(gravity, m.class) > slices.Index(gravity, s.Class) {
			s.Class = m.class
		}
		if m.number == 0 {
			continue
		}
		if quoting = append(quoting, strconv.Itoa(m.number)); m.end == end {
			ending = append(ending, strconv.Itoa(m.number))
		}
	}
	s.Findings = strings.Join(slices.Compact(quoting), " ")
	s.Label = strings.Join(slices.Compact(ending), ", ")
	s.Places = strings.Join(slices.Compact(places), " ")
	return s
}

// spans cuts text, which stands at offset in the marked text, where marks start and end.
func spans(text string, offset int, marks []mark) []span {
	cuts := []int{0, len(text)}
	for _, m := range marks {
		cuts = append(cuts, min(max(m.start-offset, 0), len(text)), min(max(m.end-offset, 0), len(text)))
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	var list []span
	for i, to := range cuts[1:] {
		from := cuts[i]
		covering := where(marks, func(m mark) bool { return m.start <= offset+from && offset+to <= m.end })
		list = append(list, newSpan(text[from:to], offset+to, covering))
	}
	return list
}

// cells is like spans, for each cell of a table's row.
func cells(row, separator string, offset int, marks []mark) [][]span {
	var list [][]span
	for cell := range strings.SplitSeq(row, separator) {
		list = append(list, spans(cell, offset, marks))
		offset += len(cell) + len(separator)
	}
	return list
}

// where returns those of a list that keep picks.
func where[T any](list []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range list {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}
