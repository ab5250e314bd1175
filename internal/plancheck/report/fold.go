package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// apart stands in folded text where a space must count: "1 2" is not "12".
const apart = 0

// An index is a text with everything removed that a faithful quotation may
// change: spaces, case, accents, hyphens, emphasis and table bars.
type index struct {
	source  string
	folded  []byte
	offsets []int32 // for each folded byte, where its character starts in source
	edges   []int   // where passages start and end, in order
}

func newIndex(text string) *index {
	x := &index{source: text}
	x.add(0, len(text))
	return x
}

// add folds source[start:end] onto the index.
func (x *index) add(start, end int) {
	gap := true
	for i, r := range x.source[start:end] {
		at := start + i
		for _, c := range []byte(plain(r)) {
			last := x.last()
			switch {
			case c == '-' && x.isSign(at, gap):
			case c == '-' || c == ' ' || c == '|' || c == '^' || c == '*' || c == '_':
				gap = true
				continue
			case gap && isDigit(c) && (isDigit(last) || last == '.' || last == ','):
				x.folded, x.offsets = append(x.folded, apart), append(x.offsets, int32(at))
			}
			x.folded, x.offsets = append(x.folded, c), append(x.offsets, int32(at))
			gap = false
		}
	}
}

func (x *index) last() byte {
	if len(x.folded) == 0 {
		return ' '
	}
	return x.folded[len(x.folded)-1]
}

// isSign reports whether the dash at an offset belongs to a figure (-27, 30-36,
// 5'-6", 1e-3) rather than to a word or a list.
func (x *index) isSign(at int, gap bool) bool {
	_, size := utf8.DecodeRuneInString(x.source[at:])
	after, last := plainText(x.source[at+size:min(len(x.source), at+size+8)]), x.last()
	if startsFigure(after) {
		exponent := at > 1 && last == 'e' && isDigit(x.source[at-2])
		return gap || last < 'a' || exponent
	}
	startsLine := at == 0 || x.source[at-1] == '\n'
	return !startsLine && startsFigure(strings.TrimLeft(after, " ")) && (isDigit(last) || strings.IndexByte("'=(<>", last) >= 0)
}

func startsFigure(s string) bool {
	s = strings.TrimPrefix(s, ".")
	return s != "" && isDigit(s[0])
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// plain returns the simplest spelling of a character.
func plain(r rune) string {
	if r < utf8.RuneSelf {
		return plainASCII[r]
	}
	switch {
	case strings.ContainsRune("‘’‚‛′´ʼ", r):
		return "'"
	case strings.ContainsRune("“”„‟″«»", r):
		return "''"
	case r == '−' || unicode.Is(unicode.Pd, r):
		return "-"
	case unicode.IsSpace(r) || strings.ContainsRune("•◦▪·⋅∙", r):
		return " "
	case unicode.In(r, unicode.Cf, unicode.Mn) && r != '\u0338': // the stroke that negates a sign
		return ""
	}
	if s, ok := spellings[unicode.ToLower(r)]; ok {
		return s
	}
	simple := norm.NFKD.String(string(r))
	switch {
	case simple == string(r):
		return string(unicode.ToLower(r))
	case strings.Contains(simple, "⁄"): // ½
		return " " + plainText(simple)
	case unicode.Is(unicode.No, r): // ²
		return "^" + plainText(simple)
	}
	return plainText(simple)
}

var spellings = map[rune]string{
	'⁄': "/", '∕': "/", '×': "x", '≤': "<=", '≥': ">=", '│': "|", '¦': "|", 'œ': "oe", 'æ': "ae", 'º': "°", '˚': "°", 'ϕ': "φ",
}

var plainASCII = func() (table [utf8.RuneSelf]string) {
	for c := range table {
		switch r := rune(c); {
		case r <= ' ' || r == '`' || r == '\\' || r == '#':
			table[c] = " "
		case r == '"':
			table[c] = "''"
		default:
			table[c] = string(unicode.ToLower(r))
		}
	}
	return table
}()

func plainText(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r != utf8.RuneError { // half a character at the edge of a window
			b.WriteString(plain(r))
		}
	}
	return b.String()
}

// wholes lists what a quotation may not start or end inside, as the plain text
// on either side of the cut.
var wholes = func() (pairs [][2]*regexp.Regexp) {
	const (
		letter = `[\p{Latin}\p{Greek}\p{Cyrillic}]`
		feet   = `(?:'|ft\.?|feet|foot)`
	)
	for _, sides := range [][2]string{
		{letter, `\d|\^[23]|` + letter}, // cannot, B2, m²
		{letter + `-`, letter},          // non-compliant
		{`\d`, `\d|[.,]\d| ?[:/] ?\d|-\d|\^\S|e[-+]?\d`},
		{`\d[.,]|\d ?[:/] ?|\S\^|\de[-+]?`, `\d`},
		{`(?:^|[^\pL\d])\.`, `\d`},                            // .5
		{`(?:^|[^\pL])[-±]\**`, `\.?\d`},                      // -27, 30-36
		{`\d[ *]*`, `[ *]*\d{1,2}/\d`},                        // 1 1/2
		{`(?:^|[^\pL\d.,])\d{1,3} ?`, ` ?\d{3}(?:\D|$)`},      // 1 200
		{`\d ?` + feet + `[ -]*`, `[ -]*\d[\d /.]*(?:''|in)`}, // 5'-6"
		{`\d'`, `'`},
		{`\b1`, ` in \d`},
		{`\b1 in ?`, ` ?\d`},
		{`\b[lh] ?/ ?`, `\d`},
		{`\d ?` + letter + `+`, `/` + letter}, // kN/m
	} {
		pairs = append(pairs, [2]*regexp.Regexp{regexp.MustCompile(`(?:` + sides[0] + `)$`), regexp.MustCompile(`^(?:` + sides[1] + `)`)})
	}
	return pairs
}()

// breaks joins a hyphenated word, and keeps figures on two lines or in two cells apart.
var breaks = strings.NewReplacer("-\n", "-", "\u00ad\n", "", "\n", "  ", "\t", "|")

// cuts reports whether an offset of the source is inside a word or a figure.
func (x *index) cuts(at int) bool {
	const window = 32
	from, to := max(0, at-window), min(len(x.source), at+window)
	if i, ok := slices.BinarySearch(x.edges, at); ok {
		return false
	} else if i > 0 && i < len(x.edges) {
		from, to = max(from, x.edges[i-1]), min(to, x.edges[i])
	}
	before := plainText(breaks.Replace(x.source[from:at]))
	after := plainText(breaks.Replace(x.source[at:to]))
	for _, whole := range wholes {
		if whole[1].MatchString(after) && whole[0].MatchString(before) {
			return true
		}
	}
	return false
}
