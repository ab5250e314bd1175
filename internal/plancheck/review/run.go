package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon/internal/plancheck/agents"
)

// RunOptions say how to reach the model, and bound a run. Every field can be zero.
type RunOptions struct {
	Client agents.Client // the default reads the environment
	Limits Limits        // those that are not zero replace the review's, for later runs too

	Settings Settings // those that Client was made from

	// Unattended says that nobody asked for this run, which can then lower the
	// review's dollar limit but not raise it.
	Unattended bool

	// OnEvent is called for one event at a time, though parts run side by side. By then
	// [Service.Load] shows what the event reports.
	OnEvent func(Event)
}

// An EventKind says what an [Event] reports.
type EventKind string

// The kinds of event.
const (
	EventPart    EventKind = "part"     // Part begins or resumes
	EventReply   EventKind = "reply"    // the model has replied, with Text if it wrote any
	EventStep    EventKind = "step"     // Step has finished
	EventRetry   EventKind = "retry"    // the model is asked again; Text says why, and when
	EventWait    EventKind = "wait"     // Part still waits for the model, every few seconds; Text says how long
	EventPartEnd EventKind = "part_end" // Part has its status
)

// An Event is something that happened in a run.
type Event struct {
	Kind    EventKind
	Summary Summary // so far, with counts before any decision
	Part    Part
	Step    *Step
	Text    string
	Waited  time.Duration // with EventWait: since the request was sent, or negative until it is
}

var (
	errCancelled = errors.New("the review was cancelled")
	errBlank     = errors.New("the model's reply was blank")
)

// Cancel stops a review that this Service is running, and reports whether there
// was one. The review is left [Cancelled].
func (s *Service) Cancel(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	cancel := s.cancels[id]
	if cancel != nil {
		cancel(errCancelled)
	}
	return cancel != nil
}

// Run does the passes and parts that are not complete, each from where its journal
// stands. No recorded reply is asked for again.
//
// A part that fails by itself is marked [Incomplete], and the run goes on with no
// error. An error means that it could not go on: the model is out of reach, the
// dollar limit is spent, one of its codes was removed or replaced, it was cancelled,
// or ctx ended, which leaves it [Pending].
func (s *Service) Run(ctx context.Context, id string, opts RunOptions) error {
	if _, err := s.manifest(id); err != nil {
		return err
	}
	lock := flock.New(s.path(id, runLock))
	defer lock.Close()
	// Someone who is only reading the status holds the lock for a moment.
	brief, stop := context.WithTimeout(ctx, time.Second)
	defer stop()
	if _, err := lock.TryLockContext(brief, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return cmp.Or(ctx.Err(), ErrRunning)
	} else if err != nil {
		return err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.mu.Lock()
	s.cancels[id] = cancel
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.cancels, id)
	}()

	m, err := s.manifest(id) // again, now that no one else can write it
	if err != nil || m.Status == Complete && m.Version > 1 {
		return err
	}
	st, err := s.read(context.WithoutCancel(ctx), m) // a cancellation is recorded below
	if err != nil || m.Status == Complete {          // an upgrade may find that it is not
		return err
	}
	m.Limits = m.Limits.under(opts)
	if err := m.Limits.check(m.Model); err != nil {
		return err
	}
	if st.upgraded {
		if err := s.keepUpgrade(st); err != nil {
			return err
		}
	}
	r := s.newRun(st, opts)
	m.Status, m.Problems = Running, map[int]string{}
	if err = r.save(); err == nil {
		err = r.allStages(ctx)
	}
	m.tally(r.journals)
	switch {
	case m.PartsDone == m.PartsTotal && m.PassesDone == len(m.Passes):
		m.Status, err = Complete, nil
	case errors.Is(context.Cause(ctx), errCancelled):
		m.Status, err = Cancelled, fmt.Errorf("%w: %w", errCancelled, context.Canceled)
	case ctx.Err() != nil:
		m.Status, err = Pending, ctx.Err()
	default:
		m.Status = Incomplete
	}
	return cmp.Or(r.save(), err)
}
