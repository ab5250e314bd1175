package review

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon"
)

// A refusal is what the journal keeps of a finding that was sent back.
type refusal struct {
	Evidence   Evidence `json:"report"`              // if not Verified, the nearest passage or none
	Quote      string   `json:"quote,omitzero"`      // of the section, if it was found there
	Arithmetic bool     `json:"arithmetic,omitzero"` // contradicts the verdict
	Repeated   bool     `json:"repeated,omitzero"`
}

// An attempt is a call to record_finding.
type attempt struct {
	findingInput
	refusal // only its Evidence, if the call was accepted
	refused bool
}

func attempts(calls []tenon.Call) []attempt {
	var list []attempt
	for _, call := range calls {
		if call.Name != RecordTool {
			continue
		}
		a := attempt{refused: call.Result.IsError}
		_ = json.Unmarshal(call.Input, &a.findingInput) // as much as there is
		if data := dataOf(call, RecordTool); data.Refusal != nil {
			a.refusal = *data.Refusal
		} else if data.Finding != nil {
			a.Evidence = data.Finding.Evidence
		}
		list = append(list, a)
	}
	return list
}

// abandoned returns the findings that were refused and never corrected. Such a
// finding may have been true, so it must not vanish.
func abandoned(calls []tenon.Call) []attempt {
	var open []attempt
	for _, a := range attempts(calls) {
		if open = slices.DeleteFunc(open, a.corrects); a.refused && !a.Repeated {
			open = append(open, a)
		}
	}
	return open
}

// corrects reports whether a is another try at old. The same section is not enough,
// since a report may have many doors, and nor is the same paragraph. In doubt it says
// no, which costs only a warning.
func (a attempt) corrects(old attempt) bool {
	if old.Section == "" && old.ReportQuote == "" {
		return true // its input says nothing that could be lost
	}
	section := old.Section == "" || sameNumber(a.Section, old.Section)
	value := a.Provided != "" && a.Provided == old.Provided
	verdict := a.Verdict == old.Verdict
	nearby := a.Evidence.sharesPassage(old.Evidence)
	switch {
	case a.takesOtherFigure(old):
		return false
	case a.quotesSameWords(old):
		citedAnew := old.Quote == "" && verdict // old's citation was not found
		return section || value || citedAnew
	case value:
		return section && (nearby || !old.Evidence.Verified)
	}
	// Old was a paraphrase, and has no figure to tell it by.
	paraphrase := !old.Evidence.Verified && old.Provided == ""
	return paraphrase && section && verdict && nearby
}

// takesOtherFigure reports whether a is about another value than old, and does not just
// mend how old gave it.
func (a attempt) takesOtherFigure(old attempt) bool {
	if startsWithWords(a.Provided, old.Provided) || startsWithWords(old.Provided, a.Provided) {
		return false // the same, but for a unit, or one has none
	}
	verdict := a.Verdict == old.Verdict
	if !old.Evidence.Verified {
		return !verdict
	}
	mistaken := old.Arithmetic && verdict // it had taken the wrong figure for the right verdict
	return strings.Contains(old.Evidence.Quote, old.Provided) && !mistaken
}

func startsWithWords(text, start string) bool {
	words, first := strings.Fields(text), strings.Fields(start)
	return len(first) <= len(words) && slices.Equal(words[:len(first)], first)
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
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	set := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isBreak) {
		set[word] = true
	}
	return set
}

// refuted reports whether the arithmetic refuted f's verdict on the same words.
func refuted(calls []tenon.Call, f Finding) bool {
	return slices.ContainsFunc(attempts(calls), func(old attempt) bool {
		return old.Arithmetic && old.Verdict == f.Verdict && old.Evidence.overlaps(f.Evidence) &&
			(strings.Contains(old.Quote, f.Citation.Quote) || strings.Contains(f.Citation.Quote, old.Quote))
	})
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
