package eval_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

func TestHandlersRunOnlyIfAsked(t *testing.T) {
	handler := func(context.Context, query) (string, error) { return "real", nil }
	logged := tenon.Wrap(func(tenon.Handler) tenon.Handler {
		return func(context.Context, json.RawMessage) (tenon.Output, error) {
			return tenon.Output{}, errors.New("middleware")
		}
	})
	const standIn = `{"temp":41}`
	for name, tt := range map[string]struct {
		tool *tenon.Tool
		live bool
		want string
	}{
		"read":           {tenon.Func("get_weather", "Today.", handler, tenon.ReadOnly()), false, standIn},
		"write":          {tenon.Func("get_weather", "Today.", handler), false, standIn},
		"middleware":     {tenon.Func("get_weather", "Today.", handler, logged), false, standIn},
		"declared":       {tenon.Declare[query]("get_weather", "Today.", tenon.NeedsApproval()), false, standIn},
		"live":           {tenon.Func("get_weather", "Today.", handler), true, "real"},
		"live, approval": {tenon.Func("get_weather", "Today.", handler, tenon.NeedsApproval()), true, standIn},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, srv := scripted(t, reply(today), reply(later))
			cfg.Tools[0] = tt.tool
			c := expect(wantSoon, eval.Call{Tool: "get_weather", Result: map[string]int{"temp": 41}})
			report, err := eval.Run(t.Context(), cfg, []eval.Case{c}, &eval.Options{Trials: 1, Live: tt.live})
			if err != nil || report.Check(1) != nil {
				t.Fatalf("got %+v, %v", report, err)
			}
			if got := srv.Requests()[1].Results()[0]; got.Text != tt.want || got.IsError {
				t.Errorf("the model was told %+v, want %s", got, tt.want)
			}
		})
	}
}

func TestLiveRunsNoWrongCall(t *testing.T) {
	cfg, _ := scripted(t, reply(tenontest.Call("get_weather", `{"city":"Boulder"}`)))
	report, err := eval.Run(t.Context(), cfg, []eval.Case{expect(wantNow, wantSoon)}, &eval.Options{Trials: 1, Live: true})
	if err != nil || saved(t, report).Variants[0].Trials[0].Outcome != "wrong_input" {
		t.Fatalf("got %+v, %v", report, err)
	}
}

func TestConcurrency(t *testing.T) {
	var arrived, active atomic.Int32
	full := make(chan struct{})
	cfg, _ := scripted(t, tenontest.Func(func(*tenontest.Request) tenontest.Turn {
		return reply(tenontest.Wait(func(ctx context.Context) {
			defer active.Add(-1)
			if active.Add(1) > 3 {
				t.Error("more than 3 trials ran at once")
			}
			if arrived.Add(1) == 3 {
				close(full)
			}
			select {
			case <-full:
			case <-ctx.Done():
			}
		}), today)
	}).Forever())
	var done []int
	opts := &eval.Options{Trials: 4, Concurrency: 3, Progress: func(p eval.Progress) {
		if done = append(done, p.Done); p.Total != 8 || len(saved(t, p.Report()).Variants[0].Trials) != p.Done {
			t.Errorf("got %+v", p)
		}
	}}
	report, err := eval.Run(t.Context(), cfg, []eval.Case{expect(wantNow), expect(wantSoon)}, opts)
	if err != nil || saved(t, report).Variants[0].Summary.Accuracy != 0.5 || !slices.Equal(done, []int{0, 1, 2, 3, 4, 5, 6, 7, 8}) {
		t.Errorf("got %+v, %v, with progress %v", report, err, done)
	}
}

func TestStopsEarly(t *testing.T) {
	costly := reply(today).Usage(0, 100_000).Forever() // $1
	for name, tt := range map[string]struct {
		turn     tenontest.Turn
		dollars  float64
		requests int
		why      string
	}{
		"cost cap":    {costly, 2.5, 3, "cost cap of $2.5"},
		"default cap": {costly, 0, 5, "cost cap of $5"},
		"bad key":     {tenontest.Fail(401, "invalid x-api-key").Forever(), 0, 1, "invalid x-api-key"},
		"outage":      {tenontest.Fail(500, "Down").Forever(), 0, 5, "5 trials in a row failed"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, srv := scripted(t, tt.turn)
			report, err := eval.Run(t.Context(), cfg, []eval.Case{expect(wantNow)}, &eval.Options{Trials: 20, Concurrency: 1, Dollars: tt.dollars})
			wantError(t, err, tt.why)
			if !errors.Is(err, eval.ErrIncomplete) || !errors.Is(report.Check(0), eval.ErrIncomplete) {
				t.Errorf("got %v and %v, want both incomplete", err, report.Check(0))
			}
			if len(srv.Requests()) != tt.requests || len(saved(t, report).Variants[0].Trials) != tt.requests {
				t.Errorf("%d requests and %d trials, want %d", len(srv.Requests()), len(saved(t, report).Variants[0].Trials), tt.requests)
			}
		})
	}
}

