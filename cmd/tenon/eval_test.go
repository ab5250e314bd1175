package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/tenontest"
)

const (
	evalCases   = "../../eval/testdata/denver/cases.yaml"
	evalVague   = "../../eval/testdata/denver/vague.json"
	evalPrecise = "../../eval/testdata/denver/precise.json"
)

var evalToday = tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`))

func evalServer(t *testing.T, script ...tenontest.Turn) *tenontest.Server {
	srv := tenontest.NewServer(t, script...)
	t.Setenv("ANTHROPIC_BASE_URL", srv.URL)
	t.Setenv("ANTHROPIC_API_KEY", "dummy")
	return srv
}

func evalRun(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	root := rootCommand()
	root.SilenceUsage = true
	root.SetArgs(append([]string{"eval"}, args...))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	err := root.ExecuteContext(ctx)
	return stdout.String(), err
}

func TestEvalComparesAndReportsAgain(t *testing.T) {
	srv := evalServer(t, evalToday.Forever())
	saved, page := filepath.Join(t.TempDir(), "r.json"), filepath.Join(t.TempDir(), "r.html")
	text, err := evalRun(t.Context(), evalCases, "--tools", evalVague, "--tools", evalPrecise,
		"--limit", "2", "--trials", "2", "--model", "claude-haiku-5-5", "--max-tokens", "99", "--out", saved)
	if err != nil || !strings.Contains(text, "vague, on claude-haiku-5-5\n  Accuracy  50.0%") || !strings.Contains(text, "precise scores the same as vague") {
		t.Fatalf("got %v\n%s", err, text)
	}
	if r := srv.Requests(); len(r) != 8 || r[0].MaxTokens != 99 || !strings.Contains(string(r[0].Body), "one short sentence") {
		t.Errorf("got %d requests, the first %s", len(r), r[0].Body)
	}

	again, err := evalRun(t.Context(), "report", saved, "--html", page, "--threshold", "0.6")
	if exit, ok := errors.AsType[*cli.Exit](err); again != text || !ok || exit.Status != exitFailed || !strings.Contains(err.Error(), "below the threshold of 60.0%") {
		t.Errorf("got %v\n%s", err, again)
	}
	if html, _ := os.ReadFile(page); !strings.Contains(string(html), "Confusion matrix") {
		t.Errorf("the page is %q", html)
	}
	if data, err := evalRun(t.Context(), "report", saved, "--json"); err != nil || gjson.Get(data, "variants.1.summary.accuracy").Num != 0.5 {
		t.Errorf("got %v\n%s", err, data)
	}
}

func TestEvalInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	evalServer(t, evalToday, tenontest.Reply(tenontest.Wait(func(context.Context) { cancel() })).Stall())
	saved := filepath.Join(t.TempDir(), "r.json")
	text, err := evalRun(ctx, evalCases, "--tools", evalVague, "--concurrency", "1", "--out", saved)
	if exit, ok := errors.AsType[*cli.Exit](err); !ok || exit.Status != 2 || !strings.Contains(text, "Incomplete: 1 of 36 trials") {
		t.Errorf("got %v\n%s", err, text)
	}
	if again, _ := evalRun(t.Context(), "report", saved); again != text {
		t.Errorf("saved:\n%s", again)
	}
}

func TestEvalAgentFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"agent.yaml": "model: claude-haiku-5-5\nsystem: Be kind.\ntools: [{files: ., write: true}]",
		"note.txt":   "Buy milk.",
		"other.json": `[{"name":"read_file","inputSchema":{"type":"object"}},{"name":"write_file","strict":true,"input_examples":[{}]}]`,
		"cases.yaml": "- prompt: Copy the note.\n  calls: [{tool: read_file, result: Stand-in.}, {tool: write_file}]",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	srv := evalServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if r.Model != "claude-haiku-5-5" || !strings.Contains(string(r.Body), "Be kind.") {
			t.Errorf("not the file's model and system prompt: %s", r.Body)
		}
		if r.Turn() == 0 {
			return tenontest.Reply(tenontest.Call("read_file", `{"path":"note.txt"}`))
		}
		return tenontest.Reply(tenontest.Call("write_file", `{"path":"copy.txt","content":"Buy milk."}`))
	}).Forever())
	for flag, want := range map[string]string{"--live=false": "Stand-in.", "--live": "Buy milk."} {
		if text, err := evalRun(t.Context(), "cases.yaml", "--trials", "1", "--threshold", "1", flag); err != nil {
			t.Fatalf("got %v\n%s", err, text)
		}
		if r := srv.Requests(); !strings.Contains(r[len(r)-1].Results()[0].Text, want) {
			t.Errorf("%s: the model was told %+v", flag, r[len(r)-1].Results())
		}
	}
	if text, err := evalRun(t.Context(), "cases.yaml", "--tools", "other.json", "-f", "agent.yaml"); !strings.Contains(text, "agent scores") {
		t.Errorf("got %v\n%s", err, text)
	}
	if _, err := os.Stat("copy.txt"); err == nil {
		t.Error("write_file ran")
	}
}

func TestEvalRefusesBeforeAnyRequest(t *testing.T) {
	srv := evalServer(t)
	for want, args := range map[string][]string{
		"one set, or two":           {"--tools", evalVague, "--tools", evalVague},
		"unknown flag":              {"--runs", "2"},
		"name one file":             {"more.yaml"},
		"--trials must be positive": {"--trials", "0"},
		"--limit must be positive":  {"--limit", "-3"},
		"--threshold must be from":  {"--threshold", "90"},
		"--live needs an agent":     {"--live"},
		"would overwrite":           {"--out", evalVague},
		"cannot save a report":      {"--html", filepath.Join(t.TempDir(), "none", "r.html")},
		"a cost cap needs a price":  {"--model", "local", "--max-cost", "1"},
		"there is no agent file no": {"-f", "none.yaml"},
	} {
		_, err := evalRun(t.Context(), append([]string{evalCases, "--tools", evalVague}, args...)...)
		if exit, ok := errors.AsType[*cli.Exit](err); !ok || exit.Status != exitUnchecked || !strings.Contains(err.Error(), want) || len(srv.Requests()) > 0 {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}

func TestEvalHistoryAndAnswer(t *testing.T) {
	evalServer(t, evalToday, tenontest.Say("It is sunny."))
	cases := filepath.Join(t.TempDir(), "cases.yaml")
	const text = `
- history: [{user: I am in Denver.}, {assistant: Noted.}]
  prompt: Do I need a coat?
  calls: [{tool: get_weather, result: snow}]
  answer: {contains: snow}
`
	if err := os.WriteFile(cases, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := evalRun(t.Context(), cases, "--tools", evalPrecise, "--trials", "1", "--threshold", "1")
	if err == nil || !strings.Contains(out, `answer: want containing "snow", got "It is sunny."`) {
		t.Errorf("got %v and\n%s", err, out)
	}
}
