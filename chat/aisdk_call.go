package chat

import (
	"encoding/json"
	"maps"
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
	hasOutput := strings.HasPrefix(state, "output-")
	if state == finished || hasOutput && !isBrowsers {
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
		if !hasOutput {
			for _, f := range files {
				s.send("file", object{"url": f.url(), "mediaType": f.mediaType})
			}
		}
	}
	s.parts[c.id] = finished
}

// finished is the state of a part whose result this stream has sent.
const finished = "finished"

// offerPending sends the calls that wait for the client. Those that have no part yet get a step of their own.
func (s *uiStream) offerPending(pending []tenon.Call) {
	offered := slices.DeleteFunc(slices.Clone(pending), func(p tenon.Call) bool { return !s.offers(p) })
	hasStep := false
	for _, p := range offered {
		c, state := s.t.calls[p.ID], s.parts[p.ID]
		if state == "" && !hasStep {
			hasStep = true
			s.startStep()
		}
		if state == "" || !p.NeedsApproval && state != inputAvailable {
			s.announce(c, p.Input, p.NeedsApproval)
		}
		if p.NeedsApproval && state != approvalRequested {
			s.request(c, p.Reason)
		}
	}

	// A call that is approved and still has no result would have the client send it again, for ever.
	hasResponded := slices.Contains(slices.Collect(maps.Values(s.parts)), approvalResponded)
	if hasResponded && len(offered) == 0 {
		s.startStep()
	}
}

// offers reports whether a pending call is for the client to decide or to run, in this turn.
func (s *uiStream) offers(p tenon.Call) bool {
	c := s.t.calls[p.ID]
	if c == nil {
		return false
	}
	if !p.NeedsApproval {
		return s.h.runsInBrowser(p)
	}
	_, isInTurn := s.parts[p.ID]
	return s.user.CanApprove && (isInTurn || c.isStep())
}
