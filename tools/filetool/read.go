package filetool

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
)

const readDescription = "Read one file in the folder: text, a PDF, or a JPEG, PNG, GIF or WebP image. " +
	"Use it once you have the path from @list_files or @search_files. " +
	"Returns text with a line number and a tab before each line, which are not part of the file. " +
	"If there is more text, the last line says how to get the next page. A PDF or an image is returned whole."

type readInput struct {
	Path  string `json:"path" jsonschema:"minLength=1" desc:"The file, relative to the folder, such as reports/2026/march.md."`
	Line  int    `json:"line,omitempty" jsonschema:"minimum=1,default=1" desc:"The number of the first line to return, counting from 1."`
	Limit int    `json:"limit,omitempty" jsonschema:"minimum=1,maximum=5000,default=1000" desc:"The largest number of lines to return."`
	Skip  int    `json:"skip,omitempty" jsonschema:"minimum=0" desc:"The number of bytes to skip in the first line. It is needed only when a page ended in the middle of a very long line."`
}

func (f *folder) read(_ context.Context, root *os.Root, in readInput) (tenon.Block, error) {
	name, err := f.locate(root, in.Path)
	if err != nil {
		return tenon.Block{}, err
	}
	data, err := f.load(root, name)
	if err != nil {
		return tenon.Block{}, f.explain(name, err)
	}
	switch http.DetectContentType(data) {
	case "application/pdf":
		return tenon.PDF(data), nil
	case "image/jpeg", "image/png", "image/gif", "image/webp":
		return tenon.Image(data), nil
	}
	text, err := textfile.Decode(data)
	if err == nil {
		text, err = in.page(text)
	}
	if err != nil {
		return tenon.Block{}, f.explain(name, err)
	}
	return tenon.Text(text), nil
}

func (in readInput) page(text string) (string, error) {
	if text == "" {
		return "[The file is empty.]", nil
	}
	total := 1 + strings.Count(strings.TrimSuffix(text, "\n"), "\n")
	if in.Line > total {
		return "", fmt.Errorf("there is no line %d: the last is %d", in.Line, total)
	}
	var b strings.Builder
	n := 0
	for line := range strings.Lines(text) {
		if n++; n < in.Line {
			continue
		}
		line = strings.TrimSuffix(line, "\n")
		if n == in.Line {
			from := runeStart(line, in.Skip)
			if line = line[from:]; len(line) > pageBytes {
				end := runeStart(line, pageBytes)
				return fmt.Sprintf("%d\t%s\n[Line %[1]d of %[3]d goes on. Call again with line=%[1]d and skip=%[4]d.]", n, line[:end], total, from+end), nil
			}
		} else if n-in.Line >= in.Limit || b.Len()+len(line) > pageBytes {
			return fmt.Sprintf("%s[The file has %d lines. Call again with line=%d.]", &b, total, n), nil
		}
		fmt.Fprintf(&b, "%d\t%s\n", n, line)
	}
	return strings.TrimSuffix(b.String(), "\n"), nil
}

// runeStart returns the last place at or before i where s can be cut.
func runeStart(s string, i int) int {
	if i >= len(s) {
		return len(s)
	}
	for i > 0 && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}
