package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A figure is a quantity with the place where it stands: in the report, in a code, in a
// fact of the reviewer's, or nowhere if it was calculated.
type figure struct {
	quantity.Quantity
	basis  quantity.Basis
	source *quantity.Source // nil unless it stands in text
	spot   *spot
	clause *clause

	operands []figure // from which it was calculated
	against  string   // a note in the file that gives another unit than the one taken
}

// isProjects reports whether the figure, or one that went into it, is the report's or the reviewer's.
func (f figure) isProjects() bool {
	return f.operands == nil && f.clause == nil || slices.ContainsFunc(f.operands, figure.isProjects)
}

// read returns the figure that a source states: the one that is written as value or, with
// no value, the one in the source's cell.
func read(source quantity.Source, value, unit string) (figure, error) {
	f := figure{source: &source}
	var err error
	switch {
	case value == "" && source.Column > 0:
		f.Quantity, f.basis, err = source.Cell(unit)
	case value == "":
		err = errors.New("give its value, or its column")
	default:
		if unit != "" && !strings.ContainsFunc(value, isUnitSign) {
			value += " " + unit
		}
		if f.Quantity, err = quantity.Parse(value, source.Convention); err == nil {
			f.basis, err = f.Find(source)
		}
	}
	return f, err
}

// isUnitSign reports whether a character is no part of a bare number.
func isUnitSign(r rune) bool { return !unicode.IsNumber(r) && !strings.ContainsRune("+-.,/ ", r) }

// readAt is read for a place in the report. If nothing near it gives a unit, a note
// elsewhere in its file may.
func (s *submission) readAt(at spot, value, unit string) (figure, error) {
	source := s.source(at)
	f, err := readAmongNotes(source, value, unit)
	if err == nil && f.basis.Note == "" && at.cell != nil {
		f.against = s.titleAgainst(at, source, f)
	}
	if err != nil || f.basis.Assumed && f.basis.Note == "" {
		for _, note := range s.files[at.File].unitNotes() {
			source.Notes = []string{note}
			again, refused := read(source, value, unit)
			if refused != nil {
				f.against = cmp.Or(f.against, note)
			} else if again.basis.Note != "" && (err == nil || again.basis.Assumed) {
				f, err = again, nil
				break
			}
		}
	}
	f.spot = &at
	if !at.Verified {
		f.source = nil // the words around it are the model's own
	}
	return f, err
}

// readAmongNotes is read for a source whose notes may disagree, as when one between two
// tables is about the other. The figure then has the note that speaks against its unit.
func readAmongNotes(source quantity.Source, value, unit string) (figure, error) {
	f, err := read(source, value, unit)
	if err == nil && f.basis.Note == "" {
		return f, nil
	}
	var refusing string // the first note that gives another unit than the one asked for
	for _, note := range source.Notes {
		if !quantity.DeclaresUnit(note) {
			continue
		}
		alone := source
		alone.Notes = []string{note}
		other, refused := read(alone, value, unit)
		switch {
		case err != nil && refused != nil:
			refusing = cmp.Or(refusing, note)
		case err != nil && other.basis.Note != "":
			other.against = refusing
			return other, nil
		case err == nil && (refused != nil || other.basis.Note != "" && other.String() != f.String()):
			f.against = cmp.Or(f.against, note)
		}
	}
	return f, err
}

// titleAgainst returns the title above a cell in its table, if that gives the cell another
// unit than its header does.
func (s *submission) titleAgainst(at spot, source quantity.Source, f figure) string {
	title := s.titleAbove(s.doc.Passages[at.Passages[0]])
	if title == "" {
		return ""
	}
	source.Header, source.Notes = "", []string{title}
	other, err := read(source, "", "")
	if err != nil || other.basis.Note == "" || other.String() == f.String() {
		return ""
	}
	if _, err := quantity.Check(other.Quantity, quantity.AtLeast, f.Quantity); err != nil {
		return "" // the title's unit is of something else
	}
	return title
}

