package chat

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// The client sends its decisions and results by itself once all the calls in the last step
// have one. So the calls that wait for it are kept back until the stream ends, and get a step
// of their own. All others are marked providerExecuted, which keeps the client from running them.

// call brings a call's part up to date.
func (s *uiStream) call(e event) {
	c := e.call
	state, isKnown := s.parts[c.id]
	hasNewResult := c.result != nil && !s.settled[c]
	isShownElsewhere := e.position < s.seen || s.isReplay && !s.isOfThisTurn(c) && !hasNewResult
	switch {
	case s.awaited != "" || !isKnown && isShownElsewhere:
		return
	case state == "" && (c.isStep() || c.result == nil && s.awaitsClient(c)):
		s.parts[c.id] = ""
		return
	case state == "":
		s.announce(c, c.input, true)
	}
	if c.approved != nil && s.parts[c.id] == approvalRequested {
		s.respond(c)
	}
	if c.progress != s.progress[c.id] {
		s.progress[c.id] = c.progress
		s.send("data-progress", progressPart(c))
	}
	if c.result != nil {
		s.finishCall(c)
	}
}

func (s *uiStream) awaitsClient(c *call) bool {
	return c.asks && s.user.CanApprove || slices.Contains(s.h.opts.BrowserTools, c.name)
}

func (s *uiStream) announce(c *call, input json.RawMessage, isServers bool) {
	fields := toolPart(c, input, isServers)
	fields["toolName"] = c.name
	s.send("tool-input-available", fields)
	s.parts[c.id] = inputAvailable
	s.inStep = append(s.inStep, c.id)
}

// toolPart returns the fields that a call has both in a stream and in a message.
func toolPart(c *call, input json.RawMessage, isServers bool) object {
	fields := object{"toolCallId": c.id, "input": input, "providerExecuted": isServers}
	if !suitsClient(input) {
		fields["input"] = string(input)
	}
	if c.caller != nil {
		fields["toolMetadata"] = object{"parentToolCallId": c.caller.id}
	}
	return fields
}

func progressPart(c *call) object {
	return object{"id": c.id, "data": object{"toolCallId": c.id, "note": c.progress}}
}

func (s *uiStream) request(c *call, reason string) {
	fields := object{"approvalId": c.id, "toolCallId": c.id}
	if reason != "" {
		fields["reason"] = reason
	}
	s.send("tool-approval-request", fields)
	s.parts[c.id] = approvalRequested
}

func (s *uiStream) respond(c *call) {
	s.send("tool-approval-response", object{"approvalId": c.id, "approved": *c.approved, "reason": c.reason})
	s.parts[c.id] = approvalResponded
}

func (s *uiStream) finishCall(c *call) {
	state := s.parts[c.id]
	isBrowsers := slices.Contains(s.h.opts.BrowserTools, c.name) // whose result the client may only believe to be recorded
	if strings.HasPrefix(state, "output-") && !isBrowsers || state == finished {
		return
	}
	fields := object{"toolCallId": c.id, "providerExecuted": true}
	switch failure := c.failure(); {
	case c.isDenied():
		if state != approvalResponded {
			s.request(c, "")
			s.respond(c)
		}
		s.send("tool-output-denied", fields)
	case failure != "":
		fields["errorText"] = failure
		s.send("tool-output-error", fields)
	default:
		output, files := outputOf(c.result)
		fields["output"] = output
		s.send("tool-output-available", fields)
		if !strings.HasPrefix(state, "output-") {
			for _, f := range files {
				s.send("file", object{"url": f.url(), "mediaType": f.mediaType})
			}
		}
	}
	s.parts[c.id] = finished
}

// finished is the state of a part whose result this stream has sent.
const finished = "finished"

// offerPending sends the calls that wait for the client.
func (s *uiStream) offerPending(pending []tenon.Call) {
	hasStep, waits := false, false
	for _, p := range pending {
		c := s.t.calls[p.ID]
		state, isKnown := s.parts[p.ID]
		asks := p.NeedsApproval && s.user.CanApprove && (isKnown || c != nil && c.isStep())
		if c == nil || !asks && !s.h.runsInBrowser(p) {
			continue
		}
		waits = true
		if state == "" && !hasStep {
			hasStep = true
			s.startStep()
		}
		if state == "" || !asks && state != inputAvailable {
			s.announce(c, p.Input, asks)
		}
		if asks && state != approvalRequested {
			s.request(c, p.Reason)
		}
	}

	// A call that is approved and still has no result would have the client send it again, for ever.
	for _, state := range s.parts {
		if state == approvalResponded && !waits {
			s.startStep()
			return
		}
	}
}

// An agentPart is the data part of a sub-agent's reply.
type agentPart struct {
	caller         *call
	thinking, text strings.Builder
	sent           int // how many bytes of those
}

// writeAgent sends a long part only when it has grown by an eighth, since each one replaces the last.
func (s *uiStream) writeAgent(r *reply, thinking, text string) {
	part := s.agents[r.id]
	if part == nil {
		part = &agentPart{caller: r.caller}
		s.agents[r.id] = part
	}
	part.thinking.WriteString(thinking)
	part.text.WriteString(text)
	const short = 500
	if part.size() < short || part.size() > part.sent+part.sent/8 {
		s.sendAgent(r.id)
	}
}

func (p *agentPart) size() int { return p.thinking.Len() + p.text.Len() }

func (s *uiStream) sendAgent(id string) {
	if part := s.agents[id]; part.size() != part.sent {
		part.sent = part.size()
		s.send("data-agent", agentData(&reply{id: id, caller: part.caller, thinking: part.thinking.String(), text: part.text.String()}))
	}
}

func agentData(r *reply) object {
	return object{"id": r.id, "data": object{"toolCallId": r.caller.id, "name": r.caller.name, "thinking": r.thinking, "text": r.text}}
}
