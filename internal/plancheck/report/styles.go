package report

import (
	"regexp"
	"strconv"
	"strings"
)

const listLevels = 9

// styles holds what a DOCX says about headings and numbering outside its text.
type styles struct {
	byID     map[string]*node
	lists    map[string]*node // by numId
	patterns map[string]*node // by abstractNumId
	counts   map[string]*[listLevels]int
}

func newStyles() styles {
	return styles{map[string]*node{}, map[string]*node{}, map[string]*node{}, map[string]*[listLevels]int{}}
}

func (s styles) define(n *node) {
	switch n.name {
	case "style":
		s.byID[n.attr("styleId")] = n
	case "num":
		s.lists[n.attr("numId")] = n
	case "abstractNum":
		s.patterns[n.attr("abstractNumId")] = n
	}
}

// property returns a paragraph's own property, or else that of its style.
func (s styles) property(p *node, path ...string) *node {
	owner, parent := p, p.val("pPr", "pStyle")
	for range 10 { // styles may be based on each other in a ring
		if found := owner.child("pPr").child(path...); found != nil {
			return found
		}
		owner = s.byID[parent]
		parent = owner.val("basedOn")
	}
	return nil
}

// Word stores its own styles' names in English, whatever its language.
var headingStyle = regexp.MustCompile(`(?i)^(?:heading ?|h)([1-9])$`)

// headingLevel returns a paragraph's level as a heading, from 1, or 0.
func (s styles) headingLevel(p *node) int {
	if level := s.property(p, "outlineLvl").number(listLevels); level >= 0 && level < listLevels {
		return level + 1
	}
	id := p.val("pPr", "pStyle")
	for _, name := range []string{s.byID[id].val("name"), id} {
		if m := headingStyle.FindStringSubmatch(name); m != nil {
			return int(m[1][0] - '0')
		} else if name == "Title" {
			return 1
		}
	}
	return 0
}

// nextLabel counts a paragraph in its list and returns its label, such as
// "2.1" or "b)", which Word computes and does not store.
func (s styles) nextLabel(p *node) string {
	id, level := s.property(p, "numPr", "numId").attr("val"), s.property(p, "numPr", "ilvl").number(0)
	list := s.lists[id]
	if list == nil || level < 0 || level >= listLevels {
		return ""
	}
	// Lists with one pattern count together, unless one of them restarts.
	key := list.val("abstractNumId")
	pattern := s.patterns[key]
	if list.child("lvlOverride", "startOverride") != nil {
		key += "/" + id
	}
	if s.counts[key] == nil {
		s.counts[key] = new([listLevels]int)
	}
	counts := s.counts[key]
	counts[level]++
	clear(counts[level+1:])

	format := atLevel(pattern, level)
	label := format.val("lvlText")
	if format.val("numFmt") == "bullet" || len(label) > maxHeadingBytes {
		return "•"
	}
	for i := range level + 1 {
		start := atLevel(list, i).number(atLevel(pattern, i).number(1, "start"), "startOverride")
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(start+max(counts[i], 1)-1, atLevel(pattern, i).val("numFmt")))
	}
	return label
}

func atLevel(n *node, level int) *node {
	if n != nil {
		for _, c := range n.children {
			if c.attr("ilvl") == strconv.Itoa(level) {
				return c
			}
		}
	}
	return nil
}

func numeral(n int, format string) string {
	text := strconv.Itoa(n)
	switch {
	case strings.HasSuffix(format, "Letter") && n >= 1 && n <= 26:
		text = string(rune('a' + n - 1))
	case strings.HasSuffix(format, "Roman") && n >= 1 && n < 40:
		text = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
