package mcptool

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/question"
)

// A Question is what a server asks the user during a call, which the protocol names an
// elicitation. With [Options.Questions], the call is suspended until it has the answer:
//
//	res, err := c.Send(ctx, "Book me a seat.") // tenon.ErrPending
//	q := mcptool.QuestionOf(res.Pending[0])
//	err = q.Accept(ctx, c, map[string]any{"seat": "12A"})
//	res, err = c.Resume(ctx)
//
// The question and its answer are stored as notes on the call, so any process can answer.
// With protocol version 2026-07-28, any can then resume. An older server keeps the call open
// while it waits, so only the same [Client] can, within an hour. After that the call's
// outcome is unknown, and it is not sent again.
//
// All that a Question holds is the server's text, to be escaped like any other.
type Question struct {
	// Message is what the server asks.
	Message string `json:"message"`

	// Schema describes the form to fill in, as the JSON Schema of a flat object.
	Schema json.RawMessage `json:"schema,omitzero"`

	// URL is set in place of Schema if the user is to visit a page. It is http or https.
	URL string `json:"url,omitzero"`

	// InMemory means that only the [Client] that made the call can go on with it.
	InMemory bool `json:"-"`

	callID string
	note   *question.Note
}

// QuestionOf returns the question that a pending call waits on, or nil if there is none.
func QuestionOf(call tenon.Call) *Question {
	note := question.Of(call)
	if note == nil {
		return nil
	}
	q := note.Open[0]
	return &Question{Message: q.Message, Schema: q.Schema, URL: q.URL, InMemory: note.Held != "", callID: call.ID, note: note}
}

// A Conversation is where a [Question] is answered: a [*tenon.Conversation], or one on a fleet.
type Conversation interface {
	Progress(ctx context.Context, callID, note string) error
	WakeCall(ctx context.Context, callID string) error
}

var errMadeUp = errors.New("mcptool: the question is not from QuestionOf")

// Accept answers with values that encode as a JSON object, and wakes the call. They are
// checked against the schema and get its defaults. For a page, they are nil.
//
// If they are refused, the error matches [tenon.ErrInvalid], and the question stays open. If
// the call no longer waits on this question, it matches [tenon.ErrConflict].
func (q *Question) Accept(ctx context.Context, c Conversation, values any) error {
	if q.note == nil {
		return errMadeUp
	}
	return q.note.Accept(ctx, c, q.callID, values)
}

// Decline tells the server that the user will not answer, and wakes the call.
func (q *Question) Decline(ctx context.Context, c Conversation) error {
	if q.note == nil {
		return errMadeUp
	}
	return q.note.Decline(ctx, c, q.callID)
}
