package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestRepeatedFailureStopsByDefault(t *testing.T) {
	r := start(t, with(returns("fail", "", errors.New("no"))), tt.Reply(tt.Call("fail", "")).Times(4))
	_, err := r.send()
	equal(t, as[*tenon.LimitError](t, err).Limit, "Repeats")
	r.goesOn()
}

func TestLimitsAreErrors(t *testing.T) {
	for name, c := range map[string]struct {
		limits  tenon.Limits
		replies int
	}{
		"Turns":   {tenon.Limits{}, 50},
		"Tokens":  {tenon.Limits{Tokens: 2500}, 3},
		"Dollars": {tenon.Limits{Dollars: 0.005}, 2},
	} {
		tool, runs := counter("write")
		cfg := with(tool)
		cfg.Limits, cfg.Store = c.limits, new(memoryStore)
		r := start(t, cfg, tt.Reply(tt.Call("write", "")).Usage(900, 100).Times(c.replies))
		res, err := r.send()
		equal(t, as[*tenon.LimitError](t, err).Limit, name)
		equal(t, res.State, tenon.StateStopped)
		equal(t, int(runs.Load()), c.replies)

		_, err = r.reload(cfg).Resume(t.Context()) // a restart does not reset it
		equal(t, as[*tenon.LimitError](t, err).Limit, name)
		r.goesOn()
	}
}

func TestTimeLimitCutsARequest(t *testing.T) {
	cfg := tenon.Config{Limits: tenon.Limits{Time: 50 * time.Millisecond}, Store: new(memoryStore)}
	r := start(t, cfg, tt.Say("Slow").Stall().Forever())
	_, err := r.send()
	equal(t, as[*tenon.LimitError](t, err).Limit, "Time")
}

func TestUserTextWaitsForAnOpenServerCall(t *testing.T) {
	cfg := withSearch()
	cfg.Limits.Turns, cfg.Store = 1, new(memoryStore)
	r := start(t, cfg, tt.Reply(search()).Stop("pause_turn"), tt.Reply(tt.ServerResult(), tt.Text("Snow.")), tt.Say("You too."))
	_, err := r.send()
	equal(t, as[*tenon.LimitError](t, err).Limit, "Turns")

	cfg.Limits.Turns = 2
	res, err := r.reload(cfg).Send(t.Context(), "Thanks.")
	must(t, err)
	equal(t, res.Text, "You too.")
	lacks(t, string(r.request(1).Body), "Thanks.")
	equal(t, r.request(2).Text(), "Thanks.")
}

// settled is a script that calls tools once, and then answers whatever is asked.
func settled(first tt.Turn) tt.Turn {
	return tt.Func(func(req *tt.Request) tt.Turn {
		if req.Turn() == 0 {
			return first
		}
		return tt.Say("All done.")
	}).Forever()
}

func TestStoppingAtAnyEvent(t *testing.T) {
	for _, how := range []string{"break", "cancel"} {
		for stopAt, reached := 0, true; reached; stopAt++ {
			before := goleak.IgnoreCurrent()
			t.Run(fmt.Sprint(how, stopAt), func(t *testing.T) {
				read, _ := counter("read", tenon.ReadOnly())
				write, writes := counter("write")
				r := start(t, with(read, write), settled(tt.Reply(tt.Text("Working on it."), tt.Call("read", ""), tt.Call("write", ""), tt.Call("read", ""))))
				must(t, r.Add(t.Context(), "Go."))
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				events, results := 0, 0
				for e, err := range r.Stream(ctx) {
					if err != nil {
						is(t, err, context.Canceled)
					}
					if e.Kind == tenon.EventResult {
						results++
					}
					if events++; events > stopAt && how == "break" {
						break
					} else if events > stopAt {
						cancel()
					}
				}
				reached = events > stopAt
				if kept := len(r.Result().Calls); kept < results {
					t.Errorf("%d results were reported and %d kept", results, kept)
				}
				res, err := r.Resume(t.Context())
				must(t, err)
				equal(t, res.Text, "All done.")
				equal(t, writes.Load(), 1)
			})
			goleak.VerifyNone(t, before)
		}
	}
}

