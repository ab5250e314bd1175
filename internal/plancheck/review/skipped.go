package review

import (
	"cmp"
	"fmt"
	"slices"
)

// A skipped has the rows that a call to check_column could not settle, and left to the model.
type skipped struct {
	Rows    []int  `json:"rows"` // indexes in Document.Passages
	Column  string `json:"column"`
	Code    string `json:"code"`
	Section string `json:"section"`
}

// skip returns the rows of some unsettled claims, less titles and headers, or nil if none is left.
func (v *verifier) skip(in columnInput, cited Citation, unsettled []*claim) *skipped {
	s := skipped{Column: cmp.Or(in.Column, in.Provided), Code: cited.Code, Section: cited.Number}
	for _, c := range unsettled {
		rest := v.submission.doc.Passages[c.in.Passage-1:]
		if row := rest[0]; !isOneCell(row.Text) && !namesColumns(rest) && !startAlike(row.Header, row.Text) {
			s.Rows = append(s.Rows, row.Index)
		}
	}
	if s.Rows == nil {
		return nil
	}
	return &s
}

// noteSkipped tells the reviewer of the rows that the model then neither judged nor noted. A
// finding on another column would otherwise make such a row look checked.
func (r *Review) noteSkipped(s skipped) {
	handled := map[int]bool{}
	for _, f := range r.Findings {
		if f.Verdict == Complies && (f.Citation.Code != s.Code || f.Citation.Number != s.Section) {
			continue
		}
		for _, e := range f.Places() {
			for _, i := range e.Passages {
				handled[i] = true
			}
		}
	}
	for _, n := range r.Notes {
		for _, i := range n.Passages {
			handled[i] = true
		}
	}
	isHandled := func(i int) bool { return handled[i] || i >= len(r.Document.Passages) }
	rows := slices.DeleteFunc(slices.Clone(s.Rows), isHandled)
	if len(rows) == 0 {
		return
	}
	first, last := r.Document.Passages[rows[0]], r.Document.Passages[rows[len(rows)-1]]
	r.Notes = append(r.Notes, Note{
		Text:    fmt.Sprintf("the program could not compare %.80q in %d of the rows, and the model did not judge them.", s.Column, len(rows)),
		Section: s.Section, Place: span(first.Place(), last.Place()), Passages: rows,
	})
}
