package tenon_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func noise(side int) image.Image {
	img := image.NewGray(image.Rect(0, 0, side, side))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	return img
}

func encoded(img image.Image) []byte {
	var buf bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&buf, img)
	return buf.Bytes()
}

// shoot has a tool return each of the blocks in a turn of its own, and returns the errors among the results.
func shoot(t *testing.T, cfg tenon.Config, blocks ...tenon.Block) (r rig, refused []string) {
	next := 0
	cfg.Store = new(memoryStore)
	cfg.Limits = tenon.Limits{Turns: tenon.Unlimited, Repeats: tenon.Unlimited}
	cfg.Tools = []*tenon.Tool{tenon.Func("shoot", "Shoots.", func(context.Context, none) (tenon.Block, error) {
		next++
		return blocks[next-1], nil
	})}
	r = start(t, cfg, tt.Reply(tt.Call("shoot", "")).Times(len(blocks)), tt.Say("Done."))
	for i, c := range r.mustSend().Calls {
		if c.Result.IsError {
			refused = append(refused, fmt.Sprint(i+1, ": ", c.Result.Text()))
		}
	}
	return r.reload(cfg), refused
}

func TestMediaLimitsAreTheWholeRequests(t *testing.T) {
	wide, small := tenon.Image(pngOf(2100, 8)), tenon.Image(pngOf(8, 8))
	twenty := slices.Repeat([]tenon.Block{small}, 20)

	r, refused := shoot(t, tenon.Config{}, append([]tenon.Block{wide}, twenty...)...)
	equal(t, len(refused), 1)
	contains(t, refused[0], "21: ", "over 2000 pixels", "compact")
	contains(t, fmt.Sprint(r.Add(t.Context(), "Look.", small)), "over 2000 pixels")
	r.srv.Add(tt.Summary("Many images."), tt.Say("Seen."))
	must(t, r.Compact(t.Context(), ""))
	_, err := r.Send(t.Context(), "Look.", small)
	must(t, err)

	_, refused = shoot(t, tenon.Config{}, append(twenty, wide, small)...)
	equal(t, len(refused), 1)
	contains(t, refused[0], "21: ", "scale it down")

	r = start(t, tenon.Config{Model: "claude-haiku-4-5"}, tt.Say("Seen."))
	must(t, r.Add(t.Context(), "Look.", slices.Repeat(twenty, 5)...))
	contains(t, fmt.Sprint(r.Add(t.Context(), "Look.", small)), "101 images")
	r.mustSend()

	pages := tenon.PDF([]byte("%PDF-1.4\n" + strings.Repeat("1 0 obj <</Type /Page>> endobj\n", 301) + "%%EOF"))
	r = start(t, tenon.Config{})
	must(t, r.Add(t.Context(), "Read.", pages))
	contains(t, fmt.Sprint(r.Add(t.Context(), "Read.", pages)), "602 pages")
}

func TestOnlyWhatDecodesEntersTheHistory(t *testing.T) {
	var asJPEG, asGIF bytes.Buffer
	must(t, jpeg.Encode(&asJPEG, noise(64), nil))
	must(t, gif.Encode(&asGIF, noise(64), nil))
	asPNG := encoded(noise(64))
	r := start(t, tenon.Config{}, tt.Say("Seen."))
	for _, whole := range [][]byte{asPNG, asJPEG.Bytes(), asGIF.Bytes()} {
		half := tenon.Image(whole[:len(whole)/2])
		contains(t, fmt.Sprint(r.Add(t.Context(), "Look.", half)), "damaged")
		var inside tenon.Block
		data, _ := half.MarshalJSON()
		must(t, inside.UnmarshalJSON(fmt.Appendf(nil, `{"type":"document","source":{"type":"content","content":[%s]}}`, data)))
		contains(t, fmt.Sprint(r.Add(t.Context(), "Look.", inside)), "damaged")
		must(t, r.Add(t.Context(), "Look.", tenon.Image(whole)))
	}
	contains(t, fmt.Sprint(r.Add(t.Context(), "Read.", tenon.PDF([]byte("%PDF-1.4\n1 0 obj <<>> endobj\n2 0 o")))), "cut short")

	const afterHeader = 33
	badComment := slices.Concat(asPNG[:afterHeader], []byte("\x00\x00\x00\x03tEXta\x00b????"), asPNG[afterHeader:])
	must(t, r.Add(t.Context(), "Look.", tenon.Image(badComment), tenon.Image(encoded(noise(2150))))) // 4.6 MB
	r.mustSend()
}
