package yamlfile

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// A cut is a place at which to end a text, with what closes the quotes or brackets that are
// open there. It is only a guess. The parser tries it, and the entry that it ends is read
// again with the next piece, so a wrong guess costs time and changes no result.
type cut struct {
	offset int
	ending string
}

// cuts returns the cuts near the end of text, with the likeliest first.
func cuts(text string, inBrackets bool) iter.Seq[cut] {
	return func(yield func(cut) bool) {
		if inBrackets && !yield(cutAtComma(text)) {
			return
		}
		lineEnd := strings.LastIndexAny(text, "\r\n")
		for _, quote := range []string{"", `"`, "'"} {
			if !yield(cut{lineEnd, quote}) {
				return
			}
		}
		if !inBrackets {
			yield(cutAtComma(text))
		}
	}
}

// quotedOrComment matches, at the start of a text, what may hide brackets and commas.
var quotedOrComment = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"?|'(?:[^']|'')*'?|#[^\r\n]*)`)

// cutAtComma finds the last comma in brackets.
func cutAtComma(text string) cut {
	type bracket struct {
		closer byte
		outer  *bracket
	}
	var open, atComma *bracket
	var found cut
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '[':
			open = &bracket{']', open}
		case '{':
			open = &bracket{'}', open}
		case ']', '}':
			if open != nil {
				open = open.outer
			}
		case ',':
			if open != nil {
				found.offset, atComma = i, open
			}
		case '"', '\'', '#':
			if startsValue(text[:i], c) {
				i += len(quotedOrComment.FindString(text[i:])) - 1
			}
		}
	}
	var closers []byte
	for b := atComma; b != nil; b = b.outer {
		closers = append(closers, b.closer)
	}
	found.ending = string(closers)
	return found
}

// startsValue reports whether a quote or a # after before is no part of a word, as in "it's".
func startsValue(before string, mark byte) bool {
	if mark == '#' {
		return before == "" || slices.Contains([]byte(" \t\r\n"), before[len(before)-1])
	}
	before = strings.TrimRight(before, " \t")
	return before == "" || slices.Contains([]byte("[{,:-\r\n"), before[len(before)-1])
}
