package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/color"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// ErrLocked is the error for a PDF whose author forbids annotations.
var ErrLocked = errors.New("the PDF's security settings forbid comments: ask for a copy that allows them")

// An Annotation is a comment on a page: a Highlight if it has areas, and otherwise a note (Text).
type Annotation struct {
	Page  int    // from 1
	Areas []Rect // to highlight
	Near  Rect   // what a note is about; the zero Rect is the top of the page

	Number int // drawn in the margin, or on the note
	Color  color.RGBA

	Name                      string // unique on its page
	Author, Subject, Contents string
	Time                      time.Time
}

// Annotate returns a PDF with more annotations. They are added as an incremental
// update, so the result starts with data, byte for byte, from its header on.
func Annotate(ctx context.Context, data []byte, annotations []Annotation) ([]byte, error) {
	if len(annotations) == 0 {
		return data, nil
	}
	return withDocument(ctx, data, func(doc *document) ([]byte, error) {
		allowed, err := doc.lib.FPDF_GetDocUserPermissions(&requests.FPDF_GetDocUserPermissions{Document: doc.ref})
		if err != nil {
			return nil, err
		}
		if !allowed.AddOrModifyTextAnnotations {
			return nil, ErrLocked
		}
		margins := map[int]*margin{}
		for _, a := range annotations {
			if a.Page < 1 || a.Page > doc.pages {
				return nil, fmt.Errorf("there is no page %d: the PDF has pages 1 to %d", a.Page, doc.pages)
			}
			if margins[a.Page] == nil {
				margins[a.Page] = new(margin)
			}
			if err := errors.Join(ctx.Err(), doc.annotate(a, margins[a.Page])); err != nil {
				return nil, fmt.Errorf("marking page %d: %w", a.Page, err)
			}
		}
		saved, err := doc.lib.FPDF_SaveAsCopy(&requests.FPDF_SaveAsCopy{Document: doc.ref, Flags: requests.SaveFlagIncremental})
		if err != nil {
			return nil, fmt.Errorf("writing the PDF: %w", err)
		}
		return mendXRefStream(*saved.FileBytes), nil
	})
}

var unendedStream = regexp.MustCompile(`endstream(\s+startxref\s+(\d+)\s+%%EOF\s*)$`)

// mendXRefStream completes the cross-reference stream that ends an update, if it has one.
// PDFium writes it with no type and no endobj, which strict readers take for damage.
// Nothing points past its start, so no offset changes.
func mendXRefStream(data []byte) []byte {
	end := unendedStream.FindSubmatch(data[max(0, len(data)-100):])
	if end == nil {
		return data
	}
	start, err := strconv.Atoi(string(end[2]))
	stop := len(data) - len(end[1])
	if err != nil || start >= stop {
		return data
	}
	object := data[start:stop]
	if dictionary, _, _ := bytes.Cut(object, []byte("stream")); !bytes.Contains(dictionary, []byte("/XRef")) {
		object = bytes.Replace(object, []byte("<<"), []byte("<</Type/XRef"), 1)
	}
	return slices.Concat(data[:start], object, []byte("\r\nendobj"), end[1])
}

func (d *document) annotate(a Annotation, m *margin) error {
	page := d.page(a.Page - 1)
	v, err := d.view(page)
	if err != nil {
		return err
	}
	subtype, flags, draw := enums.FPDF_ANNOT_SUBTYPE_HIGHLIGHT, enums.FPDF_ANNOT_FLAG_PRINT, drawHighlight
	if len(a.Areas) == 0 {
		// Readers keep a note upright whatever its flags say, except those that go by them.
		subtype, flags, draw = enums.FPDF_ANNOT_SUBTYPE_TEXT, flags|enums.FPDF_ANNOT_FLAG_NOROTATE, drawNote
	}
	look, err := draw(a, v, m)
	if err != nil {
		return err
	}
	created, err := d.lib.FPDFPage_CreateAnnot(&requests.FPDFPage_CreateAnnot{Page: page, Subtype: subtype})
	if err != nil {
		return err
	}
	ref := created.Annotation
	return errors.Join(
		failure(d.lib.FPDFAnnot_SetFlags(&requests.FPDFAnnot_SetFlags{Annotation: ref, Flags: flags})),
		d.describe(ref, a),
		d.show(ref, a.Color, look),
		failure(d.lib.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: ref})),
	)
}

func (d *document) describe(ref references.FPDF_ANNOTATION, a Annotation) (failed error) {
	date := a.Time.UTC().Format("D:20060102150405Z")
	for _, entry := range [][2]string{
		{"NM", a.Name}, {"T", a.Author}, {"Subj", a.Subject}, {"CreationDate", date}, {"M", date},
		{"Contents", strings.ReplaceAll(a.Contents, "\n", "\r")}, // which is how a PDF ends a paragraph
	} {
		_, err := d.lib.FPDFAnnot_SetStringValue(&requests.FPDFAnnot_SetStringValue{Annotation: ref, Key: entry[0], Value: entry[1]})
		failed = errors.Join(failed, err)
	}
	return failed
}

// show sets an annotation's place and appearance. PDFium needs the appearance to come last.
func (d *document) show(ref references.FPDF_ANNOTATION, c color.RGBA, look appearance) (failed error) {
	for _, quad := range look.quads {
		_, err := d.lib.FPDFAnnot_AppendAttachmentPoints(&requests.FPDFAnnot_AppendAttachmentPoints{Annotation: ref, AttachmentPoints: quad})
		failed = errors.Join(failed, err)
	}
	rect := structs.FPDF_FS_RECTF{Left: look.rect.left, Bottom: look.rect.top, Right: look.rect.right, Top: look.rect.bottom}
	return errors.Join(
		failed,
		failure(d.lib.FPDFAnnot_SetRect(&requests.FPDFAnnot_SetRect{Annotation: ref, Rect: rect})),
		failure(d.lib.FPDFAnnot_SetColor(&requests.FPDFAnnot_SetColor{Annotation: ref, R: uint(c.R), G: uint(c.G), B: uint(c.B), A: look.opacity})),
		failure(d.lib.FPDFAnnot_SetAP(&requests.FPDFAnnot_SetAP{Annotation: ref, Value: &look.stream})),
	)
}

func failure[T any](_ T, err error) error { return err }
