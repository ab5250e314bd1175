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
	begun    bool // the model has been given the part
	done     bool
	usage    tenon.Usage
	calls    []tenon.Call // finished
	findings []Finding
}

// A recorded is the Data of a successful call, in the journal.
type recorded struct {
	Version int            `json:"version"`
	Hits    []string       `json:"hits,omitempty"` // the sections that a search found
	Section *codes.Section `json:"section,omitzero"`
	Finding *Finding       `json:"finding,omitzero"`
}

func output(text string, data recorded) tenon.Output {
	data.Version = Version
	return tenon.Output{Content: []tenon.Block{tenon.Text(text)}, Data: data}
}

// dataOf returns nothing for a call that failed, or is not to the given tool.
func dataOf(call tenon.Call, tool string) (data recorded) {
	if call.Name == tool && call.Result != nil && !call.Result.IsError {
		_ = json.Unmarshal(call.Result.Data, &data) // our own, under a manifest of a version that we read
	}
	return data
}

// refusedFor reports whether a finding was refused for a reason, of which the journal keeps only the text.
func refusedFor(call tenon.Call, reason error) bool {
	return call.Name == RecordTool && call.Result.IsError && strings.Contains(call.Result.Text(), reason.Error())
}

func conversationID(review string, part int) string { return fmt.Sprintf("%s/%d", review, part) }

func (s *Service) journals(ctx context.Context, m *manifest) ([]journal, error) {
	reader, err := tenon.New(tenon.Config{Store: s.store})
	if err != nil {
		return nil, err
	}
	journals := make([]journal, m.PartsTotal)
	for i := range journals {
		conv, err := reader.Load(ctx, conversationID(m.ID, i+1))
		if err == nil {
			journals[i] = readJournal(conv)
		} else if !errors.Is(err, tenon.ErrNotFound) {
			return nil, err
		}
	}
	return journals, nil
}

func readJournal(conv *tenon.Conversation) journal {
	res := conv.Result()
	j := journal{usage: res.Total}
	for _, record := range conv.History() {
		j.begun = j.begun || record.Kind == tenon.KindUser
		if record.Kind == tenon.KindResult && !record.Unsent {
			j.calls = append(j.calls, record.Calls...)
		}
	}
	j.done, j.findings = j.begun && res.State == tenon.StateDone, findingsOf(j.calls)
	return j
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
	m.PartsDone, m.Counts, m.Usage = 0, Counts{}, tenon.Usage{}
	for _, j := range journals {
		if m.Usage = addUsage(m.Usage, j.usage, 1); j.done {
			m.PartsDone++
		}
		for _, f := range j.findings {
			m.Counts.add(f.Verdict, Decision{}, 1)
		}
	}
}

// addUsage returns u + sign×v.
func addUsage(u, v tenon.Usage, sign int64) tenon.Usage {
	u.Turns += int(sign) * v.Turns
	u.InputTokens += sign * v.InputTokens
	u.OutputTokens += sign * v.OutputTokens
	u.CacheReadTokens += sign * v.CacheReadTokens
	u.CacheWriteTokens += sign * v.CacheWriteTokens
	u.Dollars += float64(sign) * v.Dollars
	u.Unpriced = u.Unpriced || v.Unpriced
	return u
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

// abandoned returns the sections whose last finding was refused, unless one on
// the same words of the report was accepted later. Such a finding may have been
// true, so it must not vanish.
func abandoned(calls []tenon.Call) []string {
	var open []findingInput
	for _, call := range calls {
		if call.Name != RecordTool {
			continue
		}
		var in findingInput
		_ = json.Unmarshal(call.Input, &in) // as much as there is
		open = slices.DeleteFunc(open, func(old findingInput) bool {
			return old.Section == "" || sameNumber(old.Section, in.Section) || old.ReportQuote == in.ReportQuote
		})
		if call.Result.IsError && !refusedFor(call, errRepeated) {
			open = append(open, in)
		}
	}
	var sections []string
	for _, in := range open {
		sections = append(sections, in.Section)
	}
	return sections
}
