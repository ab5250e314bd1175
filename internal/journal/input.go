package journal

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/media"
	"github.com/tenon/tenon/internal/rawjson"
)

// These are the errors of the same names in package tenon, which documents them.
var (
	ErrPending  = errors.New("tenon: calls are waiting for an approval or an answer")
	ErrConflict = errors.New("tenon: conflict with another writer")
	ErrNotFound = errors.New("tenon: not found")
)

// ErrEmptyMessage reports a message that has nothing but white space.
var ErrEmptyMessage = errors.New("tenon: the message is empty")

// Message returns the records of a user's message, and before it those that make way for
// it. They close the calls that wait, but for those that are suspended. The caller must
// have ruled out a call [Journal.InFlight]. If schema is not nil, the answer must match it.
func (j *Journal) Message(blocks []content.Block, schema []byte, room Room) ([]*Record, error) {
	r, err := j.message(blocks, schema, room)
	if err != nil {
		return nil, err
	}
	var records []*Record
	for c := range j.Unfinished {
		switch {
		case c.Waits:
			records = append(records, j.endWait(c))
		case c.Status != Suspended || c.Interim == nil && !j.canDetach():
			records = append(records, c.close("the user sent a new message first"))
		case c.Interim == nil:
			records = append(records, j.detach(c))
		}
	}
	if len(j.posts)+len(j.arrived) > 0 || j.hasDetached() { // these come first
		records = append(records, j.after(records).deliveries(true, false)...)
	}
	return append(records, r), nil
}

// message returns the record of a message, if the API would take it.
func (j *Journal) message(blocks []content.Block, schema []byte, room Room) (*Record, error) {
	if err := media.Check(blocks); err != nil {
		return nil, Invalid(fmt.Errorf("tenon: %w", err))
	}
	if hasMedia(blocks) {
		if err := room.Media().Admit(j.load(), media.Load{}, media.Measure(blocks)); err != nil {
			return nil, Invalid(fmt.Errorf("tenon: %w", err))
		}
	}
	r := &Record{Kind: KindUser, Content: content.Encode(blocks...), Schema: schema}
	if r.Content == nil {
		return nil, Invalid(ErrEmptyMessage)
	}
	return r, nil
}

func (j *Journal) fitsUser(r *Record) bool {
	if r.Posted && len(j.deliverable()) == 0 {
		return false
	}
	return r.Content != nil && j.History.Batch() == nil
}

func (j *Journal) applyUser(r *Record) {
	j.History.postponed = append(j.History.postponed, newMessage(r))
	j.History.partial = nil
	if r.Correction {
		j.Run.corrections++
		return
	}
	if r.Posted {
		j.posts = j.posts[1:]
	} else {
		j.dropHolds()
	}
	run := Run{Schema: r.Schema, firstCall: len(j.finished)}
	if run.Schema == nil {
		run.Schema = j.Opening.AnswerSchema
	}
	if r.KeepsDoubts {
		run.doubts = j.Run.doubts
	}
	j.Run = run
}

// mayHaveRun reports whether an unfinished call may have been run, here or by the application.
func (c *Call) mayHaveRun() bool { return c.Start != nil || c.Entries > 0 || c.Status == Handed }

// close returns the result of a call that will get no other.
func (c *Call) close(why string) *Record {
	switch {
	case c.Start != nil:
		return c.Abandon()
	case c.mayHaveRun() && c.Effect != ReadOnly:
		return unknownOutcome("no result came: " + why).Record(c.ID)
	}
	return failure("this call was not run: %s.", why).notRun(c.ID)
}

// Approve returns the record that lets a held call run.
func (j *Journal) Approve(id, by, reason string) ([]*Record, error) {
	if err := j.checkHeld(id); err != nil {
		return nil, err
	}
	return []*Record{{Kind: KindApproval, Call: id, By: by, Reason: reason}}, nil
}

// Edit returns the records that let a held call run with other input, which has been checked.
func (j *Journal) Edit(id string, input []byte, by, reason string) ([]*Record, error) {
	approval, err := j.Approve(id, by, reason)
	if err != nil {
		return nil, err
	}
	p := j.calls[id].Plan
	if p.Step {
		return nil, Invalid(fmt.Errorf("tenon: %s holds a %s, which can be approved or denied but not edited", id, p.Name))
	}
	if rawjson.Equal(input, p.Input) {
		return approval, nil
	}
	p.Input = input
	return append([]*Record{{Kind: KindEdit, Call: id, Plans: []Plan{p}}}, approval...), nil
}

// Deny returns the records that keep a held call from ever running.
func (j *Journal) Deny(id, by, reason string) ([]*Record, error) {
	if err := j.checkHeld(id); err != nil {
		return nil, err
	}
	denial := &Record{Kind: KindApproval, Call: id, Denied: true, By: by, Reason: reason}
	if c := j.calls[id]; c.Step {
		records := []*Record{denial}
		for _, call := range j.History.Batch() {
			if c.Name == StepReply && call.Status != Finished {
				records = append(records, call.close("its reply was denied"))
			}
		}
		return records, nil
	}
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
// result: it was handed over, it is suspended, or it has started.
func (j *Journal) Answerable(id string) (*Call, error) {
	c, err := j.openCall(id)
	switch {
	case err != nil:
		return nil, err
	case c.Status == Held:
		return nil, fmt.Errorf("%w: approve call %s before answering it", ErrPending, id)
	case !c.mayHaveRun() || j.isHeld() && c.Status == Handed:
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
