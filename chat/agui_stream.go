package chat

import (
	"errors"
	"net/http"
	"slices"

	"github.com/tenon/tenon"
)

// An aguiStream is AG-UI's protocol. It begins with a snapshot of the conversation, which
// replaces whatever the client believed, and goes on with events.
type aguiStream struct {
	h   *Handler
	out *eventStream
	t   *transcript

	user            User
	threadID, runID string

	shown    int             // how many of the transcript's events the client has
	held     []string        // the ids of its user's, assistant's and reasoning messages, in order
	isHeld   map[string]bool // the same
	reasoned bool            // it has a reasoning message
	sent     map[*call]call  // each call as it was last sent

	needsSnapshot bool // after the last of the messages in a row

	thinking, text map[*call]string // the ids of the messages that are open, by their agent's caller
	agents         []*call          // whose sub-agents are started and not finished, callers first
}

func (h *Handler) newAGUIStream(w http.ResponseWriter, user User, req *aguiRequest) *aguiStream {
	s := &aguiStream{
		h: h, out: &eventStream{w: w}, user: user, threadID: req.ThreadID, runID: req.RunID,
		isHeld: map[string]bool{}, sent: map[*call]call{}, thinking: map[*call]string{}, text: map[*call]string{},
	}
	for _, m := range req.Messages {
		s.hold(m.Role, m.ID)
	}
	return s
}

func (s *aguiStream) start() {
	s.out.send("RUN_STARTED", object{"threadId": s.threadID, "runId": s.runID, "protocolVersion": "1.0"})
}

// sendEmptyRun is all there is to a conversation that has not begun.
func (s *aguiStream) sendEmptyRun() {
	s.start()
	s.sendMessages(nil)
	s.out.send("RUN_FINISHED", object{"threadId": s.threadID, "runId": s.runID})
	_ = s.out.flush() // the client is gone
}

func (s *aguiStream) begin(t *transcript) (from int) {
	s.t, s.shown = t, len(t.events)
	s.start()
	s.sendMessages(s.snapshot())
	return s.shown
}

// send sends an event of the agent, or of the sub-agent that runs caller.
func (s *aguiStream) send(caller *call, kind string, fields object) {
	if caller != nil {
		s.startAgent(caller)
	}
	s.out.send(kind, attribute(caller, fields))
}

func attribute(caller *call, fields object) object {
	if caller != nil {
		fields["subagentRunId"] = caller.id
	}
	return fields
}

func (s *aguiStream) startAgent(c *call) {
	if slices.Contains(s.agents, c) {
		return
	}
	fields := object{"subagentRunId": c.id, "name": c.name, "parentToolCallId": c.id, "parentMessageId": c.reply.id}
	if c.caller != nil {
		s.startAgent(c.caller)
		fields["parentSubagentRunId"] = c.caller.id
	}
	s.out.send("SUBAGENT_STARTED", fields)
	s.agents = append(s.agents, c)
}

// message sends a snapshot unless the client has the message, and has it last. It may have
// come from another window, or have been sent before a reply that the model wrote first.
// Messages in a row share one snapshot.
func (s *aguiStream) message(e event) bool {
	s.shown++
	isLastHeld := len(s.held) > 0 && s.held[len(s.held)-1] == e.message.id
	s.needsSnapshot = s.needsSnapshot || !isLastHeld
	moreFollow := s.shown < len(s.t.events) && s.t.events[s.shown].message != nil
	if s.needsSnapshot && !moreFollow {
		s.needsSnapshot = false
		s.sendMessages(s.snapshot())
	}
	return true
}

func (s *aguiStream) write(r *reply, thinking, text string) {
	if thinking != "" {
		id := r.id + "-thinking"
		if s.thinking[r.caller] == "" {
			s.thinking[r.caller] = id
			s.hold("reasoning", id)
			s.send(r.caller, "REASONING_START", object{"messageId": id})
			s.send(r.caller, "REASONING_MESSAGE_START", object{"messageId": id, "role": "reasoning"})
		}
		s.send(r.caller, "REASONING_MESSAGE_CONTENT", object{"messageId": id, "delta": thinking})
	}
	if text != "" {
		s.closeThinking(r.caller)
		if s.text[r.caller] == "" {
			s.text[r.caller] = r.id
			s.hold("assistant", r.id)
			s.send(r.caller, "TEXT_MESSAGE_START", object{"messageId": r.id, "role": "assistant"})
		}
		s.send(r.caller, "TEXT_MESSAGE_CONTENT", object{"messageId": r.id, "delta": text})
	}
}

