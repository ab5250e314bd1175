package codes

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// ErrNoPage is wrapped by the error for a page or an area that cannot be drawn because
// the library does not have it.
var ErrNoPage = errors.New("no such page")

// Draw draws an area of a page of a code's PDF, such as a [Region]'s or [pdf.WholePage].
// The file is the PDF field of a [Code] or a [Section]. That names the file's content,
// so a section that was kept is never drawn from another edition.
func (l *Library) Draw(ctx context.Context, file string, page int, area pdf.Rect) (pdf.Image, error) {
	var kept *keptFile
	err := transact(ctx, l.added, reading, func(tx *sql.Tx) error {
		all, err := selectCodes(ctx, tx, "pdf = ? AND pdf != ''", file)
		switch {
		case err != nil:
			return err
		case len(all) == 0:
			return fmt.Errorf("%w: the code has no PDF, or has been replaced or removed", ErrNoPage)
		case page < 1 || page > all[0].Pages:
			return fmt.Errorf("%w: code %s has pages 1 to %d", ErrNoPage, all[0].Name, all[0].Pages)
		case !onPage(area):
			return fmt.Errorf("%w: the area is not on the page", ErrNoPage)
		}
		kept, err = l.file(ctx, tx, all[0])
		return err
	})
	if err != nil {
		return pdf.Image{}, err
	}
	return pdf.RenderArea(ctx, kept.data, page, area)
}

func onPage(r pdf.Rect) bool {
	const (
		edge     = 1.001 // with room for rounding
		thinnest = 0.001 // a thinner strip may be less than a pixel across
	)
	fits := func(start, length float64) bool { return start >= 0 && length >= thinnest && start+length <= edge }
	return fits(r.X, r.W) && fits(r.Y, r.H)
}

type keptFile struct {
	name string
	data []byte
}

// fileName names a file by its content.
func fileName(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// insertFile stores a file in pieces, so that SQLite never holds all of it in memory.
func insertFile(ctx context.Context, tx *sql.Tx, code int64, data []byte) error {
	const pieceBytes = 1 << 20
	for start := 0; start < len(data); start += pieceBytes {
		piece := data[start:min(len(data), start+pieceBytes)]
		if _, err := tx.ExecContext(ctx, "INSERT INTO files VALUES (?, ?, ?)", code, start, piece); err != nil {
			return err
		}
	}
	return nil
}

func (l *Library) file(ctx context.Context, tx *sql.Tx, c storedCode) (*keptFile, error) {
	if kept := l.drawn.Load(); kept != nil && kept.name == c.PDF {
		return kept, nil
	}
	pieces, err := queryAll(ctx, tx, func(piece *[]byte) []any { return []any{piece} }, "SELECT data FROM files WHERE code = ? ORDER BY start", c.id)
	if err != nil {
		return nil, err
	}
	kept := &keptFile{c.PDF, slices.Concat(pieces...)}
	if fileName(kept.data) != c.PDF {
		return nil, fmt.Errorf("the library's copy of the PDF of code %s is damaged: add the code again", c.Name)
	}
	l.drawn.Store(kept)
	return kept, nil
}

// encodeRegions returns a provision's regions as they are stored: cut to the page, and
// without those that have no area.
func encodeRegions(regions []Region, doc Document) (string, error) {
	var kept []Region
	for _, r := range regions {
		if len(doc.PDF) == 0 || r.Page < 1 || r.Page > doc.Pages {
			return "", fmt.Errorf("it is printed on page %d, which the code's file does not have", r.Page)
		}
		r.Rect, r.Label = Padded(r.Rect, 0), oneLine(r.Label)
		if onPage(r.Rect) {
			kept = append(kept, r)
		}
	}
	encoded, err := json.Marshal(kept)
	return string(encoded), err
}

// Padded returns an area with a margin around it, as far as the page goes.
func Padded(r pdf.Rect, margin float64) pdf.Rect {
	round := func(v float64) float64 { return math.Round(v*1e4) / 1e4 }
	x, y := max(r.X-margin, 0), max(r.Y-margin, 0)
	return pdf.Rect{X: round(x), Y: round(y), W: round(min(r.X+r.W+margin, 1) - x), H: round(min(r.Y+r.H+margin, 1) - y)}
}

// joinRegions returns the regions of a section and its descendants. Text that runs
// on down a column becomes one region, which keeps a long section's list short.
func joinRegions(family []entry) ([]Region, error) {
	var joined []Region
	for _, e := range family {
		var own []Region
		if err := json.Unmarshal([]byte(e.regions), &own); err != nil {
			return nil, err
		}
		for _, r := range own {
			if last := len(joined) - 1; last >= 0 && joined[last].runsInto(r) {
				joined[last].Rect = joined[last].Union(r.Rect)
			} else if !slices.Contains(joined[max(0, last-8):], r) { // neighbours may share a diagram
				joined = append(joined, r)
			}
		}
	}
	return joined, nil
}

// runsInto reports whether next is text just below r, in the same column.
func (r Region) runsInto(next Region) bool {
	const gap = 0.04 // of the page's height: room for a heading
	bothText := r.Kind == TextRegion && next.Kind == TextRegion && r.Page == next.Page
	below := next.Y >= r.Y && next.Y-(r.Y+r.H) < gap
	overlap := min(r.X+r.W, next.X+next.W) - max(r.X, next.X)
	return bothText && below && overlap > min(r.W, next.W)/2
}

// Pages says where the section is printed, as in "page 4" or "pages 4 to 6, 9",
// counting from the file's first. It is empty unless the code is a PDF.
func (s Section) Pages() string {
	var pages []int
	for _, r := range s.Regions {
		pages = append(pages, r.Page)
	}
	slices.Sort(pages)
	pages = slices.Compact(pages)
	var runs []string
	for i := 0; i < len(pages); i++ {
		run := strconv.Itoa(pages[i])
		first := i
		for i+1 < len(pages) && pages[i+1] == pages[i]+1 {
			i++
		}
		if i > first {
			run += " to " + strconv.Itoa(pages[i])
		}
		runs = append(runs, run)
	}
	switch len(pages) {
	case 0:
		return ""
	case 1:
		return "page " + runs[0]
	}
	return "pages " + strings.Join(runs, ", ")
}
