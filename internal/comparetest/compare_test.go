package comparetest

import (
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

// A runner streams a run of at most three replies, and otherwise has its defaults.
type runner func(context.Context, *anthropic.Client, handler) error

func official(ctx context.Context, client *anthropic.Client, h handler) error {
	tool, err := toolrunner.NewBetaToolFromJSONSchema("refund", "Refunds an order.",
		func(ctx context.Context, in refund) (anthropic.BetaToolResultBlockParamContentUnion, error) {
			text, err := h(ctx, in)
			return anthropic.BetaToolResultBlockParamContentUnion{OfText: &anthropic.BetaTextBlockParam{Text: text}}, err
		})
	if err != nil {
		return err
	}
	params := anthropic.BetaToolRunnerParams{MaxIterations: 3, DisableThread: true} // tenontest keeps no threads
	params.Model, params.MaxTokens = tenon.DefaultModel, 1000
	params.Messages = append(params.Messages, anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock("Refund it.")))
	r := client.Beta.Messages.NewToolRunnerStreaming([]anthropic.BetaTool{tool}, params)
	for events := range r.AllStreaming(ctx) {
		for _, err := range events {
			if err != nil {
				return err
			}
		}
	}
	return r.Err()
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

var runners = map[string]runner{"official": official, "tenon": ours}

func calls(input string) tenontest.Turn { return tenontest.Reply(tenontest.Call("refund", input)) }

var valid, done = calls(`{"order":7,"cents":100}`), tenontest.Say("Done.")

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		fault           string
		script          []tenontest.Turn
		official, tenon string
	}{
		{"none", []tenontest.Turn{valid, done}, "ran [{7 100}]; success after 2", "ran [{7 100}]; success after 2"},
		{"input past its maximum", []tenontest.Turn{calls(`{"order":7,"cents":99999}`), done}, "ran [{7 99999}]; success after 2", "ran []; success after 2"},
		{"a required field is missing", []tenontest.Turn{calls(`{"cents":100}`), done}, "ran [{0 100}]; success after 2", "ran []; success after 2"},
		{"broken JSON", []tenontest.Turn{calls(`{"order":7,"cents" 1}`), done}, "ran [{0 0}]; success after 2", "ran []; success after 2"},
		{"a 16-digit id", []tenontest.Turn{calls(`{"order":9007199254740993,"cents":1}`), done}, "ran [{9007199254740992 1}]; success after 2", "ran [{9007199254740993 1}]; success after 2"},
		{"the connection drops", []tenontest.Turn{valid.Drop(), valid, done}, "ran []; error after 1", "ran [{7 100}]; success after 3"},
		{"the stream ends early", []tenontest.Turn{tenontest.Say("Do").Truncate(), done}, "ran []; success after 1", "ran []; success after 2"},
		{"the answer is cut at max_tokens", []tenontest.Turn{tenontest.Say("Do").Stop("max_tokens")}, "ran []; success after 1", "ran []; error after 1"},
		{"the turn limit is reached", []tenontest.Turn{valid.Forever()}, "ran [{7 100} {7 100}]; success after 3", "ran [{7 100} {7 100} {7 100}]; error after 3"},
	} {
		for name, want := range map[string]string{"official": c.official, "tenon": c.tenon} {
			srv := tenontest.NewServer(t, c.script...)
			var ran []refund
			outcome := "success"
			if runners[name](t.Context(), srv.Client(), func(_ context.Context, in refund) (string, error) {
				ran = append(ran, in)
				return "Refunded.", nil
			}) != nil {
				outcome = "error"
			}
			got := fmt.Sprintf("ran %v; %s after %d", ran, outcome, len(srv.Requests()))
			if t.Logf("%-32s %-8s %s requests", c.fault, name, got); got != want {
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
