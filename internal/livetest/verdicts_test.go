package livetest

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon/tenontest"
)

const (
	hello = `{"role":"user","content":"Hello."}`
	call  = `{"role":"assistant","content":[{"type":"tool_use","id":"toolu_1","name":"f","input":{}}]}`
	tools = `"tools":[{"name":"f","input_schema":{"type":"object"}}]`
)

// requests are fields of a request that try the rules that Tenon most relies on.
var requests = []struct{ name, fields string }{
	{"a plain message", `"messages":[` + hello + `]`},
	{"a call with no result", tools + `,"messages":[` + hello + `,` + call + `,` + hello + `]`},
	{"a result with no call", tools + `,"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_1","content":"1"}]}]`},
	{"an empty error", tools + `,"messages":[` + hello + `,` + call + `,{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_1","is_error":true,"content":[]}]}]`},
	{"blank text", `"messages":[{"role":"user","content":[{"type":"text","text":" "}]}]`},
	{"a prefill", `"messages":[` + hello + `,{"role":"assistant","content":"Good"}]`},
	{"a temperature", `"temperature":0.5,"messages":[` + hello + `]`},
	{"a forced tool", tools + `,"tool_choice":{"type":"any"},"messages":[` + hello + `]`},
	{"oneOf at a schema's root", `"tools":[{"name":"f","input_schema":{"type":"object","oneOf":[{"required":["a"]}]}}],"messages":[` + hello + `]`},
	{"brackets in a parameter's name", `"tools":[{"name":"f","input_schema":{"type":"object","properties":{"a[b]":{"type":"string"}}}}],"messages":[` + hello + `]`},
}

// checkVerdicts has tenontest and the API judge the same requests.
func checkVerdicts(ctx context.Context, t *trial) error {
	fake := tenontest.Start(tenontest.Say("Hello.").Forever())
	defer fake.Close()
	var errs []error
	for _, r := range requests {
		body := fmt.Appendf(nil, `{"model":%q,"max_tokens":16,%s}`, t.Model, r.fields)
		want, _ := verdict(ctx, fake.Client(), body)
		if got, err := verdict(ctx, t.Client, body); got != want {
			errs = append(errs, errors.Join(fmt.Errorf("%s: the API answers %d, and tenontest %d", r.name, got, want), err))
		}
	}
	return errors.Join(errs...)
}

// verdict returns the HTTP status, or 0 if there was none.
func verdict(ctx context.Context, client *anthropic.Client, body []byte) (int, error) {
	err := client.Post(ctx, "v1/messages", body, new([]byte))
	if refusal, ok := errors.AsType[*anthropic.Error](err); ok {
		return refusal.StatusCode, err
	} else if err != nil {
		return 0, err
	}
	return http.StatusOK, nil
}
