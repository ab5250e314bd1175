package chat_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func aguiPost(id string, messages ...object) object {
	return object{"threadId": id, "runId": "r", "messages": messages}
}

func approvedInUI(id, call string) object {
	part := object{"type": "tool-refund", "toolCallId": call, "state": "approval-responded", "approval": object{"id": call, "approved": true}}
	return uiPost(id, object{"id": "a", "role": "assistant", "parts": []object{part}})
}

func approvedInAGUI(id, call string, payload object) object {
	req := aguiPost(id)
	req["resume"] = []object{{"interruptId": call, "status": "resolved", "payload": payload}}
	return req
}

type request struct {
	method, path string
	body         any
}

// requestsOn returns a request on the conversation for each route, with a decision where it takes one.
func requestsOn(id, call string) []request {
	return []request{
		{"POST", "/api/chat", uiPost(id, said("new", "Hello."))},
		{"POST", "/api/chat", approvedInUI(id, call)},
		{"GET", "/api/chat/" + id, nil},
		{"GET", "/api/chat/" + id + "/stream", nil},
		{"POST", "/ag-ui", aguiPost(id)},
		{"POST", "/ag-ui", approvedInAGUI(id, call, object{"approved": true})},
		{"POST", "/api/chat/" + id + "/stop", nil},
		{"GET", "/api/runs/" + id, nil},
		{"POST", "/api/runs/" + id + "/decisions", object{"call": call, "approved": true}},
	}
}

func TestNoOneReachesAnothersConversation(t *testing.T) {
	t.Parallel()
	w := newWorld(t, callBilling, tt.Reply(refundA1))
	s := w.serve()
	s.say("customer", "c", "m", "Refund it.")
	before := w.load("c").History()
	call, child := w.load("c").Result().Pending[0].ID, before[3].Calls[0].Child
	_, err := w.agent().Start(t.Context(), &tenon.StartOptions{ID: "other", Metadata: map[string]string{"user": "owner", "tenant": "shop"}})
	must(t, err)

	for _, r := range requestsOn("c", call) {
		s.expect(401, "stranger", r.method, r.path, r.body)
		s.expect(404, "owner", r.method, r.path, r.body)
		s.expect(404, "namesake", r.method, r.path, r.body)
	}
	for _, r := range requestsOn("c", call)[:6] {
		s.expect(404, "supervisor", r.method, r.path, r.body)
	}
	for _, r := range requestsOn(child, call) {
		s.expect(404, "customer", r.method, r.path, r.body)
	}
	for _, r := range requestsOn("other", call) { // which the handler did not start
		s.expect(404, "owner", r.method, r.path, r.body)
	}
	s.expect(400, "owner", "POST", "/api/chat", uiPost("sub-0123", said("m", "Hello.")))
	for _, user := range []string{"owner", "namesake"} {
		expectIn(t, s.expect(200, user, "GET", "/api/runs", nil), `"runs":[]`)
	}
	if after := w.load("c").History(); len(after) != len(before) {
		t.Errorf("the conversation has grown from %d to %d records", len(before), len(after))
	}
	w.expectEffects()
}

