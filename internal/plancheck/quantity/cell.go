package quantity

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// Cell reads the one quantity in the cell at s.Column. Its unit is the cell's own,
// or else the table's, or else the one named here, which is checked as in
// [Quantity.Find]. If none is named, a note about the column gives it, if
// it declares just one.
//
// Of a figure in two systems, such as "36 (915)", Cell returns the one in the
// system of the unit named, or else the first. It ignores footnote marks.
func (s Source) Cell(unit string) (Quantity, Basis, error) {
	cell, err := s.cellText()
	if err != nil {
		return Quantity{}, Basis{}, err
	}
	written, isAll, err := s.cellFigures(withoutMarks(cell))
	if err != nil {
		return Quantity{}, Basis{}, fmt.Errorf("the cell %q: %w", excerpt(cell), err)
	}
	q, basis, err := s.readCell(written, unit)
	if err != nil {
		return Quantity{}, Basis{}, fmt.Errorf("the cell %q: %w", excerpt(cell), err)
	}
	if !isAll {
		basis.Cell = cell
	}
	return q, basis, nil
}

var errSeveralFigures = errors.New("it holds several figures: set figure to the place of the one that is meant")

func (s Source) readCell(written []Quantity, unitName string) (Quantity, Basis, error) {
	wanted, err := parseUnit(unitName)
	if err != nil {
		return Quantity{}, Basis{}, err
	}
	figures := s.withTableUnits(written)
	if len(figures) == 2 && !areTwins(figures[0], figures[1]) {
		if !noteNumber.MatchString(written[1].text) {
			return Quantity{}, Basis{}, errSeveralFigures
		}
		figures = figures[:1]
	}
	if figures[0].unit.dimension == number {
		if err := s.checkScale(figures[0]); err != nil {
			return Quantity{}, Basis{}, err
		}
	}
	if unitName == "" {
		q, basis := s.withNoteUnit(figures)
		return q, basis, nil
	}

	i := 0
	if len(figures) == 2 && inSystemOf(wanted, figures[1], figures[0]) && !inSystemOf(wanted, figures[0], figures[1]) {
		i = 1
	}
	q := figures[i]
	// A unit that stands in the cell, or for one of twins, need only be of the right kind.
	fromHeader := written[i].unit.dimension == number && len(figures) == 1 && !q.compound
	switch {
	case wanted.counted && (q.unit.counted || q.unit.dimension == number):
		return q, Basis{}, nil
	case q.unit.dimension == number:
		converted := len(figures) == 2 && converts(q.withUnit(wanted), figures[1-i])
		basis, err := s.basisFor(q.withUnit(wanted), converted)
		return q.withUnit(wanted), basis, err
	case fromHeader && !q.unit.same(wanted):
		return Quantity{}, Basis{}, fmt.Errorf("the table gives its unit as %s, not %s", q.unit.symbol, wanted.symbol)
	case q.unit.dimension != wanted.dimension:
		return Quantity{}, Basis{}, fmt.Errorf("%s (%s) cannot be in %s", q, q.unit.dimension, wanted.symbol)
	}
	return q, Basis{}, nil
}

// parseUnit reads the name of a unit. A word that is not known names what is counted.
func parseUnit(name string) (unit, error) {
	text := strings.Trim(lower(tidy(excerpt(name))), "()[]. ")
	u, n := readUnit(text)
	switch {
	case text == "min":
		return oneMinute, nil
	case n > 0 && n == len(text):
		return u, u.checkCase(name)
	case n == 0 && (name == "" || unknownUnit.MatchString(text)):
		return countOf(text), nil
	}
	return unit{}, fmt.Errorf("%q is not a unit: give one such as in, mm or psf, or none", excerpt(name))
}

func (s Source) cellText() (string, error) {
	row := strings.TrimRight(s.Rows, "\n")
	if strings.Contains(row, "\n") {
		return "", errors.New("a cell is in one row, and several are given")
	}
	all := cells(row)
	if s.Column < 1 || s.Column > len(all) {
		return "", fmt.Errorf("the row %q has no column %d: its columns are 1 to %d", excerpt(row), s.Column, len(all))
	}
	return strings.TrimSpace(all[s.Column-1]), nil
}

var (
	// trailingMark matches what may follow a cell's figure without changing it.
	trailingMark = regexp.MustCompile(`(?i)(?:[*†‡§,\s]|[ᵃᵇᶜᵈᵉᶠᵍʰ]|\^[a-h]|<sup>[a-h]</sup>|[(\[][a-h][)\]]|\[\^\w+\]|⁽[^⁾]{1,3}⁾|` +
		`[(\[]?\b(?:see |voir )?note \w{1,2}[)\]]?|\(?\b(?:typ|typical|clear|clr|wide|high|long|deep|thick|o\.?c|libres?)\.?\)?)+$`)
	raisedMark  = regexp.MustCompile(`^(.*?[\d)"”″%½¼¾]) ?(?:[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹, ]*|\^\d[\d,]*|<sup>[\d, ]+</sup>|[a-f])$`)
	leadingMark = regexp.MustCompile(`^(?:[⁰¹²³⁴-⁹]+,? +|\^\d+,? +)+([^/⁄])`)
	timesTen    = regexp.MustCompile(`[x×·*] ?10$`)
	noteNumber  = regexp.MustCompile(`^[1-9]$`)
	// aroundFigures matches a cell's text once each figure is replaced by #.
	aroundFigures = regexp.MustCompile(`^(?:[ø+±] ?)?#\.?(?:\^[\d,]+)?(?: ?[(\[] ?#\.? ?[)\]])?\.?$`)
)

