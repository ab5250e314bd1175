package eval_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

func TestHistoryIsSentAndNotScored(t *testing.T) {
	cases := readCases(t, `
- history:
    - user: Weather in <Denver> and Atlantis?
    - assistant: I will look.
      calls:
        - {tool: get_weather, input: {city: Denver}, result: {temp: 41}}
        - {tool: get_weather, input: {city: Atlantis}, error: no such city}
    - role: assistant
      content: [{type: text, text: It is 41 in Denver.}]
  prompt: And later?
  calls: [{tool: get_forecast}]
  answer: {contains: snow}
`)
	cfg, srv := scripted(t, reply(later), tenontest.Say("Snow."))
	r := run(t, cfg, 1, cases...)
	if err := r.Check(1); err != nil || len(r.Variants[0].Summary.Confusion) != 1 {
		t.Errorf("got %v and %+v", err, r.Variants)
	}
	for path, want := range map[string]string{
		"#.role":                      `["user","assistant","user","assistant","user"]`,
		"1.content.#.input.city":      `["Denver","Atlantis"]`,
		"2.content.#(is_error==true)": "no such city",
		"2.content.0":                 `{\"temp\":41}`,
		"4":                           "And later?",
	} {
		if got := gjson.GetBytes(srv.Requests()[0].Body, "messages."+path).Raw; !strings.Contains(got, want) {
			t.Errorf("messages.%s is %s, want %s", path, got, want)
		}
	}

	data, _ := json.Marshal(r.Report)
	again, err := eval.ReadReport(writeFile(t, "report.json", string(data)))
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := again.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Weather in &lt;Denver&gt;", "no such city", "It is 41 in Denver.", "containing &#34;snow"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestAHistoryCanTakeThePlaceOfThePrompt(t *testing.T) {
	failed := readCases(t, `
- history:
    - user: Weather in Denver?
    - calls: [{tool: get_weather, input: {city: Denvr}, error: did you mean Denver?}]
  calls: [{tool: get_weather, input: {city: Denver}}]
`)[0]
	asked := eval.Case{Calls: failed.Calls, History: []anthropic.MessageParam{
		anthropic.NewUserMessage(anthropic.NewTextBlock("Weather?")),
		anthropic.NewAssistantMessage(anthropic.NewTextBlock("Where?")),
		anthropic.NewUserMessage(anthropic.NewTextBlock("Denver.")),
	}}
	cfg, srv := scripted(t, reply(today), reply(today))
	if err := run(t, cfg, 1, failed, asked).Check(1); err != nil {
		t.Error(err)
	}
	for _, request := range srv.Requests() {
		if len(request.Messages) != 3 {
			t.Errorf("want the three messages of the history, got %s", request.Body)
		}
	}
}

func TestAHistoryIsNotHeldToTheAnswerSchema(t *testing.T) {
	cfg, _ := scripted(t, tenontest.Say("Cold."), tenontest.Say(`{"temp": 4}`))
	cfg.AnswerSchema = []byte(`{"type":"object"}`)
	cases := readCases(t, `
- history: [{user: Hello}, {assistant: Hello.}]
  prompt: Weather?
  calls: []
  answer: {json: {subset: {temp: 4}}}
`)
	if got := run(t, cfg, 1, cases...).Variants[0].Trials[0]; got.Outcome != "pass" {
		t.Errorf("got %+v", got)
	}
}

func TestAnEarlierReplyIsNoAnswer(t *testing.T) {
	cfg, _ := scripted(t, reply())
	cases := readCases(t, `
- history: [{user: Weather}, {assistant: Snow., calls: [{tool: get_weather, input: {city: Denver}}]}]
  calls: []
  answer: {contains: snow}
`)
	if got := run(t, cfg, 1, cases...).Variants[0].Trials[0]; got.Outcome != "wrong_answer" {
		t.Errorf("got %+v", got)
	}
}

func TestBadHistoriesCostNothing(t *testing.T) {
	for history, want := range map[string]string{
		`Hello`:                            "history must be a list",
		`[Hello]`:                          "a turn must be keys with values",
		`[{usr: Hi}]`:                      `no key "usr"`,
		`[{user: ""}]`:                     "the turn is empty",
		`[{user: Hi, assistant: Hello}]`:   `start assistant with "- "`,
		`[{assistant: Hello}, {user: Hi}]`: "1:13: a history must begin with a user's message",
		`[{role: system, content: Hi}]`:    `a system prompt goes under "system:"`,
		`[]`:                               "it has no prompt",
		`[{user: Hi}, {assistant: Hello}]`: "must end with a user's message or the result of a call",
		`[{user: Hi}, {calls: [{tool: get_wether}]}]`:                        `history: there is no tool "get_wether"`,
		`[{user: Hi}, {calls: [{tool: get_weather, result: a, error: b}]}]`:  "not both",
		`[{user: Hi}, {calls: [{tool: get_weather, error: true}]}]`:          "error takes the text",
		`[{role: user, content: [{type: tool_result, tool_use_id: stray}]}]`: "follows no such call",
	} {
		cfg, _ := scripted(t) // a request would fail the test
		cases, err := eval.ReadCases(writeFile(t, "cases.yaml", "- history: "+history+"\n  calls: []"))
		if err == nil {
			_, err = eval.Run(t.Context(), cfg, cases, nil)
		}
		wantError(t, err, want)
	}
}
