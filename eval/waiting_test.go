package eval_test

import (
	"context"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

// passesLive runs a case whose first call has the stand-in result "Sunny.", and checks that the model got that.
func passesLive(t *testing.T, cfg tenon.Config, srv *tenontest.Server, first string) {
	t.Helper()
	c := expect(eval.Call{Tool: first, Result: "Sunny."}, wantSoon)
	r, err := eval.Run(t.Context(), cfg, []eval.Case{c}, &eval.Options{Trials: 1, Live: true})
	if err != nil {
		t.Fatal(err)
	}
	if trial := saved(t, r).Variants[0].Trials[0]; trial.Outcome != "pass" {
		t.Fatalf("the trial is %+v", trial)
	}
	if results := srv.Requests()[1].Results(); len(results) != 1 || results[0].Text != "Sunny." {
		t.Errorf("the model got %+v", results)
	}
}

func TestALiveCallThatSuspendsGetsItsStandIn(t *testing.T) {
	for _, option := range []tenon.Option{{}, tenon.Background()} {
		cfg, srv := scripted(t, reply(today), reply(later))
		cfg.Tools[0] = tenon.Func("get_weather", "Get today's weather.", func(context.Context, query) (string, error) {
			return "", tenon.Suspend("asked the station")
		}, option)
		passesLive(t, cfg, srv, "get_weather")
	}
}

func TestASubAgentNeverRuns(t *testing.T) {
	unscripted, _ := scripted(t)
	child, err := tenon.New(unscripted)
	if err != nil {
		t.Fatal(err)
	}
	cfg, srv := scripted(t, reply(tenontest.Call("ask_station", `{"task":"Look outside."}`)), reply(later))
	cfg.Tools = append(cfg.Tools, child.AsTool("ask_station", "Ask the weather station."))
	passesLive(t, cfg, srv, "ask_station")
}

func TestWhatHooksHoldIsAllowedAndRunsNoHandler(t *testing.T) {
	ask := tenon.Escalate("check it")
	cfg, srv := scripted(t, reply(today), reply(later))
	cfg.Hooks = tenon.Hooks{
		BeforeMessage: func(context.Context, *tenon.HookMessage) error { return ask },
		BeforeRequest: func(context.Context, *tenon.HookRequest) error { return ask },
		AfterReply:    func(context.Context, *tenon.HookReply) error { return ask },
		BeforeCall:    func(context.Context, *tenon.Call) error { return ask },
	}
	passesLive(t, cfg, srv, "get_weather")
}

func TestADenialIsNoFailureOfTheAPI(t *testing.T) {
	cfg, _ := scripted(t, reply(today).Forever())
	cfg.Hooks.AfterReply = func(context.Context, *tenon.HookReply) error { return tenon.Deny("rude") }
	if outcomes := run(t, cfg, 6, expect(wantNow)).Variants[0].Summary.Outcomes; outcomes["unusable_reply"] != 6 {
		t.Errorf("the outcomes are %v", outcomes)
	}
}

func TestAFallbackIsNotScoredAsTheModel(t *testing.T) {
	cfg, srv := scripted(t, tenontest.Fail(529, "overloaded"), reply(today))
	cfg.Fallbacks = []string{"claude-haiku-4-5"}
	run(t, cfg, 2, expect(wantNow))
	for _, r := range srv.Requests() {
		if r.Model != tenon.DefaultModel {
			t.Errorf("it asked %s", r.Model)
		}
	}
}
