package importer

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// A firmRule is one of a firm's own rules: a row of CSV or an object of JSON.
type firmRule struct {
	Section  string `json:"section"`
	Heading  string `json:"heading"`
	Text     string `json:"text"`
	Parent   string `json:"parent"`
	Advisory string `json:"advisory"`
	where    string
}

const rulesVersion = 1

func readJSON(text string, r *Report) (codes.Document, error) {
	r.Format = "JSON"
	var file struct {
		Version  int        `json:"version"`
		Title    string     `json:"title"`
		Edition  any        `json:"edition"` // often a year, without quotes
		Sections []firmRule `json:"sections"`
	}
	var into any = &file
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		into = &file.Sections
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.DisallowUnknownFields() // a misspelt key would lose a rule's text
	d.UseNumber()
	err := d.Decode(into)
	line := func(offset int64) int { return 1 + strings.Count(text[:min(int(offset), len(text))], "\n") }
	var syntax *json.SyntaxError
	var kind *json.UnmarshalTypeError
	switch {
	case file.Version > rulesVersion:
		return codes.Document{}, fmt.Errorf("it has version %d and this plancheck reads version %d: upgrade plancheck", file.Version, rulesVersion)
	case errors.As(err, &syntax):
		return codes.Document{}, fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	case errors.As(err, &kind) && kind.Type.String() == "string":
		return codes.Document{}, fmt.Errorf("line %d: %s must be text in quotes, not %s", line(kind.Offset), kind.Field, kind.Value)
	case errors.As(err, &kind): // whose words name Go's types
		return codes.Document{}, fmt.Errorf("line %d: unexpected %s: %s", line(kind.Offset), kind.Value, rulesForm)
	case err != nil:
		return codes.Document{}, fmt.Errorf("%w: %s", err, rulesForm)
	case strings.TrimSpace(text[d.InputOffset():]) != "":
		return codes.Document{}, fmt.Errorf("line %d: more follows the end of the JSON: put all the rules in one list", line(d.InputOffset()))
	}
	for i := range file.Sections {
		file.Sections[i].where = "entry " + strconv.Itoa(i+1)
	}
	doc := codes.Document{Title: file.Title}
	if file.Edition != nil {
		doc.Edition = fmt.Sprint(file.Edition)
	}
	doc.Provisions, err = arrange(file.Sections, r)
	return doc, err
}

const rulesForm = `the form is {"title", "edition", "sections": [{"section", "heading", "text", "parent", "advisory"}]}`

// columnNames gives the column that each header stands for.
var columnNames = map[string]string{
	"section": "section", "number": "section", "article": "section",
	"heading": "heading", "title": "heading", "titre": "heading",
	"text": "text", "requirement": "text", "texte": "text",
	"parent": "parent", "advisory": "advisory",
}

// A header is the row that names the columns.
type header struct {
	line    int // from 0
	comma   rune
	names   []string // as written
	columns []string // from columnNames
}

// findHeader finds the header, and with it the separator. A title may stand above it.
func findHeader(text string) (header, bool) {
	const searched = 30 // lines
	lines := strings.SplitN(text, "\n", searched+1)
	for i, line := range lines[:min(len(lines), searched)] {
		for _, comma := range ",;\t" {
			names, err := newCSV(line, comma).Read()
			h := header{line: i, comma: comma, names: names}
			for _, name := range names {
				h.columns = append(h.columns, columnNames[strings.ToLower(strings.TrimSpace(name))])
			}
			if err == nil && slices.Contains(h.columns, "section") && slices.Contains(h.columns, "text") {
				return h, true
			}
		}
	}
	return header{}, false
}

func hasRuleHeader(text string) bool {
	_, ok := findHeader(text)
	return ok
}

func newCSV(text string, comma rune) *csv.Reader {
	c := csv.NewReader(strings.NewReader(text))
	c.Comma, c.FieldsPerRecord, c.TrimLeadingSpace = comma, -1, comma != '\t'
	return c
}

func readCSV(text string, r *Report) (codes.Document, error) {
	r.Format = "CSV"
	h, ok := findHeader(text)
	if !ok {
		return codes.Document{}, errors.New(`no row names the columns "section" and "text": add a header such as section,heading,text`)
	}
	for i, column := range h.columns {
		if first := slices.Index(h.columns, column); column != "" && first < i {
			return codes.Document{}, fmt.Errorf("columns %q and %q both give the %s: rename one", h.names[first], h.names[i], column)
		}
	}
	var doc codes.Document
	lines := strings.SplitN(text, "\n", h.line+2)
	for i, above := range lines[:h.line] {
		above = strings.Trim(above, "\",;\t #")
		if doc.Title == "" && !strings.HasPrefix(above, "sep=") {
			doc.Title = above
		} else if above != "" {
			r.skip("lines above the header", "line "+strconv.Itoa(i+1))
		}
	}
	// Blank lines stand in for those already read, so that errors name the right line.
	body := strings.Repeat("\n", h.line+1) + strings.Join(lines[h.line+1:], "")
	rules, err := h.rules(body, r)
	if err == nil {
		doc.Provisions, err = arrange(rules, r)
	}
	return doc, err
}