// withoutMarks returns a cell's text without footnote marks, or words such as "clear".
func withoutMarks(cell string) string {
	cell = leadingMark.ReplaceAllString(trailingMark.ReplaceAllString(cell, ""), "$1")
	if m := raisedMark.FindStringSubmatch(cell); m != nil && !timesTen.MatchString(m[1]) {
		return m[1]
	}
	return cell
}

// cellFigures returns the figure in a cell, and any that follows it in brackets. It reports
// whether they are all that the cell holds.
func (s Source) cellFigures(text string) (figures []Quantity, isAll bool, err error) {
	const longest = 200
	if len(text) > longest {
		return nil, false, errors.New("it is too long to be one figure: quote the figure that is meant")
	}
	words, shape, end := lower(tidy(text)), "", 0
	for _, r := range scan(text, s.Convention) {
		if r.err != nil {
			return nil, false, r.err
		}
		if isPair(r.text) {
			return nil, false, fmt.Errorf("%s may be two figures, or a fraction: give no figures, and explain", r.text)
		}
		isTwin := len(figures) > 0 && !r.isBare() && opensBracket(words[end:r.start]) && areTwins(figures[len(figures)-1], r.Quantity)
		if !isTwin || s.Figure == 0 { // a conversion in brackets has no place of its own
			figures = append(figures, r.Quantity)
		}
		shape, end = shape+words[end:r.start]+"#", r.end
	}
	switch {
	case len(figures) == 0:
		return nil, false, errors.New("it holds no figure")
	case s.Figure < 0 || s.Figure > len(figures):
		return nil, false, fmt.Errorf("it has no figure %d, but %d in all", s.Figure, len(figures))
	case aroundFigures.MatchString(shape+words[end:]) && (s.Figure == 0 || len(figures) == 1):
		return figures, true, nil
	case s.Figure > 0:
		return figures[s.Figure-1 : s.Figure], false, nil
	case len(figures) > 1:
		return nil, false, errSeveralFigures
	case figures[0].unit.dimension == number && !onlyBounds(words[:strings.IndexByte(shape, '#')]):
		return nil, false, errors.New("words stand before its figure, which may only number something: if it is a value, set figure to 1")
	}
	return figures, false, nil
}

// onlyBounds reports whether the words before a figure are such as "min." or "up to".
func onlyBounds(lead string) bool {
	return !slices.ContainsFunc(wordsOf(lead), func(w word) bool { return !w.is(comparison, extreme, position, negation, filler, pause, stop) })
}

var stroked = regexp.MustCompile(`^(\d+)/(\d+)`)

// isPair reports whether a stroke more likely separates two figures, as in "30/36" or
// "6/4 litres", than makes a fraction, as in 3/4, 1/20 or the pitch 6/12.
func isPair(text string) bool {
	m := stroked.FindStringSubmatch(text)
	if m == nil || m[1] == "1" || m[2] == "12" {
		return false
	}
	share := new(big.Rat).Quo(rat(m[1]), rat(m[2])) // the scanner has refused a zero
	inLowestTerms := share.Denom().String() == m[2]
	usual := len(m[2]) == 1 || slices.Contains([]string{"10", "16", "32", "64"}, m[2])
	return !inLowestTerms || !usual || share.Cmp(rat("1")) >= 0
}

// withTableUnits gives a cell's bare figures the units of their header or label.
func (s Source) withTableUnits(written []Quantity) []Quantity {
	figures, table := slices.Clone(written), s.table()
	for i, q := range figures {
		if read := table[q.number.String()]; q.unit.dimension == number && len(read) > 0 {
			figures[i] = read[0]
		}
	}
	return figures
}

// areTwins reports whether two figures can be one value, written in two ways.
func areTwins(a, b Quantity) bool {
	switch {
	case a.unit.dimension != number && b.unit.dimension != number:
		return a.unit.dimension == b.unit.dimension && (a.unit.dimension == ratio || converts(a, b))
	case a.unit.dimension != number:
		return converts(a, b)
	}
	return slices.ContainsFunc(slices.Concat(usualMetric, usualCustomary), func(step Quantity) bool {
		return converts(a.withUnit(step.unit), b)
	})
}

// inSystemOf reports whether q, which has a twin, is in the system of u.
func inSystemOf(u unit, q, twin Quantity) bool {
	switch q.unit.dimension {
	case number:
		return converts(q.withUnit(u), twin)
	case ratio:
		return q.unit.same(u)
	}
	return q.unit.inInchesOrPounds() == u.inInchesOrPounds()
}

// withNoteUnit returns the first figure. If that is bare, it takes the unit of the
// nearest note about it, provided that only one of the note's units fits.
func (s Source) withNoteUnit(figures []Quantity) (Quantity, Basis) {
	q := figures[0]
	if q.unit.dimension != number {
		return q, Basis{}
	}
	declared := s.declarations(q, func(d declaration) bool { return !d.second })
	if len(figures) == 2 && len(declared) > 1 {
		declared = slices.DeleteFunc(declared, func(d declaration) bool { return !converts(q.withUnit(d.unit), figures[1]) })
	}
	if len(declared) != 1 {
		return q, Basis{}
	}
	return q.withUnit(declared[0].unit), declared[0].basis()
}
