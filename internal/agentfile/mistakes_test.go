package agentfile_test

import (
	"strings"
	"testing"
)

const wc = "tools:\n  - command: [go, version]\n    name: v\n    description: Says the version.\n"

func TestMistakesHaveTheirPlaceAndCause(t *testing.T) {
	t.Setenv("EMPTY", "")
	t.Setenv("TOKEN", "s3cret-value")
	for _, tt := range []struct{ name, text, want string }{
		{"empty", "# nothing\n", "1:1: the file is empty"},
		{"not a mapping", "- files: notes\n", "1:1: an agent file must be keys with values, not a list"},
		{"unknown key", "model: m\nsytem: hi\n", `2:1: an agent file has no setting "sytem"; did you mean "system"?`},
		{"other case", "maxTokens: 5\n", `1:1: an agent file has no setting "maxTokens"; did you mean "max_tokens"?`},
		{"unknown kind", "tools:\n  - open_api: a.yaml\n", `2:5: an item of tools needs one of files, command, mcp, openapi, database, agent; did you mean "openapi"?`},
		{"unknown key of a source", "tools:\n  - files: notes\n    aproval: always\n", `3:5: this files source has no setting "aproval"; did you mean "approval"?`},
		{"missing dash", "tools:\n  - files: notes\n    openapi: api.yaml\n", "2:5: this item has both files and openapi"},
		{"no dashes", "tools:\n  files: notes\n", `2:3: tools must be a list, not keys with values (start each item with "- ")`},
		{"duplicate key", "model: a\nsystem: b\nmodel: c\n", `3:1: "model" is set twice, here and on line 1`},
		{"duplicate key in braces", "limits: {turns: 1, 'turns': 2}\n", `1:20: "turns" is set twice`},
		{"two documents", "model: a\n---\nmodel: b\n", "3:1: a second document"},
		{"tab", "limits:\n\tturns: 3\n", `2:1: this is not valid YAML: found character that cannot start any token (indent with spaces, not tabs)`},
		{"tab after spaces", "limits:\n  turns: 3\n  \ttokens: 3\n", "indent with spaces, not tabs"},
		{"smart quotes", "model: “claude”\n", `1:8: this starts with '\u201c' (use straight quotes`},
		{"smart quotes in a list", "tools:\n  - mcp: [npx, ‘-y’]\n", "2:16: this starts with"},
		{"en dash", "tools:\n  - mcp: [npx, –y]\n", "2:16: this starts with '\\u2013' (use plain hyphens"},
		{"non-breaking indent", "limits:\n\u00a0\u00a0turns: 3\n", "non-breaking"},
		{"non-breaking space", "model:\u00a0m\n", "non-breaking"},
		{"no space after a colon", "limits:\n  turns:3\n", "put a space after the colon"},
		{"colon in text", "system: Be brief: one line\n", `needs quotes`},
		{"hash in text", "system: Look at order #12 first\n", "1:9: a # after a space starts a comment"},
		{"hash on a later line", "system: Look at\n  order #12 first\n", "1:9: a # after a space starts a comment"},
		{"text not indented", "system: |\nmodel: m\n", "1:9: system must be some text"},
		{"quotes around a part", "system: \"Be\" brief\n", "put the whole value in single quotes"},
		{"ragged", "tools:\n  - files: notes\n    write: true\n   approval: never\n", "4:4: this is not valid YAML"},
		{"empty folder", "tools: [{files: '${NOT_SET_ANYWHERE:-}'}]\n", "1:17: files must be some text"},
		{"alias in its anchor", "params: &a {b: *a}\n", "1:16: this alias is inside its own anchor"},
		{"default of another type", wc + "    input: {n: {type: integer, default: ten}}\n", `5:41: "ten" does not fit the parameter n`},
		{"backslash", "system_file: \"C:\\Users\\me\"\n", "use single quotes"},
		{"tag", "system: !important text\n", "1:9: a value that starts with ! needs quotes"},
		{"star", "tools:\n  - files: notes\n    include: [*_file]\n", "3:15: this is not valid YAML: a * starts an alias"},
		{"slot without quotes", strings.Replace(wc, "version]", "{path}]", 1), "2:19: an item of command must be a single value, not keys with values (text with braces"},
		{"variable in brackets", "tools:\n  - mcp: [server, ${TOKEN}]\n", "needs quotes"},
		{"variable in braces", "tools:\n  - mcp: server\n    env: {A: ${TOKEN}}\n", "needs quotes"},
		{"no value", "system:\nmodel: m\n", "1:1: system has no value"},
		{"empty list", "tools:\n  - files: notes\n    include: []\n", "3:14: include is an empty list"},
		{"zero", "limits:\n  turns: 0\n", `2:10: turns must be a whole number above zero, or unlimited, not "0"`},
		{"octal", "limits: {turns: 010}\n", "1:17: turns must be a whole number"},
		{"decimal comma", "limits:\n  dollars: 1,50\n", "2:12: dollars must be a number"},
		{"time without a unit", "limits: {time: 30}\n", "1:16: time must be a time such as 30s"},
		{"not a truth", "tools: [{files: notes, write: maybe}]\n", `1:31: write must be true or false, not "maybe"`},
		{"not a choice", "tool_search: always\n", "1:14: tool_search must be one of on, off, auto"},
		{"no in JSON", "params: {metadata: {user_id: no}}\n", `1:30: no could be text or false: write "no" or false`},
		{"unset variable", "tools:\n  - openapi: api.yaml\n    token: ${NOT_SET_ANYWHERE}\n", "3:12: the environment variable NOT_SET_ANYWHERE is not set"},
		{"empty variable", "model: ${EMPTY}\n", "1:8: the environment variable EMPTY is not set, or is empty"},
		{"variable without braces", "tools:\n  - openapi: api.yaml\n    token: $TOKEN\n", "3:12: write ${TOKEN}"},
		{"another syntax", "model: ${{ secrets.MODEL }}\n", "1:8: write ${NAME}"},
		{"variable for the model", "system: The key is ${TOKEN}.\n", "1:9: system is sent to the model or stored"},
		{"secret in the wrong place", "max_tokens: ${TOKEN}\n", `not "${TOKEN}"`},
		{"secret as a path", "tools:\n  - files: ${TOKEN}\n", "${TOKEN}"},
		{"missing folder", "tools:\n  - files: ntoes\n", "2:12: "},
		{"missing program", strings.Replace(wc, "[go,", "[no-such-program,", 1), "2:15: "},
		{"pipe", strings.Replace(wc, "[go, version]", "go version | wc", 1), "2:14: no shell runs"},
		{"comma in an argument", strings.Replace(wc, "version]", "list, -json=Name,Dir]", 1), "2:36: the comma before this splits an argument"},
		{"the document itself", pets, "1:1: this is an OpenAPI document; name it in an agent file"},
		{"missing name", "tools:\n  - command: go\n    description: d\n", "2:5: this command source needs a name"},
		{"schema as input", wc + "    input: {type: object}\n", "put a whole JSON Schema under input_schema"},
		{"unknown type", wc + "    input: {n: {type: interger}}\n", `5:23: there is no type "interger"; did you mean "integer"?`},
		{"bound on text", wc + "    input: {n: {minimum: 1}}\n", "5:26: minimum is for numbers"},
		{"unknown override", "tools:\n  - files: notes\n    overrides:\n      readfile: {approval: always}\n", `4:7: this source has no tool "readfile"; did you mean "read_file"?`},
		{"unknown exception", "tools: [{files: notes, exclude: [write_file]}]\n", `1:34: this source has no tool "write_file"`},
		{"same names", "tools:\n  - files: notes\n  - files: .\n", `3:5: the source on line 2 also has a tool "list_files"`},
		{"unknown operation", "tools:\n  - openapi: api.yaml\n    include: [listPets, listPest]\n", `3:25: the document has no operation "listPest"`},
		{"write not allowed", "tools:\n  - openapi: api.yaml\n    include: [addPet]\n", `3:15: "addPet" can change data: add write: true`},
		{"bare database", "tools: [{database: app.db}]\n", "1:20: a database needs queries, or free_query: true"},
		{"bad query", "tools:\n  - database: app.db\n    queries:\n      - {name: a, description: d, sql: select 1}\n      - {name: b, description: d, sql: select nope}\n", `5:16: query "b"`},
		{"password", "tools: [{database: 'mysql://me:s3cret-value@db/x', free_query: true}]\n", "postgres://"},
		{"small compaction", "compact_at: 1000\n", "1:13: compact_at is 1000, and the API needs at least 50000"},
		{"no price", "model: local\nlimits: {dollars: 1}\n", "2:19: limits.dollars needs a price"},
		{"owned parameter", "params: {model: x}\n", "1:9: cannot set model in params: use model"},
		{"deep", "params: " + strings.Repeat("[", 100_000), "nest too deep"},
		{"aliases that multiply", aliasBomb(), "more than 100000 values"},
		{"not text", "system: caf\xe9\n", "line 1 is not valid text"},
		{"huge", strings.Repeat("# padding\n", 110_000), "larger than 1 MB"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := tryLoad(t, tt.text, nil)
			if err == nil || !strings.Contains(err.Error(), tt.want) || !strings.Contains(err.Error(), "agent.yaml:") || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("got %v\nwant %s", err, tt.want)
			}
		})
	}
}

func aliasBomb() string {
	text := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c < 'n'; c++ {
		text += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 9) + "x]\n"
	}
	return text
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	_, err := tryLoad(t, "modle: m\nlimits: {turns: many}\ntools: [{files: notes, wirte: true}]\n", nil)
	if err == nil || strings.Count(err.Error(), "agent.yaml:") != 3 || strings.Contains(err.Error(), "needs quotes") {
		t.Errorf("want three mistakes and no false advice, got %v", err)
	}
}

func TestASettingInsideTextIsAWarning(t *testing.T) {
	for text, want := range map[string]string{
		"system: |\n  Be kind.\n  tools:\n  - files: notes\n":                        `1:1: the line "tools:" is part of the text of system`,
		"tools:\n- files: notes\n  about: |\n    Notes.\n    approval: always\n":     `3:3: the line "approval: always" is part of the text of about`,
		"system: |\n  You have these\n  tools: a folder.\ntools: [{files: notes}]\n": "",
	} {
		if got := strings.Join(load(t, text).Warnings, "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
