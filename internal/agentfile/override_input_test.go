package agentfile_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/lint"
)

func TestAmendingAnImportedTool(t *testing.T) {
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Query()) }))
	defer srv.Close()
	agent, err := loadAmong(t, map[string]string{
		"api.yaml": "openapi: 3.0.0\npaths: {/t: {get: {operationId: find, parameters: [{name: 'f[st]', in: query, schema: {type: string}}]}}}",
		"agent.yaml": `tools:
  - {openapi: api.yaml, base_url: "` + srv.URL + `", overrides: {find: {input: {'f[st]': {description: The state., enum: [no, 1.10]}}}}}
  - {files: ., overrides: {read_file: {input: {path: A note's name.}}}}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := summary(agent); got != "find list_files search_files read_file" {
		t.Errorf("the tools are %s", got)
	}
	for i, want := range map[int]string{0: `"description":"The state. (sent as \"f[st]\")","enum":["no","1.10"]`, 3: "A note's name."} {
		if sent := string(agent.Config.Tools[i].Info().Sent); !strings.Contains(sent, want) {
			t.Errorf("no %s in %s", want, sent)
		}
	}
	if got := call(t, agent, "find", `{"f_st":"no"}`).Text(); !strings.Contains(got, "f[st]:[no]") {
		t.Errorf("the server got %s", got)
	}
	if !call(t, agent, "find", `{"f_st":"yes"}`).IsError || call(t, agent, "read_file", `{"path":"api.yaml"}`).IsError {
		t.Error("the enum is not checked, or the file cannot be read")
	}
}

const trip = `tools:
  - command: [go]
    name: plan_trip
    description: Plan a trip by road, and return each leg. Use it when the user asks for a route.
    stdin: true
    input_schema:
      type: object
      properties:
        stops: {type: array, items: {$ref: "#/$defs/stop"}}
        via: {oneOf: [{$ref: "#/$defs/stop"}, {type: "null"}]}
        a.b: {type: object, properties: {zq: true}}
        xs: {type: array}
      $defs:
        stop: {type: object, properties: {cty: {type: string}, next: {$ref: "#/$defs/stop"}}}
`

func TestAllThatLintAsksOfAParameterCanBeSupplied(t *testing.T) {
	asked := func(text string) (places []string) {
		findings, err := lint.Check(load(t, text).Config.Tools, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range findings {
			if f.Param != "" {
				places = append(places, f.Param)
			}
		}
		return places
	}
	if len(asked(trip)) == 0 {
		t.Fatal("lint asks for nothing")
	}
	amended := trip + `    overrides:
      plan_trip:
        input:
          stops: The places to pass.
          stops.cty: A city.
          stops.next: The place after it.
          via: A detour.
          a.b: Settings.
          a.b.zq: {description: Whether to keep quiet., type: bool}
          xs: {description: Roads to avoid., items: {type: string}, enum: [E6]}`
	if left := asked(amended); left != nil {
		t.Errorf("lint still asks about %v", left)
	}
	schema := load(t, amended).Config.Tools[0].Info().InputSchema
	if got := gjson.GetBytes(schema, "properties.xs.items").Raw; got != `{"type":"string","enum":["E6"]}` {
		t.Errorf("the items are %s", got)
	}

	for input, want := range map[string]string{
		"stops.city: A city.":              `plan_trip has no parameter "stops.city"; did you mean "stops.cty"?`,
		"cty: A city.":                     `did you mean "stops.cty"?`,
		"stops.cty: One., via.cty: Other.": "share one definition",
		"stops: string":                    "of type array",
		"via: {items: {type: string}}":     "items is for a list",
		"xs: {items: {type: text}}":        "the schema is not valid",
	} {
		_, err := tryLoad(t, trip+"    overrides: {plan_trip: {input: {"+input+"}}}", nil)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngives %v, want %s", input, err, want)
		}
	}
}
