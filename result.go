package tenon

import (
	"slices"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// A State says where a conversation stands.
type State string

// The states of a conversation.
const (
	StateRunning State = "running" // there is work to do, whether or not a process is doing it
	StateWaiting State = "waiting" // for an approval or an answer
	StateDone    State = "done"    // until the next user message
	StateStopped State = "stopped" // by a limit, an unusable reply, a cancel or a hook
)

func stateOf(d journal.Decision) State {
	switch d.Action {
	case journal.WaitForInput:
		return StateWaiting
	case journal.Stop:
		return StateStopped
	case journal.Finish:
		return StateDone
	}
	return StateRunning
}

// A Result is where a conversation stands. The methods that return one never
// return nil, even with an error. It is the caller's own copy.
type Result struct {
	State State `json:"state"`

	// Text is that of the model's last reply: the answer, if State is [StateDone].
	Text string `json:"text"`

	// Empty means that the conversation is done and has no answer: the model ended its
	// turn without a word, or there is no message to answer. It is not set for a run
	// that a tool ended. Another message usually brings the answer.
	Empty bool `json:"empty,omitzero"`

	// Warnings say what the service has left out since the last user message, and gone
	// on without, such as an image that it could not read.
	Warnings []string `json:"warnings,omitempty"`

	// Pending has the calls that wait for [Conversation.Approve] or
	// [Conversation.Deny], if their NeedsApproval is set, or else for
	// [Conversation.Answer]. They are in the order in which they should run. Those of
	// sub-agents are among them, with ids that lead there.
	Pending []Call `json:"pending,omitempty"`

	Calls []Call `json:"calls,omitempty"` // that have finished since the last user message
	Usage Usage  `json:"usage"`           // since the last user message
	Total Usage  `json:"total"`           // of the whole conversation

	// Conversation is nil only if [Agent.Run] could not start one.
	Conversation *Conversation `json:"-"`

	answer  []byte          // for Ask
	pending []*journal.Call // for the caller of a sub-agent
}

// Result reads the journal as this Conversation last saw it.
func (c *Conversation) Result() *Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	j, nested := c.committed(), c.meter.unrecorded().Add(c.meter.ofChildren())
	state := stateOf(c.decide(j))
	pending := j.Pending()
	res := &Result{
		State:        state,
		Text:         j.ShownText(),
		Empty:        state == StateDone && j.Unanswered(),
		Warnings:     slices.Clone(j.Run.Warnings),
		Pending:      exportCalls(pending),
		Calls:        exportCalls(j.FinishedInRun()),
		Usage:        Usage(j.Run.Usage.Add(nested)),
		Total:        Usage(j.Total.Add(nested)),
		Conversation: c,
		answer:       j.Run.Answer,
		pending:      pending,
	}
	for i, call := range res.Calls {
		if call.Child != "" {
			res.Calls[i].Usage = Usage(j.ChildTotal(call.ID))
		}
	}
	return res
}

// Err returns what keeps the conversation from going on, as this Conversation last
// saw it: [ErrPending], a [*BusyError], a [*LimitError] or a [*ReplyError]. It is nil
// if the conversation is done or can take a step.
func (c *Conversation) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return errorOf(c.decide(c.committed()))
}

// decide says what would come next in j now, under the limits of c.
func (c *Conversation) decide(j *journal.Journal) journal.Decision {
	return j.Decide(c.agent.bounds(c.limits, j), time.Now())
}
