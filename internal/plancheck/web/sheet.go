package web

import (
	"slices"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A sheet is a page of a PDF, with the areas that findings quote and the passages that none covers.
type sheet struct {
	report.Page
	Areas     []area
	Unchecked map[int][]pdf.Rect // by passage
}

type area struct {
	Finding int
	Class   string
	Boxes   []pdf.Rect // none on a scan, where the whole page is marked
	X, Y    float64    // of its number, in the margin
}

// sheets returns the pages that hold a wanted passage. A page that holds no passage
// at all is taken to hold the passage -1.
func sheets(rev *review.Review, want func(passage int) bool) []sheet {
	doc := rev.Document
	list := make([]sheet, len(doc.Pages))
	for i, page := range doc.Pages {
		list[i] = sheet{Page: page, Unchecked: map[int][]pdf.Rect{}}
	}
	for _, f := range rev.Findings {
		boxes := map[int][]pdf.Rect{}
		for _, h := range doc.Highlights(f.Evidence.Start, f.Evidence.End) {
			boxes[h.Page] = append(boxes[h.Page], h.Rect)
		}
		if first := doc.Passages[f.Evidence.Passages[0]]; len(boxes) == 0 && first.Kind == report.Figure {
			boxes[first.Page] = []pdf.Rect{first.Area}
		} else if len(boxes) == 0 {
			boxes[first.Page] = nil
		}
		for page, rects := range boxes {
			list[page-1].add(area{Finding: f.Number, Class: markOf(f).class, Boxes: rects})
		}
	}
	wanted := map[int]bool{}
	for _, p := range doc.Passages {
		wanted[p.Page] = wanted[p.Page] || want(p.Index)
	}
	for _, p := range rev.Unchecked {
		if page := doc.Passages[p.Index].Page; wanted[page] {
			shaded := list[page-1].Unchecked
			shaded[p.Index] = append(shaded[p.Index], outline(doc, p)...)
		}
	}
	return slices.DeleteFunc(list, func(s sheet) bool { return !wanted[s.Number] && !want(-1) })
}

// outline returns a box for each line of a sentence, but for a whole passage only one
// for each column that it stands in, or a long report's page would be heavy.
func outline(doc *report.Document, p review.Passage) []pdf.Rect {
	whole := doc.Passages[p.Index]
	if whole.Kind == report.Scan {
		return []pdf.Rect{pdf.WholePage}
	}
	if whole.Kind == report.Figure {
		return []pdf.Rect{whole.Area}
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
	for slices.ContainsFunc(s.Areas, func(b area) bool { return b.X == a.X && max(a.Y-b.Y, b.Y-a.Y) < step/2 }) {
		a.X += step
	}
	s.Areas = append(s.Areas, a)
}
