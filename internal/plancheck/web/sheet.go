package web

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A sheet is a page of a PDF, with the areas that are marked and the passages that no finding covers.
type sheet struct {
	report.Page
	ID        string
	Areas     []area
	Unchecked map[int][]pdf.Rect // by passage
}

type area struct {
	Finding int // 0 for a fact or a note
	Class   string
	Place   string     // the key of its mark
	Boxes   []pdf.Rect // none on a scan, where the whole page is marked
	X, Y    float64    // of its number, in the margin
}

func (f file) sheetID(page int) string {
	if f.Number == 1 {
		return fmt.Sprint("page-", page)
	}
	return fmt.Sprintf("file-%d-page-%d", f.Number, page)
}

// sheets returns the pages of a file that hold a wanted passage. A page that holds no
// passage at all is taken to hold the passage -1.
func (l layout) sheets(f file) []sheet {
	list := make([]sheet, len(f.Pages))
	for i, page := range f.Pages {
		list[i] = sheet{Page: page, ID: f.sheetID(page.Number), Unchecked: map[int][]pdf.Rect{}}
	}
	wanted := map[int]bool{}
	for _, p := range l.passagesOf(f) {
		wanted[p.Page] = wanted[p.Page] || l.want(p.Index)
	}
	for _, p := range l.passagesOf(f) {
		for _, m := range l.marks[p.Index] {
			if m.passages[0] != p.Index {
				continue // it was drawn whole with its first passage
			}
			for page, boxes := range boxesOf(l.Document, m) {
				list[page-1].add(area{Finding: m.number, Class: m.class, Place: m.key(), Boxes: boxes})
			}
		}
		if !wanted[p.Page] {
			continue
		}
		shaded := list[p.Page-1].Unchecked
		for _, gap := range l.unchecked[p.Index] {
			shaded[p.Index] = append(shaded[p.Index], outline(l.Document, gap)...)
		}
	}
	return slices.DeleteFunc(list, func(s sheet) bool { return !wanted[s.Number] && !l.want(-1) })
}

// boxesOf returns a mark's boxes, by page.
func boxesOf(doc *report.Document, m mark) map[int][]pdf.Rect {
	boxes := map[int][]pdf.Rect{}
	for _, h := range doc.Highlights(m.start, m.end) {
		boxes[h.Page] = append(boxes[h.Page], h.Rect)
	}
	if first := doc.Passages[m.passages[0]]; len(boxes) == 0 && first.Kind == report.Figure {
		boxes[first.Page] = []pdf.Rect{first.Area}
	} else if len(boxes) == 0 {
		boxes[first.Page] = nil
	}
	return boxes
}

// imageArea returns what a figure or a scan takes of its page.
func imageArea(p report.Passage) pdf.Rect {
	if p.Kind == report.Scan {
		return pdf.WholePage
	}
	return p.Area
}

// outline returns a box for each line of a sentence, but for a whole passage only one
// for each column that it stands in, or a long report's page would be heavy.
func outline(doc *report.Document, p review.Passage) []pdf.Rect {
	whole := doc.Passages[p.Index]
	if whole.IsImage() {
		return []pdf.Rect{imageArea(whole)}
	}
	var boxes []pdf.Rect
	for _, h := range doc.Highlights(p.Start, p.End) {
		r := h.Rect
		if len(boxes) == 0 || p.Text != whole.Text || r.Y+r.H < boxes[len(boxes)-1].Y {
			boxes = append(boxes, r)
			continue
		}
		boxes[len(boxes)-1] = boxes[len(boxes)-1].Union(r)
	}
	return boxes
}

// add puts the area's number level with its first line, and clear of the others.
func (s *sheet) add(a area) {
	const step = 0.032
	a.X, a.Y = step, step
	if len(a.Boxes) > 0 {
		a.Y = a.Boxes[0].Y + a.Boxes[0].H/2
	}
	for slices.ContainsFunc(s.Areas, func(b area) bool { return b.Finding != 0 && b.X == a.X && max(a.Y-b.Y, b.Y-a.Y) < step/2 }) {
		a.X += step
	}
	s.Areas = append(s.Areas, a)
}
