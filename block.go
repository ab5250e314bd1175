package tenon

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/rawjson"
)

// A Block is a piece of a message or of a tool's result. It marshals to and
// from the API's JSON, so any kind of block that the API has can be one.
type Block struct {
	text string // plain text, held unencoded until it has been capped
	raw  []byte
}

// Text returns a block of text.
func Text(s string) Block { return Block{text: s} }

// Image returns a block for the bytes of a JPEG, PNG, GIF or WebP file. The API
// takes up to 5 MB in base64, and 8000 pixels a side.
func Image(data []byte) Block { return file("image", http.DetectContentType(data), data) }

// PDF returns a block for the bytes of a PDF file. The API takes up to 32 MB in
// base64, and 600 pages.
func PDF(data []byte) Block { return file("document", "application/pdf", data) }

func file(kind, mediaType string, data []byte) Block {
	raw := fmt.Appendf(nil, `{"type":%q,"source":{"type":"base64","media_type":%q,"data":"`, kind, mediaType)
	return Block{raw: append(base64.StdEncoding.AppendEncode(raw, data), `"}}`...)}
}

// SearchResult returns a block whose passages the model can cite. A tool's result
// that has one can have no other kind of block.
func SearchResult(source, title string, passages ...string) Block {
	var content [][]byte
	for _, passage := range passages {
		if !blank(passage) {
			content = append(content, Text(passage).json())
		}
	}
	raw := rawjson.AppendString([]byte(`{"type":"search_result","source":`), source)
	raw = rawjson.AppendString(append(raw, `,"title":`...), title)
	return Block{raw: fmt.Appendf(raw, `,"content":%s,"citations":{"enabled":true}}`, rawjson.Array(content))}
}

// Type returns the block's type in the API, such as "text", "image" or "tool_use".
func (b Block) Type() string {
	if b.raw == nil {
		return "text"
	}
	return rawjson.View(b.raw).Get("type").Str
}

// Text returns the text of a text block, and "" for any other.
func (b Block) Text() string {
	if b.raw == nil || b.Type() != "text" {
		return b.text
	}
	return rawjson.View(b.raw).Get("text").Str
}

// MarshalJSON returns the block as the API spells it.
func (b Block) MarshalJSON() ([]byte, error) { return bytes.Clone(b.json()), nil }

// UnmarshalJSON sets b to a block as the API spells it.
func (b *Block) UnmarshalJSON(data []byte) error {
	raw, err := rawjson.Repair(data)
	if err != nil {
		return fmt.Errorf("tenon: reading a block: %w", err)
	}
	if rawjson.View(raw).Get("type").Str == "" {
		return errors.New(`tenon: a block must be an object with a "type"`)
	}
	*b = Block{raw: raw}
	return nil
}

func (b Block) json() []byte { return b.appendJSON(nil) }

func (b Block) appendJSON(dst []byte) []byte {
	if b.raw != nil {
		return append(dst, b.raw...)
	}
	return append(rawjson.AppendString(append(dst, `{"type":"text","text":`...), b.text), '}')
}

// encodeBlocks returns the JSON array of blocks, without blank text, which the
// API refuses. It returns nil if nothing is left.
func encodeBlocks(blocks ...Block) []byte {
	size := 2
	for _, b := range blocks {
		size += len(b.raw) + len(b.text) + len(b.text)/32 + 32
	}
	array := append(make([]byte, 0, size), '[')
	for _, b := range blocks {
		if b.Type() != "text" || !blank(b.Text()) {
			array = append(b.appendJSON(array), ',')
		}
	}
	if len(array) == 1 {
		return nil
	}
	array[len(array)-1] = ']'
	return array
}

// decodeBlocks returns blocks that share the array's memory.
func decodeBlocks(array []byte) []Block {
	var blocks []Block
	for _, raw := range rawjson.Elements(array) {
		blocks = append(blocks, Block{raw: raw})
	}
	return blocks
}

func joinText(blocks []Block, separator string) string {
	var texts []string
	for _, b := range blocks {
		if text := b.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, separator)
}

// blank also counts the characters that other languages strip as white space.
func blank(s string) bool {
	return strings.IndexFunc(s, func(r rune) bool { return r != '\ufeff' && (r < 0x1c || r > 0x1f) && !unicode.IsSpace(r) }) < 0
}
