package fleet_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	tt "github.com/tenon/tenon/tenontest"
)

func TestAChatHandlerFrontsAFleet(t *testing.T) {
	t.Parallel()
	s, g := newSite(t), newGate()
	model := tt.NewServer(t,
		tt.Reply(tt.Call("echo", numbered{7})), tt.Say("Echoed."),
		tt.Reply(tt.Call("pass", numbered{1})), tt.Say("Here again."))
	cfg := tenon.Config{Client: model.Client(), Store: s.store, Tools: []*tenon.Tool{echo(tenon.NeedsApproval()), g.tool()}}
	workers := s.fleet(cfg)
	s.work(workers, nil)

	cfg.Client = tt.NewServer(t).Client() // which fails the test if the front asks the model itself
	front, err := tenon.New(cfg)
	check(t, err)
	handler, err := chat.New(front, chat.Options{Fleet: workers, User: func(*http.Request) (chat.User, error) {
		return chat.User{ID: "owner", CanApprove: true}, nil
	}})
	check(t, err)
	srv := httptest.NewServer(handler)
	t.Cleanup(func() {
		check(t, handler.Shutdown(context.Background()))
		srv.Close()
	})
	post := func(path, body string) *http.Response {
		res, err := srv.Client().Post(srv.URL+path, "application/json", strings.NewReader(body))
		check(t, err)
		t.Cleanup(func() { res.Body.Close() })
		return res
	}
	say := func(text string) *http.Response {
		return post("/ag-ui", fmt.Sprintf(`{"threadId":"c","runId":"r","messages":[{"id":%q,"role":"user","content":%[1]q}]}`, text))
	}
	expect := func(res *http.Response, want string) {
		t.Helper()
		stream, err := io.ReadAll(res.Body)
		if err != nil || !strings.Contains(string(stream), want) {
			t.Fatalf("got %v, and no %s in:\n%s", err, want, stream)
		}
	}

	expect(say("Echo."), `"type":"interrupt"`)
	c, err := front.Load(t.Context(), "c")
	check(t, err)
	const approval = `{"threadId":"c","runId":"r","resume":[{"interruptId":%q,"status":"resolved","payload":{"approved":true}}]}`
	expect(post("/ag-ui", fmt.Sprintf(approval, c.Result().Pending[0].ID)), "Echoed.")

	stopped := say("Pass.")
	<-g.entered
	post("/api/chat/c/stop", "")
	close(g.open)
	expect(stopped, `"type":"cancelled"`)
	expect(say("Hello?"), "Here again.")
}
