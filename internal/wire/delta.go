package wire

import (
	"bytes"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/rawjson"
)

// usualDeltas are the deltas that make up nearly all of a stream, as the API spells them.
var usualDeltas = [...]struct{ opening, field string }{
	{`,"delta":{"type":"text_delta","text":"`, "text"},
	{`,"delta":{"type":"input_json_delta","partial_json":"`, "partial_json"},
	{`,"delta":{"type":"thinking_delta","thinking":"`, "thinking"},
}

// usualDelta applies one of those without parsing it, which is several times
// faster. For any other event it does nothing and returns false.
func (a *assembler) usualDelta(event []byte) bool {
	rest, ok := bytes.CutPrefix(event, []byte(`{"type":"content_block_delta","index":`))
	if !ok {
		return false
	}
	index, digits := 0, 0
	for ; digits < min(len(rest), 6) && isDigit(rest[digits]); digits++ {
		index = index*10 + int(rest[digits]-'0')
	}
	isNumber := digits == 1 || digits > 1 && rest[0] != '0'
	if !isNumber || index >= len(a.Blocks) || a.Blocks[index].closed {
		return false
	}
	rest = rest[digits:]
	for _, usual := range usualDeltas {
		if len(rest) > len(usual.opening) && string(rest[:len(usual.opening)]) == usual.opening {
			return a.extend(a.Blocks[index], usual.field, rest[len(usual.opening)-1:])
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// extend takes the end of a delta event, from the opening quote of its string.
func (a *assembler) extend(b *Block, field string, rest []byte) bool {
	end, plain := 1, true
	for ; end < len(rest) && rest[end] != '"'; end++ {
		if c := rest[end]; c == '\\' {
			end, plain = end+1, false
		} else if c < ' ' || c >= utf8.RuneSelf {
			plain = false
		}
	}
	if end >= len(rest) {
		return false
	}
	quoted, text, tail := rest[:end+1], rest[1:end], rest[end+1:]
	// The API pads events with spaces before the last brace.
	endsThere := len(tail) > 0 && tail[0] == '}' && string(bytes.TrimLeft(tail[1:], " ")) == "}"
	if !endsThere || !plain && !rawjson.Valid(quoted) {
		return false
	}
	b.open(field, `"`, `"`).add(text)
	if a.Delta != nil && field == b.Type && field != "partial_json" {
		if !plain {
			a.scratch = rawjson.AppendText(a.scratch[:0], quoted)
			text = a.scratch
		}
		a.say(b, text)
	}
	return true
}