// asCell reads a figure again as the one cell of its row that it fills, with any unit that
// the table or a note gives that cell.
func (s *submission) asCell(f figure) (figure, bool) {
	if f.spot == nil {
		return f, false
	}
	row := f.spot.Passages[0]
	cells := splitRow(s.doc.Passages[row].Text)
	column := slices.Index(cells, f.String())
	if f.spot.cell != nil {
		column = f.spot.cell.column
	} else if column < 0 || slices.Contains(cells[column+1:], f.String()) {
		return f, false
	}
	at, err := s.locateCell(row+1, fmt.Sprint("#", column+1), 0)
	if err != nil {
		return f, false
	}
	cell, err := s.readAt(at, "", "")
	cell.spot = f.spot
	return cell, err == nil && strings.HasPrefix(cell.String(), f.String())
}

// readIn is read for a clause of a code.
func readIn(c clause, value, unit string) (figure, error) {
	f, err := read(c.source(), value, unit)
	f.clause = &c
	if c.Seen != nil {
		f.source = nil
	}
	return f, err
}

// best returns the first of several readings that needs no unit to be assumed, or else the
// first that succeeds, or else the first error.
func best[T any](places []T, read func(T) (figure, error)) (figure, error) {
	var assumed []figure
	var failed error
	for _, place := range places {
		switch f, err := read(place); {
		case err != nil:
			failed = cmp.Or(failed, err)
		case f.basis.Assumed:
			assumed = append(assumed, f)
		default:
			return f, nil
		}
	}
	if assumed != nil {
		return assumed[0], nil
	}
	return figure{}, cmp.Or(failed, errors.New("nothing is quoted"))
}

// operand finds one of a finding's operands.
func (c *claim) operand(ctx context.Context, in operandInput) (figure, error) {
	inCode := in.Section != "" || in.Row != "" || in.Diagram != ""
	switch {
	case inCode:
		return c.codeOperand(ctx, in)
	case in.Column != "":
		at, err := c.submission.locateCell(cmp.Or(in.Passage, c.in.Passage), in.Column, in.Figure)
		if err != nil {
			return figure{}, err
		}
		return c.submission.readAt(at, in.Value, cmp.Or(in.Unit, c.in.Unit))
	case in.Passage != 0 || in.Quote != "":
		return c.reportOperand(in)
	}
	f, err := c.inPlaces(in.Value, in.Unit)
	if err == nil && !f.basis.Assumed {
		return f, nil
	}
	if cited, err := readIn(c.cited, in.Value, in.Unit); err == nil {
		return cited, nil
	}
	for _, fact := range c.given {
		source := quantity.Source{Quotation: fact.Value, Convention: c.convention()}
		if given, err := read(source, in.Value, in.Unit); err == nil {
			return given, nil
		}
	}
	if err != nil {
		return f, fmt.Errorf("%.80q is not in the finding's quotations: give its passage or its section", in.Value)
	}
	return f, nil
}

// inPlaces finds a value in one of the places that the finding quotes.
func (c *claim) inPlaces(value, unit string) (figure, error) {
	return best(c.spots, func(at spot) (figure, error) { return c.submission.readAt(at, value, unit) })
}

// reportOperand finds a value in its quotation or, if it has none, in the first sentence
// of its passage that states it.
func (c *claim) reportOperand(in operandInput) (figure, error) {
	s := c.submission
	p, err := s.passage(in.Passage)
	if in.Quote != "" || p.Kind == report.Row || p.IsImage() {
		place := placeInput{in.Passage, in.Quote}
		if p.IsImage() {
			place.Quote = cmp.Or(in.Quote, in.Value)
		}
		e, err := c.locate("quote", place)
		if err != nil {
			return figure{}, err
		}
		return s.readAt(spot{Evidence: e}, in.Value, in.Unit)
	}
	if err != nil {
		return figure{}, err
	}
	var spots []spot
	for start, end := range sentences(p) {
		spots = append(spots, spot{Evidence: quoted(s.doc, start, end)})
	}
	readAt := func(at spot) (figure, error) { return s.readAt(at, in.Value, in.Unit) }
	if f, err := best(spots, readAt); err == nil {
		return f, nil
	}
	return readAt(spot{Evidence: quoted(s.doc, p.Start, p.End())}) // for an error that lists all its figures
}

