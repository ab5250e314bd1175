package eval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
)

const reportVersion = 1

// A Report holds every trial of an evaluation, and what follows from them. Saved
// as JSON, it can be read again with [ReadReport].
type Report struct {
	Version int       `json:"version"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Runs    int       `json:"runs"`             // planned for each case
	Stopped string    `json:"stopped,omitzero"` // why it ended early, if it did

	Comparison *Comparison `json:"comparison,omitzero"` // if there are two sets
	Sets       []Set       `json:"sets"`                // one for each variant
	Cases      []CaseInfo  `json:"cases"`
}

// A Set is the results of one variant.
type Set struct {
	Name    string             `json:"name,omitzero"`
	Model   string             `json:"model"`
	Summary Summary            `json:"summary"`
	Usage   tenon.Usage        `json:"usage"` // including trials that were cut off
	Tools   []tenon.Definition `json:"tools,omitempty"`
	Trials  []Trial            `json:"trials"`
}

// A Trial is one run of one case.
type Trial struct {
	Case    string      `json:"case"`
	Run     int         `json:"run"` // from 1
	Outcome Outcome     `json:"outcome"`
	Detail  string      `json:"detail,omitzero"` // what was wrong
	Calls   []CallInfo  `json:"calls,omitempty"`
	Text    string      `json:"text,omitzero"` // the start of the last reply
	Usage   tenon.Usage `json:"usage"`
	Seconds float64     `json:"seconds"`
}

// CaseInfo is what a report keeps of a [Case].
type CaseInfo struct {
	Name    string     `json:"name"`
	Prompt  string     `json:"prompt"`
	Calls   []CallInfo `json:"calls,omitempty"`
	Ordered bool       `json:"ordered,omitzero"`
}

// CallInfo spells a call. Args is the JSON that the model wrote or, for an expected
// call, a description of what matches.
type CallInfo struct {
	Tool string `json:"tool"`
	Args string `json:"args"`
}

// String spells c as a function call.
func (c CallInfo) String() string { return c.Tool + "(" + c.Args + ")" }

// A Summary scores a [Set]. Trials that met an [APIFailure] are only counted in Outcomes.
type Summary struct {
	// Accuracy is the mean over the cases of the share of their trials that passed.
	// Low and High bound its 95% confidence interval.
	Accuracy float64 `json:"accuracy"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`

	Cases  int `json:"cases"`  // that have a scored trial
	Always int `json:"always"` // cases that passed every time
	Never  int `json:"never"`

	Outcomes  map[Outcome]int `json:"outcomes"`            // trials of each
	Confusion []Confusion     `json:"confusion,omitempty"` // most frequent first
}

// A Confusion is a cell of the confusion matrix: how often one tool was called
// where another, or the same, was expected. An empty name means no call.
type Confusion struct {
	Expected string `json:"expected"`
	Called   string `json:"called"`
	Count    int    `json:"count"`
}

// A Comparison sets the second [Set] against the first, on the cases that both scored.
type Comparison struct {
	Cases      int     `json:"cases"`
	Better     int     `json:"better"` // cases that the second passed more often
	Worse      int     `json:"worse"`
	Difference float64 `json:"difference"` // in accuracy

	// P is the chance of a difference at least as large, either way, if the variants
	// were equally good: an exact paired permutation test over the cases.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"` // P is below 0.05
}

