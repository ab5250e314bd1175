package agentfile_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/tools/mcptool"
)

const madeUp = "q7Zk2mXv9Lp4Rt8Wn3Bc6Hd1"

// shown returns what the model gets of a file with that text.
func shown(t *testing.T, agent *agentfile.Agent, text string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(filepath.Dir(agent.Path), "notes", "a.md"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return call(t, agent, "read_file", `{"path":"a.md"}`).Text()
}

func beside(source string) string { return "tools:\n  - files: notes\n  - " + source }

func program(settings string) string {
	return beside("{name: a, description: Runs., " + settings + "}")
}

func api(settings string) string { return beside("{openapi: api.yaml, " + settings + "}") }

func TestASecretIsHiddenInOtherForms(t *testing.T) {
	t.Setenv("API_TOKEN", madeUp)
	t.Setenv("ODD", "a/b<c>d&é-12345")
	t.Setenv("PEM", "-----BEGIN-----\nfirst-line-of-it\nsecond-line-of-it\n")
	t.Setenv("H", "Bearer only-this-part-1")
	t.Setenv("Q", "in-the-query-1")
	t.Setenv("P", "tiny1")
	agent := load(t, api(`base_url: "http://localhost/?api_key=${Q}", username: u, password: "${P}", query: {a: "${API_TOKEN}", b: "${ODD}", c: "${PEM}", d: "${H}"}`))
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	for _, form := range []string{
		madeUp[:15], madeUp[9:], encode(madeUp), encode("u:" + madeUp), encode("me:" + madeUp), encode("u" + madeUp),
		`a\/b<c>d&é-12345`, "a/b&lt;c&gt;d&amp;é-12345", `a/b<c>d&\u00e9-12345`, "second-line-of-it", "only-this-part-1", "in-the-query-1", "tiny1",
	} {
		if got := shown(t, agent, "<"+form+">"); strings.Contains(got, form) || !strings.Contains(got, "${") {
			t.Errorf("%s is shown as %s", form, got)
		}
	}
	if len(agent.Warnings) > 0 {
		t.Errorf("secrets from the environment give %q", agent.Warnings)
	}
}

// Each language escapes another set of characters, and in its own way.
func TestASecretIsHiddenHoweverItIsEscaped(t *testing.T) {
	long := strings.Repeat(madeUp, 4)
	t.Setenv("DB_PASSWORD", `p@s 'w"d+é/😀&1`)
	t.Setenv("LONG_TOKEN", long)
	agent := load(t, program(`command: [go], env: {A: "${DB_PASSWORD}", B: "${LONG_TOKEN}"}`))
	for _, form := range []string{
		`p%40s%20%27w%22d%2B%C3%A9/%F0%9F%98%80%261`,
		`p%40s+'w%22d%2b%c3%a9%2f%f0%9f%98%80%261`,
		`p%2540s%2520'w%2522d%252Bé%252F😀%25261`,
		`p@s \u0027w\u0022d\u002B\u00E9/\uD83D\uDE00\u00261`,
		`p@s 'w\\\"d+\\u00e9\\/\\ud83d\\ude00&1`,
		`p@s \'w"d+\xc3\xa9/\xf0\x9f\x98\x80&1`,
		`p@s &#x27;w&quot;d&#43;&eacute;&#x2F;&#128512;&amp;1`,
	} {
		if got := shown(t, agent, "<"+form+">"); !strings.Contains(got, "<${DB_PASSWORD}>") {
			t.Errorf("%s is shown as %s", form, got)
		}
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(long))
	if got := shown(t, agent, encoded[:76]+"\n"+encoded[76:]); strings.Count(got, "${LONG_TOKEN}") != 2 {
		t.Errorf("base64 in lines is shown as %s", got)
	}
}

func TestATypedSecretUnderALongerName(t *testing.T) {
	for name, value := range map[string]string{
		"API_TOKEN_PROD":  "hunter2-x",
		"SECRET_KEY_BASE": "zzzzyyyyxxxxwwww",
		"STRIPE_KEY":      "my-live-key-2024",
		"MAPS_KEY":        "123e4567-e89b-12d3-a456-426614174000",
	} {
		agent := load(t, program("command: [go], env: {"+name+": "+value+"}"))
		if got := shown(t, agent, value); len(agent.Warnings) != 1 || strings.Contains(got, value) {
			t.Errorf("%s is shown as %s, and warns %q", name, got, agent.Warnings)
		}
	}
}

func TestASecretThatIsTypedIntoTheFile(t *testing.T) {
	for _, text := range []string{
		program("command: [go], env: {TICKETS_TOKEN: SECRET}"),
		program("command: [go], env: {STRIPE_KEY: SECRET}"),
		program("command: [go], env: {DB_PASS: '${UNSET:-SECRET}'}"),
		program("command: [go], env: {DB: 'postgres://me:SECRET@localhost/shop'}"),
		program("command: [go], env: {GH: ghp_SECRET}"),
		program("command: [go, --api-key, SECRET]"),
		program("command: go --token=SECRET"),
		program("command: [go, -H, 'Authorization: Bearer SECRET']"),
		program("command: [go, -u, 'me:SECRET']"),
		api("base_url: 'http://localhost', token: SECRET"),
		api("base_url: 'http://localhost', headers: {X-Api-Key: SECRET}"),
		api("base_url: 'http://localhost', query: {key: SECRET}"),
		api("base_url: 'http://localhost/?v=2&access_token=SECRET'"),
	} {
		agent := load(t, strings.ReplaceAll(text, "SECRET", madeUp))
		warnings := strings.Join(agent.Warnings, "\n")
		if strings.Count(warnings, "agent.yaml:3:") != 1 || !strings.Contains(warnings, "hidden in results") || strings.Contains(warnings, madeUp) {
			t.Errorf("%s\nwarns %q", text, warnings)
		}
		if got := shown(t, agent, "it is ghp_"+madeUp); strings.Contains(got, madeUp) {
			t.Errorf("%s\nshows %s", text, got)
		}
	}
}

func TestOrdinaryValuesStayAsTheyAre(t *testing.T) {
	const text = "postgres created_at 4096 https://example.com/token notes/a.md prod-db-2 reports/2024.csv 100000000 creationTimestamp customer_id_2024_q1 " + madeUp
	for settings, warning := range map[string]string{
		"command: [go], env: {SORT_KEY: created_at, MAX_TOKENS: 4096, TOKEN_URL: 'https://example.com/token'}": "",
		"command: [go], env: {CREDENTIALS: notes/a.md, USE_TOKEN: true, AUTH: none, SHEET_ID: " + madeUp + "}": "",
		"command: [go, --no-token, serve, '--page-token={page}'], input: {page: The page.}":                    "",
		"command: [go], env: {SECRET_NAME: prod-db-2, S3_KEY: reports/2024.csv, TOKEN_LIMIT: 100000000}":       "",
		"command: [go, --sort-key, creationTimestamp], env: {PARTITION_KEY: customer_id_2024_q1}":              "",
		"command: [go], env: {PGPASSWORD: postgres}":                                                           "too plain to hide",
		"command: [go], env: {FOLDER: " + madeUp + "}":                                                         "if this is a secret",
	} {
		agent := load(t, program(settings))
		if got := strings.Join(agent.Warnings, "\n"); !strings.Contains(got, warning) || warning == "" && got != "" {
			t.Errorf("%s\nwarns %q, want %q", settings, got, warning)
		}
		if got := shown(t, agent, text); !strings.Contains(got, text) {
			t.Errorf("%s\nshows %s", settings, got)
		}
	}
}

func TestASecretInAServersSchema(t *testing.T) {
	t.Setenv("WIKI_TOKEN", madeUp)
	schema := fmt.Sprintf(`{"type":"object","properties":{"as[user]":{"type":"string","description":"Such as %s.","default":%[1]q}}}`, madeUp)
	echo := func(_ context.Context, input json.RawMessage) (string, error) { return string(input), nil }
	tool := tenon.Raw(tenon.Definition{Name: "echo", InputSchema: []byte(schema)}, echo, tenon.Imported())
	server, err := mcptool.NewServer([]*tenon.Tool{tool}, nil)
	if err != nil {
		t.Fatal(err)
	}
	srv := httptest.NewServer(server)
	t.Cleanup(srv.Close)
	agent := load(t, "tools: [{mcp: '"+srv.URL+"', token: '${WIKI_TOKEN}'}]")
	if info := agent.Config.Tools[0].Info(); strings.Contains(string(info.Sent)+string(info.InputSchema), madeUp) {
		t.Errorf("the model gets %s", info.Sent)
	}
	// The MCP client strikes out its own token, so this shows that the server used the true default.
	if got := call(t, agent, "echo", "{}").Text(); got != `{"as[user]":"[redacted]"}` {
		t.Errorf("the server's own default gives %s", got)
	}
}
