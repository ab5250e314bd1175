package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Publishers number their paragraphs in more ways than can be listed: 2C10, A1,
// D3D14, 1.26. So a form of number counts if the document counts up in it.

var numberLike = regexp.MustCompile(`^([A-Z]{0,4}[-.]?\d{1,4}(?:[-.]?[A-Z]{1,3}\d{0,3}|[-.]\d{1,4}){0,6}[a-z]?)(?:\.?[—–]|` + separator + `)(.*)`)

// aside matches a remark on a number that is only mentioned, as in "B1 (means of escape)".
var aside = regexp.MustCompile(`^\(\pL{3}`)

// A count is a number cut before its last figure: 2C10 is the 10th of the series 2C.
type count struct {
	series string
	n      int
}

func countOf(number string) (count, bool) {
	series := strings.TrimRight(number, "0123456789")
	n, err := strconv.Atoi(number[len(series):])
	return count{series, n}, err == nil
}

func (c count) String() string { return c.series + strconv.Itoa(c.n) }

// formOf returns a number with each run of digits as 9 and each run of letters as A.
func formOf(number string) string {
	var form []rune
	for _, r := range number {
		if unicode.IsDigit(r) {
			r = '9'
		} else if unicode.IsLetter(r) {
			r = 'A'
		}
		if len(form) == 0 || form[len(form)-1] != r {
			form = append(form, r)
		}
	}
	return string(form)
}

// learnNumbering opens a section at each block that starts with a number in a form
// that the document counts up in. Plain whole numbers are left to [confirmBare].
func learnNumbering(blocks []block, starts []start) {
	found := make([]start, len(blocks))
	latest := map[string]int{}                        // by series
	steps, uses := map[string]int{}, map[string]int{} // by form
	marked := map[string]int{}
	for i, b := range blocks {
		if !b.mayStart() || starts[i].kind != none && starts[i].kind != bare {
			continue
		}
		text := plain(b.text)
		m := numberLike.FindStringSubmatchIndex(text[:min(len(text), maxHeading)])
		if m == nil || !strings.ContainsFunc(text[:m[3]], unicode.IsLetter) && !strings.Contains(text[:m[3]], "-") {
			continue
		}
		s := start{kind: decimal, number: text[:m[3]], rest: text[m[4]:], marked: b.lead() != "", printed: b.regions != nil}.headed(b)
		c, ok := countOf(s.number)
		isMention := !s.marked && aside.MatchString(text[m[4]:])
		if s.kind == none || !ok || isMention {
			continue
		}
		form := formOf(s.number)
		previous, seen := latest[c.series]
		if seen && c.n == previous+1 {
			steps[form]++
		}
		if s.marked {
			marked[form]++
		}
		found[i], latest[c.series] = s, c.n
		uses[form]++
	}
	for i, s := range found {
		form := formOf(s.number)
		countsUp := steps[form] >= 2 && 3*steps[form] >= uses[form]
		if steps[form] == 1 {
			countsUp = marked[form] == uses[form]
		}
		// Where the numbers are bold, one that is not is where a sentence wrapped.
		isSetAlike := s.marked || 2*marked[form] < uses[form]
		if s.kind != none && countsUp && isSetAlike {
			starts[i] = s
		}
	}
}

// dropMentions closes the sections that only mention another: a small heading
// "Section 2A" in an overview, or a plain "Part 6" where the code's own are bold.
func dropMentions(blocks []block, starts []start) {
	type id struct {
		kind   startKind
		number string
	}
	prominence := func(i int) int {
		switch b := blocks[i]; {
		case b.kind == heading:
			return 1<<20 - b.level
		case starts[i].marked:
			return 1
		}
		return 0
	}
	most := map[id]int{}
	labelsAreMarked := slices.ContainsFunc(starts, func(s start) bool { return s.marked && (s.kind == labelled || s.kind == division) })
	numbered, marked := map[string]int{}, map[string]int{} // by form
	markedSeries := map[string]bool{}
	for i, s := range starts {
		if s.kind == decimal {
			numbered[formOf(s.number)]++
		}
		if s.kind == decimal && s.marked {
			c, _ := countOf(s.number)
			marked[formOf(s.number)]++
			markedSeries[c.series] = true
		}
		key := id{s.kind, s.number}
		most[key] = max(most[key], prominence(i))
	}
	for i, s := range starts {
		best := most[id{s.kind, s.number}]
		isOverview := s.kind == labelled && s.heading == "" && prominence(i) < best
		hasLabel := s.kind == labelled || s.kind == annex || s.kind == division
		shouldBeMarked := best > 0 || labelsAreMarked
		isReference := hasLabel && !s.marked && shouldBeMarked
		// An item such as "2.1." in a list is plain, where the code's own numbers are bold.
		c, _ := countOf(s.number)
		isForeign := best > 0 || 2*marked[formOf(s.number)] > numbered[formOf(s.number)] && !markedSeries[c.series]
		isItem := s.kind == decimal && !s.marked && isForeign
		if s.printed && (isOverview || isReference || isItem) {
			starts[i] = start{}
			blocks[i].kind = prose
		}
	}
}

// extends reports whether a number lies within another, as 404.2.3 does within
// 404.2 and 2C10 within 2C. Article L111-7-1 follows L111-7 and is no part of it.
func extends(child, parent string) bool {
	rest, ok := strings.CutPrefix(child, parent)
	if !ok || parent == "" || rest == "" {
		return false
	}
	end, next := rune(parent[len(parent)-1]), rune(rest[0])
	figureFollows := unicode.IsUpper(end) && unicode.IsDigit(next)
	letterFollows := unicode.IsDigit(end) && unicode.IsUpper(next) && len(rest) > 1
	return next == '.' || figureFollows || letterFollows
}
