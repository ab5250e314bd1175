package review

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A spot is a place in the report, with the cell that was cited if there is one.
type spot struct {
	Evidence
	cell *cell
}

// locate finds a place in the report. Field names its quotation in errors, with which
// it may return the nearest passage.
func (v *verifier) locate(field string, in placeInput) (Evidence, error) {
	doc, from := v.submission.doc, v.own.From
	hasQuote := strings.TrimSpace(in.Quote) != ""
	p, noPassage := v.submission.passage(in.Passage)
	switch {
	case !hasQuote && in.Passage != 0 && noPassage != nil:
		return Evidence{}, noPassage
	case !hasQuote && (p.Kind == report.Row || p.Kind == report.Heading):
		return quoted(doc, p.Start, p.End()), nil
	case !hasQuote:
		return Evidence{}, fmt.Errorf("%s is empty", field)
	case p.IsImage():
		return v.inImage(field, p, in.Quote)
	case noPassage == nil:
		from = p.Index
	}
	match, err := doc.Find(in.Quote, from)
	if err == nil {
		return quoted(doc, match.Start, match.End), nil
	}
	var near Evidence
	if miss, ok := errors.AsType[*report.MissError](err); ok && miss.Passage >= 0 {
		near = Evidence{Place: doc.Passages[miss.Passage].Place(), Passages: []int{miss.Passage}}
	}
	err = fmt.Errorf("%s must be copied from one place in the report: %w", field, err)
	if slices.ContainsFunc(doc.Passages, report.Passage.IsImage) {
		err = fmt.Errorf("%w\nIf you read it in an image, set passage to the number that stands for the image", err)
	}
	return near, err
}

// inImage returns words that stand in a figure or a scan. They are verified if the figure's labels have them.
func (v *verifier) inImage(field string, p report.Passage, words string) (Evidence, error) {
	seen := v.hasSeen(p)
	if start, end, err := report.Locate(p.Text, words); err == nil {
		e := quoted(v.submission.doc, p.Start+start, p.Start+end)
		e.Image = seen
		return e, nil
	}
	e := Evidence{
		Quote: words, Place: p.Place(), File: p.File, Page: p.Page, Heading: p.Heading,
		Passages: []int{p.Index}, Start: p.Start, End: p.Start, Image: true,
	}
	switch {
	case seen:
		return e, nil
	case v.basic:
		return e, fmt.Errorf("%s is not in the text of passage %d, and you have not seen its image", field, p.Index+1)
	}
	return e, fmt.Errorf("%s is not in the text of passage %d: to quote its image, first look at it with %s, and wait for the image", field, p.Index+1, ViewTool)
}

func (v *verifier) hasSeen(p report.Passage) bool {
	attached := p.Kind == report.Scan && v.own.From <= p.Index && p.Index < v.own.To
	return attached || slices.ContainsFunc(v.views, func(seen view) bool {
		viewed, _ := v.submission.passage(seen.Passage) // a view of a code has none
		showsPage := viewed.Page > 0 && !viewed.IsImage()
		return seen.Passage == p.Index+1 || showsPage && viewed.Page == p.Page && viewed.File == p.File
	})
}

// quoted returns a range of the report's text as evidence.
func quoted(doc *report.Document, start, end int) Evidence {
	match := doc.Range(start, end)
	p := match.Passages[0]
	e := Evidence{Quote: match.Text, Verified: true, Place: p.Place(), File: p.File, Page: p.Page, Heading: p.Heading, Start: start, End: end}
	for _, p := range match.Passages {
		e.Passages = append(e.Passages, p.Index)
	}
	return e
}

// locateCell finds a cell of a table by its row's number and its column's name. Figure
// chooses one of several in the cell, unless it is 0.
func (s *submission) locateCell(row int, column string, figure int) (spot, error) {
	p, err := s.passage(row)
	if err != nil {
		return spot{}, fmt.Errorf("a column needs the passage number of its row: %w", err)
	}
	at := spot{Evidence: Evidence{Place: p.Place(), Passages: []int{p.Index}}}
	if p.Kind != report.Row {
		return at, fmt.Errorf("passage %d is not a table's row, so it has no column: quote its words", row)
	}
	at.Evidence = quoted(s.doc, p.Start, p.End())
	if at.cell, err = findCell(s.headerOf(p), p.Text, column); err != nil {
		return at, fmt.Errorf("passage %d: %w", row, err)
	}
	at.Column, at.cell.figure = at.cell.name, figure
	return at, nil
}

// tableAround returns the range of the passages of the table that has a row.
func (s *submission) tableAround(row report.Passage) (from, to int) {
	all := s.doc.Passages
	inTable := func(i int) bool { return inOneTable(all[i], row) }
	// The header and footer between two pages may interrupt a table.
	from, to = row.Index, row.Index+1
	for i := from - 1; i >= 0 && (inTable(i) || all[i].Kind == report.Margin); i-- {
		from = i
	}
	for to < len(all) && (inTable(to) || all[to].Kind == report.Margin) {
		to++
	}
	return from, to
}

