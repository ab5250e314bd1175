package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// A vocabulary is the names that a description can rightly use.
type vocabulary struct {
	names []string
	tools set // with their tails, since a server's tools are often given a prefix
	terms set // parameters and enum values of any tool
	verbs set // words that start the name of a tool
}

func newVocabulary(tools []*tool) *vocabulary {
	v := &vocabulary{tools: set{}, terms: set{}, verbs: set{}}
	for _, t := range tools {
		v.names, v.tools[t.Name] = append(v.names, t.Name), true
		for i, r := range t.Name {
			if r == '_' || r == '-' {
				v.tools[t.Name[i+1:]] = true
			}
		}
		if list := words(t.Name); len(list) > 0 {
			v.verbs[list[0]] = true
		}
		for _, p := range t.params {
			v.terms[p.name] = true
			for _, value := range p.values() {
				v.terms[value] = true
			}
		}
	}
	return v
}

func (p *param) values() []string {
	both := slices.Concat(p.value, p.items)
	return slices.Concat(both.strings("enum"), both.strings("const"), both.strings("default"))
}

var (
	identifier = regexp.MustCompile(`[A-Za-z][\w./:=@-]*\w`)
	compound   = regexp.MustCompile(`^[a-z][a-z\d]*((_[a-z\d]+)+|([A-Z][a-z\d]+)+)$`)
	hyphenated = regexp.MustCompile(`^[a-z]+(-[a-z\d]+)+$`)
	simple     = regexp.MustCompile(`^[a-z]\w*$`)

	beforeTool  = regexp.MustCompile(`(?i)\b(use|using|call|calling|see|try|prefer|run|from|with|via|by|after|before|tool)( the)? $`)
	afterTool   = regexp.MustCompile(`^(\(\))? tool\b`)
	beforeParam = regexp.MustCompile(`(?i)\b(set( the)?|pass|specify|provide|omit|parameter|argument) $`)
	afterParam  = regexp.MustCompile(`^ (parameter|param|argument)\b`)
	beforeField = regexp.MustCompile(`(?i)\b(sort|order|group|filter)(ed|s)? by( the)? $`)
	afterField  = regexp.MustCompile(`^ (field|column|property|attribute|from the (last|previous))\b`)
	denied      = regexp.MustCompile(`(?i)\b(no|not an?) $`)
	argsHeading = regexp.MustCompile(`(?i)^\s*(args|arguments|parameters|params):\s*$`)
)

const quotes = "`'\"*"

// references reports names that the text presents as a tool's or a parameter's.
// Other identifiers pass: most are fields of the result, or examples.
func (c *checker) references(t *tool, v *vocabulary) {
	var params []string
	own := set{t.Name: true, "true": true, "false": true, "null": true} // and what has been reported
	spelling := map[string]string{}
	for _, p := range t.params {
		params, own[p.name] = append(params, p.name), true
		if p.parent == nil {
			spelling[strings.Join(words(p.name), " ")] = p.name
		}
		for _, value := range p.values() {
			own[value] = true
		}
	}
	missing := func(r Rule, place, name, kind string, candidates []string) {
		own[name] = true
		fix := fmt.Sprintf("add that %s, or take it out of the text", kind)
		if near := nearest(name, candidates); near != "" {
			fix = fmt.Sprintf("write %s, if that is what is meant", near)
		}
		c.report(r, t, place, fmt.Sprintf("the text names %s, and there is no such %s", name, kind), fix)
	}
	for _, name := range listedParams(t.Description) {
		if !own[name] {
			missing(unknownParam, "", name, "parameter", params)
		}
	}
	scan := func(place, text string) {
		aboutOthers := sync.OnceValue(func() bool { return v.mentionsTool(t, text) })
		for _, at := range identifier.FindAllStringIndex(text, -1) {
			name, before, after := text[at[0]:at[1]], text[max(at[0]-20, 0):at[0]], text[at[1]:min(at[1]+20, len(text))]
			marked := strings.TrimRight(before, quotes) != before && strings.TrimLeft(after, quotes) != after
			code := compound.MatchString(name) || marked && (simple.MatchString(name) || hyphenated.MatchString(name))
			if !code || own[name] || v.tools[name] {
				continue
			}
			isKey := strings.HasPrefix(after, `":`)
			before, after = strings.TrimRight(before, quotes), strings.TrimLeft(after, quotes)
			list := words(name)
			verb := len(list) > 1 && (v.verbs[list[0]] || readVerbs[list[0]] || writeVerbs[list[0]])
			respelled := spelling[strings.Join(list, " ")]
			switch {
			case denied.MatchString(before), isKey: // a key in JSON is of an example, or of the result
			case beforeField.MatchString(before), afterField.MatchString(after) && respelled == "": // it is in the result
			case afterTool.MatchString(after), verb && !v.terms[name] && beforeTool.MatchString(before) && !afterParam.MatchString(after):
				missing(unknownTool, place, name, "tool", v.names)
			case v.terms[name] && aboutOthers(): // it may be that tool's
			case afterParam.MatchString(after), beforeParam.MatchString(before) && (len(list) > 1 || strings.HasPrefix(after, " to ")):
				missing(unknownParam, place, name, "parameter", params)
			case len(list) > 1 && respelled != "" && respelled != place && (marked || t.entries[name] != ""):
				missing(unknownParam, place, name, "parameter", []string{respelled})
			}
		}
	}
	scan("", t.Description)
	for _, p := range t.params {
		scan(p.path, p.value.text("description"))
	}
}

func (v *vocabulary) mentionsTool(t *tool, text string) bool {
	return slices.ContainsFunc(identifier.FindAllString(text, -1), func(name string) bool {
		return name != t.Name && v.tools[name] && len(words(name)) > 1
	})
}

// listedParams returns the names under a docstring's "Args:".
func listedParams(description string) (names []string) {
	inside, depth := false, -1
	for line := range strings.SplitSeq(description, "\n") {
		if argsHeading.MatchString(line) {
			inside, depth = true, -1
			continue
		}
		if depth < 0 {
			depth = indent(line)
		}
		if inside = inside && strings.TrimSpace(line) != "" && indent(line) >= depth; !inside || indent(line) > depth {
			continue
		}
		if m := entry.FindStringSubmatch(line); m != nil && simple.MatchString(m[2]) {
			names = append(names, m[2])
		} else {
			inside = false
		}
	}
	return names
}

// nearest returns the candidate that name is most likely a slip for, if any.
func nearest(name string, candidates []string) (best string) {
	if len(name) > 128 {
		return ""
	}
	least := max(len(name)/5, 1) + 1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}
