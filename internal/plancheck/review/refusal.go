package review

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon"
)

// A refusal is what the journal keeps of a finding that was sent back.
type refusal struct {
	Draft       draft    `json:"draft,omitzero"`
	Reason      string   `json:"reason,omitzero"`
	Evidence    Evidence `json:"report"` // if not Verified, the nearest passage or none
	SectionRead bool     `json:"section_read,omitzero"`
	Quote       string   `json:"quote,omitzero"`      // of the section, if it was found there
	Arithmetic  bool     `json:"arithmetic,omitzero"` // contradicts the verdict
	Fails       bool     `json:"fails,omitzero"`      // its figures were compared, and fail
	Repeated    bool     `json:"repeated,omitzero"`
}

// An attempt is a call that tried to record a finding.
type attempt struct {
	findingInput
	Rows    string // of a call to check_column
	Comment int    // that it follows up, if any
	refusal        // only its Evidence, if the call was accepted
}

// claimOf returns as much as there is of the finding that a call asked for.
func claimOf(call tenon.Call, data recorded) (a attempt) {
	input := call.Input
	switch {
	case call.Name != AmendTool:
	case data.Refusal != nil:
		input = data.Refusal.Draft.Input
	case len(data.Entries) == 1:
		input = data.Entries[0].Input
	}
	var in struct {
		findingInput
		Rows    string
		Comment int
	}
	_ = json.Unmarshal(input, &in)
	a = attempt{findingInput: in.findingInput, Rows: in.Rows, Comment: in.Comment}
	if data.Refusal != nil {
		a.refusal = *data.Refusal
	} else if len(data.Entries) > 0 {
		a.Evidence = data.Entries[0].Finding.Evidence
	}
	return a
}

// drafts are the findings that were refused and not yet corrected. Such a finding may have
// been true, so it must not vanish.
type drafts []attempt

// follow takes in the next call of a conversation.
func (d *drafts) follow(call tenon.Call, data recorded) {
	if data.Closes != "" {
		*d = slices.DeleteFunc(*d, func(old attempt) bool { return old.Draft.ID == data.Closes })
	}
	isAmendment := call.Name == AmendTool && (data.Refusal != nil || !call.Result.IsError)
	if call.Name != RecordTool && call.Name != ColumnTool && !isAmendment {
		return
	}
	a := claimOf(call, data)
	// A model may also send the finding again, and not name its draft.
	if !isAmendment {
		*d = slices.DeleteFunc(*d, a.corrects)
	}
	if call.Result.IsError && !a.Repeated {
		*d = append(*d, a)
	}
}

// corrects reports whether a is another try at old. The same section is not enough,
// since a report may have many doors, and nor is the same paragraph. In doubt it says
// no, which costs only a warning.
func (a attempt) corrects(old attempt) bool {
	if a.Comment != 0 && a.Comment == old.Comment {
		return true
	}
	if old.Section == "" && old.ReportQuote == "" && old.Rows == "" && old.passages() == nil {
		return true // its input says nothing that could be lost
	}
	if a.Rows != "" || old.Rows != "" {
		return a.Rows == old.Rows && a.Column == old.Column && sameNumber(a.Section, old.Section)
	}
	if old.ReportQuote == "" && old.Passage != a.Passage || !a.mayMeanColumnOf(old) {
		return false
	}
	section := old.Section == "" || sameNumber(a.Section, old.Section)
	verdict := a.Verdict == old.Verdict
	bothHaveFigures := a.Provided != "" && old.Provided != ""
	figure := bothHaveFigures && sameFigure(a.Provided, old.Provided)
	switch {
	case a.ReportQuote == "" && old.ReportQuote == "" && old.passages() == nil: // an omission
		return section && verdict && (a.SectionQuote == old.SectionQuote || a.Explanation == old.Explanation)
	case a.ReportQuote == "" && old.ReportQuote == "":
		return section && slices.Equal(a.passages(), old.passages()) && (figure || !bothHaveFigures)
	case a.Verdict == Complies && old.mayFail():
		// A pass takes the place of a failure only if it is plainly about the same thing.
		if bothHaveFigures {
			return section && figure && a.quotesSameWords(old)
		}
		return section && a.ReportQuote == old.ReportQuote
	case bothHaveFigures && !figure:
		return section && verdict && a.quotesSameWords(old) && old.mayHaveWrongFigure()
	case a.quotesSameWords(old):
		return section || figure || verdict && !old.SectionRead
	}
	// The words differ, so old was a paraphrase or a has moved to the figure.
	nearby := len(old.Evidence.Passages) == 0 || a.Evidence.sharesPassage(old.Evidence)
	paraphrase := !old.Evidence.Verified && old.Provided == "" && verdict
	return section && nearby && (figure || paraphrase)
}

