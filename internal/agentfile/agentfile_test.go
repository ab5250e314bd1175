package agentfile_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
)

const pets = `openapi: 3.0.0
paths:
  /pets:
    get: {operationId: listPets, summary: List the pets.}
    post: {operationId: addPet, summary: Add a pet.}
`

// tryLoad loads text from a folder that is not the current one.
func tryLoad(t *testing.T, text string, opts *agentfile.Options) (*agentfile.Agent, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "notes"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"agent.yaml": text, "api.yaml": pets, "app.db": "", "notes/a.md": "Buy milk.\n", "system.md": "Be kind.\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	agent, err := agentfile.Load(t.Context(), filepath.Join(dir, "agent.yaml"), opts)
	if err == nil {
		t.Cleanup(func() { agent.Close() })
	}
	return agent, err
}

func load(t *testing.T, text string) *agentfile.Agent {
	t.Helper()
	agent, err := tryLoad(t, text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func call(t *testing.T, agent *agentfile.Agent, name, input string) *tenon.CallResult {
	t.Helper()
	tool, err := agent.Tool(name)
	if err != nil {
		t.Fatal(err)
	}
	c, err := tool.Call(t.Context(), tenon.CallRequest{Input: []byte(input), Approval: &tenon.Decision{}})
	if err != nil {
		t.Fatal(err)
	}
	return c.Result
}

// summary marks a tool that needs approval with !, and one that is deferred with ~.
func summary(agent *agentfile.Agent) string {
	var names []string
	for _, tool := range agent.Config.Tools {
		info := tool.Info()
		names = append(names, map[bool]string{true: "~"}[info.Deferred]+info.Name+map[bool]string{true: "!"}[info.NeedsApproval])
	}
	return strings.Join(names, " ")
}

func firstRequest(t *testing.T, agent *agentfile.Agent) *tenontest.Request {
	t.Helper()
	srv := tenontest.NewServer(t, tenontest.Say("Hello."))
	cfg := agent.Config
	cfg.Client = srv.Client().Options
	a, err := launch.Agent(cfg)
	if err == nil {
		_, err = a.Run(t.Context(), "Hello.")
	}
	if err != nil {
		t.Fatal(err)
	}
	return srv.Requests()[0]
}

func TestChoosingAndHoldingTools(t *testing.T) {
	for text, want := range map[string]string{
		"tools: [{openapi: api.yaml}]":                                                           "listPets",
		"tools: [{openapi: api.yaml, write: true}]":                                              "listPets addPet!",
		"tools: [{openapi: api.yaml, write: on, approval: no}]":                                  "listPets addPet",
		"tools: [{openapi: api.yaml, write: Yes, approval: always}]":                             "listPets! addPet!",
		"tools: [{openapi: api.yaml, write: off}]":                                               "listPets",
		"tools: [{openapi: api.yaml, write: true, overrides: {addPet: {read_only: true}}}]":      "listPets addPet",
		"tools: [{openapi: api.yaml, approval: never, overrides: {listPets: {approval: true}}}]": "listPets!",
		"tools: [{files: notes, write: true, prefix: n_, include: '*_file'}]":                    "n_read_file n_write_file!",
		"tools: [{files: notes, exclude: [list_files, search*]}]":                                "read_file",
		"tools: [{database: app.db, free_query: true}]":                                          "describe_schema run_query",
		"tools: [&a {openapi: api.yaml, write: true}, {<<: *a, prefix: b_, write: false}]":       "listPets addPet! b_listPets",
		"{tool_search: on, tools: [{files: notes, overrides: {read_file: {deferred: no}}}]}":     "~list_files ~search_files read_file",
		wc:                           "v!",
		wc + "    read_only: true\n": "v",
	} {
		if got := summary(load(t, text)); got != want {
			t.Errorf("%s\ngives %s, want %s", text, got, want)
		}
	}
}

func TestSettingsReachTheRequest(t *testing.T) {
	t.Setenv("TURNS", "7")
	agent := load(t, `
model: ${MODEL_NOT_SET:-claude-opus-5-5}
system_file: system.md
max_tokens: 2,000
compact_at: 60_000
betas: files-api-2025-04-14
params:
  output_config: {effort: low}
  new_field: {big: 9007199254740993, text: "no"}
  tools: [{type: web_search_20250305, name: web_search}]
limits:
  turns: ${TURNS}
  tokens: unlimited
  dollars: $2.50
  time: 1h 30m
tools:
  - files: notes
    overrides:
      read_file: {description: "Costs $${5}."}
`)
	if want := (tenon.Limits{Turns: 7, Tokens: tenon.Unlimited, Dollars: 2.5, Time: 90 * time.Minute}); agent.Config.Limits != want {
		t.Errorf("the limits are %+v", agent.Config.Limits)
	}
	r := firstRequest(t, agent)
	for path, want := range map[string]string{
		"model": `"claude-opus-5-5"`, "system.0.text": `"Be kind.\n"`, "max_tokens": "2000", "output_config.effort": `"low"`,
		"context_management.edits.0.trigger.value": "60000", "new_field": `{"big":9007199254740993,"text":"no"}`,
		"tools.2.description": `"Costs ${5}."`, "tools.3.name": `"web_search"`,
	} {
		if got := gjson.GetBytes(r.Body, path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if betas := r.Header.Get("anthropic-beta"); !strings.Contains(betas, "files-api") || !strings.Contains(betas, "compact") {
		t.Errorf("the betas are %q", betas)
	}
}

func TestAFileCanHandleAToolThatTheAPIDefines(t *testing.T) {
	agent := load(t, `params: {tools: [{type: bash_20250124, name: bash}]}
tools:
  - {command: [go, env, "{command}"], name: bash, description: Reads a setting., input: {command: string}}
`)
	if body := string(firstRequest(t, agent).Body); !strings.Contains(body, "bash_20250124") || strings.Contains(body, "Reads a setting") {
		t.Errorf("want the API's definition alone in %s", body)
	}
}

func TestValuesMeanWhatTheirSettingNeeds(t *testing.T) {
	agent := load(t, `
system: no
max_tokens: 100 #a comment
tools:
  - database: app.db
    queries:
      - name: echo
        description: Echoes.
        sql: select	:country, :version, :n, :on
        input:
          country: {enum: [no, se], default: no}
          version: {default: 1.10}
          n: {type: integer, maximum: 9007199254740993}
          on: {type: bool, default: yes}
`)
	got := call(t, agent, "echo", `{"n":9007199254740993}`).Text()
	if !strings.Contains(got, `["no","1.10",9007199254740993,1]`) || agent.Config.System != "no" {
		t.Errorf("got %s, with the system prompt %q", got, agent.Config.System)
	}
	if got := call(t, agent, "echo", `{"n":9007199254740994}`); !got.IsError {
		t.Errorf("one over the maximum gave %s", got.Text())
	}
}

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "system: |\n  Be brief.\n  \tÉcris ½ page.\nlimits:\n  turns: 3\ntools:\n  - files: notes\n    write: true\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := load(t, clean)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"markers": "%YAML 1.2\n---\n" + clean + "...\n", "last marker": clean + "---\n", "no last newline": strings.TrimSpace(clean),
		"tab after a colon": strings.ReplaceAll(clean, ": ", ":\t"), "comments": "# Mine\n" + strings.ReplaceAll(clean, "notes", "notes # all"),
		"blank line with a tab": strings.Replace(clean, "tools:", "\t\ntools:", 1),
		"JSON with tabs":        "{\n\t\"system\": \"Be brief.\\n\\t\\u00c9cris ½ page.\\n\",\n\t\"limits\": {\"turns\": 3},\n\t\"tools\": [{\n\t\t\"files\": \"notes\",\n\t\t\"write\": true\n\t}]\n}",
	} {
		got, err := tryLoad(t, text, nil)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Config.System != want.Config.System || got.Config.Limits != want.Config.Limits || summary(got) != summary(want) {
			t.Errorf("%s: got %q, %+v, %s", name, got.Config.System, got.Config.Limits, summary(got))
		}
	}
}

func TestAnyTextGivesAnAgentOrAPlace(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	pieces := rapid.SampledFrom([]string{
		"system", "limits", "turns", "params", "betas", "tools", "a", "1", ":", ": ", ":\n", "\n", "\n  ", "- ", " ", "\t", "[", "]", "{", "}",
		",", "&a ", "*a", "<<: ", "|", ">-", `"`, "'", "#", "!", "? ", "---\n", "%", "${", "~",
	})
	placed := regexp.MustCompile(`agent\.yaml:\d+:\d+: `)
	path := filepath.Join(t.TempDir(), "agent.yaml")
	rapid.Check(t, func(rt *rapid.T) {
		for range 5 {
			text := strings.Join(rapid.SliceOfN(pieces, 0, 14).Draw(rt, "pieces"), "")
			_ = os.Remove(path) // some file systems sync a file that is truncated
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				rt.Fatal(err)
			}
			if _, err := agentfile.Load(t.Context(), path, nil); err != nil && !placed.MatchString(err.Error()) {
				rt.Fatalf("%q: %v", text, err)
			}
		}
	})
}

func TestSecretsStayOutOfResults(t *testing.T) {
	testenv.Program(t, "printenv")
	t.Setenv("VALUE", `pa"ss/word-123`)
	t.Setenv("ADDRESS", "postgres://me:hunter%402@db/app")
	t.Setenv("LEVEL", "info")
	agent := load(t, `
tools:
  - command: printenv A B C
    name: show
    description: Shows.
    env: {A: "${VALUE}", B: "${ADDRESS}", C: "${LEVEL}"}
  - command: [printenv, A, MISSING]
    name: fail
    description: Fails.
    env: {A: "${VALUE}"}
`)
	if got := call(t, agent, "show", "").Text(); got != "${VALUE}\n${ADDRESS}\ninfo" {
		t.Errorf("got %q", got)
	}
	if got := call(t, agent, "fail", ""); !got.IsError || !strings.Contains(got.Text(), "${VALUE}") {
		t.Errorf("got %q", got.Text())
	}
}

func TestOnlySecretsAreHidden(t *testing.T) {
	testenv.Program(t, "echo")
	t.Setenv("MAX_TOKENS", "8000")
	t.Setenv("PROJECT_KEY", "SHOP")
	t.Setenv("API_KEY", "the pets") // as in the description of listPets
	agent := load(t, `
max_tokens: ${MAX_TOKENS}
tools:
  - {command: [echo, "${PROJECT_KEY}-18000"], name: show, description: Shows.}
  - {openapi: api.yaml, token: "${API_KEY}"}
`)
	if got := call(t, agent, "show", "").Text(); got != "SHOP-18000" {
		t.Errorf("got %q", got)
	}
	if got := agent.Config.Tools[1].Info().Description; !strings.HasPrefix(got, "List ${API_KEY}.") {
		t.Errorf("the description is %q", got)
	}
}

func TestRemoteSourcesGetTheirCredentials(t *testing.T) {
	t.Setenv("TOKEN", "s3cret-value")
	server, err := mcptool.NewServer(load(t, "tools: [{files: notes}]").Config.Tools, &mcptool.ServerOptions{Token: "s3cret-value"})
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", server)
	mux.HandleFunc("/pets", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization") == "Bearer s3cret-value", r.Header.Get("Authorization"))
	})
	srv := httptest.NewServer(mux)
	t.Cleanup(srv.Close)
	t.Setenv("SERVER", srv.URL)
	const mcp = "  - mcp: ${SERVER}/mcp\n    token: ${TOKEN}\n    include: '*read_file'\n"
	agent := load(t, "tools:\n  - {openapi: api.yaml, base_url: '${SERVER}', token: '${TOKEN}'}\n"+mcp+mcp+"    trust: true\n    prefix: t_\n")
	if got := summary(agent); got != "listPets read_file! t_read_file" {
		t.Errorf("the tools are %s", got)
	}
	if got := call(t, agent, "listPets", "").Text(); !strings.Contains(got, "true") || strings.Contains(got, "s3cret") {
		t.Errorf("listPets gave %q", got)
	}
	if got := call(t, agent, "read_file", `{"path":"a.md"}`).Text(); !strings.Contains(got, "Buy milk.") {
		t.Errorf("read_file gave %q", got)
	}
}

