package tenontest_test

import (
	"bytes"
	"errors"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tenontest"
)

// noise returns a square image that does not compress.
func noise(t *testing.T, side int, encode func(io.Writer, image.Image) error) string {
	t.Helper()
	img := image.NewGray(image.Rect(0, 0, side, side))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	var buf bytes.Buffer
	if err := encode(&buf, img); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func TestImageLimitsCountEveryTurn(t *testing.T) {
	srv := lenient(t, tenontest.Say("ok").Forever())
	wide := picture(2100, 8)
	history := []string{user(text("See."), wide), assistant(use("a")), user(with(result("a"), "content", list(text("x"), wide)))}
	for range 18 {
		history = append(history, assistant(text("Seen.")), user(picture(1, 1)))
	}
	accept(t, srv, request(history...))

	details := refusal(t, srv, request(append(history, user(picture(1, 1)))...), "image_dimensions_too_large")
	expect(t, details, "paths", `["messages.0.content.1","messages.2.content.0.content.1"]`)
	expect(t, details, "max_side_length_pixels", "2000")

	details = refusal(t, srv, request(user(wide, picture(1, 8001))), "image_dimensions_too_large")
	expect(t, details, "[paths,max_side_length_pixels]", `[["messages.0.content.1"],8000]`)
}

func TestImagesAreDecodedInFull(t *testing.T) {
	srv := lenient(t, tenontest.Say("ok").Forever())
	// These two have a header of one pixel, and the second is an animation with an empty frame.
	const still = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	const animated = "RIFF\x1e\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00ANMF\x00\x00\x00\x00"
	for _, c := range []struct{ mediaType, data string }{
		{"image/png", noise(t, 64, png.Encode)},
		{"image/jpeg", noise(t, 64, func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) })},
		{"image/gif", noise(t, 64, func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) })},
		{"image/webp", still},
		{"image/webp", animated},
	} {
		whole, cut := attachment("image", c.mediaType, c.data), attachment("image", c.mediaType, c.data[:len(c.data)*4/5])
		accept(t, srv, request(user(whole)))
		details := refusal(t, srv, answered("content", list(cut, whole, pdf("hello"))), "media_processing_failed")
		expect(t, details, "paths", `["messages.2.content.0.content.0","messages.2.content.0.content.2"]`)
	}
	const headerLength = 33
	data := noise(t, 64, png.Encode)
	header, pixels := data[:headerLength], data[headerLength:]
	refusal(t, srv, request(user(attachment("image", "image/png", header))), "media_processing_failed")

	// The image that MCP's reference server returns has such a fault.
	const badProfile = "\x00\x00\x00\x01iCCPx\x00\x00\x00\x00"
	accept(t, srv, request(user(attachment("image", "image/png", header+badProfile+pixels))))
}

// heavyImage is a valid PNG of 4.6 MB, which is over 6 MB in base64.
func heavyImage(t *testing.T) string {
	t.Helper()
	data := noise(t, 2150, png.Encode)
	if len(data) < 4_600_000 {
		t.Fatalf("the image has only %d bytes", len(data))
	}
	return attachment("image", "image/png", data)
}

func TestHeavyImageIsAccepted(t *testing.T) {
	accept(t, tenontest.NewServer(t, tenontest.Say("ok")), request(user(heavyImage(t))))
}

func TestScriptedErrorCodes(t *testing.T) {
	bothWays(t, func(t *testing.T, stream bool) {
		for _, c := range []struct {
			turn tenontest.Turn
			want string
		}{
			{tenontest.Fail(400, "No.").ErrorCode("media_download_failed", "messages.0.content.1"), `{"error_code":"media_download_failed","paths":["messages.0.content.1"]}`},
			{tenontest.Fail(503, "Later.").ErrorCode("storage_not_ready"), `{"error_code":"storage_not_ready"}`},
			{tenontest.Say("Half").Error("overloaded_error").ErrorCode("compaction_unavailable"), `{"error_code":"compaction_unavailable"}`},
		} {
			_, err := ask(t, tenontest.NewServer(t, c.turn), stream)
			failed, ok := errors.AsType[*anthropic.Error](err)
			if !ok || string(failed.ErrorCode()) != gjson.Get(c.want, "error_code").Str {
				t.Fatalf("got %v, want %s", err, c.want)
			}
			expect(t, gjson.Parse(failed.RawJSON()), "error.details", c.want)
		}
	})
}
