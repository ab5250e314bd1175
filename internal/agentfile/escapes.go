package agentfile

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
)

// An escapedSecret finds a secret however it is escaped for JSON, a URL, HTML or a string in a
// program, once or twice. No two libraries escape the same characters, so the spellings are too many to list.
type escapedSecret struct {
	mask      string
	spellings *regexp.Regexp
	plainPart string // which every spelling has, and is quicker to look for
}

func mayBeEscaped(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// newEscapedSecret returns nil for a value that has only one spelling, or is megabytes long.
func newEscapedSecret(value, mask string) *escapedSecret {
	if !strings.ContainsFunc(value, mayBeEscaped) {
		return nil
	}
	var pattern strings.Builder
	for _, r := range value {
		if mayBeEscaped(r) {
			pattern.WriteString("(?:" + strings.Join(escapesOf(r), "|") + ")")
		} else {
			pattern.WriteRune(r)
		}
	}
	spellings, err := regexp.Compile(pattern.String())
	if err != nil {
		return nil
	}
	e := &escapedSecret{mask: mask, spellings: spellings}
	for part := range strings.FieldsFuncSeq(value, mayBeEscaped) {
		if len(part) > len(e.plainPart) {
			e.plainPart = part
		}
	}
	return e
}

// findIn returns the spellings that text has.
func (e *escapedSecret) findIn(text string) []string {
	if !strings.Contains(text, e.plainPart) {
		return nil
	}
	return e.spellings.FindAllString(text, -1)
}

var shortEscapes = map[rune]string{
	' ': `\+`, '\a': `\\+a`, '\b': `\\+b`, '\f': `\\+f`, '\n': `\\+n`, '\r': `\\+r`, '\t': `\\+t`, '\v': `\\+v`,
}

// escapesOf returns a pattern for each way to write r, the character itself last.
func escapesOf(r rune) []string {
	var asBytes, asUnits string
	for _, b := range []byte(string(r)) {
		asBytes += fmt.Sprintf(`(?:%%(?:25)?|\\+x)%02x`, b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		asUnits += fmt.Sprintf(`\\+u%04x`, unit)
	}
	entity := fmt.Sprintf(`&(?:#0*%d|#x0*%[1]x|[a-z]+);`, r)
	escapes := []string{"(?i:" + asBytes + "|" + asUnits + "|" + entity + ")"}
	if short := shortEscapes[r]; short != "" {
		escapes = append(escapes, short)
	}
	return append(escapes, `\\*`+regexp.QuoteMeta(string(r)))
}
