package chat_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	tt "github.com/tenon/tenon/tenontest"
)

func TestNewNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, err := chat.New(w.agent(), chat.Options{})
	expectIn(t, err.Error(), "Options.User")
	_, err = chat.New(w.agent(), chat.Options{User: identify, MaxRuns: -1})
	expectIn(t, err.Error(), "negative")
	w.cfg.Store = nil
	_, err = chat.New(w.agent(), w.opts)
	expectIn(t, err.Error(), "Config.Store")
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.serve()
	attached := func(url string) object {
		return uiPost("c", object{"id": "m", "role": "user", "parts": []object{{"type": "file", "filename": "a.zip", "url": url}}})
	}
	for _, test := range []struct {
		path string
		body any
		want string
	}{
		{"/api/chat", "{", "not JSON"},
		{"/api/chat", `{"id":"c","messages":"hi"}`, `a JSON string at ".messages"`},
		{"/api/chat", "null", `needs an "id"`},
		{"/api/chat", uiPost("c", said("", "Hello.")), `needs an "id"`},
		{"/api/chat", uiPost("c", said("m", " ")), "empty"},
		{"/api/chat", uiPost("c", said("m\n", "Hello.")), "printable"},
		{"/api/chat", uiPost(strings.Repeat("c", 201), said("m", "Hello.")), "200 bytes"},
		{"/api/chat", attached("https://example.com/a.png"), "not a link"},
		{"/api/chat", attached("data:;base64,!"), "not in base64"},
		{"/api/chat", attached("data:;base64," + base64.StdEncoding.EncodeToString([]byte("PK\x03\x04\x01\x02\x00\xff"))), `"a.zip" cannot be used`},
		{"/ag-ui", "{}", "threadId"},
		{"/ag-ui", aguiPost("c", object{"id": "m", "role": "user", "content": 1}), "a string or a list"},
	} {
		expectIn(t, s.expect(400, "customer", "POST", test.path, test.body), test.want)
	}
	for _, query := range []string{"state=odd", "since=today", "cursor=x"} {
		s.expect(400, "customer", "GET", "/api/runs?"+query, nil)
	}
	w.expectRequests(0)
}

func TestABodyPastItsLimitIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.opts.MaxBody = 1000
	s := w.serve()
	expectIn(t, s.expect(413, "customer", "POST", "/api/chat", uiPost("c", said("m", strings.Repeat("a", 1000)))), "1000 bytes")

	ofNoLength := io.MultiReader(strings.NewReader(strings.Repeat(" ", 2000)))
	req, err := http.NewRequestWithContext(t.Context(), "POST", s.url+"/ag-ui", ofNoLength)
	must(t, err)
	req.Header = http.Header{"X-User": {"customer"}, "Content-Type": {"application/json"}}
	res, err := http.DefaultClient.Do(req)
	must(t, err)
	defer res.Body.Close()
	if res.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("got %s", res.Status)
	}
}

func TestStopWorksWhenStreamsAreAtTheirLimit(t *testing.T) {
	t.Parallel()
	g := newGate()
	w := newWorld(t, halting(g))
	w.opts.MaxStreams = 1
	s := w.serve()
	stream := s.open("customer", "POST", "/api/chat", uiPost("c", said("m", "Hello.")))
	<-g.reached
	s.expect(503, "customer", "POST", "/ag-ui", aguiPost("c"))
	if res := s.open("customer", "GET", "/api/chat/c/stream", nil); res.Header.Get("Retry-After") == "" {
		t.Errorf("got %s with no Retry-After", res.Status)
	}
	s.expect(204, "customer", "POST", "/api/chat/c/stop", nil)
	data, err := io.ReadAll(stream.Body)
	must(t, err)
	expectIn(t, string(data), `"type":"abort"`)
}

func TestRunsPastTheirLimit(t *testing.T) {
	t.Parallel()
	g := newGate()
	w := newWorld(t, tt.Reply(refundA1), halting(g), sayDone.Times(2))
	w.opts.MaxRuns = 1
	s := w.serve()
	s.say("owner", "waiting", "m", "Refund it.")
	s.open("customer", "POST", "/api/chat", uiPost("busy", said("m", "Hello.")))
	<-g.reached

	s.expect(503, "customer", "POST", "/api/chat", uiPost("new", said("m", "Hello.")))
	if records, err := w.store.Load(t.Context(), "new", 0); err != nil || len(records) > 0 {
		t.Errorf("a refused message left %d records, %v", len(records), err)
	}
	if res := s.open("customer", "POST", "/api/chat", uiPost("busy", said("n", "More."))); res.StatusCode != 200 {
		t.Errorf("a message for the run that is under way got %s", res.Status)
	}
	call := w.load("waiting").Result().Pending[0].ID
	s.expect(204, "owner", "POST", "/api/runs/waiting/decisions", object{"call": call, "approved": true})
	w.expectEffects()
	g.open()
	w.awaitState("waiting", tenon.StateDone)
	w.awaitState("busy", tenon.StateDone)
	w.expectEffects("refund A1")
}

// stuckWriter is the connection of a client that reads nothing until the gate opens.
type stuckWriter struct {
	strings.Builder
	t    *testing.T
	gate *gate
}

func (*stuckWriter) Header() http.Header { return http.Header{} }
func (*stuckWriter) WriteHeader(int)     {}
func (*stuckWriter) Flush()              {}

func (w *stuckWriter) Write(data []byte) (int, error) {
	w.gate.wait(w.t.Context())
	return w.Builder.Write(data)
}

func TestASlowReaderHoldsUpNoRunAndMissesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(tt.Text("One."), tt.Call("echo", order{"hi"})).Times(3), sayDone)
	s := w.serve()
	body := `{"id":"c","message":{"id":"m","role":"user","parts":[{"type":"text","text":"Hello."}]}}`
	req, err := http.NewRequestWithContext(t.Context(), "POST", "/api/chat", strings.NewReader(body))
	must(t, err)
	req.Header = http.Header{"X-User": {"customer"}, "Content-Type": {"application/json"}}
	out, served := &stuckWriter{t: t, gate: newGate()}, make(chan struct{})
	go func() {
		defer close(served)
		s.handler.ServeHTTP(out, req)
	}()
	<-out.gate.reached
	w.awaitState("c", tenon.StateDone)
	out.gate.open()
	<-served
	if n := strings.Count(out.String(), "tool-output-available"); n != 3 {
		t.Errorf("the stream has %d results, want 3", n)
	}
	expectIn(t, out.String(), "Done", "[DONE]")
}
