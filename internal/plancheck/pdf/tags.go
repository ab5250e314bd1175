package pdf

import (
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// A tag is what a tagged PDF's structure tree says of some text. Many files are
// tagged badly, with a table as paragraphs or a whole page as a table, so each
// use of a tag checks it against the page.
type tag struct {
	order     int // in reading order, from 1
	paragraph int // the same for all the text of a paragraph or heading; 0 if it is in none
	level     int // of a heading
	cell      *taggedCell
}

type taggedTable struct {
	rows   [][]*taggedCell
	layout bool // it holds a heading or another table, so it only arranges the page
}

type taggedCell struct {
	table         *taggedTable
	columns, rows int // that it spans
	header        bool
}

// cellOf returns the cell that t is in, if t is a tag and is in one.
func cellOf(t *tag) *taggedCell {
	if t == nil {
		return nil
	}
	return t.cell
}

// Limits on one page's structure, past which the rest of it is ignored.
const (
	maxTagDepth = 40
	maxElements = 20_000
	maxSpan     = 64
)

// For every page, PDFium goes through all the children of each element that is partly on it.
// Past maxSiblings, that would take longer than the page itself, so the file's tags are left.
const (
	manySiblings = 200
	maxSiblings  = 1000
)

type tagReader struct {
	*document
	tags     map[int]*tag
	elements int
}

// tags returns the tag of each piece of marked content on a page, by its id.
// A structure that cannot be read is as good as none.
func (d *document) tags(page requests.Page) map[int]*tag {
	if d.tagsTooWide {
		return nil
	}
	tree, err := d.lib.FPDF_StructTree_GetForPage(&requests.FPDF_StructTree_GetForPage{Page: page})
	if err != nil {
		return nil
	}
	defer func() {
		_, _ = d.lib.FPDF_StructTree_Close(&requests.FPDF_StructTree_Close{StructTree: tree.StructTree})
	}()
	roots, err := d.lib.FPDF_StructTree_CountChildren(&requests.FPDF_StructTree_CountChildren{StructTree: tree.StructTree})
	d.tagsTooWide = err == nil && roots.Count > maxSiblings
	if err != nil || d.tagsTooWide {
		return nil
	}
	r := tagReader{document: d, tags: map[int]*tag{}}
	for i := range roots.Count {
		root, err := d.lib.FPDF_StructTree_GetChildAtIndex(&requests.FPDF_StructTree_GetChildAtIndex{StructTree: tree.StructTree, Index: i})
		if err == nil {
			r.walk(root.StructElement, tag{}, nil, 0)
		}
	}
	d.handles += r.elements
	if d.tagsTooWide {
		return nil
	}
	return r.tags
}

// walk reads an element, which inherits t and lies within table, if that is not nil.
func (r *tagReader) walk(e references.FPDF_STRUCTELEMENT, t tag, table *taggedTable, depth int) {
	r.elements++
	if depth > maxTagDepth || r.elements > maxElements {
		return
	}
	kind, err := r.lib.FPDF_StructElement_GetType(&requests.FPDF_StructElement_GetType{StructElement: e})
	if err != nil {
		return
	}
	switch role := kind.Type; role {
	case "P", "Caption":
		t.paragraph = r.elements
	case "H1", "H2", "H3", "H4", "H5", "H6":
		t.paragraph, t.level = r.elements, int(role[1]-'0')
		if table != nil {
			table.layout = true
		}
	case "Table":
		if table != nil {
			table.layout = true
		}
		table, t.cell = &taggedTable{}, nil
	case "TR":
		if table != nil {
			table.rows = append(table.rows, nil)
		}
	case "TH", "TD":
		t.cell = table.addCell(r.span(e, "ColSpan"), r.span(e, "RowSpan"), role == "TH")
	}
	children, err := r.lib.FPDF_StructElement_CountChildren(&requests.FPDF_StructElement_CountChildren{StructElement: e})
	if err != nil {
		return
	}
	if children.Count > maxSiblings {
		r.tagsTooWide = true
		return
	}
	for i := range children.Count {
		child, err := r.lib.FPDF_StructElement_GetChildAtIndex(&requests.FPDF_StructElement_GetChildAtIndex{StructElement: e, Index: i})
		if err == nil {
			r.walk(child.StructElement, t, table, depth+1)
			continue
		}
		if kind.Type == "TR" {
			table.addCell(1, 1, false) // PDFium leaves out an element with no content, such as an empty cell
			continue
		}
		if children.Count > manySiblings && t.paragraph == 0 {
			continue // it is an element on another page
		}
		id, err := r.lib.FPDF_StructElement_GetChildMarkedContentID(&requests.FPDF_StructElement_GetChildMarkedContentID{StructElement: e, Index: i})
		if err == nil {
			t.order = len(r.tags) + 1
			r.tags[id.ChildMarkedContentID] = new(t)
		}
	}
}

// addCell adds a cell to the last row. It returns nil if there is no table or no row.
func (t *taggedTable) addCell(columns, rows int, header bool) *taggedCell {
	if t == nil || len(t.rows) == 0 {
		return nil
	}
	c := &taggedCell{table: t, columns: columns, rows: rows, header: header}
	t.rows[len(t.rows)-1] = append(last(t.rows), c)
	return c
}

// span returns a cell's ColSpan or RowSpan, which is 1 unless it is stated.
func (r *tagReader) span(e references.FPDF_STRUCTELEMENT, name string) int {
	sets, err := r.lib.FPDF_StructElement_GetAttributeCount(&requests.FPDF_StructElement_GetAttributeCount{StructElement: e})
	if err != nil {
		return 1
	}
	for i := range min(sets.Count, 8) {
		r.handles++
		set, err := r.lib.FPDF_StructElement_GetAttributeAtIndex(&requests.FPDF_StructElement_GetAttributeAtIndex{StructElement: e, Index: i})
		if err != nil {
			continue
		}
		value, err := r.lib.FPDF_StructElement_Attr_GetValue(&requests.FPDF_StructElement_Attr_GetValue{StructElementAttribute: set.StructElementAttribute, Name: name})
		if err != nil {
			continue
		}
		n, err := r.lib.FPDF_StructElement_Attr_GetNumberValue(&requests.FPDF_StructElement_Attr_GetNumberValue{StructElementAttributeValue: value.StructElementAttributeValue})
		if err == nil {
			return min(max(int(n.Value), 1), maxSpan)
		}
	}
	return 1
}
