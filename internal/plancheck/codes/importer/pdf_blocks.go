package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A printer turns the blocks of a PDF into those of an outline. It joins what the
// printing broke: words at the end of a line, and paragraphs at the end of a column.
type printer struct {
	report   *Report
	spelling *spelling
	blocks   []block

	last    printed
	flowing int     // one more than the index of the last block that text may run on from
	column  printed // the part of that block that was printed last
}

func (p *printer) addCover(cover []printed) {
	for _, b := range cover {
		p.report.source.add(b.Text)
		if b.Text != "" {
			p.blocks = append(p.blocks, block{kind: verbatim, text: p.spelling.unwrap(b.Text), regions: regionOf(b, codes.TextRegion)})
		}
	}
}

func regionOf(b printed, kind codes.RegionKind) []codes.Region {
	return []codes.Region{{Page: b.page, Rect: b.Box, Kind: kind, Label: b.Label}}
}

func (p *printer) add(b printed) {
	b.Text = invisible.Replace(b.Text)
	next := block{where: pageName(b.page), tight: true, small: b.Scale < 0.9, float: b.Label}
	switch {
	case b.Kind == pdf.Figure:
		p.report.source.add(b.Text)
		next.kind, next.text, next.regions = verbatim, diagramText(b), regionOf(b, codes.DiagramRegion)
	case b.Kind == pdf.Table && b.Label == "" && !strings.Contains(b.Text, "\n"):
		// One line with wide gaps is a heading far from its number, or an equation with its own.
		b.Kind, b.Text = pdf.Paragraph, strings.ReplaceAll(b.Text, pdf.CellSeparator, " ")
		p.add(b)
		return
	case b.Kind == pdf.Table:
		p.report.source.add(b.Text)
		next.kind, next.text, next.regions = table, p.tableText(b), regionOf(b, kindOf(b.Label))
	case b.Label != "":
		next.text, next.regions = p.spelling.unwrap(b.Text), regionOf(b, kindOf(b.Label))
		p.report.source.add(next.text)
		p.addCaption(next)
		p.last = b
		return
	default:
		p.addText(b, next)
		p.last = b
		return
	}
	p.blocks, p.last = append(p.blocks, next), b
}

// addCaption adds a caption, before its table or diagram even if it is printed below.
func (p *printer) addCaption(caption block) {
	at := len(p.blocks)
	if at > 0 && p.blocks[at-1].float == caption.float && !p.blocks[at-1].kind.flows() {
		at--
	}
	p.blocks = slices.Insert(p.blocks, at, caption)
}

// kindOf returns what a table or a caption with some label is a region of.
func kindOf(label string) codes.RegionKind {
	if label == "" || strings.HasPrefix(strings.ToLower(label), "table") {
		return codes.TableRegion
	}
	return codes.DiagramRegion
}

func diagramText(b printed) string {
	switch {
	case b.Box == pdf.WholePage:
		return "[Page " + strconv.Itoa(b.page) + " has no text layer: see it as printed.]"
	case b.Text == "":
		return "[A picture on " + pageName(b.page) + ": see it as printed.]"
	}
	return "[A picture on " + pageName(b.page) + ": see it as printed. These are only its labels.]\n" + b.Text
}

func (p *printer) tableText(b printed) string {
	var rows []string
	if b.Unsure {
		rows = append(rows, "[Some cells of this table may be under the wrong header or in the wrong row: check it on "+pageName(b.page)+".]")
		p.report.warn("tables whose cells may be out of place, and are marked so", pageName(b.page))
	}
	for row := range strings.SplitSeq(b.Text, "\n") {
		rows = append(rows, "| "+squeeze(row)+" |")
	}
	return strings.Join(rows, "\n")
}

