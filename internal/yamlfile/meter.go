package yamlfile

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const (
	// The parser takes up to 1 KB for each line, and for each mark in brackets. Only a piece
	// that no cut would end comes near this many. Marks in text are counted too, so the
	// limit lets through a MaxFile of which every other byte is one.
	maxMarks = 600_000

	// If what is in brackets turns out to be a key, the parser moves it all, once for each
	// pair of brackets around it. So a mark counts once more for each levelsPerMark pairs.
	levelsPerMark = 32

	// The parser copies a %TAG directive into each value that uses it.
	maxTagBytes = 64 << 20
)

const tooDense = "one value holds too much, or its brackets nest too deep: write it with indentation"

var tagDirective = regexp.MustCompile(`%TAG[ \t]+![\w-]*!?[ \t]+\S+`)

// checkDirectives refuses a text whose tags could come to more than maxTagBytes.
func checkDirectives(text string) error {
	tags := max(1, strings.Count(text, "!"))
	room := maxTagBytes / tags
	for _, span := range tagDirective.FindAllStringIndex(text, room+1) {
		if room -= span[1] - span[0]; room < 0 {
			return refusalAt(text, span[0], "the %TAG directives are too long for so many tags: remove them")
		}
	}
	return nil
}

// A meter feeds a piece to the parser, and stops it once the piece has proved too dense.
// The parser reports each list or mapping that it opens, but not where one ends. So the
// meter takes brackets to be open until something opens outside them.
type meter struct {
	*loaderlimits.Plugin // the parser's own limits

	text   string
	offset int // of what the parser has yet to read
	marks  int // lines, the marks in brackets, and two for each list or mapping with none
	level  int // how many pairs of brackets are open
	err    error
}

func newMeter(text string) *meter { return &meter{Plugin: loaderlimits.New(), text: text} }

func (m *meter) Read(p []byte) (int, error) {
	if m.marks > maxMarks {
		m.err = refusalAt(m.text, m.offset, tooDense)
		return 0, m.err
	}
	n, err := strings.NewReader(m.text[m.offset:]).Read(p)
	m.offset += n
	m.marks += newCursor(string(p[:n])).end().Line - 1
	if m.level > 0 {
		m.marks += countMarks(p[:n]) * (1 + m.level/levelsPerMark)
	}
	return n, err
}

// CheckDepth is called by the parser for each list or mapping that it opens.
func (m *meter) CheckDepth(depth int, context *yaml.DepthContext) error {
	if context.Kind == yaml.DepthKindFlow {
		m.level = depth
	} else {
		m.level = 0
		m.marks += 2
	}
	return m.Plugin.CheckDepth(depth, context)
}

// countMarks counts the characters that can start something new in brackets.
func countMarks(text []byte) (marks int) {
	for _, c := range text {
		switch c {
		case ',', ':', '?', '[', '{', '&', '!':
			marks++
		}
	}
	return marks
}

func refusalAt(text string, offset int, why string) error {
	return &Refusal{newCursor(text[:offset]).end().Position, why}
}
