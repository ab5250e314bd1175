package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// readText reads Markdown or plain text.
func readText(text string, r *Report) codes.Document {
	r.Format = "Markdown or text"
	s := scanner{lines: strings.Split(text, "\n"), report: r}
	doc := s.frontMatter()
	for s.next < len(s.lines) {
		s.scan()
	}
	s.flush()
	o := outliner{report: r}
	o.build(s.blocks)
	doc.Provisions = o.provisions()
	doc.Title = cmp.Or(doc.Title, o.title)
	doc.Edition = cmp.Or(doc.Edition, o.edition)
	return doc
}

// A scanner turns lines into blocks.
type scanner struct {
	lines  []string
	next   int
	report *Report
	blocks []block

	paragraph []string // the lines of the paragraph being read
	start     block    // its place
	blank     bool     // the last line was blank
	unclosed  map[*regexp.Regexp]bool
}

var frontMatterEnd = regexp.MustCompile(`^---\s*$`)

// frontMatter reads the YAML that may open a Markdown file.
func (s *scanner) frontMatter() codes.Document {
	first := slices.IndexFunc(s.lines, func(l string) bool { return strings.TrimSpace(l) != "" })
	if !frontMatterEnd.MatchString(s.lines[first]) {
		return codes.Document{}
	}
	rest := s.lines[first+1 : min(len(s.lines), first+200)]
	n := slices.IndexFunc(rest, frontMatterEnd.MatchString)
	var keys struct {
		Title     string `yaml:"title"`
		Edition   string `yaml:"edition"`
		Updated   string `yaml:"last_updated"`
		Published string `yaml:"publish-date"`
		Date      string `yaml:"date"`
	}
	if n < 0 || yaml.Unmarshal([]byte(strings.Join(rest[:n], "\n")), &keys) != nil {
		return codes.Document{} // the dashes were a rule
	}
	if slices.ContainsFunc(rest[:n], func(l string) bool { return decimalStart.MatchString(strings.TrimLeft(l, "#*")) }) {
		return codes.Document{} // sections between two rules can happen to be YAML
	}
	s.next = first + n + 2
	day := strings.TrimSuffix(cmp.Or(keys.Updated, keys.Published, keys.Date), " 00:00:00")
	return codes.Document{Title: keys.Title, Edition: cmp.Or(keys.Edition, day)}
}

var (
	atxHeading   = regexp.MustCompile(`^(#{1,6})\s+(.*?)(?:\s+#+)?$`)
	rule         = regexp.MustCompile("^(?:-{3,}|={3,}|\\*{3,}|_{3,}|```\\w*)$")
	tableRule    = regexp.MustCompile(`^\|?[\s:|-]*-[\s:|-]*$`)
	tableStart   = regexp.MustCompile(`(?i)^(?:<div[^>]*>\s*)?<table\b`)
	tableEnd     = regexp.MustCompile(`(?i)</table>`)
	figureStart  = regexp.MustCompile(`^\{%\s*figure\b|^<figure\b`)
	figureEnd    = regexp.MustCompile(`\{%\s*endfigure\s*%\}|</figure>`)
	detailsStart = regexp.MustCompile(`(?i)^\{%\s*details\s+((?:advisory|commentary)\b.*?)\s*%\}`)
	detailsEnd   = regexp.MustCompile(`\{%\s*enddetails\s*%\}`)
	contentsLine = regexp.MustCompile(`(?:\.\s?){4,}\s*\d+$|^(?:[-*]\s+)?\[[^\]]+\]\(#[^)]*\)$`)
)

