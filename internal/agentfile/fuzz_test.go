package agentfile

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/textfile"
)

// local drops all that would start a program or reach beyond the test's folder.
func (f *file) local() *file {
	f.SystemFile = ""
	f.Tools = slices.DeleteFunc(f.Tools, func(s anySource) bool {
		switch s := s.source.(type) {
		case *openAPISource:
			return s.Document != "api.yaml"
		case *databaseSource:
			return s.Address != "app.db"
		case *filesSource:
			return s.Dir != "."
		case *commandSource: // it is looked for, and not run
			return false
		}
		return true
	})
	return f
}

func FuzzLoad(f *testing.F) {
	dir := f.TempDir()
	for name, content := range map[string]string{"app.db": "", "api.yaml": "openapi: 3.0.0\npaths:\n  /pets/{id}: {get: {tags: [a]}, put: {operationId: save}}\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			f.Fatal(err)
		}
	}
	const secret = "s3cret-value"
	f.Setenv("TOKEN", secret)
	for _, seed := range []string{
		"model: m\nsystem: |\n  Be brief.\nlimits: {turns: 3, dollars: $1.50, time: 1h, result_bytes: unlimited}\nprice: {input: 1, output: 2}\n",
		"params: {metadata: {user_id: 'a'}, n: [1.5, true, ~]}\nbetas: [a]\nmax_tokens: 2,000\ntool_search: on\ncompact_at: 60_000\n",
		"tools:\n  - &a {files: ., write: yes, exclude: list*}\n  - <<: *a\n    prefix: b_\n    overrides: {b_read_file: {timeout: 5s, deferred: true, result_bytes: 900}}\n",
		"tools:\n  - openapi: api.yaml\n    token: ${TOKEN}\n    write: true\n    include: [save, GET *]\n    fixed: {id: '${UNSET:-7}'}\n",
		"tools:\n  - command: [go, '-n={n}', '{v?-v}', '${TOKEN}']\n    name: a\n    description: d\n    ok_statuses: 1\n    input: {n: {type: int, enum: [1, 2], default: 1}, v: bool}\n",
		"tools:\n  - database: app.db\n    queries:\n      - {name: q, description: d, sql: 'select :a', input: {a: {type: list, items: {type: number}, optional: on}}}\n",
		"{", "# empty\n---",
		"%YAML 1.2\n---\ntools: [{mcp: server --stdio, env: {A: b}}] # one\n...\n",
	} {
		f.Add([]byte(seed))
	}
	placed := regexp.MustCompile(`^agent\.yaml:(\d+):[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := textfile.Decode(data)
		if err != nil || strings.Contains(text, secret) {
			return
		}
		l := newLoader("agent.yaml", filepath.Join(dir, "agent.yaml"), nil)
		agent, err := l.finish(t.Context(), l.read(text).local())
		if err != nil {
			m := placed.FindStringSubmatch(err.Error())
			if m == nil || strings.Contains(err.Error(), secret) {
				t.Fatalf("the error has no place, or shows a secret: %v", err)
			}
			if line, _ := strconv.Atoi(m[1]); line < 1 || line > strings.Count(text, "\n")+1 {
				t.Fatalf("the place is not in the file: %v", err)
			}
			return
		}
		defer agent.Close()
		if _, err := launch.Agent(agent.Config); err != nil {
			t.Fatalf("it loads, and cannot run: %v", err)
		}
		for _, tool := range agent.Config.Tools {
			info := agent.Limited(tool).Info()
			if info.Err != nil || strings.Contains(string(info.Sent), secret) {
				t.Errorf("%s: %v", info.Sent, info.Err)
			}
			if !info.ReadOnly && !info.NeedsApproval && !strings.Contains(text, "approval") {
				t.Errorf("%s writes without approval", info.Name)
			}
		}
	})
}
