package pdf

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	imageSide   = 1568      // Claude takes an image of this size however many a request holds
	maxZoom     = 3         // of an area, against the same area in the image of its page
	maxPNGBytes = 512 << 10 // a larger page is a photograph or a scan, which suits JPEG
)

// An Image is a picture of a page.
type Image struct {
	Data          []byte
	MediaType     string // "image/png" or "image/jpeg"
	Width, Height int
}

// Render draws a page, counted from 1, at 1568 pixels on its longer side.
// The image is within the Claude API's limits.
func Render(ctx context.Context, data []byte, page int) (Image, error) {
	return RenderArea(ctx, data, page, WholePage)
}

// WholePage is the area of a whole page.
var WholePage = Rect{W: 1, H: 1}

// RenderArea is [Render] for part of a page, which it enlarges up to three times.
func RenderArea(ctx context.Context, data []byte, page int, area Rect) (Image, error) {
	return withDocument(ctx, data, func(doc *document) (Image, error) {
		if page < 1 || page > doc.pages {
			return Image{}, fmt.Errorf("there is no page %d: the PDF has pages 1 to %d", page, doc.pages)
		}
		if err := doc.flatten(doc.page(page - 1)); err != nil {
			return Image{}, fmt.Errorf("%w (page %d: %w)", ErrDamaged, page, err)
		}
		request := &requests.RenderPageInPixels{
			Page: doc.page(page - 1), Width: imageSide, Height: imageSide,
			RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT,
		}
		if area != WholePage {
			v, err := doc.view(request.Page)
			if err != nil {
				return Image{}, fmt.Errorf("%w (page %d: %w)", ErrDamaged, page, err)
			}
			crop := &requests.RenderPageCrop{X: area.X * v.width, Y: area.Y * v.height, Width: area.W * v.width, Height: area.H * v.height}
			enlarged := maxZoom * imageSide * max(crop.Width, crop.Height) / max(v.width, v.height)
			side := min(imageSide, int(enlarged)+1)
			request.Crop, request.Width, request.Height = crop, side, side
		}
		drawn, err := doc.lib.RenderPageInPixels(request)
		if err != nil {
			return Image{}, fmt.Errorf("%w (page %d: %w)", ErrDamaged, page, err)
		}
		defer drawn.Cleanup()

		picture := drawn.Result.RenderedImage
		if drawn.Result.HasTransparency {
			picture = onWhite(picture)
		}
		var buf bytes.Buffer
		mediaType := "image/png"
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&buf, picture)
		if err == nil && buf.Len() > maxPNGBytes {
			buf.Reset()
			mediaType = "image/jpeg"
			err = jpeg.Encode(&buf, picture, &jpeg.Options{Quality: 85})
		}
		if err != nil {
			return Image{}, fmt.Errorf("encoding page %d: %w", page, err)
		}
		return Image{Data: buf.Bytes(), MediaType: mediaType, Width: drawn.Result.Width, Height: drawn.Result.Height}, nil
	})
}

// onWhite puts paper behind a page, which PDFium leaves transparent if the page
// uses transparency anywhere.
func onWhite(page image.Image) image.Image {
	paper := image.NewRGBA(page.Bounds())
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	if rgba, ok := page.(*image.RGBA); ok { // PDFium's colours are not premultiplied
		page = &image.NRGBA{Pix: rgba.Pix, Stride: rgba.Stride, Rect: rgba.Rect}
	}
	draw.Draw(paper, paper.Rect, page, paper.Rect.Min, draw.Over)
	return paper
}
