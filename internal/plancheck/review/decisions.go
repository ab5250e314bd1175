package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/gofrs/flock"
)

// A Signature says who did something, and when.
type Signature struct {
	By   string    `json:"by,omitzero"` // empty if no name was given
	Time time.Time `json:"time"`
}

func sign(by string) Signature { return Signature{oneLine(by), time.Now().UTC()} }

// decisions is all that reviewers have added to one review.
type decisions struct {
	Version  int                  `json:"version"`
	Findings map[int]decided      `json:"findings"`           // by number
	Comments []Finding            `json:"comments,omitempty"` // the reviewers' own, as first written
	Seen     map[string]Signature `json:"seen,omitempty"`
}

type decided struct {
	Decision
	Was Verdict `json:"was"` // before the decision, so that counts can be corrected without the journal

	// These are the Decision's Cite and Quote, as they were found.
	Citation *Citation `json:"citation,omitzero"`
	Evidence *Evidence `json:"evidence,omitzero"`
}

// version returns the oldest format that holds it all. A release that reads only
// format 1 refuses format 2, and so cannot drop what that added.
func (all decisions) version() int {
	for _, d := range all.Findings {
		if d.Decision != (Decision{State: d.State, Edit: d.Edit, Note: d.Note, Time: d.Time}) {
			return 2
		}
	}
	if len(all.Comments)+len(all.Seen) > 0 {
		return 2
	}
	return 1
}

// correct changes counts of the model's findings into counts after the decisions.
func (all decisions) correct(c *Counts) {
	for _, f := range all.Comments {
		c.add(f.Verdict, Decision{}, +1)
	}
	for _, d := range all.Findings {
		c.add(d.Was, Decision{}, -1)
		c.add(d.Was, d.Decision, +1)
	}
}

func (s *Service) decisions(id string) (decisions, error) {
	all := decisions{Findings: map[int]decided{}, Seen: map[string]Signature{}}
	err := readOptional(s.path(id, decisionsFile), &all)
	if all.Findings == nil || all.Seen == nil {
		return all, errors.Join(err, fmt.Errorf("%s %w: a list in it is null", s.path(id, decisionsFile), errDamaged))
	}
	return all, err
}

// changeDecisions stores what change makes of a review's decisions. The review that
// it is given stands as they do, since no one else can decide in the meantime.
func (s *Service) changeDecisions(ctx context.Context, id string, change func(*Review, *decisions) error) error {
	if _, err := s.manifest(id); err != nil {
		return err
	}
	return withLock(ctx, s.path(id, decisionsLock), func() error {
		r, err := s.Load(ctx, id)
		if err != nil {
			return err
		}
		all, err := s.decisions(id)
		if err != nil {
			return err
		}
		if err := change(r, &all); err != nil {
			return err
		}
		all.Version = all.version()
		return writeJSON(s.path(id, decisionsFile), all)
	})
}

const decisionsLock = "decisions.lock"

// withLock calls do while it holds the lock that a file stands for.
func withLock(ctx context.Context, path string, do func() error) error {
	lock := flock.New(path)
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	return do()
}

// readOptional is readJSON for a file that need not exist.
func readOptional(path string, v any) error {
	if err := readJSON(path, v); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
