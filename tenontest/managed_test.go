package tenontest_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tenontest"
)

type echoTool struct{}

func (echoTool) Name() string        { return "echo" }
func (echoTool) Description() string { return "Returns its input." }
func (echoTool) InputSchema() anthropic.BetaToolInputSchemaParam {
	return anthropic.BetaToolInputSchemaParam{}
}

func (echoTool) Execute(_ context.Context, input json.RawMessage) ([]anthropic.BetaToolResultBlockParamContentUnion, error) {
	return []anthropic.BetaToolResultBlockParamContentUnion{{OfText: &anthropic.BetaTextBlockParam{Text: string(input)}}}, nil
}

// hasRequiredFields holds a response against the client's type for it.
func hasRequiredFields(t *testing.T, v any) {
	t.Helper()
	raw := v.(interface{ RawJSON() string }).RawJSON()
	for field := range reflect.Indirect(reflect.ValueOf(v)).Type().Fields() {
		if name := field.Tag.Get("json"); field.Tag.Get("api") == "required" && !gjson.Get(raw, name).Exists() {
			t.Errorf("%T lacks %s: %s", v, name, raw)
		}
	}
}

func startSession(t *testing.T, beta *anthropic.BetaService) string {
	t.Helper()
	agent, err := beta.Agents.New(t.Context(), anthropic.BetaAgentNewParams{
		Name: "echoes", Model: anthropic.BetaManagedAgentsModelConfigParams{ID: "claude-sonnet-5-5"},
		Tools: []anthropic.BetaAgentNewParamsToolUnion{{OfCustom: &anthropic.BetaManagedAgentsCustomToolParams{
			Name: "echo", Description: "Returns its input.", InputSchema: anthropic.BetaManagedAgentsCustomToolInputSchemaParam{Properties: map[string]any{}},
		}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	environment, err := beta.Environments.New(t.Context(), anthropic.BetaEnvironmentNewParams{Name: "empty"})
	if err != nil {
		t.Fatal(err)
	}
	session, err := beta.Sessions.New(t.Context(), anthropic.BetaSessionNewParams{
		Agent: anthropic.BetaSessionNewParamsAgentUnion{OfString: anthropic.String(agent.ID)}, EnvironmentID: environment.ID,
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range []any{agent, environment, session} {
		hasRequiredFields(t, v)
	}
	return session.ID
}

func sendEvent(ctx context.Context, beta *anthropic.BetaService, session, event string) error {
	var params anthropic.BetaSessionEventSendParams
	param.SetJSON([]byte(`{"events":[`+event+`]}`), &params)
	_, err := beta.Sessions.Events.Send(ctx, session, params)
	return err
}

func TestOfficialSessionRunner(t *testing.T) {
	srv := tenontest.NewServer(t,
		tenontest.Reply(tenontest.Thinking("Twice."), tenontest.Text("On it."), tenontest.Call("echo", `{"n":1}`), tenontest.Call("echo", `{"n":2}`)),
		tenontest.Reply(tenontest.Call("echo", `{"n":3}`)),
		tenontest.Say("Done.").Stop("terminated"),
	)
	beta := &srv.Client().Beta
	session := startSession(t, beta)
	if err := sendEvent(t.Context(), beta, session, `{"type":"user.message","content":[{"type":"text","text":"Go."}]}`); err != nil {
		t.Fatal(err)
	}
	runner := beta.Sessions.Events.NewToolRunner(t.Context(), session, anthropic.SessionToolRunnerOptions{
		Tools: []anthropic.BetaTool{echoTool{}}, Logger: slog.New(slog.DiscardHandler),
	})
	defer runner.Close()
	for runner.Next() {
		if call := runner.Current(); !call.Posted || call.IsError {
			t.Errorf("call %s: posted %t, error %t", call.ToolUseID, call.Posted, call.IsError)
		}
	}
	if err := runner.Err(); !errors.Is(err, anthropic.ErrSessionTerminated) {
		t.Fatal(err)
	}
	var results []string
	for _, request := range srv.Requests() {
		for _, result := range request.Results() {
			results = append(results, result.Text)
		}
	}
	if got := strings.Join(results, " "); got != `{"n":1} {"n":2} {"n":3}` {
		t.Errorf("the model got %s", got)
	}

	events := 0
	history := beta.Sessions.Events.ListAutoPaging(t.Context(), session, anthropic.BetaSessionEventListParams{Limit: anthropic.Int(4)})
	for ; history.Next(); events++ {
		hasRequiredFields(t, history.Current().AsAny())
	}
	if history.Err() != nil || events < 20 {
		t.Errorf("the history has %d events: %v", events, history.Err())
	}
}

func TestManagedRefusals(t *testing.T) {
	srv := tenontest.NewServer(t)
	srv.AllowRefusals()
	beta := &srv.Client().Beta
	session := startSession(t, beta)
	withTool := func(fields string) error {
		var params anthropic.BetaAgentNewParams
		param.SetJSON([]byte(`{"name":"a","model":"claude-sonnet-5-5","tools":[{"type":"custom","name":"a",`+fields+`}]}`), &params)
		_, err := beta.Agents.New(t.Context(), params)
		return err
	}
	for want, err := range map[string]error{
		"$ref is not supported":       withTool(`"description":"A.","input_schema":{"type":"object","properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{}}}`),
		"description: Field required": withTool(`"input_schema":{"type":"object"}`),
		"Extra inputs":                withTool(`"description":"A.","input_schema":{"type":"object"},"defer_loading":true`),
		"no agent.custom_tool_use":    sendEvent(t.Context(), beta, session, `{"type":"user.custom_tool_result","custom_tool_use_id":"sevt_1"}`),
		"must not be empty":           sendEvent(t.Context(), beta, session, `{"type":"user.message","content":[{"type":"text","text":""}]}`),
		"session not found":           sendEvent(t.Context(), beta, "sesn_1", `{"type":"user.interrupt"}`),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
