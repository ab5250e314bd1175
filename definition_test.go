package tenon_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/invopop/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func refusal(t *testing.T, cfg tenon.Config) string {
	t.Helper()
	_, err := tenon.New(cfg)
	if err == nil {
		t.Fatal("New accepted it")
	}
	return err.Error()
}

func TestNewNamesEveryBadDefinition(t *testing.T) {
	ok := func(context.Context, none) (string, error) { return "", nil }
	contains(t, refusal(t, tenon.Config{
		Model: "my-model", Limits: tenon.Limits{Dollars: 1},
		Tools: []*tenon.Tool{
			tenon.Func("twin", "One.", ok), tenon.Func("twin", "Two.", ok),
			tenon.Func("a.b", "Dotted.", ok),
			tenon.Func("mute", " ", ok),
			tenon.Func[none, string]("empty", "No handler.", nil),
			nil,
			tenon.Func("gate", "Gated.", ok, tenon.NeedsApprovalIf(func(struct{ N int }) bool { return true })),
			tenon.Declare[struct{ C chan int }]("channel", "Cannot be decoded."),
			tenon.Declare[struct{ N int }]("example", "Has a bad example.", tenon.Examples(map[string]any{"N": "x"})),
		},
	}),
		`"twin": two tools`, `"a.b": the name must be`, `"mute": it needs a description`, `"empty": the handler is nil`,
		"Tools[5] is nil", `"gate": NeedsApprovalIf takes`, `"channel": field struct.C`, `"example": example 1`,
		`needs a price for the model "my-model"`)
}

func TestNewRefusesParamsThatOtherFieldsOwn(t *testing.T) {
	contains(t, refusal(t, tenon.Config{Params: anthropic.BetaMessageNewParams{
		Model:    "claude-opus-5-5",
		System:   []anthropic.BetaTextBlockParam{{Text: "Hi."}},
		Messages: []anthropic.BetaMessageParam{anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock("Hi."))},
		Tools:    []anthropic.BetaToolUnionParam{{OfTool: &anthropic.BetaToolParam{Name: "mine"}}},
	}}), "Config.Model", "Config.System", "Conversation.Add", `"mine": Params.Tools is for the API`)
}

func TestSchemasThatTheAPIRefuses(t *testing.T) {
	for _, c := range []struct{ name, schema, fault, sent, received, invalid, complaint string }{
		{
			"root array", `{"type":"array","items":{"$ref":"#/$defs/n"},"$defs":{"n":{"type":"integer"}}}`, "root",
			`{"input":[1,2]}`, `[1,2]`, `{"input":["x"]}`, "/input/0",
		},
		{
			"root oneOf", `{"type":"object","oneOf":[{"properties":{"id":{"type":"integer"}},"required":["id"]},{"properties":{"name":{"type":"string"}},"required":["name"]}]}`, "oneOf",
			`{"id":1}`, `{"id":1}`, `{"id":1,"name":"x"}`, "oneOf",
		},
		{
			"root reference", `{"$ref":"#/$defs/in","$defs":{"in":{"type":"object","properties":{"a":{"type":"string"}},"required":["a"]}}}`, "root",
			`{"a":"x"}`, `{"a":"x"}`, `{}`, "/a: required",
		},
		{
			"illegal key", `{"type":"object","properties":{"filter[id]":{"type":"integer"},"filter_id":{"type":"string"},"free":{"type":"object"}},"required":["filter[id]"]}`, `"filter[id]"`,
			`{"filter_id_2":7,"filter_id":"x","free":{"filter_id_2":1}}`, `{"filter[id]":7,"filter_id":"x","free":{"filter_id_2":1}}`, `{"filter_id_2":"7"}`, "/filter_id_2: got string",
		},
		{
			"old draft", `{"type":"object","properties":{"pair":{"items":[{"type":"number","minimum":0,"exclusiveMinimum":true}],"required":true}}}`, "not valid",
			`{"pair":[1]}`, `{"pair":[1]}`, `{"pair":[0]}`, "/pair/0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			contains(t, refusal(t, with(echo(c.schema))), c.fault)

			r := start(t, with(echo(c.schema, tenon.Imported())), tt.Reply(tt.Call("echo", c.sent), tt.Call("echo", c.invalid)), tt.Say("Done."))
			r.mustSend()
			results := r.request(1).Results()
			equalJSON(t, results[0].Text, c.received)
			equal(t, results[1].IsError, true)
			contains(t, results[1].Text, c.complaint)
		})
	}
}

