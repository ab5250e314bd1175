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

var mention = regexp.MustCompile(`(?:\b[lrd][.*\s]*|\b[a-z]{1,4}-?)?\d+(?:[a-z]\d+\b|[a-z])?(?:[.-]\d+[a-z]?)*(?:\s?\((?:\w{1,3}|[ivx]{4,5})\))*(?:\s(?:bis|ter|quater)\b)?`)

// Mentions returns the keys of all that looks like a section number in text.
func Mentions(text string) []string {
	keys := mention.FindAllString(repeat.ReplaceAllString(Fold(text), ""), 20)
	for i, k := range keys {
		keys[i] = Key(k)
	}
	return keys
}

var (
	repeat = regexp.MustCompile(` ?\[\d+\]`)
	// numeral matches the words that a number may hold.
	numeral = regexp.MustCompile(`^(?:[ivxlc]+|bis|ter|quater|premier|[a-z]+(?:[cnt]|qu|ex)ies)$`)
)

// IsName reports whether a section goes by words, as "Appendix A" and "Use of
// guidance" do, and not by a number such as "2C10", "FIRE-1" or "R111-2 bis".
func IsName(s string) bool {
	for word := range strings.FieldsSeq(Fold(s)) {
		word = strings.TrimRight(word, ".,:;?")
		isWord := len(word) > 2 && !strings.ContainsAny(word, "0123456789([")
		isOrdinal := numeral.MatchString(word) && (strings.ContainsAny(s, "0123456789") || word == "premier" || s == strings.ToUpper(s))
		if isWord && !isOrdinal {
			return true
		}
	}
	return false
}

// OwnName returns a name without its parent's before it or the count of a repeat
// after it: that of "Appendix A, Key terms [2]" is "Key terms".
func OwnName(name, parent string) string {
	return repeat.ReplaceAllString(strings.TrimPrefix(name, parent+", "), "")
}

// Words returns the letters and digits of a citation, as words with a space between.
// Citations that differ only in case, punctuation or a label have the same words.
func Words(s string) string {
	s = label.ReplaceAllString(strings.TrimLeft(Fold(s), `"'“‘« `), "")
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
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