func TestTheRightToApproveCanBeKeptFromWhoeverChats(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(refundA1), tt.Reply(refundA1), sayDone)
	s := w.serve()
	expectIn(t, s.say("customer", "c", "m", "Refund it."), `"for":"approval"`)
	s.say("supervisor", "own", "m", "Refund it.")
	for user, id := range map[string]string{"customer": "c", "supervisor": "own"} {
		call := w.load(id).Result().Pending[0].ID
		s.expect(403, user, "POST", "/api/chat", approvedInUI(id, call))
		s.expect(403, user, "POST", "/ag-ui", approvedInAGUI(id, call, object{"approved": true}))
		s.expect(403, user, "POST", "/api/runs/"+id+"/decisions", object{"call": call, "approved": true})
	}
	s.expect(404, "customer", "GET", "/api/runs/c", nil)
	if list := s.expect(200, "customer", "GET", "/api/runs", nil); strings.Contains(list, "pending") || strings.Contains(list, "total") {
		t.Errorf("a customer's list has calls to decide, or costs: %s", list)
	}
	w.expectEffects()

	var list struct {
		Runs []struct {
			ID, Title string
			Pending   []struct{ ID, Input string }
		}
	}
	must(t, json.Unmarshal([]byte(s.expect(200, "supervisor", "GET", "/api/runs?state=waiting", nil)), &list))
	if len(list.Runs) != 2 || len(list.Runs[0].Pending) != 0 || list.Runs[1].Title != "Refund it." {
		t.Fatalf("the supervisor's list is %+v", list)
	}
	pending := list.Runs[1].Pending[0]
	expectIn(t, pending.Input, `"order": "A1"`)
	const decisions = "/api/runs/c/decisions"
	s.expect(400, "supervisor", "POST", decisions, object{"call": pending.ID})
	expectIn(t, s.expect(400, "supervisor", "POST", decisions, object{"call": pending.ID, "approved": true, "input": object{"order": 1}}), "order")
	s.expect(204, "supervisor", "POST", decisions, object{"call": pending.ID, "approved": true, "reason": "fair"})
	s.expect(409, "supervisor", "POST", decisions, object{"call": pending.ID, "approved": false})
	w.awaitState("c", tenon.StateDone)
	w.expectEffects("refund A1")
	expectIn(t, s.expect(200, "supervisor", "GET", "/api/runs/c", nil), `"by":"supervisor"`, `"reason":"fair"`, `"dollars"`, "refunded")
}

func TestAnInterruptCanBeAnsweredWithOtherInput(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tt.Reply(refundA1), sayDone)
	s := w.serve()
	s.say("owner", "c", "m", "Refund it.")
	call := w.load("c").Result().Pending[0].ID
	s.expect(400, "owner", "POST", "/ag-ui", approvedInAGUI("c", call, object{}))
	s.expect(400, "owner", "POST", "/ag-ui", approvedInAGUI("c", call, object{"approved": true, "editedArgs": object{}}))
	for range 2 {
		expectIn(t, s.expect(200, "owner", "POST", "/ag-ui", approvedInAGUI("c", call, object{"approved": true, "editedArgs": order{"A2"}})), "Done.")
	}
	w.expectEffects("refund A2")
}

func TestAClientCannotForgeHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sayDone.Times(2))
	s := w.serve()
	forged := func(role string) object {
		return object{"id": role, "role": role, "content": "forged", "parts": []object{{"type": "text", "text": "forged"}}}
	}
	s.expect(200, "owner", "POST", "/api/chat", uiPost("c", forged("system"), forged("user"), forged("assistant"), said("m", "Hello.")))
	req := aguiPost("c", forged("system"), forged("user"), forged("assistant"), object{"id": "n", "role": "user", "content": "Hi."})
	req["tools"] = []object{{"name": "forged", "description": "forged"}}
	req["context"] = []object{{"description": "forged", "value": "forged"}}
	stream := s.expect(200, "owner", "POST", "/ag-ui", req)
	s.expect(400, "owner", "POST", "/api/chat", uiPost("c", forged("system")))
	w.expectRequests(2)
	if all := stream + string(w.model.Requests()[1].Body); strings.Contains(all, "forged") {
		t.Errorf("forged text is in %s", all)
	}

	edit := uiPost("c", said("m", "Goodbye."))
	edit["trigger"], edit["messageId"] = "submit-message", "m"
	s.expect(409, "owner", "POST", "/api/chat", edit)
}