func TestWhatCannotWorkIsAWarning(t *testing.T) {
	agent := load(t, "tools: [{openapi: api.yaml}]")
	if len(agent.Warnings) != 1 || !strings.Contains(agent.Warnings[0], "agent.yaml:1:19: ") || !strings.Contains(agent.Warnings[0], "base_url") {
		t.Errorf("the warnings are %q", agent.Warnings)
	}
}

func TestOnlyALargeSourceIsDeferred(t *testing.T) {
	tools := "tools:\n  - files: notes\n  - database: app.db\n    queries:\n"
	for i := range 25 {
		tools += fmt.Sprintf("      - {name: q%d, sql: select 1, description: %s}\n", i, strings.Repeat("word ", 400))
	}
	for _, tt := range []struct {
		head     string
		opts     agentfile.Options
		deferred int
	}{
		{deferred: 25},
		{head: "tool_search: off\n"},
		{head: "tool_search: on\n", deferred: 28},
		{head: "tool_search: on\n", opts: agentfile.Options{NoToolSearch: true}},
		{head: "model: qwen3\n"},
		{opts: agentfile.Options{Model: "qwen3"}},
	} {
		agent, err := tryLoad(t, tt.head+tools, &tt.opts)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(summary(agent), "~"); got != tt.deferred || strings.Contains(agent.Config.System, "tool search") != (got > 0) {
			t.Errorf("%+v: %d are deferred, and the system prompt is %q", tt, got, agent.Config.System)
		} else if got > 0 {
			firstRequest(t, agent)
		}
	}
}