type node struct {
	Name     string  `json:"name"`
	Children []*node `json:"children,omitempty"`
	Next     *node   `json:"next"`
}

type base struct {
	ID       int    `json:"id"`
	Shadowed string `json:"note"`
}

type colour string

func (colour) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Enum: []any{"red", "green"}}
}

type everything struct {
	base
	Note    bool           `json:"note"`
	When    time.Time      `json:"when"`
	Counts  map[string]int `json:"counts"`
	ByID    map[int]string `json:"by_id,omitempty"`
	Limit   *int           `json:"limit" jsonschema:"minimum=1"`
	Blob    []byte         `json:"blob,omitzero"`
	Address netip.Addr     `json:"address"`
	Big     int64          `json:"big,string"`
	Small   uint8          `json:"small,omitempty"`
	Colour  *colour        `json:"colour"`
	Any     any            `json:"any,omitempty"`
	Skipped func()         `json:"-"`
}

func TestSchemaAgreesWithDecoding(t *testing.T) {
	tool := echoOf[everything]()
	equalJSON(t, gjson.GetBytes(tool.Info().InputSchema, "required").Raw, `["id","note","when","counts","address","big"]`)
	valid := `{"id":1,"note":true,"when":"2026-01-02T03:04:05Z","counts":{"a":1},"by_id":{"-3":"x"},"limit":null,"blob":"aGk=",` +
		`"address":"::1","big":"9007199254740993","small":255,"colour":"red","any":12345678901234567890}`
	equalJSON(t, call(t, tool, valid).Text(), valid)
	for _, change := range [][2]string{
		{`"note":true`, `"note":"text"`}, {`"2026-01-02T03:04:05Z"`, `"tomorrow"`}, {`{"a":1}`, `{"a":"1"}`}, {`"-3"`, `"x"`},
		{`"limit":null`, `"limit":0`}, {`"aGk="`, `"!"`}, {`"::1"`, `"nowhere"`}, {`255`, `256`}, {`"red"`, `"blue"`}, {`"id":1`, `"id":1e30`},
	} {
		if res := call(t, tool, strings.Replace(valid, change[0], change[1], 1)); !res.IsError {
			t.Errorf("%s was accepted", change[1])
		}
	}

	tree := `{"name":"a","children":[{"name":"b","next":{"name":"c","next":null}}],"next":null}`
	r := start(t, with(echoOf[node]()), tt.Reply(tt.Call("echo", tree), tt.Call("echo", `{"name":"a","next":{"nom":"b"}}`)), tt.Say("Done."))
	r.mustSend()
	equalJSON(t, r.request(1).Results()[0].Text, tree)
	contains(t, r.request(1).Results()[1].Text, "/next/name: required")
	start(t, with(tool), tt.Say("Accepted.")).mustSend()
}

func TestDescriptionWithCommasIsNeverCut(t *testing.T) {
	whole := echoOf[struct {
		A string `json:"a" desc:"City, state and zip"`
		B string `json:"b" jsonschema:"description=City\\, state and zip,minLength=2"`
	}]().Info().InputSchema
	equalJSON(t, gjson.GetBytes(whole, "[properties.a.description,properties.b.description]").Raw, `["City, state and zip","City, state and zip"]`)

	contains(t, refusal(t, with(echoOf[struct {
		A string `json:"a" jsonschema:"description=City, state and zip"`
	}]())), `" state and zip"`, "desc tag")
	contains(t, refusal(t, with(echoOf[struct {
		A string `json:"a" jsonschema:"minimum=3"`
	}]())), `"minimum=3"`)
}

func strictTool(name string, optional int) *tenon.Tool {
	properties := map[string]any{}
	for i := range optional {
		properties[fmt.Sprint("p", i)] = map[string]string{"type": "string"}
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties})
	return tenon.Raw(tenon.Definition{Name: name, InputSchema: schema}, func(context.Context, json.RawMessage) (any, error) { return nil, nil }, tenon.Strict())
}