func (p *printer) addText(b printed, next block) {
	next.text, next.regions = p.spelling.unwrap(emphasised(b)), regionOf(b, codes.TextRegion)
	isTitle := b.Scale > 1.1 || !isSentence(b.Text)
	if b.Kind == pdf.Heading && !next.small && isTitle {
		next.kind, next.level = heading, max(2, 1000-int(20*b.Scale+0.5)*2)
		if b.Bold == 0 {
			next.level++
		}
	}
	if len(p.blocks) > 0 {
		before := &p.blocks[len(p.blocks)-1]
		switch {
		case before.float != "" && next.small && p.isNoteBelow(b):
			next.float = before.float // a note on the table
			next.regions[0].Kind, next.regions[0].Label = kindOf(next.float), next.float
		case titles(next, *before) && p.isJustBelow(b):
			p.report.source.add(next.text)
			before.text, before.regions = before.text+" "+next.text, append(before.regions, next.regions...)
			before.level = min(before.level, next.level)
			return
		}
	}
	if p.flowing > 0 && p.runsOn(b, next) {
		open := &p.blocks[p.flowing-1]
		tail := strings.LastIndexByte(open.text, ' ') + 1
		joined := p.spelling.unwrap(open.text[tail:] + "\n" + next.text)
		p.report.source.remove(open.text[tail:])
		p.report.source.add(joined)
		open.text, open.regions, p.column = open.text[:tail]+joined, append(open.regions, next.regions...), b
		return
	}
	p.report.source.add(next.text)
	p.blocks = append(p.blocks, next)
	// Text runs on past a footnote, as it does past a table.
	isNote := next.small && p.flowing > 0 && !p.blocks[p.flowing-1].small
	if next.float == "" && !isNote {
		p.flowing, p.column = len(p.blocks), b
	}
}

// titles reports whether a heading is the title of the one before it, which is only a label such as "Chapter 10".
func titles(title, label block) bool {
	if title.kind != heading || label.kind != heading {
		return false
	}
	s := parseStart(label)
	isUntitled := s.heading == "" || s.heading == s.number
	isLabel := s.kind != none && s.kind != bare && isUntitled
	return isLabel && parseStart(title).kind == none && title.level <= label.level+4
}

func (p *printer) isJustBelow(b printed) bool {
	gap := b.Box.Y - (p.last.Box.Y + p.last.Box.H)
	return b.page == p.last.page && gap > -0.01 && gap < 0.035
}

// isNoteBelow reports whether a block is near enough to the one before to be a note on it.
func (p *printer) isNoteBelow(b printed) bool {
	return p.isJustBelow(b) || b.page == p.last.page && strings.HasPrefix(strings.ToLower(b.Text), "note")
}

// runsOn reports whether a block carries on the last paragraph, in the next column or past a table.
func (p *printer) runsOn(b printed, next block) bool {
	open := p.blocks[p.flowing-1]
	before, text, lead := plain(open.text), plain(next.text), next.lead()
	alike := open.kind == prose && next.kind == prose && open.small == next.small
	if !alike || next.float != "" || listItem.MatchString(text) {
		return false
	}
	isNumbered := parseStart(next).kind != none || numberLike.MatchString(lead)
	// A bold number opens a paragraph, unless it completes a reference to one.
	isReference := strings.HasPrefix(strings.TrimPrefix(text, lead), ".") || crossReference.MatchString(before)
	if isNumbered && lead != "" && !isReference {
		return false
	}
	interrupted := p.flowing < len(p.blocks) || b.page != p.column.page || b.Box.Y < p.column.Box.Y
	switch {
	case !interrupted:
		return lowerStart.MatchString(text) && !endsClause(before) && len(before) > 30
	case isNumbered:
		return wraps(before, text) && !endsList.MatchString(before)
	}
	breaksOff := len(before) > 40 && open.lead() != before && !endsClause(before)
	return wraps(before, text) || breaksOff && lead == ""
}

var (
	crossReference = regexp.MustCompile(`(?i)(?:§|\b(?:sections?|paragraphs?|paras?|clauses?|articles?|see|in|with|to|of))$`)
	endsList       = regexp.MustCompile(`(?:,|\b(?:and|or|et|ou))$`)
)

func endsClause(text string) bool {
	end, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `)]”’"»`))
	return strings.ContainsRune(".:;!?—", end)
}

func isSentence(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, ".") && verb.MatchString(text)
}

// emphasised returns a block's text with marks around its bold start. Bold words
// that a sentence goes on from are a defined term, and no heading.
func emphasised(b printed) string {
	bold := min(b.Bold, len(b.Text))
	next, _ := utf8.DecodeRuneInString(strings.TrimSpace(b.Text[bold:]))
	first := strings.IndexAny(b.Text[:bold], " \n")
	if first > 0 {
		isTerm := unicode.IsLower(next) && !endsClause(b.Text[:bold])
		if isTerm || listItem.MatchString(b.Text[first+1:]) {
			bold = first
		}
	}
	if bold == 0 {
		return b.Text
	}
	return emphasisOn + b.Text[:bold] + emphasisOff + b.Text[bold:]
}
