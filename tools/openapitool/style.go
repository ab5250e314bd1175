package openapitool

import (
	"encoding/json"
	"fmt"
	"math/big"
	"net/url"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A pair is a name and its value in a query or a form. The value is kept in pieces,
// so that a comma inside one can be told from a comma between two.
type pair struct {
	name      string
	values    []string
	separator string
}

func (p pair) encoded() string {
	values := make([]string, len(p.values))
	for i, v := range p.values {
		values[i] = escape(v)
	}
	separator := p.separator
	if separator != "," {
		separator = escape(separator)
	}
	return escape(p.name) + "=" + strings.Join(values, separator)
}

// escape leaves only the characters that mean nothing in any part of a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

func verbatim(s string) string { return s }

// format returns the text of a value. A number keeps every digit and has no exponent.
func format(v any) string {
	switch v := v.(type) {
	case json.Number:
		if r, ok := new(big.Rat).SetString(string(v)); ok && strings.ContainsAny(string(v), "eE") {
			digits, _ := r.FloatPrec()
			return r.FloatString(digits)
		}
	case []any, *object:
		return encode(v)
	}
	return jsontree.Scalar(v)
}

// pieces returns the items of a list, the names and values of an object, or a lone value.
func (p *parameter) pieces(v any) []string {
	if p.json {
		return []string{encode(v)}
	}
	var pieces []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			pieces = append(pieces, format(item))
		}
	case *object:
		for name, member := range v.All() {
			pieces = append(pieces, name, format(member))
		}
	default:
		pieces = append(pieces, format(v))
	}
	return pieces
}

// pairs writes a value for a query, a cookie or a form.
func (p *parameter) pairs(v any) []pair {
	var pairs []pair
	o, isObject := v.(*object)
	switch {
	case v == nil:
	case p.json:
		pairs = []pair{{name: p.name, values: p.pieces(v)}}
	case p.style == "deepObject":
		pairs = bracketed(nil, p.name, v)
	case p.explode && isObject:
		for name, member := range o.All() {
			pairs = append(pairs, (&parameter{name: name, explode: true}).pairs(member)...)
		}
	case p.explode:
		for _, piece := range p.pieces(v) {
			pairs = append(pairs, pair{name: p.name, values: []string{piece}})
		}
	case len(p.pieces(v)) > 0:
		pairs = []pair{{p.name, p.pieces(v), p.separator}}
	}
	return pairs
}

// bracketed writes a[b][0]=c. OpenAPI defines one level, and servers agree on the rest.
func bracketed(pairs []pair, name string, v any) []pair {
	switch v := v.(type) {
	case nil:
	case *object:
		for key, member := range v.All() {
			pairs = bracketed(pairs, name+"["+key+"]", member)
		}
	case []any:
		for i, item := range v {
			pairs = bracketed(pairs, fmt.Sprintf("%s[%d]", name, i), item)
		}
	default:
		pairs = append(pairs, pair{name: name, values: []string{format(v)}})
	}
	return pairs
}

// join writes a value for a path or a header.
func (p *parameter) join(v any, escape func(string) string) string {
	pieces := p.pieces(v)
	for i := range pieces {
		pieces[i] = escape(pieces[i])
	}
	_, isObject := v.(*object)
	named := isObject && p.explode && !p.json
	if named {
		for i := range len(pieces) / 2 {
			pieces[i] = pieces[2*i] + "=" + pieces[2*i+1]
		}
		pieces = pieces[:len(pieces)/2]
	}
	prefix, separator := "", p.separator
	switch {
	case p.style == "label":
		prefix = "."
	case p.style == "matrix" && named:
		prefix = ";"
	case p.style == "matrix":
		prefix = ";" + escape(p.name) + "="
	}
	if p.explode && prefix != "" {
		separator = prefix
	} else if separator != "," {
		separator = escape(separator)
	}
	return prefix + strings.Join(pieces, separator)
}

// inPath writes a value that stays inside its slot.
func (p *parameter) inPath(v any) (string, error) {
	text := p.join(v, escape)
	if p.greedy {
		text = strings.ReplaceAll(text, "%2F", "/")
	}
	switch {
	case strings.Trim(text, "/") == "": // DELETE /pets/ is another operation
		return "", fmt.Errorf("%s is part of the path, and cannot be empty", p.name)
	case climbs(text):
		return "", fmt.Errorf(`%s is part of the path, and cannot have "." or ".." as a segment`, p.name)
	}
	return text, nil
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
