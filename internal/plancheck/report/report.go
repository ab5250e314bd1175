// Package report reads an engineering report (PDF, DOCX, Markdown or text) into
// passages, and finds quotations in it.
package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/textfile"
)

// Limits on a report. Past one, [Read] fails at once with [ErrTooLarge].
const (
	MaxBytes         = 128 << 20
	MaxPages         = pdf.MaxPages
	MaxUnzippedBytes = 256 << 20 // all that a DOCX file holds
	MaxTextBytes     = 32 << 20  // about 10,000 pages
	MaxLines         = 1_000_000 // of Markdown or text; in any format, passages
)

// Why a report cannot be read. Test for them with [errors.Is]: the error that
// [Read] returns also names the file and the fix.
var (
	ErrEmpty       = errors.New("the report is empty")
	ErrEncrypted   = errors.New("the report is encrypted")
	ErrDamaged     = errors.New("the report is damaged")
	ErrTooLarge    = errors.New("the report is too large")
	ErrUnsupported = errors.New("the report's format is not supported")
)

const (
	supported = "save it as PDF, DOCX, Markdown or text"
	asScan    = "print or save it as PDF, and it will be read as a scan"
)

// A Format is a kind of file.
type Format string

// The formats that [Read] takes.
const (
	PDF      Format = "pdf"
	DOCX     Format = "docx"
	Markdown Format = "markdown"
	Text     Format = "text"
)

var extensions = map[string]Format{".pdf": PDF, ".docx": DOCX, ".md": Markdown, ".markdown": Markdown, ".txt": Text}

// HasKnownExtension reports whether a file's name marks it as a report, for
// picking the reports out of a folder.
func HasKnownExtension(name string) bool { return extensions[extension(name)] != "" }

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Read reads a report. The content tells PDF from DOCX from text; the name tells
// Markdown from text. The Document keeps data, which must not change afterwards.
// The same bytes always give the same passages and offsets.
func Read(ctx context.Context, name string, data []byte) (*Document, error) {
	b := &builder{doc: &Document{Name: name}}
	err := b.read(ctx, data)
	switch {
	case err != nil:
	case b.text.Len() > MaxTextBytes:
		err = tooLarge("its text", MaxTextBytes)
	case len(b.doc.Passages) > MaxLines:
		err = errTooManyLines
	case b.notes.unread != nil && !slices.ContainsFunc(b.doc.Passages, hasContent):
		err = fmt.Errorf("%w: it has no text, and its pictures or objects cannot be read; save it as PDF", ErrEmpty)
	case len(b.doc.Passages) == 0:
		err = fmt.Errorf("%w: it has no text", ErrEmpty)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	b.doc.Warnings = append(b.doc.Warnings, b.notes.warnings()...)
	return b.finish(), nil
}

func (b *builder) read(ctx context.Context, data []byte) error {
	ext := extension(b.doc.Name)
	starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	switch {
	case len(data) == 0:
		return fmt.Errorf("%w: the file has 0 bytes", ErrEmpty)
	case len(data) > MaxBytes:
		return tooLarge("a file", MaxBytes)
	case isImage(data):
		return fmt.Errorf("%w: this is an image; %s", ErrUnsupported, asScan)
	case starts("PK\x03\x04"):
		return b.readDOCX(ctx, data)
	case starts("\xd0\xcf\x11\xe0"):
		// Word wraps an encrypted DOCX in the container of its older format.
		if bytes.Contains(data, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00")) {
			return fmt.Errorf("%w: save a copy without a password", ErrEncrypted)
		}
		return fmt.Errorf("%w: this is an old Office file (.doc or .xls); %s", ErrUnsupported, supported)
	case starts("%PDF-") || ext == ".pdf":
		return b.readPDF(ctx, data)
	case starts(`{\rtf`):
		return fmt.Errorf("%w: this is an RTF file; %s", ErrUnsupported, supported)
	case ext == ".docx":
		return damaged("it does not start like a DOCX file")
	case slices.Contains(notText, ext):
		return fmt.Errorf("%w: %s files are not read; %s", ErrUnsupported, ext, supported)
	case len(data) > MaxTextBytes:
		return tooLarge("its text", MaxTextBytes)
	}
	text, err := textfile.Decode(data)
	switch {
	case errors.Is(err, textfile.ErrBinary):
		return fmt.Errorf("%w: %w; open it in the program that made it, and %s", ErrUnsupported, err, supported)
	case errors.Is(err, textfile.ErrLostCharacter):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	case err != nil:
		return fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	if strings.Count(text, "\n") > MaxLines {
		return errTooManyLines
	}
	if extensions[ext] == Markdown {
		b.readMarkdown(data, text)
	} else {
		b.readText(text)
	}
	return nil
}

// notText lists other formats that people send as a report. Some would pass for text.
var notText = []string{".doc", ".htm", ".html", ".svg", ".heic", ".dwg", ".dxf", ".ifc", ".rvt"}

var errTooManyLines = fmt.Errorf("%w: the limit is a million lines or paragraphs; split it into smaller files", ErrTooLarge)

func tooLarge(what string, limit int) error {
	return fmt.Errorf("%w: the limit for %s is %d MB; split it into smaller files", ErrTooLarge, what, limit>>20)
}

func damaged(cause string) error {
	return fmt.Errorf("%w: %s; export or download it again", ErrDamaged, cause)
}
