package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// A slot is a place in a path. Frameworks have many ways to say that one takes several
// segments: {+name}, {name+}, {*name}, {name:path}, {name:.+} and {name=sites/*}.
type slot struct {
	name    string
	greedy  bool
	pattern string // that the whole value must match, if the slot has one
}

// parseSlot reads what stands between braces. A colon is part of the name unless one of
// the declared parameters has the name that comes before it.
func parseSlot(text string, declared []*object) slot {
	text = strings.Trim(text, "{}")
	if name, template, found := strings.Cut(text, "="); found {
		if template == "*" {
			return slot{name: name}
		}
		wildcards := strings.NewReplacer(`\*\*`, ".+", `\*`, "[^/]+")
		return slot{name: name, greedy: true, pattern: "^" + wildcards.Replace(regexp.QuoteMeta(template)) + "$"}
	}
	name, rule, found := strings.Cut(text, ":")
	if found && slices.ContainsFunc(declared, func(p *object) bool { return p.Scalar("name") == name }) {
		return slot{name: name, greedy: slices.Contains([]string{"path", ".*", ".+"}, strings.TrimSpace(rule))}
	}
	name = strings.Trim(text, "+*")
	return slot{name: name, greedy: name != text && text != name+"*"} // a star after it explodes the value
}

// parsePath returns a path with each slot as {name}, and the slots.
func parsePath(path string, declared []*object) (string, []slot) {
	path, _, _ = strings.Cut("/"+strings.TrimPrefix(path, "/"), "#") // a fragment only tells two operations apart
	var slots []slot
	path = placeholder.ReplaceAllStringFunc(path, func(text string) string {
		s := parseSlot(text, declared)
		s.name = cmp.Or(s.name, "path")
		slots = append(slots, s)
		return "{" + s.name + "}"
	})
	return path, slots
}

var (
	// resourceName matches a pattern that spells out segments, such as sites/[^/]+. The slash
	// of an ARN or an address range is no such sign: servers want those escaped.
	resourceName = regexp.MustCompile(`^\^?(\((\?:)?)?([A-Za-z][\w|-]*\)?|\[\^/\][+*]\)?)/`)

	// afterVersion matches the start of a path in which Google's APIs put a whole resource name.
	afterVersion = regexp.MustCompile(`^(/\w+)?/v\d\w*/\{([^{}]+)\}`)
)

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
	// Unanchored, the pattern would let a value add segments, and so reach another operation.
	own := strings.ReplaceAll(doc.shape(schema).Scalar("pattern"), `\/`, "/")
	pattern := s.pattern
	if _, err := regexp.Compile(own); err == nil && pattern == "" && resourceName.MatchString(own) {
		p.greedy, pattern = true, anchored(own)
	}
	if pattern == "" {
		return schema
	}
	return with(with(doc.shape(schema), "pattern", pattern), "type", "string")
}

func anchored(pattern string) string {
	if strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$") && !strings.Contains(pattern, "|") {
		return pattern
	}
	return "^(?:" + pattern + ")$"
}

func (d *document) isGoogles() bool {
	host := d.root.Scalar("host")
	if servers := d.root.List("servers"); len(servers) > 0 {
		host = as[*object](servers[0]).Scalar("url")
	}
	return strings.HasSuffix(strings.TrimSuffix(host, "/"), ".googleapis.com")
}

// undeclared returns a parameter for a slot that the document forgot.
func (s slot) undeclared() *object {
	return jsontree.New("name", s.name, "in", "path", "schema", jsontree.New("type", "string"))
}

// address returns the URL of a request, given the text for each slot and the pairs of the query.
func (e *endpoint) address(values map[string]string, query []string) (*url.URL, error) {
	path, fixedQuery, _ := strings.Cut(e.path, "?")
	fill := func(s string, escape func(string) string) string {
		return placeholder.ReplaceAllStringFunc(s, func(slot string) string { return escape(values[slot[1:len(slot)-1]]) })
	}
	target := *e.server
	target.RawPath = strings.TrimSuffix(target.EscapedPath(), "/") + fill(escapeTemplate(path), verbatim)
	var err error
	if target.Path, err = url.PathUnescape(target.RawPath); err != nil {
		return nil, err
	}
	if climbs(fill(path, verbatim)) { // two values, or a value and the text beside it
		return nil, errors.New(`the arguments make "." or ".." a part of the path`)
	}
	fixedQuery = fill(fixedQuery, strings.NewReplacer("&", "%26").Replace)
	target.RawQuery = join("&", append([]string{target.RawQuery, fixedQuery}, query...)...)
	return &target, nil
}

// escapeTemplate escapes what a path may not hold, and keeps its slots. If one
// character were left, net/url would respell the whole path and turn %2F back into a slash.
func escapeTemplate(path string) string {
	var b strings.Builder
	slots := placeholder.FindAllString(path, -1)
	for i, text := range placeholder.Split(path, -1) {
		if unescaped, err := url.PathUnescape(text); err == nil {
			b.WriteString((&url.URL{Path: unescaped, RawPath: text}).EscapedPath())
		} else {
			b.WriteString((&url.URL{Path: text}).EscapedPath())
		}
		if i < len(slots) {
			b.WriteString(slots[i])
		}
	}
	return b.String()
}

// inPath writes a value that stays inside its slot.
func (p *parameter) inPath(v any) (string, error) {
	text := p.join(v, p.escapeInPath)
	switch {
	case strings.Trim(text, "/") == "": // DELETE /pets/ is another operation
		return "", fmt.Errorf("%s is part of the path, and cannot be empty", p.name)
	case climbs(text):
		return "", fmt.Errorf(`%s is part of the path, and cannot have "." or ".." as a segment`, p.name)
	}
	return text, nil
}

func (p *parameter) escapeInPath(s string) string {
	if !p.greedy {
		return escapeExcept(s, p.reserved)
	}
	segments := strings.Split(s, "/")
	for i, segment := range segments {
		segments[i] = escapeExcept(segment, p.reserved)
	}
	return strings.Join(segments, "/")
}

var pathEscapes = strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "%3b", ";", "%3f", ";", "%23", ";", "%00", ";")

// climbs reports whether a path has a dot segment for any server or proxy. Some decode
// it more than once, take a backslash for a slash, or drop what follows a semicolon.
func climbs(path string) bool {
	path = strings.ToLower(path)
	for range 4 {
		path = pathEscapes.Replace(path)
	}
	for segment := range strings.SplitSeq(path, "/") {
		if segment, _, _ = strings.Cut(segment, ";"); segment == "." || segment == ".." {
			return true
		}
	}
	return false
}
