package quantity

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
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
	add := func(i int, r reading, q Quantity) {
		if s.Column != 0 && s.Column != i+1 {
			return
		}
		if key := r.number.String(); !slices.ContainsFunc(table[key], func(old Quantity) bool { return old.text == q.text }) {
			table[key] = append(table[key], q)
		}
	}
	header, read := s.header(), labels{}
	for line := range strings.Lines(cmp.Or(s.Rows, s.Quotation)) {
		row := cells(line)
		if s.Header == "" && len(header) == 1 && len(row) > 1 && len(scan(line, s.Convention)) == 0 {
			header = row // quoted along with the rows
		}
		if 0 < s.Column && s.Column <= len(row) {
			row[s.Column-1] = withoutMarks(strings.TrimSpace(row[s.Column-1]))
		}
		outer := sync.OnceValues(func() ([]string, []string) { return unbracketed(header), unbracketed(row) })
		for i := 0; i < len(row); i++ {
			if s.Column != 0 && (i+2 < s.Column || i >= s.Column) { // the cell before may hold its feet
				continue
			}
			figures := scan(row[i], s.Convention)
			if q, ok := s.acrossColumns(header, row, i); ok {
				add(i, figures[0], q)
				i++
				add(i, scan(row[i], s.Convention)[0], q)
				continue
			}
			if !slices.ContainsFunc(figures, reading.isBare) {
				continue
			}
			units := slices.Repeat([]unit{read.cellUnit(header, row, i)}, len(figures))
			if len(figures) == 2 && bracketed.MatchString(row[i]) {
				outerHeader, outerRow := outer()
				units = twinUnits(read.cellUnit(outerHeader, outerRow, i), units[1])
			}
			for j, r := range figures {
				if r.isBare() {
					q := r.Quantity
					q.text, q.unit = strings.TrimSpace(q.text+" "+units[j].symbol), units[j]
					add(i, r, q)
				}
			}
		}
	}
	return table
}

