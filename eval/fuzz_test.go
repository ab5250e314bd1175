package eval_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon/tenon/eval"
)

// A file of cases is refused by its name, or reads alike as Windows saves it.
func FuzzReadCases(f *testing.F) {
	f.Add("system: Be brief.\ncases:\n- &a {name: 1.10, prompt: Hi, ordered: yes, calls: []}\n- <<: *a\n  name: b\n  answer: {contains: [a, b], not_regexp: 'c+'}\n")
	f.Add("- prompt: Hi\n  calls:\n  - tool: a\n    result: {b: [1]}\n    input: {a: {min: 1, max: 2e3}, b: {one_of: [x, ~], optional: true}, c: {fields: {d: {absent: true}}}, e: {json: {subset: {f: 1}}}}\n")
	f.Add("- history:\n  - user: Hi\n  - assistant: Yes\n    calls: [{tool: a, input: {b: 1}, result: c}]\n  - {role: user, content: [{type: text, text: d}]}\n  calls: []\n")
	f.Add(`{"id":"irrelevance_0","question":[[{"role":"user","content":"Hi"}]],"function":[{"name":"a.b","parameters":{"type":"dict","properties":{"c":{"type":"float"}}}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		cases, err := eval.ReadCases(writeFile(t, "cases.yaml", text))
		if err != nil {
			if !strings.Contains(err.Error(), "cases.yaml") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff") {
			return
		}
		saved, err := eval.ReadCases(writeFile(t, "cases.yaml", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
		if err != nil || len(cases) == 0 || spellCases(saved) != spellCases(cases) {
			t.Fatalf("as Windows saves it: %s, %v\nwant %s", spellCases(saved), err, spellCases(cases))
		}
	})
}

func spellCases(cases []eval.Case) string {
	var b strings.Builder
	for _, c := range cases {
		fmt.Fprintln(&b, c.Name, c.System, c.Prompt, c.History, c.Calls, c.Answer, len(c.Tools))
	}
	return b.String()
}

// A report that can be read can be shown, and says the same once it is saved again.
func FuzzReadReport(f *testing.F) {
	data, err := os.ReadFile("testdata/format1/report.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(strings.Join(strings.Fields(string(data)), " "))
	f.Fuzz(func(t *testing.T, text string) {
		r, err := eval.ReadReport(writeFile(t, "report.json", text))
		if err != nil {
			return
		}
		_, _ = r.Comparison(), r.Check(0.5)
		if err := r.WriteHTML(io.Discard); err != nil {
			t.Fatal(err)
		}
		data, err := r.MarshalJSON()
		if err != nil {
			t.Fatal(err)
		}
		again, err := eval.ReadReport(writeFile(t, "report.json", string(data)))
		if err != nil {
			t.Fatal(err)
		}
		if got, want := render(t, again.WriteText), render(t, r.WriteText); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}
