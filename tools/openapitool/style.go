package openapitool

import (
	"encoding/json"
	"fmt"
	"math/big"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tenon/tenon/internal/jsontree"
)

// A pair is a name and its value in a query or a form. The value is kept in pieces,
// so that a comma inside one can be told from a comma between two.
type pair struct {
	name      string
	values    []string
	separator string
	reserved  string // the characters that stay as they are in a value
}

func (p pair) encoded() string {
	values := make([]string, len(p.values))
	for i, v := range p.values {
		values[i] = escapeExcept(v, p.reserved)
	}
	separator := p.separator
	if separator != "," {
		separator = escape(separator)
	}
	return escape(p.name) + "=" + strings.Join(values, separator)
}

// escape leaves only the characters that mean nothing in any part of a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// allowedReserved has, for each place, what allowReserved lets through. That is RFC 3986's
// reserved characters, less those that would end the value or change its meaning there.
var allowedReserved = map[string]string{
	"path":     ":@!$&'()*+,;=",
	"query":    "/:@!$'()*,;?",
	"formData": "/:@!$'()*,;?",
	"cookie":   "/:@!$&'()*+=?[]#",
}

var escapeOrCharacter = regexp.MustCompile(`(?s)%[[:xdigit:]]{2}|.`)

// escapeExcept is like escape, but if any characters are reserved it keeps those, and what is escaped already.
func escapeExcept(s, reserved string) string {
	if reserved == "" {
		return escape(s)
	}
	return escapeOrCharacter.ReplaceAllStringFunc(s, func(match string) string {
		if len(match) > 1 && match[0] == '%' || strings.Contains(reserved, match) {
			return match
		}
		return escape(match)
	})
}

// inCookie writes a pair for the Cookie header. OpenAPI's cookie style escapes nothing.
func (p *parameter) inCookie(c pair) (string, error) {
	if p.style != "cookie" {
		return c.encoded(), nil
	}
	value := strings.Join(c.values, c.separator)
	if !httpguts.ValidHeaderFieldName(c.name) || !httpguts.ValidHeaderFieldValue(value) || strings.Contains(value, ";") {
		return "", fmt.Errorf("%s goes in a cookie as it is, and cannot hold a semicolon or a control character, nor punctuation in a key", p.name)
	}
	return c.name + "=" + value, nil
}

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
		pairs = []pair{{name: p.name, values: p.pieces(v), separator: p.separator}}
	}
	for i := range pairs {
		pairs[i].reserved = p.reserved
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
