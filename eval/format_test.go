package eval_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

func frozen(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/format1/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheFirstReleasesReportReadsTheSame(t *testing.T) {
	report, err := eval.ReadReport("testdata/format1/report.json")
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := report.WriteText(&text); err != nil || text.String() != frozen(t, "report.txt") {
		t.Errorf("got %v and\n%s", err, &text)
	}
	if data, err := json.MarshalIndent(report, "", "  "); err != nil || string(data)+"\n" != frozen(t, "report.json") {
		t.Errorf("got %v and\n%s", err, data)
	}
	if err := report.WriteHTML(&text); err != nil || !strings.Contains(text.String(), "What is a cold front?") {
		t.Errorf("the page lacks a prompt: %v", err)
	}
}

func TestTheFirstReleasesCasesScoreTheSame(t *testing.T) {
	before, _ := scripted(t, reply(later), reply(today), reply(tenontest.Call("get_forecast", `{"city":"Denver","days":9}`)), reply(today))
	after, _ := scripted(t, reply(today), reply(today), reply(later), tenontest.Say("A boundary."))
	cases := readCases(t, frozen(t, "cases.yaml"))
	report, err := eval.Compare(t.Context(), eval.Variant{Config: before}, eval.Variant{Config: after}, cases, &eval.Options{Trials: 1, Concurrency: 1})
	if err != nil {
		t.Fatal(err)
	}
	data, _ := json.MarshalIndent(report, "", "  ")
	for _, path := range []string{"version", "cases", "comparison", "variants.#.summary", "variants.#.trials.#.detail"} {
		if got, want := gjson.GetBytes(data, path).Raw, gjson.Get(frozen(t, "report.json"), path).Raw; got != want || want == "" {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

// The second release wrote this report with a scripted model. It has the fields that
// were added to format 1 for a case's history and answer. Never change it.
func TestAReportWithAHistoryReadsTheSame(t *testing.T) {
	const name = "with-history.json"
	report, err := eval.ReadReport("testdata/format1/" + name)
	if err != nil {
		t.Fatal(err)
	}
	if data, err := json.MarshalIndent(report, "", "  "); err != nil || string(data)+"\n" != frozen(t, name) {
		t.Errorf("got %v and\n%s", err, data)
	}
}
