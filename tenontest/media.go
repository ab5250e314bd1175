package tenontest

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/image/webp"
)

const (
	maxPDFBytes = 32 << 20
	maxSide     = 8000 // pixels
	manyImages  = 20   // beyond this many in a request, the limit is maxSideMany
	maxSideMany = 2000

	// Rough costs, for the estimate of usage.
	pixelsPerToken = 750
	maxImageTokens = 1600 // Larger images are scaled down.
	tokensPerPage  = 1500
)

// An attachment is an image or a document, with what the request's limits need to know of it.
type attachment struct {
	typ        string // "image" or "document"
	source     string // "base64", "url", "file" and so on
	trail      string // leads to it from the block that holds it, as an error's message spells it
	bytes      int    // of an image, as base64
	side       int    // an image's longest, in pixels
	pages      int
	unreadable string // why its content cannot be processed
}

func (b *block) attach(typ string, source gjson.Result, trail string) *attachment {
	a := &attachment{typ: typ, source: source.Get("type").Str, trail: trail}
	b.media = append(b.media, a)
	return a
}

func (b *block) hasImage() bool {
	return slices.ContainsFunc(b.media, func(a *attachment) bool { return a.typ == "image" })
}

type imageFormat struct {
	header func(io.Reader) (image.Config, error)
	pixels func(io.Reader) (image.Image, error)
}

var imageFormats = map[string]*imageFormat{
	"image/jpeg": {jpeg.DecodeConfig, jpeg.Decode},
	"image/png":  {png.DecodeConfig, png.Decode},
	"image/gif":  {gif.DecodeConfig, gif.Decode},
	"image/webp": {webp.DecodeConfig, webp.Decode},
}

// measure returns the size of an image, and whether all of it can be decoded.
func (f *imageFormat) measure(data []byte) (image.Config, bool) {
	data = withoutPNGExtras(data)
	config, err := f.header(bytes.NewReader(data))
	switch {
	case err != nil:
		return config, false
	case max(config.Width, config.Height) > maxSide:
		return config, true // It is refused for its size, and could take gigabytes to decode.
	case isAnimatedWebP(data):
		// The API reads the first frame. Go cannot, so a file of its stated length passes.
		return config, int64(binary.LittleEndian.Uint32(data[4:]))+8 <= int64(len(data))
	}
	_, err = f.pixels(bytes.NewReader(data))
	return config, err == nil
}

