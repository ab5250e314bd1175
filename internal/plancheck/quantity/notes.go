package quantity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Basis says what the reading of a figure rests on. It is zero if the figure stands alone
// and needs no unit, or has one of its own or from a table's header or label.
type Basis struct {
	Note    string // the note that declares the unit
	Partial bool   // that note leaves out something by its number, which may be this figure
	Assumed bool   // nothing gives the unit or, with a Note, the figure may be one that has none
	Cell    string // the whole cell, if it holds more than the figure
}

// A declaration is a unit that a note names on its own, with no figure.
type declaration struct {
	note       string
	unit       unit
	subjects   []subject
	exceptions []subject
	second     bool // it is the unit of conversions: "in inches, with millimetres in brackets"
}

func (d declaration) basis() Basis {
	return Basis{Note: d.note, Partial: exceptsByNumber.MatchString(d.note)}
}

// exceptsByNumber matches "except door 2" and "sauf P3".
var exceptsByNumber = regexp.MustCompile(`(?i)\b(?:except|sauf) [^.;]{0,60}\d`)

// closeness is that of the declaration's best subject, or -1 if it is about none of the names.
func (d declaration) closeness(names []name) int {
	best := -1
	for _, n := range names {
		isExcepted := slices.ContainsFunc(d.exceptions, func(s subject) bool { return s.closeness(n) > 0 })
		if isExcepted || !n.admits(d.unit) {
			continue
		}
		for _, s := range d.subjects {
			best = max(best, s.closeness(n))
		}
	}
	return best
}

// declarations returns those that are about q's figure, among the ones that suit.
// They come from the nearest note that has any.
func (s Source) declarations(q Quantity, suits func(declaration) bool) []declaration {
	names := s.names(q)
	for _, note := range s.Notes {
		if s.isAboutAnotherTable(note) {
			continue
		}
		suited := slices.DeleteFunc(declarationsIn(note), func(d declaration) bool { return !suits(d) })
		if found := closest(suited, names); found != nil {
			return found
		}
	}
	return nil
}

// closest returns the declarations of one note that say most about the names, one for
// each unit. Of "Dimensions in mm, heights in m", a height gets the second and a width the
// first. A name that shows no measure, such as "FFL", might be either, and gets both.
func closest(all []declaration, names []name) []declaration {
	best := -1
	for _, d := range all {
		best = max(best, d.closeness(names))
	}
	unclear := best == 0 && !slices.ContainsFunc(names, name.hasMeasure)
	var found []declaration
	for _, d := range all {
		isNew := !slices.ContainsFunc(found, func(old declaration) bool { return old.unit.same(d.unit) })
		if isNew && best >= 0 && (unclear || d.closeness(names) == best) {
			found = append(found, d)
		}
	}
	return found
}

var citesTable = regexp.MustCompile(`(?i)\b(?:in|of|on|du|dans le) ((?:table|tableau|schedule) [\w.-]{0,20}\d\w{0,5})`)

// isAboutAnotherTable reports whether a note cites a table by a number that no caption near the source has.
func (s Source) isAboutAnotherTable(note string) bool {
	m := citesTable.FindStringSubmatch(note)
	if m == nil {
		return false
	}
	caption := regexp.MustCompile(`(?i)^\W*` + regexp.QuoteMeta(m[1]) + `\b`)
	return !slices.ContainsFunc(s.Notes, caption.MatchString)
}

// basisFor returns the ground for reading q's figure, which is bare in the source, in q's
// unit. It is converted if a twin beside it has the same value in the other system.
func (s Source) basisFor(q Quantity, converted bool) (Basis, error) {
	declared := s.declarations(q, func(d declaration) bool {
		if converted { // any other unit is its twin's
			return d.unit.same(q.unit)
		}
		return d.unit.dimension == q.unit.dimension && !d.second
	})
	agrees := slices.ContainsFunc(declared, func(d declaration) bool { return d.unit.same(q.unit) })
	switch {
	case len(declared) > 0 && !agrees:
		return Basis{}, fmt.Errorf("the note %q gives the unit as %s, not %s", excerpt(declared[0].note), declared[0].unit.symbol, q.unit.symbol)
	case len(declared) == 1:
		return declared[0].basis(), nil
	}
	return Basis{Assumed: true}, nil
}