func (h header) rules(body string, r *Report) ([]firmRule, error) {
	c, lines := newCSV(body, h.comma), strings.Split(body, "\n")
	var rules []firmRule
	for {
		row, err := c.Read()
		line := 0
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(err, csv.ErrBareQuote) && bad.StartLine == bad.Line {
			// An inch mark, as in 36" wide. Leniency for the whole file would
			// let one unclosed quote swallow the rules after it.
			lenient := newCSV(lines[bad.Line-1], h.comma)
			lenient.LazyQuotes, line = true, bad.Line
			row, err = lenient.Read()
		} else if err == nil {
			line, _ = c.FieldPos(0)
		}
		if errors.Is(err, io.EOF) {
			return rules, nil
		} else if err != nil {
			return nil, fmt.Errorf(`%w: put the whole cell in quotes, and double each " within it`, err)
		}
		where := "line " + strconv.Itoa(line)
		cells := map[string]string{}
		for i, cell := range row {
			switch cell = strings.TrimSpace(cell); {
			case cell == "":
			case i >= len(h.columns):
				return nil, fmt.Errorf("%s has more cells than the header: put quotes around text that contains %q", where, h.comma)
			case h.columns[i] == "":
				r.skip("cells in columns that are not section, heading, text, parent or advisory", cmp.Or(h.names[i], where))
			default:
				cells[h.columns[i]] = cell
			}
		}
		if err := checkCells(cells); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		if len(cells) > 0 && !slices.Equal(row, h.names) {
			rules = append(rules, firmRule{cells["section"], cells["heading"], cells["text"], cells["parent"], cells["advisory"], where})
		}
	}
}

var (
	formulaError = regexp.MustCompile(`^(?:#[A-Z/0]{3,}[!?]|#N/A|Err:5\d\d|#{3,})$`)
	// What a spreadsheet makes of 1.2.3, 3-1 or 1.10 in a column that is not text.
	converted = regexp.MustCompile(`^(?:\d\d?/\d\d?/\d{2,4}|\d\d\.\d\d\.\d{4}|\d{4}-\d\d-\d\d|` +
		`\d\d?(?:-|\. )(?:(?i:jan|f[eé][bv]|mar|mrz|apr|avr|ma[iy]|ju[inl]|aug|aoû|sep|o[ck]t|nov|d[eé][cz])\pL?\.?)|[\d.,]+[Ee]\+\d+)$`)
	decimalComma = regexp.MustCompile(`^(\d+),(\d+)$`)
)

// checkCells refuses what a spreadsheet has spoilt, and puts back the point
// in a section number that it has given a decimal comma.
func checkCells(cells map[string]string) error {
	for _, column := range slices.Sorted(maps.Keys(cells)) {
		cell, numbered := cells[column], column == "section" || column == "parent"
		switch {
		case formulaError.MatchString(cell):
			return fmt.Errorf("the %s is %s, a spreadsheet's error: format the column as text and type it again", column, cell)
		case numbered && converted.MatchString(cell):
			return fmt.Errorf("a spreadsheet has turned the %s into %q: format the column as text and type it again", column, cell)
		case numbered:
			cells[column] = decimalComma.ReplaceAllString(cell, "$1.$2")
		}
	}
	return nil
}

// arrange checks rules and puts each after its parent: the one that it names,
// or else the one whose number its own extends.
func arrange(rules []firmRule, r *Report) ([]codes.Provision, error) {
	if len(rules) == 0 {
		return nil, errors.New("it has no rules")
	}
	index := map[string]int{}
	for i, rule := range rules {
		key := number.Key(rule.Section)
		if key == "" {
			return nil, fmt.Errorf("%s has no section number", rule.where)
		}
		if len(key) > maxHeading/2 {
			return nil, fmt.Errorf("%s: %.40q… is too long for a section number", rule.where, rule.Section)
		}
		if j, ok := index[key]; ok {
			return nil, fmt.Errorf("%s and %s are both section %q: renumber one (a spreadsheet turns 1.10 into 1.1 unless the column is text)", rules[j].where, rule.where, rule.Section)
		}
		if !strings.ContainsAny(key, "0123456789") {
			r.warn("section numbers with no digit", rule.where+": "+rule.Section)
		}
		index[key] = i
	}
	const top = -1
	children := map[int][]int{}
	for i, rule := range rules {
		parent, found := index[number.Key(rule.Parent)]
		if !found && strings.TrimSpace(rule.Parent) != "" {
			return nil, fmt.Errorf("%s: its parent, %q, is not a section", rule.where, rule.Parent)
		}
		for key := number.Key(rule.Section); !found && number.Compound(key); {
			key = key[:strings.LastIndexAny(key, ".-(")]
			if parent, found = index[key]; !found {
				parent, found = index[key+".0"] // 1.0 heads 1.1
				found = found && parent != i
			}
		}
		if !found {
			parent = top
		}
		children[parent] = append(children[parent], i)
	}
	var all []codes.Provision
	placed := make([]bool, len(rules))
	var place func(parent, depth int)
	place = func(parent, depth int) {
		for _, i := range children[parent] {
			rule := rules[i]
			p := codes.Provision{Depth: depth, Number: squeeze(rule.Section), Heading: squeeze(rule.Heading), Text: strings.TrimSpace(rule.Text)}
			if note := strings.TrimSpace(rule.Advisory); note != "" {
				p.Advisories = []codes.Advisory{{Text: note}}
			}
			if p.Text == "" && children[i] == nil {
				p.Text = p.Heading
				r.warn("rules with a heading but no text", rule.where)
			}
			all, placed[i] = append(all, p), true
			place(i, depth+1)
		}
	}
	place(top, 0)
	for i, rule := range rules {
		if !placed[i] {
			return nil, fmt.Errorf("%s: the parents of section %q go round in a circle", rule.where, rule.Section)
		}
		if strings.TrimSpace(rule.Text+rule.Heading) == "" && children[i] == nil {
			return nil, fmt.Errorf("%s: section %.60q has no heading and no text", rule.where, rule.Section)
		}
	}
	return all, nil
}
