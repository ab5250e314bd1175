package tenontest_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/tenon/tenon/internal/testenv/official"
	"github.com/tenon/tenon/tenontest"
)

func TestKnowsWhatTheClientNames(t *testing.T) {
	constants := official.Constants(t)
	for _, typ := range []string{"Model", "BetaManagedAgentsModel", "StopReason", "BetaStopReason"} {
		if len(constants[typ]) == 0 {
			t.Fatalf("the client has no constants of type %s: find where they went", typ)
		}
	}
	srv := lenient(t, tenontest.Say("ok").Forever())
	for _, model := range slices.Concat(constants["Model"], constants["BetaManagedAgentsModel"]) {
		if status, _ := post(t, srv, params("model", strconv.Quote(model))); status != 200 {
			t.Errorf("the client names %s, which gets a %d: add it to generations, in models.go", model, status)
		}
	}
	// With resumption enabled, a reason has details only if the server knows it.
	known := func(reason string) bool {
		srv := tenontest.NewServer(t, tenontest.Say("ok").Stop(reason))
		return accept(t, srv, resuming(request(hi)), resumptionBeta...).Get("stop_details.type").Str == reason
	}
	for _, reason := range slices.Concat(constants["StopReason"], constants["BetaStopReason"]) {
		if !known(reason) {
			t.Errorf("the client names the stop reason %s: add it to stopReasons, in reply.go", reason)
		}
	}
	if known("sunspots") {
		t.Error("an invented stop reason passes as known")
	}
}

func TestModelRules(t *testing.T) {
	on := func(model string, pairs ...string) string {
		return with(params(pairs...), "model", `"claude-`+model+`"`)
	}
	display := func(value string) string {
		return params("thinking", `{"type":"adaptive","display":"`+value+`"}`)
	}
	checkRules(t, []rule{
		{"between tools on Sonnet 5.6", on("sonnet-5-6", "thinking.type", `"between_tools"`), "between_tools"},
		{"no thinking on Opus 5.6", on("opus-5-6", "thinking.type", `"disabled"`), "thinking.type.disabled"},
		{"forced on Opus 5.6", on("opus-5-6", "tools", list(tool("t")), "tool_choice.type", `"any"`), "not supported"},
		{"fast Opus", on("opus-5-5", "speed", `"fast"`), ""},
		{"fast Fable", on("fable-5-2", "speed", `"fast"`), ""},
		{"unknown speed", on("opus-5-6", "speed", `"warp"`), "speed: Input should be"},
		{"fast in preview", on("opus-5", "speed", `"fast"`), "fast-mode-2026-02-01"},
		{"summarized", display("summarized"), ""},
		{"updates without their beta", display("updates"), "thinking-display-updates"},
		{"titles without their beta", display("titles"), "thinking-display-titles"},
		{"unknown display", display("all"), "Input should be"},
		{"display between tools", with(display("omitted"), "thinking.type", `"between_tools"`), "Extra inputs"},
	})
}

func TestSchemaEnforcementFailed(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Say("{").Stop("schema_enforcement_failed"))
	expect(t, accept(t, srv, request(hi)), "stop_details", `{"type":"schema_enforcement_failed"}`)
}

func TestUsageHasAllThatIsPriced(t *testing.T) {
	search, fetch, answer := tenontest.ServerCall("web_search", nil), tenontest.ServerCall("web_fetch", nil), tenontest.ServerResult()
	srv := tenontest.NewServer(t, tenontest.Reply(search, answer, search, answer, fetch, answer).Usage(7, 9).Times(3))
	body := params("model", `"claude-opus-5-5"`, "speed", `"fast"`, "inference_geo", `"us"`)
	const fields, counts = "[input_tokens,speed,inference_geo,server_tool_use]", `{"web_search_requests":2,"web_fetch_requests":1}`
	expect(t, accept(t, srv, body), "usage."+fields, `[7,"fast","us",`+counts+`]`)
	expect(t, accept(t, srv, with(body, "model", `"claude-sonnet-5-6"`)), "usage.speed", `"standard"`)

	stream := events(t, srv, body)
	expect(t, stream, "0.message.usage.[speed,inference_geo]", `["fast","us"]`)
	expect(t, stream, `#(type=="message_delta").usage.`+fields, `[7,`+counts+`]`)
}
