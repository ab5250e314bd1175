package chat

import (
	"errors"
	"net/http"
	"slices"

	"github.com/tenon/tenon"
)

// getUIMessages answers with the messages that useChat begins with.
func (h *Handler) getUIMessages(w http.ResponseWriter, r *http.Request, user User) error {
	c, err := h.loadTop(r.Context(), r.PathValue("id"), user.owns)
	if errors.Is(err, tenon.ErrNotFound) {
		return writeJSON(w, []object{})
	}
	if err != nil {
		return err
	}
	t := newTranscript(h.agent(), c)
	if err := t.catchUp(r.Context()); err != nil {
		return err
	}
	end := ending{result: c.Result(), position: t.top.position}
	b := uiHistory{h: h, user: user, pending: map[string]tenon.Call{}, isShown: map[*call]bool{}}
	for _, p := range end.result.Pending {
		b.pending[p.ID] = p
	}
	for _, e := range t.events {
		b.add(e)
	}
	b.endTurn(h.status(end, user))
	for _, m := range t.top.posts {
		b.messages = append(b.messages, userUIMessage(m))
	}
	return writeJSON(w, append([]object{}, b.messages...))
}

// A uiHistory builds the messages that the streams of a conversation would have left.
type uiHistory struct {
	h       *Handler
	user    User
	pending map[string]tenon.Call
	isShown map[*call]bool

	messages []object
	turn     string
	parts    []object // of the turn
	offered  []object // those of its calls that wait for the client
}

func (b *uiHistory) add(e event) {
	switch {
	case e.message != nil:
		b.endTurn(object{"position": e.position})
		b.messages = append(b.messages, userUIMessage(e.message))
		b.turn = turnAfter(e.message.id)
	case e.reply != nil:
		b.addReply(e.reply)
	case !b.isShown[e.call]:
		b.isShown[e.call] = true
		b.addCall(e.call)
	}
}

func (b *uiHistory) addPart(kind string, fields object) {
	fields["type"] = kind
	b.parts = append(b.parts, fields)
}

func (b *uiHistory) endTurn(metadata object) {
	if len(b.offered) > 0 {
		b.addPart("step-start", object{})
	}
	parts := slices.Concat(b.parts, b.offered)
	if len(parts) > 0 && b.turn != "" {
		b.messages = append(b.messages, object{"id": b.turn, "role": "assistant", "parts": parts, "metadata": metadata})
	}
	b.parts, b.offered = nil, nil
}

func (b *uiHistory) addReply(r *reply) {
	if r.caller != nil {
		if r.thinking != "" || r.text != "" {
			b.addPart("data-agent", agentData(r))
		}
		return
	}
	b.addPart("step-start", object{})
	if r.thinking != "" {
		b.addPart("reasoning", object{"id": r.id + "-thinking", "text": r.thinking, "state": "done"})
	}
	if r.text != "" {
		b.addPart("text", object{"text": r.text, "state": "done"})
	}
}

func (b *uiHistory) addCall(c *call) {
	p, isPending := b.pending[c.id]
	asks := isPending && p.NeedsApproval && b.user.CanApprove
	if asks || isPending && b.h.runsInBrowser(p) {
		part := toolPart(c, p.Input, asks)
		part["type"], part["state"] = "tool-"+c.name, inputAvailable
		if asks {
			part["state"], part["approval"] = approvalRequested, object{"id": c.id, "requestReason": p.Reason}
		}
		b.offered = append(b.offered, part)
		return
	}
	if c.isStep() {
		return
	}
	part := toolPart(c, c.input, true)
	var files []file
	switch failure := c.failure(); {
	case c.result == nil:
		part["state"] = inputAvailable
	case c.isDenied():
		part["state"], part["approval"] = outputDenied, object{"id": c.id, "approved": false, "reason": c.reason}
	case failure != "":
		part["state"], part["errorText"] = outputError, failure
	default:
		part["state"] = outputAvailable
		part["output"], files = outputOf(c.result)
	}
	b.addPart("tool-"+c.name, part)
	if c.progress != "" {
		b.addPart("data-progress", progressPart(c))
	}
	for _, f := range files {
		b.parts = append(b.parts, filePart(f))
	}
}

func userUIMessage(m *message) object {
	parts := []object{}
	text, files := split(m.blocks)
	for _, f := range files {
		parts = append(parts, filePart(f))
	}
	if text != "" {
		parts = append(parts, object{"type": "text", "text": text})
	}
	return object{"id": m.id, "role": "user", "parts": parts}
}

func filePart(f file) object {
	part := object{"type": "file", "mediaType": f.mediaType, "url": f.url()}
	if f.name != "" {
		part["filename"] = f.name
	}
	return part
}
