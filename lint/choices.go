package lint

import (
	"regexp"
	"slices"
	"strings"
)

const (
	bare   = `[\pL\d][\pL\d_+/-]*`
	quoted = "['\"`‘“]" + bare + "['\"`’”]"
	gloss  = `(?: \([^()]*\))?`
	comma  = `(?:,? or |, ?| ?\| ?)`
)

var (
	quotedList = regexp.MustCompile(quoted + gloss + `(?:` + comma + quoted + gloss + `)+`)
	bareList   = regexp.MustCompile(`(?:^|[:(] ?|(?i:one of|either|be|are|is) )(` + bare + gloss + `(?:` + comma + bare + gloss + `)+)(?:$|[.;)\n]| \()`)
	glosses    = regexp.MustCompile(` \([^()]*\)`)
	commas     = regexp.MustCompile(comma)

	// closed comes just before a list of all the values; open marks a list of some.
	closed = regexp.MustCompile(`(?i)\b(one of( the following)?|(valid|allowed|possible|supported|accepted|available) \w+( are)?|options( are)?|choices( are)?)\W*$`)
	open   = regexp.MustCompile(`(?i)\b(e\.? ?g|ex|examples?|such as|like|etc|including|includes?|common|other|custom|any|separated|for instance|or an?)\b|\.\.\.|…`)

	choiceNames = newSet(`unit mode format sort order direction state status type kind level priority severity action operation
		method style theme size color colour category visibility role alignment scope period`)
)

// choices returns the values of a string whose description lists them all. The
// words that tell such a list from one of examples are English ones.
func choices(p *param) []string {
	fixed := []string{"enum", "const", "pattern", "format"}
	if !p.value.is("string") && !p.items.is("string") || p.value.has(fixed...) || p.items.has(fixed...) || open.MatchString(p.text) {
		return nil
	}
	name := words(p.name)
	chooses := len(name) > 0 && choiceNames[name[len(name)-1]]
	var list, before string
	if at := quotedList.FindStringIndex(p.text); at != nil {
		list, before = p.text[at[0]:at[1]], p.text[:at[0]]
		chooses = chooses || strings.Contains(list, " or ")
		// With no English "or", the words before it may well mean "for example".
		chooses = chooses && (strings.Contains(list, " or ") || isEnglish(p.text) || strings.HasSuffix(before, "("))
	} else if at := bareList.FindStringSubmatchIndex(p.text); at != nil {
		list, before = p.text[at[2]:at[3]], p.text[:at[2]]
		chooses = chooses && (strings.Contains(list, " or ") || strings.Contains(list, "|") || isEnglish(p.text))
	}
	if list == "" || !chooses && !closed.MatchString(before) {
		return nil
	}
	values := commas.Split(glosses.ReplaceAllString(list, ""), -1)
	for i, v := range values {
		values[i] = strings.Trim(v, "'\"`‘’“”")
	}
	for _, fallback := range p.value.strings("default") {
		if fallback != "" && !slices.Contains(values, fallback) { // so the list is not of all the values
			return nil
		}
	}
	return values
}
