package tenontest

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"regexp"

	"github.com/tidwall/gjson"
	"golang.org/x/image/webp"
)

const (
	maxImageBytes = 10 << 20 // as base64
	maxPDFBytes   = 32 << 20
	maxSide       = 8000 // pixels
	manyImages    = 20   // beyond this many in a request, the limit is maxSideMany
	maxSideMany   = 2000

	// Rough costs, for the estimate of usage.
	pixelsPerToken = 750
	maxImageTokens = 1600 // Larger images are scaled down.
	tokensPerPage  = 1500
)

// media sums up the images and PDFs in a block.
type media struct {
	images, pages int
	longestSide   int
	file          bool // something comes from the Files API
}

var imageFormats = map[string]func(io.Reader) (image.Config, error){
	"image/jpeg": jpeg.DecodeConfig,
	"image/png":  png.DecodeConfig,
	"image/gif":  gif.DecodeConfig,
	"image/webp": webp.DecodeConfig,
}

func (b *block) examineImage(source gjson.Result) string {
	b.media.images++
	switch typ := source.Get("type").Str; typ {
	case "url", "file":
		b.media.file = b.media.file || typ == "file"
		return ""
	case "base64":
	default:
		return ".image.source" + badTag(typ, "base64", "file", "url")
	}
	const path = ".image.source.base64"
	mediaType, encoded := source.Get("media_type").Str, source.Get("data").Str
	decodeConfig := imageFormats[mediaType]
	if decodeConfig == nil {
		return path + ".media_type: Input should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'"
	}
	if len(encoded) > maxImageBytes {
		return fmt.Sprintf("%s: image exceeds %d MB maximum: %d bytes > %d bytes", path, maxImageBytes>>20, len(encoded), maxImageBytes)
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return path + ": invalid base64 data"
	}
	if actual := http.DetectContentType(data); actual != mediaType && imageFormats[actual] != nil {
		return fmt.Sprintf("%s: The image was specified using the %s media type, but the image appears to be a %s image", path, mediaType, actual)
	}
	config, err := decodeConfig(bytes.NewReader(data))
	if err != nil {
		return path + ".data: Could not process image"
	}
	b.media.longestSide = max(b.media.longestSide, config.Width, config.Height)
	if b.media.longestSide > maxSide {
		return fmt.Sprintf("%s.data: At least one of the image dimensions exceed max allowed size: %d pixels", path, maxSide)
	}
	b.tokens += min(config.Width*config.Height/pixelsPerToken, maxImageTokens) - estimate(len(encoded))
	return ""
}

// Without a PDF reader these see only what is outside compressed streams.
var (
	pdfPage      = regexp.MustCompile(`/Type\s*/Page\b`)
	pdfEncrypted = regexp.MustCompile(`/Encrypt\s+\d+\s+\d+\s+R`)
)

func (b *block) examineDocument(source gjson.Result) string {
	mediaType, encoded := source.Get("media_type").Str, source.Get("data").Str
	switch typ := source.Get("type").Str; typ {
	case "url", "file":
		b.media.file = b.media.file || typ == "file"
		return ""
	case "content":
		return b.examineAll(source.Get("content"), "content", ".document.source.content.content")
	case "text":
		if mediaType != "text/plain" {
			return ".document.source.text.media_type: Input should be 'text/plain'"
		}
		return ""
	case "base64":
	default:
		return ".document.source" + badTag(typ, "base64", "content", "file", "text", "url")
	}
	const path = ".document.source.base64"
	data, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case mediaType != "application/pdf":
		return path + ".media_type: Input should be 'application/pdf'"
	case err != nil:
		return path + ": invalid base64 data"
	case len(data) > maxPDFBytes:
		return fmt.Sprintf("%s.data: PDF exceeds %d MB maximum", path, maxPDFBytes>>20)
	case !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")):
		return path + ".data: The PDF specified was not valid."
	case pdfEncrypted.Match(data):
		return path + ".data: The PDF specified is password protected."
	}
	pages := max(1, len(pdfPage.FindAllIndex(data, -1)))
	b.media.pages += pages
	b.tokens += pages*tokensPerPage - estimate(len(encoded))
	return ""
}

// checkMedia applies the limits on a request's images and pages taken together.
func (p *prompt) checkMedia() *apiError {
	limit := 600
	if p.model.window == 200_000 {
		limit = 100
	}
	images, pages := 0, 0
	var large placed
	for _, b := range p.history[p.live:] {
		images, pages = images+b.media.images, pages+b.media.pages
		if large.block == nil && b.media.longestSide > maxSideMany {
			large = b
		}
		if b.media.file && !p.current() && !p.hasBeta("files-api-2025-04-14") {
			return invalid("%s%s", b.path(), badTag("file", "base64", "url"))
		}
	}
	switch {
	case images > limit:
		return invalid("too much media: %d images > %d", images, limit)
	case pages > limit:
		return invalid("A maximum of %d PDF pages may be provided.", limit)
	case images > manyImages && large.block != nil:
		return invalid("%s: At least one of the image dimensions exceed max allowed size for many-image requests: %d pixels", large.path(), maxSideMany)
	}
	return nil
}
