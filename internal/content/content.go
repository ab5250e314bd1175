// Package content holds the blocks that messages and results are made of. A block
// stays the JSON that it arrived as, so that it can be sent back unchanged.
package content

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/rawjson"
)

// A Block is a piece of a message or of a result. It is immutable.
type Block struct {
	text string // plain text, which is not encoded until it has been capped
	raw  []byte // any other block, as the API spells it
	kind string // the type in raw
}

// textOpening is how a block of text begins, when the API or this package writes it.
const textOpening = `{"type":"text","text":`

// Text returns a block of text.
func Text(s string) Block { return Block{text: s} }

// Raw returns the block that a JSON object spells. The block keeps data.
func Raw(data []byte) Block { return Block{raw: data, kind: rawjson.Type(data)} }

// File returns a block of the given kind that holds the bytes of a file.
func File(kind, mediaType string, data []byte) Block {
	raw := fmt.Appendf(nil, `{"type":%q,"source":{"type":"base64","media_type":%q,"data":"`, kind, mediaType)
	raw = base64.StdEncoding.AppendEncode(raw, data)
	return Raw(append(raw, `"}}`...))
}

// SearchResult returns a block whose passages the model can cite.
func SearchResult(source, title string, passages ...string) Block {
	var texts [][]byte
	for _, passage := range passages {
		if !Blank(passage) {
			texts = append(texts, Text(passage).JSON())
		}
	}
	raw := rawjson.AppendString([]byte(`{"type":"search_result","source":`), source)
	raw = rawjson.AppendString(append(raw, `,"title":`...), title)
	return Raw(fmt.Appendf(raw, `,"content":%s,"citations":{"enabled":true}}`, rawjson.Array(texts)))
}

// Get returns the member at a gjson path. A block made by [Text] has none.
func (b Block) Get(path string) gjson.Result { return rawjson.View(b.raw).Get(path) }

// Members yields the block's members, in order.
func (b Block) Members(yield func(key, value gjson.Result) bool) { rawjson.View(b.raw).ForEach(yield) }

// Type returns the block's type in the API, such as "text" or "tool_use".
func (b Block) Type() string {
	if b.raw == nil {
		return "text"
	}
	return b.kind
}

// Text returns the text of a text block, and "" for any other.
func (b Block) Text() string {
	if b.raw == nil || b.Type() != "text" {
		return b.text
	}
	if rest, isUsual := bytes.CutPrefix(b.raw, []byte(textOpening)); isUsual {
		return rawjson.View(rest).Str
	}
	return b.Get("text").Str
}

// IsPlain reports whether b was made by [Text], and so has nothing but its text.
func (b Block) IsPlain() bool { return b.raw == nil }

// IsThinking reports whether b is the model's thinking, in the clear or not.
func (b Block) IsThinking() bool {
	kind := b.Type()
	return kind == "thinking" || kind == "redacted_thinking"
}

// IsMedia reports whether b is an image or a PDF.
func (b Block) IsMedia() bool {
	kind := b.Type()
	return kind == "image" || kind == "document" && b.Get("source.type").Str == "base64"
}

// Size returns about how many bytes b takes in a request.
func (b Block) Size() int { return len(b.raw) + len(b.text) }

// JSON returns a copy of the block as the API spells it.
func (b Block) JSON() []byte { return b.appendJSON(nil) }

func (b Block) appendJSON(dst []byte) []byte {
	if b.raw != nil {
		return append(dst, b.raw...)
	}
	dst = append(dst, textOpening...)
	return append(rawjson.AppendString(dst, b.text), '}')
}

// Encode returns the JSON array of blocks without any blank text, which the API
// refuses. It returns nil if no block is left.
func Encode(blocks ...Block) []byte {
	size := len("[]")
	for _, b := range blocks {
		size += b.Size() + len(",")
		if b.IsPlain() {
			size += len(textOpening+`""}`) + len(b.text)/32 // with room for some escapes
		}
	}
	array := append(make([]byte, 0, size), '[')
	for _, b := range blocks {
		if b.Type() != "text" || !Blank(b.Text()) {
			array = append(b.appendJSON(array), ',')
		}
	}
	if len(array) == 1 {
		return nil
	}
	array[len(array)-1] = ']'
	return array
}

// Decode returns the blocks of a JSON array. They share its memory.
func Decode(array []byte) []Block {
	var blocks []Block
	rawjson.View(array).ForEach(func(_, v gjson.Result) bool {
		end := v.Index + len(v.Raw)
		blocks = append(blocks, Raw(array[v.Index:end:end]))
		return true
	})
	return blocks
}

// JoinText returns the text of the text blocks, with separator between them.
func JoinText(blocks []Block, separator string) string {
	var texts []string
	for _, b := range blocks {
		if text := b.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, separator)
}

// Blank reports whether the API would take s for nothing but white space.
func Blank(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isSpace(r) })
}

// isSpace also counts the characters that other languages strip as white space.
func isSpace(r rune) bool {
	isSeparator := 0x1c <= r && r <= 0x1f
	return unicode.IsSpace(r) || isSeparator || r == '\ufeff'
}
