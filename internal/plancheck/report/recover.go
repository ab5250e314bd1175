package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A Recovery rebuilds an earlier reading of a report, of which only the words were
// kept, by finding them in today's reading of the same file. It is used once.
type Recovery struct {
	today *matcher
	text  strings.Builder
	built storedText

	reached int // the index of the last passage of today's in which anything was found
}

// NewRecovery starts from today's reading.
func NewRecovery(today *Document) *Recovery {
	var warnings []string
	for _, warning := range today.Warnings {
		warning, _, _ = strings.Cut(warning, aboutMark) // the earlier text has no marks
		warnings = append(warnings, warning)
	}
	return &Recovery{today: newMatcher(today), built: storedText{
		Name: today.Name, Format: today.Format, Pages: slices.Clone(today.Pages), Warnings: warnings,
		Words: make([][]pdf.Word, len(today.Pages)),
	}}
}

// Holds reports whether the first line or cell of a text is in today's reading.
// Call it before [Recovery.Restore].
func (r *Recovery) Holds(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	cell, _, _ := strings.Cut(line, cellSeparator)
	return r.today.holds(cell)
}

// Restore takes the earlier passages, from the first. Each needs its Text, which is
// kept to the byte; its Kind, if it is a Heading, a Scan or a Margin; and its Page
// or Line, where that is known. The rest comes from today's reading.
//
// It returns the passages of today's reading that say what these do not.
func (r *Recovery) Restore(earlier []Passage) (missed []Passage) {
	earlier = slices.Clone(earlier)
	if r.built.Format == PDF {
		r.today.paginate(earlier)
	} else {
		for i := range earlier {
			earlier[i].Page = 0
		}
	}
	var before Passage
	var table recoveredTable
	near := 0
	for _, p := range earlier {
		if p.Page != before.Page {
			near = min(r.today.pages[p.Page], len(r.today.tokens)-1)
		}
		first := r.locate(p, &near)
		var like Passage
		if first != absent {
			like = r.today.doc.Passages[r.today.passage[first]]
			p.Line = cmp.Or(p.Line, r.today.line(first))
			r.reached = max(r.reached, like.Index)
		}
		p.Line, p.Heading = cmp.Or(p.Line, before.Line), before.Heading
		p.Kind = cmp.Or(p.Kind, kindOf(p, like))
		switch p.Kind {
		case Heading:
			p.Heading, p.Level = strings.Join(strings.Fields(p.Text), " "), cmp.Or(like.Level, 3)
		case Row:
			table.add(&p, like)
		}
		if p.Kind == Scan && p.Page > 0 {
			r.built.Pages[p.Page-1].Scanned = true
		}
		if p.Kind != Row && p.Kind != Margin {
			table.end()
		}
		r.add(p)
		before = p
	}
	return r.missed(before.Page)
}

// locate finds a passage in today's reading and keeps the boxes of its words. It returns
// the first token found, or absent.
func (r *Recovery) locate(p Passage, near *int) (first int) {
	first = absent
	offset := r.text.Len()
	for _, line := range r.pieces(p, *near) {
		var cells [][]token
		for _, cell := range line {
			cells = append(cells, r.today.split(cell, offset))
			offset += len(cell)
		}
		tokens := slices.Concat(cells...)
		for i, at := range r.today.takeLine(cells, p.Page, near) {
			if at == absent {
				continue
			}
			if first == absent {
				first = at
			}
			if word, printed := r.today.word(at); printed {
				r.addWord(p.Page, tokens[i], word)
			}
		}
	}
	return first
}

// pieces divides a passage into lines of cells, unless today's reading has it in one piece.
func (r *Recovery) pieces(p Passage, near int) (lines [][]string) {
	tokens := r.today.split(p.Text, 0)
	if run := r.today.longestRun(tokens, p.Page, near); run.to-run.from == len(tokens) {
		return [][]string{{p.Text}}
	}
	for line := range strings.Lines(p.Text) {
		lines = append(lines, strings.SplitAfter(line, cellSeparator))
	}
	return lines
}

