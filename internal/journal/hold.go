package journal

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// A hook can allow a step, change it, deny it, or ask a person. A call's verdict is in
// its plan. For any other step, a hold asks a person, and a verdict record allows or denies.
// A hold looks like a call that waits for approval, and is decided in the same way.

// The steps that can be held, which are the names of those calls.
const (
	StepMessage = "message"
	StepRequest = "request"
	StepReply   = "reply"
)

// Hold returns the record that asks a person about a step. For a message or a reply it
// must follow the record of that, whose text is given.
func (j *Journal) Hold(step, text, reason string) *Record {
	input := rawjson.AppendString([]byte(`{"text":`), text)
	p := Plan{
		ID: fmt.Sprintf("hold.%s.%d", step, len(j.Records)), Name: step, Input: append(input, '}'),
		NeedsApproval: true, Reason: clip(reason), Step: true,
	}
	return &Record{Kind: KindHold, Plans: []Plan{p}}
}

// HoldReply returns the records of a reply, with a hold that keeps it from being shown or acted on.
func (j *Journal) HoldReply(records []*Record, reason string) []*Record {
	reply := records[0]
	hold := j.Hold(StepReply, reply.textToShow(), reason)
	reply.Withheld = true
	return append(records, hold)
}

// DenyReply returns the records of a reply that a hook has denied. They keep only its usage.
func DenyReply(reply *Record, reason string) []*Record {
	reply.Discarded = true
	reply.Content, reply.Plans, reply.Answer, reply.Fault = nil, nil, nil, ""
	return []*Record{reply, Denied(reason)}
}

func (j *Journal) fitsHold(r *Record) bool {
	if len(r.Plans) != 1 || !r.Plans[0].Step || j.calls[r.Plans[0].ID] != nil {
		return false
	}
	return r.Plans[0].Name != StepMessage || len(j.posts) > 0
}

func (j *Journal) applyHold(r *Record) {
	c := &Call{Plan: r.Plans[0], Status: Held}
	j.calls[c.ID] = c
	j.holds = append(j.holds, c)
	if c.Name == StepMessage {
		j.posts[len(j.posts)-1].hold = c
	}
}

// isHeld reports whether a person has to decide before the run can do anything. A held
// message holds up only the messages after it.
func (j *Journal) isHeld() bool {
	return slices.ContainsFunc(j.holds, func(c *Call) bool { return c.Name != StepMessage })
}

// decideHold applies a person's decision, or with nil withdraws the hold.
func (j *Journal) decideHold(c *Call, approval *Record) {
	c.Status = Finished
	j.holds = slices.DeleteFunc(slices.Clone(j.holds), func(other *Call) bool { return other == c })
	approved := approval != nil && !approval.Denied
	switch {
	case c.Name == StepMessage:
		i := slices.IndexFunc(j.posts, func(p *post) bool { return p.hold == c })
		j.posts[i].hold = nil
		if !approved {
			j.posts = slices.Delete(j.posts, i, i+1)
		}
	case !approved:
		j.Run.denial = approval
	case c.Name == StepRequest:
		j.Run.cleared = true
	default:
		j.Run.withheld = false
	}
}

func (j *Journal) dropHolds() {
	for _, c := range j.holds {
		j.decideHold(c, nil)
	}
}

// Allowed returns the record that lets the next request go, with a note for the model if there is one.
func Allowed(note string) *Record {
	r := &Record{Kind: KindVerdict, Content: content.Encode(content.Text(note))}
	r.Skippable = r.Content == nil
	return r
}

// Denied returns the record that stops the run until the next message.
func Denied(reason string) *Record {
	return &Record{Kind: KindVerdict, Denied: true, Reason: clip(reason)}
}

func (j *Journal) betweenReplies(*Record) bool { return j.History.Batch() == nil }

func (j *Journal) applyVerdict(r *Record) {
	if r.Denied {
		j.Run.denial = r
		return
	}
	j.Run.cleared = true
	if r.Content != nil {
		j.History.postponed = append(j.History.postponed, newMessage(r))
	}
}

// Cleared reports whether the next request has been allowed, so that no hook needs asking.
func (j *Journal) Cleared() bool { return j.Run.cleared }

// ShownText returns the text of the last reply, unless a person has yet to allow it or has not.
func (j *Journal) ShownText() string {
	if j.Run.withheld {
		return ""
	}
	return j.Run.Text
}
