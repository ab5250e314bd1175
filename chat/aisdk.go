package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/tenon/tenon"
)

// A uiRequest is what the AI SDK's useChat posts.
type uiRequest struct {
	ID        string      `json:"id"`
	Messages  []uiMessage `json:"messages"`
	Message   *uiMessage  `json:"message"`   // in place of Messages, from a client that sends only the last
	MessageID string      `json:"messageId"` // of the one that is continued, or was edited
	Trigger   string      `json:"trigger"`
}

type uiMessage struct {
	ID       string          `json:"id"`
	Role     string          `json:"role"`
	Parts    []uiPart        `json:"parts"`
	Metadata json.RawMessage `json:"metadata"`
}

type uiPart struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	URL      string `json:"url"`
	Filename string `json:"filename"`

	ToolCallID string          `json:"toolCallId"`
	State      string          `json:"state"`
	Output     json.RawMessage `json:"output"`
	ErrorText  string          `json:"errorText"`
	Approval   struct {
		Approved *bool  `json:"approved"`
		Reason   string `json:"reason"`
	} `json:"approval"`
}

// The states of a tool's part.
const (
	inputAvailable    = "input-available"
	approvalRequested = "approval-requested"
	approvalResponded = "approval-responded"
	outputAvailable   = "output-available"
	outputError       = "output-error"
	outputDenied      = "output-denied"
)

func (h *Handler) postUIMessage(w http.ResponseWriter, r *http.Request, user User) (*follower, error) {
	var req uiRequest
	release, err := h.readJSON(w, r, &req)
	if err != nil {
		return nil, err
	}
	defer release()
	if req.Message != nil {
		req.Messages = append(req.Messages, *req.Message)
	}
	in, err := req.input()
	if err != nil {
		return nil, err
	}
	c, run, err := h.submit(r.Context(), req.ID, user, in)
	if err != nil {
		return nil, err
	}

	s := h.newUIStream(w, user)
	switch continued := req.continued(); {
	case continued != nil:
		s.continueMessage(continued, req.seen())
	case in.message == nil:
		return nil, badRequest(`The last of "messages" must be the user's or the assistant's.`)
	case req.MessageID == in.message.id && req.Trigger == "submit-message" && isEdit(c, in.message):
		return nil, errEdited
	default:
		s.awaited = in.message.id
	}
	return h.newFollower(r.Context(), c, run, s, s.out)
}

// resumeUIStream replays the last turn even if that is over, as it may have ended after the
// client lost it. The client puts it in place of its message with that id.
func (h *Handler) resumeUIStream(w http.ResponseWriter, r *http.Request, user User) (*follower, error) {
	c, err := h.loadTop(r.Context(), r.PathValue("id"), user.owns)
	if errors.Is(err, tenon.ErrNotFound) || err == nil && len(c.HistoryFrom(1)) == 0 {
		w.WriteHeader(http.StatusNoContent)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s := h.newUIStream(w, user)
	s.isReplay = true
	return h.newFollower(r.Context(), c, h.goOn(c), s, s.out)
}

func (req *uiRequest) input() (input, error) {
	in := newInput()
	if req.ID == "" || len(req.Messages) == 0 {
		return in, badRequest(`The request needs an "id" and "messages".`)
	}
	for _, m := range req.Messages {
		if len(m.ID) > maxID {
			return in, errLongID
		}
		for _, part := range m.Parts {
			switch {
			case part.State == approvalResponded && part.Approval.Approved != nil:
				in.decisions[part.ToolCallID] = decision{Approved: *part.Approval.Approved, Reason: part.Approval.Reason}
			case part.State == outputAvailable || part.State == outputError:
				in.results[part.ToolCallID] = part.result
			}
		}
	}
	last := req.Messages[len(req.Messages)-1]
	if last.Role != "user" {
		return in, nil
	}
	if last.ID == "" {
		return in, errNoMessageID
	}
	in.message = &sentMessage{last.ID, last.blocks}
	return in, nil
}

func (m uiMessage) blocks() (blocks []tenon.Block, err error) {
	for _, part := range m.Parts {
		switch part.Type {
		case "text":
			blocks = append(blocks, tenon.Text(part.Text))
		case "file":
			more, err := readDataURL(part.Filename, part.URL)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, more...)
		}
	}
	return blocks, nil
}

func (p uiPart) result() (result any, failure, err error) {
	if p.State == outputError {
		return nil, errors.New(cmp.Or(p.ErrorText, "the tool failed in the browser")), nil
	}
	var text string
	if p.Output == nil || json.Unmarshal(p.Output, &text) == nil {
		return text, nil, nil
	}
	return p.Output, nil, nil
}

// continued returns the assistant's message that the client will add the stream to, or nil.
func (req *uiRequest) continued() *uiMessage {
	i := slices.IndexFunc(req.Messages, func(m uiMessage) bool { return req.MessageID != "" && m.ID == req.MessageID })
	if i < 0 {
		i = len(req.Messages) - 1
	}
	if req.Messages[i].Role != "assistant" {
		return nil
	}
	return &req.Messages[i]
}

// seen returns the position up to which the client has the conversation, or 0 if it does not say.
func (req *uiRequest) seen() (position int) {
	for _, m := range req.Messages {
		var metadata struct{ Position int }
		if m.Role == "assistant" && json.Unmarshal(m.Metadata, &metadata) == nil {
			position = max(position, metadata.Position)
		}
	}
	return position
}

// isEdit reports whether m has other text than the message that was recorded with its id.
func isEdit(c *tenon.Conversation, m *sentMessage) bool {
	blocks, err := m.read()
	recorded := findMessage(c, m.id)
	return err != nil || recorded != nil && textOf(recorded.blocks, "") != textOf(blocks, "")
}
