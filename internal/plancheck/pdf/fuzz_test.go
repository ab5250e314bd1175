package pdf

import (
	"strings"
	"testing"
	"unicode"
)

// A typewriter makes sheets from a picture in text, without PDFium, which is not ours to fuzz and
// would be a hundred times slower. A character is a glyph unless [typewriter.press] knows it.
type typewriter struct {
	sheets []*sheet
	drawing
	glyphs []glyph
	style
	x      float32
	spaced bool
	table  *taggedTable
	tags   int
}

const (
	typedLeft, typedTop     = 40, 40
	typedLine               = 13
	typedWidth, typedHeight = 612, 300
)

func typeSheets(picture string) []*sheet {
	w := &typewriter{x: typedLeft, style: style{baseline: typedTop, size: 10}}
	for _, key := range picture + "\f" {
		w.press(key)
	}
	return w.sheets
}

func (w *typewriter) press(key rune) {
	at := box{w.x, w.baseline - 9.5, w.x + w.size/2, w.baseline + 3.5}
	switch key {
	case '\f':
		s := &sheet{width: typedWidth, height: typedHeight, turns: usualTurns(w.glyphs), drawing: w.drawing}
		s.join()
		s.setText(w.glyphs)
		*w = typewriter{sheets: append(w.sheets, s), x: typedLeft, style: style{baseline: typedTop, size: 10}}
	case '\n':
		w.x, w.baseline, w.spaced = typedLeft, w.baseline+typedLine, true
	case '\v':
		w.x, w.baseline, w.spaced = typedLeft, typedHeight-20, true
	case '\t':
		w.x, w.spaced = w.x+100, true
	case '^':
		w.baseline -= 3
	case '~':
		w.baseline += 3
	case '<':
		w.size = max(1, w.size*0.75)
	case '>':
		w.size = min(200, w.size/0.75)
	case '*':
		w.bold = !w.bold
	case '@':
		w.turns = (w.turns + 1) % 4
	case '\\':
		w.slanted = !w.slanted
	case '{', '}', '[', ']', '$', '`':
		w.mark(key)
	case ' ', '|', '=', '+', '%', '#':
		w.draw(key, at)
		w.x, w.spaced = at.right, true
	default:
		at.top, at.bottom = w.baseline-0.82*w.size, w.baseline+0.23*w.size
		g := glyph{box: at.turned(int(w.turns)), style: w.style, char: visible(key), spaced: w.spaced}
		if w.turns != 0 {
			g.baseline = g.bottom - 0.23*g.size
		}
		if g.char > 0 && !unicode.IsSpace(key) && at.meets(box{0, 0, typedWidth, typedHeight}) {
			w.glyphs = append(w.glyphs, g)
		}
		w.x, w.spaced = at.right, false
	}
}

// draw adds a line, a crossing, a shade or a picture.
func (w *typewriter) draw(key rune, at box) {
	if key == '=' || key == '+' {
		w.across = append(w.across, box{at.left, at.middle(), at.right, at.middle()})
	}
	switch key {
	case '|', '+':
		w.down = append(w.down, box{at.centre(), at.top, at.centre(), at.bottom})
	case '%':
		w.fills = append(w.fills, fill{box: box{at.left, at.top, at.left + 150, at.bottom}})
	case '#':
		w.art = append(w.art, art{box{at.left, at.top, at.left + 120, at.top + 60}, true})
	}
}

// mark tags what follows as a paragraph or a heading, or as a table's row, header, wide cell or cell.
func (w *typewriter) mark(key rune) {
	w.tags++
	w.tag = &tag{order: w.tags, paragraph: w.tags}
	switch key {
	case '{':
		w.table = nil
	case '}':
		w.table, w.tag.level = nil, 1
	case '[':
		if w.table == nil {
			w.table = new(taggedTable)
		}
		w.table.rows = append(w.table.rows, nil)
		w.tag.cell = w.table.addCell(1, 1, len(w.table.rows) == 1)
	case '$':
		w.tag.cell = w.table.addCell(2, 1, false)
	case '`':
		w.tag.cell = w.table.addCell(1, 2, false)
	case ']':
		w.tag.cell = w.table.addCell(1, 1, false)
	}
}

// Whatever is on the sheets, no letter is lost, a table has every column in every row, and each
// block and word is where its page says.
func FuzzLayout(f *testing.F) {
	const prose = "The stair has a clear width of not less than\nwhat the code asks for, and a land-\ning at each end.\n"
	for _, picture := range []string{
		">*1.1 Stairs*<\n\n" + prose + "\n(a) 33 <^1~>/<2> in and 4 m<^2~>\n• √x . . . . . . 12\n",
		"Table 1 Doors\n+======+=====+=====+\n|*Door*  | Size      |\n+      +=====+=====+\n|      | mm  | in  |\n+======+=====+=====+\n|North | 815 | 32  |\n|gate  |     |     |\n+======+=====+=====+\n",
		"Table 2 Loads\n====================\n%*Use      Load   Note*\n====================\nRoof     1.5    snow\nFloor    2.4\nand hall\nDeck     4.8    wet\n====================\n",
		"}Rooms\n[Room     ]Area    ]Use\n[Hall     $none\n[Shop     `12      ]Sale\n[Yard             ]Cars\n{" + prose,
		strings.Repeat("the left column has its own words     and the right one goes on from them\n", 6),
		"Head\n\n+====+====+\n|Use |Load|\n+====+====+\n|a   |long|\n\vPage 1\fHead\n\n|    |text|\n+====+====+\n|b   |2   |\n+====+====+\n\vPage 2\fHead\n\n" + prose + "\vPage 3",
		"1    one line\n2    and more\n3    and more\n4    of it\n5    here\n\n#  north\n\n  <door>\n\n\nFigure 1 Plan\n\t@side@@@ \\DRAFT\\\n",
	} {
		f.Add(picture)
	}
	f.Fuzz(func(t *testing.T, picture string) {
		sheets := typeSheets(picture)
		var missing [unicode.MaxASCII]int
		tally := func(text string, n int) {
			for _, r := range text {
				if 'a' <= r && r <= 'z' {
					missing[r] += n
				}
			}
		}
		for _, s := range sheets {
			for _, r := range s.runs {
				tally(line{r}.text(), 1)
			}
		}
		pages, err := pagesOf(t.Context(), sheets)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range pages {
			tally(p.Text, -1)
			checkPage(t, p)
		}
		for r, n := range missing {
			if n > 0 {
				t.Fatalf("%d of the letter %c are lost from:\n%s", n, r, picture)
			}
		}
	})
}

func checkPage(t *testing.T, p Page) {
	for _, b := range p.Blocks {
		if !strings.HasPrefix(p.Text[b.Start:], b.Text) || b.Bold > len(b.Text) || !(b.Box.W >= 0 && b.Box.H >= 0) {
			t.Fatalf("got %+v", b)
		}
		rows := strings.Split(b.Text, "\n")
		for _, row := range rows {
			if b.Kind == Table && (strings.Count(row, "|") != strings.Count(rows[0], "|") || b.HeaderRows > len(rows)) {
				t.Fatalf("the table is ragged: %+v", b)
			}
		}
	}
	var end int32
	for _, w := range p.Words {
		if w.Start < end || w.End < w.Start || int(w.End) > len(p.Text) {
			t.Fatalf("got %+v after %d, in %q", w, end, p.Text)
		}
		end = w.End
	}
}