// addWord records where a token of the rebuilt text is printed.
func (r *Recovery) addWord(page int, t token, word pdf.Word) {
	words := r.built.Words[page-1]
	word.Start, word.End = t.start, t.end
	r.built.Words[page-1] = append(words, word)
}

// kindOf returns the kind of an earlier passage that starts in today's passage like.
func kindOf(p, like Passage) Kind {
	hasCells := strings.Contains(p.Text+" ", cellSeparator)
	barsAreText := like.Kind == Paragraph && strings.Contains(like.Text, "|")
	switch {
	case like.Kind == Margin:
		return Margin
	case hasCells && !barsAreText, like.Kind == Row && p.Page == 0:
		return Row
	}
	return Paragraph
}

// A recoveredTable numbers the earlier rows, and gives them the headers of today's.
type recoveredTable struct {
	number, rows int
	like         int               // the number of today's table
	earlier      map[string]string // the text of each row so far, by that of today's
}

func (t *recoveredTable) add(p *Passage, like Passage) {
	if t.rows == 0 || p.Page == 0 && like.Table != t.like {
		*t = recoveredTable{number: t.number + 1, like: like.Table, earlier: map[string]string{}}
	}
	t.rows++
	p.Table, p.Row = t.number, t.rows
	if like.Header != "" {
		p.Header = t.earlier[like.Header]
	}
	t.earlier[like.Text] = p.Text
}

func (t *recoveredTable) end() { t.rows = 0 }

// add appends a passage. Words are kept by their offsets in the whole text, so that
// is also its origin.
func (r *Recovery) add(p Passage) {
	p.Index, p.Start = len(r.built.Passages), r.text.Len()
	r.text.WriteString(p.Text)
	r.text.WriteByte('\n')
	r.built.Passages = append(r.built.Passages, p)
	if p.Page > 0 {
		r.built.Origins = append(r.built.Origins, p.Start)
	}
}

// missed returns today's passages that the earlier ones, which end on lastPage, do not
// cover. Where those end, one word counts, since they may end inside a paragraph.
// Before that, a word or two is only a difference of spelling, unless it is a number.
func (r *Recovery) missed(lastPage int) []Passage {
	scanned := map[int]bool{}
	for _, p := range r.built.Passages {
		scanned[p.Page] = scanned[p.Page] || p.Kind == Scan
	}
	var missed []Passage
	for i, left := range r.today.leftovers() {
		p := r.today.doc.Passages[i]
		atEnd := p.Page >= lastPage && (p.Page > 0 || i >= r.reached)
		much := left.figure || left.missed > 2 || 4*left.missed > left.words
		switch {
		case scanned[p.Page]: // the model saw the whole page
		case p.Kind == Scan, p.Kind == Figure, atEnd && left.missed > 0, much && p.Kind != Margin:
			missed = append(missed, p)
		}
	}
	return missed
}

// Document returns the restored passages followed by more, which are today's, with
// warnings after today's own.
func (r *Recovery) Document(more []Passage, warnings ...string) (*Document, error) {
	today := r.today.doc
	tables := len(r.built.Passages) // past the number of any restored table
	for _, p := range more {
		if p.Page > 0 {
			r.copyWords(p)
		}
		if p.Table > 0 {
			p.Table += tables
		}
		r.add(p)
	}
	r.built.Text, r.built.Warnings = r.text.String(), append(r.built.Warnings, warnings...)
	return r.built.document(today.file)
}

// copyWords keeps the boxes of a passage of today's that is about to be added.
func (r *Recovery) copyWords(p Passage) {
	today := r.today.doc
	start := int32(today.origins[p.Index])
	end, shift := start+int32(len(p.Text)), int32(r.text.Len())-start
	words := today.layout[p.Page-1].Words
	first, _ := slices.BinarySearchFunc(words, start+1, func(w pdf.Word, at int32) int { return cmp.Compare(w.End, at) })
	for _, word := range words[first:] {
		if word.Start >= end {
			break
		}
		r.addWord(p.Page, token{start: max(word.Start, start) + shift, end: min(word.End, end) + shift}, word)
	}
}