// header returns the heading of each column, with the second row's if that gives units.
func (s Source) header() []string {
	first, second, _ := strings.Cut(s.Header, "\n")
	header, under := cells(first), cells(second)
	if len(under) > 1 && len(scan(second, s.Convention)) == 0 && slices.ContainsFunc(under, namesUnit) {
		return stack(header, under)
	}
	return header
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

func unbracketed(cells []string) (list []string) {
	for _, cell := range cells {
		list = append(list, bracketed.ReplaceAllString(cell, ""))
	}
	return list
}

// twinUnits returns the units of a cell that gives its figure again in brackets. It takes
// those that the table names outside its own brackets, and inside them.
func twinUnits(outer, inner unit) []unit {
	if outer.dimension == number || outer.symbol == inner.symbol {
		return []unit{inner, none} // only one unit is named
	}
	return []unit{outer, inner}
}

// heading returns the part of the header that stands above row[i].
func heading(header, row []string, i int) string {
	// A header with fewer cells has none above the rows' labels; with one, it is a caption.
	switch column := i - (len(row) - len(header)); {
	case len(header) == 1:
		return header[0]
	case 0 <= column && column < len(header) && len(header) <= len(row):
		return header[column]
	}
	return ""
}

var unitsHeading = regexp.MustCompile(`(?i)^\s*(?:units?|unités?|uom|)\s*$`)

// These keep the time to read a table in proportion to its size, since each cell looks at its labels.
const (
	mostLabels   = 50   // cells at the start of a row that may name its unit
	longestLabel = 1000 // bytes; what is longer is prose, and names none
)

// labels has the unit of each label that has been read, or nil if it names none.
type labels map[string]*unit

func (l labels) unitOf(label string) *unit {
	if _, isRead := l[label]; !isRead {
		l[label] = nil
		if u, ok := labelUnit(label); ok {
			l[label] = &u
		}
	}
	return l[label]
}

// cellUnit returns the unit that a table gives to row[i], or none.
func (l labels) cellUnit(header, row []string, i int) unit {
	above := heading(header, row, i)
	if i+1 < len(row) {
		next := tidy(row[i+1])
		u, n := readUnit(lower(next))
		// Under another heading, N is more likely "no", L "left", and "in" the way that a door swings.
		isWord := n == 1 && unicode.IsUpper(rune(next[0])) || n > 1 && alsoAWord.MatchString(lower(next))
		doubtful := (isWord || l.unitOf(above) != nil) && len(header) > 1 && !unitsHeading.MatchString(heading(header, row, i+1))
		if n > 0 && n == len(next) && !doubtful && u.checkCase(next) == nil {
			return u // a column of units
		}
	}
	for _, label := range append([]string{above}, row[:min(i, mostLabels)]...) {
		if u := l.unitOf(label); u != nil {
			return *u
		}
	}
	return none
}

var (
	endsInDivisor = regexp.MustCompile(`(?:/|\bper |\bpar )[\pL ]*$`)
	citesNote     = regexp.MustCompile(`(?i) ?\((?:see |voir )?notes? [^()]*\)`)
	givesKey      = regexp.MustCompile(`^[)\]] \d+(?:[.,]\d+| |\d|$)`)
)

// labelUnit reads the unit in "Width (mm)", "Load, psf", "Depth_in" or "Largeur en m". A label
// that names two, such as "Depth (mm) for span (m)", gives neither.
func labelUnit(written string) (found unit, ok bool) {
	if len(written) > longestLabel {
		return unit{}, false
	}
	written = citesNote.ReplaceAllString(tidy(strings.ReplaceAll(written, "_", " ")), "")
	label, end := lower(written), 0
	for i := range label {
		// One letter alone is more likely a variable, such as N or h.
		if i < end || i > 0 && !strings.Contains(" ([", label[i-1:i]) || len(label) == 1 && label != "%" {
			continue
		}
		u, n := readUnit(label[i:])
		if n == 0 || isVariable(label[:i], written[i:i+n]) {
			continue
		}
		before, rest := label[:i], strings.TrimLeft(label[i+n:], ".")
		// In "Load (kN) 50" the unit is that of the 50, which names the column.
		if rest != "" && !strings.Contains(")],", rest[:1]) || givesKey.MatchString(rest) || endsInDivisor.MatchString(before) {
			continue
		}
		numbered := i > 1 && '0' <= label[i-2] && label[i-2] <= '9' && label[i-1] == ' ' // "up to 30 in" is a quantity
		switch m := scaledBy.FindStringSubmatch(before); {
		case u.checkCase(written) != nil:
			return unit{}, false
		case m != nil:
			u = unit{"× 10" + raiseDigits.Replace(m[1]) + " " + u.symbol, new(big.Rat).Mul(u.size, rat("1e"+m[1])), u.dimension}
		case numbered || namesScale.MatchString(label):
			continue
		}
		isConversion := ok && u.dimension == found.dimension && u.inInchesOrPounds() != found.inInchesOrPounds()
		switch {
		case !ok:
			found, ok = u, true
		case !u.same(found) && !isConversion:
			return unit{}, false
		}
		end = i + n
	}
	return found, ok
}

// checkScale refuses a bare figure under a heading such as "Area (thousand sq ft)".
func (s Source) checkScale(q Quantity) error {
	header := s.header()
	for row, i := range s.cellsWith(q) {
		for _, label := range []string{heading(header, row, i), row[0]} {
			if label != row[i] && namesScale.MatchString(lower(tidy(label))) {
				return fmt.Errorf("%q multiplies its figures in a way that is not read: give no figures, and explain", excerpt(label))
			}
		}
	}
	return nil
}

// cellsWith yields the row and the index of each cell that has q's figure with no unit.
func (s Source) cellsWith(q Quantity) iter.Seq2[[]string, int] {
	isFigure := func(r reading) bool { return r.isBare() && r.number.Cmp(q.number) == 0 }
	return func(yield func([]string, int) bool) {
		for line := range strings.Lines(s.Rows) {
			row := cells(line)
			for i, cell := range row {
				holds := s.Column == i+1 || s.Column == 0 && slices.ContainsFunc(scan(cell, s.Convention), isFigure)
				if holds && !yield(row, i) {
					return
				}
			}
		}
	}
}

var (
	// namesScale matches a multiplier in a label: "thousands of", "× 1000", "('000)", "× 10⁶".
	namesScale = regexp.MustCompile(`\b(?:thousand|million|millier)s?\b|\b10\^-?\d|(?:\bx|×|[(\[]) ?1[, ]?000\b|[('\[]000`)
	scaledBy   = regexp.MustCompile(`(?:^|[(\[,] ?|[x×] ?)10\^(\d\d?) $`) // I (10⁶ mm⁴)
	setsApart  = regexp.MustCompile(`(?:[(\[]|(?:,|\bin|\ben) )$`)
)

// isVariable reports whether a letter or a word in a label names the quantity and not its
// unit, as in "Height h", "Moment M", "Span (L)" or "Level at foot".
func isVariable(before, spelling string) bool {
	if len(spelling) > 2 && alsoAWord.MatchString(lower(spelling)) && !strings.HasSuffix(spelling, "s") {
		return !setsApart.MatchString(before)
	}
	if len(spelling) != 1 || !unicode.IsLetter(rune(spelling[0])) || spelling == metre.symbol {
		return false
	}
	inCapitals := spelling == "M" && before != "" && !strings.Contains(before, "moment")
	return strings.EqualFold(spelling, litre.symbol) || !setsApart.MatchString(before) && !inCapitals
}

func cells(row string) []string {
	row = strings.TrimRight(row, " \n") // a space before the first bar is an empty cell
	if strings.HasPrefix(row, "|") && strings.HasSuffix(row, "|") {
		row = strings.TrimSuffix(row[1:], "|")
	}
	return strings.Split(row, "|")
}