// withoutPNGExtras leaves the optional chunks, such as a color profile, out of a
// PNG. Go refuses an image for a bad checksum in one, which the API is not known to do.
func withoutPNGExtras(data []byte) []byte {
	const signature = "\x89PNG\r\n\x1a\n"
	const framing, optional = 12, 0x20 // A chunk has a length, a type and a checksum.
	rest, isPNG := bytes.CutPrefix(data, []byte(signature))
	if !isPNG {
		return data
	}
	kept := []byte(signature)
	for len(rest) >= framing {
		size := min(framing+int64(binary.BigEndian.Uint32(rest)), int64(len(rest)))
		if rest[4]&optional == 0 {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return kept
}

func isAnimatedWebP(data []byte) bool {
	const flags, animation = 20, 1 << 1
	return len(data) > flags && string(data[8:16]) == "WEBPVP8X" && data[flags]&animation != 0
}

func (b *block) examineImage(source gjson.Result, trail string) string {
	a := b.attach("image", source, trail)
	switch a.source {
	case "url", "file":
		return ""
	case "base64":
	default:
		return ".image.source" + badTag(a.source, "base64", "file", "url")
	}
	const path = ".image.source.base64"
	mediaType, encoded := source.Get("media_type").Str, source.Get("data").Str
	format := imageFormats[mediaType]
	if format == nil {
		return path + ".media_type: Input should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'"
	}
	a.bytes = len(encoded)
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return path + ": invalid base64 data"
	}
	if actual := http.DetectContentType(data); actual != mediaType && imageFormats[actual] != nil {
		return fmt.Sprintf("%s: The image was specified using the %s media type, but the image appears to be a %s image", path, mediaType, actual)
	}
	config, whole := format.measure(data)
	if !whole {
		a.unreadable = "Could not process image"
		return ""
	}
	a.side = max(config.Width, config.Height)
	b.tokens += min(config.Width*config.Height/pixelsPerToken, maxImageTokens) - estimate(len(encoded))
	return ""
}

// Without a PDF reader these see only what is outside compressed streams.
var (
	pdfPage      = regexp.MustCompile(`/Type\s*/Page\b`)
	pdfEncrypted = regexp.MustCompile(`/Encrypt\s+\d+\s+\d+\s+R`)
)

func (b *block) examineDocument(source gjson.Result, trail string) string {
	a := b.attach("document", source, trail)
	mediaType, encoded := source.Get("media_type").Str, source.Get("data").Str
	switch a.source {
	case "url", "file":
		return ""
	case "content":
		return b.examineAll(source.Get("content"), "content", trail, ".document.source.content.content")
	case "text":
		if mediaType != "text/plain" {
			return ".document.source.text.media_type: Input should be 'text/plain'"
		}
		return ""
	case "base64":
	default:
		return ".document.source" + badTag(a.source, "base64", "content", "file", "text", "url")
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
		a.unreadable = "The PDF specified was not valid."
	case pdfEncrypted.Match(data):
		a.unreadable = "The PDF specified is password protected."
	}
	a.pages = max(1, len(pdfPage.FindAllIndex(data, -1)))
	b.tokens += a.pages*tokensPerPage - estimate(len(encoded))
	return ""
}

// A placedAttachment knows which block of the request holds it.
type placedAttachment struct {
	*attachment
	holder placed
}

// untagged takes the names of types out of a trail.
var untagged = strings.NewReplacer(".tool_result", "", ".search_result", "", ".document.source.content", ".source")

// path is the attachment's place as error.details.paths gives it.
func (a placedAttachment) path() string { return a.holder.path() + untagged.Replace(a.trail) }

// sourcePath is the place of its source as an error's message gives it.
func (a placedAttachment) sourcePath() string {
	return a.holder.path() + a.trail + "." + a.typ + ".source"
}

// checkMedia applies the limits on a request's images and documents, of all turns together.
func (p *prompt) checkMedia() *apiError {
	var all []placedAttachment
	for _, b := range p.history[p.live:] {
		for _, a := range b.media {
			all = append(all, placedAttachment{a, b})
		}
	}
	images, pages := 0, 0
	for _, a := range all {
		if err := p.checkSource(a); err != nil {
			return err
		}
		if a.typ == "image" {
			images++
		}
		pages += a.pages
	}
	limit := 600
	if p.model.window == 200_000 {
		limit = 100
	}
	switch {
	case images > limit:
		return invalid("too much media: %d images > %d", images, limit)
	case pages > limit:
		return invalid("A maximum of %d PDF pages may be provided.", limit)
	}
	if err := blame(all, mediaUnreadable, func(a placedAttachment) string { return a.unreadable }); err != nil {
		return err
	}
	if p.platform.partner {
		return checkSides(all, len(all) > manyImages)
	}
	return checkSides(all, images > manyImages)
}

func (p *prompt) checkSource(a placedAttachment) *apiError {
	limit := p.platform.maxImage
	switch {
	case a.source == "file" && !p.current() && !p.hasBeta("files-api-2025-04-14"):
		return invalid("%s%s", a.holder.path(), badTag("file", "base64", "url"))
	case p.platform.partner && (a.source == "url" || a.source == "file"):
		return invalid("%s: %s sources are not supported on %s", a.sourcePath(), a.source, p.platform.name)
	case a.bytes > limit:
		return invalid("%s.base64: image exceeds %d MB maximum: %d bytes > %d bytes", a.sourcePath(), limit>>20, a.bytes, limit)
	}
	return nil
}

func checkSides(all []placedAttachment, many bool) *apiError {
	limit, scope := maxSide, ""
	if many {
		limit, scope = maxSideMany, " for many-image requests"
	}
	err := blame(all, imageTooLarge, func(a placedAttachment) string {
		if a.side <= limit {
			return ""
		}
		return fmt.Sprintf("At least one of the image dimensions exceed max allowed size%s: %d pixels", scope, limit)
	})
	if err != nil {
		err.maxSide = limit
	}
	return err
}

// blame returns an error that describes the first attachment with a problem and
// lists the paths of all that have one, or nil if none has.
func blame(all []placedAttachment, code string, problem func(placedAttachment) string) (err *apiError) {
	for _, a := range all {
		words := problem(a)
		if words == "" {
			continue
		}
		if err == nil {
			err = coded(code, "%s.base64.data: %s", a.sourcePath(), words)
		}
		err.paths = append(err.paths, a.path())
	}
	return err
}
