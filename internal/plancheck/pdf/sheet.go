package pdf

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unicode"

	"github.com/klippa-app/go-pdfium/requests"
)

// A sheet is what is on a page, before it is put in order. It is measured in
// points, and turned so that most of its text is upright.
type sheet struct {
	width, height float32 // as displayed
	turns         int     // quarter turns clockwise of its text, as displayed
	struck        bool    // it has text that is struck through
	scanned       bool

	drawing
	runs        []*run // in the order of the page's tags or, without them, as drawn
	margins     []*run
	lineNumbers []line
}

// shown returns where b is on the page as displayed.
func (s *sheet) shown(b box) box { return b.turned(-s.turns) }

// paper returns the edges of the sheet.
func (s *sheet) paper() box { return box{0, 0, s.width, s.height}.turned(s.turns) }

// maxHandles is how many objects are read in one sandbox, which bounds its memory.
const maxHandles = 300_000

func readSheets(ctx context.Context, data []byte) ([]*sheet, error) {
	var sheets []*sheet
	for {
		done, err := withDocument(ctx, data, func(doc *document) (bool, error) {
			if doc.pages > MaxPages {
				return false, fmt.Errorf("%w (%d pages; the limit is %d)", ErrTooLong, doc.pages, MaxPages)
			}
			for len(sheets) < doc.pages && doc.handles < maxHandles {
				if err := ctx.Err(); err != nil {
					return false, err
				}
				s, err := doc.readSheet(len(sheets))
				if err != nil {
					return false, fmt.Errorf("%w (page %d: %w)", ErrDamaged, len(sheets)+1, err)
				}
				sheets = append(sheets, s)
			}
			return len(sheets) >= doc.pages, nil
		})
		if err != nil {
			return nil, err
		}
		if done {
			return sheets, nil
		}
	}
}

func (d *document) readSheet(index int) (*sheet, error) {
	page := d.page(index)
	if err := d.flatten(page); err != nil {
		return nil, err
	}
	v, err := d.view(page)
	if err != nil {
		return nil, err
	}
	glyphs, err := d.glyphs(page, v, d.tags(page))
	if err != nil {
		return nil, err
	}
	s := &sheet{width: float32(v.width), height: float32(v.height), turns: usualTurns(glyphs)}
	if s.drawing, err = d.drawing(page, v, s.turns); err != nil {
		return nil, err
	}
	s.setText(glyphs)
	return s, nil
}

// setText makes runs of the glyphs of a sheet that has its drawing.
func (s *sheet) setText(glyphs []glyph) {
	s.scanned = s.isScanned(glyphs)
	glyphs = s.dropStruck(glyphs)
	s.runs = s.joinRuns(lowerRadicals(s.joinFractions(splitWords(glyphs))))
	s.dropUnderlines()
}

// flatten makes filled-in form fields and typed notes part of a page's text.
func (d *document) flatten(page requests.Page) error {
	count, err := d.lib.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil || count.Count == 0 {
		return err
	}
	_, err = d.lib.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: page, Usage: requests.FPDFPage_FlattenUsageNormalDisplay})
	return err
}

// usualTurns returns the direction in which most of glyphs are written.
func usualTurns(glyphs []glyph) int {
	var counts [4]int
	for _, g := range glyphs {
		counts[g.turns]++
	}
	return slices.Index(counts[:], slices.Max(counts[:]))
}

// isScanned decides Page.Scanned.
func (s *sheet) isScanned(glyphs []glyph) bool {
	unreadable := count(glyphs, func(g glyph) bool { return g.char == unicode.ReplacementChar || unicode.Is(unicode.Co, g.char) })
	if unreadable*4 > len(glyphs) {
		return true
	}
	if len(glyphs) == 0 {
		return len(s.art)+len(s.across)+len(s.down) > 0
	}
	const stamp = 200 // characters in a header, a footer and a seal
	if len(glyphs) > stamp {
		return false
	}
	var pictured float32
	for _, a := range s.art {
		if a.picture {
			pictured += a.area()
		}
	}
	// Hundreds of shapes and hardly any text make a drawing, or letters turned into outlines.
	return len(s.art) > 2*stamp || pictured > s.paper().area()/4
}

// bodySize returns the size of most of the text.
func bodySize(sheets []*sheet) float32 {
	chars := map[float32]int{}
	var usual float32 = 10
	for _, s := range sheets {
		for _, r := range s.runs {
			size := float32(math.Round(float64(r.size)*2) / 2)
			weight := r.chars
			if r.isProse() {
				weight *= 4 // a file that is mostly tables still has its body
			}
			chars[size] += weight
			if chars[size] > chars[usual] {
				usual = size
			}
		}
	}
	return usual
}
