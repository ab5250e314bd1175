package importer

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// A start is a block that may open a section or a division.
type start struct {
	kind    startKind
	number  string // for a division, its label: "Chapter 4"
	heading string
	rest    string // text on the same line
	marked  bool   // it is set as a heading or in bold

	printed  bool // it is in a PDF
	detached bool // a division that no article follows
}

type startKind int

const (
	none      startKind = iota
	division            // Chapter 4, Titre Ier
	decimal             // 404.2.3
	bare                // 404, which may as well be a list item or a quantity
	labelled            // Section 4, Rule 12
	regulated           // § 3280.305, which has paragraphs (a)(1)(i)
	article             // Article R111-2
	annex               // Appendix A
)

const (
	maxHeading = 250 // bytes
	separator  = `(?:\s*[:–—]\s*|\s+-\s+|\.\s+(?:-\s+)?|\s+|\.?$)`
	ordinal    = `(?:\d+(?:er|re)?|[IVXLC]+(?:er|re)?|[A-Z]\d?|(?i:premier|première|unique|préliminaire|législative|réglementaire))(?: (?:bis|ter|quater|quinquies))?`
)

var (
	decimalStart   = regexp.MustCompile(`^((?:[A-Z]{1,3}[-.]?)?\d{1,4}[A-Z]?(?:\.\d{1,3}[a-fA-F]?){1,9}|[A-Z]{1,3}[-.]\d{1,4})[*†]?` + separator + `(.*)`)
	bareStart      = regexp.MustCompile(`^([A-Z]?\d{1,4})` + separator + `(.+)`)
	labelledStart  = regexp.MustCompile(`^(?:Section|SECTION|Sec\.|Clause|Rule|Regulation|(?:The )?Requirement) ([A-Z]{0,2}\d+[A-Z]?(?:[.-]\d+)*)` + separator + `(.*)`)
	regulatedStart = regexp.MustCompile(`^(?:(?:\d+ C\.?F\.?R\.? )?§§? ?|\d+ C\.?F\.?R\.? )(\d+[a-z]?(?:[.-]\d+[a-z]?)*)(?: ?[–—-] ?\d+\.\d+)?` + separator + `(.*)`)
	articleStart   = regexp.MustCompile(`^(?:Article|ARTICLE|Art\.) ((?:\*{0,2}(?:[LRDA]O?[.* ]*|[A-Z]{1,4} ?))?(?:\d+(?:er)?(?:[-.]\d+)*|premier|[IVX]+)(?: (?:bis|ter|quater|quinquies|sexies))?(?: [A-Z]$)?)(?:\.?$|\.?\s*[:–—]\s*(.*)|\.?\s+-\s*(.*)|\.?\s+(\p{Lu}.*))`)
	annexStart     = regexp.MustCompile(`^(?:Article (Annexe\b.{0,80})$|((?i:appendix|annexe?|schedule)(?: [A-Z\d]{1,4}\b| [“"][A-Z\d]{1,4}[”"])?(?: to [^:–—]{1,80})?)` + separator + `(.*))`)
	divisionStart  = regexp.MustCompile(`^((?i:(?:sous-|sub)?(?:partie|livre|titre|chapitre|section|paragraphe|part|title|chapter|division)) ` + ordinal + `)` + separator + `(.*)`)
	titleStart     = regexp.MustCompile(`^[\p{Lu}\["“‘(]`)
	unitStart      = regexp.MustCompile(`^(?:[NKVAWLM]|[KMG]?Pa|[KM]N|PSF|PSI|KSI|MPH|Hz|MM)(?:[/.,;)]|$|\s[^\pL]|\s(?:m[ai][xn]|per|or|and|at|for|in|on|of)\w*\b)|^(?:[KMG]?Pa|PSF|PSI|KSI|MPH)\b|^\((?:\d|\p{Ll}{4})`)
	verb           = regexp.MustCompile(`\b(?:shall|must|should|may|is|are|be|doit|doivent|est|sont)\b`)
)

var quoteMarks = strings.NewReplacer(`"`, "", "“", "", "”", "")

// parseStart returns what b may open, judging by its form alone.
func parseStart(b block) start {
	text, lead := plain(b.text), b.lead()
	if !b.mayStart() {
		return start{}
	}
	head := text[:min(len(text), 2*maxHeading)] // the rest cannot change the outcome
	s := start{marked: lead != "", printed: b.regions != nil}
	match := func(kind startKind, re *regexp.Regexp) bool {
		m := re.FindStringSubmatch(head)
		if m == nil {
			return false
		}
		s.kind, s.number, s.rest = kind, m[1], strings.Join(m[2:], "")
		if kind == annex && m[1] == "" {
			s.number, s.rest = m[2], m[3]
		}
		s.rest += text[len(head):]
		return true
	}
	switch {
	case match(annex, annexStart):
		if !s.marked && !strings.HasPrefix(text, "Article") && (!isTitle(text) || s.rest != "" && !titleStart.MatchString(s.rest)) {
			return start{}
		}
		s.number = quoteMarks.Replace(s.number)
		s.heading, s.rest = s.rest, ""
		return s
	case match(article, articleStart), match(regulated, regulatedStart), match(labelled, labelledStart):
	case match(division, divisionStart):
		rest := text[len(s.number):]
		punctuated := s.rest == "" || strings.HasPrefix(strings.TrimSpace(rest), ":")
		if !s.marked && !punctuated && (!titleStart.MatchString(s.rest) || !isTitle(strings.TrimSuffix(text, "."))) {
			return start{}
		}
		s.heading, s.rest = strings.TrimSuffix(text, "."), ""
		return s
	case match(decimal, decimalStart), match(bare, bareStart):
		isLabel := s.printed && s.rest == "" && (b.small || !s.marked) // along an axis, say
		if isLabel || !s.marked && unitStart.MatchString(s.rest) || strings.HasPrefix(s.rest, "CFR") {
			return start{}
		}
	default:
		return start{}
	}
	return s.headed(b)
}

