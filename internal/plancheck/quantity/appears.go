package quantity

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Source is a quotation in which a quantity is said to stand.
type Source struct {
	Quotation  string
	Convention Convention

	// Before and After are the text on either side, which shows whether the
	// quotation leaves out a unit or a word such as "minimum". Both are optional.
	Before, After string

	// A table often gives a unit once, in a column's header or a row's label.
	// Rows is the whole row or rows quoted from, one a line, and Header the row
	// that names the columns; "|" separates cells. Both are optional: the rows of
	// the quotation itself are used too.
	Rows, Header string
}

// AppearsIn returns nil if the source states q: the whole figure, with its sign
// and unit. Otherwise the error lists what the source does state.
//
// The spelling may differ (2.5 in is in "2 1/2 inches"), but nothing is rounded
// (813 mm is not in "32 inches"). In "34 to 38 inches" both figures are inches.
func (q Quantity) AppearsIn(source Source) error {
	if q.number == nil {
		return errors.New("the quantity is missing")
	}
	stated := source.readings(source.Quotation)
	if q.among(stated) {
		around := source.readings(source.surroundings())
		if q.among(around) {
			return nil
		}
		return withFault(fmt.Errorf("%s is only part of a quantity, which the quotation cuts short: quote the figure with its whole unit", q), around)
	}
	if len(stated) == 0 {
		return fmt.Errorf("%s is not in the quotation, which states no quantity", q)
	}
	return withFault(fmt.Errorf("%s is not in the quotation, which states: %s", q, list(stated)), stated)
}

// withFault adds to err why a figure among stated could not be read, if one could not.
func withFault(err error, stated []reading) error {
	for _, r := range stated {
		if r.err != nil {
			return fmt.Errorf("%w (%w: for that figure, leave the comparison out and explain)", err, r.err)
		}
	}
	return err
}

func (q Quantity) among(stated []reading) bool {
	return slices.ContainsFunc(stated, func(r reading) bool { return r.err == nil && q.equals(r.Quantity) })
}

func (q Quantity) equals(other Quantity) bool {
	return alike(q.unit.dimension, other.unit.dimension) && compare(q, other) == 0
}

// surroundings returns the quotation with the nearest words of its paragraph.
func (s Source) surroundings() string {
	before, after := s.margins()
	return before + s.Quotation + after
}

func (s Source) margins() (before, after string) {
	const reach = 80
	before, after = s.Before, s.After
	if len(before) > reach {
		_, before, _ = strings.Cut(before[len(before)-reach:], " ")
	}
	if len(after) > reach {
		after = after[:max(strings.LastIndexByte(after[:reach], ' '), 0)]
	}
	after, _, _ = strings.Cut(after, "\n\n")
	return before[strings.LastIndex(before, "\n\n")+1:], after
}

// readings returns the quantities in a text, with the units that the table gives.
func (s Source) readings(text string) []reading {
	var stated []reading
	for _, r := range scan(text, s.Convention) {
		var units []unit
		if r.err == nil && r.unit.dimension == number {
			units = s.tableUnits(r.Quantity)
		}
		for _, u := range units {
			stated = append(stated, reading{Quantity: Quantity{text: r.text + " " + u.symbol, number: r.number, unit: u}})
		}
		if len(units) == 0 {
			stated = append(stated, r)
		}
	}
	return stated
}

// tableUnits returns the unit of each cell that holds the bare number n.
func (s Source) tableUnits(n Quantity) []unit {
	var units []unit
	rows := s.Rows
	if rows == "" {
		rows = s.Quotation
	}
	header := cells(s.Header)
	for row := range strings.Lines(rows) {
		row := cells(row)
		if s.Header == "" && len(header) == 1 && len(row) > 1 && len(scan(strings.Join(row, "|"), s.Convention)) == 0 {
			header = row // quoted along with the rows
		}
		for i, cell := range row {
			figures := scan(cell, s.Convention)
			at := slices.IndexFunc(figures, func(r reading) bool {
				return r.err == nil && r.unit.dimension == number && r.number.Cmp(n.number) == 0
			})
			if at >= 0 && len(figures) == 2 && bracketed.MatchString(cell) {
				units = append(units, twinUnits(header, row, i)[at])
			} else if at >= 0 {
				units = append(units, cellUnit(header, row, i))
			}
		}
	}
	return units
}

// bracketed matches how "36 (915)" and "Width, in (mm)" end.
var bracketed = regexp.MustCompile(`[(\[][^()\[\]]*[)\]]\s*$`)

// twinUnits is cellUnit for a cell that gives its figure again in brackets.
func twinUnits(header, row []string, i int) [2]unit {
	unbracketed := func(cells []string) (list []string) {
		for _, cell := range cells {
			list = append(list, bracketed.ReplaceAllString(cell, ""))
		}
		return list
	}
	outer, inner := cellUnit(unbracketed(header), unbracketed(row), i), cellUnit(header, row, i)
	if outer.dimension == number || outer.symbol == inner.symbol {
		return [2]unit{inner, none} // only one unit is named
	}
	return [2]unit{outer, inner}
}

// cellUnit returns the unit that a table gives to row[i], or none.
func cellUnit(header, row []string, i int) unit {
	var above string
	// A header with fewer cells has none above the rows' labels; with one, it is a caption.
	switch column := i - (len(row) - len(header)); {
	case len(header) == 1:
		above = header[0]
	case column >= 0 && len(header) <= len(row):
		above = header[column]
	}
	if i+1 < len(row) {
		if u, n := readUnit(lower(tidy(row[i+1]))); n > 0 && n == len(tidy(row[i+1])) {
			return u // a column of units
		}
	}
	for _, label := range append([]string{above}, row[:i]...) {
		if u, ok := labelUnit(label); ok {
			return u
		}
	}
	return none
}

// labelUnit reads the unit in "Width (mm)", "Load, psf", "Depth_in" or "Largeur en m".
func labelUnit(label string) (unit, bool) {
	label = lower(tidy(strings.ReplaceAll(label, "_", " ")))
	for i := range label {
		// One letter alone is more likely a variable, such as N or h.
		if i > 0 && !strings.Contains(" ([", label[i-1:i]) || len(label) == 1 && label != "%" {
			continue
		}
		u, n := readUnit(label[i:])
		rest := strings.TrimLeft(label[i+n:], ".")
		numbered := i > 1 && '0' <= label[i-2] && label[i-2] <= '9' && label[i-1] == ' ' // "up to 30 in" is a quantity
		if n > 0 && !numbered && (rest == "" || strings.Contains(")],", rest[:1])) {
			return u, true
		}
	}
	return unit{}, false
}

func cells(row string) []string {
	row = strings.TrimRight(row, " \n") // a space before the first bar is an empty cell
	if strings.HasPrefix(row, "|") && strings.HasSuffix(row, "|") {
		row = strings.TrimSuffix(row[1:], "|")
	}
	return strings.Split(row, "|")
}
