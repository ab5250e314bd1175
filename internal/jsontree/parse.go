package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// These limits keep it cheap to check a value against a schema. The validator's errors
// grow with the square of the depth, and it expands 1e999999999 into all its digits.
const (
	maxDepth  = 200
	maxDigits = 1000
)

// Parse decodes one JSON value. It refuses repeated keys, invalid UTF-8, and values that
// are nested so deeply or have so many digits that checking them would be slow.
func Parse(data []byte) (any, error) {
	return parser{}.parse(data)
}

// ParseMaps is like [Parse], but each object becomes a map[string]any, which is what
// the schema validator takes.
func ParseMaps(data []byte) (any, error) {
	return parser{maps: true}.parse(data)
}

// ParseLenient is like [Parse] for a published document, and refuses only broken syntax.
// Of a key that is repeated, the last value counts. Each object gets the given source.
func ParseLenient(data []byte, source *url.URL) (any, error) {
	p := parser{lenient: true, source: source}
	return p.parse(data, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type parser struct {
	decoder *jsontext.Decoder
	maps    bool
	lenient bool
	source  *url.URL
}

func (p parser) parse(data []byte, opts ...jsontext.Options) (any, error) {
	p.decoder = jsontext.NewDecoder(bytes.NewBuffer(data), opts...) // it reads a Buffer without copying
	v, err := p.value()
	if err != nil {
		return nil, err
	}
	end := p.decoder.InputOffset()
	if len(bytes.TrimSpace(data[end:])) == 0 {
		return v, nil
	}
	if p.lenient { // the caller turns the offset into a line of the document
		return nil, &jsontext.SyntacticError{ByteOffset: end, Err: errors.New("text follows the end of the document")}
	}
	return nil, fmt.Errorf("unexpected text after offset %d", end)
}

func (p *parser) value() (any, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if !p.lenient && p.decoder.StackDepth() > maxDepth {
		return nil, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case 't', 'f':
		return token.Bool(), nil
	case '0':
		number := token.String()
		if !p.lenient && tooManyDigits(number) {
			return nil, fmt.Errorf("the number %.20s has more than %d digits", number, maxDigits)
		}
		return json.Number(number), nil
	case '[':
		return p.list()
	case '{':
		if p.maps {
			m := map[string]any{}
			return m, p.members(func(key string, v any) { m[key] = v })
		}
		o := &Object{Source: p.source}
		return o, p.members(o.Add)
	}
	return nil, nil
}

// list reads the rest of an array, after its opening bracket.
func (p *parser) list() ([]any, error) {
	list := []any{}
	for p.decoder.PeekKind() != ']' {
		v, err := p.value()
		if err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	_, err := p.decoder.ReadToken()
	return list, err
}

// members reads the rest of an object, after its opening brace.
func (p *parser) members(add func(key string, v any)) error {
	for p.decoder.PeekKind() != '}' {
		token, err := p.decoder.ReadToken()
		if err != nil {
			return err
		}
		key := token.String() // the next read spoils the token
		v, err := p.value()
		if err != nil {
			return err
		}
		add(key, v)
	}
	_, err := p.decoder.ReadToken()
	return err
}

// tooManyDigits reports whether a number is too long, as written or with its exponent expanded.
func tooManyDigits(number string) bool {
	if len(number) > maxDigits {
		return true
	}
	i := strings.IndexAny(number, "eE")
	if i < 0 {
		return false
	}
	exponent, err := strconv.Atoi(number[i+1:])
	return err != nil || exponent > maxDigits || exponent < -maxDigits
}