// lead returns the part of b that is set as a heading.
func (b block) lead() string {
	if b.kind == heading {
		return plain(b.text)
	}
	inner, ok := strings.CutPrefix(b.text, emphasisOn)
	if !ok {
		return ""
	}
	inner, _, _ = strings.Cut(inner, emphasisOff)
	return plain(inner)
}

// mayStart reports whether b is set as something that opens a section may be. A
// note under a table is not, but a requirement in small print is if its number is bold.
func (b block) mayStart() bool {
	return b.kind.flows() && b.float == "" && (!b.small || b.lead() != "")
}

// headed takes the heading off the text that follows the number of s in b. It
// returns no start if that text does not begin as a heading or a sentence does.
func (s start) headed(b block) start {
	if !s.marked && s.rest != "" && !titleStart.MatchString(s.rest) {
		return start{}
	}
	text, lead := plain(b.text), b.lead()
	// What is left of the lead once the number is taken off is the heading.
	if n := len(s.rest) - (len(text) - len(lead)); n > 0 && n <= len(s.rest) {
		s.heading, s.rest = s.rest[:n], strings.TrimLeft(s.rest[n:], ".:–— ")
	} else if !s.marked || !s.printed { // print that sets the number in bold would set a heading so too
		s.heading, s.rest = splitHeading(s.rest)
	}
	s.heading = strings.TrimRight(s.heading, ".:* ")
	return s
}

// splitHeading splits off the heading that text starts with, where no type marks it.
func splitHeading(text string) (heading, rest string) {
	first, rest, _ := strings.Cut(text, ". ")
	first = strings.TrimSuffix(first, ".")
	words := strings.Fields(first)
	capitals, lowers := 0, 0
	for _, w := range words {
		if !lowerStart.MatchString(w) {
			capitals++
		} else if len(w) > 3 {
			lowers++
		}
	}
	// In sentence case, only its shortness or the lack of a full stop tells it from an order: "Keep ramps clear."
	worded := !strings.ContainsAny(first, "0123456789") && (capitals > 2*lowers || rest != "" && len(words) <= 4)
	if isTitle(first) && (worded || first == text && len(words) <= 12) {
		return first, rest
	}
	return "", text
}

// isTitle reports whether text could be a heading and not a sentence.
func isTitle(text string) bool {
	return text != "" && len(text) <= maxHeading && !strings.ContainsAny(text[len(text)-1:], ".,;:") && !verb.MatchString(text)
}

// confirmBare decides which lone numbers open a section. In plain text, one
// does if its subsections come next, or if it counts on from one that did.
func confirmBare(starts []start) {
	next := "" // the number of the next section that has several parts
	confirmed := make([]bool, len(starts))
	for i := len(starts) - 1; i >= 0; i-- {
		switch s := starts[i]; {
		case s.kind == bare && number.Within(next, s.number) && (s.marked || s.heading != ""):
			confirmed[i], next = true, ""
		case s.kind == decimal:
			next = s.number
		case s.kind != none && s.kind != bare:
			next = ""
		}
	}
	alone, anyMarked := true, false // alone: the document has no other numbering
	for _, s := range starts {
		alone = alone && (s.kind == none || s.kind == bare || s.kind == division || s.kind == annex)
		anyMarked = anyMarked || s.kind == bare && s.marked
	}
	last, within := 0, ""
	for i := range starts {
		s := &starts[i]
		if s.kind == decimal {
			within = s.number
		}
		if s.kind != bare {
			continue
		}
		n, _ := strconv.Atoi(strings.TrimLeftFunc(s.number, unicode.IsLetter))
		title := s.heading != "" && s.rest == "" && !number.Within(within, s.number)
		switch year := n >= 1900 && n <= 2100; {
		case confirmed[i], s.marked && title && !year && n > last && (alone || !s.printed || n == last+1):
		case n == last+1 && alone && s.marked == anyMarked:
		case n == last+1 && last > 0 && title && !anyMarked && !continuesList(starts[:i], n):
		default:
			s.kind = none
			continue
		}
		s.kind, last = decimal, n
	}
}

// continuesList reports whether the block before is item n-1 of a list.
func continuesList(before []start, n int) bool {
	s := before[len(before)-1]
	return s.kind == none && s.number == strconv.Itoa(n-1)
}
