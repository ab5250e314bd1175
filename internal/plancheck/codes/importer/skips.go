package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A numbered is the sections of one series, such as 2C1 to 2C38, by their last
// figure. A number that is accounted for without a section of its own has nil.
type numbered map[int]*node

// checkNumbering reports the numbers that a series skips. Laws leave numbers free
// on purpose, so their articles and sections are not checked.
func (o *outliner) checkNumbering() {
	names, series := o.series()
	var skipped []string
	isTop := func(name string) bool { return name == "" || strings.HasSuffix(name, " ") }
	first := slices.IndexFunc(names, func(name string) bool { return !isTop(name) })
	for i, name := range names {
		m := commentaryNumber.FindStringSubmatch(name)
		if m != nil && series[m[1]] != nil {
			continue // a commentary has nothing to say of some paragraphs
		}
		numbers := slices.Sorted(maps.Keys(series[name]))
		if goesByTens(numbers) {
			continue
		}
		// An excerpt may start anywhere, and a series of one may be a stray.
		previous := numbers[0] - 1
		isWhole := i > first && !isTop(name) && len(numbers) > 1
		if isWhole && numbers[0] < 100 {
			previous = 0
		}
		for _, n := range numbers {
			from, end := count{name, previous + 1}, count{name, n - 1}
			opensChapter := n >= 100 && n%100 <= 1
			switch {
			case end.n < from.n || opensChapter:
			case end != from:
				skipped = append(skipped, from.String()+" to "+end.String())
			case o.isUnused(from, series[name][previous], series[name][n]):
				o.report.warn("numbers that the publisher has left out", from.String())
			default:
				skipped = append(skipped, from.String())
			}
			previous = n
		}
	}
	o.report.gap("the numbering skips %s", skipped)
}

// goesByTens reports whether a series leaves room between its numbers, as 010, 020, 025, 030 does.
func goesByTens(numbers []int) bool {
	round := slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return n%5 != 0 })
	return len(round) > 1 && 3*len(round) >= 2*len(numbers)
}

var numberRange = regexp.MustCompile(`^(\w+(?:\.\w+)*) ?(?:[-–]|to|through) ?(\w+(?:\.\w+)*)`)

// series returns the code's series, and their names in the order in which they start.
func (o *outliner) series() (names []string, series map[string]numbered) {
	series = map[string]numbered{}
	for _, n := range o.nodes {
		c, ok := countOf(n.number)
		isCounted := n.kind == decimal || n.kind == labelled && !strings.Contains(n.number, "-")
		isChapter := n.kind == division && n.printed && strings.EqualFold(c.series, "Chapter ")
		if !ok || !isCounted && !isChapter {
			continue
		}
		if series[c.series] == nil {
			names, series[c.series] = append(names, c.series), numbered{}
		}
		series[c.series][c.n] = n
	}
	account := func(first, end string) {
		const widest = 100
		from, _ := countOf(first)
		to, ok := countOf(end)
		s := series[from.series]
		if ok && s != nil && from.series == to.series {
			for i := range min(to.n-from.n, widest) + 1 {
				if _, used := s[from.n+i]; !used {
					s[from.n+i] = nil
				}
			}
		}
	}
	for _, n := range o.nodes {
		// K5.1 stands for K5, and a line such as "0.2-0.4 Deleted" for its range.
		i := strings.LastIndexByte(n.number, '.')
		if i > 0 {
			account(n.number[:i], n.number[:i])
		}
		for _, b := range n.body {
			m := numberRange.FindStringSubmatch(plain(b.text[:min(len(b.text), maxHeading)]))
			if m != nil {
				account(m[1], m[2])
			}
		}
	}
	return names, series
}

// isUnused reports whether a PDF shows that it has no paragraph with some number: the
// ones before and after start on one page, and the text between them does not hold it.
func (o *outliner) isUnused(c count, before, after *node) bool {
	if before == nil || after == nil {
		return false
	}
	if !before.printed || before.where != after.where {
		return false
	}
	from, to := slices.Index(o.nodes, before), slices.Index(o.nodes, after)
	return from < to && !slices.ContainsFunc(o.nodes[from:to], func(n *node) bool {
		return strings.Contains(n.number+n.heading, c.String()) || slices.ContainsFunc(n.body, func(b block) bool { return strings.Contains(b.text, c.String()) })
	})
}
