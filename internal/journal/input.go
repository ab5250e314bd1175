package journal

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/media"
)

// These are the errors of the same names in package tenon, which documents them.
var (
	ErrPending  = errors.New("tenon: calls are waiting for an approval or an answer")
	ErrConflict = errors.New("tenon: conflict with another writer")
	ErrNotFound = errors.New("tenon: not found")
)

// Message returns the records of a user's message, and before it a result for each
// call that has none. The caller must have ruled out [WaitForCall]. If schema is not
// nil, the answer must match it.
func (j *Journal) Message(blocks []content.Block, schema []byte, room Room) ([]*Record, error) {
	if err := media.Check(blocks); err != nil {
		return nil, fmt.Errorf("tenon: %w", err)
	}
	if hasMedia(blocks) {
		if err := room.Media().Admit(j.load(), media.Load{}, media.Measure(blocks)); err != nil {
			return nil, fmt.Errorf("tenon: %w", err)
		}
	}
	r := &Record{Kind: KindUser, Content: content.Encode(blocks...), Schema: schema}
	if r.Content == nil {
		return nil, errors.New("tenon: the message is empty")
	}
	return append(j.closeCalls("the user sent a new message first"), r), nil
}

func (j *Journal) fitsUser(r *Record) bool { return r.Content != nil && j.History.Batch() == nil }

func (j *Journal) applyUser(r *Record) {
	if r.Correction {
		j.Run.corrections++
	} else {
		j.Run = Run{Schema: r.Schema, firstCall: len(j.finished)}
	}
	j.History.postponed = append(j.History.postponed, newMessage(r))
	j.History.partial = nil
}

// mayHaveRun reports whether an unfinished call may have been run, here or by the application.
func (c *Call) mayHaveRun() bool { return c.Start != nil || c.Status == Handed }

// closeCalls returns a result for each call that has none.
func (j *Journal) closeCalls(why string) []*Record {
	var records []*Record
	for c := range j.unfinished() {
		switch {
		case c.Start != nil:
			records = append(records, c.Abandon())
		case c.Status == Handed && c.Effect != ReadOnly:
			records = append(records, unknownOutcome("no result came: "+why).Record(c.ID))
		default:
			records = append(records, failure("this call was not run: %s.", why).notRun(c.ID))
		}
	}
	return records
}

// Approve returns the record that lets a held call run.
func (j *Journal) Approve(id, by, reason string) ([]*Record, error) {
	if err := j.checkHeld(id); err != nil {
		return nil, err
	}
	return []*Record{{Kind: KindApproval, Call: id, By: by, Reason: reason}}, nil
}

// Deny returns the records that keep a held call from ever running.
func (j *Journal) Deny(id, by, reason string) ([]*Record, error) {
	if err := j.checkHeld(id); err != nil {
		return nil, err
	}
	denial := &Record{Kind: KindApproval, Call: id, Denied: true, By: by, Reason: reason}
	result := failure("this call was denied, so it was not run. Reason: %s", cmp.Or(reason, "none given"))
	return []*Record{denial, result.notRun(id)}, nil
}

func (j *Journal) checkHeld(id string) error {
	c, err := j.openCall(id)
	switch {
	case err != nil:
		return err
	case c.Approval != nil:
		return fmt.Errorf("%w: call %s is already approved", ErrConflict, id)
	case c.Status != Held:
		return fmt.Errorf("tenon: call %s to %s does not need approval", id, c.Name)
	}
	return nil
}

// Answerable returns the call with the given id, if the application can give it its
// result: it was handed over, or it started and was interrupted.
func (j *Journal) Answerable(id string) (*Call, error) {
	c, err := j.openCall(id)
	switch {
	case err != nil:
		return nil, err
	case c.Status == Held:
		return nil, fmt.Errorf("%w: approve call %s before answering it", ErrPending, id)
	case !c.mayHaveRun():
		return nil, fmt.Errorf("tenon: call %s to %s is not waiting for an answer", id, c.Name)
	}
	return c, nil
}

func (j *Journal) openCall(id string) (*Call, error) {
	c := j.calls[id]
	switch {
	case c == nil:
		return nil, fmt.Errorf("%w: the conversation has no call %q", ErrNotFound, id)
	case c.Status == Finished:
		return nil, fmt.Errorf("%w: call %s already has its result", ErrConflict, id)
	}
	return c, nil
}