// codeOperand finds a value in a cell, in its quotation or, if it has neither, in the first
// line of its section that states it.
func (c *claim) codeOperand(ctx context.Context, in operandInput) (figure, error) {
	code := in.Code
	if in.Section == "" || sameNumber(in.Section, c.in.Section) {
		code = cmp.Or(code, c.cited.Code)
	}
	found, err := c.cite(ctx, code, cmp.Or(in.Section, c.in.Section), func(section *codes.Section) (clause, error) {
		switch {
		case in.Row != "" && in.Column != "":
			return cellIn(section, in)
		case in.Quote != "" || in.Row != "" || in.Diagram != "":
			return c.quoteIn(section, "quote", cmp.Or(in.Quote, in.Row, in.Value), in.Diagram)
		}
		return lineWith(section, in.Value)
	})
	if err != nil {
		return figure{}, err
	}
	return readIn(found, in.Value, in.Unit)
}

func lineWith(section *codes.Section, value string) (clause, error) {
	var lines []clause
	offset := 0
	for line := range strings.Lines(section.Text) {
		lines = append(lines, newClause(*section, section.Text, offset, offset+len(strings.TrimRight(line, "\n"))))
		offset += len(line)
	}
	f, err := best(lines, func(line clause) (figure, error) { return readIn(line, value, "") })
	if err != nil {
		return clause{}, fmt.Errorf("section %s does not state %.80q: give the value as it is written there", section.Number, value)
	}
	return *f.clause, nil
}

// rest adds to the finding what a figure rests on: its place, and where its unit comes from.
func (c *claim) rest(f figure) {
	switch {
	case f.spot != nil && !slices.ContainsFunc(c.Places(), f.spot.isWithin):
		c.Also = append(c.Also, f.spot.Evidence)
	case f.clause != nil && !slices.ContainsFunc(c.Citations(), f.clause.isWithin):
		c.AlsoCited = append(c.AlsoCited, f.clause.Citation)
	}
	if f.basis.Note != "" {
		c.Comparison.Units = appendNew(c.Comparison.Units, fmt.Sprintf("%.300s", f.basis.Note))
	}
	if f.basis.Cell != "" {
		c.doubt(fmt.Sprintf("The cell “%.120s” holds more than %s: that the rest changes nothing is the model's judgement.", f.basis.Cell, f))
	}
	if f.basis.Partial {
		c.doubt("The note that gives the unit makes an exception: that it is not this figure is the model's judgement.")
	}
	if f.basis.Assumed && f.basis.Note != "" {
		c.doubt("The figure may count or number something, so that the note gives its unit is the model's judgement.")
	} else if f.basis.Assumed {
		c.doubt("No header or note gives a unit here, so that is the model's judgement.")
	}
	if f.against != "" {
		c.doubt(fmt.Sprintf("A note elsewhere in the file gives another unit: “%.300s”", f.against))
	}
	if f.spot != nil && c.submission.doc.Passages[f.spot.Passages[0]].Unsure {
		c.doubt("The cells of this table may stand under the wrong headers: check the page.")
	}
}

func (c *claim) doubt(text string) {
	if text != "" {
		c.Comparison.Doubts = appendNew(c.Comparison.Doubts, text)
	}
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// isWithin reports whether another place already shows this one.
func (e Evidence) isWithin(other Evidence) bool {
	if e.Verified && other.Verified {
		return other.Start <= e.Start && e.End <= other.End
	}
	return e.sharesPassage(other) && strings.Contains(other.Quote, e.Quote)
}

func (c Citation) isWithin(other Citation) bool {
	return c.Code == other.Code && c.Number == other.Number && strings.Contains(other.Quote, c.Quote)
}

// whence says where a figure stands, for the reviewer.
func (f figure) whence() string {
	var place, column string
	switch {
	case f.spot != nil:
		place, column = f.spot.Place, f.spot.Column
	case f.clause != nil:
		place, column = codes.Ref{Number: f.clause.Number}.Cited(), f.clause.Column
	default:
		return "the reviewer"
	}
	if column != "" {
		return place + ", column " + column
	}
	return place
}
