package eval_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
)

func TestReadYAML(t *testing.T) {
	clean, err := os.ReadFile("testdata/denver/cases.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":   string(clean),
		"Windows": "\xef\xbb\xbf" + strings.ReplaceAll(string(clean), "\n", "\r\n"),
		"markers": "%YAML 1.2\n---\n" + string(clean) + "\t\n---\n",
		"comment": "# Weather\n---\n" + string(clean),
	} {
		cases, err := eval.ReadCases(writeFile(t, "cases.yaml", text))
		if err != nil || len(cases) != 12 {
			t.Fatalf("%s: got %d cases, %v", name, len(cases), err)
		}
		c := cases[2]
		if got := fmt.Sprint(c.Name, "|", c.System, "|", c.Calls[0], "|", c.Calls[1].Tool); got != `now-and-weekend|Answer in one short sentence.|{get_weather map[city:containing "denver"] Sunny and 41°F.}|get_forecast` {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestYAMLTextStaysAsTyped(t *testing.T) {
	cases, err := eval.ReadCases(writeFile(t, "cases.yaml", "- &a {name: 1.10, prompt: a\tb, ordered: yes, calls: []}\n- <<: *a\n  name: 007\n"))
	if err != nil || cases[0].Name != "1.10" || cases[1].Name != "007" || cases[1].Prompt != "a\tb" || !cases[1].Ordered {
		t.Errorf("got %+v, %v", cases, err)
	}
}

func TestYAMLMistakes(t *testing.T) {
	const first = "cases:\n- prompt: Hi\n  calls: []\n"
	arg := func(v string) string {
		return first + "- prompt: Go\n  calls:\n  - tool: f\n    input: {x: " + v + "}\n"
	}
	nested := "[&a0 [1,1,1,1,1,1,1,1]"
	for i := range 12 {
		nested += fmt.Sprintf(", &a%d [%s1]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for text, want := range map[string]string{
		"":                                           "cases.yaml:1:1: there are no cases",
		"# soon\n":                                   "no cases",
		"system: Be kind.\n":                         "no cases",
		first + "- prompt: Go\n":                     `4:3: the case has no calls; write "calls: []"`,
		first + "- prompt: Go\n  calls:\n":           "4:3: the case has no calls",
		first + "- calls: []\n":                      "4:3: the case has no prompt",
		first + "- promt: Go\n":                      `4:3: a case has no key "promt"; did you mean "prompt"?`,
		first + "  prompt: Again\n":                  `4:3: "prompt" is set twice`,
		first + "  ordered: maybe\n":                 "4:12: ordered must be true or false",
		first + "---\n" + first:                      "5:1: a second document",
		first + "- prompt: caf\xe9\n":                "line 4 is not valid text",
		first + "- {prompt: Go, calls: [{}]}\n":      "4:24: the call has no tool",
		first + "- {prompt: Go, calls: none}\n":      "4:23: calls must be a list",
		first + "- {prompt: Go, calls: [f]}\n":       "4:24: a call must be keys with values",
		first + "- prompt: Note: go\n":               `4:15: this is not valid YAML: mapping values are not allowed in this context (a value with ": " in it needs quotes)`,
		"- prompt: Close issue #12 now\n  calls: []": "1:11: a # after a space",
		"```yaml\n" + first + "```":                  "Markdown fence",
		arg("{contain: a}"):                          `7:17: "contain" is not one of`,
		arg("{min: few}"):                            "min must be a number",
		arg("{min: 5, max: 3}"):                      "no number is from 5 to 3",
		arg("{regexp: '('}"):                         "missing closing )",
		arg("{one_of: []}"):                          "no values to choose from",
		arg("010"):                                   "7:16: 010 could be text or a number",
		arg("“Denver”"):                              "use straight quotes",
		arg("&x [*x]"):                               "inside its own anchor",
		arg("{}"):                                    "the matcher is empty",
		arg("{absent: true, min: 1}"):                "did you mean optional?",
		arg(nested + "]"):                            "more than 100000 values",
		first + strings.Repeat("#", 1<<20):           "larger than 1 MB",
	} {
		_, err := eval.ReadCases(writeFile(t, "cases.yaml", text))
		wantError(t, err, want)
	}
}

func TestLeaderboardScoring(t *testing.T) {
	path := writeFile(t, "BFCL_v4_multiple.json", `{"id": "multiple_0", "question": [[{"role": "user", "content": "Book it."}]], "function": [{"name": "hotel.book", "description": "Book a room.", `+
		`"parameters": {"type": "dict", "required": ["town"], "properties": {"town": {"type": "string"}, "pets": {"type": "boolean", "optional": true}, "nights": {"type": "integer", "default": 2}, `+
		`"price": {"type": "dict", "properties": {"type": {"type": "any"}, "range": {"type": "tuple", "items": {"type": "float"}}}}}}}]}`)
	_, err := eval.ReadCases(path)
	wantError(t, err, "possible_answer")

	answers := filepath.Join(filepath.Dir(path), "possible_answer")
	if err := os.CopyFS(answers, os.DirFS(filepath.Dir(writeFile(t, filepath.Base(path),
		`{"id": "multiple_0", "ground_truth": [{"hotel.book": {"town": ["St. Paul", "Saint Paul"], "nights": [2], "pets": ["", false], "price": ["", {"range": [[80.0, 120.5]]}]}}]}`)))); err != nil {
		t.Fatal(err)
	}
	cases, err := eval.ReadCases(path)
	if err != nil {
		t.Fatal(err)
	}
	for input, want := range map[string]string{
		`{"town":"st paul","nights":2}`:                                              "",
		`{"town":"Saint Paul","nights":2,"pets":false,"price":{"range":[80,120.5]}}`: "",
		`{"town":"Duluth","nights":2}`:                                               `town is "Duluth", want "St. Paul" or "Saint Paul"`,
		`{"town":"St. Paul"}`:                                                        "nights is absent",
		`{"town":"St. Paul","nights":"2"}`:                                           `nights is "2"`,
		`{"town":"St. Paul","nights":2,"pets":true}`:                                 "pets is true",
		`{"town":"St. Paul","nights":2,"view":true}`:                                 "view is not expected",
		`{"town":"St. Paul","nights":2,"price":{"range":[120.5,80]}}`:                "price is",
	} {
		cfg, srv := scripted(t, reply(tenontest.Call("hotel_book", input)))
		got := run(t, cfg, 1, cases...).Variants[0].Trials[0]
		if (got.Outcome == "pass") != (want == "") || !strings.Contains(got.Detail, want) {
			t.Errorf("%s: got %s (%s), want %q", input, got.Outcome, got.Detail, want)
		}
		if sent := gjson.GetBytes(srv.Requests()[0].Body, "tools.0.input_schema.properties.price.properties").Raw; sent != `{"type":{},"range":{"type":"array","items":{"type":"number"}}}` {
			t.Fatalf("sent %s", sent)
		}
	}
}

// Every question must be accepted by the API, and pass when given its published answer.
func TestRealLeaderboard(t *testing.T) {
	if testing.Short() {
		t.Skip("840 questions")
	}
	for category, size := range map[string]int{"multiple": 200, "parallel": 200, "parallel_multiple": 200, "irrelevance": 240} {
		name := "BFCL_v4_" + category + ".json"
		cases, err := eval.ReadCases(testenv.Data(t, "bfcl", name))
		if err != nil || len(cases) != size {
			t.Fatalf("%s: got %d cases, %v", name, len(cases), err)
		}
		script := []tenontest.Turn{tenontest.Say("No tool fits.").Forever()}
		if category != "irrelevance" {
			script = publishedAnswers(t, testenv.Data(t, "bfcl", "possible_answer", name))
		}
		cfg, _ := scripted(t, script...)
		for _, trial := range run(t, cfg, 1, cases...).Variants[0].Trials {
			if trial.Outcome != "pass" {
				t.Errorf("%s: %s: %s", trial.Case, trial.Outcome, trial.Detail)
			}
		}
	}
}

func publishedAnswers(t *testing.T, path string) (script []tenontest.Turn) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var answer struct {
			Calls []map[string]any `json:"ground_truth"`
		}
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatal(err)
		}
		var blocks []tenontest.Block
		for _, call := range slices.Backward(answer.Calls) {
			for name, args := range call {
				blocks = append(blocks, tenontest.Call(strings.ReplaceAll(name, ".", "_"), firstAccepted(args)))
			}
		}
		script = append(script, reply(blocks...))
	}
	return script
}

func firstAccepted(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = firstAccepted(v[i])
		}
	case map[string]any:
		for name, options := range v {
			delete(v, name)
			if values := slices.DeleteFunc(options.([]any), func(o any) bool { return o == "" }); len(values) > 0 {
				v[name] = firstAccepted(values[0])
			}
		}
	}
	return v
}
