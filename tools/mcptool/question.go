package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/schema"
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
	Message string `json:"message"`

	// Schema describes the form to fill in, as the JSON Schema of a flat object.
	Schema json.RawMessage `json:"schema,omitzero"`

	// URL is set in place of Schema if the user is to visit a page. It is http or https.
	URL string `json:"url,omitzero"`

	// InMemory means that only the [Client] that made the call can go on with it.
	InMemory bool `json:"-"`

	callID string
	note   *waitNote
}

// QuestionOf returns the question that a pending call waits on, or nil if there is none.
func QuestionOf(call tenon.Call) *Question {
	w := readNote(call.Progress)
	if !call.Suspended || w == nil || len(w.Open) == 0 {
		return nil
	}
	q := w.Open[0].Question
	q.InMemory, q.callID, q.note = w.Held != "", call.ID, w
	return &q
}

// A Conversation is a [*tenon.Conversation], or one on a fleet.
type Conversation interface {
	Progress(ctx context.Context, callID, note string) error
}

// ErrAnswer is matched by the error for an answer that is refused. The question stays open.
var ErrAnswer = errors.New("mcptool: the answer does not fit the question")

// Accept answers with values that encode as a JSON object, and wakes the call. They are
// checked against the schema and get its defaults. For a page, they are nil.
func (q *Question) Accept(ctx context.Context, c Conversation, values any) error {
	a := answer{Action: "accept"}
	if q.URL == "" {
		var err error
		if a.Content, err = q.check(values); err != nil {
			return fmt.Errorf("%w: %w", ErrAnswer, err)
		}
	}
	return q.reply(ctx, c, a)
}

// Decline tells the server that the user will not answer, and wakes the call.
func (q *Question) Decline(ctx context.Context, c Conversation) error {
	return q.reply(ctx, c, answer{Action: "decline"})
}

func (q *Question) check(values any) (content map[string]json.RawMessage, err error) {
	data, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	if string(data) == "null" {
		data = []byte("{}")
	}
	form, err := schema.Compile(q.Schema, true)
	if err != nil {
		return nil, err
	}
	if data, err = form.Check(data); err != nil {
		return nil, err
	}
	return content, json.Unmarshal(data, &content)
}

func (q *Question) reply(ctx context.Context, c Conversation, a answer) error {
	if q.note == nil {
		return errors.New("mcptool: the question is not from QuestionOf")
	}
	w := *q.note
	w.Answers = map[string]answer{w.Open[0].Key: a}
	maps.Copy(w.Answers, q.note.Answers)
	w.Open = w.Open[1:]
	text, err := w.encode(maxNoteBytes)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrAnswer, err)
	}
	var wake func(context.Context, string) error
	switch c := c.(type) {
	case interface {
		Wake(context.Context, string) error
	}:
		wake = c.Wake
	case interface {
		WakeCall(context.Context, string) error
	}:
		wake = c.WakeCall
	default:
		return fmt.Errorf("mcptool: a %T cannot wake a call", c)
	}
	if err := c.Progress(ctx, q.callID, text); err != nil {
		return err
	}
	return wake(ctx, q.callID)
}

// A waitNote is all that a call needs to go on after questions. Its JSON is the call's
// note, which is the only thing that a handler can leave for its next run.
type waitNote struct {
	Open    []openQuestion    `json:"mcp_questions"`
	Answers map[string]answer `json:"answers,omitzero"` // by the questions' keys

	// Run is the [tenon.Scope.Woken] of the handler that wrote it. An answer that was
	// made from an earlier note could have the server take a step twice.
	Run int `json:"run"`

	State      string `json:"state,omitzero"`       // that the server wants back
	Held       string `json:"held,omitzero"`        // the id of what only one client has in memory
	TurnedAway bool   `json:"turned_away,omitzero"` // the server takes the call only once its pages are visited
}

type openQuestion struct {
	Question
	Key string `json:"key,omitzero"`
}

type answer struct {
	Action  string                     `json:"action"`
	Content map[string]json.RawMessage `json:"content,omitzero"`
}

const (
	maxNoteBytes     = 4 << 10 // the journal cuts a longer one
	maxQuestionBytes = 3500    // which leaves room for an answer, as that replaces its question
)

func (w *waitNote) encode(limit int) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(w); err != nil {
		return "", err
	}
	if b.Len() > limit {
		return "", fmt.Errorf("it takes %d bytes, and there is room for %d", b.Len(), limit)
	}
	return strings.TrimSpace(b.String()), nil
}

// readNote returns nil for any other kind of note.
func readNote(text string) *waitNote {
	w := new(waitNote)
	if !strings.HasPrefix(text, `{"mcp_questions":`) || json.Unmarshal([]byte(text), w) != nil {
		return nil
	}
	return w
}