func TestStrictLimitsAreCountedFirst(t *testing.T) {
	var tools []*tenon.Tool
	for i := range 21 {
		tools = append(tools, strictTool(fmt.Sprint("t", i), 1))
	}
	contains(t, refusal(t, with(tools...)), "21 tools are strict")
	contains(t, refusal(t, with(strictTool("a", 13), strictTool("b", 12))), "25 optional", "a, b")
	contains(t, refusal(t, with(strictTool("a", 24))), "one strict schema")
	contains(t, refusal(t, with(echoOf[node](tenon.Strict()))), "recursive")
	contains(t, refusal(t, with(echoOf[struct{ M map[string]int }](tenon.Strict()))), "free keys")
	start(t, with(tools[:20]...), tt.Say("Accepted.")).mustSend()
	start(t, with(strictTool("a", 12), strictTool("b", 12)), tt.Say("Accepted.")).mustSend()
}

func TestStrictKeywordsAreEnforcedLocally(t *testing.T) {
	type in struct {
		N    int     `json:"n" jsonschema:"minimum=1"`
		Note *string `json:"note"`
	}
	r := start(t, with(echoOf[in](tenon.Strict())), tt.Reply(tt.Call("echo", `{"n":0}`)), tt.Say("Done."))
	r.mustSend()
	equalJSON(t, gjson.GetBytes(r.request(0).Body, "tools.0.input_schema.properties").Raw,
		`{"n":{"type":"integer","description":"(minimum: 1)"},"note":{"type":"string"}}`)
	contains(t, r.request(1).Results()[0].Text, "/n: minimum")
}

func TestRefusedParamsReachTheCallerAtOnce(t *testing.T) {
	tool, _ := counter("count")
	cfg := with(tool)
	cfg.Params.ToolChoice = anthropic.BetaToolChoiceParamOfTool("count")
	r := start(t, cfg)
	r.srv.AllowRefusals()
	_, err := r.send()
	e := as[*tenon.APIError](t, err)
	equal(t, e.Status, 400)
	contains(t, e.Message, "tool_choice")
	lacks(t, err.Error(), "Rewind")
	equal(t, as[*anthropic.Error](t, err).StatusCode, 400)
	equal(t, len(r.srv.Requests()), 1)
}

func TestAToolThatTheAPIDefinesRunsHere(t *testing.T) {
	type command struct {
		Command string `json:"command"`
	}
	cfg := tenon.Config{Store: new(memoryStore)}
	cfg.Params.Tools = []anthropic.BetaToolUnionParam{{OfBashTool20250124: &anthropic.BetaToolBash20250124Param{}}}
	_, err := tenon.New(cfg)
	contains(t, fmt.Sprint(err), `tool "bash"`, "Config.Tools")

	cfg.Tools = []*tenon.Tool{tenon.Func("bash", "Echoes.", func(_ context.Context, in command) (string, error) { return in.Command, nil })}
	r := start(t, cfg, tt.Reply(tt.Call("bash", `{"command":"ls"}`), tt.Call("bash", `{}`)), tt.Say("Done."))
	res := r.reload(cfg).mustSend()
	equalJSON(t, gjson.GetBytes(r.request(0).Body, "tools").Raw, `[{"type":"bash_20250124","name":"bash","cache_control":{"type":"ephemeral"}}]`)
	equal(t, res.Calls[0].Result.Text(), "ls")
	contains(t, res.Calls[1].Result.Text(), "/command: required")
}

func TestOptionsShapeTheDefinition(t *testing.T) {
	type in struct {
		City string `json:"city"`
	}
	plain := echoOf[in]()
	tool := plain.With(tenon.Description("Better."), tenon.Examples(in{"Denver"}), tenon.Extra("eager_input_streaming", true), tenon.ReadOnly())
	equalJSON(t, string(tool.Info().Sent), `{"name":"echo","description":"Better.","input_examples":[{"city":"Denver"}],"eager_input_streaming":true,
		"input_schema":{"type":"object","properties":{"city":{"type":"string"}},"additionalProperties":false,"required":["city"]}}`)
	equal(t, tool.Info().ReadOnly, true)
	equal(t, plain.Info().Description, "Echoes.")
	equal(t, plain.Info().ReadOnly, false)
}
