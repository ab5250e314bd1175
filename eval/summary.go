package eval

import (
	"cmp"
	"fmt"
	"slices"
)

// shortfall says what an incomplete report lacks.
func (r *results) shortfall() string {
	done, unscored := 0, 0
	for _, s := range r.Variants {
		done, unscored = done+len(s.Trials), max(unscored, len(r.Cases)-s.Summary.Cases)
	}
	if planned := len(r.Variants) * len(r.Cases) * r.TrialsPerCase; done < planned || r.Stopped != "" {
		return fmt.Sprintf("%d of %d trials finished; %s", done, planned, cmp.Or(r.Stopped, "it was still running"))
	}
	if unscored > 0 {
		return "the API failed on every trial of " + count(unscored, "case")
	}
	return ""
}

// A tally is the trials of one case with one variant.
type tally struct {
	Trials         []trial
	Passed, Scored int
}

func (t tally) rate() float64 { return float64(t.Passed) / float64(t.Scored) }

func (s *variantResults) tallies() map[string]tally {
	byCase := map[string]tally{}
	for _, trial := range s.Trials {
		t := byCase[trial.Case]
		t.Trials = append(t.Trials, trial)
		if trial.Outcome != apiFailure {
			t.Scored++
		}
		if trial.Outcome == pass {
			t.Passed++
		}
		byCase[trial.Case] = t
	}
	return byCase
}

// report returns a copy of r with its trials in order and its sums worked out.
func (r *results) report() *Report {
	c := *r
	c.Variants = slices.Clone(r.Variants)
	for i := range c.Variants {
		c.Variants[i].Trials = append([]trial{}, c.Variants[i].Trials...)
	}
	c.summarize()
	return &Report{c}
}

func (r *results) summarize() {
	position := map[string]int{}
	for i, c := range r.Cases {
		position[c.Name] = i
	}
	for i := range r.Variants {
		s := &r.Variants[i]
		slices.SortFunc(s.Trials, func(a, b trial) int { return cmp.Or(position[a.Case]-position[b.Case], a.Number-b.Number) })
		s.Summary = summarize(r.Cases, s.tallies())
	}
	if r.Comparison = nil; len(r.Variants) == 2 {
		r.Comparison = compare(r.Cases, r.Variants[0].tallies(), r.Variants[1].tallies(), r.TrialsPerCase)
	}
}

func summarize(cases []caseRecord, tallies map[string]tally) summary {
	s := summary{Outcomes: map[outcome]int{}}
	cells := map[[2]string]int{}
	for _, c := range cases {
		t := tallies[c.Name]
		for _, trial := range t.Trials {
			s.Outcomes[trial.Outcome]++
			for _, pair := range choices(c, trial) {
				cells[pair]++
			}
		}
		if t.Scored == 0 {
			continue
		}
		s.Cases++
		s.Accuracy += t.rate()
		switch t.Passed {
		case t.Scored:
			s.Always++
		case 0:
			s.Never++
		}
	}
	s.Accuracy /= float64(max(s.Cases, 1))
	s.Low, s.High = wilson(s.Accuracy, s.Cases)
	for pair, n := range cells {
		s.Confusion = append(s.Confusion, confusion{pair[0], pair[1], n})
	}
	slices.SortFunc(s.Confusion, func(a, b confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Called, b.Called))
	})
	return s
}

// choices pairs each expected tool with the one that was called in its place.
func choices(c caseRecord, t trial) (pairs [][2]string) {
	if t.Outcome == apiFailure || t.Outcome == unusableReply {
		return nil
	}
	if len(c.Calls)+len(t.Calls) == 0 {
		return [][2]string{{}}
	}
	var wanted, called []string
	for _, call := range c.Calls {
		wanted = append(wanted, call.Tool)
	}
	for _, call := range t.Calls {
		called = append(called, call.Tool)
	}
	both, lacking, surplus := intersect(wanted, called)
	for _, name := range both {
		pairs = append(pairs, [2]string{name, name})
	}
	for _, name := range surplus {
		pair := [2]string{1: name}
		if len(lacking) > 0 {
			pair[0], lacking = lacking[0], lacking[1:]
		}
		pairs = append(pairs, pair)
	}
	if t.Outcome == missingCall { // any other fault ends a trial before the model has finished
		for _, name := range lacking {
			pairs = append(pairs, [2]string{0: name})
		}
	}
	return pairs
}
