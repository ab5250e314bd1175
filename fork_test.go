package tenon_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestAForkFromAnyStepPaysNothingTwice(t *testing.T) {
	pay, paid := counter("pay", tenon.NeedsApproval())
	put, stored := counter("put", tenon.Idempotent())
	cfg := tenon.Config{Tools: []*tenon.Tool{pay, put}, Store: new(memoryStore)}
	r := start(t, cfg, tt.Reply(tt.Thinking("Hm."), tt.Call("pay", ""), tt.Call("put", "")), tt.Say("Done.").Forever())
	res, _ := r.send()
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	_, err := r.resume()
	must(t, err)

	for n := range len(r.History()) {
		fork, err := r.Fork(t.Context(), n+1, &tenon.StartOptions{Metadata: map[string]string{"debug": "yes"}})
		must(t, err)
		f := rig{fork, t, r.srv, r.agent}.reload(cfg)
		equal(t, []any{f.Result().Total, f.Metadata()["debug"], f.History()[0].Time}, []any{tenon.Usage{}, "yes", r.History()[0].Time})
		if _, err = f.resume(); !errors.Is(err, tenon.ErrPending) {
			must(t, err)
		}
		f.mustSend()
		equal(t, []int32{paid.Load(), stored.Load()}, []int32{1, 1})
	}
	_, err = r.Fork(t.Context(), 99, nil)
	contains(t, fmt.Sprint(err), "takes 1 to 9 records")
	_, err = r.Fork(t.Context(), 1, &tenon.StartOptions{ID: r.ID()})
	is(t, err, tenon.ErrConflict)
}

func TestHistoryShowsWhatARewindLeftOut(t *testing.T) {
	r := start(t, with(returns("write", "", nil)), tt.Reply(tt.Call("write", "")), tt.Fail(413, "Too large."))
	_, _ = r.send()
	must(t, r.Rewind(t.Context()))
	var rewound []tenon.Kind
	for _, record := range r.History() {
		if record.Rewound {
			rewound = append(rewound, record.Kind)
		}
	}
	equal(t, rewound, []tenon.Kind{tenon.KindReply, tenon.KindStart, tenon.KindResult})
}

func TestImportGoesOnFromTheOfficialClientsMessages(t *testing.T) {
	pay, runs := counter("pay")
	marked := anthropic.NewTextBlock("Pay twice.")
	marked.OfText.CacheControl = anthropic.NewCacheControlEphemeralParam()
	messages := []anthropic.MessageParam{
		anthropic.NewUserMessage(marked),
		anthropic.NewAssistantMessage(anthropic.NewThinkingBlock("c2ln", "Hm."), anthropic.NewToolUseBlock("t1", json.RawMessage(`{"id":9007199254740993}`), "pay")),
		anthropic.NewUserMessage(anthropic.NewToolResultBlock("t1", "declined", true)),
		anthropic.NewAssistantMessage(anthropic.NewToolUseBlock("t2", map[string]any{}, "pay")),
	}
	srv := tt.NewServer(t, tt.Say("Done."))
	agent := newAgent(t, srv, tenon.Config{Tools: []*tenon.Tool{pay}, Store: new(memoryStore)})
	c, err := agent.Import(t.Context(), messages, nil)
	must(t, err)
	c, err = agent.Load(t.Context(), c.ID())
	must(t, err)
	_, err = c.Resume(t.Context())
	must(t, err)
	contains(t, string(srv.Requests()[0].Body), "9007199254740993", `"is_error":true`, "declined", "outcome is unknown")
	equal(t, runs.Load(), 0)

	for history, want := range map[string]string{
		`{"role":"user"}`:                                                        "not a list",
		`[{"role":"assistant","content":"Hi."}]`:                                 "message 0: a history must begin",
		`[{"role":"system","content":"Be kind."}]`:                               "only user and assistant",
		`[{"role":"user","content":[{"text":"a"}]}]`:                             "no type",
		`[{"role":"user","content":[{"type":"tool_result","tool_use_id":"t"}]}]`: "follows no such call",
	} {
		_, err := agent.Import(t.Context(), json.RawMessage(history), nil)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestAForkKeepsWhatHooksForbade(t *testing.T) {
	pay, runs := counter("pay")
	cfg := with(pay)
	cfg.Hooks.BeforeMessage = func(context.Context, *tenon.HookMessage) error { return tenon.Escalate("Ask.") }
	cfg.Hooks.BeforeCall = func(context.Context, *tenon.Call) error { return tenon.Deny("No.") }
	r := start(t, cfg, tt.Reply(tt.Call("pay", "")), tt.Say("Done.").Forever())
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	_, err = r.resume()
	must(t, err)
	for kind, want := range map[tenon.Kind]error{tenon.KindPost: tenon.ErrPending, tenon.KindReply: nil} {
		i := slices.IndexFunc(r.History(), func(r tenon.Record) bool { return r.Kind == kind })
		fork, err := r.Fork(t.Context(), i+1, nil)
		must(t, err)
		_, err = fork.Resume(t.Context())
		is(t, err, want)
	}
	equal(t, runs.Load(), 0)
}

func TestAForkCountsAllThatItsOwnSubAgentUses(t *testing.T) {
	scout := newAgent(t, tt.NewServer(t, tt.Say("Found.").Usage(7, 0).Forever()), tenon.Config{})
	r := start(t, with(scout.AsTool("scout", "Looks.", tenon.ReadOnly())), delegating("scout"), tt.Say("Done.").Usage(1, 0).Forever())
	r.mustSend()
	spent := slices.IndexFunc(r.History(), func(r tenon.Record) bool { return r.Kind == tenon.KindProgress })
	fork, err := r.Fork(t.Context(), spent+1, nil)
	must(t, err)
	res, err := fork.Resume(t.Context())
	must(t, err)
	equal(t, res.Total.Tokens(), 8)
}

func TestAForkFromAnyRecordGoesOn(t *testing.T) {
	pay, _ := counter("pay", tenon.NeedsApproval())
	r := start(t, with(pay), tt.Reply(tt.Call("pay", ""), tt.Call("pay", "")), tt.Say("Not yet.").Forever())
	_, err := r.send()
	is(t, err, tenon.ErrPending)
	r.post("Any news?")
	_, err = r.resume()
	is(t, err, tenon.ErrPending)
	for n := 3; n <= len(r.History()); n++ {
		fork, err := r.Fork(t.Context(), n, nil)
		must(t, err)
		_, err = fork.Resume(t.Context())
		is(t, err, tenon.ErrPending)
	}
}
