package eval_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

func TestOutcomes(t *testing.T) {
	type script = []tenontest.Turn
	ordered := expect(wantNow, wantSoon)
	ordered.Ordered = true
	days := func(v any) eval.Case {
		return expect(eval.Call{Tool: "get_forecast", Input: map[string]any{"days": v}})
	}
	boulder := tenontest.Call("get_weather", `{"city":"Boulder"}`)
	short := eval.Satisfies("a short name", func(v json.RawMessage) bool { return len(v) < 8 })

	for name, tt := range map[string]struct {
		c       eval.Case
		script  script
		outcome string
		detail  string
	}{
		"right call":         {expect(wantNow), script{reply(tenontest.Text("Looking."), today)}, "pass", ""},
		"rightly no call":    {expect(), script{tenontest.Say("Hello.")}, "pass", ""},
		"any order":          {expect(wantNow, wantSoon), script{reply(later, today)}, "pass", ""},
		"over two replies":   {ordered, script{reply(today), reply(later)}, "pass", ""},
		"after a pause":      {expect(wantNow), script{tenontest.Say("Wait.").Stop("pause_turn"), reply(today)}, "pass", ""},
		"loose, then strict": {expect(eval.Call{Tool: "get_weather"}, wantNow), script{reply(today, boulder)}, "pass", ""},
		"default":            {days(3), script{reply(later)}, "pass", ""},
		"absent, by default": {days(eval.Absent()), script{reply(later)}, "pass", ""},
		"other than default": {days(5), script{reply(later)}, "wrong_input", "days is absent, want 5"},
		"other tool":         {expect(wantNow), script{reply(later)}, "wrong_tool", "called get_forecast, want get_weather"},
		"invented tool":      {expect(wantNow), script{reply(tenontest.Call("weather", `{}`))}, "wrong_tool", "called weather,"},
		"other city":         {expect(wantNow), script{reply(boulder)}, "wrong_input", `city is "Boulder", want "Denver"`},
		"own matcher":        {expect(eval.Call{Tool: "get_weather", Input: map[string]any{"city": short}}), script{reply(today)}, "wrong_input", "want a short name"},
		"invalid input":      {expect(wantSoon), script{reply(tenontest.Call("get_forecast", `{"city":"Denver","days":0}`))}, "wrong_input", "invalid input"},
		"broken JSON":        {expect(wantSoon), script{reply(tenontest.Call("get_forecast", `{"city":`))}, "wrong_input", "not valid JSON"},
		"out of order":       {ordered, script{reply(later, today)}, "wrong_order", `call 1 is get_forecast({"city":"Denver"}), want get_weather(city: "Denver")`},
		"second comes first": {ordered, script{reply(later)}, "wrong_order", "call 1"},
		"no call":            {expect(wantNow), script{tenontest.Say("Sunny.")}, "missing_call", "did not call get_weather"},
		"one of two":         {expect(wantNow, wantSoon), script{reply(today), tenontest.Say("Sunny.")}, "missing_call", "did not call get_forecast"},
		"needless":           {expect(), script{reply(today)}, "extra_call", "get_weather"},
		"repeated":           {expect(wantNow), script{reply(today, today)}, "extra_call", "get_weather"},
		"cut":                {expect(), script{tenontest.Say("Well").Stop("max_tokens")}, "unusable_reply", "max_tokens"},
		"refused":            {expect(wantNow), script{reply(today).Stop("refusal")}, "unusable_reply", "refused"},
		"overloaded":         {expect(wantNow), script{tenontest.Fail(529, "Overloaded")}, "api_failure", "Overloaded"},
		"dropped":            {expect(wantNow), script{reply(today).Drop()}, "api_failure", ""},
		"fails in between":   {ordered, script{reply(today), tenontest.Fail(500, "Oops")}, "api_failure", "Oops"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, srv := scripted(t, tt.script...)
			got := run(t, cfg, 1, tt.c).Variants[0].Trials[0]
			if got.Outcome != tt.outcome || !strings.Contains(got.Detail, tt.detail) {
				t.Errorf("got %s (%s), want %s (%s)", got.Outcome, got.Detail, tt.outcome, tt.detail)
			}
			if n := len(srv.Requests()); n != len(tt.script) {
				t.Errorf("made %d requests, want %d", n, len(tt.script))
			}
		})
	}
}

