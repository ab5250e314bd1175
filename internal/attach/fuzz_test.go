package attach_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"net/http"
	"testing"

	"github.com/tenon/tenon/internal/attach"
)

// A file is refused, or gives a label with its name and a block of JSON. An image that Go can read is taken.
func FuzzBlocks(f *testing.F) {
	var asPNG, asJPEG, asGIF bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 2, 2))
	_, _, _ = png.Encode(&asPNG, picture), jpeg.Encode(&asJPEG, picture, nil), gif.Encode(&asGIF, picture, &gif.Options{NumColors: 2})
	for _, data := range []string{
		asPNG.String(), asJPEG.String(), asGIF.String(),
		"RIFF\x1a\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x01\x00\x00ANMF",
		"%PDF-1.4\n1 0 obj <</Type /Page>> endobj\n%%EOF", "\xff\xfea\x00\r\x00\n\x00", "\ufeffé\r\n",
	} {
		f.Add(`a "b":.txt`, []byte(data))
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && max(size.Width, size.Height) > 500 {
			t.Skip("it would only be slow")
		}
		blocks, err := attach.Blocks(name, data)
		if err != nil {
			decoded, format, bad := image.Decode(bytes.NewReader(data))
			isSigned := http.DetectContentType(data) == "image/"+format // the decoders ask less of a signature
			if bad == nil && isSigned && format != "webp" && !decoded.Bounds().Empty() {
				t.Fatal(err)
			}
			return
		}
		encoded, _ := blocks[1].MarshalJSON()
		if got, ok := attach.Name(blocks[0]); !ok || got != name || !json.Valid(encoded) {
			t.Fatalf("got %q and %s", got, encoded)
		}
	})
}
