package chat

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/tenon/tenon"
)

// An aguiRequest is AG-UI's RunAgentInput. Its tools, context and state are not read, as
// they would let a client write the agent's prompt.
type aguiRequest struct {
	ThreadID string        `json:"threadId"`
	RunID    string        `json:"runId"`
	Messages []aguiMessage `json:"messages"`
	Resume   []aguiResume  `json:"resume"`
}

type aguiMessage struct {
	ID         string          `json:"id"`
	Role       string          `json:"role"`
	Content    json.RawMessage `json:"content"`
	ToolCallID string          `json:"toolCallId"`
	Error      string          `json:"error"`
}

type aguiPart struct {
	Type     string          `json:"type"`
	Text     string          `json:"text"`
	Metadata json.RawMessage `json:"metadata"`
	Source   struct {
		Type  string `json:"type"`
		Value string `json:"value"`
	} `json:"source"`
}

// An aguiResume answers an interrupt.
type aguiResume struct {
	InterruptID string `json:"interruptId"`
	Status      string `json:"status"`
	Payload     struct {
		Approved   *bool           `json:"approved"`
		EditedArgs json.RawMessage `json:"editedArgs"`
		Reason     string          `json:"reason"`
	} `json:"payload"`
}

// approvalSchema describes the payload of an aguiResume.
var approvalSchema = json.RawMessage(`{"type":"object","required":["approved"],"properties":{
	"approved":{"type":"boolean"},
	"editedArgs":{"type":"object","description":"Replaces the call's whole input."},
	"reason":{"type":"string"}}}`)

// runAGUI also picks a stream up again: that is a request with nothing new in it.
func (h *Handler) runAGUI(w http.ResponseWriter, r *http.Request, user User) (*follower, error) {
	var req aguiRequest
	release, err := h.readJSON(w, r, &req)
	if err != nil {
		return nil, err
	}
	defer release()
	in, err := req.input()
	if err != nil {
		return nil, err
	}
	s := h.newAGUIStream(w, user, &req)
	c, run, err := h.submit(r.Context(), req.ThreadID, user, in)
	if errors.Is(err, tenon.ErrNotFound) && in.message == nil {
		s.sendEmptyRun()
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return h.newFollower(r.Context(), c, run, s, s.out)
}

func (req *aguiRequest) input() (input, error) {
	in := newInput()
	if req.ThreadID == "" || req.RunID == "" {
		return in, badRequest(`The request needs a "threadId" and a "runId".`)
	}
	if max(len(req.ThreadID), len(req.RunID)) > maxID {
		return in, errLongID
	}
	for _, entry := range req.Resume {
		d := decision{Input: entry.Payload.EditedArgs, Reason: entry.Payload.Reason}
		switch {
		case entry.Status == "resolved" && entry.Payload.Approved != nil:
			d.Approved = *entry.Payload.Approved
		case entry.Status != "cancelled":
			return in, badRequest(`An interrupt is "cancelled", or "resolved" with a payload such as {"approved": true}.`)
		}
		in.decisions[entry.InterruptID] = d
	}
	for _, m := range req.Messages {
		if m.Role == "tool" {
			in.results[m.ToolCallID] = m.result
		}
	}
	if len(req.Messages) == 0 || req.Messages[len(req.Messages)-1].Role != "user" {
		return in, nil
	}
	last := req.Messages[len(req.Messages)-1]
	if last.ID == "" {
		return in, errNoMessageID
	}
	in.message = &sentMessage{last.ID, last.blocks}
	return in, nil
}

func (m aguiMessage) result() (result any, failure, err error) {
	if m.Error != "" {
		return nil, errors.New(m.Error), nil
	}
	blocks, err := m.blocks()
	return blocks, nil, err
}

func (m aguiMessage) blocks() ([]tenon.Block, error) {
	var text string
	if json.Unmarshal(m.Content, &text) == nil {
		return []tenon.Block{tenon.Text(text)}, nil
	}
	var parts []aguiPart
	if json.Unmarshal(m.Content, &parts) != nil {
		return nil, badRequest(`A message's "content" is a string or a list of parts.`)
	}
	var blocks []tenon.Block
	for _, part := range parts {
		more, err := part.blocks()
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, more...)
	}
	return blocks, nil
}

func (p aguiPart) blocks() ([]tenon.Block, error) {
	if p.Type == "text" {
		return []tenon.Block{tenon.Text(p.Text)}, nil
	}
	var metadata struct{ Filename string }
	_ = json.Unmarshal(p.Metadata, &metadata) // it can be any value
	if p.Source.Type == "data" {
		return readFile(metadata.Filename, p.Source.Value)
	}
	return readDataURL(metadata.Filename, p.Source.Value)
}
