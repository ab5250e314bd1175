// Package mock is a scripted model that costs as little as it can: it parses no
// request, and its replies are made in advance. It keeps no state, so it serves a
// runner that sends the whole history and one that uses message threads alike.
package mock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tenon/tenon/bench/internal/work"
)

// A Mock is the handler for one work.
type Mock struct {
	work    work.Work
	replies [][]piece
	buffers sync.Pool
}

// A piece is events that are written together, after a wait.
type piece struct {
	wait   time.Duration
	events []byte
}

// New returns the mock for w.
func New(w work.Work) *Mock {
	m := &Mock{work: w, buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }}}
	for turn := range w.Turns {
		m.replies = append(m.replies, m.reply(turn))
	}
	return m
}

func (m *Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	turn, err := m.turn(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	began, due := time.Now(), time.Duration(0)
	for i, p := range m.replies[turn] {
		if i > 0 {
			_ = http.NewResponseController(w).Flush()
		}
		due += p.wait
		time.Sleep(due - time.Since(began))
		_, _ = w.Write(p.events) // a runner that left reports that itself
	}
}

// turn reads the place in the conversation from the last result. It checks that the
// tools were offered, that each call of the last reply has a result, and that the
// earlier ones are sent again or kept in a thread.
func (m *Mock) turn(r *http.Request) (int, error) {
	buf := m.buffers.Get().(*bytes.Buffer)
	defer m.buffers.Put(buf)
	buf.Reset()
	if _, err := buf.ReadFrom(r.Body); err != nil {
		return 0, err
	}
	body, calls := buf.Bytes(), len(m.work.CallMillis)
	at := bytes.LastIndex(body, []byte("result n="))
	if at < 0 {
		for i := range m.work.Tools {
			if !bytes.Contains(body, strconv.AppendQuote(nil, work.ToolName(i))) {
				return 0, fmt.Errorf("the request lacks %s", work.ToolName(i))
			}
		}
		return 0, nil
	}
	var n int
	if _, err := fmt.Sscanf(string(body[at:min(at+30, len(body))]), "result n=%d", &n); err != nil {
		return 0, err
	}
	turn := n / calls
	for i := range calls {
		if marker := work.Marker(turn*calls+i, m.work.InputBytes); bytes.LastIndex(body, []byte(marker)) < 0 {
			return 0, fmt.Errorf("the request lacks %q", marker)
		}
	}
	kept := bytes.Contains(body, []byte(work.Marker(0, m.work.InputBytes))) && len(body) > (turn+1)*calls*(m.work.InputBytes+m.work.ResultBytes)
	if !kept && !bytes.Contains(body, []byte(`"previous_message_id"`)) {
		return 0, errors.New("the request lacks part of the history")
	}
	return turn + 1, nil
}

func (m *Mock) reply(turn int) []piece {
	w, last := m.work, turn == m.work.Turns-1
	pieces := []piece{{wait: w.Latency}}
	pause := func(d time.Duration) {
		if d > 0 {
			pieces = append(pieces, piece{wait: d})
		}
	}
	event := func(kind, format string, args ...any) {
		pause(w.Pace)
		p := &pieces[len(pieces)-1]
		p.events = fmt.Appendf(p.events, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fmt.Sprintf(format, args...))
	}
	event("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[],`+
		`"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":100,"output_tokens":1}}`, turn, work.Model)
	event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
	for i := range w.Deltas {
		text := "Some words. "
		if last && i == w.Deltas-1 {
			text = work.Answer
		}
		event("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":%q}`, text)
	}
	event("content_block_stop", `,"index":0`)
	stop := "end_turn"
	if !last {
		stop = "tool_use"
		for i, millis := range w.CallMillis {
			if i > 0 {
				pause(w.CallGap)
			}
			n := turn*len(w.CallMillis) + i
			event("content_block_start", `,"index":%d,"content_block":{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, i+1, n, work.ToolName(n%w.Tools))
			input, _ := json.Marshal(work.Input{N: n, Millis: millis, Text: strings.Repeat("y", w.InputBytes)})
			for fragment := range slices.Chunk(input, 20) {
				event("content_block_delta", `,"index":%d,"delta":{"type":"input_json_delta","partial_json":%q}`, i+1, fragment)
			}
			event("content_block_stop", `,"index":%d`, i+1)
		}
	}
	event("message_delta", `,"delta":{"stop_reason":%q,"stop_sequence":null},"usage":{"output_tokens":50}`, stop)
	event("message_stop", "")
	return pieces
}