// passages returns the numbers of those that a's input names.
func (a attempt) passages() []int {
	var numbers []int
	if a.Passage != 0 {
		numbers = append(numbers, a.Passage)
	}
	for _, place := range a.Also {
		numbers = append(numbers, place.Passage)
	}
	for _, operand := range a.Operands {
		numbers = append(numbers, operand.Passage)
	}
	return numbers
}

// mayMeanColumnOf reports whether a may be about the same column as old, if that names one.
func (a attempt) mayMeanColumnOf(old attempt) bool {
	switch {
	case old.Column == "" || a.Column == old.Column:
		return true
	case old.Evidence.Column == "": // it was not found
		return a.Verdict == old.Verdict
	}
	return a.Evidence.Column == old.Evidence.Column
}

// mayFail reports whether the model, or else the arithmetic, held that something does not comply.
func (a attempt) mayFail() bool { return a.Verdict != Complies || a.Arithmetic }

// mayHaveWrongFigure reports whether a's figure could be why it was refused.
func (a attempt) mayHaveWrongFigure() bool {
	return a.Arithmetic || !a.Evidence.Verified || !strings.Contains(a.Evidence.Quote, a.Provided)
}

var digits = regexp.MustCompile(`\d+`)

// sameFigure reports whether two values have the same digits, however their units are written.
func sameFigure(a, b string) bool {
	first, second := digits.FindAllString(a, -1), digits.FindAllString(b, -1)
	return a == b || first != nil && slices.Equal(first, second)
}

// quotesSameWords reports whether two quotations of the report overlap or, if one was
// not found there, whether the shorter has three quarters of its words in the other.
func (a attempt) quotesSameWords(old attempt) bool {
	if a.Evidence.Verified && old.Evidence.Verified {
		return a.Evidence.overlaps(old.Evidence)
	}
	placed := len(a.Evidence.Passages) > 0 && len(old.Evidence.Passages) > 0
	if placed && !a.Evidence.sharesPassage(old.Evidence) {
		return false
	}
	short, long := wordSet(a.ReportQuote), wordSet(old.ReportQuote)
	if len(short) > len(long) {
		short, long = long, short
	}
	shared := 0
	for word := range short {
		if long[word] {
			shared++
		}
	}
	return shared > 0 && 4*shared >= 3*len(short)
}

func wordSet(text string) map[string]bool {
	isBreak := func(r rune) bool { return !inWord(r) }
	set := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isBreak) {
		set[word] = true
	}
	return set
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// refusals yields those of a conversation's calls, oldest first.
func refusals(calls []tenon.Call) iter.Seq[attempt] {
	return func(yield func(attempt) bool) {
		for _, call := range calls {
			if !call.Result.IsError {
				continue
			}
			data := dataOf(call)
			if data.Refusal != nil && !yield(claimOf(call, data)) {
				return
			}
		}
	}
}

// isRefuted reports whether the arithmetic refuted the claim's verdict on the same words: in
// a call that was refused, or in the failure that it would amend into a pass.
func (c *claim) isRefuted() bool {
	sameWords := func(rule string, e Evidence) bool {
		sameRule := strings.Contains(rule, c.Citation.Quote) || strings.Contains(c.Citation.Quote, rule)
		return sameRule && e.overlaps(c.Evidence)
	}
	for old := range refusals(c.finished) {
		if old.Arithmetic && old.Verdict == c.Verdict && sameWords(old.Quote, old.Evidence) {
			return true
		}
	}
	old := c.amended
	failed := old != nil && old.Comparison != nil && !old.Comparison.Passes
	return failed && c.Verdict == Complies && sameWords(old.Citation.Quote, old.Evidence)
}

// overlaps reports whether two quotations share words or, if the words of one were
// not found, a passage.
func (e Evidence) overlaps(other Evidence) bool {
	if e.Verified && other.Verified {
		return e.Start < other.End && other.Start < e.End
	}
	return e.sharesPassage(other)
}

func (e Evidence) sharesPassage(other Evidence) bool {
	return slices.ContainsFunc(e.Passages, func(i int) bool { return slices.Contains(other.Passages, i) })
}