func (s *aguiStream) closeThinking(caller *call) {
	if id := s.thinking[caller]; id != "" {
		s.send(caller, "REASONING_MESSAGE_END", object{"messageId": id})
		s.send(caller, "REASONING_END", object{"messageId": id})
		delete(s.thinking, caller)
	}
}

func (s *aguiStream) closeText(caller *call) {
	if id := s.text[caller]; id != "" {
		s.send(caller, "TEXT_MESSAGE_END", object{"messageId": id})
		delete(s.text, caller)
	}
}

func (s *aguiStream) close(r *reply) {
	s.shown++
	s.closeThinking(r.caller)
	s.closeText(r.caller)
}

func (s *aguiStream) discard() {
	for caller := range s.thinking {
		s.closeThinking(caller)
	}
	for caller := range s.text {
		s.closeText(caller)
	}
	s.sendMessages(s.snapshot())
}

func (s *aguiStream) call(e event) {
	s.shown++
	c := e.call
	if c.isStep() {
		return
	}
	had, isKnown := s.sent[c]
	if !isKnown || string(had.input) != string(c.input) {
		s.hold("assistant", c.reply.id)
		s.send(c.caller, "TOOL_CALL_START", object{"toolCallId": c.id, "toolCallName": c.name, "parentMessageId": c.reply.id})
		s.send(c.caller, "TOOL_CALL_ARGS", object{"toolCallId": c.id, "delta": string(c.input)})
		s.send(c.caller, "TOOL_CALL_END", object{"toolCallId": c.id})
	}
	if had.progress != c.progress {
		s.send(c.caller, "ACTIVITY_SNAPSHOT", object{"messageId": c.id + "-progress", "activityType": "progress", "content": progressOf(c)})
	}
	if had.result == nil && e.isResult {
		s.finishAgent(c)
		s.send(c.caller, "TOOL_CALL_RESULT", resultFields(c, "messageId"))
	}
	s.noteSent(e)
}

// noteSent leaves a call's result for the event that brings it, which follows those of its sub-agent.
func (s *aguiStream) noteSent(e event) {
	now := *e.call
	if !e.isResult {
		now.result = nil
	}
	s.sent[e.call] = now
}

func (s *aguiStream) finishAgent(c *call) {
	i := slices.Index(s.agents, c)
	if i < 0 {
		return
	}
	s.agents = slices.Delete(s.agents, i, i+1)
	if failure := c.failure(); failure != "" {
		s.out.send("SUBAGENT_ERROR", object{"subagentRunId": c.id, "message": failure})
		return
	}
	s.out.send("SUBAGENT_FINISHED", object{"subagentRunId": c.id})
}

func (s *aguiStream) end(e ending) {
	if e.err != nil && !errors.Is(e.err, tenon.ErrCanceled) {
		code, message := explain(e.err)
		s.out.send("RUN_ERROR", object{"code": code, "message": message})
		return
	}
	outcome := s.outcome(e) // which may start the sub-agents that it names
	for _, c := range slices.Backward(s.agents) {
		s.out.send("SUBAGENT_FINISHED", object{"subagentRunId": c.id, "outcome": object{"type": "suspended"}})
	}
	s.out.send("RUN_FINISHED", object{"threadId": s.threadID, "runId": s.runID, "outcome": outcome, "result": s.h.status(e, s.user)})
}

func (s *aguiStream) outcome(e ending) object {
	var interrupts []object
	forBrowser := []string{}
	for _, p := range e.result.Pending {
		switch c := s.t.calls[p.ID]; {
		case c == nil:
		case p.NeedsApproval && s.user.CanApprove:
			interrupts = append(interrupts, s.interrupt(c, p))
		case s.h.runsInBrowser(p):
			forBrowser = append(forBrowser, p.ID)
		}
	}
	switch {
	case e.err != nil:
		return object{"type": "cancelled"}
	case len(interrupts) > 0:
		return object{"type": "interrupt", "interrupts": interrupts}
	}
	return object{"type": "success", "pendingToolCallIds": forBrowser}
}

func (s *aguiStream) interrupt(c *call, pending tenon.Call) object {
	fields := object{"id": c.id, "reason": "tool_call", "toolCallId": c.id, "responseSchema": approvalSchema}
	if c.isStep() {
		delete(fields, "toolCallId")
		fields["reason"] = "confirmation"
		fields["metadata"] = object{"step": c.name, "input": pending.Input}
	}
	if pending.Reason != "" {
		fields["message"] = pending.Reason
	}
	if c.caller != nil {
		s.startAgent(c.caller)
	}
	return attribute(c.caller, fields)
}
