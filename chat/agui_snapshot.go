package chat

import (
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// snapshot returns the messages of the events that have been shown, and those that the
// model has yet to get.
func (s *aguiStream) snapshot() (messages []object) {
	shown := s.t.events[:s.shown]
	for _, e := range shown {
		if e.call != nil {
			s.noteSent(e)
		}
	}
	for _, e := range shown {
		switch {
		case e.message != nil:
			messages = append(messages, userAGUIMessage(e.message))
		case e.reply != nil:
			messages = append(messages, s.replyMessages(e.reply)...)
		}
	}
	for _, e := range s.t.events[s.shown:] {
		if e.message != nil {
			messages = append(messages, userAGUIMessage(e.message))
		}
	}
	for _, m := range s.t.top.posts {
		messages = append(messages, userAGUIMessage(m))
	}
	return messages
}

func (s *aguiStream) replyMessages(r *reply) (messages []object) {
	if r.thinking != "" {
		messages = append(messages, object{"id": r.id + "-thinking", "role": "reasoning", "content": r.thinking})
	}
	var calls, results, notes []object
	for _, c := range r.calls {
		sent, ok := s.sent[c]
		if !ok {
			continue
		}
		calls = append(calls, object{"id": c.id, "type": "function", "function": object{"name": c.name, "arguments": string(c.input)}})
		if sent.result != nil {
			result := resultFields(c, "id")
			if failure := c.failure(); failure != "" {
				result["error"] = failure
			}
			results = append(results, result)
		}
		if c.progress != "" {
			notes = append(notes, object{"id": c.id + "-progress", "role": "activity", "activityType": "progress", "content": progressOf(c)})
		}
	}
	if r.text != "" || calls != nil {
		m := object{"id": r.id, "role": "assistant", "content": r.text}
		if calls != nil {
			m["toolCalls"] = calls
		}
		messages = append(messages, m)
	}
	messages = slices.Concat(messages, results, notes)
	for _, m := range messages {
		attribute(r.caller, m)
	}
	return messages
}

// resultFields returns those that a result has both as an event and as a message, whose ids have different keys.
func resultFields(c *call, idKey string) object {
	fields := object{idKey: c.id + "-result", "role": "tool", "toolCallId": c.id}
	if failure := c.failure(); failure != "" {
		fields["content"], fields["metadata"] = failure, object{"failed": true}
	} else {
		fields["content"] = aguiContent(c.result.Content)
	}
	return fields
}

func progressOf(c *call) object { return object{"toolCallId": c.id, "note": c.progress} }

func userAGUIMessage(m *message) object {
	return object{"id": m.id, "role": "user", "content": aguiContent(m.blocks)}
}

// aguiContent returns a string, or parts if there are files.
func aguiContent(blocks []tenon.Block) any {
	text, files := split(blocks)
	if len(files) == 0 {
		return text
	}
	var parts []object
	for _, f := range files {
		part := object{"type": "document", "source": object{"type": "data", "value": f.data, "mimeType": f.mediaType}}
		if strings.HasPrefix(f.mediaType, "image/") {
			part["type"] = "image"
		}
		if f.name != "" {
			part["metadata"] = object{"filename": f.name}
		}
		parts = append(parts, part)
	}
	if text != "" {
		parts = append(parts, object{"type": "text", "text": text})
	}
	return parts
}

// hold notes that the client has a message. It places results and notes by itself.
func (s *aguiStream) hold(role, id string) {
	if role != "tool" && role != "activity" && !s.isHeld[id] {
		s.held = append(s.held, id)
		s.isHeld[id] = true
	}
	s.reasoned = s.reasoned || role == "reasoning"
}

// sendMessages makes messages all that the client has.
//
// The client keeps the order of those that it has, and adds the others after them. So if that
// would be wrong, it is first sent a snapshot without them. And it keeps its reasoning
// messages unless a snapshot has one, so a blank one may have to stand in.
func (s *aguiStream) sendMessages(messages []object) {
	blank := []object{}
	if s.reasoned {
		blank = append(blank, object{"id": "no-thinking", "role": "reasoning", "content": ""})
	}
	if !slices.ContainsFunc(messages, func(m object) bool { return m["role"] == "reasoning" }) {
		messages = append(blank, messages...) //nolint:gocritic // blank keeps its length.
	}
	had := s.held
	s.held, s.isHeld = nil, map[string]bool{}
	for _, m := range messages {
		s.hold(m["role"].(string), m["id"].(string))
	}
	kept := slices.DeleteFunc(had, func(id string) bool { return !s.isHeld[id] })
	if !slices.Equal(kept, s.held[:len(kept)]) {
		s.out.send("MESSAGES_SNAPSHOT", object{"messages": blank})
	}
	s.out.send("MESSAGES_SNAPSHOT", object{"messages": messages})
}
