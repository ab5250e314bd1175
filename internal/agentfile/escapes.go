package agentfile

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
)

// spellings returns a pattern that finds text however it is escaped for JSON, a URL, HTML or a
// string in a program, once or twice. No two libraries escape the same characters, so each
// that is not an ASCII letter or digit may or may not be. It is nil if text has no such character.
func spellings(text string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range text {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			pattern.WriteRune(r)
		} else {
			pattern.WriteString("(?:" + strings.Join(escapesOf(r), "|") + ")")
		}
	}
	if pattern.String() == text {
		return nil
	}
	re, _ := regexp.Compile(pattern.String()) // nil for megabytes of text, which are found only as they are
	return re
}

var shortEscapes = map[rune]string{' ': `\+`, '\n': `\\+n`, '\r': `\\+r`, '\t': `\\+t`}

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
