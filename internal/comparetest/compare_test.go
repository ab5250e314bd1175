package comparetest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/toolrunner"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

type refund struct {
	Order int64 `json:"order" jsonschema:"required"`
	Cents int   `json:"cents" jsonschema:"required,minimum=1,maximum=10000"`
}

type handler func(context.Context, refund) (string, error)

// A runner makes a run of at most three replies, and otherwise has its defaults.
type runner func(context.Context, *anthropic.Client, handler) error

func officialSetup(h handler) ([]anthropic.BetaTool, anthropic.BetaToolRunnerParams, error) {
	tool, err := toolrunner.NewBetaToolFromJSONSchema("refund", "Refunds an order.",
		func(ctx context.Context, in refund) (anthropic.BetaToolResultBlockParamContentUnion, error) {
			text, err := h(ctx, in)
			return anthropic.BetaToolResultBlockParamContentUnion{OfText: &anthropic.BetaTextBlockParam{Text: text}}, err
		})
	params := anthropic.BetaToolRunnerParams{MaxIterations: 3, DisableThread: true} // tenontest keeps no threads
	params.Model, params.MaxTokens = tenon.DefaultModel, 1000
	params.Messages = append(params.Messages, anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock("Refund it.")))
	return []anthropic.BetaTool{tool}, params, err
}

func official(ctx context.Context, client *anthropic.Client, h handler) error {
	tools, params, err := officialSetup(h)
	if err != nil {
		return err
	}
	r := client.Beta.Messages.NewToolRunnerStreaming(tools, params)
	for events := range r.AllStreaming(ctx) {
		for _, err := range events {
			if err != nil {
				return err
			}
		}
	}
	return r.Err()
}

func officialUnstreamed(ctx context.Context, client *anthropic.Client, h handler) error {
	tools, params, err := officialSetup(h)
	if err == nil {
		_, err = client.Beta.Messages.NewToolRunner(tools, params).RunToCompletion(ctx)
	}
	return err
}

func ours(ctx context.Context, client *anthropic.Client, h handler) error {
	agent, err := tenon.New(tenon.Config{
		Client: client,
		Tools:  []*tenon.Tool{tenon.Func("refund", "Refunds an order.", h)},
		Limits: tenon.Limits{Turns: 3, Backoff: time.Millisecond},
	})
	if err == nil {
		_, err = agent.Run(ctx, "Refund it.")
	}
	return err
}

// try says what the handler ran with, how the run ended, and after how many requests.
func try(t *testing.T, run runner, script []tenontest.Turn) string {
	srv := tenontest.NewServer(t, script...)
	var ran []refund
	err := run(t.Context(), srv.Client(), func(_ context.Context, in refund) (string, error) {
		ran = append(ran, in)
		return "Refunded.", nil
	})
	outcome := "success"
	if err != nil {
		outcome = "error"
	}
	return fmt.Sprintf("ran %v; %s after %d", ran, outcome, len(srv.Requests()))
}

func calls(input string) tenontest.Turn { return tenontest.Reply(tenontest.Call("refund", input)) }

var valid, done = calls(`{"order":7,"cents":100}`), tenontest.Say("Done.")

func TestFaults(t *testing.T) {
	runners := map[string]runner{"official": official, "unstreamed": officialUnstreamed, "tenon": ours}
	// Where the official runner does otherwise if it does not stream.
	unstreamed := map[string]string{
		"the connection drops":   "ran [{7 100}]; success after 3",
		"an overload in a reply": "ran [{7 100}]; success after 3",
		"the stream ends early":  "ran []; error after 1",
	}
	overloaded := tenontest.Fail(529, "Overloaded").Header("retry-after-ms", "1")
	for _, c := range []struct {
		fault           string
		script          []tenontest.Turn
		official, tenon string
	}{
		{"none", []tenontest.Turn{valid, done}, "ran [{7 100}]; success after 2", "ran [{7 100}]; success after 2"},
		{"input past its maximum", []tenontest.Turn{calls(`{"order":7,"cents":99999}`), done}, "ran [{7 99999}]; success after 2", "ran []; success after 2"},
		{"a required field is missing", []tenontest.Turn{calls(`{"cents":100}`), done}, "ran [{0 100}]; success after 2", "ran []; success after 2"},
		{"a field has the wrong type", []tenontest.Turn{calls(`{"order":"seven","cents":100}`), done}, "ran []; success after 2", "ran []; success after 2"},
		{"broken JSON", []tenontest.Turn{calls(`{"order":7,"cents" 1}`), done}, "ran [{0 0}]; success after 2", "ran []; success after 2"},
		{"a 16-digit id", []tenontest.Turn{calls(`{"order":9007199254740993,"cents":1}`), done}, "ran [{9007199254740992 1}]; success after 2", "ran [{9007199254740993 1}]; success after 2"},
		{"an overload before a reply", []tenontest.Turn{overloaded, valid, done}, "ran [{7 100}]; success after 3", "ran [{7 100}]; success after 3"},
		{"an overload in a reply", []tenontest.Turn{valid.Error("overloaded_error"), valid, done}, "ran []; error after 1", "ran [{7 100}]; success after 3"},
		{"the connection drops", []tenontest.Turn{valid.Drop(), valid, done}, "ran []; error after 1", "ran [{7 100}]; success after 3"},
		{"the stream ends early", []tenontest.Turn{tenontest.Say("Do").Truncate(), done}, "ran []; success after 1", "ran []; success after 2"},
		{"the answer is cut at max_tokens", []tenontest.Turn{tenontest.Say("Do").Stop("max_tokens")}, "ran []; success after 1", "ran []; error after 1"},
		{"a call is cut at max_tokens", []tenontest.Turn{valid.Stop("max_tokens"), valid, done}, "ran []; success after 1", "ran [{7 100}]; success after 3"},
		{"schema_enforcement_failed", []tenontest.Turn{valid.Stop("schema_enforcement_failed"), valid, done}, "ran []; success after 1", "ran [{7 100}]; success after 3"},
		{"the model refuses", []tenontest.Turn{valid.Stop("refusal")}, "ran []; success after 1", "ran []; error after 1"},
		{"the turn is paused", []tenontest.Turn{tenontest.Say("Searching.").Stop("pause_turn"), done}, "ran []; success after 2", "ran []; success after 2"},
		{"the turn limit is reached", []tenontest.Turn{valid.Forever()}, "ran [{7 100} {7 100}]; success after 3", "ran [{7 100} {7 100} {7 100}]; error after 3"},
	} {
		wants := map[string]string{"official": c.official, "unstreamed": cmp.Or(unstreamed[c.fault], c.official), "tenon": c.tenon}
		for name, want := range wants {
			got := try(t, runners[name], c.script)
			if t.Logf("%-32s %-10s %s requests", c.fault, name, got); got != want {
				t.Errorf("want %s", want)
			}
		}
	}
}

func TestPanic(t *testing.T) {
	crash := func(context.Context, refund) (string, error) { panic("no ledger") }
	if os.Getenv("TENON_TEST_CRASH") != "" {
		t.Log(official(t.Context(), tenontest.NewServer(t, valid, done).Client(), crash))
		return
	}
	if err := ours(t.Context(), tenontest.NewServer(t, valid, done).Client(), crash); err != nil {
		t.Errorf("tenon: %v", err)
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestPanic$")
	child.Env = append(os.Environ(), "TENON_TEST_CRASH=1")
	if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), "panic: no ledger") {
		t.Errorf("the official runner's process did not die: %v: %s", err, out)
	}
}
