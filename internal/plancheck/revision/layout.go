package revision

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// newSide cuts a document into units, leaving out what is repeated on each page.
func newSide(doc *report.Document) *side {
	s := &side{doc: doc, repeats: map[int]*unit{}, byText: map[string]int{}}
	var groups [][]report.Passage
	for _, p := range doc.Passages {
		text := fold(p.Text)
		if _, ok := s.byText[text]; !ok {
			s.byText[text] = p.Index
		}
		switch last := len(groups) - 1; {
		case p.Kind == report.Margin:
		case last >= 0 && continues(groups[last][len(groups[last])-1], p):
			groups[last] = append(groups[last], p)
		default:
			groups = append(groups, []report.Passage{p})
		}
	}
	for _, parts := range groups {
		s.units = append(s.units, newUnit(parts...))
	}
	s.dropRepeatedHeaders()
	return s
}

// continues reports whether a paragraph of a PDF plainly goes on with the sentence
// of the one before. The breaks that it misses are left to [rejoin].
func continues(before, p report.Passage) bool {
	if p.Page == 0 || p.File != before.File || p.Kind != report.Paragraph || before.Kind != report.Paragraph {
		return false
	}
	const line = 50 // bytes; a shorter paragraph did not reach the end of its line
	end, _ := utf8.DecodeLastRuneInString(before.Text)
	start, _ := utf8.DecodeRuneInString(p.Text)
	if strings.ContainsRune(".:;!?", end) || labelOf(fold(p.Text)) != "" {
		return false
	}
	if unicode.IsLower(start) {
		return p.Page > before.Page || len(before.Text) >= line
	}
	return p.Page > before.Page && unicode.IsDigit(start) && len(before.Text) >= line
}

// dropRepeatedHeaders removes the rows that only repeat a table's header on its next page.
func (s *side) dropRepeatedHeaders() {
	var kept []*unit
	var header []*unit  // the rows that name the current table's columns
	var awaited []*unit // those that this page has yet to repeat
	for i, u := range s.units {
		above := s.at(i - 1)
		inTable := above != nil && above.kind() == report.Row && above.first().File == u.first().File
		switch {
		case !inTable || u.kind() != report.Row:
			header, awaited = nil, nil
		case u.first().Page > above.first().Page && above.header != "":
			awaited = header
		}
		if len(awaited) > 0 && awaited[0].text == u.text {
			s.repeats[u.first().Index], awaited = awaited[0], awaited[1:]
			continue
		}
		if u.kind() == report.Row && u.header == "" {
			if inTable && above.header != "" {
				header = nil
			}
			header = append(header, u)
		}
		kept, awaited = append(kept, u), nil
	}
	s.units = kept
}

var pageNumber = regexp.MustCompile(`(?i)\bpage \d+(?: ?(?:of|de|sur|/) ?\d+)?`)

// dropMargins removes from a PDF the paragraphs that the other side has as running
// headers or footers. A file of one page does not show which those are.
func dropMargins(s, other *side) {
	unnumbered := func(text string) string { return pageNumber.ReplaceAllString(text, "page") }
	margins := map[string]bool{}
	for _, p := range other.doc.Passages {
		if p.Kind == report.Margin && strings.ContainsFunc(p.Text, unicode.IsLetter) {
			margins[unnumbered(fold(p.Text))] = true
		}
	}
	if len(margins) == 0 {
		return
	}
	body := groupBy(other.units, (*unit).key)
	s.units = slices.DeleteFunc(s.units, func(u *unit) bool {
		alone := len(s.doc.FileOf(u.first().Index).Pages) == 1
		return alone && u.isProse() && body[u.key()] == nil && margins[unnumbered(u.label+u.text)]
	})
}

// rejoin finds runs of paragraphs that have the same words on both sides but break
// at other places, and makes each run one unit. It finds those whose first
// paragraph is the shorter in s.
func rejoin(s, other *side) {
	const tries = 8 // for each paragraph, so that the time stays near linear
	ours, theirs := s.strangers(other), other.strangers(s)
	slices.SortStableFunc(theirs, func(i, j int) int { return strings.Compare(other.units[i].text, other.units[j].text) })
	texts := make([]string, len(theirs))
	for n, j := range theirs {
		texts[n] = other.units[j].text
	}
	used := map[int]int{} // how many to pass over, from each place in texts
	for _, i := range ours {
		if s.units[i] == nil {
			continue
		}
		opening := s.units[i].text + " "
		if next := s.at(i + 1); next != nil {
			// The next word narrows the search among paragraphs that start alike.
			word, _, _ := strings.Cut(next.label+next.text, " ")
			opening += word
		}
		at, _ := slices.BinarySearch(texts, opening)
		from := at + used[at]
		for n := from; n < min(len(texts), from+tries) && strings.HasPrefix(texts[n], opening); n++ {
			if ourLength, theirLength := equalRuns(s.units[i:], other.units[theirs[n]:]); ourLength > 0 {
				merge(s.units[i:][:ourLength])
				merge(other.units[theirs[n]:][:theirLength])
				if n == from {
					used[at]++
				}
				break
			}
		}
	}
	gone := func(u *unit) bool { return u == nil }
	s.units, other.units = slices.DeleteFunc(s.units, gone), slices.DeleteFunc(other.units, gone)
}

// strangers returns the indexes of the paragraphs that the other side has fewer of.
func (s *side) strangers(other *side) []int {
	ours, theirs := groupBy(s.units, (*unit).key), groupBy(other.units, (*unit).key)
	var indexes []int
	for i, u := range s.units {
		if u.isProse() && len(ours[u.key()]) > len(theirs[u.key()]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// equalRuns returns how many units at the start of a and of b hold the same words, or zeros.
func equalRuns(a, b []*unit) (int, int) {
	const longest = 64
	if b[0] == nil {
		return 0, 0
	}
	runs, lengths := [2][]*unit{a, b}, [2]int{1, 1}
	rests := [2]string{a[0].text, b[0].text}
	for rests[0] != rests[1] {
		short := 0
		if len(rests[1]) < len(rests[0]) {
			short = 1
		}
		rest, ok := strings.CutPrefix(rests[1-short], rests[short]+" ")
		run, n := runs[short], lengths[short]
		if !ok || n == min(len(run), longest) || run[n] == nil || run[n].kind() != report.Paragraph || run[n].first().File != run[0].first().File {
			return 0, 0
		}
		rests[1-short], rests[short] = rest, run[n].label+run[n].text
		lengths[short]++
	}
	return lengths[0], lengths[1]
}

// merge puts the whole run in its first place, and nil in the others.
func merge(run []*unit) {
	var parts []report.Passage
	for _, u := range run {
		parts = append(parts, u.parts...)
	}
	clear(run)
	run[0] = newUnit(parts...)
}
