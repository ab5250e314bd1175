package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/quantity"
)

// A clause is a quotation from a code, with the text on either side of it.
type clause struct {
	Citation
	before, after string
	cell          *cell // that was cited by its row and column
}

func newClause(section codes.Section, text string, start, end int) clause {
	return clause{Citation: Citation{Section: section, Quote: text[start:end]}, before: text[:start], after: text[end:]}
}

// lines returns the whole lines that the quotation touches.
func (c clause) lines() string {
	rest, _, _ := strings.Cut(c.after, "\n")
	return c.before[strings.LastIndexByte(c.before, '\n')+1:] + c.Quote + rest
}

// source returns the quotation with the words and any table around it, which may give its units.
func (c clause) source() quantity.Source {
	source := quantity.Source{Quotation: c.Quote, Before: c.before, After: c.after, Convention: convention(c.Title + " " + c.before + c.Quote + c.after)}
	if rows := c.lines(); strings.HasPrefix(rows, "|") {
		source.Rows, source.Notes = rows, c.notes()
		if c.cell != nil {
			return c.cell.source(source)
		}
		above := strings.Split(c.before, "\n")
		for i := len(above) - 2; i >= 0 && strings.HasPrefix(above[i], "|"); i-- {
			source.Header = above[i] + "\n" + above[i+1]
		}
	}
	return source
}

// notes returns the lines of text around the table that is quoted, and then the section's heading.
func (c clause) notes() []string {
	isNoNote := func(line string) bool { return line == "" || strings.HasPrefix(line, "|") }
	above := slices.DeleteFunc(strings.Split(c.before, "\n"), isNoNote)
	below := slices.DeleteFunc(strings.Split(c.after, "\n")[1:], isNoNote)
	slices.Reverse(above)
	return slices.Concat(above[:min(len(above), nearNotes)], below[:min(len(below), nearNotes)], []string{c.Heading})
}

var adjustment = regexp.MustCompile(`(?i)\b(?:add|times|fois|tol[eé]rance|for (?:each|every)|(?:per|par) (?:person(?:ne)?|occupant|habitant))\b|, plus \d`)

// adjustsLimit reports whether the words at the quotation add to a figure or multiply
// it, so that the limit may be one that the section does not state.
func (c clause) adjustsLimit() bool {
	const reach = 80
	rest, _, _ := strings.Cut(c.after[:min(len(c.after), reach)], "\n")
	return adjustment.MatchString(c.Quote + rest)
}

// exceptionMark matches the start of a labelled exception, or of the French equivalent.
var exceptionMark = regexp.MustCompile(`(?im)(?:^|\. )(exceptions?(?: \d+)? ?[:.]|toutefois\b|par dérogation\b)`)

// exception returns the start of the first exception to the quotation, and whether
// the quotation is itself part of one. It reads no further than the subsection that is quoted.
func (c clause) exception() (text string, quoted bool) {
	if c.Seen != nil {
		return "", false
	}
	whole, start, end := c.before+c.Quote+c.after, len(c.before), len(c.before)+len(c.Quote)
	from, to := 0, len(whole)
	for _, child := range c.Children {
		if child.Number == "" {
			continue
		}
		if i := strings.Index(whole, "\n"+child.Number); i >= end {
			to = min(to, i)
		} else if i >= 0 && i <= start {
			from = max(from, i)
		}
	}
	at := exceptionMark.FindStringSubmatchIndex(whole[from:to])
	if at == nil {
		return "", false
	}
	return fmt.Sprintf("%.300s", whole[from+at[2]:to]), from+at[2] <= start
}

// checkException makes the model weigh an exception before it fails a design or
// excuses one. Whether it applies is for the reviewer to confirm.
func (c clause) checkException(f Finding) error {
	switch text, quoted := c.exception(); {
	case text == "" || f.Exception != "":
	case f.Verdict == Complies && quoted:
		return fmt.Errorf("section_quote is an exception: set exception to what in the report shows that its conditions are met. If the report does not show it, the verdict is %s", InformationMissing)
	case f.Verdict == DoesNotComply:
		return fmt.Errorf("section %s has an exception: %q\nIf it does not apply, set exception to why not. If it applies, quote it as section_quote and compare with its limit, if it has one", c.Number, text)
	}
	return nil
}
