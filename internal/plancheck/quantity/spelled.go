package quantity

import (
	"math/big"
	"regexp"
	"strings"
)

// numberWords are the words in which codes spell out numbers below a thousand.
var numberWords = func() map[string]int {
	words := map[string]int{"une": 1, "vingts": 20, "hundred": 100, "cent": 100, "cents": 100}
	for _, series := range []string{
		"zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
		"zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
	} {
		for n, word := range strings.Fields(series) {
			words[word] = n
		}
	}
	for _, series := range []string{"twenty thirty forty fifty sixty seventy eighty ninety", "vingt trente quarante cinquante soixante"} {
		for n, word := range strings.Fields(series) {
			words[word] = 20 + 10*n
		}
	}
	return words
}()

var denominators = map[string]int64{"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10, "sixteenth": 16}

var (
	nextWord = regexp.MustCompile(`^(?:[ -](?:et[ -])?)(\pL+)`)
	// A number in words that touches one of these is part of a number that is not read.
	largerBefore = regexp.MustCompile(`(?:^|\PL)(\pL+)(?:[ -](?:and|et))?[ -]$`)
	largerAfter  = regexp.MustCompile(`^[ -](?:(?:and|et) (?:a |one[ -])?)?(?:thousand|mille|million|half|(?:third|quarter|fourth|eighth|tenth|demie?|quart)s?|tiers d[eu'])`)
)

// spelledOut reads a number in words, as in "two exits", "cinquante centimètres" or "one-eighth inch".
func (s *scanner) spelledOut(text string) (reading, int) {
	value, length := readWords(text)
	if length == 0 || s.followsNumber(text[:length]) || largerAfter.MatchString(text[length:]) {
		return reading{}, 0
	}
	u, n := s.unitOrNoun(text[length:])
	if word := text[:length]; (word == "un" || word == "une" || word == "neuf" || word == "cents") && (u.counted || n == 0) {
		return reading{}, 0 // an article, "new", or money
	}
	return reading{Quantity: Quantity{number: value, unit: u}}, length + n
}

// followsNumber reports whether the number in words at s.at only ends a longer one.
func (s *scanner) followsNumber(words string) bool {
	m := largerBefore.FindStringSubmatch(s.text[max(0, s.at-30):s.at])
	if m == nil {
		return false
	}
	before, isNumber := numberWords[m[1]]
	if strings.HasSuffix(m[0], " and ") || strings.HasSuffix(m[0], " et ") {
		// "Between two and four" is two numbers. "One and one-half" and "a hundred and five" are not.
		_, last, _ := strings.Cut(words, "-")
		return isNumber && (before == 100 || denominators[strings.TrimSuffix(last, "s")] > 0)
	}
	isPercent := words == "cent" && (m[1] == "per" || m[1] == "pour")
	return isNumber || isPercent || m[1] == "thousand" || m[1] == "mille" || m[1] == "million"
}

// readWords returns the number that the first words of a text spell, and their length.
// That is zero if they spell none, or several: "two four-leaf doors".
func readWords(text string) (*big.Rat, int) {
	first := token.FindString(text)
	total, ok := numberWords[first]
	if !ok {
		return nil, 0
	}
	length, last := len(first), total
	for {
		m := nextWord.FindStringSubmatch(text[length:])
		if m == nil {
			break
		}
		if d := denominators[strings.TrimSuffix(m[1], "s")]; d > 0 && m[0][0] == '-' {
			return big.NewRat(int64(total), d), length + len(m[0])
		}
		value, isNumber := numberWords[m[1]]
		isList := strings.Contains(m[0][1:len(m[0])-len(m[1])], "et") && (last < 20 || value != 1 && value != 11)
		if !isNumber || isList {
			break
		}
		switch {
		case value == 100 && total < 10:
			total *= 100
		case value == 20 && last == 4: // quatre-vingts
			total += 76
		case value < roomAfter(total):
			total += value
		default:
			return nil, 0
		}
		length, last = length+len(m[0]), value
	}
	if total%100 == 0 && total > 0 && strings.HasPrefix(text[length:], " and ") {
		return nil, 0
	}
	return big.NewRat(int64(total), 1), length
}

// roomAfter returns the least number that cannot be the next word of a number that has come to total.
func roomAfter(total int) int {
	switch rest := total % 100; {
	case total == 0:
		return 0
	case rest == 0:
		return 100
	case rest == 60, rest == 80: // soixante-douze
		return 20
	case rest%10 == 0:
		return 10
	}
	return 0
}
