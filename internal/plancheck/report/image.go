package report

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // This and the other blank imports are formats that a picture may have.
	"image/jpeg"
	"image/png"
	"io"
	"io/fs"

	_ "golang.org/x/image/bmp"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/textfile"
)

const (
	maxImageSide     = 1568       // pixels; the Claude API shrinks anything larger
	maxPNGBytes      = 512 << 10  // past this a picture is a photograph, which JPEG suits better
	maxPictureSide   = 1 << 15    // pixels; shrinking takes memory in proportion to the height
	maxPicturePixels = 64_000_000 // a small file may declare a picture that would fill the memory
)

// Why a picture cannot be drawn.
var (
	errPictureFormat  = errors.New("it is not PNG, JPEG, GIF, BMP, TIFF or WebP")
	errPictureDamaged = errors.New("it is missing or damaged")
	errPictureHuge    = errors.New("it has too many pixels")
	errPictureLinked  = errors.New("it is a link to another file")
)

// Image returns the image of the [Figure] or [Scan] that is d.Passages[passage],
// at a size that Claude accepts.
func (d *Document) Image(ctx context.Context, passage int) (pdf.Image, error) {
	if passage < 0 || passage >= len(d.Passages) {
		return pdf.Image{}, fmt.Errorf("%s has no passage %d", d.Name, passage)
	}
	if f := d.FileOf(passage); f.Document != d {
		return f.Image(ctx, passage-f.First)
	}
	p := d.Passages[passage]
	switch {
	case p.Kind == Scan:
		return pdf.Render(ctx, d.file, p.Page)
	case p.Kind != Figure:
		return pdf.Image{}, fmt.Errorf("%s, %s: the passage is text, and has no image", d.Name, p.Place())
	case d.Format == PDF:
		return pdf.RenderArea(ctx, d.file, p.Page, p.Area)
	}
	drawn, err := d.drawPicture(p)
	if err != nil {
		return pdf.Image{}, fmt.Errorf("%s, %s: the picture cannot be drawn: %w", d.Name, p.Place(), err)
	}
	return drawn, nil
}

func (d *Document) drawPicture(p Passage) (pdf.Image, error) {
	data, err := d.pictureFile(p.Picture)
	if err != nil {
		return pdf.Image{}, err
	}
	if err := checkPicture(bytes.NewReader(data)); err != nil {
		return pdf.Image{}, err
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return pdf.Image{}, err
	}
	return encode(shrink(picture, crop(picture.Bounds(), p.Area)))
}

// pictureFile returns the bytes that a passage's Picture names.
func (d *Document) pictureFile(name string) ([]byte, error) {
	if d.Format == Markdown {
		return findDataURI(d.file, name)
	}
	archive, err := zip.NewReader(bytes.NewReader(d.file), int64(len(d.file)))
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(archive, name)
}

// isImage reports whether a file is an image. Scanners often write TIFF, which
// textfile does not know.
func isImage(data []byte) bool {
	_, _, err := image.DecodeConfig(bytes.NewReader(data))
	return err == nil || textfile.IsImage(data)
}

// checkPicture reads the start of a picture, and says why it cannot be drawn.
func checkPicture(r io.Reader) error {
	config, _, err := image.DecodeConfig(r)
	switch {
	case errors.Is(err, image.ErrFormat):
		return errPictureFormat
	case err != nil || config.Width < 1 || config.Height < 1:
		return errPictureDamaged
	case config.Width > maxPicturePixels/config.Height || max(config.Width, config.Height) > maxPictureSide:
		return errPictureHuge
	}
	return nil
}

// crop returns the pixels of an area, or all of them if the area is empty.
func crop(whole image.Rectangle, area pdf.Rect) image.Rectangle {
	w, h := float64(whole.Dx()), float64(whole.Dy())
	part := image.Rect(int(area.X*w), int(area.Y*h), int((area.X+area.W)*w), int((area.Y+area.H)*h))
	part = part.Add(whole.Min).Intersect(whole)
	if part.Empty() {
		return whole
	}
	return part
}

// shrink draws part of a picture on white, at no more than maxImageSide pixels a side.
func shrink(picture image.Image, part image.Rectangle) *image.RGBA {
	size := part.Size()
	if longer := max(size.X, size.Y); longer > maxImageSide {
		size = image.Pt(max(1, size.X*maxImageSide/longer), max(1, size.Y*maxImageSide/longer))
	}
	canvas := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(canvas, canvas.Rect, picture, part, draw.Over, nil)
	return canvas
}

func encode(picture *image.RGBA) (pdf.Image, error) {
	var buf bytes.Buffer
	mediaType := "image/png"
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&buf, picture)
	if err == nil && buf.Len() > maxPNGBytes {
		buf.Reset()
		mediaType = "image/jpeg"
		err = jpeg.Encode(&buf, picture, &jpeg.Options{Quality: 85})
	}
	if err != nil {
		return pdf.Image{}, err
	}
	return pdf.Image{Data: buf.Bytes(), MediaType: mediaType, Width: picture.Rect.Dx(), Height: picture.Rect.Dy()}, nil
}
