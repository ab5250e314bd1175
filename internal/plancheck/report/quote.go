package report

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Match is where a quotation stands in a [Document].
type Match struct {
	Start, End int       // in Document.Text
	Text       string    // the report's own words: show these, not the quotation
	Passages   []Passage // those that it touches, at least one
}

// A MissError says that a quotation is not in the text.
type MissError struct {
	Nearest string // the text that is most like it, or "" if none is close
	Passage int    // the index of the passage in which Nearest starts, or -1
}

func (e *MissError) Error() string {
	if e.Nearest == "" {
		return "the quotation is not in the text, and nothing there is like it"
	}
	return fmt.Sprintf("the quotation is not in the text; copy it word for word, with whole figures and nothing left out. The nearest text is: %s", e.Nearest)
}

// Locate returns the range of text that a quotation quotes, or a [*MissError].
//
// Spaces, line breaks, hyphenation, case, accents, ligatures, the shapes of
// quotes and dashes, Markdown emphasis and table bars may differ. Words, figures
// and signs may not, and the quotation may not start or end inside one:
// "2 inches" is not in "32 inches", nor "1/2 inch" in "1 1/2 inch".
func Locate(text, quotation string) (start, end int, err error) {
	x := newIndex(text)
	if start, end, ok := x.find(quotation, 0); ok {
		return start, end, nil
	}
	start, end = x.nearest(quotation)
	return 0, 0, &MissError{Nearest: text[start:end], Passage: -1}
}

// Find is [Locate] for a report. A quotation may run across passages, and across
// pages with or without the header and footer between them. Of several
// occurrences it takes the first from the passage with index from, if there is one.
func (d *Document) Find(quotation string, from int) (Match, error) {
	if d.files != nil {
		return d.findInFiles(quotation, from)
	}
	offset := d.Passages[min(max(from, 0), len(d.Passages)-1)].Start
	start, end, ok := d.body().find(quotation, offset)
	if !ok && slices.ContainsFunc(d.Passages, func(p Passage) bool { return p.Kind == Margin }) {
		start, end, ok = d.all().find(quotation, offset)
	}
	if !ok {
		start, end = d.body().nearest(quotation)
		near := d.Range(start, end)
		if len(near.Passages) == 0 {
			return Match{}, &MissError{Passage: -1}
		}
		return Match{}, &MissError{Nearest: near.Text, Passage: near.Passages[0].Index}
	}
	return d.Range(start, end), nil
}

// Range returns d.Text[start:end] as a match.
func (d *Document) Range(start, end int) Match {
	m := Match{Start: start, End: end, Passages: d.Between(start, end)}
	var pieces []string
	for _, p := range m.Passages {
		pieces = append(pieces, d.Text[max(start, p.Start):min(end, p.End())])
	}
	m.Text = strings.Join(pieces, "\n")
	return m
}

func (d *Document) newIndex(margins bool) *index {
	x := &index{source: d.Text, folded: make([]byte, 0, len(d.Text)), offsets: make([]int32, 0, len(d.Text))}
	for _, p := range d.Passages {
		if margins || p.Kind != Margin {
			x.add(p.Start, p.End())
			x.edges = append(x.edges, p.Start, p.End())
		}
	}
	return x
}

// find looks from an offset of the source, and then from the start.
func (x *index) find(quotation string, offset int) (start, end int, ok bool) {
	from := sort.Search(len(x.offsets), func(i int) bool { return int(x.offsets[i]) >= offset })
	for _, form := range forms(quotation) {
		want := newIndex(form).folded
		if !bytes.ContainsFunc(want, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			continue
		}
		for _, i := range slices.Compact([]int{from, 0}) {
			for ; ; i++ {
				skip := bytes.Index(x.folded[i:], want)
				if skip < 0 {
					break
				}
				i += skip
				if start, end, ok = x.span(i, i+len(want)); ok {
					return start, end, true
				}
			}
		}
	}
	return 0, 0, false
}

// forms returns a quotation as given and without what a writer puts around one.
func forms(quotation string) []string {
	quotation = strings.TrimSpace(quotation)
	bare := quotation
	for _, marks := range [][2]string{{`"`, `"`}, {"“", "”"}, {"«", "»"}, {"...", ""}, {"…", ""}} {
		if inner, ok := strings.CutPrefix(bare, marks[0]); ok {
			bare = strings.TrimSuffix(inner, marks[1])
		}
	}
	return slices.Compact([]string{quotation, bare, strings.TrimRight(bare, ".…,; ")})
}

// span returns the source of folded[i:j], and whether that is made of whole words and figures.
func (x *index) span(i, j int) (start, end int, whole bool) {
	start, end = int(x.offsets[i]), int(x.offsets[j-1])
	splitsFirst := i > 0 && x.offsets[i-1] == x.offsets[i] && x.folded[i-1] != apart
	if splitsFirst || j < len(x.offsets) && x.offsets[j] == x.offsets[j-1] {
		return 0, 0, false // inside one character, such as ½
	}
	for first := true; end < len(x.source); first = false {
		r, size := utf8.DecodeRuneInString(x.source[end:])
		if !first && !unicode.Is(unicode.Mn, r) {
			break
		}
		end += size
	}
	return start, end, !x.cuts(start) && !x.cuts(end)
}

// nearest returns the lines that share the most groups of four characters with
// a quotation, or an empty range if none shares a third of them.
func (x *index) nearest(quotation string) (start, end int) {
	const group = 4
	want := newIndex(quotation).folded
	width := min(len(want), len(x.folded), maxPassageBytes) - group + 1
	if width < 1 {
		return 0, 0
	}
	at := func(text []byte, i int) uint32 { return binary.LittleEndian.Uint32(text[i:]) }
	missing := map[uint32]int{} // from the window; below zero if it has too many
	for i := range width {
		missing[at(want, i)]++
	}
	shared, best, bestAt := 0, 0, 0
	for i := 0; i+group <= len(x.folded); i++ {
		if n, ok := missing[at(x.folded, i)]; ok {
			if missing[at(x.folded, i)]--; n > 0 {
				shared++
			}
		}
		if i >= width {
			if n, ok := missing[at(x.folded, i-width)]; ok {
				if missing[at(x.folded, i-width)]++; n >= 0 {
					shared--
				}
			}
		}
		if shared > best {
			best, bestAt = shared, i
		}
	}
	if best*3 < width {
		return 0, 0
	}
	first := max(0, bestAt-width+1)
	for ; first < bestAt; first++ {
		if _, ok := missing[at(x.folded, first)]; ok {
			break
		}
	}
	return x.widen(int(x.offsets[first]), int(x.offsets[bestAt+group-1]))
}

// widen extends a range to whole lines or, where they are long, whole words.
func (x *index) widen(start, end int) (int, int) {
	const reach = 200
	from, to := max(0, start-reach), min(len(x.source), end+reach)
	if i := strings.LastIndexByte(x.source[from:start], '\n'); i >= 0 {
		from += i + 1
	} else if from > 0 {
		from = start - len(afterFirstSpace(x.source[from:start]))
	}
	if i := strings.IndexByte(x.source[end:to], '\n'); i >= 0 {
		to = end + i
	} else if to < len(x.source) {
		to = end + max(0, strings.LastIndexByte(x.source[end:to], ' '))
	}
	return from, to
}

func afterFirstSpace(s string) string {
	_, after, _ := strings.Cut(s, " ")
	return after
}
