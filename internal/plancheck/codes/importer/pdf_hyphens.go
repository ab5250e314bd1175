package importer

import (
	"regexp"
	"strings"
)

// A spelling is how one code writes its words, which tells "non-slip" at the end
// of a line from a word that was broken to fit.
type spelling struct {
	whole      words           // those that are printed in one piece
	compounds  map[string]bool // those that are printed with a hyphen, within a line
	hyphenates bool            // the publisher breaks words to fit
}

var (
	brokenWord = regexp.MustCompile(`(\pL+)-\n(\p{Ll}+)`)
	compound   = regexp.MustCompile(`\pL+-\pL+`)
	lineBreaks = strings.NewReplacer(" -\n", " - ", "-\n", "-", "\n", " ")
)

func spellingOf(all []printed) *spelling {
	s := &spelling{compounds: map[string]bool{}}
	for _, b := range all {
		s.whole.add(brokenWord.ReplaceAllString(b.Text, " "))
		for _, word := range compound.FindAllString(b.Text, -1) {
			s.compounds[strings.ToLower(word)] = true
		}
	}
	for _, b := range all {
		for _, m := range brokenWord.FindAllStringSubmatch(b.Text, -1) {
			if s.isWord(m[1]+m[2]) && !s.isWord(m[1]) {
				s.hyphenates = true
			}
		}
	}
	return s
}

func (s *spelling) isWord(text string) bool { return s.whole.counts[strings.ToLower(text)] > 0 }

// unwrap joins the lines of a paragraph.
func (s *spelling) unwrap(text string) string {
	return lineBreaks.Replace(brokenWord.ReplaceAllStringFunc(text, func(broken string) string {
		first, second, _ := strings.Cut(broken, "-\n")
		if s.keepsHyphen(first, second) {
			return first + "-" + second
		}
		return first + second
	}))
}

func (s *spelling) keepsHyphen(first, second string) bool {
	switch {
	case s.compounds[strings.ToLower(first+"-"+second)]:
		return true
	case s.isWord(first + second):
		return false
	}
	areWords := min(len(first), len(second)) > 2 && s.isWord(first) && s.isWord(second)
	return areWords || !s.hyphenates
}
