package managed

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/backend"
)

// A display shows a reply's text while it is written.
//
// A stream previews each of the agent's messages with deltas. They can stop early, a
// new connection misses some, and a request that fails never gives its message. So the
// display keeps what it has shown and compares it with the messages themselves. It adds
// what is missing at the end, and on any other difference takes it all back.
type display struct {
	listener backend.Listener
	muted    bool            // no one listens, so the text is only kept
	shown    strings.Builder // since the last retraction
	preview  string          // the message whose deltas continue what is shown
	open     bool            // a preview of the model's current request has begun on this connection
	deltas   int             // how many have been shown
}

// follow takes an event of the stream, and the view that has it.
func (d *display) follow(e gjson.Result, v *view) {
	switch e.Get("type").Str {
	case previewStart:
		d.startPreview(e.Get("event.id").Str, v)
	case previewDelta:
		id := e.Get("event_id").Str
		if id == d.preview && !v.seen[id] {
			d.deltas++
			d.add(e.Get("delta.content.text").Str)
		}
	case requestEnd:
		d.closePreviews()
		if e.Get("is_error").Bool() {
			d.settle(v.text())
		}
	default:
		text := v.text()
		if !strings.HasPrefix(d.shown.String(), text) { // previews may be ahead of it
			d.settle(text)
		}
	}
}

func (d *display) startPreview(id string, v *view) {
	if v.seen[id] {
		return // the history had the whole message
	}
	if !d.open {
		d.settle(v.text()) // an earlier preview that is still unfinished will stay so
	}
	d.preview, d.open = id, true
}

// closePreviews ignores all further deltas of the previews that have begun.
func (d *display) closePreviews() { d.preview, d.open = "", false }

// settle makes what is shown equal to text.
func (d *display) settle(text string) {
	d.preview = ""
	if !strings.HasPrefix(text, d.shown.String()) {
		d.retract()
	}
	d.add(text[d.shown.Len():])
}

func (d *display) retract() {
	d.shown.Reset()
	if !d.muted {
		d.listener.Retract("the session's reply differs from its preview")
	}
}

func (d *display) add(text string) {
	d.shown.WriteString(text)
	if text != "" && !d.muted {
		d.listener.Delta(false, text)
	}
}