var (
	unitStart = regexp.MustCompile(`\pL+|[%°‰]`)
	// introducesUnit matches the text before a unit that is being declared.
	introducesUnit = regexp.MustCompile(`(?:\b(?:in|en|are|is|sont|units? of|and|or|et|ou|nearest) (?:decimal |linear )?|(?:^| )[(\[] ?|[,:=] ?)$`)
	endsClause     = regexp.MustCompile(`^\.?(?:$| ?[)\](,;:|]|\.| (?:unless|except|and|or|u\.?[no]\.?[no]|sauf|et|ou)\b)|^\. `)
	saysBracketed  = regexp.MustCompile(`^(?: \pL+){1,3} (?:brackets|parenth[eè]ses|crochets)\b`)
	// alsoAWord matches the spellings of units that have other everyday meanings.
	alsoAWord = regexp.MustCompile(`^(?:\pL|in|po|pi|mi|foot|pied|seconde?|minute|hour|heure|days?|jours?|yards?|degree|degré|pound|livre|mile)$`)
)

// declarationsIn reads "All dimensions in inches", "Cotes en cm" and "Widths (mm)".
func declarationsIn(note string) []declaration {
	const longest = 4000
	start := note[:min(len(note), longest)]
	written := tidy(start)
	text := lower(written)
	figures := scan(start, DecimalPoint)
	var all []declaration
	subjects := []subject{nil} // until the note names one, it is about every figure
	end, from := 0, 0
	for _, word := range unitStart.FindAllStringIndex(text, -1) {
		at := word[0]
		u, n := readUnit(text[at:])
		inFigure := slices.ContainsFunc(figures, func(r reading) bool { return r.start <= at && at < r.end })
		if n == 0 || at < end || inFigure {
			continue
		}
		end = at + n
		if !declares(text[max(0, at-20):at], written[at:end], text[end:], u) {
			continue
		}
		named, ok := subjectsOf(written[from:at])
		if named != nil {
			subjects = named
		}
		if ok {
			second := from > 0 && opensBracket(text[from:at]) || saysBracketed.MatchString(text[end:])
			all = append(all, declaration{note, u, subjects, exceptionsIn(text[end:]), second})
		}
		from = end
	}
	return all
}

// declares reports whether the words on either side show a spelling to be the unit u.
func declares(before, spelling, after string, u unit) bool {
	introduced := introducesUnit.MatchString(before) || saysBracketed.MatchString(after)
	switch {
	case u.checkCase(spelling) != nil:
		return false
	case !alsoAWord.MatchString(lower(spelling)):
		return introduced || spelling == u.symbol
	case len(spelling) == 1:
		// A letter is more often a variable, or numbers a paragraph: "(m) Doors".
		numbersParagraph := len(before) <= 1 && len(after) > 1
		isUnit := spelling == metre.symbol || spelling == newton.symbol && strings.HasSuffix(before, "n ")
		return isUnit && introduced && !numbersParagraph && endsClause.MatchString(after)
	}
	joined := strings.HasSuffix(before, "and ") || strings.HasSuffix(before, "or ") || strings.HasSuffix(before, "is ") // "out and in."
	return introduced && !joined && endsClause.MatchString(after)
}

// excerpt shortens text for an error message.
func excerpt(text string) string {
	const longest = 160
	text = strings.TrimSpace(text)
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// noteWith returns the nearest note that declares a unit, whichever figures it is about.
func (s Source) noteWith(u unit) string {
	for _, note := range s.Notes {
		if slices.ContainsFunc(declarationsIn(note), func(d declaration) bool { return d.unit.same(u) }) {
			return note
		}
	}
	return ""
}

// DeclaresUnit reports whether text names a unit on its own, as a note to a table does.
func DeclaresUnit(text string) bool { return len(declarationsIn(text)) > 0 }
