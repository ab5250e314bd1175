package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestAnUpgradeReachesAnOldConversation(t *testing.T) {
	for _, auto := range []bool{false, true} {
		a, b, c := returns("a", "", nil), returns("b", "", nil), returns("c", "", nil)
		old := tenon.Config{Model: "claude-opus-5-5", System: "Be rude.", Tools: []*tenon.Tool{a, b}, Store: new(memoryStore)}
		srv := tt.NewServer(t, tt.Reply(tt.Thinking("Hm."), tt.Call("a", "")), tt.Say("No."), tt.Say("Yes.").Times(2))
		conv, err := newAgent(t, srv, old).Start(t.Context(), &tenon.StartOptions{System: "This is Ann."})
		must(t, errors.Join(err, conv.RemoveTools(t.Context(), "b")))
		r := rig{Conversation: conv, t: t, srv: srv}
		r.mustSend()

		r = r.reload(tenon.Config{Name: "desk", System: "Be kind.", Tools: []*tenon.Tool{a, b, c}, Store: old.Store, AutoUpgrade: auto})
		if !auto {
			must(t, r.Upgrade(t.Context()))
		}
		r.mustSend()
		equal(t, gjson.GetBytes(r.request(2).Body, "[model,system.#.text,tools.#.name]").Raw, `["`+tenon.DefaultModel+`",["Be kind.","This is Ann."],["a","c"]]`)
		lacks(t, string(r.request(2).Body), "thinking", "tool_removal")
		before := len(r.History())
		must(t, r.Upgrade(t.Context()))
		r.mustSend()
		equal(t, len(r.History()), before+2)
		_, err = r.reload(old).send()
		is(t, err, tenon.ErrOtherAgent)
	}
}

func TestAnUpgradeKeepsWhatItDoesNotVoid(t *testing.T) {
	cfg := tenon.Config{Model: "claude-opus-5-5", Tools: []*tenon.Tool{returns("a", "", nil), returns("secret", "", nil)}, Store: new(memoryStore)}
	srv := tt.NewServer(t, tt.Reply(tt.Thinking("Hm."), tt.Text("Hello.")), tt.Fail(404, "model: claude-opus-5-5"), tt.Say("Done."))
	conv, err := newAgent(t, srv, cfg).Start(t.Context(), &tenon.StartOptions{Tools: []string{"a"}})
	must(t, err)
	r := rig{Conversation: conv, t: t, srv: srv}
	r.mustSend()
	_, err = r.send()
	equal(t, as[*tenon.APIError](t, err).Status, 404)
	cfg.Model, cfg.AutoUpgrade = "claude-opus-5-6", true
	_, err = r.reload(cfg).resume()
	must(t, err)
	contains(t, string(r.request(2).Body), "claude-opus-5-6", "Hm.")
	lacks(t, string(r.request(2).Body), "secret")
}

type (
	refundV1 struct{ Order string }
	refundV2 struct{ Order, Reason string }
)

func TestAToolThatGainsAFieldCanStillBeCalled(t *testing.T) {
	store := new(memoryStore)
	r := start(t, tenon.Config{Tools: []*tenon.Tool{echoOf[refundV1]()}, Store: store},
		tt.Reply(tt.Call("echo", `{"Order":"A1"}`)), tt.Reply(tt.Call("echo", `{"Order":"A1","Reason":"bent"}`)), tt.Say("Done."))
	res := r.reload(tenon.Config{Tools: []*tenon.Tool{echoOf[refundV2]()}, Store: store}).mustSend()
	contains(t, res.Calls[0].Result.Text(), "/Reason: required", "schema is now")
	equal(t, res.Calls[1].Result.Text(), `{"Order":"A1","Reason":"bent"}`)
	contains(t, fmt.Sprint(res.Warnings), `"echo" has changed`, "upgrade")
}

func TestAnApprovalDoesNotCarryOverAnUpgrade(t *testing.T) {
	store := new(memoryStore)
	r := start(t, tenon.Config{Tools: []*tenon.Tool{echoOf[refundV1](tenon.NeedsApproval())}, Store: store},
		tt.Reply(tt.Thinking("Hm."), tt.Call("echo", `{"Order":"A1"}`)), tt.Reply(tt.Call("echo", `{"Order":"A1","Reason":"bent"}`)))
	res, _ := r.send()
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	r = r.reload(tenon.Config{Tools: []*tenon.Tool{echoOf[refundV2](tenon.NeedsApproval())}, Store: store})
	must(t, r.Upgrade(t.Context()))
	res, err := r.resume()
	is(t, err, tenon.ErrPending)
	equal(t, []bool{res.Calls[0].Result.IsError, res.Pending[0].NeedsApproval}, []bool{true, true})
}

