package chat

import (
	"errors"
	"fmt"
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
	isContinued := s.turn != ""
	if isContinued {
		if s.seen == 0 {
			s.seen = t.top.position
		}
		return 0
	}
	for i, e := range slices.Backward(t.events) {
		if e.message != nil && (s.isReplay || e.message.id == s.awaited) {
			s.beginTurn(turnAfter(e.message.id))
			return i + 1
		}
	}
	if s.isReplay && len(t.top.posts) > 0 {
		s.awaited = t.top.posts[0].id
	}
	s.turn = turnAfter(s.awaited) // for the stream that ends before the model has the message
	return len(t.events)
}

func (s *uiStream) message(e event) bool {
	turn := turnAfter(e.message.id)
	switch {
	case s.awaited == e.message.id:
		s.beginTurn(turn)
	case s.awaited != "" || e.position < s.seen || turn == s.turn:
	case s.isReplay: // then a start with another id begins another message
		s.offerPending(s.t.top.conv.Result().Pending)
		s.beginTurn(turn)
	default:
		return false
	}
	return true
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
