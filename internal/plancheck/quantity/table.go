package quantity

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// readings returns the quantities in a text, with the units that the table gives. A
// number that stands under several units has a reading for each.
func (s Source) readings(text string) []reading {
	table := s.table()
	var stated []reading
	for _, r := range scan(text, s.Convention) {
		if !r.isBare() || table[r.number.String()] == nil {
			stated = append(stated, r)
			continue
		}
		for _, r.Quantity = range table[r.number.String()] {
			stated = append(stated, r)
		}
	}
	return stated
}

func (r reading) isBare() bool { return r.err == nil && r.unit.dimension == number }

// table returns what each bare number in the rows stands for.
func (s Source) table() map[string][]Quantity {
	table := map[string][]Quantity{}
	add := func(r reading, q Quantity) {
		if key := r.number.String(); !slices.ContainsFunc(table[key], func(old Quantity) bool { return old.text == q.text }) {
			table[key] = append(table[key], q)
		}
	}
	first, second, _ := strings.Cut(s.Header, "\n")
	header := cells(first)
	if under := cells(second); len(under) > 1 && len(scan(second, s.Convention)) == 0 && slices.ContainsFunc(under, namesUnit) {
		header = stack(header, under)
	}
	for line := range strings.Lines(cmp.Or(s.Rows, s.Quotation)) {
		row := cells(line)
		if s.Header == "" && len(header) == 1 && len(row) > 1 && len(scan(line, s.Convention)) == 0 {
			header = row // quoted along with the rows
		}
		for i := 0; i < len(row); i++ {
			figures := scan(row[i], s.Convention)
			if q, ok := s.acrossColumns(header, row, i); ok {
				add(figures[0], q)
				i++
				add(scan(row[i], s.Convention)[0], q)
				continue
			}
			units := slices.Repeat([]unit{cellUnit(header, row, i)}, len(figures))
			if len(figures) == 2 && bracketed.MatchString(row[i]) {
				units = twinUnits(header, row, i)
			}
			for j, r := range figures {
				if r.isBare() {
					q := r.Quantity
					q.text, q.unit = strings.TrimSpace(q.text+" "+units[j].symbol), units[j]
					add(r, q)
				}
			}
		}
	}
	return table
}

func namesUnit(label string) bool {
	_, ok := labelUnit(label)
	return ok
}

// stack joins the two rows of a header, or keeps the second if their columns differ.
func stack(top, under []string) []string {
	if len(top) == len(under) {
		for i := range under {
			under[i] = strings.TrimSpace(top[i] + " " + under[i])
		}
	}
	return under
}

var feetThenInches = regexp.MustCompile(`^([^|]*?)\W*\b(?:ft|feet)\W*\|\W*([^|]*?)\W*\b(?:in|inches)\W*$`)

// acrossColumns reads row[i] and the next cell as one length, under a header such as
// "Width (ft) | Width (in)". "Span (ft) | Depth (in)" has two.
func (s Source) acrossColumns(header, row []string, i int) (Quantity, bool) {
	column := i - (len(row) - len(header))
	if column < 0 || i+1 >= len(row) {
		return Quantity{}, false
	}
	m := feetThenInches.FindStringSubmatch(strings.ToLower(strings.TrimSpace(header[column]) + "|" + header[column+1]))
	if m == nil || m[2] != "" && m[2] != m[1] {
		return Quantity{}, false
	}
	q, err := Parse(row[i]+" ft "+row[i+1]+" in", s.Convention)
	return q, err == nil && q.compound
}

// bracketed matches how "36 (915)" and "Width, in (mm)" end.
var bracketed = regexp.MustCompile(`[(\[][^()\[\]]*[)\]]\s*$`)

// twinUnits is cellUnit for a cell that gives its figure again in brackets.
func twinUnits(header, row []string, i int) []unit {
	unbracketed := func(cells []string) (list []string) {
		for _, cell := range cells {
			list = append(list, bracketed.ReplaceAllString(cell, ""))
		}
		return list
	}
	outer, inner := cellUnit(unbracketed(header), unbracketed(row), i), cellUnit(header, row, i)
	if outer.dimension == number || outer.symbol == inner.symbol {
		return []unit{inner, none} // only one unit is named
	}
	return []unit{outer, inner}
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
		if u, n := readUnit(lower(tidy(row[i+1]))); n > 0 && n == len(tidy(row[i+1])) && u.checkCase(row[i+1]) == nil {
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
func labelUnit(written string) (unit, bool) {
	label := lower(tidy(strings.ReplaceAll(written, "_", " ")))
	for i := range label {
		// One letter alone is more likely a variable, such as N or h.
		if i > 0 && !strings.Contains(" ([", label[i-1:i]) || len(label) == 1 && label != "%" {
			continue
		}
		u, n := readUnit(label[i:])
		rest := strings.TrimLeft(label[i+n:], ".")
		numbered := i > 1 && '0' <= label[i-2] && label[i-2] <= '9' && label[i-1] == ' ' // "up to 30 in" is a quantity
		if n > 0 && !numbered && (rest == "" || strings.Contains(")],", rest[:1])) {
			return u, u.checkCase(written) == nil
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
