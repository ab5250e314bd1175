package yamlfile

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const (
	// Whatever is in brackets may turn out to be a key. Until it knows, the parser keeps
	// each mark and each value in there, which comes to about 1 KB a mark.
	maxBracketed = 250_000

	// If it is a key, the parser moves them all, once for each pair of brackets around them.
	// So a mark counts once more for each levelsPerMark pairs.
	levelsPerMark = 32

	// The parser copies a %TAG directive into each value that uses it.
	maxDirectiveBytes = 128
)

const (
	tooManyValues = "this has too many values, with its aliases written out"
	tooBracketed  = "these brackets hold too much, or nest too deep: write it with indentation"
)

var tagDirective = regexp.MustCompile(`%TAG[ \t]+![\w-]*!?[ \t]+\S+`)

// A meter feeds text to the parser, and stops it once the text has proved too dense.
// The parser reports each list or mapping that it opens, but not where one ends. So the
// meter takes brackets to be open until something opens outside them.
type meter struct {
	*loaderlimits.Plugin // the parser's own limits

	text   string
	offset int // of what the parser has yet to read
	most   int

	marks     int // those in brackets, and two for each list or mapping with none
	bracketed int // the marks in the brackets that are open
	level     int // how many pairs are open
	err       error
}

func newMeter(text string, most int) *meter {
	m := &meter{Plugin: loaderlimits.New(), text: text, most: most}
	size := 0
	for _, span := range tagDirective.FindAllStringIndex(text, maxDirectiveBytes) {
		if size += span[1] - span[0]; size > maxDirectiveBytes {
			m.err = m.refusal(span[0], "the %TAG directives are too long: remove them")
			break
		}
	}
	return m
}

func (m *meter) Read(p []byte) (int, error) {
	if m.err != nil {
		return 0, m.err
	}
	n, err := strings.NewReader(m.text[m.offset:]).Read(p)
	if m.level > 0 {
		marks := countMarks(p[:n])
		m.marks += marks
		m.bracketed += marks * (1 + m.level/levelsPerMark)
	}
	switch {
	case m.bracketed > maxBracketed:
		m.err = m.refusal(m.offset, tooBracketed)
	case m.marks > m.most:
		m.err = m.refusal(m.offset, tooManyValues)
	}
	m.offset += n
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
	if m.level <= 1 {
		m.bracketed = 0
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

func (m *meter) refusal(offset int, text string) error {
	return &Refusal{Position{1 + strings.Count(m.text[:offset], "\n"), 1}, text}
}
