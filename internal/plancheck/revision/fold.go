package revision

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// spellings are the characters that one program writes for another's.
var spellings = map[rune]string{
	'‘': "'", '’': "'", '′': "'", '“': `"`, '”': `"`, '″': `"`, '…': "...",
	'‐': "-", '‑': "-", '–': "-", '−': "-", '¦': "|", 'µ': "μ", '²': "^2", '³': "^3",
	'ﬀ': "ff", 'ﬁ': "fi", 'ﬂ': "fl", 'ﬃ': "ffi", 'ﬄ': "ffl",
}

// fold returns text without what depends on how it was set: the length of spaces,
// line breaks, hyphens within words, and the shapes of quotation marks. It keeps
// case, accents and signs, which can alter the meaning.
func fold(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	foldEach(text, func(folded string, _ Span) { b.WriteString(folded) })
	return b.String()
}

// foldEach calls emit with each piece of the folded text, and the range that it comes from.
func foldEach(text string, emit func(folded string, from Span)) {
	var gap Span  // the spaces since the last piece
	joins := true // a line break here is no space
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		at := Span{i, i + size}
		i = at.End
		piece := text[at.Start:at.End]
		if r >= utf8.RuneSelf && spellings[r] != "" {
			piece = spellings[r]
		}
		switch {
		case r == '\n' && joins, r == '\u200b', r == '\ufeff':
		case unicode.IsSpace(r):
			gap = at
		case r == '\u00ad', piece == "-" && withinWord(text[:at.Start], text[at.End:]):
			joins = true
		default:
			if gap.Start > 0 {
				emit(" ", gap)
			}
			emit(piece, at)
			joins, gap = strings.Contains("-/—", piece) && gap.End == 0, Span{}
		}
	}
}

// withinWord reports whether a hyphen has two letters on each side, so that it is no minus sign.
func withinWord(before, after string) bool {
	after = strings.TrimPrefix(after, "\n")
	for range 2 {
		left, n := utf8.DecodeLastRuneInString(before)
		right, m := utf8.DecodeRuneInString(after)
		if !unicode.IsLetter(left) || !unicode.IsLetter(right) {
			return false
		}
		before, after = before[:len(before)-n], after[m:]
	}
	return true
}
