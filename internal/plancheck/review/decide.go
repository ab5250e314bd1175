package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	decisionsVersion = 1 // format 2 of a review left its decisions as they were
	maxDecisionBytes = 20_000
)

type decisions struct {
	Version  int             `json:"version"`
	Findings map[int]decided `json:"findings"` // by number
}

type decided struct {
	Decision
	Was Verdict `json:"was"` // the model's, so that counts can be corrected without the journal
}

func (s *Service) decisions(id string) (decisions, error) {
	all := decisions{Version: decisionsVersion, Findings: map[int]decided{}}
	if err := readJSON(s.path(id, decisionsFile), &all); !errors.Is(err, fs.ErrNotExist) {
		return all, err
	}
	return all, nil
}

// Decide stores a reviewer's decision on a finding, in place of any earlier one.
// The zero Decision restores the model's finding. The review may be running.
func (s *Service) Decide(ctx context.Context, id string, number int, d Decision) error {
	if err := d.check(); err != nil {
		return fmt.Errorf("%w: %w", ErrDecision, err)
	}
	m, err := s.manifest(id)
	if err != nil {
		return err
	}
	journals, err := s.journals(ctx, m)
	if err != nil {
		return err
	}
	findings := allFindings(journals)
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.Number == number })
	if i < 0 {
		return fmt.Errorf("finding %d: %w", number, ErrNotFound)
	}

	lock := flock.New(s.path(id, "decisions.lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	all, err := s.decisions(id)
	if err != nil {
		return err
	}
	d.Time = time.Now().UTC()
	if all.Findings[number] = (decided{d, findings[i].Verdict}); d.State == Undecided {
		delete(all.Findings, number)
	}
	return writeJSON(s.path(id, decisionsFile), all)
}

func (d Decision) check() error {
	var edit Assessment
	if d.Edit != nil {
		edit = *d.Edit
	}
	switch {
	case !slices.Contains([]DecisionState{Undecided, Accepted, Edited, Dismissed}, d.State):
		return fmt.Errorf("%q is not accepted, edited or dismissed", d.State)
	case len(d.Note)+len(edit.Explanation)+len(edit.Action) > maxDecisionBytes:
		return fmt.Errorf("its text is longer than %d bytes", maxDecisionBytes)
	case d.Edit == nil && d.State != Edited:
		return nil
	case !edit.Verdict.valid():
		return errors.New("an edit needs a verdict")
	case !slices.Contains([]Severity{"", Major, Minor}, edit.Severity):
		return fmt.Errorf("the severity %q is not major or minor", edit.Severity)
	case strings.TrimSpace(edit.Explanation) == "":
		return errors.New("an edit needs an explanation")
	}
	return nil
}

func (f *Finding) apply(d Decision) {
	if f.Decision = d; d.Edit != nil {
		f.Original, f.Assessment = new(f.Assessment), *d.Edit
	}
}
