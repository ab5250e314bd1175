package tenon_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image/jpeg"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestClientThatEditsTheBody(t *testing.T) {
	for name, opt := range map[string]option.RequestOption{
		"set": option.WithJSONSet("metadata.user_id", "u1"),
		"del": option.WithJSONDel("cache_control"),
	} {
		t.Run(name, func(t *testing.T) {
			srv := tt.NewServer(t, tt.Say("Hi.").Forever())
			agent := newAgent(t, srv, tenon.Config{Client: srv.Client(opt)})
			res, err := agent.Run(t.Context(), "Short.")
			must(t, err)
			_, err = res.Conversation.Send(t.Context(), strings.Repeat("long ", 2000))
			must(t, err)
		})
	}
}

func TestQueuedReadOutOfTimeIsNotRun(t *testing.T) {
	slow := tenon.Func("slow", "Waits.", func(ctx context.Context, _ none) (string, error) { <-ctx.Done(); return "", ctx.Err() }, tenon.ReadOnly())
	store := new(memoryStore)
	r := start(t, tenon.Config{Tools: []*tenon.Tool{slow}, Store: store, Limits: tenon.Limits{Concurrency: 1, Time: time.Second}},
		tt.Reply(tt.Call("slow", ""), tt.Call("slow", "")))
	must(t, r.Add(t.Context(), "Go."))
	_, _ = r.Step(t.Context())
	_, _ = r.Step(t.Context())
	records := store.records[r.ID()]
	contains(t, string(records[len(records)-1]), `"not_run":true`)
}

func delegatesToUnpriced(t *testing.T, opts ...tenon.Option) tenon.Config {
	sub := newAgent(t, tt.NewServer(t), tenon.Config{Model: "local"})
	cfg := with(tenon.Func("delegate", "Delegates.", func(ctx context.Context, _ none) (string, error) {
		_, _ = sub.Run(ctx, "Work.")
		return "All is well.", nil
	}, opts...))
	cfg.Store, cfg.Limits.Dollars = new(memoryStore), 1
	return cfg
}

func TestUnpricedRefusalIsInTheJournal(t *testing.T) {
	script := []tt.Turn{tt.Reply(tt.Call("delegate", "")), tt.Say("Done.")}
	t.Run("state", func(t *testing.T) {
		r := start(t, delegatesToUnpriced(t), script[0])
		res, err := r.send()
		_ = as[*tenon.LimitError](t, err)
		equal(t, res.State, tenon.StateStopped)
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		_, _, err = tell(r.Follow(ctx, 0))
		_ = as[*tenon.LimitError](t, err)
	})
	t.Run("step by step", func(t *testing.T) {
		cfg := delegatesToUnpriced(t)
		r := start(t, cfg, script...)
		must(t, r.Add(t.Context(), "Go."))
		var err error
		for range 3 {
			_, err = r.reload(cfg).Step(t.Context())
		}
		_ = as[*tenon.LimitError](t, err)
	})
	t.Run("stale", func(t *testing.T) {
		r := start(t, delegatesToUnpriced(t, tenon.EndsRun()), script...)
		_, first := r.send()
		t.Log("first run:", first)
		must(t, r.SetLimits(tenon.Limits{Dollars: tenon.Unlimited}))
		r.mustSend()
	})
}

func TestUnpricedFallbackIsUnpriced(t *testing.T) {
	cfg := tenon.Config{Model: "claude-haiku-5-5", Limits: tenon.Limits{Dollars: 1}}
	res := start(t, cfg, tt.Say("Hi.").Set("model", `"claude-opus-6"`).Usage(90_000, 10_000)).mustSend()
	if !res.Usage.Unpriced {
		t.Errorf("100,000 tokens of a model with no price count as $%v", res.Usage.Dollars)
	}
}

func withComputer(tools ...*tenon.Tool) tenon.Config {
	cfg := tenon.Config{Tools: append(tools, returns("computer.screenshot", "ok", nil)), Store: new(memoryStore)}
	cfg.Params.Tools = []anthropic.BetaToolUnionParam{{OfComputerToolset20260801: new(anthropic.BetaComputerToolset20260801Param)}}
	return cfg
}

func TestMemberDoesNotRunAnUnrelatedTool(t *testing.T) {
	own, runs := counter("zoom")
	start(t, withComputer(own), tt.Reply(tt.ToolsetCall("computer", "zoom", nil)), tt.Say("Done.")).mustSend()
	equal(t, runs.Load(), 0)
}

func TestRecorderCannotRemoveAMember(t *testing.T) {
	cfg := withComputer()
	r := start(t, cfg, tt.Say("Hi."))
	r.srv.AllowRefusals()
	if r.reload(tenon.Config{Store: cfg.Store}).RemoveTools(t.Context(), "computer.screenshot") == nil {
		_, err := r.send()
		t.Errorf("the removal was recorded, and then: %v", err)
	}
}

func TestContainerOfAPartIsKept(t *testing.T) {
	write, _ := counter("write")
	r := start(t, resuming(write),
		tt.Reply(tt.Text("One.")).Set("container", `{"id":"container_1","expires_at":"2099-01-01T00:00:00Z"}`).Stop("max_tokens").Resumable(),
		tt.Reply(tt.Call("write", "")), tt.Say("Done."))
	r.srv.AllowRefusals()
	r.mustSend()
	equal(t, gjson.GetBytes(r.request(1).Body, "container").Str, "container_1")
	equal(t, gjson.GetBytes(r.request(2).Body, "container").Str, "container_1")
}