func TestResultFinishedAfterCancelIsKept(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cfg := with(tenon.Func("pay", "Pays.", func(context.Context, none) (string, error) { cancel(); return "paid", nil }))
	cfg.Store = new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Call("pay", ""), tt.Call("pay", "")))
	_, err := r.Send(ctx, "Go.")
	is(t, err, context.Canceled)
	r.reload(cfg).goesOn()
	equal(t, r.request(1).Results()[0].Text, "paid")
	contains(t, r.request(1).Results()[1].Text, "not run")
}

func TestRequestsShareTheirPrefix(t *testing.T) {
	tool, _ := counter("write")
	cfg := with(tool)
	cfg.System = strings.Repeat("Be helpful. ", 500)
	r := start(t, cfg, tt.Reply(tt.Call("write", "")), tt.Say("Done."))
	res := r.mustSend()
	first, second := r.request(0).Body, r.request(1).Body
	messages := gjson.GetBytes(first, "messages")
	end := messages.Index + len(messages.Raw) - 1
	equal(t, string(second[:end]), string(first[:end]))
	if res.Usage.CacheReadTokens < 1000 {
		t.Errorf("the second request read %d tokens from the simulated cache", res.Usage.CacheReadTokens)
	}

	cfg.NoCache = true
	r = start(t, cfg, tt.Say("Done."))
	r.mustSend()
	lacks(t, string(r.request(0).Body), "cache_control")
}

func TestOneGoroutineAtATime(t *testing.T) {
	tool, entered, release := hang(t)
	r := start(t, with(tool), tt.Reply(tt.Call("hang", "")), tt.Say("Done."))
	done := make(chan error)
	go func() { _, err := r.send(); done <- err }()
	<-entered
	res, err := r.send()
	is(t, err, tenon.ErrBusy)
	equal(t, res.State, tenon.StateRunning)
	is(t, r.Add(t.Context(), "More."), tenon.ErrBusy)
	release()
	equal(t, len(r.History()) >= 4, true)
	must(t, <-done)
}