// scan reads a line, or several that belong together.
func (s *scanner) scan() {
	line := strings.TrimSpace(s.lines[s.next])
	if quoted, ok := strings.CutPrefix(line, ">"); ok && (quoted == "" || quoted[0] == ' ' && !startsWithDigit(quoted[1:])) {
		line = strings.TrimSpace(quoted) // a quotation, not "> 50 mm"
	}
	s.next++
	at := block{where: "line " + strconv.Itoa(s.next), tight: !s.blank}
	s.blank = line == ""
	switch {
	case line == "":
		s.flush()
	case rule.MatchString(line):
		if len(s.paragraph) == 1 && len(s.paragraph[0]) < maxHeading && (line[0] == '=' || line[0] == '-') {
			s.start.kind, s.start.level = heading, 1+strings.Index("=-", line[:1])
		}
		s.flush()
		s.blank = true
	case (line[0] == '[' || line[0] == '-' || line[0] == '*' || strings.Contains(line, "..") || strings.Contains(line, ". .")) && contentsLine.MatchString(line):
		s.report.skip(skippedContents, at.where)
	case line[0] == '#' && atxHeading.MatchString(line):
		m := atxHeading.FindStringSubmatch(line)
		at.kind, at.level, at.text = heading, len(m[1]), inline(m[2], at.where, s.report)
		s.add(at)
		s.blank = true
	case line[0] == '|' || strings.Contains(line, "|") && s.next < len(s.lines) && strings.Contains(s.lines[s.next], "|") && tableRule.MatchString(s.lines[s.next]):
		s.pipeTable(at)
	case (line[0] == '<' || line[0] == '{') && s.enclosed(line, at):
	default:
		if len(s.paragraph) > 0 && !wraps(s.paragraph[len(s.paragraph)-1], line) {
			s.flush()
		}
		if len(s.paragraph) == 0 {
			s.start = at
		}
		s.paragraph = append(s.paragraph, line)
	}
}

const skippedContents = "entries in a table of contents"

func startsWithDigit(s string) bool { return s != "" && s[0] >= '0' && s[0] <= '9' }

func (s *scanner) add(b block) {
	s.flush()
	s.blocks = append(s.blocks, b)
}

func (s *scanner) flush() {
	if len(s.paragraph) == 0 {
		return
	}
	b := s.start
	b.text, s.paragraph = inline(strings.Join(s.paragraph, " "), b.where, s.report), nil
	if plain(b.text) != "" {
		s.blocks = append(s.blocks, b)
	}
}

func (s *scanner) pipeTable(at block) {
	var rows []string
	for s.next--; s.next < len(s.lines); s.next++ {
		line := strings.TrimSpace(s.lines[s.next])
		if len(rows) > 0 && !strings.Contains(line, "|") {
			break
		}
		if len(rows) != 1 || !tableRule.MatchString(line) {
			line = strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|")
			rows = append(rows, tableRow(strings.Split(inline(line, at.where, s.report), "|")))
		}
	}
	at.kind, at.text = table, strings.Join(rows, "\n")
	s.add(at)
}

// enclosed reads the HTML table, figure or advisory that line opens, if it opens one.
func (s *scanner) enclosed(line string, at block) bool {
	switch {
	case tableStart.MatchString(line):
		lines := s.through(tableEnd, at)
		at.kind, at.text = table, htmlTable(strings.Join(lines, "\n"))
		s.add(at)
		return lines != nil
	case figureStart.MatchString(line):
		if s.through(figureEnd, at) != nil {
			s.report.skip(skippedFigures, at.where)
			return true
		}
	case detailsStart.MatchString(line):
		lines := s.through(detailsEnd, at)
		if lines == nil {
			return false
		}
		body := detailsEnd.ReplaceAllString(detailsStart.ReplaceAllString(strings.TrimSpace(strings.Join(lines, "\n")), ""), "")
		inner := scanner{lines: strings.Split(body, "\n"), report: s.report}
		for inner.next < len(inner.lines) {
			inner.scan()
		}
		inner.flush()
		at.kind, at.closed, at.text = advisory, true, provision(0, "", "", inner.blocks).Text
		at.title = plain(inline(detailsStart.FindStringSubmatch(line)[1], at.where, s.report))
		s.add(at)
		return true
	}
	return false
}

// through consumes the lines from the current one to the first that matches
// end. If none does it consumes nothing, so that a missing tag cannot swallow
// the sections after it.
func (s *scanner) through(end *regexp.Regexp, at block) []string {
	rest := s.lines[s.next-1:]
	if !s.unclosed[end] {
		if n := slices.IndexFunc(rest, end.MatchString); n >= 0 {
			s.next += n
			return rest[:n+1]
		}
	}
	if s.unclosed == nil {
		s.unclosed = map[*regexp.Regexp]bool{}
	}
	s.unclosed[end] = true
	s.report.warn("tables, figures or notes with no closing tag, read as text", at.where)
	return nil
}
