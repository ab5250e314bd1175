package chat_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	"github.com/tenon/tenon/store"
	tt "github.com/tenon/tenon/tenontest"
)

// fuzzedRoutes take a body. In them and in a body, $C stands for a conversation that waits
// on the calls $REFUND and $LOCATE.
var fuzzedRoutes = []string{"/api/chat", "/ag-ui", "/api/runs/$C/decisions", "/api/runs/$C/answers"}

// A body is taken and streamed to an end, or is refused as the client's fault. Then it records
// nothing but its sound answers to calls, each of which stands alone. Either way the model
// refuses no request, and the conversation can still be shown.
func FuzzRequest(f *testing.F) {
	const picture = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs="
	for route, bodies := range [][]string{{
		`{"id":"$C","messages":[{"id":"n","role":"user","parts":[{"type":"text","text":"Hi"},{"type":"file","filename":"a.txt","url":"data:text/plain;base64,aGk="}]}]}`,
		`{"id":"$C-new","trigger":"submit-message","messageId":"n","message":{"id":"n","role":"user","parts":[{"type":"file","url":"data:;base64,` + picture + `"}]}}`,
		`{"id":"$C","messageId":"m-answer","messages":[{"id":"m-answer","role":"assistant","metadata":{"position":3},"parts":[` +
			`{"toolCallId":"$REFUND","state":"approval-responded","approval":{"approved":false,"reason":"No"}},{"toolCallId":"$LOCATE","state":"output-available","output":{"a":[1]}}]}]}`,
		`{"id":"$C","messages":[{"id":"a","role":"assistant","metadata":{"position":-1},"parts":[{"toolCallId":"$LOCATE","state":"output-error","errorText":"Lost"}]}]}`,
	}, {
		`{"threadId":"$C","runId":"r","messages":[{"id":"n","role":"user","content":[{"type":"text","text":"Hi"},{"type":"image","metadata":{"filename":"a"},"source":{"type":"data","value":"` + picture + `"}}]}]}`,
		`{"threadId":"$C","runId":"r","messages":[{"id":"t","role":"tool","toolCallId":"$LOCATE","content":"Denver","error":""}],` +
			`"resume":[{"interruptId":"$REFUND","status":"resolved","payload":{"approved":true,"editedArgs":{"order":"B2"},"reason":"Yes"}}]}`,
		`{"threadId":"$C","runId":"r","messages":[{"role":"tool","toolCallId":"$LOCATE","content":"Denver"}],` +
			`"resume":[{"interruptId":"$REFUND","status":"resolved","payload":{"approved":true,"editedArgs":{}}}]}`,
	}, {
		`{"call":"$REFUND","approved":true,"input":{"order":"B2"},"reason":"Yes"}`,
	}, {
		`{"call":"$LOCATE","question":"q","accepted":true,"values":{"seat":"12A"}}`,
	}} {
		for _, body := range bodies {
			f.Add(uint8(route), body)
		}
	}
	w := newWorld(f, tt.Func(func(r *tt.Request) tt.Turn {
		if len(r.Messages) == 1 {
			return tt.Reply(tt.Call("locate", nil), tt.Call("refund", order{"A1"}))
		}
		return tt.Say("Done.")
	}).Forever())
	w.model.AllowRefusals() // they are checked for each input
	w.opts.Logger = nil     // the world's would write to f
	w.opts.User = func(*http.Request) (chat.User, error) {
		return chat.User{ID: "owner", CanApprove: true, CanSupervise: true}, nil
	}
	handler, agent := w.serve().handler, w.agent()

	var names *strings.Replacer // nil once a request may have changed the conversation
	var made int
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		if names == nil {
			made++
			names = startWaiting(t, handler, agent, fmt.Sprint("c", made))
		}
		id, path := names.Replace("$C"), names.Replace(fuzzedRoutes[int(route)%len(fuzzedRoutes)])
		before := countRecords(t, w.store, id)
		res := serveOnce(t, handler, "POST", path, names.Replace(body))
		switch code := res.Code; {
		case code == http.StatusOK:
			checkEvents(t, res.Body.String())
		case code == http.StatusNoContent:
		case code/100 != 4:
			t.Fatalf("got %d: %s", code, res.Body)
		case countRecords(t, w.store, id) == before:
			return
		case !strings.Contains(body, "$LOCATE") && !strings.Contains(body, "$REFUND"):
			t.Fatalf("it was refused, and recorded too: %s", res.Body)
		}
		checkEvents(t, serveOnce(t, handler, "GET", "/api/chat/"+id+"/stream", "").Body.String())
		for _, path := range []string{"/api/chat/" + id, "/api/runs/" + id} {
			if res := serveOnce(t, handler, "GET", path, ""); res.Code != http.StatusOK || !json.Valid(res.Body.Bytes()) {
				t.Fatalf("%s: got %d: %s", path, res.Code, res.Body)
			}
		}
		if countRecords(t, w.store, id) != before {
			names = nil
		}
		if refusals := w.model.Refusals(); len(refusals) > 0 {
			t.Fatal(refusals)
		}
	})
}

// startWaiting begins a conversation, and returns what puts its ids in a body.
func startWaiting(t *testing.T, h *chat.Handler, agent *tenon.Agent, id string) *strings.Replacer {
	body, err := json.Marshal(uiPost(id, said("m", "Refund it.")))
	must(t, err)
	serveOnce(t, h, "POST", "/api/chat", string(body))
	c, err := agent.Load(t.Context(), id)
	must(t, err)
	names := []string{"$C", id}
	for _, call := range c.Result().Pending {
		names = append(names, "$"+strings.ToUpper(call.Name), call.ID)
	}
	if len(names) != 6 {
		t.Fatalf("want two calls to wait, and got %q", names)
	}
	return strings.NewReplacer(names...)
}

func countRecords(t *testing.T, s store.Leaser, id string) int {
	records, err := s.Load(t.Context(), id, 0)
	must(t, err)
	return len(records)
}

func serveOnce(t *testing.T, h *chat.Handler, method, path, body string) *httptest.ResponseRecorder {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	req := httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	res := httptest.NewRecorder()
	h.ServeHTTP(res, req)
	if bytes.Contains(res.Body.Bytes(), []byte(secret)) && !strings.Contains(body, secret) {
		t.Fatalf("the secret is in:\n%s", res.Body)
	}
	return res
}

// checkEvents wants each event to be one line of JSON, and the last to end the stream.
func checkEvents(t *testing.T, stream string) {
	t.Helper()
	var last struct{ Type string }
	for event := range strings.SplitSeq(strings.TrimSuffix(stream, "\n\n"), "\n\n") {
		data, _ := strings.CutPrefix(event, "data: ")
		if data != "[DONE]" && data != ":" && json.Unmarshal([]byte(data), &last) != nil {
			t.Fatalf("%q is not an event, in:\n%s", event, stream)
		}
	}
	if last.Type != "finish" && last.Type != "RUN_FINISHED" {
		t.Fatalf("the stream did not finish:\n%s", stream)
	}
}
