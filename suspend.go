package tenon

import (
	"context"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// Suspend returns an error with which a handler leaves its call without a result for now.
// The call comes back in [Result.Pending], and the run ends with [ErrPending], unless the
// tool is in the [Background]. Later, from any process, [Conversation.Answer] gives the
// result, or [Conversation.WakeCall] has the handler run again. The [Scope] has the ids for that.
//
// The note says how the work stands, for people and for the model. A handler that is woken
// finds it in its scope's Call.Progress, so it can also name a job.
func Suspend(note string) error { return &suspension{note: note} }

type suspension struct {
	note   string
	nested []*journal.Call // that a sub-agent waits for
}

func (s *suspension) Error() string { return "the call is suspended: " + s.note }

// WakeCall has the handler of a suspended call run again, at the next step.
func (c *Conversation) WakeCall(ctx context.Context, callID string) error {
	return c.inputOn(ctx, callID, true, func(c *Conversation, id string) ([]*journal.Record, error) {
		return c.journal.Wake(id, "")
	})
}

// Progress records a note on a call that has no result yet, from any process. It reaches
// listeners as an [EventProgress]. The model is told the last one if a message is posted
// while the call is suspended. A note is cut at 4 KB.
func (c *Conversation) Progress(ctx context.Context, callID, note string) error {
	return c.inputOn(ctx, callID, false, func(c *Conversation, id string) ([]*journal.Record, error) {
		return c.journal.Progress(id, note)
	})
}

// Progress is [Conversation.Progress] for the handler that was given ctx. It does not wait.
// Of notes that come faster than four a second, only the latest is recorded.
func Progress(ctx context.Context, note string) {
	if s := scopeOf(ctx); s != nil && s.job != nil {
		s.job.note.Store(&note)
		select {
		case s.job.noted <- struct{}{}:
		default: // the driver has been told already
		}
	}
}

// notesEvery is the least time between two commits of a batch's progress.
const notesEvery = 250 * time.Millisecond

// recordNotes records and reports the latest note of each job.
func (r *run) recordNotes(jobs []*job) {
	c := r.conv
	var records []*journal.Record
	for _, j := range jobs {
		if note := j.note.Swap(nil); note != nil {
			more, _ := c.journal.Progress(j.plan.ID, *note) // a call that is settled needs none
			records = append(records, more...)
		}
	}
	if err := r.settle(records...); err != nil { // the results will meet the same fault
		c.agent.log.WarnContext(r.ctx, "progress not recorded", "conversation", c.id, "error", err)
	}
}
