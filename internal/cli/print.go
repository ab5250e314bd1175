package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/tenon/tenon"
)

// Safe returns s with a \u escape for each character that a terminal would act on,
// or that would reorder the text around it. Newlines and tabs stay.
func Safe(s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if isUnsafe(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isUnsafe(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.Is(unicode.Bidi_Control, r)
}

// Line is like [Safe], on one line of at most width characters.
func Line(s string, width int) string {
	line := []rune(Safe(strings.Join(strings.Fields(s), " ")))
	if len(line) > width {
		return string(line[:width-1]) + "…"
	}
	return string(line)
}

// JSON prints v, indented, and as safe for a terminal as [Safe] makes text.
func JSON(w io.Writer, v any) error { return printJSON(w, v, "  ") }

// JSONLine is like [JSON], on one line.
func JSONLine(w io.Writer, v any) error { return printJSON(w, v, "") }

func printJSON(w io.Writer, v any, indent string) error {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	if err := enc.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(w, Safe(b.String())) // its escapes are JSON's too
	return err
}

// IsTerminal reports whether a command's input or output is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// A Style is an ANSI text attribute.
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Paint returns text in the style if w is a terminal and NO_COLOR is not set.
func (s Style) Paint(w io.Writer, text string) string {
	if !IsTerminal(w) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Usage spells u for a person, and gives no cost that it does not know.
func Usage(u tenon.Usage) string {
	s := fmt.Sprintf("%d tokens in (%d from the cache), %d out", u.Tokens()-u.OutputTokens, u.CacheReadTokens, u.OutputTokens)
	if u.Unpriced {
		return s + ", cost unknown"
	}
	return fmt.Sprintf("%s, $%.4f", s, u.Dollars)
}
