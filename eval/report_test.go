package eval_test

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

func render(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// elements returns, for each element with the tag, the text of its children joined by "|".
func elements(t *testing.T, page, tag string) (found []string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for n := range root.Descendants() {
		if n.Type != html.ElementNode || n.Data != tag {
			continue
		}
		var parts []string
		for child := range n.ChildNodes() {
			if child.Type == html.ElementNode && child.FirstChild != nil {
				parts = append(parts, child.FirstChild.Data)
			} else if child.Type == html.ElementNode {
				parts = append(parts, "")
			}
		}
		found = append(found, strings.Join(parts, "|"))
	}
	return found
}

func TestSavedReportIsTheSame(t *testing.T) {
	cfg, _ := scripted(t, reply(today), tenontest.Say("Broken \ufffd text"), tenontest.Fail(500, "Down"), reply(later).Forever())
	report, err := eval.Compare(t.Context(), eval.Variant{Config: cfg}, eval.Variant{Config: cfg}, []eval.Case{expect(wantNow), expect(wantSoon)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	again, err := eval.ReadReport(writeFile(t, "report.json", string(data)))
	if err != nil {
		t.Fatal(err)
	}
	if render(t, again.WriteText) != render(t, report.WriteText) || render(t, again.WriteHTML) != render(t, report.WriteHTML) {
		t.Errorf("got\n%s\nwant\n%s", render(t, again.WriteText), render(t, report.WriteText))
	}
	for _, text := range []string{"", "[]", "{}", `{"version":2}`, string(data[:100])} {
		_, err := eval.ReadReport(writeFile(t, "report.json", text))
		wantError(t, err, "report.json is not")
	}
}

func TestTextStaysText(t *testing.T) {
	const markup = "</style><script>alert(1)</script>\x1b[2J\u202e"
	cfg, _ := scripted(t, reply(tenontest.Text(markup), tenontest.Call(markup, map[string]string{"city": markup})).Forever())
	cfg.Tools[0] = cfg.Tools[0].With(tenon.Description(markup))
	v := eval.Variant{Name: markup, Config: cfg}
	report, err := eval.Compare(t.Context(), v, v, []eval.Case{{Name: markup, Prompt: markup, Calls: []eval.Call{wantNow}}}, &eval.Options{Trials: 1})
	if err != nil {
		t.Fatal(err)
	}
	if page := render(t, report.WriteHTML); len(elements(t, page, "script")) > 0 || !strings.Contains(page, "&lt;script&gt;") {
		t.Errorf("markup got into the page:\n%s", page)
	}
	if text := render(t, report.WriteText); strings.ContainsAny(text, "\x1b\u202e") {
		t.Errorf("control characters got into %q", text)
	}
}

func TestMatrix(t *testing.T) {
	cfg, _ := scripted(t, reply(today).Times(3), reply(later))
	rows := elements(t, render(t, run(t, cfg, 2, expect(wantNow), expect(wantSoon)).WriteHTML), "tr")
	if want := []string{"get_forecast|1|1|", "get_weather||2|"}; !slices.Equal(rows[2:], want) {
		t.Errorf("got rows %q, want %q", rows[2:], want)
	}
}

func TestMatrixOfManyToolsKeepsTheMistakes(t *testing.T) {
	var script []tenontest.Turn
	var tools []*tenon.Tool
	var cases []eval.Case
	for i := range 30 {
		name := fmt.Sprint("tool", i)
		tools, cases = append(tools, tenon.Declare[struct{}](name, "A tool.")), append(cases, expect(eval.Call{Tool: name}))
		script = append(script, reply(tenontest.Call(name, "{}")))
	}
	script[29] = script[7]
	cfg, _ := scripted(t, script...)
	cfg.Tools = tools
	rows := elements(t, render(t, run(t, cfg, 1, cases...).WriteHTML), "tr")
	if want := []string{"tool29||1||", "tool7||1||", "(other tools)|||28|"}; !slices.Equal(rows[2:], want) {
		t.Errorf("got rows %q, want %q", rows[2:], want)
	}
}