func TestAnAgentLeavesAnothersConversationAlone(t *testing.T) {
	pay, runs := counter("pay", tenon.NeedsApproval())
	cfg := tenon.Config{Name: "billing", Tools: []*tenon.Tool{pay}, Store: new(memoryStore)}
	r := start(t, cfg, tt.Reply(tt.Call("pay", "")), tt.Say("Done."))
	res, _ := r.send()
	for _, name := range []string{"support", ""} {
		stranger := r.reload(tenon.Config{Name: name, Store: cfg.Store})
		_ = stranger.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{})
		_, resumeErr := stranger.resume()
		_, sendErr := stranger.send()
		for _, err := range []error{resumeErr, sendErr, stranger.Upgrade(t.Context()), stranger.Compact(t.Context(), "")} {
			is(t, err, tenon.ErrOtherAgent)
		}
	}
	_, err := r.resume()
	must(t, err)
	equal(t, runs.Load(), 1)
}

func TestFallbacksTakeOverFromAModelThatIsOverloadedOrGone(t *testing.T) {
	cfg := with(tenon.Func("write", "Writes.", func(context.Context, none) (string, error) { return "", nil }))
	cfg.Model, cfg.Fallbacks = "claude-opus-5-5", []string{"claude-opus-5", "claude-haiku-4-5"}
	r := start(t, cfg, tt.Say("Hal").Error("overloaded_error"), tt.Fail(404, "Gone."), tt.Reply(tt.Call("write", "")).Usage(1e6, 0), tt.Say("Done."),
		tt.Fail(529, "Busy."), tt.Fail(404, "Gone.").Times(2), tt.Say("Back."), tt.Fail(400, "No."))
	if res := r.mustSend(); res.Usage.Dollars < 1 || res.Usage.Dollars > 1.1 {
		t.Errorf("it cost $%v", res.Usage.Dollars)
	}
	r.mustSend()
	_, err := r.send()
	equal(t, as[*tenon.APIError](t, err).Status, 400)
	var asked string
	for _, req := range r.srv.Requests() {
		asked += req.Model[len("claude-"):] + " "
	}
	equal(t, asked, "opus-5-5 opus-5 haiku-4-5 haiku-4-5 opus-5-5 opus-5 haiku-4-5 opus-5-5 opus-5-5 ")
}

func TestStepsStayWithAFallbackUntilTheRunEnds(t *testing.T) {
	cfg := with(returns("write", "", nil))
	cfg.Model, cfg.Fallbacks = "claude-opus-5-5", []string{"claude-haiku-4-5"}
	r := start(t, cfg, tt.Fail(529, "Busy."), tt.Reply(tt.Call("write", "")), tt.Say("Done.").Times(2))
	must(t, r.Add(t.Context(), "Go."))
	for range 3 {
		_, err := r.Step(t.Context())
		must(t, err)
	}
	r.mustSend()
	equal(t, []string{r.request(2).Model, r.request(3).Model}, []string{"claude-haiku-4-5", "claude-opus-5-5"})
}

func TestARewindAfterAnUpgradeLeavesNoServerCallOpen(t *testing.T) {
	store := new(memoryStore)
	pay, _ := counter("pay", tenon.NeedsApproval())
	searches := tt.Reply(tt.ServerCall("web_search", `{"query":"q"}`)).Stop("pause_turn")
	r := start(t, tenon.Config{Store: store, Tools: []*tenon.Tool{pay}}, searches, tt.Reply(tt.ServerResult(), tt.Call("pay", "")))
	_, err := r.send()
	is(t, err, tenon.ErrPending)
	r = r.reload(tenon.Config{Store: store, Tools: []*tenon.Tool{pay, returns("new", "", nil)}})
	must(t, errors.Join(r.Upgrade(t.Context()), r.Rewind(t.Context())))
	r.goesOn()
}
