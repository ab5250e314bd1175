// Package media knows which images and documents the API takes. Whatever enters a
// history is sent with every later request, so one block that the API refuses would
// make them all fail.
package media

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"iter"
	"regexp"

	"github.com/tenon/tenon/internal/content"
)

// These hold wherever the model runs. See [Limits] for those that vary.
const (
	maxImageBytes = 10 << 20 // in base64
	maxImageSide  = 8000
	maxPDFBytes   = 32 << 20 // in base64
	maxPDFPages   = 600
)

// Check reports the first block that the API would refuse from a user or a tool,
// whatever else the request holds.
func Check(blocks []content.Block) error {
	for _, b := range blocks {
		if b.IsPlain() {
			continue
		}
		if err := checkKind(b); err != nil {
			return err
		}
		for file := range files(b) {
			if err := checkFile(file); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkKind(b content.Block) error {
	switch kind := b.Type(); {
	case kind == "tool_use", kind == "tool_result", b.IsThinking():
		return fmt.Errorf("a %s block cannot be added by hand", kind)
	case kind == "text" && b.Get("citations.0").Exists():
		return errors.New("only the model's text can have citations")
	case b.Get("cache_control").IsObject():
		return errors.New("a block cannot have cache_control: the API allows four, and the agent places them")
	case kind == "search_result" && !b.Get("content.0").Exists():
		return errors.New("a search result has no text")
	}
	return nil
}

// Holds reports whether b is an image or a document.
func Holds(b content.Block) bool {
	kind := b.Type()
	return kind == "image" || kind == "document"
}

// files returns b if it is an image or a document, and then any images inside it.
func files(b content.Block) iter.Seq[content.Block] {
	return func(yield func(content.Block) bool) {
		if !Holds(b) || !yield(b) || b.Get("source.type").Str != "content" {
			return
		}
		for _, inner := range b.Get("source.content").Array() {
			if inner.Get("type").Str == "image" && !yield(content.Raw([]byte(inner.Raw))) {
				return
			}
		}
	}
}

func checkFile(b content.Block) error {
	source := b.Get("source")
	switch {
	case source.Get("type").Str != "base64":
		return nil
	case b.Type() == "image":
		return checkImage(source.Get("media_type").Str, source.Get("data").Str)
	}
	return checkPDF(source.Get("data").Str)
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
	case countPages(data) > maxPDFPages:
		return fmt.Errorf("a PDF has over %d pages, the most that the API allows: split it", maxPDFPages)
	case bytes.LastIndex(data, []byte("%%EOF")) <= bytes.LastIndex(data, []byte("endobj")):
		return errors.New("a PDF is cut short: download or save it again")
	}
	return nil
}

// countPages stops once there are too many.
func countPages(pdf []byte) int { return len(pdfPage.FindAllIndex(pdf, maxPDFPages+1)) }
