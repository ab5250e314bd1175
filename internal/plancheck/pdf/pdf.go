// Package pdf reads the text of a PDF in reading order and draws its pages.
//
// A page is read in three steps. Its letters, lines, pictures and tags are
// gathered on a sheet. What repeats from sheet to sheet is set aside as margins.
// Then ruled tables and figures are found, the rest is cut into columns, and each
// column is divided into paragraphs and tables.
//
// PDFium does the parsing, inside a WebAssembly sandbox that sees no files and
// no network. It starts on first use. Every function is safe for concurrent use.
package pdf

import (
	"context"
	"errors"
	"sort"
)

// MaxPages is the most pages that [Read] accepts.
const MaxPages = 2000

// Errors that say why a file cannot be read. Test for them with [errors.Is].
var (
	ErrEncrypted = errors.New("the PDF is encrypted: save a copy without a password")
	ErrDamaged   = errors.New("the PDF is damaged: export or download it again")
	ErrTooLong   = errors.New("the PDF has too many pages: split it into smaller files")
)

// A Page is the text of one page, with its place on the page.
type Page struct {
	Number        int     // position in the file, from 1
	Width, Height float64 // in points, as displayed
	Text          string  // the lines of its blocks, each ended by "\n"
	Blocks        []Block // in reading order
	Words         []Word  // in the order of Text

	// Scanned reports that the page shows something that Text does not hold:
	// it is a picture with at most a few words stamped on it, or its fonts do
	// not say which letters they draw. A blank page is not Scanned.
	Scanned bool
	// Struck reports that the page has text that is struck through, which Text leaves out.
	Struck bool
}

// A Kind says what a [Block] is.
type Kind int

// The kinds of block.
const (
	Paragraph Kind = iota // also a list item, a caption or an equation
	Heading
	Table
	Figure // a picture or a drawing; its text is its labels, one a line
	Margin // a running head or foot, a watermark or line numbers
)

// A Block is one paragraph, table or figure, as far as it is on one page and in one column.
type Block struct {
	Kind  Kind
	Text  string // its lines; "^" starts a superscript and "_" a subscript
	Start int    // byte offset in Page.Text
	Box   Rect

	Scale float64 // the size of most of its type, as a multiple of the file's usual size
	Bold  int     // how many bytes at the start of Text are set in bold
	Level int     // of a heading, from 1, if the file's tags state it

	// Label is a name such as "Table 1.1". A caption has it, and so has the
	// table or figure that the caption belongs to.
	Label string

	// A table has one row a line, with [CellSeparator] between the cells. Every
	// row has every column, and a cell that spans several is repeated in each.
	HeaderRows int
	Unsure     bool // nothing on the page settles which header or row some cell belongs to
}

// CellSeparator stands between the cells of a row. A bar within a cell is written "¦".
const CellSeparator = " | "

// A Rect is an area of a page in fractions of its width and height, from the
// top left corner, so that it fits an image of any size.
type Rect struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// Union returns the smallest area that holds r and o.
func (r Rect) Union(o Rect) Rect { return r.box().union(o.box()).rect() }

func (r Rect) box() box {
	return box{float32(r.X), float32(r.Y), float32(r.X + r.W), float32(r.Y + r.H)}
}

// A Word is a range of [Page.Text], and where it is printed.
type Word struct {
	Start, End int32
	Run        int32 // words of one run share a baseline and a cell

	Left, Top, Right, Bottom float32 // in fractions of the page
}

func (w Word) box() box { return box{w.Left, w.Top, w.Right, w.Bottom} }

// Read returns every page of a PDF.
func Read(ctx context.Context, data []byte) (pages []Page, err error) {
	defer contain(&err)
	sheets, err := readSheets(ctx, data)
	if err != nil {
		return nil, err
	}
	return pagesOf(ctx, sheets)
}

// pagesOf puts the sheets of one file in reading order.
func pagesOf(ctx context.Context, sheets []*sheet) ([]Page, error) {
	body := bodySize(sheets)
	setMarginsAside(sheets, body)
	blocks := make([][]*block, len(sheets))
	for i, s := range sheets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		blocks[i] = s.layOut(body)
	}
	reunite(blocks)
	pages := make([]Page, len(sheets))
	for i, s := range sheets {
		pages[i] = s.write(i+1, blocks[i], body)
	}
	return pages, nil
}

// Rects returns the areas that show the words of p.Text[start:end], one for
// each line or cell.
func (p *Page) Rects(start, end int) []Rect {
	if start >= end {
		return nil
	}
	var rects []Rect
	i := sort.Search(len(p.Words), func(i int) bool { return int(p.Words[i].End) > start })
	for i < len(p.Words) && int(p.Words[i].Start) < end {
		area, run := p.Words[i].box(), p.Words[i].Run
		for ; i < len(p.Words) && int(p.Words[i].Start) < end && p.Words[i].Run == run; i++ {
			area = area.union(p.Words[i].box())
		}
		rects = append(rects, area.rect())
	}
	return rects
}
