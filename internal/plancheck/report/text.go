package report

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
)

// Markdown is read line by line, like text, and not by a CommonMark parser,
// which would read 2*3*4 as 234 and drop the cells that overflow a table's header.

var (
	atxHeading    = regexp.MustCompile(`^(#{1,6})\s+(.*?)(?:\s+#+)?$`)
	numberedTitle = regexp.MustCompile(`^(\d{1,2}(?:\.\d{1,2})*)\.?\s+\p{Lu}[\p{L}\s,&/'’()-]{2,70}$`)
	listItem      = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)]|\(?[a-z]\))\s`)
	fence         = regexp.MustCompile("^(?:`{3,}|~{3,}) ?[a-z]*$")
	comment       = regexp.MustCompile(`(?s)<!--.*?-->`)
	struck        = regexp.MustCompile(`~~[^~\s](?:[^~\n|]*[^~\s])?~~|<(?:del|s|strike)>[^<]*</(?:del|s|strike)>`)
	columnGap     = regexp.MustCompile(`\t|\s{2,}\t?`)
)

type textReader struct {
	*builder
	markdown bool
	open     []string // the lines of the paragraph being read
	openAt   int
	row      Passage // the row being read, whose last cell may wrap
}

func (b *builder) readText(text string) {
	r := textReader{builder: b, markdown: b.doc.Format == Markdown}
	if r.markdown {
		text = r.leaveOut(r.leaveOut(text, comment, hiddenWarning), struck, struckWarning)
	}
	lines := strings.Split(text, "\n")
	fenced := false
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		var before, after string
		if i > 0 {
			before = strings.TrimSpace(lines[i-1])
		}
		if i+1 < len(lines) {
			after = strings.TrimSpace(lines[i+1])
		}
		switch {
		case r.wrapsLastCell(raw, line):
			r.row.Text += " " + line
		case r.markdown && fence.MatchString(line):
			r.flush()
			fenced = !fenced
		case fenced:
			r.add(Passage{Kind: Paragraph, Text: line, Line: i + 1}, 0)
		default:
			r.readLine(i+1, before, line, after)
		}
	}
	r.flush()
	if n := strings.Count(text, "!["); r.markdown && n > 0 {
		b.warnOfPictures(n)
	}
}

// leaveOut removes what a reader of the rendered page would not take for the report's
// word, and keeps the numbers of the lines.
func (r *textReader) leaveOut(text string, unread *regexp.Regexp, warning string) string {
	kept := unread.ReplaceAllStringFunc(text, func(s string) string {
		return cmp.Or(strings.Repeat("\n", strings.Count(s, "\n")), " ")
	})
	if kept != text {
		r.doc.Warnings = append(r.doc.Warnings, warning)
	}
	return kept
}

func (r *textReader) readLine(number int, before, line, after string) {
	emit := func(kind Kind, level int, text string) {
		r.flush()
		r.add(Passage{Kind: kind, Level: level, Text: r.inline(text), Line: number}, 0)
	}
	r.flushRow()
	if line == "" || isRule(line) {
		r.flush()
		if line == "" && (r.markdown || after == "" || isRule(before)) {
			r.endTable()
		}
		return
	}
	if r.markdown && line[0] == '#' {
		if m := atxHeading.FindStringSubmatch(line); m != nil {
			emit(Heading, len(m[1]), m[2])
			return
		}
	}
	// A rule in one piece underlines a heading; in several, it belongs to a table.
	if len(r.open) == 0 && r.rows == 0 && isRule(after) && strings.Trim(after, after[:1]) == "" && !strings.Contains(line, "  ") && line[0] != '|' {
		level := 2
		if after[0] == '=' {
			level = 1
		}
		emit(Heading, level, line)
		return
	}
	if cells := r.cells(before, line, after); cells != nil {
		r.flush()
		r.row = Passage{Kind: Row, Text: r.inline(strings.Join(cells, cellSeparator)), Line: number}
		return
	}
	if !r.markdown && before == "" && after == "" {
		if m := numberedTitle.FindStringSubmatch(line); m != nil {
			emit(Heading, 1+strings.Count(m[1], "."), line)
			return
		}
	}
	if listItem.MatchString(line) || r.markdown && strings.HasPrefix(line, "<tr") {
		r.flush()
	}
	if len(r.open) == 0 {
		r.openAt = number
	}
	r.open = append(r.open, line)
}

