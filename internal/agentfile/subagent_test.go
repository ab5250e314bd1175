package agentfile_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/agentfile"
)

// loadAmong loads agent.yaml, in a folder with those files that becomes the current one.
func loadAmong(t *testing.T, files map[string]string) (*agentfile.Agent, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	agent, err := agentfile.Load(t.Context(), "agent.yaml", nil)
	if err == nil {
		t.Cleanup(func() { agent.Close() })
	}
	return agent, err
}

func delegatesTo(path string) string { return "tools: [{agent: " + path + ", description: Helps.}]" }

func TestSubAgents(t *testing.T) {
	agent, err := loadAmong(t, map[string]string{
		"agent.yaml": `
model: local
price: {input: 1, output: 2}
tools:
  - {agent: team/agent.yaml, description: Reads.}
  - {agent: team/writer.yaml, description: Writes.}
  - {agent: team/writer.yaml, description: Writes., name: again, approval: always}`,
		"team/agent.yaml":  "limits: {dollars: 1}\ntools: [{files: notes}]",
		"team/writer.yaml": "name: scribe\nmodel: claude-haiku-4-5\ntools: [{files: notes, write: true}]",
		"team/notes/a.md":  "",
	})
	if err != nil {
		t.Fatal(err)
	}
	tools, subs := agent.Config.Tools, agent.Config.SubAgents
	if got := summary(agent); got != "team scribe again!" || !tools[0].Info().ReadOnly || tools[1].Info().ReadOnly {
		t.Errorf("the tools are %s, and only the first should be read-only", got)
	}
	if got := subs[0].Config.Model + " " + subs[1].Config.Model; got != "local claude-haiku-4-5" {
		t.Errorf("the models are %s", got)
	}
}

func TestMistakesWithSubAgents(t *testing.T) {
	deep, wide := map[string]string{"agent.yaml": delegatesTo("1.yaml"), "6.yaml": "system: Hi."}, map[string]string{"3.yaml": "system: Hi."}
	for i := 1; i < 6; i++ {
		deep[fmt.Sprint(i, ".yaml")] = delegatesTo(fmt.Sprint(i+1, ".yaml"))
	}
	for i, name := range []string{"agent.yaml", "1.yaml", "2.yaml"} {
		wide[name] = "tools:\n"
		for j := range 10 {
			wide[name] += fmt.Sprintf("  - {agent: %d.yaml, name: a%d, description: Helps.}\n", i+1, j)
		}
	}
	b := filepath.Join("sub", "b.yaml")
	for want, files := range map[string]map[string]string{
		"agent.yaml:1:17: there is no agent file b.yaml":     {"agent.yaml": delegatesTo("b.yaml")},
		"own sub-agent: agent.yaml → agent.yaml":             {"agent.yaml": delegatesTo("./agent.yaml")},
		"own sub-agent: agent.yaml → " + b + " → agent.yaml": {"agent.yaml": delegatesTo("sub/b.yaml"), b: delegatesTo("../agent.yaml")},
		b + `:1:1: an agent file has no setting "sistem"`:    {"agent.yaml": delegatesTo("sub/b.yaml"), b: "sistem: Hi."},
		"runs on its caller's cloud":                         {"agent.yaml": delegatesTo("b.yaml"), "b.yaml": "cloud: bedrock"},
		"needs a description":                                {"agent.yaml": "tools: [{agent: b.yaml}]"},
		"nested 5 deep":                                      deep,
		"more than 100 sub-agents":                           wide,
	} {
		if _, err := loadAmong(t, files); err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "\n") > 30 {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestOutput(t *testing.T) {
	for text, want := range map[string]string{
		"output: answer.json": "",
		"output: {type: object, properties: {type: {enum: [a]}}}": "",
		"output: {type: [string, null]}":                          "",
		"output: sample.json":                                     "would take any answer",
		"output: json":                                            "must be a JSON Schema",
		"output: lost.json":                                       "lost.json",
		"output: {title: string}":                                 "would take any answer",
		"output: {summary: string}":                               "go under properties",
		"output: {type: text}":                                    "1:9: output: the schema is not valid",
		"output: {items: {maxItem: 1}}":                           `did you mean "maxItems"?`,
	} {
		agent, err := loadAmong(t, map[string]string{"agent.yaml": text, "sample.json": `{"severity": "high"}`, "answer.json": "\ufeff{\"type\": \"array\"}\r\n"})
		if want == "" && (err != nil || agent.Config.AnswerSchema == nil) || want != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngives %v, want %q", text, err, want)
		}
	}
	agent, err := loadAmong(t, map[string]string{"agent.yaml": "output: a.json", "a.json": `{"items": {"maxItem": 1}}`})
	if err != nil || !strings.Contains(fmt.Sprint(agent.Warnings), `did you mean "maxItems"?`) {
		t.Errorf("a misspelt keyword in a file gives %v, %v", agent, err)
	}
}
