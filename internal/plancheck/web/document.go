package web

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

const cellSeparator = " | "

// A file is one file of the submission, as a PDF's pages or as text.
type file struct {
	report.File
	Number int // from 1
	Sheets []sheet
	Blocks []block
}

// Stretches returns the blocks in groups, of which a browser lays out only those near the view.
func (f file) Stretches() iter.Seq[[]block] { return slices.Chunk(f.Blocks, 50) }

// A layout lays out the wanted passages of a review's files, with their marks.
type layout struct {
	*review.Review
	want      func(passage int) bool
	marks     map[int][]mark           // by passage
	unchecked map[int][]review.Passage // by passage
}

func newLayout(rev *review.Review, marks []mark, want func(passage int) bool) layout {
	l := layout{rev, want, map[int][]mark{}, map[int][]review.Passage{}}
	for _, m := range marks {
		for _, i := range m.passages {
			l.marks[i] = append(l.marks[i], m)
		}
	}
	for _, p := range rev.Unchecked {
		l.unchecked[p.Index] = append(l.unchecked[p.Index], p)
	}
	return l
}

func (l layout) files(asText bool) []file {
	var list []file
	for i, source := range l.Document.Files() {
		f := file{File: source, Number: i + 1}
		if len(f.Pages) > 0 && !asText {
			f.Sheets = l.sheets(f)
		} else {
			f.Blocks = l.blocks(f)
		}
		list = append(list, f)
	}
	return list
}

// passagesOf returns a file's passages, with the indexes and offsets that findings use.
func (l layout) passagesOf(f file) []report.Passage {
	return l.Document.Passages[f.First : f.First+len(f.Passages)]
}

// A block is one passage of a report, or the rows of one table.
type block []passage

type passage struct {
	report.Passage
	Cells     [][]span // only one, unless it is a row
	Caption   []span   // of a figure or a scan, marked by what was read in its image
	Unchecked bool
	NewPage   bool
	Sheet     string  // the id of its page
	Image     picture // of a figure
}

// Unsure reports whether the block has a row whose cells may stand under the wrong headers.
func (b block) Unsure() bool {
	return slices.ContainsFunc(b, func(p passage) bool { return p.Unsure })
}

// blocks returns those of a file that hold a wanted passage.
func (l layout) blocks(f file) []block {
	var list []block
	all := l.passagesOf(f)
	for start, end := 0, 1; start < len(all); start, end = end, end+1 {
		for all[start].Kind == report.Row && end < len(all) && continuesTable(all[end-1], all[end]) {
			end++
		}
		if !slices.ContainsFunc(all[start:end], func(p report.Passage) bool { return l.want(p.Index) }) {
			continue
		}
		var b block
		for _, p := range all[start:end] {
			b = append(b, l.passage(p))
		}
		if page := all[start].Page; page > 0 {
			b[0].NewPage, b[0].Sheet = start == 0 || all[start-1].Page != page, f.sheetID(page)
		}
		list = append(list, b)
	}
	return list
}

func continuesTable(before, p report.Passage) bool {
	return p.Kind == report.Row && p.Page == before.Page && p.Table == before.Table
}

func (l layout) passage(p report.Passage) passage {
	shown := passage{Passage: p}
	marks := slices.Clip(l.marks[p.Index])
	for _, gap := range l.unchecked[p.Index] {
		if shown.Unchecked = gap.Text == p.Text; !shown.Unchecked {
			marks = append(marks, mark{start: gap.Start, end: gap.End, class: uncheckedClass})
		}
	}
	shown.Cells = [][]span{spans(p.Text, p.Start, marks)}
	inImage := where(marks, func(m mark) bool { return m.start == m.end })
	switch p.Kind {
	case report.Row:
		if strings.HasSuffix(p.Text, " |") {
			p.Text += " " // the last cell is empty
		}
		shown.Cells = cells(p.Text, cellSeparator, p.Start, marks)
	case report.Figure:
		shown.Image, shown.Caption = pictureOf(l.Review, p), []span{newSpan("A figure.", p.Start, inImage)}
	case report.Scan:
		shown.Caption = []span{newSpan("This page is a scan, and has no text.", p.Start, inImage)}
	}
	return shown
}

// A picture is where an image is served, and its size in pixels if that is known.
type picture struct {
	URL           string
	Width, Height int
}

// pictureOf shows a PDF's figure or scan at about the size that it has on its page.
func pictureOf(rev *review.Review, p report.Passage) picture {
	const pixelsPerPoint = 1.3
	image := picture{URL: fmt.Sprintf("/reviews/%s/figures/%d", rev.ID, p.Index)}
	if p.Page > 0 {
		page, area := rev.Document.FileOf(p.Index).Pages[p.Page-1], imageArea(p)
		image.Width, image.Height = int(pixelsPerPoint*area.W*page.Width), int(pixelsPerPoint*area.H*page.Height)
	}
	return image
}
