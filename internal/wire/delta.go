package wire

import (
	"bytes"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/rawjson"
)

// usualDeltas are the deltas that make up nearly all of a stream, as the API spells them.
var usualDeltas = [...]struct{ opening, field string }{
	{`,"delta":{"type":"text_delta","text":`, "text"},
	{`,"delta":{"type":"input_json_delta","partial_json":`, "partial_json"},
	{`,"delta":{"type":"thinking_delta","thinking":`, "thinking"},
}

// A deltaHead is all of a usual delta before its string. The next delta mostly has the same.
type deltaHead struct {
	text  []byte
	block int
	field string
}

// read makes h the head of event, and reports whether that is a usual delta.
func (h *deltaHead) read(event []byte) bool {
	if len(h.text) > 0 && bytes.HasPrefix(event, h.text) {
		return true
	}
	rest, ok := bytes.CutPrefix(event, []byte(`{"type":"content_block_delta","index":`))
	if !ok {
		return false
	}
	index, digits := 0, 0
	for ; digits < min(len(rest), 6) && isDigit(rest[digits]); digits++ {
		index = index*10 + int(rest[digits]-'0')
	}
	if isNumber := digits == 1 || digits > 1 && rest[0] != '0'; !isNumber {
		return false
	}
	for _, usual := range usualDeltas {
		if after, ok := bytes.CutPrefix(rest[digits:], []byte(usual.opening)); ok {
			h.text = append(h.text[:0], event[:len(event)-len(after)]...)
			h.block, h.field = index, usual.field
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// usualDelta applies such a delta without parsing it, which is several times
// faster. For any other event it does nothing and returns false.
func (a *assembler) usualDelta(event []byte) bool {
	h := &a.head
	if !h.read(event) || h.block >= len(a.Blocks) || a.Blocks[h.block].closed {
		return false
	}
	quoted := cutLastString(event[len(h.text):])
	if quoted == nil {
		return false
	}
	text := quoted[1 : len(quoted)-1]
	plain := isPlain(text)
	if !plain && !rawjson.Valid(quoted) {
		return false
	}
	b := a.Blocks[h.block]
	b.open(h.field, `"`, `"`).add(text)
	if a.Delta != nil && h.field == b.Type && h.field != "partial_json" {
		if !plain {
			a.scratch = rawjson.AppendText(a.scratch[:0], quoted)
			text = a.scratch
		}
		a.say(b, text)
	}
	return true
}

// cutLastString returns what stands before an event's last two braces, if that begins and
// ends with a quote, or else nil. The API pads events with spaces between those braces.
func cutLastString(end []byte) []byte {
	end, closesEvent := bytes.CutSuffix(end, []byte("}"))
	quoted, closesDelta := bytes.CutSuffix(bytes.TrimRight(end, " "), []byte("}"))
	isQuoted := len(quoted) >= 2 && quoted[0] == '"' && quoted[len(quoted)-1] == '"'
	if !closesEvent || !closesDelta || !isQuoted {
		return nil
	}
	return quoted
}

// isPlain reports whether text stands for itself in a JSON string, and is ASCII.
func isPlain(text []byte) bool {
	for _, c := range text {
		if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