func TestMatchers(t *testing.T) {
	for _, tt := range []struct {
		yaml       string
		pass, fail []string // JSON, or "" for an argument that is left out
	}{
		{`Denver`, []string{`"Denver"`}, []string{`"denver"`, `["Denver"]`, ``}},
		{`3`, []string{`3`, `3.0`, `30e-1`}, []string{`"3"`, `3.01`}},
		{`0.1`, []string{`0.10`}, []string{`0.11`}},
		{`9007199254740993`, []string{`9007199254740993`}, []string{`9007199254740992`}},
		{`123456789012345678901234`, []string{`123456789012345678901234`}, []string{`123456789012345678901235`}},
		{`2026-03-01`, []string{`"2026-03-01"`}, []string{`2026`}},
		{`NO`, []string{`"NO"`}, []string{`false`}},
		{`true`, []string{`true`}, []string{`"true"`, `1`, `{}`}},
		{`null`, []string{`null`}, []string{`0`, ``}},
		{`[1, {min: 5}]`, []string{`[1,7]`}, []string{`[7,1]`, `[1]`, `[1,7,7]`}},
		{`{contains: DENVER}`, []string{`"Denver, CO"`, `["a","denver"]`}, []string{`"Boulder"`, `3`}},
		{`{regexp: '^\d{5}$'}`, []string{`"80202"`}, []string{`"802021"`, `80202`}},
		{`{one_of: [c, {contains: cel}]}`, []string{`"c"`, `"Celsius"`}, []string{`"f"`, ``}},
		{`{min: 2, max: 4.5}`, []string{`2`, `4.5`}, []string{`1`, `5`, `"3"`}},
		{`{equals: 3, optional: true}`, []string{`3`, ``}, []string{`4`}},
		{`{absent: true}`, []string{``}, []string{`null`}},
		{`{equals: {min: 1}}`, []string{`{"min":1}`}, []string{`1`, `{"min":1,"b":2}`}},
		{`{fields: {a: {max: 1}}}`, []string{`{"a":1,"b":2}`}, []string{`{"a":2}`, `{}`, `[]`}},
	} {
		cases, err := eval.ReadCases(writeFile(t, "cases.yaml", "- prompt: Go.\n  calls:\n  - tool: f\n    input:\n      x: "+tt.yaml))
		if err != nil {
			t.Errorf("%s: %v", tt.yaml, err)
			continue
		}
		values := slices.Concat(tt.pass, tt.fail)
		var script []tenontest.Turn
		for _, v := range values {
			script = append(script, reply(tenontest.Call("f", strings.Replace(`{"x":`+v+`}`, `"x":}`, `}`, 1))))
		}
		cfg, _ := scripted(t, script...)
		cfg.Tools = []*tenon.Tool{tenon.Declare[map[string]any]("f", "Takes anything.")}
		for i, trial := range run(t, cfg, len(values), cases...).Variants[0].Trials {
			if (trial.Outcome == "pass") != (i < len(tt.pass)) {
				t.Errorf("%s against %s: %s %s", tt.yaml, values[i], trial.Outcome, trial.Detail)
			}
		}
	}
}

func TestKnownScore(t *testing.T) {
	now, soon, answer, down := reply(today).Usage(1000, 100), reply(later).Usage(1000, 100), tenontest.Say("Hi.").Usage(1000, 100), tenontest.Fail(500, "Down")
	cfg, _ := scripted(t,
		now, soon, answer, down,
		now, now, now, now,
		now, answer, answer, answer,
	)
	cfg.NoCache = true
	report := run(t, cfg, 3, expect(wantNow), expect(wantSoon), expect(), expect(wantSoon))

	// The cases pass 3 of 3, 1 of 3, 2 of 3 and 0 of 2 times. Pooled, that would be 6 of 11.
	s := report.Variants[0].Summary
	if !near(s.Accuracy, 0.5) || !near(s.Low, 0.1500) || !near(s.High, 0.8500) || s.Cases != 4 || s.Always != 1 || s.Never != 1 {
		t.Errorf("got %+v", s)
	}
	if o := s.Outcomes; o["pass"] != 6 || o["wrong_tool"] != 2 || o["missing_call"] != 2 || o["extra_call"] != 1 || o["api_failure"] != 1 {
		t.Errorf("got outcomes %v", o)
	}
	cell := func(expected, called string, n int) confusion {
		return confusion{Expected: expected, Called: called, Count: n}
	}
	if want := []confusion{
		cell("get_weather", "get_weather", 3), cell("", "", 2), cell("get_forecast", "", 2),
		cell("get_forecast", "get_weather", 2), cell("", "get_weather", 1), cell("get_forecast", "get_forecast", 1),
	}; !slices.Equal(s.Confusion, want) {
		t.Errorf("got confusion %v, want %v", s.Confusion, want)
	}
	if u := report.Variants[0].Usage; u.InputTokens != 11_000 || u.OutputTokens != 1100 || !near(u.Dollars, 0.033) {
		t.Errorf("got usage %+v", u)
	}
	if got := report.Scores()[0]; got.Accuracy != s.Accuracy || !slices.Equal(got.Failed, []string{"2", "3", "4"}) || report.Comparison() != nil {
		t.Errorf("got %+v", got)
	}
	if err := report.Check(0.5); err != nil {
		t.Error(err)
	}
	wantError(t, report.Check(0.51), "the accuracy, 50.0%, is below the threshold of 51.0%")
	wantError(t, report.Check(90), "from 0 to 1")

	var text strings.Builder
	if err := report.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"50.0% (95% interval 15.0% to 85.0%)", "1 of 4 passed every time, 2 sometimes, 1 never", "1, not scored",
		"2× expected get_forecast, got get_weather", "4 (0/2 passed): called get_weather, want get_forecast", "$0.0330",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in:\n%s", want, &text)
		}
	}
}
