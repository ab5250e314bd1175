package codes

import (
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// Changing how words are made changes the index: raise formatVersion.

var symbols = strings.NewReplacer(
	"″", `"`, "”", `"`, "′", "'", "’", "'", "''", `"`,
	"¼", " 1/4", "½", " 1/2", "¾", " 3/4", "⅛", " 1/8", "⅜", " 3/8", "⅝", " 5/8", "⅞", " 7/8",
)

var unitSigns = map[rune]string{'"': "inch", '\'': "foot", '%': "percent", '°': "degree"}

// units gives the one spelling of each unit, where it follows a number.
var units = map[string]string{
	"in": "inch", "inch": "inch", "inche": "inch", "ft": "foot", "feet": "foot", "foot": "foot",
	"lb": "pound", "lbs": "pound", "lbf": "pound", "pound": "pound", "psf": "psf", "mph": "mph",
	"mm": "mm", "millimeter": "mm", "millimetre": "mm", "cm": "cm", "centimeter": "cm", "centimetre": "cm",
	"m": "metre", "meter": "metre", "metre": "metre", "kn": "kn", "kpa": "kpa",
	"percent": "percent", "deg": "degree", "degree": "degree", "sec": "second", "second": "second",
}

var irregular = map[string]string{"feet": "foot", "inches": "inch", "shelves": "shelf", "children": "child", "leaves": "leaf"}

// stopWords, in English and French, say nothing of a provision's subject.
var stopWords = set(`a about all also am an and any are as at be been being both but by can could did do does
each for from had has have how i if in into is it its may me might must my no not of on onto or our per shall
should so such than that the their them then there these they this those to us was we were what when where
whether which while who why will with would you your s t
au aux avec ce ces cet cette d dans de des doit doivent du elle elles en est et etre il ils l la le les leur
leurs ne ni ou par pas peut peuvent pour qu que quel quelle quelles quels qui sa se ses son sont sur un une y`)

func set(list string) map[string]bool {
	m := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		m[w] = true
	}
	return m
}

// words returns the words of text as they are indexed and searched: folded,
// singular, with units spelled one way, and with "1:12", "1/2" and "404.2"
// whole.
func words(text string) []string {
	var out []string
	rest := []rune(number.Fold(symbols.Replace(text)))
	afterNumber := false
	for len(rest) > 0 {
		n := tokenLength(rest)
		if n == 0 {
			if unit, ok := unitSigns[rest[0]]; ok && afterNumber {
				out = append(out, unit)
			}
			afterNumber = afterNumber && (rest[0] == ' ' || rest[0] == '-')
			rest = rest[1:]
			continue
		}
		word, isNumber := string(rest[:n]), unicode.IsDigit(rest[0])
		rest = rest[n:]
		switch one := singular(word); {
		case isNumber:
			out = append(out, strings.ReplaceAll(word, ",", "."))
		case afterNumber && word == "in" && len(rest) > 1 && unicode.IsDigit(rest[1]): // a slope of "1 in 12"
			n := 1 + tokenLength(rest[1:])
			out[len(out)-1] += ":" + string(rest[1:n])
			rest = rest[n:]
		case afterNumber && units[one] != "":
			out = append(out, units[one])
		case !stopWords[word]:
			out = append(out, one)
		}
		afterNumber = isNumber
	}
	return out
}

// tokenLength returns the length of the word or number that text starts with, or 0.
func tokenLength(text []rune) int {
	n := 0
	for n < len(text) && unicode.IsLetter(text[n]) {
		n++
	}
	if n > 0 {
		return n
	}
	for n < len(text) && unicode.IsDigit(text[n]) {
		n++
		if n+1 < len(text) && strings.ContainsRune(".,:/", text[n]) && unicode.IsDigit(text[n+1]) {
			n++
		}
	}
	return n
}

// singular undoes the regular plurals of English and French.
func singular(w string) string {
	switch {
	case irregular[w] != "":
		return irregular[w]
	case len(w) < 4, strings.HasSuffix(w, "ss"):
		return w
	case strings.HasSuffix(w, "eaux"), strings.HasSuffix(w, "eux"):
		return w[:len(w)-1]
	case strings.HasSuffix(w, "aux"):
		return w[:len(w)-2] + "l"
	case strings.HasSuffix(w, "ches"), strings.HasSuffix(w, "shes"), strings.HasSuffix(w, "sses"):
		return w[:len(w)-2]
	}
	return strings.TrimSuffix(w, "s")
}

// nouns are not what their stems are: a footing is no foot, and siding no side.
var nouns = set("backing blocking building ceiling fitting footing going housing landing railing siding")

// A stemmer reduces words to their stems, and remembers them since that is
// slow. English rules serve French well enough: they drop its final "e" too.
type stemmer map[string]string

func (s stemmer) all(words []string) []string {
	const longestWord = 40
	stems := make([]string, len(words))
	for i, w := range words {
		if nouns[w] {
			s[w] = w
		} else if s[w] == "" {
			s[w] = english.Stem(shorten(w, longestWord), true)
		}
		stems[i] = s[w]
	}
	return stems
}
