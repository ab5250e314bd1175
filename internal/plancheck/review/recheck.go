package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// This file decides what a later round checks: the text that changed, and the text that
// rests on a fact that changed.

// toCheck returns the indexes of the passages of a part that its conversation checks.
func (m *manifest) toCheck(part Part, journals []journal) []int {
	c, e := carriedIn(journals), m.Parts[part.Number-1]
	var again []extent
	if facts := m.indexOf(Facts); facts >= 0 {
		again = journals[facts].affected
	}
	var indexes []int
	for i := e.From; i < e.To; i++ {
		if !c.checksChanges() || isAmong(i, again) {
			indexes = append(indexes, i)
		} else if _, isChanged := slices.BinarySearch(c.ToCheck, i); isChanged {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func isAmong(i int, extents []extent) bool {
	return slices.ContainsFunc(extents, func(e extent) bool { return e.From <= i && i < e.To })
}

// indexOf returns the index of a pass among the tasks, or -1.
func (m *manifest) indexOf(pass Pass) int {
	if i := slices.Index(m.Passes, pass); i >= 0 {
		return m.PartsTotal + i
	}
	return -1
}

// settleIdle marks as done the tasks of a later round that have nothing to do.
func (m *manifest) settleIdle(journals []journal) {
	c := carriedIn(journals)
	if !c.checksChanges() {
		return
	}
	tasks, facts := m.tasks(), m.indexOf(Facts)
	for _, i := range slices.Concat(m.stages()...) {
		isIdle := len(c.Changes) == 0
		switch tasks[i].Pass {
		case FollowUps:
			isIdle = isIdle && c.Responses == ""
		case "":
			hasFacts := facts < 0 || journals[facts].done
			isIdle = hasFacts && m.toCheck(tasks[i], journals) == nil
		}
		journals[i].done = journals[i].done || isIdle
	}
}

type laterFactInput struct {
	factInput
	Affects string `json:"affects" desc:"The unchanged passages that must be checked again because this fact is new or has changed, such as: 40-52, 55. Or: none. Or: all"`
}

// laterFact records a fact in a later round, and withdraws the passes that it puts in doubt.
func (r recorder) laterFact(ctx context.Context, in laterFactInput) (tenon.Output, error) {
	var affected []extent
	var err error
	switch list := strings.ToLower(strings.TrimSpace(in.Affects)); {
	case list == "none" || !r.carried.checksChanges():
	case r.pass != Facts:
		err = errors.New("only the facts pass can have passages checked again: check them yourself")
	case list == "all":
		affected = []extent{{0, len(r.submission.doc.Passages)}}
	default:
		affected, err = r.submission.extents(list)
	}
	if err != nil {
		return tenon.Output{}, fmt.Errorf("affects: %w", err)
	}
	out, err := r.fact(ctx, in.factInput)
	data, _ := out.Data.(recorded)
	if err != nil || data.Fact == nil {
		return out, err
	}
	data.Affected = affected
	isAffected := func(e Evidence) bool { return isAmong(e.Passages[0], affected) }
	for _, f := range r.carried.Findings {
		if _, stands := r.ledger.standing(f.Number); stands && !isComment(f) && slices.ContainsFunc(f.Places(), isAffected) {
			e, _, err := r.ledger.enter(ctx, entry{Finding: Finding{Number: f.Number}, Withdrawn: true})
			if err != nil {
				return tenon.Output{}, err
			}
			data.Entries = append(data.Entries, e)
		}
	}
	return output("Recorded.", data), nil
}
