package lint

import (
	"slices"
	"strings"
	"unicode"
)

type set map[string]bool

func newSet(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[stem(word)] = true
	}
	return s
}

func (s set) hasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// words splits text or a name into stems. In a script that has no spaces, each
// character counts as one.
func words(text string) []string {
	var b strings.Builder
	var last rune
	for _, r := range text {
		switch {
		case unspaced(r):
			b.WriteString(" " + string(r) + " ")
		case !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			b.WriteByte(' ')
		case unicode.IsUpper(r) && unicode.IsLower(last):
			b.WriteByte(' ')
			fallthrough
		default:
			b.WriteRune(unicode.ToLower(r))
		}
		last = r
	}
	list := strings.Fields(b.String())
	for i, word := range list {
		list[i] = stem(word)
	}
	return list
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func foreign(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }

// stem undoes an English plural or third person. A full stemmer would also merge
// words that tell tools apart, such as "review" and "reviewer".
func stem(word string) string {
	switch n := len(word); {
	case n <= 3 || word[n-1] != 's' || word[n-2] == 's' || word[n-2] == 'u':
		return word
	case strings.HasSuffix(word, "ies"):
		return word[:n-3] + "y"
	case strings.HasSuffix(word, "ches"), strings.HasSuffix(word, "shes"), strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "xes"):
		return word[:n-2]
	default:
		return word[:n-1]
	}
}

var (
	// filler tells a reader nothing about a tool.
	filler = newSet(`a an the this that it its s is are be will can of for to in on at by from with within about and or
		tool function method endpoint api used allows lets you given specified specific provided certain particular
		some stuff things information info data details does do performs handles helper`)

	readVerbs = newSet(`get fetch retrieve obtain read load lookup look show list search find query check compare analyze analyse inspect view`)

	writeVerbs = newSet(`create add make insert update edit modify change set delete remove send post write save
		run execute start stop cancel manage process handle deploy apply`)

	// These are common in English, and are not words in the languages near it.
	englishWords = newSet(`the with from this that which should when what how where who given return calculate compute generate`)
)

// isEnglish errs toward false, which turns off the rules that depend on wording.
func isEnglish(text string) bool {
	list := words(text)
	if len(list) == 0 || strings.ContainsFunc(text, unspaced) {
		return false
	}
	// A foreign text can start with an identifier such as get_user, or with "Liste".
	first := stem(strings.ToLower(strings.Fields(text)[0]))
	return readVerbs[first] || writeVerbs[first] || englishWords.hasAny(list)
}

var synonyms = func() map[string]string {
	m := map[string]string{}
	for _, group := range []string{
		"get fetch retrieve obtain read load lookup look return show", "search find", "create make",
		"update edit modify change", "delete remove erase", "run execute", "location place city", "document doc",
	} {
		list := strings.Fields(group)
		for _, word := range list {
			m[word] = list[0]
		}
	}
	return m
}()

// gist returns the words of text that carry meaning, in order, with one spelling
// for each set of synonyms.
func gist(text string) (list []string) {
	for _, word := range words(text) {
		if same := synonyms[word]; same != "" {
			word = same
		}
		if !filler[word] {
			list = append(list, word)
		}
	}
	return list
}

func setOf(words []string) set {
	s := set{}
	for _, word := range words {
		s[word] = true
	}
	return s
}
