// Package attach turns a file that a person attaches into blocks of a message.
package attach

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/media"
	"github.com/tenon/tenon/internal/textfile"
)

const labelStart, labelEnd = "Attached, ", ":"

// Blocks returns a label with the file's name, and the file. It goes by what the file holds,
// and not by its name. Text is sent as text, since local servers drop a document.
func Blocks(name string, data []byte) ([]tenon.Block, error) {
	block, err := blockOf(data)
	if err != nil {
		return nil, err
	}
	return []tenon.Block{tenon.Text(labelStart + strconv.Quote(name) + labelEnd), block}, nil
}

// Name returns the name of the file that follows b, if b is a label from [Blocks].
func Name(b tenon.Block) (name string, ok bool) {
	quoted, hasStart := strings.CutPrefix(b.Text(), labelStart)
	quoted, hasEnd := strings.CutSuffix(quoted, labelEnd)
	if !hasStart || !hasEnd {
		return "", false
	}
	name, err := strconv.Unquote(quoted)
	return name, err == nil
}

func blockOf(data []byte) (tenon.Block, error) {
	if textfile.IsImage(data) {
		return acceptable(tenon.Image(data))
	}
	if http.DetectContentType(data) == "application/pdf" {
		return acceptable(tenon.PDF(data))
	}
	text, err := textfile.Decode(data)
	if errors.Is(err, textfile.ErrBinary) {
		err = errors.New("it is not text, a PDF, or a JPEG, PNG, GIF or WebP image: export it as one of those")
	} else if err == nil && content.Blank(text) {
		err = errors.New("it is empty")
	}
	return tenon.Text(text), err
}

// acceptable returns b, and why the API would refuse it.
func acceptable(b tenon.Block) (tenon.Block, error) {
	data, _ := b.MarshalJSON() // which cannot fail
	return b, media.Check([]content.Block{content.Raw(data)})
}
