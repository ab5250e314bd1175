package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

const cellSeparator = " | "

// A mark is a range of text that a finding quotes, or a sentence that none covers.
type mark struct {
	start, end int
	number     int
	class      string
}

const uncheckedClass = "unchecked"

func markOf(f review.Finding) mark {
	m := mark{f.Evidence.Start, f.Evidence.End, f.Number, string(f.Verdict)}
	if f.Decision.State == review.Dismissed {
		m.class = "dismissed"
	}
	return m
}

// gravity orders classes, for text that several findings quote.
var gravity = []string{"", "quoted", "dismissed", string(review.Complies), string(review.InformationMissing), string(review.DoesNotComply)}

// A span is text that is marked alike throughout.
type span struct {
	Text     string
	Class    string // empty if it is not marked
	Findings string // the numbers of those that quote it, with spaces between
	Label    string // the numbers of those whose quotation it ends

	Unchecked bool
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
		s := span{Text: text[cuts[i]:to]}
		var quoting, ending []string
		for _, m := range marks {
			if m.start > offset+cuts[i] || m.end < offset+to {
				continue
			}
			if m.class == uncheckedClass {
				s.Unchecked = true
				continue
			}
			if quoting = append(quoting, strconv.Itoa(m.number)); m.end == offset+to {
				ending = append(ending, strconv.Itoa(m.number))
			}
			if slices.Index(gravity, m.class) > slices.Index(gravity, s.Class) {
				s.Class = m.class
			}
		}
		s.Findings, s.Label = strings.Join(quoting, " "), strings.Join(ending, ", ")
		list = append(list, s)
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

// A block is one passage of a report, or the rows of one table.
type block []passage

type passage struct {
	report.Passage
	Cells     [][]span // only one, unless it is a row
	Unchecked bool
	NewPage   bool
	Image     picture // of a figure
}

// Unsure reports whether the block has a row whose cells may stand under the wrong headers.
func (b block) Unsure() bool {
	return slices.ContainsFunc(b, func(p passage) bool { return p.Unsure })
}

// A picture is where an image is served, and its size in pixels if that is known.
type picture struct {
	URL           string
	Width, Height int
}

// pictureOf shows a PDF's figure at about the size that it has on its page.
func pictureOf(rev *review.Review, p report.Passage) picture {
	const pixelsPerPoint = 1.3
	image := picture{URL: fmt.Sprintf("/reviews/%s/figures/%d", rev.ID, p.Index)}
	if p.Page > 0 {
		page := rev.Document.Pages[p.Page-1]
		image.Width, image.Height = int(pixelsPerPoint*p.Area.W*page.Width), int(pixelsPerPoint*p.Area.H*page.Height)
	}
	return image
}

// blocks returns those that hold a wanted passage.
func blocks(rev *review.Review, want func(passage int) bool) []block {
	marks, unchecked := map[int][]mark{}, map[int]bool{}
	for _, f := range rev.Findings {
		for _, i := range f.Evidence.Passages {
			marks[i] = append(marks[i], markOf(f))
		}
	}
	for _, p := range rev.Unchecked {
		if unchecked[p.Index] = p.Text == rev.Document.Passages[p.Index].Text; !unchecked[p.Index] {
			marks[p.Index] = append(marks[p.Index], mark{start: p.Start, end: p.End, class: uncheckedClass})
		}
	}

	var list []block
	all := rev.Document.Passages
	for start, end := 0, 1; start < len(all); start, end = end, end+1 {
		for all[start].Kind == report.Row && end < len(all) && continuesTable(all[end-1], all[end]) {
			end++
		}
		if !slices.ContainsFunc(all[start:end], func(p report.Passage) bool { return want(p.Index) }) {
			continue
		}
		var b block
		for _, p := range all[start:end] {
			shown := passage{Passage: p, Unchecked: unchecked[p.Index], NewPage: p.Page > 0 && (p.Index == 0 || all[p.Index-1].Page != p.Page)}
			if p.Kind == report.Row {
				if strings.HasSuffix(p.Text, " |") {
					p.Text += " " // the last cell is empty
				}
				shown.Cells = cells(p.Text, cellSeparator, p.Start, marks[p.Index])
			} else {
				shown.Cells = [][]span{spans(p.Text, p.Start, marks[p.Index])}
			}
			if p.Kind == report.Figure {
				shown.Image = pictureOf(rev, p)
			}
			b = append(b, shown)
		}
		list = append(list, b)
	}
	return list
}

func continuesTable(before, p report.Passage) bool {
	return p.Kind == report.Row && p.Page == before.Page && p.Table == before.Table
}
