// Package number compares section numbers as people write them.
package number

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var spelling = strings.NewReplacer("œ", "oe", "æ", "ae", "ß", "ss", "⁄", "/", "−", "-")

// Fold returns s in lower case, without accents or ligatures, and with every
// kind of dash as "-".
func Fold(s string) string {
	return spelling.Replace(strings.Map(func(r rune) rune {
		switch {
		case r < 0x80:
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case unicode.Is(unicode.Pd, r):
			return '-'
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s)))
}

var (
	label     = regexp.MustCompile(`^(?:[\s§¶]+|(?:sections?|sect?|articles?|art|paragraph|para|clause)[.\s]\s*)+`)
	letterDot = regexp.MustCompile(`([a-z])\.`)
)

// Key returns what all spellings of a number share: "§ 404.2.3" and "404.2.3."
// have one key, and so do "R*111-2" and "article R. 111-2".
func Key(s string) string {
	s = label.ReplaceAllString(Fold(s), "")
	s = strings.ReplaceAll(strings.Join(strings.Fields(s), ""), "*", "")
	s = letterDot.ReplaceAllString(s, "$1")
	s = strings.TrimRight(s, ".,;:")
	if s == "premier" {
		return "1"
	}
	if base, ok := strings.CutSuffix(s, "1er"); ok {
		return base + "1"
	}
	return s
}

var mention = regexp.MustCompile(`(?:\b[lrd][.*\s]*|\b[a-z]{1,4}-?)?\d+[a-z]?(?:[.-]\d+[a-z]?)*(?:\s?\((?:\w{1,3}|[ivx]{4,5})\))*(?:\s(?:bis|ter|quater)\b)?`)

// Mentions returns the keys of all that looks like a section number in text.
func Mentions(text string) []string {
	keys := mention.FindAllString(Fold(text), 20)
	for i, k := range keys {
		keys[i] = Key(k)
	}
	return keys
}

// Compound reports whether a key has several parts, and so is unlikely to be a
// year or a count.
func Compound(key string) bool { return strings.ContainsAny(key, ".-(") }

// Within reports whether the number child extends the number parent, as
// "404.2.3" and "404.2(a)" extend "404.2".
func Within(child, parent string) bool {
	rest, ok := strings.CutPrefix(child, parent)
	return ok && parent != "" && rest != "" && strings.ContainsAny(rest[:1], ".-(")
}