// ReadReport reads a report that was saved as JSON, and works out its summaries
// again from its trials.
func ReadReport(path string) (*Report, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// A model can write U+FFFD, which in any other file would be a sign of damage.
	text, err := textfile.Decode(bytes.ReplaceAll(data, []byte("\ufffd"), []byte(`\ufffd`)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var r Report
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return nil, fmt.Errorf("%s is not the JSON of a report: %w", path, err)
	}
	if r.Version != reportVersion || len(r.Sets) < 1 || len(r.Sets) > 2 || r.Runs < 1 || r.Runs > maxRuns {
		return nil, fmt.Errorf("%s is not a report of version %d", path, reportVersion)
	}
	r.summarize()
	return &r, nil
}

// Check makes a report a gate. It returns an error if the accuracy of the last set
// is below threshold, a share from 0 to 1. So that an outage cannot pass, it returns
// one that matches [ErrIncomplete] if trials are missing or a case was never scored.
func (r *Report) Check(threshold float64) error {
	s := r.Sets[len(r.Sets)-1].Summary
	switch {
	case !(threshold >= 0 && threshold <= 1):
		return errors.New("the threshold must be from 0 to 1, such as 0.9")
	case r.shortfall() != "":
		return fmt.Errorf("%w: %s", ErrIncomplete, r.shortfall())
	case s.Accuracy < threshold-1e-9: // a mean of fractions is not exact
		return fmt.Errorf("the accuracy, %s, is below the threshold of %s", percent(s.Accuracy), percent(threshold))
	}
	return nil
}

// shortfall says what an incomplete report lacks.
func (r *Report) shortfall() string {
	done, unscored := 0, 0
	for _, s := range r.Sets {
		done, unscored = done+len(s.Trials), max(unscored, len(r.Cases)-s.Summary.Cases)
	}
	if planned := len(r.Sets) * len(r.Cases) * r.Runs; done < planned || r.Stopped != "" {
		return fmt.Sprintf("%d of %d trials finished; %s", done, planned, cmp.Or(r.Stopped, "it was still running"))
	}
	if unscored > 0 {
		return "the API failed on every run of " + count(unscored, "case")
	}
	return ""
}

// A tally is the trials of one case in one set.
type tally struct {
	Trials         []Trial
	Passed, Scored int
}

func (t tally) rate() float64 { return float64(t.Passed) / float64(t.Scored) }

func (s *Set) tallies() map[string]tally {
	byCase := map[string]tally{}
	for _, trial := range s.Trials {
		t := byCase[trial.Case]
		t.Trials = append(t.Trials, trial)
		if trial.Outcome != APIFailure {
			t.Scored++
		}
		if trial.Outcome == Pass {
			t.Passed++
		}
		byCase[trial.Case] = t
	}
	return byCase
}

func (r *Report) summarize() {
	position := map[string]int{}
	for i, c := range r.Cases {
		position[c.Name] = i
	}
	for i := range r.Sets {
		s := &r.Sets[i]
		slices.SortFunc(s.Trials, func(a, b Trial) int { return cmp.Or(position[a.Case]-position[b.Case], a.Run-b.Run) })
		s.Summary = summarize(r.Cases, s.tallies())
	}
	if r.Comparison = nil; len(r.Sets) == 2 {
		r.Comparison = compare(r.Cases, r.Sets[0].tallies(), r.Sets[1].tallies(), r.Runs)
	}
}

func summarize(cases []CaseInfo, tallies map[string]tally) Summary {
	s := Summary{Outcomes: map[Outcome]int{}}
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
		s.Confusion = append(s.Confusion, Confusion{pair[0], pair[1], n})
	}
	slices.SortFunc(s.Confusion, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Called, b.Called))
	})
	return s
}

// choices pairs each expected tool with the one that was called in its place.
func choices(c CaseInfo, t Trial) (pairs [][2]string) {
	if t.Outcome == APIFailure || t.Outcome == UnusableReply {
		return nil
	}
	if len(c.Calls)+len(t.Calls) == 0 {
		return [][2]string{{}}
	}
	both, lacking, surplus := intersect(toolNames(c.Calls), toolNames(t.Calls))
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
	if t.Outcome == MissingCall { // any other fault ends a trial before the model has finished
		for _, name := range lacking {
			pairs = append(pairs, [2]string{0: name})
		}
	}
	return pairs
}

func toolNames(calls []CallInfo) (names []string) {
	for _, c := range calls {
		names = append(names, c.Tool)
	}
	return names
}
