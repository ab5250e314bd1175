package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
)

// A Report is the result of an evaluation. Its JSON has every trial, and
// [ReadReport] reads that again.
type Report struct{ results results }

// A Score says how well one variant did.
type Score struct {
	Variant string // its name, in a comparison

	// Accuracy is the mean over the cases of the share of their trials that passed.
	// Low and High bound its 95% confidence interval. A trial in which the API
	// failed is not scored.
	Accuracy, Low, High float64

	Failed []string // the cases that failed at least once
	Usage  tenon.Usage
}

// A Comparison sets the second variant against the first, on the cases that both scored.
type Comparison struct {
	Cases      int     `json:"cases"`
	Better     int     `json:"better"` // cases that the second passed more often
	Worse      int     `json:"worse"`
	Difference float64 `json:"difference"` // in accuracy

	// P is the chance of a difference at least as large, either way, if the variants
	// were equally good: an exact paired permutation test over the cases.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"` // P is below 0.05

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// Scores returns one score after [Run], and two after [Compare].
func (r *Report) Scores() (scores []Score) {
	for _, v := range r.results.Variants {
		score := Score{Variant: v.Name, Accuracy: v.Summary.Accuracy, Low: v.Summary.Low, High: v.Summary.High, Usage: v.Usage}
		tallies := v.tallies()
		for _, c := range r.results.Cases {
			if t := tallies[c.Name]; t.Passed < t.Scored {
				score.Failed = append(score.Failed, c.Name)
			}
		}
		scores = append(scores, score)
	}
	return scores
}

// Comparison returns nil unless the report is of [Compare].
func (r *Report) Comparison() *Comparison {
	if r.results.Comparison == nil {
		return nil
	}
	return new(*r.results.Comparison)
}

// Check makes a report a gate. It returns an error if the accuracy of the last variant
// is below threshold, a share from 0 to 1. So that an outage cannot pass, it returns
// one that matches [ErrIncomplete] if trials are missing or a case was never scored.
func (r *Report) Check(threshold float64) error {
	switch scores, missing := r.Scores(), r.results.shortfall(); {
	case !(threshold >= 0 && threshold <= 1):
		return errors.New("eval: the threshold must be from 0 to 1, such as 0.9")
	case len(scores) == 0:
		return fmt.Errorf("%w: the report is empty", ErrIncomplete)
	case missing != "":
		return fmt.Errorf("%w: %s", ErrIncomplete, missing)
	case scores[len(scores)-1].Accuracy < threshold-1e-9: // a mean of fractions is not exact
		return fmt.Errorf("eval: the accuracy, %s, is below the threshold of %s", percent(scores[len(scores)-1].Accuracy), percent(threshold))
	}
	return nil
}

// WriteText writes the report for a terminal, with the most frequent confusions
// and the worst cases.
func (r *Report) WriteText(w io.Writer) error { return r.results.writeText(w) }

// WriteHTML writes the report as one page, which has no script and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error { return r.results.writeHTML(w) }

// MarshalJSON returns the report as "tenon eval --out" saves it.
func (r *Report) MarshalJSON() ([]byte, error) { return json.Marshal(r.results) }

const maxReportBytes = 256 << 20

// ReadReport reads a report that was saved as JSON, and works out its scores again
// from its trials.
func ReadReport(path string) (*Report, error) {
	data, err := textfile.ReadBytes(path, maxReportBytes)
	if err != nil {
		return nil, fmt.Errorf("eval: %w", err)
	}
	// A model can write U+FFFD, which in any other file would be a sign of damage.
	text, err := textfile.Decode(bytes.ReplaceAll(data, []byte("\ufffd"), []byte(`\ufffd`)))
	if err != nil {
		return nil, fmt.Errorf("eval: %s: %w", path, err)
	}
	var r results
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return nil, fmt.Errorf("eval: %s is not the JSON of a report: %w", path, err)
	}
	if r.Version != reportVersion || len(r.Variants) < 1 || len(r.Variants) > 2 || r.TrialsPerCase < 1 || r.TrialsPerCase > maxTrials {
		return nil, fmt.Errorf("eval: %s is not a report of version %d", path, reportVersion)
	}
	return r.report(), nil
}
