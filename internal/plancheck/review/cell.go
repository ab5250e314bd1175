package review

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

const maxHeaderRows = 4

// A cell is one cell of a table, in a report or in a code.
type cell struct {
	header string // as one row, and then the row below it, which may give units
	name   string // of its column
	column int    // from 0
	text   string
	figure int // from 1, if one of several in it is meant
}

// findCell returns a row's cell in the column that a name gives: its header, words that only
// its header has, or its number after "#". Above has the table's first rows, and as many
// of them are taken for the header as tell the column from the others.
func findCell(above []string, row, name string) (*cell, error) {
	cells := splitRow(row)
	above = slices.DeleteFunc(slices.Clone(above), func(line string) bool { return isOneCell(line) && len(cells) > 1 })
	digits, isNumbered := strings.CutPrefix(name, "#")
	number, _ := strconv.Atoi(digits)
	isNumbered = isNumbered && 1 <= number && number <= len(cells)

	headers := make([]string, len(cells))
	var listed []string
	for depth := 0; depth < max(len(above), 1); depth++ {
		if depth < len(above) {
			stack(headers, splitRow(above[depth]))
		}
		if depth == 0 {
			listed = slices.Clone(headers)
		}
		matches := columnsNamed(headers, name)
		if isNumbered {
			matches = []int{number - 1}
		}
		if len(matches) != 1 {
			continue
		}
		c := &cell{header: strings.Join(headers, " | "), name: headers[matches[0]], column: matches[0], text: cells[matches[0]]}
		// A lower row of the header, which repeats the first cell, may give the column's unit.
		for ; depth+1 < len(above) && startAlike(above[0], above[depth+1]); depth++ {
			stack(headers, splitRow(above[depth+1]))
			c.header = strings.Join(headers, " | ")
		}
		if depth+1 < len(above) {
			c.header += "\n" + strings.Join(splitRow(above[depth+1]), " | ")
		}
		if c.name == "" {
			c.name = name
		}
		return c, nil
	}
	if len(above) == 0 {
		return nil, errors.New("the row has no header: give its column as a number, such as #2")
	}
	for i, header := range listed {
		listed[i] = fmt.Sprintf("#%d %.60s", i+1, header)
	}
	return nil, fmt.Errorf("no single column is named %.80q: give one of %s", name, strings.Join(listed, "; "))
}

func startAlike(row, other string) bool {
	first := splitRow(row)[0]
	return first != "" && first == splitRow(other)[0]
}

// stack adds a row's cells to the headers above them.
func stack(headers, row []string) {
	for i, text := range row[:min(len(row), len(headers))] {
		if !strings.HasSuffix(headers[i], text) {
			headers[i] = strings.TrimSpace(headers[i] + " " + text)
		}
	}
}

// columnsNamed returns the columns whose header has just the words of a name or, if none
// has, those whose header has them among others.
func columnsNamed(headers []string, name string) []int {
	wanted := wordSet(name)
	var exact, loose []int
	for i, header := range headers {
		has, shared := wordSet(header), 0
		for word := range wanted {
			if has[word] {
				shared++
			}
		}
		switch {
		case shared == 0 || shared < len(wanted):
		case len(has) == shared:
			exact = append(exact, i)
		default:
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}

// splitRow returns the cells of a row. A code's rows have a bar at either end, and a report's have not.
func splitRow(row string) []string {
	row = strings.TrimRight(row, "\n")
	if len(row) > 1 && strings.HasPrefix(row, "|") && strings.HasSuffix(row, "|") {
		row = row[1 : len(row)-1]
	}
	cells := strings.Split(row, "|")
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// isOneCell reports whether a row is a title or a note: it has text in its first cell alone, or the same in all.
func isOneCell(row string) bool {
	cells := splitRow(row)
	return !slices.ContainsFunc(cells, func(text string) bool { return text != "" && text != cells[0] })
}

// source narrows the source of the cell's row to the cell.
func (c *cell) source(row quantity.Source) quantity.Source {
	row.Quotation, row.Before, row.After = c.text, "", ""
	row.Header, row.Column, row.Figure = c.header, c.column+1, c.figure
	return row
}

// cellIn finds a cell in one of a section's tables, by words of its row and the name of its column.
func cellIn(section *codes.Section, in operandInput) (clause, error) {
	row, column := in.Row, in.Column
	var starting, holding []clause // rows that start with the words, and those that only have them
	var above, labels []string
	var err error
	offset := 0
	for line := range strings.Lines(section.Text) {
		c := newClause(*section, section.Text, offset, offset+len(strings.TrimRight(line, "\n")))
		offset += len(line)
		if !strings.HasPrefix(line, "|") {
			above = nil
			continue
		}
		labels = appendNew(labels, fmt.Sprintf("%.60q", splitRow(c.Quote)[0]))
		isFirst, found := hasWords(c.Quote, row)
		if found {
			c.cell, err = findCell(above, c.Quote, column)
		}
		if len(above) < maxHeaderRows {
			above = append(above, c.Quote)
		}
		if c.cell == nil {
			continue
		}
		c.Column, c.cell.figure = c.cell.name, in.Figure
		if isFirst {
			starting = append(starting, c)
		} else {
			holding = append(holding, c)
		}
	}
	if starting == nil {
		starting = holding
	}
	switch {
	case len(starting) == 1:
		return starting[0], nil
	case len(starting) > 1:
		return clause{}, fmt.Errorf("%d rows have the words %.80q: give more of the row's cells, such as %.200q", len(starting), row, starting[0].Quote)
	case err != nil:
		return clause{}, err
	}
	return clause{}, fmt.Errorf("no table in section %s has a row with the words %.80q. Its rows start: %.1000s", section.Number, row, strings.Join(labels, ", "))
}

// footnoteMark matches a raised number or letter at the end of a cell.
var footnoteMark = regexp.MustCompile(`(?:\^[\w,]+|[⁰¹²³⁴-⁹*†]+) *\|`)

// hasWords reports whether a row has some words, with or without their footnote marks, and
// whether they are the whole of its first cells.
func hasWords(row, words string) (isFirst, found bool) {
	for _, text := range []string{row, footnoteMark.ReplaceAllString(row, " |")} {
		if start, end, err := report.Locate(text, words); err == nil {
			restOfCell, _, _ := strings.Cut(text[end:], "|")
			found = true
			isFirst = isFirst || !strings.ContainsFunc(text[:start]+restOfCell, inWord)
		}
	}
	return isFirst, found
}
