package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/grid"
)

var (
	numberedTitle = regexp.MustCompile(`^(\d{1,2}(?:\.\d{1,2})*)\.?\s+\p{Lu}[\p{L}\s,&/'’()-]{2,70}$`)
	listItem      = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)]|\(?[a-z]\))\s`)
	columnGap     = regexp.MustCompile(`\t|\s{2,}\t?`)
)

// A textReader infers headings and tables from how plain text is laid out.
type textReader struct {
	*builder
	open   []string // the lines of the paragraph being read
	openAt int
	row    Passage // the row being read, whose last cell may wrap
	spaced bool    // the last row was set out with spaces or tabs, not bars
}

func (b *builder) readText(text string) {
	b.doc.Format = Text
	r := textReader{builder: b}
	lines := strings.Split(text, "\n")
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		var before, after string
		if i > 0 {
			before = strings.TrimSpace(lines[i-1])
		}
		if i+1 < len(lines) {
			after = strings.TrimSpace(lines[i+1])
		}
		if r.wrapsLastCell(raw, line) {
			r.row.Text += " " + line
		} else {
			r.readLine(i+1, before, line, after)
		}
	}
	r.flush()
}

func (r *textReader) readLine(number int, before, line, after string) {
	heading := func(level int) {
		r.flush()
		r.add(Passage{Kind: Heading, Level: level, Text: line, Line: number}, 0)
	}
	r.flushRow()
	if line == "" || isRule(line) {
		r.flush()
		if line == "" && (after == "" || isRule(before)) {
			r.endTable()
		}
		return
	}
	// A rule in one piece underlines a heading; in several, it belongs to a table.
	underlined := isRule(after) && strings.Trim(after, after[:1]) == ""
	startsBlock := len(r.open) == 0 && r.rows == 0
	hasCells := strings.Contains(line, "  ") || line[0] == '|'
	if underlined && startsBlock && !hasCells {
		level := 2
		if after[0] == '=' {
			level = 1
		}
		heading(level)
		return
	}
	if cells := r.cells(before, line, after); cells != nil {
		r.flush()
		r.row = Passage{Kind: Row, Text: strings.Join(cells, cellSeparator), Line: number}
		return
	}
	if before == "" && after == "" {
		if m := numberedTitle.FindStringSubmatch(line); m != nil {
			heading(1 + strings.Count(m[1], "."))
			return
		}
	}
	if listItem.MatchString(line) {
		r.flush()
	}
	if len(r.open) == 0 {
		r.openAt = number
	}
	r.open = append(r.open, line)
}

// wrapsLastCell reports whether a line stands far to the right, under a row.
func (r *textReader) wrapsLastCell(raw, line string) bool {
	underRow := r.row.Text != "" && len(r.row.Text) < maxPassageBytes
	farRight := line != "" && strings.HasPrefix(raw, strings.Repeat(" ", 12))
	if !underRow || !farRight {
		return false
	}
	return !hasColumns(line) && !isRule(line) && !strings.Contains(line, "|")
}

func (r *textReader) flushRow() {
	r.add(r.row, 0)
	r.row = Passage{}
}

func (r *textReader) flush() {
	r.flushRow()
	r.add(Passage{Kind: Paragraph, Text: strings.Join(r.open, "\n"), Line: r.openAt}, 0)
	r.open = r.open[:0]
}

// isRule reports whether a line only draws: an underline or a table's border.
func isRule(line string) bool {
	return len(line) >= 3 && strings.Trim(line, "-=_*~+|: \t─━═│┌┐└┘├┤┬┴┼") == "" && strings.Trim(line, "| ") != ""
}

// cells splits a row of a table, or returns nil. One line alone is not a table:
// its bar may be an absolute value and its spaces may follow a full stop.
func (r *textReader) cells(before, line, after string) []string {
	inTable := func(has func(string) bool) bool {
		return has(line) && (r.rows > 0 || isRule(after) || isRule(before) && after != "" || has(after) || has(before) && len(r.open) == 0)
	}
	// Among rows that are set out with spaces, a bar is part of its cell.
	spaced := func(s string) bool { return hasColumns(s) && !strings.Contains(s, "|") && !isRule(s) }
	amongSpaced := spaced(before) || spaced(after) || r.rows > 0 && r.spaced
	var cells []string
	switch {
	case inTable(hasTabs), amongSpaced && line[0] != '|' && inTable(hasColumns):
		cells, r.spaced = columnGap.Split(line, -1), true
	case inTable(func(s string) bool { return strings.Contains(s, " | ") || strings.HasPrefix(s, "|") }),
		strings.Contains(line, "|") && (r.rows > 0 || isRule(after)):
		line = strings.ReplaceAll(line, `\|`, barInCell)
		cells, r.spaced = strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|"), false
	case inTable(hasColumns):
		cells, r.spaced = columnGap.Split(line, -1), true
	}
	for i := range cells {
		cells[i] = grid.Cell(strings.TrimSpace(cells[i]))
	}
	return cells
}

func hasTabs(line string) bool {
	return strings.Contains(line, "\t") && !strings.Contains(line, "\t|") && !strings.Contains(line, "|\t")
}

func hasColumns(line string) bool {
	if !strings.Contains(line, "  ") && !strings.Contains(line, "\t") {
		return false
	}
	return slices.ContainsFunc(columnGap.FindAllStringIndex(line, -1), func(gap []int) bool {
		return gap[1]-gap[0] > 2 || line[gap[0]] == '\t' || gap[0] > 0 && !strings.Contains(".:;?!)-*", line[gap[0]-1:gap[0]])
	})
}
