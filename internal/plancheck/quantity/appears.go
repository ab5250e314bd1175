package quantity

import (
	"errors"
	"fmt"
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

	// LeadIn is the sentence that opens the list of which the quotation is an item, if any.
	LeadIn string

	// A table often gives a unit once, in a column's header or a row's label.
	// Rows is the whole row or rows quoted from, one a line, and Header the table's
	// first row or two; "|" separates cells. Both are optional: the rows of
	// the quotation itself are used too.
	Rows, Header string

	// Column, counted from 1, confines the source to one cell. Rows is then one
	// row, and Quotation the cell's text.
	Column int
	// Figure, counted from 1, chooses one of several in that cell, as in "36 x 84".
	Figure int

	// Notes is the text near the table or figure, nearest first: captions, headings,
	// footnotes and general notes. One may declare the unit of a bare figure.
	Notes []string
}

// appearsIn is [Quantity.Find] without the source's notes.
func (q Quantity) appearsIn(source Source) error {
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
	err := fmt.Errorf("%s is not in the quotation, which states: %s", q, list(stated))
	if q.unit.counted {
		err = fmt.Errorf("%w (give a count as a plain number)", err)
	}
	return withFault(err, stated)
}

// withFault adds to err why a figure among stated could not be read, if one could not.
func withFault(err error, stated []reading) error {
	for _, r := range stated {
		if r.err != nil {
			return fmt.Errorf("%w (%w)", err, r.err)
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
