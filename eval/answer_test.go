package eval_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

func readCases(t *testing.T, text string) []eval.Case {
	t.Helper()
	cases, err := eval.ReadCases(writeFile(t, "cases.yaml", text))
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestAnswers(t *testing.T) {
	const order = `{"id": 7.0, "to": {"city": "Denver", "zip": "80202"}, "lines": [{"sku": "a", "n": 2}]}`
	for _, tt := range []struct{ answer, text, fault string }{
		{`Snow`, " Snow\n", ""},
		{`Snow`, "Snow.", `want "Snow", got "Snow."`},
		{`{one_of: [yes, no]}`, "no", ""},
		{`{contains: snow}`, "Expect SNOW.", ""},
		{`{contains: snow}`, strings.Repeat("Well. ", 1000) + "Snow.", ""},
		{`{contains: [snow, 12]}`, "12 cm of snow", ""},
		{`{contains: [snow, 12]}`, "Some snow", `want containing "12", got`},
		{`{not_contains: [rain, sorry]}`, "Snow.", ""},
		{`{not_contains: [rain, sorry]}`, "Sorry!", `want not containing "sorry"`},
		{`{not_contains: rain}`, "", "gave no answer"},
		{`{regexp: '^\d+ cm$', not_regexp: '^0'}`, "12 cm", ""},
		{`{regexp: '^\d+ cm$', not_regexp: '^0'}`, "0 cm", "want not matching /^0/"},
		{`{json: {equals: {a: 1, b: [true]}}}`, `{"b": [true], "a": 1.0}`, ""},
		{`{json: {equals: {a: 1}}}`, "```json\n{\"a\": 1}\n```", ""},
		{`{json: {equals: {a: 1}}}`, `{"a": 1, "b": 2}`, "want JSON {a: 1}"},
		{`{json: {equals: {a: 1}}}`, `{"a": 1} is it`, "want JSON"},
		{`{json: {equals: {a: 9007199254740993}}}`, `{"a": 9007199254740992}`, "want JSON"},
		{`{json: {subset: {id: 7, to: {city: Denver}, lines: [{n: 2}]}}}`, order, ""},
		{`{json: {subset: {to: {city: Boulder}}}}`, order, "want JSON"},
		{`{json: {fields: {id: {min: 1}, note: {absent: true}}}}`, order, ""},
		{`{json: {min: 40, max: 50}}`, "42", ""},
		{`{json: null}`, "nothing", "want JSON null"},
	} {
		say := tenontest.Say(tt.text)
		if tt.text == "" {
			say = reply()
		}
		cfg, _ := scripted(t, say)
		got := run(t, cfg, 1, readCases(t, "- prompt: Weather?\n  calls: []\n  answer: "+tt.answer)...).Variants[0].Trials[0]
		want := "wrong_answer"
		if tt.fault == "" {
			want = "pass"
		}
		if got.Outcome != want || !strings.Contains(got.Detail, tt.fault) {
			t.Errorf("%s on %.40q: got %+v, want %s with %s", tt.answer, tt.text, got, want, tt.fault)
		}
	}
}

func TestTheAnswerIsTheReplyAfterTheCalls(t *testing.T) {
	snow := tenontest.Say("Snow.")
	for want, script := range map[string][]tenontest.Turn{
		"pass":         {reply(today), snow},
		"wrong_answer": {reply(tenontest.Text("Snow, I think."), today), tenontest.Say("Sun.")},
		"missing_call": {snow},
		"extra_call":   {reply(today), reply(later)},
		"wrong_tool":   {reply(later)},
	} {
		cfg, _ := scripted(t, script...)
		c := expect(wantNow)
		c.Answer = eval.AllOf(eval.Contains("snow"), eval.Not(eval.Contains("rain")))
		r := run(t, cfg, 1, c)
		var text strings.Builder
		if err := r.WriteText(&text); err != nil || !strings.Contains(text.String(), "1 "+strings.ReplaceAll(want, "_", " ")) {
			t.Errorf("want %s, got %v\n%s", want, err, &text)
		}
	}
}

func TestTheModelAnswersFromTheResult(t *testing.T) {
	handler := func(context.Context, query) (string, error) { return "real", nil }
	for name, tt := range map[string]struct {
		tool   *tenon.Tool
		result any
		live   bool
		want   string
	}{
		"stand-in":        {tenon.Func("get_weather", "Today.", handler), "snow", false, "snow"},
		"live":            {tenon.Func("get_weather", "Today.", handler), "snow", true, "real"},
		"live, approval":  {tenon.Func("get_weather", "Today.", handler, tenon.NeedsApproval()), "snow", true, "snow"},
		"error":           {tenon.Func("get_weather", "Today.", handler), errors.New("no station"), false, "no station"},
		"declared, error": {tenon.Declare[query]("get_weather", "Today."), errors.New("no station"), false, "no station"},
	} {
		cfg, srv := scripted(t, reply(today), tenontest.Say("Done."))
		cfg.Tools[0] = tt.tool
		c := expect(eval.Call{Tool: "get_weather", Result: tt.result})
		c.Answer = "Done."
		report, err := eval.Run(t.Context(), cfg, []eval.Case{c}, &eval.Options{Trials: 1, Live: tt.live})
		if err != nil || report.Check(1) != nil {
			t.Fatalf("%s: got %+v, %v", name, report, err)
		}
		_, isError := tt.result.(error)
		if got := srv.Requests()[1].Results()[0]; !strings.HasSuffix(got.Text, tt.want) || got.IsError != isError {
			t.Errorf("%s: the model was told %+v", name, got)
		}
	}
}

func TestAnswersThatNoTextCanMatch(t *testing.T) {
	for answer, want := range map[string]string{
		`42`:                       "3:11: the answer is text, so it can never be 42: put the value in quotes",
		`{fields: {a: 1}}`:         "or under json",
		`[a, b]`:                   "cannot be a list",
		``:                         "answer is empty",
		`{contains: []}`:           "nothing to match",
		`{regexp: '('}`:            "missing closing )",
		`{not_regexp: [a-z]}`:      "in quotes",
		`{json: {city: Denver}}`:   "put it under equals or fields",
		`{not_contain: something}`: "not_contains",
	} {
		_, err := eval.ReadCases(writeFile(t, "cases.yaml", "- prompt: Weather?\n  calls: []\n  answer: "+answer))
		wantError(t, err, want)
	}
	cfg, _ := scripted(t)
	_, err := eval.Run(t.Context(), cfg, []eval.Case{{Prompt: "Weather?", Answer: map[string]any{"a": 1}}}, nil)
	wantError(t, err, "use eval.JSON")
}
