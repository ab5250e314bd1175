package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tenon/tenon"
)

// A Step is one finished call of the model's, in words.
type Step struct {
	Part    int  // 0 in another pass than the checks
	Pass    Pass // empty in the checks
	Tool    string
	Subject string  // such as the query or the section
	Claim   Verdict // that a call to record or amend a finding made
	Claimed string  // all that a refused one said, in words
	Outcome string  // in a few words, or the whole refusal
	Refused bool
}

// Verb names what the step did in a word or two, such as "look up".
func (s Step) Verb() string { return cmp.Or(verbs[s.Tool], "call") }

var verbs = map[string]string{
	SearchTool: "search", LookupTool: "look up", ContentsTool: "contents", ViewCodeTool: "view",
	FindTool: "find", ReadTool: "read", ViewTool: "view", CalculateTool: "work out",
	RecordTool: "record", ColumnTool: "column", AmendTool: "amend", WithdrawTool: "withdraw",
	FactTool: "fact", NoteTool: "note",
}

// subject returns what a call is about. Its input may be invalid.
func subject(call tenon.Call) string {
	var in struct {
		Query, Section, Name, ID, Expression, Under, Kind, Code string
		Passage, From                                           int
	}
	_ = json.Unmarshal(call.Input, &in)
	if text := cmp.Or(in.Query, in.Section, in.Name, in.ID, in.Expression, in.Under, in.Kind, in.Code); text != "" {
		return text
	}
	if number := cmp.Or(in.Passage, in.From); number > 0 {
		return fmt.Sprint("passage ", number)
	}
	return ""
}

func describe(part Part, call tenon.Call, data recorded) Step {
	step := Step{Part: part.Number, Pass: part.Pass, Tool: call.Name, Subject: subject(call), Refused: call.Result.IsError}
	if claim := claimOf(call, data); claim.Verdict.valid() {
		step.Claim = claim.Verdict
	}
	switch {
	case step.Refused:
		step.Claimed = claimOf(call, data).words()
		step.Outcome = strings.TrimPrefix(call.Result.Text(), "Error: ")
		if data.Refusal != nil {
			step.Outcome = cmp.Or(data.Refusal.Reason, step.Outcome)
		}
	case step.Claim != "" && len(data.Entries) == 1:
		f := data.Entries[0].Finding
		step.Outcome = fmt.Sprintf("finding %d, %s", f.Number, f.Verdict.Label())
	case data.Fact != nil:
		step.Outcome = data.Fact.Value
	case data.Note != nil:
		step.Outcome = data.Note.Text
	case data.Section != nil:
		step.Outcome = cmp.Or(data.Section.Heading, data.Section.Title)
	case len(data.Hits) > 0:
		step.Outcome = strings.Join(data.Hits, ", ")
	case call.Name == SearchTool:
		step.Outcome = "nothing found"
	default:
		step.Outcome, _, _ = strings.Cut(call.Result.Text(), "\n")
	}
	return step
}

// words spells what an attempt claimed, as in "complies · “a 30 in door” · 30 in must be at least 32 in".
func (a attempt) words() string {
	var parts []string
	if a.Verdict.valid() {
		parts = append(parts, a.Verdict.Label())
	}
	if a.ReportQuote != "" {
		parts = append(parts, fmt.Sprintf("“%.300s”", a.ReportQuote))
	}
	if a.Column != "" {
		parts = append(parts, fmt.Sprintf("column %.80s", a.Column))
	}
	if a.Rows != "" {
		parts = append(parts, fmt.Sprintf("rows %.80s", a.Rows))
	}
	if a.Limit != "" {
		limits := strings.TrimSuffix(a.Limit+" and "+a.UpperLimit, " and ")
		parts = append(parts, fmt.Sprintf("%.120s must be %.20s %.120s", a.Provided, strings.ReplaceAll(a.Relation, "_", " "), limits))
	}
	if a.Explanation != "" {
		parts = append(parts, fmt.Sprintf("%.500s", a.Explanation))
	}
	return oneLine(strings.Join(parts, " · "))
}
