package review

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A run is one call of [Service.Run].
type run struct {
	*Service
	opts       RunOptions
	submission *submission
	ledger     *ledger
	carried    *carried // nil in a first round
	system     string   // the instructions that all its conversations share

	// Conversations run side by side, and hold mu to use these and to emit an event. They
	// read without it those of the manifest's fields that a run never changes.
	mu       sync.Mutex
	m        *manifest
	journals []journal
	stopped  error // why no further conversation may begin
}

func (s *Service) newRun(st state, opts RunOptions) *run {
	st.manifest.tally(st.journals)
	l := newLedger(st.journals)
	l.takeNumber = func(ctx context.Context, highest int) (int, error) { return s.takeNumber(ctx, st.manifest.ID, highest) }
	return &run{Service: s, opts: opts, m: st.manifest, journals: st.journals, submission: newSubmission(st.doc), ledger: l, carried: carriedIn(st.journals)}
}

func (r *run) save() error { return writeJSON(r.path(r.m.ID, manifestFile), r.m) }

func (r *run) emit(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opts.OnEvent != nil {
		e.Summary = r.m.Summary
		r.opts.OnEvent(e)
	}
}

// update changes the manifest, and saves it.
func (r *run) update(change func()) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	return r.save()
}

func (r *run) allStages(ctx context.Context) error {
	if err := checkEditions(ctx, r.library, r.m.Codes); err == nil { // or else the next task says why it cannot run
		if r.system, err = r.systemPrompt(ctx); err != nil {
			return err
		}
	}
	tasks := r.m.tasks()
	for _, stage := range r.m.stages() {
		// What the stages before found is fixed now, so a prompt does not depend on timing.
		known := r.knowledge()
		var group errgroup.Group
		group.SetLimit(r.m.parallel())
		for _, i := range stage {
			// A part with nothing to check is done once the facts are, which may add to it.
			hasWork := tasks[i].Pass != "" || known.toCheck[tasks[i].Number] != nil
			if hasWork && !r.journals[i].done {
				group.Go(func() error { return r.task(ctx, i, tasks[i], known) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// knowledge returns what the stages so far have found. No task may be running.
func (r *run) knowledge() knowledge {
	r.m.settleIdle(r.journals)
	r.m.tally(r.journals)
	known := knowledge{r.m.facts(r.journals), r.ledger.findings(), map[int][]report.Passage{}}
	for _, part := range r.m.tasks()[:r.m.PartsTotal] {
		for _, i := range r.m.toCheck(part, r.journals) {
			known.toCheck[part.Number] = append(known.toCheck[part.Number], r.submission.doc.Passages[i])
		}
	}
	return known
}

// task runs the task with an index, unless the run has stopped. If it stops the run, the
// tasks that have begun go on: their replies are being paid for.
func (r *run) task(ctx context.Context, i int, part Part, known knowledge) error {
	r.mu.Lock()
	stopped := r.stopped
	r.mu.Unlock()
	if stopped != nil || ctx.Err() != nil {
		return ctx.Err()
	}

	r.emit(Event{Kind: EventPart, Part: part})
	err := r.converse(ctx, i, part, known)
	if errors.Is(err, errBlank) {
		r.emit(Event{Kind: EventRetry, Part: part, Text: err.Error()})
		err = r.converse(ctx, i, part, known)
	}
	if err != nil && ctx.Err() != nil {
		return err
	}
	part.Status = Complete
	if err != nil {
		part.Status, part.Problem = Incomplete, problem(err)
	}
	if err != nil && !isLocal(err) {
		stopped = stopError{err}
	}
	unsaved := r.update(func() {
		if err == nil {
			r.m.countDone(i)
		} else {
			r.m.Problems[i+1] = part.Problem
		}
		r.stopped = errors.Join(r.stopped, stopped)
	})
	if unsaved != nil {
		return unsaved
	}
	r.emit(Event{Kind: EventPartEnd, Part: part})
	return stopped
}

// isLocal reports whether the next part may succeed after err stopped this one.
func isLocal(err error) bool {
	_, limit := errors.AsType[*tenon.LimitError](err)
	_, reply := errors.AsType[*tenon.ReplyError](err)
	return limit || reply || errors.Is(err, tenon.ErrHistory) || errors.Is(err, errPageImage) || errors.Is(err, errBlank)
}
