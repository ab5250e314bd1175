package chat

import "strings"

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
