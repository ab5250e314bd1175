package media

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	_ "image/png"
	"net/http"
	"slices"

	_ "golang.org/x/image/webp"
)

func checkImage(mediaType, encoded string) error {
	if len(encoded) > maxImageBytes {
		return imageTooLarge(len(encoded), maxImageBytes)
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("an image is not in base64: %w", err)
	}
	found := http.DetectContentType(data)
	if !slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/webp"}, found) {
		return fmt.Errorf("an image is %s, and the API takes JPEG, PNG, GIF and WebP", found)
	}
	size, err := sizeOf(data)
	switch {
	case err != nil:
		return fmt.Errorf("an image is damaged: %w", err)
	case mediaType != found:
		return fmt.Errorf("an image is labelled %s but is %s", mediaType, found)
	case max(size.X, size.Y) > maxImageSide:
		return fmt.Errorf("an image is %d by %d pixels and the API allows %d a side: scale it down", size.X, size.Y, maxImageSide)
	case min(size.X, size.Y) == 0:
		return errors.New("an image is damaged: it has no pixels")
	}
	if err := decode(data); err != nil {
		return fmt.Errorf("an image is damaged: %w", err)
	}
	return nil
}

func imageTooLarge(size, limit int) error {
	return fmt.Errorf("an image takes %d bytes in base64 and the API allows %d: scale it down", size, limit)
}

// sizeOf reads only the header.
func sizeOf(data []byte) (image.Point, error) {
	if isExtendedWebP(data) { // its canvas counts, and the decoder knows no animation
		width := binary.LittleEndian.Uint32(data[24:]) & 0xffffff
		height := binary.LittleEndian.Uint32(data[26:]) >> 8
		return image.Pt(int(width)+1, int(height)+1), nil
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	return image.Pt(config.Width, config.Height), err
}

func isExtendedWebP(data []byte) bool { return len(data) >= 30 && string(data[8:16]) == "WEBPVP8X" }

// decoding bounds the images that are decoded at once, as the largest takes 512 MB.
var decoding = make(chan struct{}, 2)

// decode reports whether the pixels are all there. What Go's decoders do not support
// is left for the API to judge.
func decode(data []byte) error {
	const animated = 1 << 1
	if isExtendedWebP(data) && data[20]&animated != 0 {
		declared := int64(binary.LittleEndian.Uint32(data[4:])) + 8
		if int64(len(data)) < declared || !bytes.Contains(data, []byte("ANMF")) { // the name of a frame
			return errors.New("it is cut short")
		}
		return nil
	}
	if bytes.HasPrefix(data, pngSignature) {
		data = withoutOptionalChunks(data)
	}
	decoding <- struct{}{}
	defer func() { <-decoding }()
	_, _, err := image.Decode(bytes.NewReader(data))
	if _, unsupported := errors.AsType[jpeg.UnsupportedError](err); unsupported && hasWholeScan(data) {
		return nil
	}
	return err
}

// hasWholeScan reports whether a JPEG has the marker that starts its pixels, and then its last.
func hasWholeScan(data []byte) bool {
	_, scan, found := bytes.Cut(data, []byte{0xff, 0xda})
	return found && bytes.Contains(scan, []byte{0xff, 0xd9})
}

var pngSignature = []byte("\x89PNG\r\n\x1a\n")

// withoutOptionalChunks returns a PNG with only what its pixels need. Go's decoder
// refuses a bad checksum in any chunk, where most others pass over an optional one.
func withoutOptionalChunks(png []byte) []byte {
	const frame = 12 // a chunk's length, type and checksum
	kept, rest := slices.Clone(pngSignature), png[len(pngSignature):]
	for len(rest) >= frame {
		size := int(min(int64(binary.BigEndian.Uint32(rest))+frame, int64(len(rest))))
		if isOptional := rest[4] >= 'a'; !isOptional {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return kept
}
