package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/tenon/tenon/internal/cli"
)

// A page sets text for a terminal. Whatever it is given stays text.
type page struct {
	w     io.Writer
	width int
}

const plain cli.Style = ""

func newPage(w io.Writer) *page {
	p := &page{w, 100}
	if f, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			p.width = min(max(width, 50), p.width)
		}
	}
	return p
}

func (p *page) paint(style cli.Style, text string) string {
	if style == plain || strings.TrimSpace(text) == "" {
		return text
	}
	return style.Paint(p.w, text)
}

// hang prints text after a label, wrapped so that its lines start in one column.
func (p *page) hang(labelStyle cli.Style, label string, style cli.Style, text string) {
	label = cli.Safe(label)
	indent := utf8.RuneCountInString(label)
	for _, line := range wrap(cli.Safe(text), p.width-indent) {
		fmt.Fprintln(p.w, p.paint(labelStyle, label)+p.paint(style, line))
		label = strings.Repeat(" ", indent)
	}
}

func (p *page) text(style cli.Style, text string) { p.hang(plain, "", style, text) }
func (p *page) note(text string)                  { p.text(cli.Dim, text) }
func (p *page) blank()                            { fmt.Fprintln(p.w) }

func (p *page) heading(text string) {
	p.blank()
	p.text(cli.Bold, text)
	p.note(strings.Repeat("─", p.width))
}

// wrap breaks text into lines of at most width characters, but never inside a word.
func wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && utf8.RuneCountInString(line+word) > width {
				lines, line = append(lines, line[:len(line)-1]), ""
			}
			line += word + " "
		}
		if line != "" {
			lines = append(lines, line[:len(line)-1])
		}
	}
	return lines
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
