package tenontest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tenontest"
)

func TestOfficialRunner(t *testing.T) {
	bothWays(t, func(t *testing.T, stream bool) {
		for _, disableThread := range []bool{false, true} {
			srv := tenontest.NewServer(t,
				tenontest.Reply(tenontest.Thinking("Search first."), tenontest.ServerCall("web_search", `{"query":"x"}`)).Stop("pause_turn"),
				tenontest.Reply(tenontest.ServerResult(), tenontest.RedactedThinking(), tenontest.Text("Checking."), tenontest.Call("get_weather", map[string]string{"city": "Zürich"}), tenontest.Call("get_weather", `{"city":"Oslo"}`)),
				tenontest.Reply(tenontest.Thinking(""), tenontest.Call("get_weather", "")),
				tenontest.Say("Done."),
			)
			messages, tools := srv.Client().Beta.Messages, []anthropic.BetaTool{weatherTool()}
			params := anthropic.BetaToolRunnerParams{BetaMessageNewParams: question("Hello"), DisableThread: disableThread}
			var last *anthropic.BetaMessage
			if stream {
				runner := messages.NewToolRunnerStreaming(tools, params)
				for events, err := range runner.AllStreaming(t.Context()) {
					if err != nil {
						t.Fatal(err)
					}
					for _, err := range events {
						if err != nil {
							t.Fatal(err)
						}
					}
				}
				last = runner.LastMessage()
			} else {
				var err error
				if last, err = messages.NewToolRunner(tools, params).RunToCompletion(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			requests := srv.Requests()
			results := requests[len(requests)-2].Results()
			if last.Content[0].Text != "Done." || len(results) != 2 || results[0].Text != "snow in Zürich" || results[1].Name != "get_weather" {
				t.Errorf("answer %s after results %+v", last.RawJSON(), results)
			}
		}
	})
}

func TestBlocksArriveUnchanged(t *testing.T) {
	blocks := []string{
		text(""),
		text(strings.Repeat("日本語 \"<&>\"\n", 200)),
		`{"type":"text","text":"cited","citations":[{"type":"char_location","cited_text":"a"},{"type":"new_location"}],"extra":1}`,
		`{"type":"thinking","thinking":"hm","signature":"foreign"}`,
		`{"type":"tool_use","id":"a","name":"t","input":{"id":9007199254740993},"caller":{"type":"direct"}}`,
		`{"type":"compaction","content":"summary","encrypted_content":"x"}`,
		"{\n\"type\": \"hologram\",\n\"depth\": [1, 2]\n}",
	}
	var raw []tenontest.Block
	for _, b := range blocks {
		raw = append(raw, tenontest.RawBlock(b))
	}
	bothWays(t, func(t *testing.T, stream bool) {
		got, err := ask(t, tenontest.NewServer(t, tenontest.Reply(raw...).Usage(7, 9).Set("container", `{"id":"c1"}`).Set("novel", `[1]`)), stream)
		if err != nil {
			t.Fatal(err)
		}
		if content := gjson.Get(got.RawJSON(), "content").Raw; !equalJSON(content, list(blocks...)) {
			t.Errorf("content = %s", content)
		}
		if got.StopReason != "tool_use" || got.Usage.InputTokens != 7 || got.Usage.OutputTokens != 9 || got.Container.ID != "c1" || gjson.Get(got.RawJSON(), "novel").Raw != "[1]" {
			t.Errorf("message = %s", with(got.RawJSON(), "content", "0"))
		}
	})
}

func TestCallStreamsItsInputVerbatim(t *testing.T) {
	for input, atLeast := range map[string]int{`{"a" s}`: 3, `{ "é": 1.10 }`: 3, "": 1} {
		_, stream := post(t, tenontest.NewServer(t, tenontest.Reply(tenontest.Call("t", input))), with(request(hi), "stream", "true"))
		var fragments []string
		for line := range strings.Lines(stream) {
			if f := gjson.Get(strings.TrimPrefix(line, "data: "), "delta.partial_json"); f.Exists() {
				fragments = append(fragments, f.Str)
			}
		}
		if strings.Join(fragments, "") != input || len(fragments) < atLeast || input == "" && len(fragments) != 1 {
			t.Errorf("%q came as %q", input, fragments)
		}
	}
}

func TestStopReasons(t *testing.T) {
	bothWays(t, func(t *testing.T, stream bool) {
		for want, turn := range map[string]tenontest.Turn{
			"end_turn  claude-sonnet-5-5":       {},
			"max_tokens  claude-sonnet-5-5":     tenontest.Reply(tenontest.Call("t", `{"a":`)).Stop("max_tokens"),
			"refusal refusal claude-sonnet-5-5": tenontest.Func(func(*tenontest.Request) tenontest.Turn { return tenontest.Say("No") }).Stop("refusal"),
			"end_turn  claude-opus-4-8":         tenontest.Reply(tenontest.Call("t", nil), tenontest.Fallback(), tenontest.Text("Hi")),
		} {
			m, err := ask(t, tenontest.NewServer(t, turn), stream)
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(m.StopReason, " ", gjson.Get(m.RawJSON(), "stop_details.type"), " ", m.Model); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

func TestFaults(t *testing.T) {
	bothWays(t, func(t *testing.T, stream bool) {
		if _, err := ask(t, tenontest.NewServer(t, tenontest.Say("part").Drop()), stream); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("Drop: %v", err)
		}
		if m, err := ask(t, tenontest.NewServer(t, tenontest.Say("part").Truncate()), stream); err == nil || stream && (!errors.Is(err, errIncomplete) || m.Content[0].Text != "part") {
			t.Errorf("Truncate: %v", err)
		}
		for _, c := range []struct {
			turn   tenontest.Turn
			status int
			body   string
		}{
			{tenontest.Say("part").Error("overloaded_error"), map[bool]int{true: 200, false: 529}[stream], "overloaded_error"},
			{tenontest.Fail(429, "later"), 429, "rate_limit_error"},
			{tenontest.Fail(401, "bad key"), 401, "authentication_error"},
			{tenontest.Fail(502, "oops"), 502, "api_error"},
		} {
			var apiErr *anthropic.Error
			if _, err := ask(t, tenontest.NewServer(t, c.turn), stream); !errors.As(err, &apiErr) || apiErr.StatusCode != c.status || !strings.Contains(err.Error(), c.body) {
				t.Errorf("got %v, want %d %s", err, c.status, c.body)
			}
		}
	})
	if status, body := post(t, tenontest.NewServer(t, tenontest.Fail(503, "no upstream")), request(hi)); status != 503 || body != "no upstream" {
		t.Errorf("got %d %q", status, body)
	}
}

func TestWaitHoldsTheStream(t *testing.T) {
	seen := make(chan struct{})
	srv := tenontest.NewServer(t, tenontest.Reply(tenontest.Text("a"), tenontest.Wait(func(context.Context) { <-seen }), tenontest.Text("b")).Stall())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	events := srv.Client().Beta.Messages.NewStreaming(ctx, question("Hello"))
	defer events.Close()
	for events.Next() {
		switch e := events.Current(); {
		case e.Type == "content_block_stop" && e.Index == 0:
			close(seen)
		case e.Type == "content_block_stop":
			cancel()
		}
	}
	if !errors.Is(events.Err(), context.Canceled) {
		t.Errorf("the stalled stream ended with %v", events.Err())
	}
}

func TestCloseEndsAStall(t *testing.T) {
	bothWays(t, func(t *testing.T, stream bool) {
		srv := tenontest.Start()
		srv.Add(tenontest.Reply(tenontest.Wait(func(context.Context) { go srv.Close() })).Stall())
		if _, err := ask(t, srv, stream); err == nil {
			t.Error("no error")
		}
	})
}

type spy struct {
	cleanup func()
	errors  []string
}

func (s *spy) Helper()                   {}
func (s *spy) Cleanup(f func())          { s.cleanup = f }
func (s *spy) Errorf(f string, a ...any) { s.errors = append(s.errors, fmt.Sprintf(f, a...)) }

func TestRefusalsFailTheTest(t *testing.T) {
	for allow, want := range map[bool]int{false: 2, true: 0} {
		var tb spy
		srv := tenontest.NewServer(&tb, tenontest.Say("skipped").Times(0), tenontest.Say("one").Times(2), tenontest.Fail(500, "scripted"))
		if allow {
			srv.AllowRefusals()
		}
		verdict(t, srv, request(), "at least one message")
		for range 2 {
			if got := accept(t, srv, request(hi)).Get("content.0.text").Str; got != "one" {
				t.Errorf("got %q", got)
			}
		}
		verdict(t, srv, request(hi), "scripted")
		verdict(t, srv, request(hi), "no turn left")
		tb.cleanup()
		if len(tb.errors) != want || len(srv.Refusals()) != 2 || len(srv.Requests()) != 5 {
			t.Errorf("errors %q, refusals %q", tb.errors, srv.Refusals())
		}
	}
}

func TestBadScripts(t *testing.T) {
	for want, turn := range map[string]tenontest.Turn{
		"no open server call": tenontest.Reply(tenontest.ServerResult()),
		"needs a JSON object": tenontest.Reply(tenontest.RawBlock("{")),
		"unsupported type":    tenontest.Reply(tenontest.Call("t", func() {})),
		"a JSON value":        tenontest.Say("x").Set("container", "oops"),
		"zero Block":          tenontest.Reply(tenontest.Block{}),
	} {
		verdict(t, lenient(t, turn), request(hi), want)
	}
}

func TestRequest(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Say("ok"))
	accept(t, srv, request(
		`{"role":"user","content":"first"}`, assistant(text("a")), assistant(use("x"), with(use("y"), "name", `"other"`)),
		user(with(result("y"), "content", `"failed"`, "is_error", "true")),
		user(with(result("x"), "content", list(text("1"), text("2"))), text("go")), user(text("on")),
	))
	r := srv.Requests()[0]
	if want := []tenontest.Result{{"y", "other", "failed", true}, {"x", "t", "1\n2", false}}; !reflect.DeepEqual(r.Results(), want) {
		t.Errorf("Results = %+v", r.Results())
	}
	if r.Text() != "go\non" || r.Turn() != 2 || r.Model != "claude-sonnet-5-5" || r.MaxTokens != 2048 || string(r.Messages[0].Content[0]) != text("first") {
		t.Errorf("Text = %q, Turn = %d, %+v", r.Text(), r.Turn(), r)
	}
}

func TestManyConversationsAtOnce(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if r.Turn() == 0 {
			return tenontest.Reply(tenontest.Thinking("hm"), tenontest.Call("get_weather", map[string]string{"city": r.Text()}))
		}
		return tenontest.Say(r.Results()[0].Text)
	}).Forever())
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Go(func() {
			params := anthropic.BetaToolRunnerParams{BetaMessageNewParams: question(fmt.Sprint(i))}
			m, err := srv.Client().Beta.Messages.NewToolRunner([]anthropic.BetaTool{weatherTool()}, params).RunToCompletion(t.Context())
			if err != nil || m.Content[0].Text != fmt.Sprint("snow in ", i) {
				t.Errorf("conversation %d: %v, %v", i, m, err)
			}
		})
	}
	wg.Wait()
}

func TestBehindAnotherHandler(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Say("ok"))
	front := httptest.NewServer(http.StripPrefix("/gateway", srv))
	defer front.Close()
	if m, err := ask(t, srv, true, option.WithBaseURL(front.URL+"/gateway")); err != nil || m.Content[0].Text != "ok" {
		t.Error(m, err)
	}
}

// Time per byte must not grow with the length of the history.
func BenchmarkRequest(b *testing.B) {
	for _, turns := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(turns, "turns"), func(b *testing.B) {
			body := with(request(append([]string{hi}, repeat(turns, func(i int) string {
				id := fmt.Sprint("call", i)
				return assistant(use(id)) + "," + user(with(result(id), "content", `"`+strings.Repeat("x", 200)+`"`))
			})...)...), "cache_control", ephemeral)
			srv := tenontest.NewServer(b, tenontest.Say("ok").Forever())
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				req := httptest.NewRequest(http.MethodPost, "/v1/messages", strings.NewReader(body))
				req.Header = http.Header{"X-Api-Key": {"dummy"}, "Anthropic-Version": {"2026-10-21"}}
				srv.ServeHTTP(httptest.NewRecorder(), req)
			}
		})
	}
}