func TestCancelKeepsFinishedTrials(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cfg, _ := scripted(t, reply(today).Times(2), reply(tenontest.Wait(func(context.Context) { cancel() })).Stall())
	report, err := eval.Run(ctx, cfg, []eval.Case{expect(wantNow), expect(wantSoon)}, &eval.Options{Concurrency: 1})
	if !errors.Is(err, context.Canceled) || !errors.Is(err, eval.ErrIncomplete) {
		t.Fatal(err)
	}
	if s := saved(t, report).Variants[0].Summary; s.Cases != 2 || s.Accuracy != 0.5 || s.Outcomes["api_failure"] != 0 {
		t.Errorf("got %+v", s)
	}
	wantError(t, report.Check(0), "2 of 6 trials finished; it was interrupted")
}

func TestTimeoutIsNotAWrongChoice(t *testing.T) {
	cfg, _ := scripted(t, reply().Stall())
	cfg.Limits.Time = 20 * time.Millisecond
	report := run(t, cfg, 1, expect(wantNow))
	wantError(t, report.Check(0), "the API failed on every trial of 1 case")
}

func TestFaultsCostNothing(t *testing.T) {
	arg := func(name string, v any) []eval.Case {
		return []eval.Case{expect(eval.Call{Tool: "get_weather", Input: map[string]any{name: v}})}
	}
	convert := tenon.Declare[struct {
		Unit string `json:"unit" jsonschema:"enum=c,enum=f"`
	}]("convert", "Converts a temperature.")
	good := []eval.Case{expect()}
	cfg, srv := scripted(t)
	cfg.Model = "local"
	for want, tt := range map[string]struct {
		cases []eval.Case
		opts  eval.Options
	}{
		"no cases":                {},
		"no prompt":               {cases: []eval.Case{{}}},
		`two cases are named "a"`: {cases: []eval.Case{{Name: "a"}, {Name: "a"}}},
		`no tool "weather"; did you mean "get_weather"`: {cases: []eval.Case{expect(eval.Call{Tool: "weather"})}},
		`no parameter "town"; there are city`:           {cases: arg("town", "Denver")},
		"put the value in quotes":                       {cases: arg("city", 80202)},
		`can never be the text "3" or "4"`:              {cases: arg("days", eval.OneOf("3", "4"))},
		`can never be "C"; did you mean "c"?`:           {cases: []eval.Case{{Prompt: "Hi", Tools: []*tenon.Tool{convert}, Calls: []eval.Call{{Tool: "convert", Input: map[string]any{"unit": "C"}}}}}},
		"missing closing )":                             {cases: arg("city", eval.Regexp("("))},
		"no number is from 4 to 2":                      {cases: arg("days", eval.Between(4, 2))},
		"result: json: unsupported":                     {cases: []eval.Case{expect(eval.Call{Tool: "get_weather", Result: math.NaN()})}},
		"Tools[0] is nil":                               {cases: []eval.Case{{Prompt: "Hi", Tools: []*tenon.Tool{nil}}}},
		"from 1 to 1000":                                {good, eval.Options{Trials: 1e6}},
		"must be positive, or -1":                       {good, eval.Options{Dollars: math.NaN()}},
		`known for the model "local"`:                   {good, eval.Options{Dollars: 1}},
	} {
		report, err := eval.Run(t.Context(), cfg, tt.cases, &tt.opts)
		if wantError(t, err, want); report != nil || len(srv.Requests()) > 0 {
			t.Fatalf("%s: it ran", want)
		}
	}
}

func TestCompare(t *testing.T) {
	// The scripted model finds get_forecast only by its better description.
	vague, _ := scripted(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if strings.Contains(string(r.Body), "coming days") {
			return reply(later)
		}
		return reply(today)
	}).Forever())
	precise := vague
	precise.Tools = []*tenon.Tool{vague.Tools[0], vague.Tools[1].With(tenon.Description("Get the coming days."))}

	for _, tt := range []struct {
		cases, runs int
		p           float64
		verdict     string
	}{
		{7, 1, 2.0 / 128, "after scores 100.0 points above before, which exceeds the noise"},
		{3, 10, 2.0 / 8, "which could be noise"}, // repeating a case is no new evidence
	} {
		report, err := eval.Compare(t.Context(), eval.Variant{Config: vague}, eval.Variant{Config: precise},
			slices.Repeat([]eval.Case{expect(wantSoon)}, tt.cases), &eval.Options{Trials: tt.runs})
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		if c := report.Comparison(); report.WriteText(&text) != nil || c.Better != tt.cases || c.P != tt.p || !strings.Contains(text.String(), tt.verdict) {
			t.Errorf("got %+v\n%s", c, &text)
		}
		if err := report.Check(1); err != nil {
			t.Errorf("the gate is on the second variant: %v", err)
		}
	}
}
