package tenon

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// A Block is a piece of a message or of a tool's result. It marshals to and
// from the API's JSON, so any kind of block that the API has can be one.
type Block struct {
	block content.Block
}

// Text returns a block of text.
func Text(s string) Block { return Block{content.Text(s)} }

// Image returns a block for the bytes of a JPEG, PNG, GIF or WebP file. The API takes
// up to 8000 pixels a side, and 10 MB in base64; the clouds take 5 MB. A conversation
// with more than 20 images can have none that is over 2000 pixels a side.
func Image(data []byte) Block {
	return Block{content.File("image", http.DetectContentType(data), data)}
}

// PDF returns a block for the bytes of a PDF file. The API takes up to 32 MB in
// base64, and 600 pages in a conversation.
func PDF(data []byte) Block { return Block{content.File("document", "application/pdf", data)} }

// SearchResult returns a block whose passages the model can cite. A tool's result
// that has one can have no other kind of block.
func SearchResult(source, title string, passages ...string) Block {
	return Block{content.SearchResult(source, title, passages...)}
}

// Type returns the block's type in the API, such as "text", "image" or "tool_use".
func (b Block) Type() string { return b.block.Type() }

// Text returns the text of a text block, and "" for any other.
func (b Block) Text() string { return b.block.Text() }

// MarshalJSON returns the block as the API spells it.
func (b Block) MarshalJSON() ([]byte, error) { return b.block.JSON(), nil }

// UnmarshalJSON sets b to a block as the API spells it.
func (b *Block) UnmarshalJSON(data []byte) error {
	raw, err := rawjson.Repair(data)
	if err != nil {
		return fmt.Errorf("tenon: reading a block: %w", err)
	}
	if rawjson.Type(raw) == "" {
		return errors.New(`tenon: a block must be an object with a "type"`)
	}
	b.block = content.Raw(raw)
	return nil
}

func importBlocks(blocks []Block) []content.Block {
	var inner []content.Block
	for _, b := range blocks {
		inner = append(inner, b.block)
	}
	return inner
}

func exportBlocks(inner []content.Block) []Block {
	var blocks []Block
	for _, b := range inner {
		blocks = append(blocks, Block{b})
	}
	return blocks
}
