package review

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A Passage is a passage of the report, or one of its sentences.
type Passage struct {
	Index   int    `json:"passage"` // in Document.Passages
	Place   string `json:"place"`
	Heading string `json:"heading,omitzero"`
	Text    string `json:"text"` // empty for a scanned page; of a figure, its labels if it has any
	Figure  bool   `json:"figure,omitzero"`
	Start   int    `json:"start"` // in Document.Text
	End     int    `json:"end"`
}

// unchecked returns the passages that no standing finding quotes. Of a paragraph that
// one does, it returns each other sentence: a finding on a door says nothing of the
// ramp beside it.
func unchecked(doc *report.Document, findings []Finding) []Passage {
	quoted := make([][]Evidence, len(doc.Passages))
	for _, f := range findings {
		if f.Decision.State == Dismissed {
			continue
		}
		for _, e := range f.Places() {
			for _, i := range e.Passages {
				quoted[i] = append(quoted[i], e)
			}
		}
	}
	inImage := func(e Evidence) bool { return e.Image } // or else the model saw only a figure's labels
	list := []Passage{}
	for i, p := range doc.Passages {
		add := func(start, end int) {
			list = append(list, Passage{i, p.Place(), p.Heading, doc.Text[start:end], p.Kind == report.Figure, start, end})
		}
		// A result that is set in bold looks like a heading.
		title := p.Kind == report.Heading && !isSentence(p.Text)
		label := (title || namesColumns(doc.Passages[i:])) && !quantity.HasMeasure(p.Text)
		switch {
		case label || p.Kind == report.Margin:
		case quoted[i] == nil, p.Kind == report.Figure && !slices.ContainsFunc(quoted[i], inImage):
			add(p.Start, p.End())
		case p.Kind == report.Paragraph:
			for start, end := range sentences(p) {
				touches := func(e Evidence) bool { return e.Start < end && start < e.End }
				if !slices.ContainsFunc(quoted[i], touches) {
					add(start, end)
				}
			}
		}
	}
	return list
}

// namesColumns reports whether the first of passages is a row of its table's header,
// which shows in a header that the rows below it have and it has not.
func namesColumns(passages []report.Passage) bool {
	const mostRows = 5 // in a header
	first := passages[0]
	if first.Kind != report.Row || first.Row > mostRows {
		return false
	}
	return slices.ContainsFunc(passages[1:min(len(passages), 1+mostRows)], func(p report.Passage) bool {
		return inOneTable(p, first) && p.Header != "" && p.Header != first.Header
	})
}

// isSentence reports whether a heading is several words and a full stop.
func isSentence(text string) bool {
	words := strings.Fields(strings.TrimLeft(text, "0123456789. "))
	return strings.HasSuffix(text, ".") && len(words) > 1
}

// sentenceGap matches the space between two sentences. One may start with a digit,
// but not after a capitalised word, as in "No. 2".
var sentenceGap = regexp.MustCompile(`[.!?]["”»)]?(\s+)(?:["“«(]\s?)?\p{Lu}|\s\p{Ll}+[.!?](\s+)\d`)

// sentences yields where each sentence of a passage starts and ends in Document.Text.
func sentences(p report.Passage) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := p.Start
		for _, gap := range sentenceGap.FindAllStringSubmatchIndex(p.Text, -1) {
			from, to := max(gap[2], gap[4]), max(gap[3], gap[5]) // only one group has matched
			if !yield(start, p.Start+from) {
				return
			}
			start = p.Start + to
		}
		yield(start, p.End())
	}
}

// A Gap is a run of unchecked passages under one heading.
type Gap struct {
	Place    string // such as "line 12 to line 20"
	Heading  string
	Passages []Passage
}

// Excerpt returns how the gap starts.
func (g Gap) Excerpt() string {
	first := cmp.Or(g.Passages[0].Text, "(a scanned page)")
	if g.Passages[0].Figure {
		first = "(a figure) " + g.Passages[0].Text
	}
	text := []rune(strings.Join(strings.Fields(first), " "))
	if len(text) > 160 || len(g.Passages) > 1 {
		return string(text[:min(len(text), 160)]) + " …"
	}
	return string(text)
}

// runsInto reports whether next belongs to the same gap. Figures are kept apart
// from text, so that the list names them.
func (p Passage) runsInto(next Passage) bool {
	return next.Index <= p.Index+1 && next.Heading == p.Heading && next.Figure == p.Figure
}

// Gaps groups the unchecked passages, to list them briefly.
func (r *Review) Gaps() []Gap {
	var gaps []Gap
	start := 0
	for i, p := range r.Unchecked {
		if next := r.Unchecked[i+1:]; len(next) == 0 || !p.runsInto(next[0]) {
			gaps = append(gaps, Gap{span(r.Unchecked[start].Place, p.Place), p.Heading, r.Unchecked[start : i+1]})
			start = i + 1
		}
	}
	return gaps
}
