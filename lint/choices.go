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
	comma  = `(?:,? or |, and |, ?| ?\| ?)`
)

var (
	quotedList = regexp.MustCompile(`(` + quoted + gloss + `(?:` + comma + quoted + gloss + `)+)`)
	bareList   = regexp.MustCompile(`(?:^|[:(] ?|\b(?i:one of|either|be|are|is|in|by|(?:unit|format|mode|order|type)s?,) )(` + bare + gloss + `(?:` + comma + bare + gloss + `)+)(?:$|[.;)\n]| \()`)
	bullet     = regexp.MustCompile(`(?m)^\s*(?:[-*•]|\d+\.) +(` + quoted + `|` + bare + `)(?::| [-–(]|$)`)
	introduces = regexp.MustCompile(`(?i)(^|[:(,]|\b(be|is|either))\s*$`)
	glosses    = regexp.MustCompile(` \([^()]*\)`)
	advised    = regexp.MustCompile("(?i)\\b(?:use|pass) ['\"`](" + bare + ")['\"`]")
	commas     = regexp.MustCompile(comma)

	// closed comes just before a list of all the values; open marks a list of some.
	closed = regexp.MustCompile(`(?i)\b(one of( the following)?|(valid|allowed|possible|supported|accepted|available) \w+( are)?|options( are)?|choices( are)?)\W*$`)
	open   = regexp.MustCompile(`(?i)\b(e\.? ?g|ex|examples?|such as|like|etc|including|includes?|common|other|custom|any|separated|for instance|or an?)\b|\.\.\.|…`)

	choiceNames = newSet(`unit mode format sort order direction state status type kind level priority severity action operation
		method style theme size color colour category visibility role alignment scope period`)
)

// choices returns the values of a string whose description lists them all.
func (t *tool) choices(p *param) []string {
	fixed := []string{"enum", "const", "pattern", "format"}
	if !p.value.is("string") && !p.items.is("string") || p.value.has(fixed...) || p.items.has(fixed...) || open.MatchString(p.text) {
		return nil
	}
	name := words(p.name)
	values := listed(p.text, len(name) > 0 && choiceNames[name[len(name)-1]])
	for i, v := range values {
		values[i] = strings.Trim(v, "'\"`‘’“”")
	}
	isParam := func(q *param) bool { return slices.Contains(values, q.name) && len(words(q.name)) > 1 }
	if values == nil || slices.ContainsFunc(t.params, isParam) { // as in "either user_id or email is required"
		return nil
	}
	others := p.value.strings("default")
	for _, m := range advised.FindAllStringSubmatch(p.text, -1) {
		others = append(others, m[1])
	}
	for _, other := range others {
		if other != "" && !slices.Contains(values, other) { // so the list is not of all the values
			return nil
		}
	}
	return values
}

// listed finds a list of values in text. Less proof is needed for a parameter that
// is named like a choice. The words that tell all the values from a few examples
// are English ones.
func listed(text string, namedSo bool) (values []string) {
	if all := bullet.FindAllStringSubmatchIndex(text, -1); len(all) > 1 && (closed.MatchString(text[:all[0][0]]) || namedSo && isEnglish(text)) {
		for _, at := range all {
			values = append(values, text[at[2]:at[3]])
		}
		return values
	}
	for _, pattern := range []*regexp.Regexp{quotedList, bareList} {
		at := pattern.FindStringSubmatchIndex(text)
		if at == nil {
			continue
		}
		list, before := text[at[2]:at[3]], text[:at[2]]
		either := strings.Contains(list, " or ") || strings.Contains(list, "|")
		switch {
		case closed.MatchString(before),
			namedSo && (either || isEnglish(text) || strings.HasSuffix(before, "(")),
			pattern == quotedList && either && introduces.MatchString(before):
			return commas.Split(glosses.ReplaceAllString(list, ""), -1)
		}
	}
	return nil
}
