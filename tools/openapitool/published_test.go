package openapitool_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/internal/testenv/gitea"
	"github.com/tenon/tenon/tools/openapitool"
)

func importsWhole(t *testing.T, api *openapitool.API, operations int) {
	t.Helper()
	if len(api.Tools()) != operations || len(api.Skipped()) > 0 {
		t.Errorf("imported %d of %d operations; skipped %v", len(api.Tools()), operations, api.Skipped())
	}
	size, largest := 0, 0
	for _, tool := range api.Tools() {
		n := len(tool.Info().Sent)
		size, largest = size+n, max(largest, n)
	}
	t.Logf("%d tools in %d bytes, the largest %d", len(api.Tools()), size, largest)
	offer(t, api)
}

func TestPublishedDocuments(t *testing.T) {
	for name, operations := range map[string]int{"redmine.yaml": 94, "notion.json": 24, "netlify.yaml": 174} {
		t.Run(name, func(t *testing.T) {
			importsWhole(t, load(t, testenv.Data(t, "openapi", name), options{Write: true}), operations)
		})
	}
}

func TestGitea(t *testing.T) {
	srv := gitea.Start(t)
	api := load(t, srv.Document, options{Token: srv.Token, Write: true, Fixed: map[string]string{"owner": srv.Owner, "repo": srv.Repo}})
	importsWhole(t, api, 467)

	for _, step := range [][3]string{
		{"issueCreateLabel", `{"body":{"name":"leak","color":"#00aabb"}}`, `"name":"leak"`},
		{"issueCreateIssue", `{"body":{"title":"Roof & gutter","body":"It drips: 3 ½ in.","labels":[1]}}`, `"number":1`},
		{"issueEditIssue", `{"index":1,"body":{"state":"closed"}}`, `"title":"Roof & gutter"`},
		{"issueListIssues", `{"state":"closed","labels":"leak"}`, "3 ½ in."},
		{"issueListIssues", `{}`, "[]"},
		{"issueCreateIssueAttachment", `{"index":1,"body":{"attachment":{"filename":"note.txt","text":"hello"}}}`, `"size":5`},
		{"repoCreateFile", `{"filepath":"docs/a b.md","body":{"content":"IyBIaQ=="}}`, `"path":"docs/a b.md"`},
		{"repoGetRawFile", `{"filepath":"docs/a b.md"}`, "# Hi"},
		{"renderMarkdownRaw", `{"body":"**bold**"}`, "<strong>bold</strong>"},
		{"issueDeleteLabel", `{"id":1}`, "HTTP 204"},
		{"issueGetIssue", `{"index":21000000}`, "Error: HTTP 404"},
	} {
		contains(t, call(t, api, step[0], step[1]).Text(), step[2])
	}
	var issue struct{ State, Body string }
	if err := json.Unmarshal(srv.Do(t, http.MethodGet, "/repos/"+srv.Owner+"/"+srv.Repo+"/issues/1", ""), &issue); err != nil || issue.State != "closed" || issue.Body != "It drips: 3 ½ in." {
		t.Errorf("Gitea has the issue %+v (%v)", issue, err)
	}

	// Every read that needs no more arguments gets an answer, as the owner.
	reads := 0
	for _, tool := range api.Tools() {
		if info := tool.Info(); info.ReadOnly && !strings.Contains(string(info.InputSchema), `"required"`) {
			text := call(t, api, info.Name, `{}`).Text()
			if reads++; strings.HasPrefix(text, "Error") && !strings.HasPrefix(text, "Error: HTTP") || strings.Contains(text, "HTTP 401") {
				t.Errorf("%s: %s", info.Name, text)
			}
		}
	}
	t.Logf("called %d reads", reads)

	wrong := load(t, srv.Document, options{Token: "not-the-token", Include: []string{"userGetCurrent"}})
	contains(t, call(t, wrong, "userGetCurrent", `{}`).Text(), "HTTP 401")
}

// BenchmarkImportGitea includes compiling each tool's schema.
func BenchmarkImportGitea(b *testing.B) {
	resp, err := http.Get(gitea.Start(b).Document)
	if err != nil {
		b.Fatal(err)
	}
	defer resp.Body.Close()
	doc, err := io.ReadAll(resp.Body)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if api, err := openapitool.Parse(doc, &options{Write: true}); err != nil || len(api.Tools()) != 467 {
			b.Fatal("the import is not whole:", err)
		}
	}
}
