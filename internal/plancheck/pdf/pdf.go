// Package pdf reads the text of a PDF in reading order and draws its pages.
//
// PDFium does the parsing, inside a WebAssembly sandbox that sees no files and
// no network. It starts on first use. Every function is safe for concurrent use.
package pdf

import (
	"context"
	"errors"
	"fmt"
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
	Text          string  // the lines, each ended by "\n"
	Lines         []Line

	// Scanned reports that the page shows something that Text does not hold:
	// it is a picture with at most a few words stamped on it, or its fonts do
	// not say which letters they draw. A blank page is not Scanned.
	Scanned bool
	// Pictured reports that a page that is not Scanned has a sizeable picture.
	Pictured bool

	Words []Word // in the order of Text
}

// A Line is a line of prose or a whole table row, even one whose cells wrap.
// In its text " | " separates cells, "^" starts a superscript and "_" a subscript.
type Line struct {
	Text  string
	Start int // byte offset in Page.Text
	Box   Rect
	Size  float64 // font size of most of the line, in points
	Bold  bool    // the whole line is bold
	Cells int     // 1 for prose

	// Continues reports that the line carries on the paragraph of the line before.
	Continues bool
}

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
func Read(ctx context.Context, data []byte) ([]Page, error) {
	return withDocument(ctx, data, func(doc *document) ([]Page, error) {
		if doc.pages > MaxPages {
			return nil, fmt.Errorf("%w (%d pages; the limit is %d)", ErrTooLong, doc.pages, MaxPages)
		}
		pages := make([]Page, doc.pages)
		for i := range pages {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			var err error
			if pages[i], err = doc.readPage(i); err != nil {
				return nil, fmt.Errorf("%w (page %d: %w)", ErrDamaged, i+1, err)
			}
		}
		return pages, nil
	})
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
