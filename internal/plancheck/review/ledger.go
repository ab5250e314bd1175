package review

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

// An entry is one revision of a finding. The call that made it holds the only copy, and
// that may be in any of the review's conversations.
type entry struct {
	Finding   Finding         `json:"finding"`
	Input     json.RawMessage `json:"input,omitempty"` // to record_finding, which would make it; none for a group of rows
	Revision  int             `json:"revision,omitzero"`
	Withdrawn bool            `json:"withdrawn,omitzero"`
}

// A ledger has the latest revision of each finding. The conversations of a run share one,
// so that they give no number twice and record nothing twice.
type ledger struct {
	mu      sync.Mutex
	entries map[int]*entry // by number
	highest int
	counts  Counts

	takeNumber func(ctx context.Context, highest int) (int, error) // in a run, where reviewers number findings too
}

func newLedger(journals []journal) *ledger {
	l := &ledger{entries: map[int]*entry{}}
	for _, j := range journals {
		for _, e := range j.entries {
			if old := l.entries[e.Finding.Number]; old == nil || old.Revision < e.Revision {
				l.put(e)
			}
		}
	}
	return l
}

func (l *ledger) put(e entry) {
	number := e.Finding.Number
	if old := l.entries[number]; old != nil && !old.Withdrawn {
		l.counts.add(old.Finding.Verdict, Decision{}, -1)
	}
	if !e.Withdrawn {
		l.counts.add(e.Finding.Verdict, Decision{}, +1)
	}
	l.entries[number], l.highest = &e, max(l.highest, number)
}

// enter gives a new finding its number or, if it has one, its revision. If another
// finding already says the same, it returns that one, and false.
func (l *ledger) enter(ctx context.Context, e entry) (_ entry, isNew bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if old := l.entries[e.Finding.Number]; old != nil {
		e.Revision = old.Revision + 1
		l.put(e)
		return e, true, nil
	}
	for _, old := range l.entries {
		if !old.Withdrawn && old.Finding.repeatedBy(&e.Finding) {
			return *old, false, nil
		}
	}
	if e.Finding.Number, err = l.takeNumber(ctx, l.highest); err != nil {
		return e, false, err
	}
	l.put(e)
	return e, true, nil
}

func (f *Finding) repeatedBy(g *Finding) bool {
	figures := func(f *Finding) string {
		if f.Comparison == nil {
			return f.Explanation
		}
		return f.Comparison.Account
	}
	samePlace := f.Evidence.Quote == g.Evidence.Quote && slices.Equal(f.Evidence.Passages, g.Evidence.Passages)
	sameSection := f.Citation.Code == g.Citation.Code && f.Citation.Number == g.Citation.Number
	sameClaim := f.Kind == g.Kind && f.Verdict == g.Verdict && figures(f) == figures(g) && slices.Equal(f.Rows, g.Rows)
	return samePlace && sameSection && sameClaim && f.Evidence.Column == g.Evidence.Column
}

// standing returns the finding with a number, unless it was withdrawn.
func (l *ledger) standing(number int) (entry, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[number]
	if e == nil || e.Withdrawn {
		return entry{}, false
	}
	return *e, true
}

func (l *ledger) tally() Counts {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.counts
}

// findings returns those that stand, by number.
func (l *ledger) findings() []Finding {
	l.mu.Lock()
	defer l.mu.Unlock()
	findings := []Finding{}
	for _, number := range slices.Sorted(maps.Keys(l.entries)) {
		if e := l.entries[number]; !e.Withdrawn {
			findings = append(findings, e.Finding)
		}
	}
	return findings
}

func allFindings(journals []journal) []Finding { return newLedger(journals).findings() }
