package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/markdown"
	"github.com/tenon/tenon/internal/yamlfile"
)

const (
	skippedContents = "entries in a table of contents"
	skippedFigures  = "figures, which may hold limits that the text does not"
	skippedStruck   = "text that is struck through"
	unclosed        = "tables, figures or notes with no closing tag, read as text"
)

var (
	invisible = strings.NewReplacer(emphasisOn, "", emphasisOff, "", "\u00ad", "", "\u200b", "", "\ufeff", "")

	codeStyle = markdown.Style{
		EmphasisOn:  emphasisOn,
		EmphasisOff: emphasisOff,
		Superscript: superscripts.Replace,
		Subscript:   func(text string) string { return text },
		Picture:     func(markdown.Picture) string { return "" },
	}
)

// readText reads Markdown, or plain text, which is Markdown with few marks.
func readText(text string, r *Report) (codes.Document, error) {
	r.Format = "Markdown or text"
	source := strings.Split(invisible.Replace(text), "\n")
	doc := cutFrontMatter(source)
	parsed, err := markdown.Parse(resolveAddresses(strings.Join(source, "\n")), codeStyle)
	if err != nil {
		return codes.Document{}, err
	}
	for _, n := range parsed.Struck {
		r.skip(skippedStruck, lineName(n))
	}
	for _, n := range parsed.Unclosed {
		r.warn(unclosed, lineName(n))
	}
	o := outliner{report: r}
	blocks, contents := scan(parsed.Lines, source, r)
	o.build(blocks)
	doc.Provisions = o.provisions()
	o.checkNumbering()
	o.checkContents(contents, blocks)
	for _, b := range blocks {
		r.source.add(b.text)
	}
	doc.Title = cmp.Or(doc.Title, o.title)
	doc.Edition = cmp.Or(doc.Edition, o.edition)
	return doc, nil
}

func lineName(n int) string { return "line " + strconv.Itoa(n) }

// cutFrontMatter reads the YAML that may open a Markdown file, and blanks its lines.
func cutFrontMatter(lines []string) codes.Document {
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	first := slices.IndexFunc(lines, func(l string) bool { return strings.TrimSpace(l) != "" })
	if first < 0 || !isFence(lines[first]) {
		return codes.Document{}
	}
	rest := lines[first+1 : min(len(lines), first+200)]
	n := slices.IndexFunc(rest, isFence)
	var keys struct {
		Title     string `yaml:"title"`
		Edition   string `yaml:"edition"`
		Updated   string `yaml:"last_updated"`
		Published string `yaml:"publish-date"`
		Date      string `yaml:"date"`
	}
	if n < 0 || decodeFrontMatter(strings.Join(rest[:n], "\n"), &keys) != nil {
		return codes.Document{} // the dashes were a rule
	}
	if slices.ContainsFunc(rest[:n], func(l string) bool { return decimalStart.MatchString(strings.TrimLeft(l, "#*")) }) {
		return codes.Document{} // sections between two rules can happen to be YAML
	}
	clear(lines[:first+n+2])
	day := strings.TrimSuffix(cmp.Or(keys.Updated, keys.Published, keys.Date), " 00:00:00")
	return codes.Document{Title: keys.Title, Edition: cmp.Or(keys.Edition, day)}
}

func decodeFrontMatter(text string, keys any) error {
	const maxValues = 10_000
	root, err := yamlfile.NewStream(text, maxValues).Tree()
	if root == nil {
		return err
	}
	return root.Decode(keys)
}

// A scanner turns lines into blocks. A line break ends a paragraph unless the
// sentence runs on, since many codes leave no blank line between two sections.
type scanner struct {
	lines    []markdown.Line // those still to read
	source   []string
	report   *Report
	blocks   []block
	contents []string // the entries of a table of contents

	open     block    // the paragraph or table being read
	parts    []string // its lines or rows
	previous markdown.Line
	unclosed map[*regexp.Regexp]bool
}

func scan(lines []markdown.Line, source []string, r *Report) ([]block, []string) {
	s := scanner{lines: lines, source: source, report: r, unclosed: map[*regexp.Regexp]bool{}}
	for len(s.lines) > 0 {
		line := s.lines[0]
		if !s.templateBlock() {
			s.lines = s.lines[1:]
			s.read(line)
		}
		s.previous = line
	}
	s.flush()
	return s.blocks, s.contents
}

var leaderDots = regexp.MustCompile(`(?:\.\s?){4,}\s*\d+$`)

func inContents(line markdown.Line) bool {
	hasDots := strings.Contains(line.Text, "..") || strings.Contains(line.Text, ". .")
	return line.Kind != markdown.Heading && line.OnlyLink || hasDots && leaderDots.MatchString(line.Text)
}

func (s *scanner) read(line markdown.Line) {
	at := s.place(line)
	for range line.Pictures {
		s.report.skip(skippedFigures, at.where)
	}
	text := squeeze(withoutTemplateTags(line.Text))
	continues := len(s.parts) > 0
	switch {
	case inContents(line):
		s.report.skip(skippedContents, at.where)
		if leaderDots.MatchString(line.Text) { // a link may as well lead to another file
			s.contents = append(s.contents, plain(leaderDots.ReplaceAllString(line.Text, "")))
		}
		return
	case line.Kind == markdown.Heading:
		at.kind, at.level, continues = heading, line.Level, false
	case line.Kind == markdown.Row:
		at.kind, continues = table, continues && !line.First
		text = plain(text)
		if line.Cells != nil {
			text = withoutTemplateTags(tableRow(line.Cells))
		}
	default:
		continues = continues && s.open.kind == prose && at.tight && wraps(s.parts[len(s.parts)-1], text)
	}
	if !continues {
		s.flush()
		s.open = at
	}
	s.parts = append(s.parts, text)
}

// place returns an empty block at a line.
func (s *scanner) place(line markdown.Line) block {
	afterBlank := line.Number > 1 && strings.Trim(s.source[line.Number-2], " \t\u00a0>-=*_`") == ""
	return block{where: lineName(line.Number), tight: !afterBlank && s.previous.Kind != markdown.Heading}
}

func (s *scanner) flush() {
	separator := " "
	if s.open.kind == table {
		separator = "\n"
	}
	s.open.text, s.parts = strings.Join(s.parts, separator), nil
	if plain(s.open.text) != "" {
		s.blocks = append(s.blocks, s.open)
	}
}

func startsWithDigit(s string) bool { return s != "" && s[0] >= '0' && s[0] <= '9' }
