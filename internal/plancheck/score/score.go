// Package score measures a model on invented reports with planted defects and
// traps. The reports are for the built-in digest, and their answers are model-labelled.
package score

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

//go:embed cases
var files embed.FS

// A Case is a report and what a good review finds in it.
type Case struct {
	Name    string // its report is Markdown
	Report  []byte
	Answers []Answer
}

// An Answer is one finding of a good review. It is a planted defect unless it complies.
type Answer struct {
	Quote   string         `json:"quote"`
	Section string         `json:"section"`
	Verdict review.Verdict `json:"verdict"`
	Check   []string       `json:"check,omitempty"` // the value, the relation and the limits
	Trap    string         `json:"trap,omitzero"`   // what makes it easy to get wrong
}

// Cases returns the built-in cases, by name.
func Cases() ([]Case, error) {
	reports, err := fs.Glob(files, "cases/*.md")
	if err != nil {
		return nil, err
	}
	cases := make([]Case, len(reports))
	for i, file := range reports {
		c, stem := &cases[i], strings.TrimSuffix(file, ".md")
		c.Name = path.Base(stem)
		if c.Report, err = files.ReadFile(file); err != nil {
			return nil, err
		}
		answers, err := files.ReadFile(stem + ".json")
		if err == nil {
			err = json.Unmarshal(answers, c)
		}
		if err != nil {
			return nil, fmt.Errorf("the answers to %s: %w", c.Name, err)
		}
	}
	return cases, nil
}

// A Tally counts defects and traps, in one review or several.
type Tally struct {
	Planted     int `json:"planted"`  // defects in the answers
	Reported    int `json:"reported"` // findings other than "complies"
	Found       int `json:"found"`    // planted defects with the right section and verdict
	Traps       int `json:"traps"`
	TrapsPassed int `json:"traps_passed"` // with the right verdict and no other
}

// Add adds u to t.
func (t *Tally) Add(u Tally) {
	*t = Tally{t.Planted + u.Planted, t.Reported + u.Reported, t.Found + u.Found, t.Traps + u.Traps, t.TrapsPassed + u.TrapsPassed}
}

// Precision returns the share of reported defects that were planted, or nil if none was reported.
func (t Tally) Precision() *float64 { return share(t.Found, t.Reported) }

// Recall returns the share of planted defects that were found, or nil if none was planted.
func (t Tally) Recall() *float64 { return share(t.Found, t.Planted) }

func share(n, of int) *float64 {
	if of == 0 {
		return nil
	}
	return new(float64(n) / float64(of))
}

// Grade compares a review of the case's report with its answers, and says what
// the model got wrong. One finding earns at most one answer, and the reverse.
func (c Case) Grade(r *review.Review) (t Tally, mistakes []string, err error) {
	credited := make([]bool, len(r.Findings))
	for _, a := range c.Answers {
		at, err := r.Document.Find(a.Quote, 0)
		if err != nil {
			return Tally{}, nil, fmt.Errorf("%s: the answer %q: %w", c.Name, a.Quote, err)
		}
		var right, wrong bool
		for i, f := range r.Findings {
			switch {
			case f.Evidence.End <= at.Start || at.End <= f.Evidence.Start || f.Citation.Number != a.Section && !citesWithin(f.Citation, a.Section):
			case f.Verdict != a.Verdict:
				wrong = true
			case !right && !credited[i]:
				right, credited[i] = true, true
			}
		}
		defect, trap := a.Verdict != review.Complies, a.Trap != ""
		t.Add(Tally{Planted: one(defect), Found: one(defect && right), Traps: one(trap), TrapsPassed: one(trap && right && !wrong)})
		if !right && (defect || trap) {
			mistakes = append(mistakes, fmt.Sprintf("missed: %s, § %s: %s", a.Verdict.Label(), a.Section, a.Quote))
		}
	}
	for i, f := range r.Findings {
		if f.Verdict == review.Complies {
			continue
		}
		if t.Reported++; !credited[i] {
			mistakes = append(mistakes, fmt.Sprintf("not in the answers: %s, § %s: %s", f.Verdict.Label(), f.Citation.Number, f.Evidence.Quote))
		}
	}
	return t, mistakes, nil
}

// citesWithin reports whether c cites a section that contains the given one, and quotes from that one.
func citesWithin(c review.Citation, section string) bool {
	before, _, quoted := strings.Cut(c.Text, c.Quote)
	_, since, inside := strings.Cut("\n"+before, "\n"+section+" ")
	return quoted && inside && !strings.Contains(since, "\n"+c.Number)
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
