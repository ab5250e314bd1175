package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A journal is what one part's conversation holds.
type journal struct {
	begun     bool   // the model has been given the part
	prompt    string // with which it was given, if the review is in format 1
	done      bool   // the model has ended it with some words
	blank     bool   // the model has ended it with none
	answer    string // its last reply
	usage     tenon.Usage
	steps     []Step
	findings  []Finding
	abandoned []attempt // once the model has ended it
}

// A recorded is the Data of a call, in the journal.
type recorded struct {
	Version int            `json:"version"`
	Hits    []string       `json:"hits,omitempty"` // the sections that a search found
	Section *codes.Section `json:"section,omitzero"`
	Finding *Finding       `json:"finding,omitzero"`
	Refusal *refusal       `json:"refusal,omitzero"`
}

func output(text string, data recorded) tenon.Output {
	data.Version = formatVersion
	return tenon.Output{Content: []tenon.Block{tenon.Text(text)}, Data: data}
}

// dataOf returns nothing for a call to another tool.
func dataOf(call tenon.Call, tool string) (data recorded) {
	if call.Name == tool && call.Result != nil {
		_ = json.Unmarshal(call.Result.Data, &data) // our own, under a manifest of a version that we read
	}
	return data
}

func conversationID(review string, part int) string { return fmt.Sprintf("%s/%d", review, part) }

func (s *Service) journals(ctx context.Context, m *manifest) ([]journal, error) {
	reader, err := tenon.New(tenon.Config{Store: s.store})
	if err != nil {
		return nil, err
	}
	open := cmp.Or(s.opened(m.ID), new(openReview))
	journals := make([]journal, m.PartsTotal)
	for i := range journals {
		if j, ok := open.finished.Load(i); ok {
			journals[i] = j.(journal)
			continue
		}
		conv, err := reader.Load(ctx, conversationID(m.ID, i+1))
		if errors.Is(err, tenon.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		journals[i] = readJournal(i+1, conv)
		if m.Version == 1 {
			journals[i].prompt = firstPrompt(conv)
		}
		if journals[i].done {
			open.finished.Store(i, journals[i])
		}
	}
	return journals, nil
}

func readJournal(part int, conv *tenon.Conversation) journal {
	res := conv.Result()
	j := journal{usage: res.Total}
	var calls []tenon.Call
	for _, record := range conv.History() {
		j.begun = j.begun || record.Kind == tenon.KindUser
		if record.Kind == tenon.KindResult && !record.Unsent {
			calls = append(calls, record.Calls...)
		}
	}
	for _, call := range calls {
		j.steps = append(j.steps, describe(part, call))
	}
	j.findings = findingsOf(calls)
	if j.begun && res.State == tenon.StateDone {
		j.answer = strings.TrimSpace(res.Text)
		j.done, j.blank = !isBlank(res), isBlank(res)
		j.abandoned = abandoned(calls)
	}
	return j
}

// isBlank reports whether the model's last reply has no words. Such a reply ends a
// conversation, but does not say that the part was reviewed.
func isBlank(res *tenon.Result) bool { return !strings.ContainsFunc(res.Text, inWord) }

func firstPrompt(conv *tenon.Conversation) string {
	var text strings.Builder
	history := conv.History()
	if i := slices.IndexFunc(history, func(r tenon.Record) bool { return r.Kind == tenon.KindUser }); i >= 0 {
		for _, block := range history[i].Content {
			text.WriteString(block.Text())
		}
	}
	return text.String()
}

func findingsOf(calls []tenon.Call) []Finding {
	var findings []Finding
	for _, call := range calls {
		if f := dataOf(call, RecordTool).Finding; f != nil {
			findings = append(findings, *f)
		}
	}
	return findings
}

func allFindings(journals []journal) []Finding {
	findings := []Finding{}
	for _, j := range journals {
		findings = append(findings, j.findings...)
	}
	slices.SortFunc(findings, func(a, b Finding) int { return a.Number - b.Number })
	return findings
}

// tally brings the summary up to date with the journals.
func (m *manifest) tally(journals []journal) {
	m.PartsDone, m.Counts, m.Usage = 0, Counts{}, usageOf(journals)
	for _, j := range journals {
		if j.done {
			m.PartsDone++
		}
		for _, f := range j.findings {
			m.Counts.add(f.Verdict, Decision{}, 1)
		}
	}
}

func usageOf(journals []journal) (sum tenon.Usage) {
	for _, j := range journals {
		sum = sum.Add(j.usage)
	}
	return sum
}

// subject returns the query or the section of a call, whose input may be invalid.
func subject(call tenon.Call) string {
	var in struct{ Query, Section string }
	_ = json.Unmarshal(call.Input, &in)
	return cmp.Or(in.Query, in.Section)
}

func describe(part int, call tenon.Call) Step {
	step := Step{Part: part, Tool: call.Name, Subject: subject(call), Refused: call.Result.IsError}
	var in findingInput
	if _ = json.Unmarshal(call.Input, &in); in.Verdict.valid() {
		step.Claim = in.Verdict
	}
	switch data := dataOf(call, call.Name); {
	case step.Refused:
		step.Outcome = strings.TrimPrefix(call.Result.Text(), "Error: ")
	case data.Finding != nil:
		step.Outcome = fmt.Sprintf("finding %d, %s", data.Finding.Number, data.Finding.Verdict.Label())
	case data.Section != nil:
		step.Outcome = cmp.Or(data.Section.Heading, data.Section.Title)
	case len(data.Hits) > 0:
		step.Outcome = strings.Join(data.Hits, ", ")
	case call.Name == SearchTool:
		step.Outcome = "nothing found"
	default:
		step.Outcome = call.Result.Text()
	}
	return step
}
