package tenon

import (
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// An EventKind says what an [Event] reports.
type EventKind string

// The kinds of event. Later releases may add more, so ignore those you do not know.
const (
	EventText     EventKind = "text"     // Text is more of the reply
	EventThinking EventKind = "thinking" // Text is more of the model's thinking
	EventDiscard  EventKind = "discard"  // forget the text and thinking since the last EventReply; Text says why
	EventReply    EventKind = "reply"    // a reply is recorded; Text is all of it
	EventCall     EventKind = "call"     // Call is being run or refused
	EventResult   EventKind = "result"   // Call has its Result, which is recorded
	EventMessage  EventKind = "message"  // Text is a user's message, which the model is about to get; in a Stream, only one that was posted
	EventProgress EventKind = "progress" // Text is a note on Call, which may be Suspended now
	EventChild    EventKind = "child"    // Child is an event of the sub-agent that runs Call; only in a Stream
	EventEnd      EventKind = "end"      // always the last; it has the Result and comes with any error
)

// An Event is something that happened in a run. See [Conversation.Stream] and
// [Conversation.Follow].
type Event struct {
	Kind   EventKind `json:"kind"`
	Text   string    `json:"text,omitzero"`
	Call   *Call     `json:"call,omitzero"`
	Usage  Usage     `json:"usage,omitzero"` // with EventReply: the run's so far
	Result *Result   `json:"result,omitzero"`

	// Child is the sub-agent's own event, with [EventChild].
	Child *Event `json:"child,omitzero"`

	// Position is where [Conversation.Follow] goes on after this event. In a Stream, only
	// text and thinking have it: their reply will be recorded at that position or later.
	Position int `json:"position,omitzero"`

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// replyEvent takes the record of a reply, and the journal that has it.
func replyEvent(r *journal.Record, j *journal.Journal) Event {
	return Event{Kind: EventReply, Text: textOf(r), Usage: Usage(j.Run.Usage)}
}

func textOf(r *journal.Record) string { return content.JoinText(content.Decode(r.Content), "") }

func callEvent(c *journal.Call) Event { return Event{Kind: EventCall, Call: new(exportPlan(c.Plan))} }

func resultEvent(c *journal.Call) Event { return Event{Kind: EventResult, Call: new(exportCall(c))} }

// eventsOf returns the events of a record that j has. A call that has a start is reported with that.
func eventsOf(r *journal.Record, j *journal.Journal) []Event {
	if r.Discarded || r.Late || r.Correction || r.Withheld {
		return nil
	}
	call := j.Call(r.Call)
	switch r.Kind {
	case journal.KindUser:
		return []Event{{Kind: EventMessage, Text: textOf(r)}}
	case journal.KindReply:
		return []Event{replyEvent(r, j)}
	case journal.KindApproval:
		if call.Step && call.Name == journal.StepReply && !r.Denied {
			return []Event{{Kind: EventReply, Text: j.ShownText(), Usage: Usage(j.Run.Usage)}}
		}
	case journal.KindStart:
		return []Event{callEvent(call)}
	case journal.KindProgress, journal.KindSuspend:
		if r.Note != "" || r.Kind == journal.KindSuspend {
			return []Event{{Kind: EventProgress, Text: r.Note, Call: new(exportCall(call))}}
		}
	case journal.KindResult:
		if call.Start == nil && call.Entries == 0 {
			return []Event{callEvent(call), resultEvent(call)}
		}
		return []Event{resultEvent(call)}
	}
	return nil
}
