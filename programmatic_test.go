package tenon_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestCodeCallsATool(t *testing.T) {
	rows := strings.Repeat("row\n", 50_000) // twice the cap on a result for the model
	var callers []string
	query := tenon.Func("query", "Returns rows.", func(ctx context.Context, _ none) (string, error) {
		callers = append(callers, tenon.ScopeFrom(ctx).Call.Caller)
		return rows, nil
	}, tenon.Programmatic())
	cfg := tenon.Config{Tools: []*tenon.Tool{query}, Limits: tenon.Limits{Turns: 3}}
	call := tt.CodeCall("query", nil)
	r := start(t, cfg,
		tt.Reply(tt.ServerCall("code_execution", nil), call, call, call),
		tt.Reply(call).Times(4),
		tt.Reply(tt.ServerResult(), tt.Call("query", nil)),
		tt.Say("Done."))
	res := r.mustSend()
	equal(t, res.Usage.Turns, 3)
	equal(t, len(res.Calls), 8)
	code := gjson.GetBytes(r.request(1).Messages[1].Content[0], "id").Str
	for i, c := range res.Calls[:7] {
		equal(t, []any{c.Caller, callers[i], c.Result.Text() == rows}, []any{code, code, true})
	}
	equal(t, res.Calls[7].Caller, "")
	contains(t, res.Calls[7].Result.Text(), "Result cut")
}

func TestCodeGetsWholeTextOrAnError(t *testing.T) {
	pay, runs := counter("pay", tenon.Programmatic(), tenon.NeedsApproval())
	cfg := with(pay,
		returns("shoot", tenon.Image(pngOf(1, 1)), nil, tenon.Programmatic()),
		returns("long", strings.Repeat("x", 2000), nil, tenon.Programmatic(), tenon.MaxResult(1000)))
	cfg.Store = new(memoryStore)
	r := start(t, cfg,
		tt.Reply(tt.ServerCall("code_execution", nil), tt.CodeCall("shoot", nil), tt.CodeCall("long", nil), tt.CodeCall("pay", nil)),
		tt.Reply(tt.ServerResult(), tt.Text("Done.")))
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	r = r.reload(cfg)
	contains(t, r.Result().Pending[0].Caller, "srvtoolu_")
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	_, err = r.Resume(t.Context())
	must(t, err)
	results := r.request(1).Results()
	contains(t, results[0].Text, "only text")
	contains(t, results[1].Text, "2000 bytes and the limit is 1000")
	equal(t, runs.Load(), 1)
}

func TestCodeThatLoopsMeetsTheTurnLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes a thousand requests")
	}
	tool, runs := counter("poll", tenon.Programmatic())
	first := true
	_, err := served(t, tenon.Config{Tools: []*tenon.Tool{tool}, Limits: tenon.Limits{Turns: 2}}, func(w http.ResponseWriter, _ *http.Request) {
		blocks := fmt.Sprintf(`{"type":"tool_use","id":"t%d","name":"poll","input":{},"caller":{"tool_id":"s"}}`, runs.Load())
		if first {
			blocks, first = `{"type":"server_tool_use","id":"s"},`+blocks, false
		}
		_, _ = fmt.Fprintf(w, "data: {\"type\":\"message_start\",\"message\":{\"content\":[%s],\"stop_reason\":\"tool_use\"}}\n\n%s", blocks, replyStop)
	}).Run(t.Context(), "Go.")
	equal(t, as[*tenon.LimitError](t, err).Limit, "Turns")
	equal(t, runs.Load(), 1001)
}

func TestNewRefusesWhatCodeCannotCall(t *testing.T) {
	_, err := tenon.New(with(returns("a", "", nil, tenon.Programmatic(), tenon.Strict())))
	contains(t, fmt.Sprint(err), "both Programmatic and Strict")
	_, err = tenon.New(tenon.Config{Model: "claude-haiku-4-5", Tools: []*tenon.Tool{returns("a", "", nil, tenon.Programmatic())}})
	contains(t, fmt.Sprint(err), "cannot call tools from code")
}

func TestAToolsetsMembersAreTools(t *testing.T) {
	click, clicks := counter("computer.left_click")
	own, ownRuns := counter("screenshot")
	cfg := with(returns("computer.screenshot", tenon.Image(pngOf(4, 4)), nil, tenon.ReadOnly()), click, own)
	_, err := tenon.New(cfg)
	contains(t, fmt.Sprint(err), "the name must be")

	cfg.Store = new(memoryStore)
	cfg.Params.Tools = []anthropic.BetaToolUnionParam{{OfComputerToolset20260801: new(anthropic.BetaComputerToolset20260801Param)}}
	r := start(t, cfg,
		tt.Reply(tt.ToolsetCall("computer", "screenshot", nil), tt.ToolsetCall("computer", "left_click", nil), tt.ToolsetCall("computer", "zoom", nil)),
		tt.Say("Done.")).reload(cfg)
	res := r.mustSend()
	equal(t, gjson.GetBytes(r.request(0).Body, "tools.#.[type,name]").Raw, `[["computer_toolset_20260801"],["screenshot"]]`)
	equal(t, res.Calls[0].Result.Content[0].Type(), "image")
	contains(t, res.Calls[2].Result.Text(), "no tool named")
	equal(t, []int32{clicks.Load(), ownRuns.Load()}, []int32{1, 0})
}

func TestRemarksBetweenCallsAreStreamed(t *testing.T) {
	cfg := with(returns("write", "", nil))
	cfg.Params.Thinking.OfAdaptive = &anthropic.BetaThinkingConfigAdaptiveParam{Display: "updates"}
	r := start(t, cfg, tt.Reply(tt.Remark("Writing."), tt.Call("write", "")), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Go."))
	var remarks string
	for e, err := range r.Stream(t.Context()) {
		must(t, err)
		if e.Kind == tenon.EventThinking {
			remarks += e.Text
		}
	}
	equal(t, remarks, "Writing.")
}
