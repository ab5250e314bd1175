package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/gofrs/flock"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// RunOptions say how to reach the model, and bound a run. Every field can be zero.
type RunOptions struct {
	Client *anthropic.Client // the default reads the environment
	Limits Limits            // those that are not zero replace the review's, for later runs too

	// Unattended says that nobody asked for this run, which can then lower the
	// review's dollar limit but not raise it.
	Unattended bool

	// OnEvent is called from Run's goroutine. By then [Service.Load] shows what
	// the event reports.
	OnEvent func(Event)
}

// An EventKind says what an [Event] reports.
type EventKind string

// The kinds of event.
const (
	EventPart    EventKind = "part"     // Part begins or resumes
	EventReply   EventKind = "reply"    // the model has replied, with Text if it wrote any
	EventStep    EventKind = "step"     // Step has finished, and Finding is set if it recorded one
	EventRetry   EventKind = "retry"    // the model is asked again; Text says why
	EventPartEnd EventKind = "part_end" // Part has its status
)

// An Event is something that happened in a run.
type Event struct {
	Kind    EventKind
	Summary Summary // so far, with counts before any decision
	Part    Part
	Step    *Step
	Finding *Finding
	Text    string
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

// Run reviews the parts that are not complete, in order, each from where its
// journal stands. No recorded reply is asked for again.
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
	r := &run{Service: s, opts: opts, m: m, doc: st.doc}
	m.Status, m.Problems = Running, map[int]string{}
	if err = r.save(); err == nil {
		err = r.allParts(ctx, st.journals)
	}
	switch {
	case m.PartsDone == m.PartsTotal:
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

// A run is one call of [Service.Run].
type run struct {
	*Service
	opts RunOptions
	m    *manifest

	doc        *report.Document
	convention quantity.Convention
	numbered   int // the highest number that a finding has
}

func (r *run) save() error { return writeJSON(r.path(r.m.ID, manifestFile), r.m) }

func (r *run) emit(e Event) {
	if r.opts.OnEvent != nil {
		e.Summary = r.m.Summary
		r.opts.OnEvent(e)
	}
}

func (r *run) allParts(ctx context.Context, journals []journal) error {
	r.convention = convention(r.doc.Text)
	r.m.tally(journals)
	for _, f := range allFindings(journals) {
		r.numbered = f.Number
	}

	for i, part := range r.m.parts(r.doc) {
		if journals[i].done {
			continue
		}
		state := Part{Number: part.Number, Place: place(part), Status: Pending}
		r.emit(Event{Kind: EventPart, Part: state})
		err := r.onePart(ctx, part, state, journals)
		if errors.Is(err, errBlank) {
			r.emit(Event{Kind: EventRetry, Part: state, Text: err.Error()})
			err = r.onePart(ctx, part, state, journals)
		}
		switch {
		case err == nil:
			state.Status = Complete
			r.m.PartsDone++
		case ctx.Err() != nil:
			return err
		default:
			state.Status, state.Problem = Incomplete, problem(err)
			r.m.Problems[part.Number] = state.Problem
		}
		if err := r.save(); err != nil {
			return err
		}
		if r.emit(Event{Kind: EventPartEnd, Part: state}); err != nil && !isLocal(err) {
			return stopError{err}
		}
	}
	return nil
}

func (r *run) onePart(ctx context.Context, part report.Part, state Part, journals []journal) error {
	if err := checkEditions(ctx, r.library, r.m.Codes); err != nil {
		return err
	}
	j := &journals[part.Number-1]
	conv, err := r.conversation(ctx, part, j.begun)
	if err != nil {
		return err
	}
	j.begun = true
	count := func() {
		j.usage = conv.Result().Total
		r.m.Usage = usageOf(journals)
	}
	for e, err := range conv.Stream(ctx) {
		switch e.Kind {
		case tenon.EventReply:
			count()
			r.emit(Event{Kind: EventReply, Part: state, Text: e.Text})
		case tenon.EventDiscard:
			r.emit(Event{Kind: EventRetry, Part: state, Text: e.Text})
		case tenon.EventResult:
			f := dataOf(*e.Call, RecordTool).Finding
			if f != nil {
				r.numbered = f.Number
				r.m.Counts.add(f.Verdict, Decision{}, 1)
				if err := r.save(); err != nil {
					return err
				}
			}
			r.emit(Event{Kind: EventStep, Part: state, Step: new(describe(part.Number, *e.Call)), Finding: f})
			if e.Call.Result.IsError { // as every search and lookup is, once a code has changed
				if err := checkEditions(ctx, r.library, r.m.Codes); err != nil {
					return err
				}
			}
		case tenon.EventEnd:
			count()
			if limit, ok := errors.AsType[*tenon.LimitError](err); ok && limit.Limit == "Dollars" {
				return ErrCost
			}
			if err == nil && isBlank(conv.Result()) {
				return errBlank
			}
			return err
		}
	}
	return nil
}

// isLocal reports whether the next part may succeed after err stopped this one.
func isLocal(err error) bool {
	_, limit := errors.AsType[*tenon.LimitError](err)
	_, reply := errors.AsType[*tenon.ReplyError](err)
	return limit || reply || errors.Is(err, tenon.ErrHistory) || errors.Is(err, errPageImage) || errors.Is(err, errBlank)
}