// headerOf returns the rows that may name the columns of a row: the header that the reader
// found and the row below it, which may give units, or else the table's first rows. A header
// that is written again further down, perhaps with other units, takes the place of the first.
func (s *submission) headerOf(row report.Passage) []string {
	var rows []string
	most := maxHeaderRows
	if row.Header != "" {
		rows, most = []string{row.Header}, 2
	}
	from, _ := s.tableAround(row)
	hasData := false
	for _, p := range s.doc.Passages[from:row.Index] {
		if p.Kind != report.Row || p.Header != row.Header || p.Text == row.Header {
			continue
		}
		isHeader := startAlike(row.Header, p.Text) && !isOneCell(p.Text)
		switch {
		case isHeader && hasData && !hasFigureCell(p.Text):
			rows = []string{p.Text}
		case len(rows) < most:
			rows = append(rows, p.Text)
		}
		hasData = !isHeader
	}
	return rows
}

// hasFigureCell reports whether one of a row's cells starts with a digit.
func hasFigureCell(row string) bool {
	return slices.ContainsFunc(splitRow(row), func(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' })
}

// source returns a place with the words and any table around it, which may give its units.
func (s *submission) source(at spot) quantity.Source {
	first, last := s.doc.Passages[at.Passages[0]], s.doc.Passages[at.Passages[len(at.Passages)-1]]
	source := quantity.Source{Quotation: at.Quote, Convention: s.files[first.File].convention, Notes: s.notesNear(first)}
	if at.Verified {
		source.LeadIn = s.leadIn(first)
		source.Before, source.After = s.doc.Text[min(first.Start, at.Start):at.Start], s.doc.Text[at.End:max(last.End(), at.End)]
	}
	for _, i := range at.Passages {
		if p := s.doc.Passages[i]; p.Kind == report.Row {
			source.Rows += p.Text + "\n"
			source.Header = strings.Join(s.headerOf(p), "\n")
		}
	}
	if at.cell != nil {
		return at.cell.source(source)
	}
	return source
}

var listMark = regexp.MustCompile(`^\s*(?:[-*+•–]|\(?\w{1,2}[.)])\s`)

// leadIn returns the sentence that ends in a colon just above a paragraph, or above its list.
func (s *submission) leadIn(p report.Passage) (sentence string) {
	const mostItems = 50
	for _, above := range slices.Backward(s.doc.Passages[max(p.Index-mostItems, 0):p.Index]) {
		switch {
		case p.Kind != report.Paragraph || above.Kind != report.Paragraph || above.File != p.File:
			return ""
		case strings.HasSuffix(above.Text, ":"):
			for start, end := range sentences(above) {
				sentence = s.doc.Text[start:end]
			}
			return sentence
		case !listMark.MatchString(above.Text) || !listMark.MatchString(p.Text):
			return ""
		}
	}
	return ""
}

// nearNotes is how many paragraphs on either side of a table are read for its units.
const nearNotes = 3

// notesNear returns the text that may give a passage's figures their unit, nearest first:
// the title above it in its table, that table's title and last row, what stands on either
// side, and its heading.
func (s *submission) notesNear(p report.Passage) []string {
	from, to := s.tableAround(p)
	all := s.doc.Passages
	var notes []string
	if title := s.titleAbove(p); title != "" {
		notes = append(notes, title)
	}
	for _, edge := range []report.Passage{all[from], all[to-1]} {
		if edge.Kind == report.Row && isOneCell(edge.Text) {
			notes = append(notes, edge.Text)
		}
	}
	isNear := func(i int) bool { return all[i].Table == 0 && all[i].Heading == p.Heading && all[i].File == p.File }
	for i := from - 1; i >= max(from-nearNotes, 0) && isNear(i); i-- {
		notes = append(notes, all[i].Text)
	}
	for i := to; i < min(to+nearNotes, len(all)) && isNear(i); i++ {
		notes = append(notes, all[i].Text)
	}
	return append(notes, p.Heading)
}

// titleAbove returns the nearest row above p that is a title within its table, if there is one.
func (s *submission) titleAbove(p report.Passage) string {
	from, _ := s.tableAround(p)
	for _, above := range slices.Backward(s.doc.Passages[from:p.Index]) {
		if above.Kind == report.Row && isOneCell(above.Text) {
			return above.Text
		}
	}
	return ""
}

// unitNotes returns the first sentences of a file that declare a unit, such as "All
// dimensions are in millimetres."
func unitNotes(passages []report.Passage) []string {
	const most = 20
	var notes []string
	for _, p := range passages {
		if p.Kind == report.Row || len(notes) >= most {
			continue
		}
		for start, end := range sentences(p) {
			if sentence := p.Text[start-p.Start : end-p.Start]; quantity.DeclaresUnit(sentence) {
				notes = append(notes, sentence)
			}
		}
	}
	return notes
}
