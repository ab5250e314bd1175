package score_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/revision"
	"github.com/tenon/tenon/internal/plancheck/score"
)

// TestRecordedResubmission replays the second round of motel-annex against its model-labelled answers.
func TestRecordedResubmission(t *testing.T) {
	read := func(name string) review.File {
		data, err := os.ReadFile("testdata/resubmission/" + name)
		check(t, err)
		return review.File{Name: name, Data: data}
	}
	var answers struct {
		Outcomes map[int]review.Outcome
		New      []score.Answer
		Moved    []string
	}
	check(t, json.Unmarshal(read("answers.json").Data, &answers))

	cases := slices.DeleteFunc(submissions(t), func(c score.Case) bool { return c.Name != "motel-annex" })
	svc := withCodes(t, cases)
	first := replay(t, svc, cases[0], func(*call) {})
	req, err := svc.Resubmission(first.ID, []review.File{read("report.md")}, new(read("responses.md")))
	check(t, err)
	second := replayAs(t, svc, req, "resubmission", func(*call) {})

	for _, f := range second.Findings {
		if f.FollowUp != nil && f.FollowUp.Outcome == answers.Outcomes[f.Number] {
			delete(answers.Outcomes, f.Number)
		}
	}
	if len(answers.Outcomes) > 0 {
		t.Errorf("these comments got another outcome: %v", answers.Outcomes)
	}
	for _, words := range answers.Moved {
		match, err := second.Document.Find(words, 0)
		check(t, err)
		if slices.ContainsFunc(second.Changes, func(c revision.Change) bool { return slices.Contains(c.Passages, match.Passages[0].Index) }) {
			t.Errorf("%q only moved, and counts as changed", words)
		}
	}
	second.Findings = slices.DeleteFunc(second.Findings, func(f review.Finding) bool { return f.FollowUp != nil })
	grade, err := score.Case{Answers: answers.New}.Grade(second)
	if err != nil || grade.Found != 3 || len(grade.Mistakes) > 0 {
		t.Errorf("new defects: %+v, %v", grade, err)
	}
}
