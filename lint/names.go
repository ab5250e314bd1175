package lint

import (
	"regexp"
	"slices"
	"strings"
)

// The last word of a name says what kind of value it is, and the words before it say whose: a
// due_date is a date. Most kinds explain themselves, so only those that do not are listed.
var (
	moments   = newSet("date datetime time timestamp since until before after at start end due deadline expiry expire expiration")
	positions = newSet("index indices idx pos position row col column line")
	notations = newSet("filter expression expr formula pattern regex glob syntax range cron schedule rule strategy policy")
	anything  = newSet("data input payload arg argument param parameter option config setting spec")
	gauges    = newSet("opacity alpha volume threshold rating confidence quality intensity strength zoom rate")

	// These words overrule that: a max_line is a count, and a model makes up the keys of headers.
	counts   = newSet("limit count total quantity offset skip page per max maximum min num number")
	freeMaps = newSet("metadata meta header env environment variable var label tag annotation context schema")
)

// timeFormat matches text that shows how to write a date.
var timeFormat = regexp.MustCompile(`(?i)yyyy|\biso\b|rfc ?3339|\b\d{4}-\d\d|\bunix\b|\bepoch\b`)

const itsFormat = "its format, with an example"

// gap returns what a description would have to add to the name and schema of p. It returns ""
// unless they clearly leave something to guess.
func (t *tool) gap(p *param) string {
	name, value := words(p.name), slices.Concat(p.value, p.items)
	if len(name) == 0 {
		return itsFormat
	}
	kind := name[len(name)-1]
	hasExample := slices.ContainsFunc(value.strings("default"), func(text string) bool { return text != "" })
	switch {
	case value.is("object"):
		return objectGap(kind, value)
	case value.is("integer", "number"):
		return numberGap(p, value)
	case value.is("boolean"), value.has("pattern"), hasExample:
		return ""
	case choiceNames[kind] && !isMediaType(name):
		return "which values it takes"
	case moments[kind] && !t.isCursor(name) && !timeFormat.MatchString(t.Description):
		return itsFormat
	case notations[kind], anything[kind], len(p.name) == 1 && kind != "q":
		return itsFormat
	}
	return ""
}

func objectGap(kind string, value shape) string {
	isTyped := func(schema any) bool {
		keywords, _ := schema.(map[string]any)
		return keywords["type"] != nil
	}
	if freeMaps[kind] || slices.ContainsFunc(value.all("additionalProperties"), isTyped) {
		return ""
	}
	return "which keys it takes"
}

func numberGap(p *param, value shape) string {
	name := words(p.name)
	kind := name[len(name)-1]
	isPlural := strings.HasSuffix(strings.ToLower(p.name), kind+"s") // rows is a count
	hasDefault := slices.ContainsFunc(value.all("default"), func(v any) bool { return v != nil })
	switch {
	case positions[kind] && value.is("integer") && !isPlural && !hasDefault && !value.has("minimum") && name[0] != "max":
		return "whether it counts from 0 or 1"
	case counts.hasAny(name):
		return ""
	case moments[kind] && !hasDefault:
		return "its unit, and what it counts from"
	case choiceNames[kind] && kind != "size" && kind != "order":
		return "which values it takes"
	case gauges[kind] && !hasDefault && !value.has("maximum"):
		return "its range"
	}
	return ""
}

// isCursor knows starting_after, and after beside first, which take an identifier and no time.
func (t *tool) isCursor(name []string) bool {
	isPageSize := func(p *param) bool { return p.name == "first" || p.name == "last" }
	return name[0] == "starting" || name[0] == "ending" || len(name) == 1 && slices.ContainsFunc(t.params, isPageSize)
}

func isMediaType(name []string) bool {
	return slices.Equal(name, []string{"content", "type"}) || slices.Contains(name, "mime")
}
