package tenontest

import (
	"fmt"
	"net/http/httptest"

	"github.com/tidwall/gjson"
)

// A notice is something for a session's streams to send.
type notice struct {
	json     string
	previews string // the type of event that it previews, or "" if it is an event
}

// A watcher is a ResponseWriter that is shown each block of a reply as it is written.
type watcher interface{ watch(block string) }

// A replyRecorder takes a model's reply for a session.
type replyRecorder struct {
	*httptest.ResponseRecorder
	show func(block gjson.Result)
}

func (r replyRecorder) watch(block string) { r.show(gjson.Parse(block)) }

// preview announces the event that a block will become if its reply is completed.
func (s *session) preview(b gjson.Result) {
	kind := map[string]string{"text": "agent.message", "thinking": "agent.thinking"}[b.Get("type").Str]
	if kind == "" {
		return
	}
	id := newID("sevt")
	s.previewed = append(s.previewed, id)
	s.feed = append(s.feed, notice{fmt.Sprintf(`{"type":"event_start","event":{"type":%q,"id":%q}}`, kind, id), kind})
	for _, piece := range fragments(b.Get("text").Str) {
		delta := `{"type":"content_delta","index":0,"content":{"type":"text","text":` + quote(piece) + `}}`
		s.feed = append(s.feed, notice{fmt.Sprintf(`{"type":"event_delta","event_id":%q,"delta":%s}`, id, delta), kind})
	}
	s.wake()
}

// conclude gives an event's fields the id of the oldest preview that is open.
func (s *session) conclude(fields string) string {
	if len(s.previewed) == 0 {
		return fields // A recorded response has no previews.
	}
	id := s.previewed[0]
	s.previewed = s.previewed[1:]
	return set(fields, "id", quote(id))
}
