package revision

import (
	"regexp"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
)

var (
	field   = regexp.MustCompile(`^[^:=]{1,40}(?:: |=)`)                       // "Width: "
	figure  = regexp.MustCompile(`-?\d+(?:[.,:/ -]\d+)*`)                      // "1 1/2"
	subject = regexp.MustCompile(`^(?:The )?\pL+ \p{Lu}*-?\d[\d.]*\p{Lu}?:? `) // "Door 101 "
	verb    = regexp.MustCompile(`^(?:is|has|will|shall|serves|est|a|sera) `)
)

// name returns the words with which a unit says what it is about, such as "Door 101", if it has any.
func (u *unit) name() string {
	name := subject.FindString(u.text)
	// In "Provide 2 exits" and "Width 32 in", the figure is a value.
	if u.isProse() && (strings.HasSuffix(name, ": ") || verb.MatchString(u.text[len(name):])) {
		return name
	}
	return ""
}

// familyOf returns a unit's words without the values that it gives.
func familyOf(u *unit) string {
	switch {
	case u.kind() == report.Row:
		return u.firstCell() + "\n" + u.header
	case u.isImage() || u.kind() == report.Heading:
		return u.key()
	}
	const short = 40 // bytes; a longer value is a sentence, as after "Note: "
	if label := field.FindString(u.text); label != "" && len(u.text)-len(label) <= short {
		return label
	}
	name := u.name()
	return name + figure.ReplaceAllString(u.text[len(name):], "#")
}

// setContexts gives each unit its family and its section.
func setContexts(was, now *side) {
	sides := []*side{was, now}
	common, repeated := map[string]bool{}, map[string]bool{}
	files := map[string]int{} // how many sides have each
	for _, s := range sides {
		for _, u := range s.units {
			u.family = familyOf(u)
		}
		for family, units := range groupBy(s.units, func(u *unit) string { return u.family }) {
			common[family] = common[family] || len(units) > 1
		}
		for key, units := range groupBy(s.units, (*unit).key) {
			repeated[key] = repeated[key] || len(units) > 1
		}
		for file := range groupBy(s.units, func(u *unit) string { return u.first().File }) {
			files[file]++
		}
	}
	for _, s := range sides {
		for _, u := range s.units {
			u.common = common[u.family] || repeated[u.key()]
		}
		s.setSections(repeated, files)
	}
}

// setSections names each unit's section by its heading. A heading that is repeated
// is told apart by those above it, and at last by its file, if both sides have that.
func (s *side) setSections(repeated map[string]bool, files map[string]int) {
	type heading struct {
		level   int
		section string
	}
	var open []heading
	for i, u := range s.units {
		if file := u.first().File; i == 0 || file != s.units[i-1].first().File {
			if files[file] < 2 {
				file = ""
			}
			open = []heading{{-1, file}}
		}
		if u.kind() != report.Heading {
			u.section = open[len(open)-1].section
			continue
		}
		for open[len(open)-1].level >= u.first().Level {
			open = open[:len(open)-1]
		}
		u.section = open[len(open)-1].section
		section := "\n" + u.text
		if !u.labelIsSilent() && repeated[u.key()] {
			section += u.label
		}
		if repeated[u.key()] {
			section = u.section + section
		}
		open = append(open, heading{u.first().Level, section})
	}
}

// isTitle reports whether a paragraph may be a heading that the format does not mark.
func (u *unit) isTitle() bool {
	const short = 60
	return u.isProse() && len(u.text) <= short && !field.MatchString(u.text) && !strings.HasSuffix(u.text, ".")
}

// isLead reports whether a unit may say what the common ones after it are about.
func (u *unit) isLead() bool { return !u.common || u.isTitle() }

// leads returns, for each unit, the nearest before it in its section that is a lead, or nil.
func (s *side) leads(isLead func(*unit) bool) []*unit {
	leads := make([]*unit, len(s.units))
	for i := 1; i < len(leads); i++ {
		switch above := s.units[i-1]; {
		case above.kind() == report.Heading || s.units[i].kind() == report.Heading:
		case above.section != s.units[i].section:
		case isLead(above):
			leads[i] = above
		default:
			leads[i] = leads[i-1]
		}
	}
	return leads
}
