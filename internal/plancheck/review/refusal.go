package review

import (
	"encoding/json"
	"slices"
	"strings"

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

// corrects reports whether a is another try at old. The same section is not
// enough: a report may have many doors.
func (a attempt) corrects(old attempt) bool {
	section, value := sameNumber(a.Section, old.Section), a.Provided == old.Provided
	switch {
	case len(old.Evidence.Passages) == 0:
		return old.Section == "" || section || a.ReportQuote == old.ReportQuote
	case a.Evidence.overlaps(old.Evidence):
		return section || value || a.Provided == "" || old.Provided == ""
	}
	return section && value && a.Provided != "" && (!old.Evidence.Verified || a.Evidence.sharesPassage(old.Evidence))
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
