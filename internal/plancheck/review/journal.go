package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/agents"
	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A journal is what one conversation holds.
type journal struct {
	begun     bool   // the model has been given its task
	prompt    string // with which it was given, if the review is in format 1
	done      bool   // the model has ended it with some words
	blank     bool   // the model has ended it with none
	answer    string // its last reply
	usage     tenon.Usage
	steps     []Step
	entries   []entry
	facts     []Fact
	affected  []extent // by its facts, in a later round
	carried   *carried // only in the last of a later round's, which is no conversation's
	notes     []Note
	skipped   []skipped
	abandoned []attempt // once the model has ended it
}

// A recorded is the Data of a call, in the journal.
type recorded struct {
	Version  int            `json:"version"`
	Hits     []string       `json:"hits,omitempty"`   // the sections that a search found
	Section  *codes.Section `json:"section,omitzero"` // that the model was given to read
	View     *view          `json:"view,omitzero"`
	Entries  []entry        `json:"entries,omitempty"`
	Finding  *Finding       `json:"finding,omitzero"` // in place of Entries, in format 1
	Fact     *Fact          `json:"fact,omitzero"`
	Affected []extent       `json:"affected,omitempty"` // by Fact
	Note     *Note          `json:"note,omitzero"`
	Skipped  *skipped       `json:"skipped,omitzero"`
	Refusal  *refusal       `json:"refusal,omitzero"`
	Closes   string         `json:"closes,omitzero"` // the draft that was mended or withdrawn
}

func output(text string, data recorded) tenon.Output {
	data.Version = formatVersion
	return tenon.Output{Content: []tenon.Block{tenon.Text(text)}, Data: data}
}

func dataOf(call tenon.Call) (data recorded) {
	if call.Result != nil {
		_ = json.Unmarshal(call.Result.Data, &data) // our own, under a manifest of a version that we read
	}
	if data.Finding != nil {
		data.Entries = []entry{{Finding: *data.Finding, Input: call.Input}}
	}
	return data
}

func conversationID(review string, part Part) string {
	return review + "/" + cmp.Or(string(part.Pass), strconv.Itoa(part.Number))
}

// journals returns one for each of the review's tasks and, in a later round, one more for what it took over.
func (s *Service) journals(ctx context.Context, m *manifest) ([]journal, error) {
	reader, err := agents.New(agents.Config{Store: s.store})
	if err != nil {
		return nil, err
	}
	open := cmp.Or(s.opened(m.ID), new(openReview))
	tasks := m.tasks()
	journals := make([]journal, len(tasks))
	for i, task := range tasks {
		if j, ok := open.finished.Load(i); ok {
			journals[i] = j.(journal)
			continue
		}
		conv, err := reader.Load(ctx, conversationID(m.ID, task))
		if errors.Is(err, tenon.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		journals[i] = readJournal(task, conv)
		if m.Version == 1 {
			journals[i].prompt = firstPrompt(conv)
		}
		if journals[i].done {
			open.finished.Store(i, journals[i])
		}
	}
	if m.Round == 1 {
		return journals, nil
	}
	j, ok := open.finished.Load(len(tasks))
	if !ok {
		if j, err = s.carriedJournal(m); err != nil {
			return nil, err
		}
		open.finished.Store(len(tasks), j)
	}
	journals = append(journals, j.(journal))
	m.settleIdle(journals)
	return journals, nil
}

func readJournal(part Part, conv *tenon.Conversation) journal {
	res := conv.Result()
	j := journal{usage: res.Total}
	var open drafts
	for _, record := range conv.History() {
		j.begun = j.begun || record.Kind == tenon.KindUser
		if record.Kind != tenon.KindResult || record.Unsent {
			continue
		}
		for _, call := range record.Calls {
			data := dataOf(call)
			j.add(describe(part, call, data), data)
			open.follow(call, data)
		}
	}
	if j.begun && res.State == tenon.StateDone {
		j.answer = strings.TrimSpace(res.Text)
		j.done, j.blank = !isBlank(res), isBlank(res)
		j.abandoned = open
	}
	return j
}

func (j *journal) add(step Step, data recorded) {
	j.steps = append(j.steps, step)
	j.entries = append(j.entries, data.Entries...)
	if data.Fact != nil {
		j.facts, j.affected = append(j.facts, *data.Fact), append(j.affected, data.Affected...)
	}
	if data.Note != nil {
		j.notes = append(j.notes, *data.Note)
	}
	if data.Skipped != nil {
		j.skipped = append(j.skipped, *data.Skipped)
	}
}

// isBlank reports whether the model's last reply has no words. Such a reply ends a
// conversation, but does not say that the part was reviewed. This asks more than
// [tenon.Result.Empty], for which a full stop or a zero-width space is an answer.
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

// tally brings the summary up to date with the journals.
func (m *manifest) tally(journals []journal) {
	m.PartsDone, m.PassesDone = 0, 0
	m.Counts, m.Usage = newLedger(journals).tally(), usageOf(journals)
	for i, j := range journals {
		if j.done {
			m.countDone(i)
		}
	}
}

// countDone counts the task with an index as complete.
func (m *manifest) countDone(task int) {
	if task < m.PartsTotal {
		m.PartsDone++
	} else {
		m.PassesDone++
	}
}

func usageOf(journals []journal) (sum tenon.Usage) {
	for _, j := range journals {
		sum = sum.Add(j.usage)
	}
	return sum
}