func TestStepMatchesResume(t *testing.T) {
	read, _ := counter("read", tenon.ReadOnly())
	write, _ := counter("write")
	r := start(t, with(read, write), tt.Reply(tt.Call("read", ""), tt.Call("read", ""), tt.Call("write", "")), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Go."))
	var steps []string
	for state := tenon.StateRunning; state == tenon.StateRunning; {
		res, err := r.Step(t.Context())
		must(t, err)
		state, steps = res.State, append(steps, fmt.Sprint(res.Usage.Turns, len(res.Calls), " ", res.State))
	}
	equal(t, steps, []string{"1 0 running", "1 2 running", "1 3 running", "2 3 done"})
}

func TestStreamEvents(t *testing.T) {
	write, _ := counter("write")
	r := start(t, with(write), tt.Reply(tt.Thinking("Hm."), tt.Call("write", ""), tt.Call("nope", "")), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Go."))
	var got []string
	for e, err := range r.Stream(t.Context()) {
		must(t, err)
		name := string(e.Kind)
		if e.Call != nil {
			name += " " + e.Call.Name
		}
		if len(got) == 0 || got[len(got)-1] != name {
			got = append(got, name)
		}
		if e.Kind == tenon.EventEnd {
			equal(t, e.Result.Text, "Done.")
			must(t, r.Add(t.Context(), "The conversation is free by now."))
		}
	}
	equal(t, strings.Join(got, ", "), "thinking, reply, call nope, result nope, call write, result write, text, reply, end")
}

func TestEndsRun(t *testing.T) {
	submit := echoOf[struct{ N int }](tenon.EndsRun())
	r := start(t, with(submit), tt.Reply(tt.Call("echo", `{"N":"x"}`)), tt.Reply(tt.Call("echo", `{"N":1}`)))
	res := r.mustSend()
	equal(t, res.State, tenon.StateDone)
	equal(t, string(res.Calls[1].Input), `{"N":1}`)
	r.goesOn()
}

func TestUsageIsPriced(t *testing.T) {
	const usage = `{"input_tokens":1000,"output_tokens":2000,"cache_read_input_tokens":10000,"cache_creation_input_tokens":3000,"cache_creation":{"ephemeral_1h_input_tokens":1000}}`
	for _, c := range []struct {
		cfg     tenon.Config
		usage   string
		dollars float64
	}{
		{tenon.Config{}, usage, 0.002 + 0.02 + 0.001 + 0.005 + 0.004},
		{tenon.Config{Model: "claude-haiku-4-5-20251001"}, usage, 0.001 + 0.01 + 0.001 + 0.0025 + 0.002},
		{tenon.Config{Prices: map[string]tenon.Price{tenon.DefaultModel: {Output: 1}}}, usage, 0.002},
		{tenon.Config{Model: "claude-haiku-5-5"}, `{"input_tokens":100000,"output_tokens":0}`, 0.01},
		{tenon.Config{Model: "claude-haiku-5-5"}, `{"input_tokens":200000,"output_tokens":0}`, 0.1},
		{tenon.Config{}, `{"input_tokens":0,"output_tokens":1000,"iterations":[{"type":"compaction","output_tokens":1000},{"type":"fallback_message","model":"claude-opus-4-8","output_tokens":1000}]}`, 0.035},
	} {
		r := start(t, c.cfg, tt.Say("Hi.").Set("usage", c.usage).Times(2))
		r.mustSend()
		if res := r.mustSend(); math.Abs(res.Usage.Dollars-c.dollars) > 1e-9 || math.Abs(res.Total.Dollars-2*c.dollars) > 1e-9 || res.Usage.Unpriced {
			t.Errorf("%s: got %+v of %+v, want $%v", c.usage, res.Usage, res.Total, c.dollars)
		}
	}
	r := start(t, tenon.Config{Model: "local"}, tt.Say("Hi."))
	r.srv.AllowModels("local")
	equal(t, r.mustSend().Usage.Unpriced, true)
}

func TestNestedAgentsCountTowardTheirCaller(t *testing.T) {
	write, _ := counter("write")
	innerServer := tt.NewServer(t, tt.Reply(tt.Call("write", "")).Usage(900, 100).Forever())
	inner := newAgent(t, innerServer, with(write))
	cfg := with(tenon.Func("delegate", "Delegates.", func(ctx context.Context, _ none) (string, error) {
		res, err := inner.Run(ctx, "Loop.")
		return res.Text, err
	}, tenon.ReadOnly()))
	cfg.Limits.Tokens, cfg.Store = 3000, new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Call("delegate", "")).Usage(9, 1))
	_, err := r.send()
	equal(t, as[*tenon.LimitError](t, err).Limit, "Tokens")
	equal(t, len(innerServer.Requests()), 3)
	equal(t, r.reload(cfg).Result().Usage.Tokens(), 3010)
}

func TestParamsPassThrough(t *testing.T) {
	cfg := withSearch()
	cfg.Params.MaxTokens = 123
	cfg.Params.Betas = []anthropic.AnthropicBeta{"one-2026-01-01", "two-2026-01-01"}
	cfg.Params.WorkspaceID, cfg.Params.UserProfileID = anthropic.String("wrkspc_1"), anthropic.String("uprof_1")
	cfg.Params.Thinking.OfAdaptive = &anthropic.BetaThinkingConfigAdaptiveParam{}
	cfg.Params.CacheControl = anthropic.BetaCacheControlEphemeralParam{TTL: "1h"}
	r := start(t, cfg, tt.Say("Done."))
	r.mustSend()
	req := r.request(0)
	equal(t, []string{req.Header.Get("anthropic-beta"), req.Header.Get("anthropic-workspace-id"), req.Header.Get("anthropic-user-profile-id")},
		[]string{"one-2026-01-01,two-2026-01-01", "wrkspc_1", "uprof_1"})
	equal(t, gjson.GetBytes(req.Body, "[max_tokens,thinking.type,cache_control.ttl,tools.0.name]").Raw, `[123,"adaptive","1h","web_search"]`)
}
