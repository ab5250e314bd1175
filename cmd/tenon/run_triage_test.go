package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/testenv/gitea"
	"github.com/tenon/tenon/tenontest"
)

func TestTriageWithGitea(t *testing.T) {
	server := gitea.Start(t)
	env := []string{"GITEA_URL=" + server.URL, "GITEA_OWNER=" + server.Owner, "GITEA_REPO=" + server.Repo, "GITEA_TOKEN=" + server.Token}
	t.Run("the example", func(t *testing.T) { testTriageExample(t, server, env) })
	t.Run("the whole API", func(t *testing.T) { testWholeGiteaIsDeferred(t, env) })
}

func testTriageExample(t *testing.T, server *gitea.Server, env []string) {
	// The model is scripted, but what it files comes from the results of its calls.
	d := newAgentDesk(t, "",
		tenontest.Reply(tenontest.Call("list_files", `{}`)),
		tenontest.Reply(
			tenontest.Call("read_file", `{"path":"2026-03-02-export.md"}`),
			tenontest.Call("error_counts", `{"since":"2026-03-01"}`),
			tenontest.Call("issueListIssues", `{"q":"export"}`)),
		tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
			results := r.Results()
			return tenontest.Reply(tenontest.Call("issueCreateIssue", map[string]any{"body": map[string]string{
				"title": "Large exports time out", "body": results[0].Text + "\n" + results[1].Text + "\nKnown: " + results[2].Text,
			}}))
		}),
		tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
			return tenontest.Say("Filed as " + gjson.Get(r.Results()[0].Text, "html_url").Str)
		}))
	d.env = append(d.env, env...)
	example := filepath.Join(d.dir, "triage")
	if err := os.CopyFS(example, os.DirFS("../../examples/triage")); err != nil {
		t.Fatal(err)
	}
	script, _ := os.ReadFile(filepath.Join(example, "errors.sql"))
	_ = os.Remove(filepath.Join(example, "errors.db")) // of someone who has tried the example
	db, err := sqlite3.Open(filepath.Join(example, "errors.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(string(script)); err != nil {
		t.Fatal(err)
	}
	issues := func() []gjson.Result {
		return gjson.ParseBytes(server.Do(t, "GET", "/repos/"+server.Owner+"/"+server.Repo+"/issues", "")).Array()
	}

	_, waiting := d.tenon(exitWaiting, "run", "-f", "triage/agent.yaml", "--id", "march", "Triage the notes from March 2026.")
	if len(issues()) != 0 {
		t.Fatal("an issue was filed without approval")
	}
	d.follow(0, waiting, "runs approve")
	for range 2 {
		stdout, _ := d.follow(0, waiting, "runs resume")
		d.expect(stdout, "Filed as "+server.URL+"/"+server.Owner+"/"+server.Repo+"/issues/1")
	}
	filed := issues()
	if len(filed) != 1 {
		t.Fatalf("%d issues were filed", len(filed))
	}
	d.expect(filed[0].Get("body").Str, "monthly CSV export", `["EXPORT_TIMEOUT",5,3]`, "Known: []")

	shown, _ := d.tenon(0, "runs", "show", "--json", "march")
	everything := append([]byte(waiting+shown), d.lastRequest().Body...)
	files, _ := filepath.Glob(filepath.Join(d.dir, "runs.db*"))
	for _, name := range files {
		data, _ := os.ReadFile(name)
		everything = append(everything, data...)
	}
	if len(files) == 0 || bytes.Contains(everything, []byte(server.Token)) {
		t.Errorf("the token was shown, sent or stored in %q", files)
	}
}

func testWholeGiteaIsDeferred(t *testing.T, env []string) {
	d := newAgentDesk(t, "tools:\n  - files: notes\n  - openapi: ${GITEA_URL}/swagger.v1.json\n    token: ${GITEA_TOKEN}\n    write: true\n",
		tenontest.Reply(tenontest.ServerCall("tool_search_tool_bm25", `{"query":"current user"}`),
			tenontest.ServerResult(), tenontest.Call("userGetCurrent", `{}`)),
		tenontest.Say("Done."))
	d.env = append(d.env, env...)
	d.tenon(0, "run", "Who am I?")
	d.expect(d.lastRequest().Results()[0].Text, `"login":"tester"`)

	body := gjson.ParseBytes(d.model.Requests()[0].Body)
	loaded, deferred, operations := len(body.Get("system").Raw), 0, 0
	for _, tool := range body.Get("tools").Array() {
		if tool.Get("defer_loading").Bool() {
			deferred, operations = deferred+len(tool.Raw), operations+1
		} else {
			loaded += len(tool.Raw)
		}
	}
	t.Logf("%d operations with %d bytes of definitions are deferred; the prompt has %d bytes (%.1f%%)", operations, deferred, loaded, 100*float64(loaded)/float64(deferred))
	if operations < 460 || loaded > deferred/10 {
		t.Error("want Gitea's operations deferred, and at most a tenth of their bytes loaded")
	}
}