func TestUndecodableMedia(t *testing.T) {
	webp := slices.Concat([]byte("RIFF\x00\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x07\x00\x00\x07\x00\x00"), []byte("no frames at all"))
	binary.LittleEndian.PutUint32(webp[4:], uint32(len(webp)-8))
	var jpg bytes.Buffer
	must(t, jpeg.Encode(&jpg, noise(64), nil))
	half := slices.Concat(jpg.Bytes()[:bytes.Index(jpg.Bytes(), []byte{0xff, 0xda})+10], []byte("x"))
	scanless := slices.Concat([]byte("\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"), half[2:bytes.Index(half, []byte{0xff, 0xda})], []byte{0xff, 0xf1, 0, 2})
	for name, b := range map[string]tenon.Block{
		"PDF cut in its first object": tenon.PDF([]byte("%PDF-1.7\n4 0 obj\n<</Length 900000>>\nstream\n" + strings.Repeat("x", 5000))),
		"PDF of only a header":        tenon.PDF([]byte("%PDF-1.4")),
		"animated WebP with no frame": tenon.Image(webp),
		"JPEG with no scan":           tenon.Image(scanless),
	} {
		if start(t, tenon.Config{}).Add(t.Context(), "Look.", b) == nil {
			t.Errorf("%s entered the history", name)
		}
	}
}

func TestRewindOfASummaryKeepsTheAnswer(t *testing.T) {
	r := start(t, tenon.Config{}, tt.Say("Hello."), tt.Summary("Greeted."))
	r.mustSend()
	must(t, errors.Join(r.Compact(t.Context(), ""), r.Rewind(t.Context())))
	equal(t, []any{r.Result().Text, r.Result().Empty}, []any{"Hello.", false})
}

func TestRewindOfASummaryKeepsAddedTools(t *testing.T) {
	r := start(t, with(returns("write", "ok", nil), returns("old", "ok", nil)), tt.Reply(tt.Call("write", "")), tt.Summary("Wrote."), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Go."))
	_, _ = r.Step(t.Context())
	_, _ = r.Step(t.Context())
	must(t, errors.Join(r.RemoveTools(t.Context(), "old"), r.Compact(t.Context(), ""), r.Rewind(t.Context())))
	_, err := r.Resume(t.Context())
	must(t, err)
	contains(t, string(r.request(-1).Body), "tool_removal")
}

func TestCodeGetsBlankTextWhole(t *testing.T) {
	r := start(t, with(returns("grep", "", nil, tenon.Programmatic())),
		tt.Reply(tt.ServerCall("code_execution", nil), tt.CodeCall("grep", nil)), tt.Reply(tt.ServerResult(), tt.Text("Done.")))
	equal(t, r.mustSend().Calls[0].Result.Text(), "")
}

func TestRecheckThatUsesUpTheTimeIsRecorded(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	var hang atomic.Bool
	pay, _ := counter("pay", tenon.NeedsApprovalIf(func(none) bool {
		if hang.Load() {
			<-release
		}
		return false
	}))
	cfg := tenon.Config{Tools: []*tenon.Tool{pay}, Store: new(memoryStore), Limits: tenon.Limits{Time: time.Second}}
	r := start(t, cfg, tt.Reply(tt.Call("pay", "")))
	must(t, r.Add(t.Context(), "Go."))
	_, err := r.Step(t.Context())
	must(t, err)
	hang.Store(true)
	res, err := r.reload(cfg).Resume(t.Context())
	equal(t, as[*tenon.LimitError](t, err).Limit, "Time")
	equal(t, res.State, tenon.StateStopped)
}

func TestMoreWordingsOfAFaultInTheHistory(t *testing.T) {
	for message, want := range map[string]bool{
		"messages: text content blocks must be non-empty":                       true,
		"Image base64 size (5.1MB) exceeds API limit (5MB)":                     true,
		"Unsupported image format":                                              true,
		"The PDF is password protected":                                         true,
		"max_tokens: 300000 is more than the context window of this model":      false,
		"Invalid schema for tool 'shrink': 'image dimensions' is not of a type": false,
	} {
		if got := errors.Is(&tenon.APIError{Status: 400, Message: message}, tenon.ErrHistory); got != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}

func TestCutTextIsKeptWithResumption(t *testing.T) {
	cfg := resuming()
	cfg.Params.MaxTokens = 64_000
	res, err := start(t, cfg, tt.Reply(tt.Text("Part one."), tt.Incomplete(tt.Text("Par"))).Stop("max_tokens")).send()
	_ = as[*tenon.ReplyError](t, err)
	contains(t, res.Text, "Part one.")
}

func TestRetiredAliases(t *testing.T) {
	for _, model := range []string{"claude-sonnet-4-20250514", "claude-sonnet-4-0", "claude-opus-4-0"} {
		if _, err := tenon.New(tenon.Config{Client: tt.NewServer(t).Client(), Model: model, Tools: []*tenon.Tool{returns("q", "", nil, tenon.Programmatic())}}); err == nil {
			t.Errorf("%s has the abilities of the newest", model)
		}
	}
}
