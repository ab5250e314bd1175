package quantity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Basis says where a bare figure got its unit. It is zero if the figure needs no
// unit, or has one of its own or from a table's header or label.
type Basis struct {
	Note    string // the note that declares the unit
	Assumed bool   // nothing in the source gives the unit
}

// A declaration is the units that a note names on their own, with no figure.
type declaration struct {
	note  string
	units []unit
}

// declarations returns those of the source's notes, nearest first. None applies to
// a column of counts.
func (s Source) declarations() []declaration {
	if s.headsCounts() {
		return nil
	}
	var all []declaration
	for _, note := range s.Notes {
		if units := declaredUnits(note); len(units) > 0 {
			all = append(all, declaration{note, units})
		}
	}
	return all
}

// basisFor returns the ground for reading a bare figure in a unit.
func (s Source) basisFor(u unit) (Basis, error) {
	for _, d := range s.declarations() {
		if slices.ContainsFunc(d.units, u.same) {
			return Basis{Note: d.note}, nil
		}
		for _, other := range d.units {
			if other.dimension == u.dimension {
				return Basis{}, fmt.Errorf("the note %q gives the unit as %s, not %s", excerpt(d.note), other.symbol, u.symbol)
			}
		}
	}
	return Basis{Assumed: true}, nil
}

var (
	unitStart = regexp.MustCompile(`\pL+|[%°‰]`)
	// introducesUnit matches the text before a unit that is being declared.
	introducesUnit = regexp.MustCompile(`(?:\b(?:in|en|are|is|sont|units? of|and|or|et|ou|nearest) (?:decimal |linear )?|(?:^| )[(\[] ?|[,:=] ?)$`)
	endsClause     = regexp.MustCompile(`^\.?(?:$| ?[)\](,;:|]|\.| (?:unless|except|and|or|u\.?[no]\.?[no]|sauf|et|ou)\b)|^\. `)
	// alsoAWord matches the spellings of units that have other everyday meanings.
	alsoAWord = regexp.MustCompile(`^(?:\pL|in|po|pi|mi|foot|pied|seconde?|minute|hour|heure|days?|jours?|yards?|degree|degré|pound|livre|mile)$`)
)

// declaredUnits reads "All dimensions in inches", "Cotes en cm" and "Widths (mm)".
func declaredUnits(note string) []unit {
	const longest = 4000
	note = note[:min(len(note), longest)]
	written := tidy(note)
	text := lower(written)
	figures := scan(note, DecimalPoint)
	var units []unit
	end := 0
	for _, word := range unitStart.FindAllStringIndex(text, -1) {
		at := word[0]
		u, n := readUnit(text[at:])
		inFigure := slices.ContainsFunc(figures, func(r reading) bool { return r.start <= at && at < r.end })
		if n == 0 || at < end || inFigure {
			continue
		}
		end = at + n
		if declares(text[max(0, at-20):at], written[at:end], text[end:], u) && !slices.ContainsFunc(units, u.same) {
			units = append(units, u)
		}
	}
	return units
}

// declares reports whether the words on either side show a spelling to be the unit u.
func declares(before, spelling, after string, u unit) bool {
	introduced := introducesUnit.MatchString(before)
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

// DeclaresUnit reports whether text names a unit on its own, as a note to a table does.
func DeclaresUnit(text string) bool { return len(declaredUnits(text)) > 0 }
