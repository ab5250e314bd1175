package yamlfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// A Reader reads one file. It gathers every mistake, so that they can be mended at one go.
type Reader struct {
	Faults []Remark

	lines []string
}

// A Remark is a mistake or a warning.
type Remark struct {
	Position
	Text string
}

// Fail records a mistake.
func (r *Reader) Fail(at Position, format string, args ...any) {
	if len(r.lines) > 0 {
		at.Line = min(at.Line, len(r.lines)) // the parser counts a line after the last
	}
	r.Faults = append(r.Faults, Remark{at, fmt.Sprintf(format, args...)})
}

// Report returns the first remarks in the file's order, as path:line:column: text.
func Report(path string, remarks []Remark, most int) (lines []string) {
	slices.SortStableFunc(remarks, func(a, b Remark) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	remarks = slices.Compact(remarks)
	for _, r := range remarks[:min(most, len(remarks))] {
		lines = append(lines, fmt.Sprintf("%s:%d:%d: %.2000s", path, r.Line, r.Column, r.Text))
	}
	if len(remarks) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(remarks)-most))
	}
	return lines
}

// Want reports whether n, the value of what name says, has the shape. If not, that is a mistake.
func (r *Reader) Want(n *Node, wanted Shape, name string) bool {
	if n.Shape == wanted {
		return true
	}
	hint := r.Hint(n.Position)
	if n.Shape == Mapping && wanted == Scalar {
		hint = ` (text with braces or ": " needs quotes)`
	} else if n.Shape == Mapping && wanted == List && hint == "" {
		hint = ` (start each item with "- ")`
	}
	r.Fail(n.Position, "%s must be %v, not %v%s", name, wanted, n.Shape, hint)
	return false
}

var tightComment = regexp.MustCompile(`^#[^\s#]`) // as in "order #12"

// CheckProse records a mistake if a comment after n looks like more of its text.
func (r *Reader) CheckProse(n *Node) {
	if n.Plain && tightComment.MatchString(n.comment) {
		r.Fail(n.Position, "a # after a space starts a comment, which would cut this text short: put the text in quotes, or a space after the #")
	}
}

// CheckNotNumber records a mistake if n, which is no [Node.Literal], is a number to
// YAML. Its versions differ on the likes of 010 and 1_000.
func (r *Reader) CheckNotNumber(n *Node) {
	if n.Number {
		r.Fail(n.Position, "%.40s could be text or a number: put it in quotes, or write plain digits", n.Text)
	}
}

var hints = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^[ -]*\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`[\x{a0}\x{200b}\x{feff}]`), "the line has a non-breaking or invisible space: retype it"},
	{regexp.MustCompile(`(^|[:,\[{-])\s*[“”„‘’]`), `use straight quotes ("), not curly ones`},
	{regexp.MustCompile(`(^|[:,\[])\s*[–—•]`), "use plain hyphens (-), or put the text in quotes"},
	{regexp.MustCompile(`(^|[^$])[\[{][^"']*[^"' ,\[]\{`), "inside [ ] or { }, a value with ${NAME} or {slot} needs quotes"},
	{regexp.MustCompile(`^[ -]*\w+: +"[^"]*\\`), "a backslash is an escape in double quotes: use single quotes"},
	{regexp.MustCompile(`^[ -]*\w+: +[^"'\[{].*:( |$)`), `a value with ": " in it needs quotes`},
	{regexp.MustCompile(`^[ -]*\w+: +("[^"]*"|'[^']*'|\[.*\]) *[^\s#]|^[ -]*\w+: +[-@%` + "`]"), "put the whole value in single quotes, or after a | on lines of its own"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`^[ -]*\w+:[^\s/]`), "put a space after the colon"},
	{regexp.MustCompile(`^ *-\w`), "put a space after the hyphen"},
}

// Hint guesses from its line why something there made no sense. It starts with a space.
func (r *Reader) Hint(at Position) string {
	line := r.lines[min(max(at.Line, 1), len(r.lines))-1]
	line = line[:min(len(line), 1000)] // one line can hold any number of mistakes
	for _, h := range hints {
		if h.line.MatchString(line) {
			return fmt.Sprintf(" (%s)", h.advice)
		}
	}
	return ""
}
