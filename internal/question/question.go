// Package question keeps what an MCP server asks a user, and their answers, in the note of a
// suspended call. It stands apart from mcptool so that chat need not link MCP's SDK.
package question

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/schema"
)

// A Note is all that a call needs to go on after questions. Its JSON is the call's note,
// which is the only thing that a handler can leave for its next run.
type Note struct {
	Open    []Question        `json:"mcp_questions"`
	Answers map[string]Answer `json:"answers,omitzero"` // by the questions' keys

	// Run is the [tenon.Scope.Woken] of the handler that wrote it. An answer that was
	// made from an earlier note could have the server take a step twice.
	Run int `json:"run"`

	State      string `json:"state,omitzero"`       // that the server wants back
	Held       string `json:"held,omitzero"`        // the id of what only one client has in memory
	TurnedAway bool   `json:"turned_away,omitzero"` // the server takes the call only once its pages are visited
}

// A Question has the Schema of a form to fill in, or the URL of a page to visit.
type Question struct {
	Message string          `json:"message"`
	Schema  json.RawMessage `json:"schema,omitzero"`
	URL     string          `json:"url,omitzero"`
	Key     string          `json:"key,omitzero"`
}

// An Answer is spelled as the protocol has it.
type Answer struct {
	Action  string                     `json:"action"`
	Content map[string]json.RawMessage `json:"content,omitzero"`
}

const (
	maxNoteBytes     = 4 << 10 // the journal cuts a longer one
	maxQuestionBytes = 3500    // which leaves room for an answer, as that replaces its question
)

// Encode returns the text to store, or an error if that is too long.
func (n *Note) Encode() (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(n); err != nil {
		return "", err
	}
	limit := maxQuestionBytes
	if len(n.Answers) > 0 {
		limit = maxNoteBytes
	}
	if b.Len() > limit {
		return "", fmt.Errorf("it takes %d bytes, and there is room for %d", b.Len(), limit)
	}
	return strings.TrimSpace(b.String()), nil
}

// Read returns nil for any other kind of note.
func Read(text string) *Note {
	n := new(Note)
	if !strings.HasPrefix(text, `{"mcp_questions":`) || json.Unmarshal([]byte(text), n) != nil {
		return nil
	}
	return n
}

// Of returns the note of a pending call that waits on a question, or else nil.
func Of(call tenon.Call) *Note {
	n := Read(call.Progress)
	if !call.Suspended || n == nil || len(n.Open) == 0 {
		return nil
	}
	return n
}

// Brief returns what people are shown of any call's note. Of a [Note], that is the open
// question's message or else the answers, and never the server's state.
func Brief(text string) string {
	n := Read(text)
	if n == nil {
		return text
	}
	if len(n.Open) > 0 {
		return n.Open[0].Message
	}
	var answers []string
	for _, key := range slices.Sorted(maps.Keys(n.Answers)) {
		answers = append(answers, n.Answers[key].describe())
	}
	return "The user " + strings.Join(answers, ", ")
}

func (a Answer) describe() string {
	switch {
	case a.Action != "accept":
		return "declined"
	case len(a.Content) == 0:
		return "agreed"
	}
	content, _ := json.Marshal(a.Content) // it has just been decoded
	return "answered " + string(content)
}

// A Conversation is a [*tenon.Conversation], or something that records the same.
type Conversation interface {
	Progress(ctx context.Context, callID, note string) error
	WakeCall(ctx context.Context, callID string) error
}

// misfit returns the error for an answer that is refused, which matches [tenon.ErrInvalid].
func misfit(err error) error {
	return journal.Invalid(fmt.Errorf("the answer does not fit the question: %w", err))
}

// Accept answers the first open question with values that encode as a JSON object, and wakes the call.
func (n *Note) Accept(ctx context.Context, c Conversation, callID string, values any) error {
	content, err := n.Open[0].check(values)
	if err != nil {
		return misfit(err)
	}
	return n.reply(ctx, c, callID, Answer{Action: "accept", Content: content})
}

// Decline is like [Note.Accept] for a user who will not answer.
func (n *Note) Decline(ctx context.Context, c Conversation, callID string) error {
	return n.reply(ctx, c, callID, Answer{Action: "decline"})
}

// check returns values with the form's defaults. A page takes none.
func (q Question) check(values any) (content map[string]json.RawMessage, err error) {
	if q.URL != "" {
		return nil, nil
	}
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
	data, err = form.Check(data)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &content)
	return content, err
}

func (n *Note) reply(ctx context.Context, c Conversation, callID string, a Answer) error {
	next := *n
	next.Answers = map[string]Answer{n.Open[0].Key: a}
	maps.Copy(next.Answers, n.Answers)
	next.Open = n.Open[1:]
	text, err := next.Encode()
	if err != nil {
		return misfit(err)
	}
	if err := n.checkLatest(ctx, c, callID); err != nil {
		return err
	}
	if err := c.Progress(ctx, callID, text); err != nil {
		return err
	}
	return c.WakeCall(ctx, callID)
}

// A readable conversation is any but one on a fleet.
type readable interface {
	Refresh(context.Context) ([]tenon.Record, error)
	Result() *tenon.Result
}

// checkLatest fails if the call has gone on to another question. Its handler would not send
// the answer either, but could then only end the call.
func (n *Note) checkLatest(ctx context.Context, c Conversation, callID string) error {
	r, ok := c.(readable)
	if !ok {
		return nil
	}
	if _, err := r.Refresh(ctx); err != nil {
		return err
	}
	for _, call := range r.Result().Pending {
		if latest := Of(call); call.ID == callID && latest != nil && latest.Run > n.Run {
			return fmt.Errorf("%w: the call has gone on to another question", tenon.ErrConflict)
		}
	}
	return nil
}
