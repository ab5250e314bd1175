package review

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

var commonWords = map[string][]string{
	"en": {"the", "and", "of", "with", "shall", "must", "are", "for"},
	"fr": {"le", "les", "et", "est", "une", "du", "sont", "doit"},
	"de": {"der", "und", "ist", "mit", "das", "für", "werden", "muss"},
	"es": {"el", "los", "las", "y", "por", "debe", "son"},
	"it": {"il", "di", "che", "è", "della", "sono"},
	"nl": {"het", "een", "van", "zijn", "voor", "moet"},
	"pt": {"os", "com", "uma", "é", "são", "não"},
}

// language returns the tag of the language that most of a text is in, or "" if
// that is not plain. It settles whether 1,200 is more than a thousand, so doubt is
// better than a guess.
func language(text string) string {
	votes, total := map[string]int{}, 0
	for word := range strings.FieldsSeq(strings.ToLower(text[:min(len(text), 50_000)])) {
		for tag, words := range commonWords {
			if slices.Contains(words, word) {
				votes[tag]++
				total++
			}
		}
	}
	for tag, n := range votes {
		if n >= 2 && n*4 >= total*3 {
			return tag
		}
	}
	return ""
}

func convention(text string) quantity.Convention { return quantity.ConventionOf(text, language(text)) }
