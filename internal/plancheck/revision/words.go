package revision

import (
	"regexp"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Span is a range of bytes.
type Span struct{ Start, End int }

// token matches a whole figure such as 1:12 or 2.5, a word even if a line divides it, or a sign.
var token = regexp.MustCompile(`\d+(?:[.,:/]\d+)*|[\pL\pM]+(?:[-\x{ad}]\n?[\pL\pM]+)*|[^\s\pZ]`)

// Words returns the ranges of was that now lacks, and those of now that was lacks,
// in order. They hold whole words and figures, and spacing makes no difference.
func Words(was, now string) (removed, added []Span) {
	wasWords, wasSpans := tokens(was)
	nowWords, nowSpans := tokens(now)
	for _, d := range lcs.DiffLines(wasWords, nowWords) {
		if d.Start < d.End {
			removed = append(removed, Span{wasSpans[d.Start].Start, wasSpans[d.End-1].End})
		}
		if d.ReplStart < d.ReplEnd {
			added = append(added, Span{nowSpans[d.ReplStart].Start, nowSpans[d.ReplEnd-1].End})
		}
	}
	return removed, added
}

func tokens(text string) (words []string, spans []Span) {
	for _, at := range token.FindAllStringIndex(text, -1) {
		words = append(words, fold(text[at[0]:at[1]]))
		spans = append(spans, Span{at[0], at[1]})
	}
	return words, spans
}
