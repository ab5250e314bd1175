package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/markdown"
	"github.com/tenon/tenon/internal/textfile"
)

// pictureMark stands where a picture that becomes a [Figure] is set among text.
const pictureMark = "[picture]"

func (b *builder) readMarkdown(data []byte, text string) {
	r := markupReader{builder: b, emit: func(p Passage) { b.add(p, 0) }, drawable: map[string]string{}}
	parsed, err := markdown.Parse(text, r.style())
	if err != nil {
		b.doc.Warnings = append(b.doc.Warnings, fmt.Sprintf("The report was read as plain text, with its marks and any hidden or struck text, since %v.", err))
		b.readText(text)
		return
	}
	b.doc.Format, b.doc.file = Markdown, data
	r.read(parsed)
}

// A markupReader turns parsed Markdown or HTML into passages.
type markupReader struct {
	*builder
	emit     func(Passage)
	drawable map[string]string // the digest of each picture that can be drawn, by its address
	embedded bool              // the source is a part of a DOCX, where lines are no places
}

func (r markupReader) style() markdown.Style {
	return markdown.Style{
		// Without a mark, 10³ would read as 103.
		Superscript: func(text string) string { return "^" + text + " " },
		Subscript:   func(text string) string { return "_" + text + " " },
		Picture:     r.picture,
	}
}

func (r markupReader) picture(p markdown.Picture) string {
	if r.embedded {
		return " " + r.notes.mark("picture", "a picture in an inserted web page") + " " + p.Alt + " "
	}
	if r.drawable[p.Source] != "" {
		return " " + pictureMark + " "
	}
	data, err := decodeDataURI(p.Source)
	if err == nil {
		err = checkPicture(bytes.NewReader(data))
	}
	if err != nil {
		return " " + r.notes.markPicture(p.Alt, err) + " "
	}
	r.drawable[p.Source] = digest(p.Source)
	return " " + pictureMark + " "
}

func (r markupReader) read(parsed markdown.Document) {
	r.notes.hidden = r.notes.hidden || parsed.Hidden != nil
	r.notes.struck = r.notes.struck || parsed.Struck != nil
	for lines := parsed.Lines; len(lines) > 0; {
		n := 1
		for n < len(lines) && continues(lines[n], lines[n-1]) {
			n++
		}
		if lines[0].Kind == markdown.Row {
			r.table(lines[:n])
		} else {
			r.paragraph(lines[:n])
		}
		lines = lines[n:]
	}
}

// continues reports whether a line is in the same table or passage as the one
// before. A passage's lines follow each other in the source, so that each has its number.
func continues(line, before markdown.Line) bool {
	if line.First || line.Kind != before.Kind {
		return false
	}
	return line.Kind == markdown.Row || line.Number == before.Number+1 && !listItem.MatchString(line.Text)
}

func (r markupReader) paragraph(lines []markdown.Line) {
	p := Passage{Kind: Paragraph, Line: r.number(lines[0]), Level: lines[0].Level}
	if p.Level > 0 {
		p.Kind = Heading
	}
	var texts []string
	var figures []Passage
	for _, line := range lines {
		texts = append(texts, line.Text)
		figures = append(figures, r.figures(line)...)
	}
	p.Text = strings.Join(texts, "\n")
	if !onlyPictures(p.Text) {
		r.emit(p)
	}
	for _, figure := range figures {
		r.emit(figure)
	}
}

func onlyPictures(text string) bool { return isBlank(strings.ReplaceAll(text, pictureMark, "")) }

func (r markupReader) table(lines []markdown.Line) {
	for len(lines) > 0 && lines[0].Cells == nil { // a caption
		r.paragraph(lines[:1])
		lines = lines[1:]
	}
	var rows []tableRow
	for _, line := range lines {
		row := tableRow{place: Passage{Line: r.number(line)}, cells: line.Cells, marked: line.Header, figures: r.figures(line)}
		if line.Cells == nil {
			row.cells = []string{line.Text}
		}
		rows = append(rows, row)
	}
	r.addTable(rows)
}

func (r markupReader) figures(line markdown.Line) []Passage {
	var figures []Passage
	for _, p := range line.Pictures {
		if name := r.drawable[p.Source]; name != "" {
			figures = append(figures, Passage{Kind: Figure, Text: p.Alt, Line: r.number(line), Picture: name})
		}
	}
	return figures
}

func (r markupReader) number(line markdown.Line) int {
	if r.embedded {
		return 0
	}
	return line.Number
}

const dataScheme = "data:image/"

func decodeDataURI(uri string) ([]byte, error) {
	if !strings.HasPrefix(uri, dataScheme) {
		return nil, errPictureLinked
	}
	_, encoded, ok := strings.Cut(uri, base64Mark)
	if !ok {
		return nil, errPictureFormat
	}
	data, err := base64.RawStdEncoding.DecodeString(base64Prefix(encoded))
	if err != nil {
		return nil, errPictureDamaged
	}
	return data, nil
}

const base64Mark = ";base64,"

// base64Prefix returns the start of text that is in base 64, without its padding.
func base64Prefix(text string) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	return text[:len(text)-len(strings.TrimLeft(text, alphabet))]
}

// digest names the first picture in text by its data.
func digest(text string) string {
	_, encoded, _ := strings.Cut(text, base64Mark)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(base64Prefix(encoded))))
}

// findDataURI returns the picture in a Markdown file that has a digest.
func findDataURI(file []byte, name string) ([]byte, error) {
	text, err := textfile.Decode(file)
	if err != nil {
		return nil, err
	}
	for uri := range strings.SplitSeq(text, dataScheme) {
		if digest(uri) == name {
			return decodeDataURI(dataScheme + uri)
		}
	}
	return nil, errPictureDamaged
}
