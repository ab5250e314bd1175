package report

import "github.com/tenon/tenon/internal/plancheck/pdf"

// A Highlight is an area of a page, in fractions of the page's size.
type Highlight struct {
	Page int `json:"page"`
	pdf.Rect
}

// Highlights returns the areas that show d.Text[start:end]. Only a PDF has any. In
// a joined document, they are on the pages of the file in which the range starts.
func (d *Document) Highlights(start, end int) []Highlight {
	for _, f := range d.files {
		if start < f.Start+len(f.Text) {
			return f.Highlights(start-f.Start, end-f.Start)
		}
	}
	if d.Format != PDF {
		return nil
	}
	var areas []Highlight
	for _, p := range d.Between(start, end) {
		shift := d.origins[p.Index] - p.Start
		for _, r := range d.layout[p.Page-1].Rects(max(start, p.Start)+shift, min(end, p.End())+shift) {
			areas = append(areas, Highlight{Page: p.Page, Rect: r})
		}
	}
	return areas
}
