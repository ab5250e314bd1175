package report

import (
	"bytes"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/mail"
	"path"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/markdown"
	"github.com/tenon/tenon/internal/textfile"
)

// insertedFile reads a document, a web page or a text that a program left for
// Word to merge into the report, and reports whether it could.
func (r *docxReader) insertedFile(n *node) bool {
	link := r.links[n.link("id")]
	if link.external || r.inserted || r.margin {
		return false
	}
	data, err := fs.ReadFile(r.archive, link.target)
	if err != nil || len(data) > MaxTextBytes {
		return false
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return r.insertedDocument(data)
	}
	ext := strings.ToLower(path.Ext(link.target))
	if ext == ".mht" || ext == ".mhtml" {
		data, ext = archivedPage(data), ".html"
	}
	text, err := textfile.Decode(data)
	switch {
	case err != nil || text == "" || strings.HasPrefix(text, `{\rtf`):
		return false
	case ext == ".txt":
		for line := range strings.Lines(text) {
			r.emit(Passage{Kind: Paragraph, Text: strings.TrimSpace(line)})
		}
	case ext == ".xml" || !strings.HasPrefix(strings.TrimSpace(text), "<") && !strings.Contains(ext, "htm"):
		return false
	default:
		page := markupReader{builder: r.builder, emit: r.emit, embedded: true}
		page.read(markdown.ParseHTML(text, page.style()))
	}
	return true
}

func (r *docxReader) insertedDocument(data []byte) bool {
	files, err := openArchive(data, r.archive.unzipped)
	if err != nil {
		return false
	}
	inner := &docxReader{builder: r.builder, ctx: r.ctx, archive: files, inserted: true, paragraphs: r.paragraphs}
	err = inner.read()
	r.paragraphs = inner.paragraphs
	return err == nil
}

// archivedPage returns the page in an MHTML file, which is its first part, or nil.
func archivedPage(data []byte) []byte {
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return nil
	}
	part, err := multipart.NewReader(message.Body, parameters["boundary"]).NextPart()
	if err != nil || strings.EqualFold(part.Header.Get("Content-Transfer-Encoding"), "base64") {
		return nil
	}
	page, err := io.ReadAll(part)
	if err != nil {
		return nil
	}
	return page
}