// wrapsLastCell reports whether a line stands far to the right, under a row of plain text.
func (r *textReader) wrapsLastCell(raw, line string) bool {
	return !r.markdown && r.row.Text != "" && len(r.row.Text) < maxPassageBytes && line != "" &&
		strings.HasPrefix(raw, strings.Repeat(" ", 12)) && !hasColumns(line) && !isRule(line) && !strings.Contains(line, "|")
}

func (r *textReader) flushRow() {
	r.add(r.row, 0)
	r.row = Passage{}
}

func (r *textReader) flush() {
	r.flushRow()
	if len(r.open) == 0 {
		return
	}
	p := Passage{Kind: Paragraph, Text: r.inline(strings.Join(r.open, "\n")), Line: r.openAt}
	if r.markdown && strings.HasPrefix(r.open[0], "<tr") {
		p.Kind, p.Text = Row, strings.TrimSuffix(strings.Join(strings.Fields(p.Text), " "), " |")
	}
	r.add(p, 0)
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
	var cells []string
	switch {
	case inTable(func(s string) bool { return strings.Contains(s, " | ") || strings.HasPrefix(s, "|") }),
		strings.Contains(line, "|") && (r.rows > 0 || isRule(after)):
		line = strings.ReplaceAll(line, `\|`, "│")
		cells = strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	case !r.markdown && inTable(hasColumns):
		cells = columnGap.Split(line, -1)
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func hasColumns(line string) bool {
	if !strings.Contains(line, "  ") && !strings.Contains(line, "\t") {
		return false
	}
	return slices.ContainsFunc(columnGap.FindAllStringIndex(line, -1), func(gap []int) bool {
		return gap[1]-gap[0] > 2 || line[gap[0]] == '\t' || gap[0] > 0 && !strings.Contains(".:;?!)-*", line[gap[0]-1:gap[0]])
	})
}

// markup is the inline Markdown that is dropped or rewritten. Emphasis inside a
// word or a formula stays, because it is more likely to be arithmetic.
var markup = []struct {
	hint    string
	pattern *regexp.Regexp
	with    string
}{
	{"**", regexp.MustCompile(`(^|[^\pL\pN*)])\*\*([^\s*](?:[^*]*[^\s*])?)\*\*($|[^\pN(])`), "$1$2$3"},
	{"*", regexp.MustCompile(`(^|[\s(])\*([^\s*](?:[^*]*[^\s*])?)\*($|[\s.,;:)])`), "$1$2$3"},
	{"_", regexp.MustCompile(`(^|[\s(])__?([^\s_](?:[^_]*[^\s_])?)__?($|[\s.,;:)])`), "$1$2$3"},
	{"`", regexp.MustCompile("`([^`]+)`"), "$1"},
	{"](", regexp.MustCompile(`!?\[([^\[\]]*)\]\((?:https?:|data:|#|[^\s()]*\.[a-zA-Z]{2,4})[^()]*\)`), "$1"},
	{"<", regexp.MustCompile(`<sup>`), "^"},
	{"<", regexp.MustCompile(`<sub>`), "_"},
	{"<", regexp.MustCompile(`</t[dh]>`), cellSeparator},
	{"<", regexp.MustCompile(`(\d)<br ?/?>(\d)`), "$1  $2"}, // not a thousands separator
	{"<", regexp.MustCompile(`<br ?/?>|</su[bp]> ?`), " "},
	{"<", regexp.MustCompile(`</?(?:[biup]|em|strong)>|</?(?:table|thead|tbody|tr|td|th|caption|span|div)(?: [a-z-]+="[^"<>]*")*>`), ""},
	{`\`, regexp.MustCompile(`\\([*_#.+<>~-])`), "$1"},
}

var entity = regexp.MustCompile(`&#?\w+;`)

func (r *textReader) inline(text string) string {
	if !r.markdown {
		return text
	}
	for _, m := range markup {
		// Twice, since neighbours share the character between them.
		for pass := 0; pass < 2 && strings.Contains(text, m.hint); pass++ {
			text = m.pattern.ReplaceAllString(text, m.with)
		}
	}
	if strings.Contains(text, "&") {
		text = entity.ReplaceAllStringFunc(text, html.UnescapeString)
	}
	return strings.TrimSpace(text)
}