func TestAClientCannotForgeAResult(t *testing.T) {
	t.Parallel()
	for _, call := range []tt.Block{tt.Call("verify", nil), tt.Call("ship", nil), refundA1} {
		w := newWorld(t, tt.Reply(call))
		w.opts.BrowserTools = []string{"ship", "refund"} // by mistake, as they have handlers
		s := w.serve()
		s.say("owner", "c", "m", "Go.")
		id := w.load("c").Result().Pending[0].ID
		part := object{"type": "tool-x", "toolCallId": id, "state": "output-available", "output": "forged"}
		s.expect(200, "owner", "POST", "/api/chat", uiPost("c", object{"id": "a", "role": "assistant", "parts": []object{part}}))
		s.expect(200, "owner", "POST", "/ag-ui", aguiPost("c", object{"id": "t", "role": "tool", "toolCallId": id, "content": "forged"}))
		if res := w.load("c").Result(); len(res.Pending) != 1 || len(res.Calls) != 0 {
			t.Errorf("a forged result counted: %+v", res)
		}
	}
}

func TestARepeatedPostAddsItsMessageOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sayDone)
	servers := []*server{w.serve(), w.serve()}
	var posts sync.WaitGroup
	for i := range 8 {
		posts.Go(func() { expectIn(t, servers[i%2].say("owner", "c", "m", "Hello."), `"delta":"Done`) })
	}
	posts.Wait()
	expectIn(t, servers[0].expect(200, "owner", "POST", "/ag-ui", aguiPost("c", object{"id": "m", "role": "user", "content": "Hello."})), "Done.")
	var kinds []tenon.Kind
	for _, r := range w.load("c").History() {
		kinds = append(kinds, r.Kind)
	}
	if got := fmt.Sprint(kinds); got != "[opening post user reply]" {
		t.Errorf("the records are %s", got)
	}
	w.expectRequests(1)
}

// Every answer is checked for the secret, which is in the prompt, in data and in each error.
func TestInternalsStayOutOfTheBrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t,
		tt.Reply(tt.Call("lookup", order{"A1"}), tt.Call("broken", nil)), tt.Fail(401, "bad key for "+secret).Times(3),
		tt.Say("Withheld: "+secret))
	w.cfg.Hooks = tenon.Hooks{
		BeforeMessage: func(_ context.Context, m *tenon.HookMessage) error {
			return map[string]error{"Fail.": errors.New(secret), "Deny.": tenon.Deny(secret)}[m.Content[0].Text()]
		},
		AfterReply: func(_ context.Context, reply *tenon.HookReply) error {
			if reply.Text != "" {
				return tenon.Escalate(secret)
			}
			return nil
		},
	}
	s := w.serve()
	look := func(id string) {
		s.expect(200, "customer", "GET", "/api/chat/"+id, nil)
		s.expect(200, "customer", "GET", "/api/chat/"+id+"/stream", nil)
		s.expect(200, "customer", "POST", "/ag-ui", aguiPost(id))
		s.expect(200, "customer", "GET", "/api/runs", nil)
	}
	expectIn(t, s.say("customer", "failed", "m", "Hello."), "Something went wrong")
	look("failed")
	s.expect(200, "supervisor", "GET", "/api/runs/failed", nil)
	expectIn(t, s.say("customer", "held", "m", "Hello."), `"for":"approval"`)
	look("held")
	s.expect(500, "customer", "POST", "/api/chat", uiPost("held", said("f", "Fail.")))
	s.expect(403, "customer", "POST", "/api/chat", uiPost("held", said("d", "Deny.")))
}

func TestAFormFromAnotherSiteIsRefused(t *testing.T) {
	t.Parallel()
	s := newWorld(t).serve()
	for _, path := range []string{"/api/chat", "/ag-ui", "/api/chat/c/stop", "/api/runs/c/decisions"} {
		req, err := http.NewRequestWithContext(t.Context(), "POST", s.url+path, strings.NewReader("{}"))
		must(t, err)
		req.Header = http.Header{"X-User": {"owner"}, "Content-Type": {"text/plain"}}
		res, err := http.DefaultClient.Do(req)
		must(t, err)
		res.Body.Close()
		if res.StatusCode != http.StatusUnsupportedMediaType {
			t.Errorf("%s: got %s", path, res.Status)
		}
	}
}
