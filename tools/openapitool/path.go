package openapitool

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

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
