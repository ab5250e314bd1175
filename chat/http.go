package chat

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"time"
)

const (
	writeTime = 30 * time.Second // for each piece of a response
	pieceSize = 64 << 10
	maxBuffer = 1 << 20          // that a stream collects before it writes
	keepAlive = 15 * time.Second // the longest that a stream is silent, as proxies cut idle ones
)

// An object is a piece of a protocol.
type object = map[string]any

// checkContentType keeps other sites from posting with a user's cookies. A browser
// sends JSON to another origin only if that has agreed to it.
func checkContentType(r *http.Request) error {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if r.Method == http.MethodPost && mediaType != "application/json" {
		return &refusal{http.StatusUnsupportedMediaType, "Send the request with Content-Type: application/json."}
	}
	return nil
}

func writeJSON(w http.ResponseWriter, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = write(w, data) // the client is gone
	return nil
}

// write gives up on a client that has stopped reading, and not on one that is slow.
func write(w http.ResponseWriter, data []byte) error {
	control := http.NewResponseController(w)
	for len(data) > 0 {
		_ = control.SetWriteDeadline(time.Now().Add(writeTime))
		n, err := w.Write(data[:min(len(data), pieceSize)])
		if err != nil {
			return err
		}
		data = data[n:]
	}
	err := control.Flush()
	_ = control.SetWriteDeadline(time.Time{})
	return err
}

// cut ends a response so that its client does not take it for complete. It panics only as a
// last resort, since middleware that recovers would log that, and then complete the response.
func cut(w http.ResponseWriter) {
	if err := http.NewResponseController(w).SetWriteDeadline(time.Unix(1, 0)); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// An eventStream is a response of server-sent events, which it collects until a flush.
type eventStream struct {
	w       http.ResponseWriter
	buffer  bytes.Buffer
	flushed time.Time
	err     error // the first

	isHeldBack bool // middleware hides Flush, so the events come late
}

// send adds an event of a type, with its other fields.
func (s *eventStream) send(kind string, fields object) {
	if fields == nil {
		fields = object{}
	}
	fields["type"] = kind
	s.buffer.WriteString("data: ")
	if err := json.NewEncoder(&s.buffer).Encode(fields); err != nil && s.err == nil {
		s.err = err
	}
	s.buffer.WriteByte('\n')
	if s.buffer.Len() > maxBuffer {
		_ = s.flush() // the next one gives the same error
	}
}

func (s *eventStream) flush() error {
	if s.flushed.IsZero() {
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("X-Accel-Buffering", "no") // for nginx
	}
	if s.buffer.Len() == 0 && time.Since(s.flushed) >= keepAlive {
		s.buffer.WriteString(":\n\n")
	}
	if s.buffer.Len() > 0 && s.err == nil {
		s.err = write(s.w, s.buffer.Bytes())
		s.flushed = time.Now()
	}
	if errors.Is(s.err, http.ErrNotSupported) {
		s.err, s.isHeldBack = nil, true
	}
	s.buffer.Reset()
	if s.buffer.Cap() > pieceSize { // a history is not worth keeping room for
		s.buffer = bytes.Buffer{}
	}
	return s.err
}
