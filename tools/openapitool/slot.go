package openapitool

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A slot is a place in a path. Frameworks have many ways to say that one takes several
// segments: {+name}, {name+}, {*name}, {name...}, {name:path}, {name:.+} and {name=sites/*}.
type slot struct {
	name    string
	greedy  bool
	pattern string // that the whole value must match, if the slot has one
}

var (
	// writtenSlot matches {id}, also with braces inside, as in {id:[0-9]{3}}, and Express's /:id.
	writtenSlot = regexp.MustCompile(`\{(?:[^{}]|\{[^{}]*\})+\}|/:\w+`)

	// queryTemplate matches the {?page,size} with which Spring repeats the parameters of a query.
	queryTemplate = regexp.MustCompile(`\{\?(\w+)[^{}]*\}$`)
)

// parsePath returns a path with each slot as {name}, and the slots.
func parsePath(path string, declared []*object) (string, []slot) {
	path, _, _ = strings.Cut("/"+strings.TrimPrefix(path, "/"), "#") // a fragment only tells two operations apart
	if m := queryTemplate.FindStringSubmatch(path); m != nil && declares(declared, m[1], "query") {
		path = strings.TrimSuffix(path, m[0])
	}
	var slots []slot
	path = writtenSlot.ReplaceAllStringFunc(path, func(text string) string {
		if name, isBare := strings.CutPrefix(text, "/:"); isBare {
			if !declares(declared, name, "path") {
				return text
			}
			slots = append(slots, slot{name: name})
			return "/{" + name + "}"
		}
		s := parseSlot(text, declared)
		s.name = cmp.Or(s.name, "path")
		slots = append(slots, s)
		return "{" + s.name + "}"
	})
	return path, slots
}

func declares(parameters []*object, name, in string) bool {
	return slices.ContainsFunc(parameters, func(p *object) bool { return p.Scalar("name") == name && p.Scalar("in") == in })
}

// parseSlot reads what stands between braces. A colon is part of the name, unless
// what comes before it is declared or what follows is plainly a rule.
func parseSlot(text string, declared []*object) slot {
	text = strings.Trim(text, "{}?") // ASP.NET marks an optional one with ?
	if name, template, found := strings.Cut(text, "="); found {
		if template == "*" {
			return slot{name: name}
		}
		wildcards := strings.NewReplacer(`\*\*`, ".+", `\*`, "[^/]+")
		return slot{name: name, greedy: true, pattern: "^" + wildcards.Replace(regexp.QuoteMeta(template)) + "$"}
	}
	name, rule, found := strings.Cut(text, ":")
	if found && (declares(declared, name, "path") || strings.Contains(rule, "{")) {
		return slot{name: name, greedy: slices.Contains([]string{"path", ".*", ".+"}, strings.TrimSpace(rule))}
	}
	name = strings.Trim(strings.TrimSuffix(text, "..."), "+*")
	return slot{name: name, greedy: name != text && text != name+"*"} // a star after it explodes the value
}

// undeclared returns a parameter for a slot that the document forgot.
func (s slot) undeclared() *object {
	return jsontree.New("name", s.name, "in", "path", "schema", jsontree.New("type", "string"))
}

// afterVersion matches the start of a path in which Google's APIs put a whole resource name.
var afterVersion = regexp.MustCompile(`^(/\w+)?/v\d\w*/\{([^{}]+)\}`)

// greedyMarks are how Azure, GitHub and Google say that a parameter takes several segments.
var greedyMarks = []string{"x-ms-skip-url-encoding", "x-multi-segment", "x-reservedExpansion"}

// fitSlot lets p fill several segments if the path or the parameter says so.
// It returns the parameter's schema, with the slot's pattern if that has one.
func (e *endpoint) fitSlot(doc *document, p *parameter, source *object, schema any) any {
	s := e.slots[slices.IndexFunc(e.slots, func(s slot) bool { return s.name == p.name })]
	p.greedy = s.greedy || slices.ContainsFunc(greedyMarks, func(mark string) bool { return isTrue(source, mark) })
	// OpenAPI 3.2 defines allowReserved for a path, and has it escape slashes. Earlier, authors used it to keep them.
	if isTrue(source, "allowReserved") && doc.version < "3.2" {
		p.greedy = true
	}
	if first := afterVersion.FindStringSubmatch(e.path); first != nil && first[2] == p.name && doc.isGoogles() {
		p.greedy = true
	}
	pattern := cmp.Or(s.pattern, segmentsPattern(doc.shape(schema).Scalar("pattern")))
	if pattern == "" {
		return schema
	}
	p.greedy = true
	return with(with(doc.shape(schema), "pattern", pattern), "type", "string")
}

func (d *document) isGoogles() bool {
	host := d.root.Scalar("host")
	if servers := d.root.List("servers"); len(servers) > 0 {
		host = as[*object](servers[0]).Scalar("url")
	}
	return strings.HasSuffix(strings.TrimSuffix(host, "/"), ".googleapis.com")
}

var (
	// Go cannot check a lookaround, which is left to the server.
	lookaround = regexp.MustCompile(`\(\?<?[=!][^()]*\)`)

	// namedSegment matches the outline of a pattern that spells out segments. The slash of
	// an ARN, a URL or an address range is no such sign: servers want those escaped.
	namedSegment = regexp.MustCompile(`^[^:]*([A-Za-z]/|/[A-Za-z])`)
)

// segmentsPattern returns "" unless a pattern spells out segments, as sites/[^/]+ does.
// Then it anchors the pattern, or a value could add segments and so reach another operation.
func segmentsPattern(pattern string) string {
	if slashedPattern.MatchString(pattern) {
		return ""
	}
	pattern = lookaround.ReplaceAllString(strings.ReplaceAll(pattern, `\/`, "/"), "")
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || !namedSegment.MatchString(outline(tree)) {
		return ""
	}
	if strings.HasSuffix(pattern, "/") { // it gives only how a value starts
		pattern += ".+"
	}
	if strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$") && !strings.Contains(pattern, "|") {
		return pattern
	}
	return "^(?:" + pattern + ")$"
}

// outline returns the literal text of a pattern, with a letter for [^/] and ? for any other set of characters.
func outline(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		if re.String() == "[^/]" {
			return "x"
		}
		return "?"
	}
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, outline(sub))
	}
	return strings.Join(parts, "")
}
