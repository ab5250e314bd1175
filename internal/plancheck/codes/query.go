package codes

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// A search reads this much of a query, which is room for a long paragraph.
const (
	maxQueryBytes = 4000
	maxConcepts   = 64
)

// A query is what someone typed, as concepts to look for.
type query struct {
	concepts []concept
	mentions []string // keys of the section numbers that it may cite
	caption  caption  // of the table or diagram that it cites
}

// A concept is a word, a term of the trade or a quantity.
type concept struct {
	weight  float64
	place   int // its first word's index in the query
	phrases []phrase
	text    string // its words, not yet stemmed
}

// respellings returns what the concept's word would be without one slip of
// the fingers: two letters swapped, or one wrongly doubled or not doubled.
// Bolder guesses turn words that a code merely lacks into others that it has.
func (c concept) respellings() []phrase {
	w := c.text
	known := len(c.phrases) > 1 || nouns[w]
	if known || len(w) < 5 || len(w) > 24 || strings.Trim(w, "abcdefghijklmnopqrstuvwxyz") != "" {
		return nil
	}
	var guesses []string
	for i := 1; i+1 < len(w); i++ {
		if w[i] == w[i+1] {
			guesses = append(guesses, w[:i]+w[i+1:])
		} else {
			guesses = append(guesses, w[:i]+w[i+1:i+2]+w[i:i+1]+w[i+2:], w[:i+1]+w[i:])
		}
	}
	var phrases []phrase
	for _, stem := range slices.Compact(slices.Sorted(slices.Values(stemmer{}.all(guesses)))) {
		phrases = append(phrases, phrase{[]string{stem}, c.phrases[0].concept, synonymWeight})
	}
	return phrases
}

// A phrase is one way to write a concept.
type phrase struct {
	stems   []string
	concept int
	weight  float64
}

const (
	synonymWeight  = 0.8
	numberWeight   = 0.4
	quantityWeight = 0.8
)

// fillers are the words of a question that do not belong to its subject.
var fillers = set(`acceptable allowable allowed apply code comply compliant far get go just much need needed ok okay
okey please really require required requirement rule too want combien comment faut`)

func parseQuery(text string) query {
	text = text[:min(len(text), maxQueryBytes)]
	q := query{caption: citedCaption(text)}
	for _, key := range number.Mentions(text) {
		if number.Compound(key) && !slices.Contains(q.mentions, key) || key == number.Key(text) {
			q.mentions = append(q.mentions, key)
		}
	}
	if number.IsName(text) { // it may be all of a section's name
		q.mentions = append(q.mentions, number.Key(text))
	}
	all := words(text)
	if subject := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return fillers[w] }); len(subject) > 0 {
		all = subject
	}
	seen := map[string]bool{}
	stems := stemmer{}
	add := func(place int, weight float64, text string, synonyms ...string) {
		own := stems.all(strings.Fields(text))
		key := strings.Join(own, " ")
		if seen[key] || len(q.concepts) == maxConcepts {
			return
		}
		seen[key] = true
		c := concept{weight, place, []phrase{{own, len(q.concepts), 1}}, text}
		for _, s := range synonyms {
			c.phrases = append(c.phrases, phrase{stems.all(strings.Fields(s)), len(q.concepts), synonymWeight})
		}
		q.concepts = append(q.concepts, c)
	}
	terms := vocabulary()
	termEnd := 0 // a word within a term has no synonyms of its own: a "grab rail" is no handrail
	for i, word := range all {
		for n := min(maxTermWords, len(all)-i); n > 1; n-- {
			if term := strings.Join(all[i:i+n], " "); terms[term] != nil {
				add(i, 1, term, terms[term]...)
				termEnd = max(termEnd, i+n)
				break
			}
		}
		switch {
		case isNumber(word) && i > 1 && all[i-1] == "foot" && i+1 < len(all) && all[i+1] == "inch":
			// The 8 of 2'-8" is counted in the feet's conversion, and is no length of its own.
		case isNumber(word):
			add(i, numberWeight, word)
			if i+1 < len(all) && units[all[i+1]] != "" {
				add(i, quantityWeight, word+" "+all[i+1], conversions(all[i:])...)
			}
		case i > 0 && isNumber(all[i-1]) && units[word] != "":
			add(i, numberWeight, word, terms[word]...)
		case i < termEnd:
			add(i, 0.5, word)
		default:
			add(i, 1, word, terms[word]...)
		}
	}
	return q
}

func isNumber(word string) bool { return word[0] >= '0' && word[0] <= '9' }

// conversions returns the other ways that a code may write the quantity that
// words starts with.
func conversions(words []string) []string {
	value, err := strconv.ParseFloat(words[0], 64)
	if err != nil || value == 0 {
		return nil
	}
	format := func(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }
	switch words[1] {
	case "foot":
		inches := 0.0
		if len(words) > 3 && words[3] == "inch" {
			inches, _ = strconv.ParseFloat(words[2], 64) // a fraction counts as 0
		}
		return []string{format(value*12+inches) + " inch"}
	case "inch":
		return []string{format(value/12) + " foot"}
	case "metre":
		return []string{format(value*1000) + " mm"}
	case "cm":
		return []string{format(value*10) + " mm", format(value/100) + " metre"}
	case "mm":
		return []string{format(value/1000) + " metre"}
	case "psf":
		return []string{words[0] + " pound"}
	case "percent":
		return []string{"1:" + strconv.FormatFloat(100/value, 'f', 0, 64)}
	}
	return nil
}

//go:embed vocabulary.txt
var vocabularyText string

const maxTermWords = 4

// vocabulary maps a term to the others that may stand for it in a code.
var vocabulary = sync.OnceValue(func() map[string][]string {
	split := func(list string) (terms []string) {
		for term := range strings.SplitSeq(list, ",") {
			if w := words(term); len(w) > 0 {
				terms = append(terms, strings.Join(w, " "))
			}
		}
		return terms
	}
	synonyms := map[string][]string{}
	for line := range strings.Lines(vocabularyText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		from, to, oneWay := strings.Cut(line, "=>")
		if !oneWay {
			to = from
		}
		for _, term := range split(from) {
			for _, other := range split(to) {
				if other != term && !slices.Contains(synonyms[term], other) {
					synonyms[term] = append(synonyms[term], other)
				}
			}
		}
	}
	return synonyms
})
