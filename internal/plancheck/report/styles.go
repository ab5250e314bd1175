package report

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

const listLevels = 9

// maxBasedOn bounds a chain of styles, which may be based on each other in a ring.
const maxBasedOn = 20

// styles holds what a DOCX says about headings, numbering and type outside its text.
type styles struct {
	defaults *node  // the properties of all runs
	normal   string // the style of a paragraph that names none
	byID     map[string]*node
	lists    map[string]*node // by numId
	patterns map[string]*node // by abstractNumId
	counts   map[string]*[listLevels]int
}

func newStyles() styles {
	return styles{byID: map[string]*node{}, lists: map[string]*node{}, patterns: map[string]*node{}, counts: map[string]*[listLevels]int{}}
}

func (s *styles) define(n *node) {
	switch n.name {
	case "docDefaults":
		s.defaults = n.child("rPrDefault", "rPr")
	case "style":
		s.byID[n.attr("styleId")] = n
		if n.attr("type") == "paragraph" && isTrue(n.attr("default")) {
			s.normal = n.attr("styleId")
		}
	case "num":
		s.lists[n.attr("numId")] = n
	case "abstractNum":
		s.patterns[n.attr("abstractNumId")] = n
	}
}

// property returns a paragraph's own property, or else that of its style.
func (s *styles) property(p *node, path ...string) *node {
	return cmp.Or(p.child("pPr").child(path...), s.inherited(p.val("pPr", "pStyle"), "pPr", path...))
}

// inherited returns a property of a style, or of one that it is based on.
func (s *styles) inherited(id, group string, path ...string) *node {
	for range maxBasedOn {
		style := s.byID[id]
		if style == nil {
			break
		}
		if found := style.child(group).child(path...); found != nil {
			return found
		}
		id = style.val("basedOn")
	}
	return nil
}

// A setting is the styles of the paragraph and the table that a run stands in.
type setting struct{ paragraph, table string }

// styled returns a property as a run's own style, its paragraph's and its table's set it.
func (s *styles) styled(run *node, in setting, name string) [3]*node {
	return [3]*node{
		s.inherited(run.val("rPr", "rStyle"), "rPr", name),
		s.inherited(cmp.Or(in.paragraph, s.normal), "rPr", name),
		s.inherited(in.table, "rPr", name),
	}
}

// runProperty returns a run's own property, or else that of the nearest style.
func (s *styles) runProperty(run *node, in setting, name string) *node {
	styled := s.styled(run, in, name)
	return cmp.Or(run.child("rPr", name), styled[0], styled[1], styled[2], s.defaults.child(name))
}

// toggled reports whether a switch such as "vanish" is on for a run. The run's
// own word is final, but each style that sets the switch turns it over.
func (s *styles) toggled(run *node, in setting, name string) bool {
	if own := run.child("rPr", name); own != nil {
		return own.on()
	}
	on := false
	for _, property := range s.styled(run, in, name) {
		on = on != property.on()
	}
	return on || s.defaults.on(name)
}

func isTrue(value string) bool { return value == "1" || value == "true" || value == "on" }

// Word stores its own styles' names in English, whatever its language.
var headingStyle = regexp.MustCompile(`(?i)^(?:heading ?|h)([1-9])$`)

// headingLevel returns a paragraph's level as a heading, from 1, or 0.
func (s *styles) headingLevel(p *node) int {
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
func (s *styles) nextLabel(p *node) string {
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

	format := cmp.Or(atLevel(list, level).child("lvl"), atLevel(pattern, level))
	label := format.val("lvlText")
	if len(label) > maxHeadingBytes {
		return "•"
	}
	if format.val("numFmt") == "bullet" {
		return bullet(fontName(format.child("rPr", "rFonts")), label)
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
