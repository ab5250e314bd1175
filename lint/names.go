package lint

import (
	"slices"
	"strings"
)

// The last word of a name says what kind of value it is, and the words before it say
// whose: a due_date is a date. These are the kinds.
var (
	// A model knows how to write these.
	identifiers = newSet("id ids uid uuid guid sid gid arn identifier slug sha hash token cursor")
	labels      = newSet(`name firstname lastname surname nickname username login password secret email mail phone
		url uri link homepage website host hostname domain filename filepath dir directory folder tag label keyword term`)
	prose = newSet(`title subtitle heading headline text message comment caption author subject description summary note
		body content reason question answer prompt instruction json yaml markdown html`)
	counts = newSet("limit count total quantity offset skip page per max maximum min num number result port")

	// It has to guess at these.
	moments   = newSet("date datetime time timestamp since until before after at start end due deadline expiry expire expiration")
	positions = newSet("index indices idx pos position row col column line")
	notations = newSet(`filter query expression expr formula pattern regex glob selector syntax range cron schedule rule
		code language lang locale timezone zone region country currency version model encoding scheme strategy policy permission field`)
	anything = newSet("data value input output payload arg argument param parameter option config setting spec source target key env variable")
)

// gap returns what a description would have to add to the name and schema of p, or ""
// if they leave nothing to guess.
func (t *tool) gap(p *param, v *vocabulary) string {
	const format = "its format, with an example"
	name := words(p.name)
	if len(name) == 0 {
		return format
	}
	kind, value := name[len(name)-1], slices.Concat(p.value, p.items)
	introduced := t.words[kind] || v.subjects[kind]
	switch {
	case value.is("object"):
		return "which keys it takes"
	case value.is("boolean") && !value.is("string"):
		if introduced || isStatement(name) {
			return ""
		}
		return "what changes when it is true"
	case identifiers[kind], value.has("pattern"):
		return ""
	case value.is("integer", "number"):
		return numberGap(p, value)
	case labels[kind], prose[kind] && p.value.is("string"), isMediaType(name):
		return ""
	case choiceNames[kind]:
		return "which values it takes"
	case moments[kind], moments[name[0]] && !introduced, anything[kind], notations[kind] && !t.words[kind]:
		return format
	case len(name) > 1, introduced, counts[kind]: // it is the name of some thing
		return ""
	}
	return format
}

func numberGap(p *param, value shape) string {
	name := words(p.name)
	kind := name[len(name)-1]
	isPosition := positions[kind] && value.is("integer") && !strings.HasSuffix(strings.ToLower(p.name), kind+"s") // rows is a count
	hasDefault := slices.ContainsFunc(value.all("default"), func(v any) bool { return v != nil })
	switch {
	case isPosition && !hasDefault && !value.has("minimum"):
		return "whether it counts from 0 or 1"
	case counts.hasAny(name):
		return ""
	case moments[kind] && !hasDefault:
		return "its unit, and what it counts from"
	case positions[kind], units[kind], value.has("minimum") && value.has("maximum"):
		return ""
	case choiceNames[kind] && kind != "size":
		return "which values it takes"
	case value.is("integer") && hasDefault, slices.Contains(name, "font"):
		return ""
	}
	return "its range"
}

var switches = newSet("bold italic underline active public private visible hidden recursive overwrite ascending descending")

// isStatement reports whether the name of a boolean says what is so when it is true,
// as include_drafts and archived do, and force does not.
func isStatement(name []string) bool {
	return len(name) > 1 || strings.HasSuffix(name[0], "ed") || switches[name[0]]
}

func isMediaType(name []string) bool {
	return slices.Equal(name, []string{"content", "type"}) || slices.Contains(name, "mime")
}
