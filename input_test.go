package tenon_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	tt "github.com/tenon/tenon/tenontest"
)

func TestInvalidInputNamesEveryFault(t *testing.T) {
	tool := echoOf[struct {
		Name  string `json:"name"`
		City  string `json:"city"`
		Count int    `json:"count"`
		Unit  string `json:"unit" jsonschema:"enum=c,enum=f"`
		Days  int    `json:"days" jsonschema:"minimum=1"`
	}]()
	for range 20 { // the validator walks maps
		res := call(t, tool, `{"NAME":"x","city":null,"count":"3","unit":"k","days":0,"extra":1}`)
		equal(t, res.IsError, true)
		equal(t, res.Text(), `Error: the tool was not run. Correct the input and call it again: it does not match the schema:
- /NAME: unknown key
- /city: got null, want string
- /count: got string, want integer
- /days: minimum: got 0, want 1
- /extra: unknown key
- /name: required, but missing
- /unit: value must be one of 'c', 'f'`)
	}
}

func TestBigIntegersStayExact(t *testing.T) {
	const input = `{"id":9007199254740993}`
	cfg := with(echoOf[struct {
		ID int64 `json:"id"`
	}]())
	store := new(memoryStore)
	cfg.Store = store
	r := start(t, cfg, tt.Reply(tt.Call("echo", input)), tt.Say("Done."))
	r.mustSend()
	equal(t, r.request(1).Results()[0].Text, input)
	contains(t, string(bytes.Join(store.records[r.ID()], nil)), `"input":`+input)
	r.reload(cfg).goesOn()
	contains(t, string(r.request(2).Messages[1].Content[0]), `"input":`+input)
}

func TestInputIsNormalized(t *testing.T) {
	tool := echo(`{"type":"object","properties":{
		"n":{"type":"integer","default":5},
		"steps":{"type":"array","items":{"type":"integer"}},
		"either":{"type":["array","string"]},
		"inner":{"type":"object","properties":{"on":{"type":"boolean","default":true}}},
		"bad":{"type":"string","default":null}}}`)
	for input, want := range map[string]string{
		`{}`:                        `{"n":5}`,
		`{"n":0}`:                   `{"n":0}`,
		`{"n":2.0}`:                 `{"n":2}`,
		`{"n":1e3}`:                 `{"n":1000}`,
		`{"steps":"[1,2]"}`:         `{"n":5,"steps":[1,2]}`,
		`{"either":"[1,2]"}`:        `{"n":5,"either":"[1,2]"}`,
		`{"inner":"{}"}`:            `{"n":5,"inner":{"on":true}}`,
		`{"inner":{"on":false}}`:    `{"n":5,"inner":{"on":false}}`,
		`{"x":0.10000000000000001}`: `{"n":5,"x":0.10000000000000001}`,
	} {
		equalJSON(t, call(t, tool, input).Text(), want)
	}
	for input, want := range map[string]string{
		`{"steps":"[1,\"a\"]"}`: "/steps/1: got string",
		`{"steps":"[1,"}`:       "/steps: got string",
		`{"n":null}`:            "/n: got null",
		`{"n":1e999999999}`:     "digits",
		`{"n":1,"n":2}`:         "duplicate",
		`{"x":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + `}`: "deep",
	} {
		contains(t, call(t, tool, input).Text(), "Error", want)
	}
}

func TestCallWithNoArguments(t *testing.T) {
	r := start(t, with(echo(`{"type":"object"}`)), tt.Reply(tt.Call("echo", "")), tt.Say("Done."))
	r.mustSend()
	equal(t, r.request(1).Results()[0].Text, "{}")
}

func TestBrokenInputNeverRuns(t *testing.T) {
	for _, input := range []string{`{"a" s}`, `{"a":`, `[]`, `null`, `{"a":1,"a":2}`, `{"a":"\ud800"}`} {
		tool, runs := counter("count", tenon.ReadOnly())
		r := start(t, with(tool), tt.Reply(tt.Call("count", input)), tt.Say("Done."))
		r.mustSend()
		equal(t, runs.Load(), 0)
		equal(t, r.request(1).Results()[0].IsError, true)
		contains(t, r.request(1).Results()[0].Text, "not valid JSON")
		r.goesOn()
	}
}

func TestUnknownToolSuggestsTheNearest(t *testing.T) {
	var tools []*tenon.Tool
	for _, name := range []string{"archive", "book_flight", "cancel_order", "get_forecast", "get_weather"} {
		tools = append(tools, returns(name, "", nil))
	}
	r := start(t, with(tools...), tt.Reply(tt.Call("getWeather", "{}")), tt.Say("Done."))
	r.mustSend()
	contains(t, r.request(1).Results()[0].Text, `no tool named "getWeather"`, "nearest are: get_weather, get_forecast")
}

func TestRemoteReferencesAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	must(t, os.WriteFile(path, []byte(`{"type":"string"}`), 0o600))
	srv := tt.NewServer(t)
	for _, url := range []string{"file://" + filepath.ToSlash(path), srv.URL + "/v1/messages"} {
		contains(t, refusal(t, with(echo(fmt.Sprintf(`{"type":"object","properties":{"a":{"$ref":%q}}}`, url)))), "remote references are refused")
	}
	equal(t, len(srv.Requests()), 0)
}

// Filling in defaults and decoding quoted arrays change no verdict of the suite.
func TestJSONSchemaSuite(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Data(t, "json-schema-test-suite", "tests", "draft2020-12"), "*.json"))
	must(t, err)
	var passed, remote int
	for _, file := range files {
		var groups []struct {
			Description string
			Schema      json.RawMessage
			Tests       []struct {
				Description string
				Data        json.RawMessage
				Valid       bool
			}
		}
		data, err := os.ReadFile(file)
		must(t, err)
		must(t, json.Unmarshal(data, &groups))
		for _, g := range groups {
			schema := string(g.Schema)
			if members, ok := parseJSON(t, g.Schema).(map[string]any); ok && members["$id"] == nil {
				members["$id"] = "https://suite.test/case"
				data, _ := json.Marshal(members)
				schema = string(data)
			}
			tool := echo(`{"type":"object","properties":{"value":` + schema + `},"required":["value"]}`)
			for _, c := range g.Tests {
				name := filepath.Base(file) + ": " + g.Description + ": " + c.Description
				got, err := tool.Call(t.Context(), tenon.CallRequest{Input: []byte(`{"value":` + string(c.Data) + `}`)})
				switch {
				case err != nil && strings.Contains(err.Error(), "refers to http://localhost:1234/"):
					remote++
				case err != nil:
					t.Errorf("%s: %v", name, err)
				case got.Result.IsError != c.Valid:
					passed++
				default:
					t.Errorf("%s: valid is %v, but the result is %s", name, c.Valid, got.Result.Text())
				}
			}
		}
	}
	if passed < 1000 {
		t.Errorf("only %d cases ran", passed)
	}
	t.Logf("%d passed, %d refused for a remote reference", passed, remote)
}

func TestUnicodeEscapesInPatterns(t *testing.T) {
	tool := echo(`{"type":"object","properties":{"s":{"pattern":"^\\u00e9\\\\u0041$"}}}`)
	equal(t, call(t, tool, `{"s":"é\\u0041"}`).IsError, false)
	equal(t, call(t, tool, `{"s":"é\\A"}`).IsError, true)
}
