package tenon

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for image.DecodeConfig
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"regexp"

	"github.com/tenon/tenon/internal/rawjson"
)

// The API's limits. Once recorded, a block past them would fail every request.
const (
	maxImageBytes = 5 << 20 // in base64
	maxImageSide  = 8000
	maxPDFBytes   = 32 << 20 // in base64
	maxPDFPages   = 600
	maxImages     = 100      // in one message
	maxMediaBytes = 64 << 20 // in one message
)

// A mediaLoad is what the images and PDFs of a message add up to.
type mediaLoad struct{ images, bytes int }

// add counts blocks in, unless they would not fit.
func (m *mediaLoad) add(blocks []Block) error {
	sum := *m
	for _, b := range blocks {
		if b.isMedia() {
			sum.bytes += len(b.raw)
		}
		if b.Type() == "image" {
			sum.images++
		}
	}
	if sum.images > maxImages || sum.bytes > maxMediaBytes {
		return fmt.Errorf("one message can hold %d images, and %d MB of images and PDFs", maxImages, maxMediaBytes>>20)
	}
	*m = sum
	return nil
}

func (b Block) isMedia() bool {
	return b.Type() == "image" || b.Type() == "document" && rawjson.View(b.raw).Get("source.type").Str == "base64"
}

// checkBlocks reports the first block that the API would refuse from a user or a tool.
func checkBlocks(blocks []Block) error {
	for _, b := range blocks {
		if b.raw == nil {
			continue
		}
		var err error
		block := rawjson.View(b.raw)
		switch kind, source := b.Type(), block.Get("source"); {
		case kind == "tool_use", kind == "tool_result", kind == "thinking", kind == "redacted_thinking":
			err = fmt.Errorf("a %s block cannot be added by hand", kind)
		case kind == "text" && block.Get("citations.0").Exists():
			err = errors.New("only the model's text can have citations")
		case block.Get("cache_control").IsObject():
			err = errors.New("a block cannot have cache_control: the API allows four, and the agent places them")
		case kind == "search_result" && !block.Get("content.0").Exists():
			err = errors.New("a search result has no text")
		case source.Get("type").Str != "base64":
		case kind == "image":
			err = checkImage(source.Get("media_type").Str, source.Get("data").Str)
		case kind == "document":
			err = checkPDF(source.Get("data").Str)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkImage(mediaType, encoded string) error {
	if len(encoded) > maxImageBytes {
		return fmt.Errorf("an image takes %d bytes in base64 and the API allows %d: scale it down", len(encoded), maxImageBytes)
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("an image is not in base64: %w", err)
	}
	var size image.Config
	switch found := http.DetectContentType(data); found {
	case "image/jpeg", "image/png", "image/gif":
		size, _, err = image.DecodeConfig(bytes.NewReader(data))
	case "image/webp":
		size, err = webpSize(data)
	default:
		return fmt.Errorf("an image is %s, and the API takes JPEG, PNG, GIF and WebP", found)
	}
	switch {
	case err != nil:
		return fmt.Errorf("an image is damaged: %w", err)
	case mediaType != http.DetectContentType(data):
		return fmt.Errorf("an image is labelled %s but is %s", mediaType, http.DetectContentType(data))
	case max(size.Width, size.Height) > maxImageSide:
		return fmt.Errorf("an image is %d by %d pixels and the API allows %d a side: scale it down", size.Width, size.Height, maxImageSide)
	}
	return nil
}

// webpSize reads the header only, which spares every program a WebP decoder.
func webpSize(data []byte) (image.Config, error) {
	if len(data) < 30 {
		return image.Config{}, errors.New("its header is cut short")
	}
	bits := func(offset, shift, width int) int {
		return int(binary.LittleEndian.Uint32(data[offset:])>>shift) & (1<<width - 1)
	}
	switch string(data[12:16]) {
	case "VP8X":
		return image.Config{Width: bits(24, 0, 24) + 1, Height: bits(26, 8, 24) + 1}, nil
	case "VP8L":
		return image.Config{Width: bits(21, 0, 14) + 1, Height: bits(21, 14, 14) + 1}, nil
	}
	return image.Config{Width: bits(26, 0, 14), Height: bits(26, 16, 14)}, nil
}

// These find what is plain to see. Pages in compressed streams are left for the
// API to count, and Conversation.Rewind to undo.
var (
	pdfPage      = regexp.MustCompile(`/Type\s*/Page\b`)
	pdfEncrypted = regexp.MustCompile(`/Encrypt\s*(\d+\s+\d+\s+R|<<)`)
)

func checkPDF(encoded string) error {
	if len(encoded) > maxPDFBytes {
		return fmt.Errorf("a PDF takes %d bytes in base64 and the API allows %d: split it", len(encoded), maxPDFBytes)
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil:
		return fmt.Errorf("a PDF is not in base64: %w", err)
	case !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")):
		return errors.New("a document is not a PDF")
	case pdfEncrypted.Match(data):
		return errors.New("a PDF is encrypted: save it without a password")
	case len(pdfPage.FindAllIndex(data, maxPDFPages+1)) > maxPDFPages:
		return fmt.Errorf("a PDF has over %d pages, the most that the API allows: split it", maxPDFPages)
	}
	return nil
}