func yamlToJSON(text []byte) ([]byte, error) {
	var v any
	if err := yaml.Unmarshal(text, &v); err != nil {
		return nil, err
	}
	return json.Marshal(v)
}

func TestSchema(t *testing.T) {
	published, err := os.ReadFile("agent.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	parse := func(data []byte, err error) any {
		v, bad := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil || bad != nil {
			t.Fatal(err, bad)
		}
		return v
	}
	if !reflect.DeepEqual(parse(published, nil), parse(json.Marshal(agentfile.Schema()))) {
		t.Error("out of date; run: go run ./cmd/tenon schema > internal/agentfile/agent.schema.json")
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("agent.json", parse(published, nil)); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("agent.json")

	example, _ := os.ReadFile("../../examples/triage/agent.yaml")
	manual, _ := os.ReadFile("../../docs/reference/agent-file.md")
	valid := [][]byte{example}
	for _, m := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1) {
		valid = append(valid, m[1])
	}
	if len(valid) < 3 {
		t.Error("the manual has no examples")
	}
	for _, text := range valid {
		if err := schema.Validate(parse(yamlToJSON(text))); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
	for _, text := range []string{"modle: m", "tools: [{files: a, openapi: b}]", "tools: [{command: ls}]", "limits: {turns: many}"} {
		if schema.Validate(parse(yamlToJSON([]byte(text)))) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
	for _, m := range regexp.MustCompile(`"(\w+)": \{\s+(?:"anyOf"|"description"|"additionalProperties")`).FindAllSubmatch(published, -1) {
		if key := string(m[1]); key != "properties" && key != "additionalProperties" && !regexp.MustCompile("`"+key+"`|\\b"+key+":").Match(manual) {
			t.Errorf("the manual does not mention %s", key)
		}
	}
}
