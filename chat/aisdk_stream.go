package chat

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/tenon/tenon"
)

// A uiStream is the AI SDK's protocol. The client builds one assistant's message from a
// stream, so a stream shows one turn: all from a user's message up to the next. It does one
// of three things: awaits a message, continues a turn that the client has, or replays the last.
type uiStream struct {
	h    *Handler
	user User
	out  *eventStream
	t    *transcript

	awaited  string // the id of the user's message that begins the turn, until the model has got it
	seen     int    // of a turn that is continued, the position that the client has come to
	isReplay bool
	settled  map[*call]bool // of a replay, the calls that had their results when it began

	turn           string // the id of the assistant's message
	isStarted      bool
	parts          map[string]string // the state of each call's part; "" if it has none yet
	progress       map[string]string // the note that each call was last sent with
	inStep         []string          // the calls whose parts a discard would remove
	isWriting      bool              // a step has a reply that is not closed
	thinking, text string            // the ids of the parts that are open
	agents         map[string]*agentPart
}

func (h *Handler) newUIStream(w http.ResponseWriter, user User) *uiStream {
	w.Header().Set("X-Vercel-AI-UI-Message-Stream", "v1")
	s := &uiStream{h: h, user: user, out: &eventStream{w: w}}
	s.beginTurn("")
	return s
}

// turnAfter returns the id of the assistant's message that answers a user's.
func turnAfter(messageID string) string { return messageID + "-answer" }

func (s *uiStream) beginTurn(id string) {
	s.turn, s.isStarted, s.awaited = id, false, ""
	s.parts, s.progress, s.agents = map[string]string{}, map[string]string{}, map[string]*agentPart{}
}

func (s *uiStream) continueMessage(m *uiMessage, seen int) {
	s.turn, s.seen = m.ID, seen
	for _, part := range m.Parts {
		if part.ToolCallID != "" {
			s.parts[part.ToolCallID] = part.State
		}
	}
}

func (s *uiStream) begin(t *transcript) (from int) {
	s.t = t
	switch {
	case s.turn != "": // it is continued
		s.seen = cmp.Or(s.seen, t.top.position)
		maps.DeleteFunc(s.parts, func(id, _ string) bool { return t.calls[id] == nil })
		return 0
	case s.isReplay && t.lastMessage != nil:
		s.awaited = s.planReplay().id
	case s.isReplay && len(t.top.posts) > 0:
		s.awaited = t.top.posts[0].id
	}
	for i, e := range slices.Backward(t.events) {
		if e.message != nil && e.message.id == s.awaited {
			s.beginTurn(turnAfter(s.awaited))
			return i + 1
		}
	}
	s.turn = turnAfter(s.awaited) // for the stream that ends before the model has the message
	return len(t.events)
}

// planReplay returns the message whose turn a replay begins with. That is the last one, unless
// a call of an earlier turn has changed since, which the client can only be shown in that turn.
func (s *uiStream) planReplay() (first *message) {
	s.settled = map[*call]bool{}
	wanted := map[*message]bool{s.t.lastMessage: true}
	isLastTurn := true
	for _, e := range slices.Backward(s.t.events) {
		switch {
		case e.message != nil:
			isLastTurn = false
			if wanted[e.message] {
				first = e.message
			}
		case e.call != nil && !e.call.isStep():
			s.settled[e.call] = e.call.result != nil
			wanted[e.call.after] = wanted[e.call.after] || isLastTurn
		}
	}
	return first
}

// isOfThisTurn reports whether the call was made in the turn that is being shown.
func (s *uiStream) isOfThisTurn(c *call) bool {
	return c != nil && c.after != nil && turnAfter(c.after.id) == s.turn
}

func (s *uiStream) message(e event) bool {
	turn := turnAfter(e.message.id)
	switch {
	case s.awaited == e.message.id:
		s.beginTurn(turn)
	case s.awaited != "" || e.position < s.seen || turn == s.turn:
	case s.isReplay: // then a start with another id begins another message
		s.offerPending(s.approvalsOfThisTurn())
		s.beginTurn(turn)
	default:
		return false
	}
	return true
}

// approvalsOfThisTurn leaves the other pending calls for the last turn, where the client acts on them.
func (s *uiStream) approvalsOfThisTurn() []tenon.Call {
	return slices.DeleteFunc(s.t.top.conv.Result().Pending, func(p tenon.Call) bool {
		c := s.t.calls[p.ID]
		return !p.NeedsApproval || !s.isOfThisTurn(c) || c.isStep()
	})
}

// send starts the message first, so that a turn with nothing in it leaves none.
func (s *uiStream) send(kind string, fields object) {
	if !s.isStarted {
		s.isStarted = true
		s.out.send("start", object{"messageId": s.turn})
	}
	s.out.send(kind, fields)
}

func (s *uiStream) startStep() {
	s.send("start-step", nil)
	s.inStep = nil
}

// skips reports whether a reply is another turn's, or one that the client has.
func (s *uiStream) skips(r *reply) bool {
	return s.awaited != "" || r.position > 0 && r.position < s.seen
}

func (s *uiStream) write(r *reply, thinking, text string) {
	if s.skips(r) {
		return
	}
	if r.caller != nil {
		s.writeAgent(r, thinking, text)
		return
	}
	if !s.isWriting {
		s.isWriting = true
		s.startStep()
	}
	if thinking != "" {
		s.extend("reasoning", &s.thinking, r.id+"-thinking", thinking)
	}
	if text != "" {
		s.closePart("reasoning", &s.thinking)
		s.extend("text", &s.text, r.id, text)
	}
}

func (s *uiStream) extend(kind string, open *string, id, delta string) {
	if *open == "" {
		*open = id
		s.send(kind+"-start", object{"id": id})
	}
	s.send(kind+"-delta", object{"id": id, "delta": delta})
}

func (s *uiStream) closePart(kind string, open *string) {
	if *open != "" {
		s.send(kind+"-end", object{"id": *open})
		*open = ""
	}
}

func (s *uiStream) close(r *reply) {
	switch {
	case s.skips(r):
	case r.caller != nil:
		s.sendAgent(r.id)
		delete(s.agents, r.id)
	default:
		s.closePart("reasoning", &s.thinking)
		s.closePart("text", &s.text)
		s.send("finish-step", nil)
		s.isWriting = false
	}
}

func (s *uiStream) discard() {
	for id, part := range s.agents {
		part.thinking.Reset()
		part.text.Reset()
		s.sendAgent(id)
	}
	if !s.isWriting || s.thinking == "" && s.text == "" {
		return
	}
	s.send("reset-step", nil)
	s.thinking, s.text = "", ""
	removed := s.inStep
	s.inStep = nil
	for _, id := range removed {
		s.parts[id], s.progress[id] = "", ""
		s.call(event{call: s.t.calls[id], position: s.seen})
	}
}

func (s *uiStream) end(e ending) {
	s.offerPending(e.result.Pending)
	if s.isStarted || e.err != nil || e.result.State == tenon.StateWaiting {
		s.send("message-metadata", object{"messageMetadata": s.h.status(e, s.user)})
	}
	switch {
	case errors.Is(e.err, tenon.ErrCanceled):
		s.out.send("abort", nil)
		s.out.send("finish", object{"finishReason": "other"})
	case e.err != nil:
		_, message := explain(e.err)
		s.out.send("error", object{"errorText": message})
	case e.result.State == tenon.StateWaiting:
		s.out.send("finish", object{"finishReason": "tool-calls"})
	default:
		s.out.send("finish", object{"finishReason": "stop"})
	}
	fmt.Fprint(&s.out.buffer, "data: [DONE]\n\n")
}
