package tenon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestErrorsAndPanicsBecomeResults(t *testing.T) {
	var log bytes.Buffer
	cfg := with(
		returns("fail", "", errors.New("no such city")),
		tenon.Func("panic", "Panics.", func(context.Context, none) (string, error) { panic("secret detail") }, tenon.ReadOnly()),
		tenon.Func("exit", "Exits.", func(context.Context, none) (string, error) { runtime.Goexit(); return "", nil }),
	)
	cfg.Logger = slog.New(slog.NewTextHandler(&log, nil))
	r := start(t, cfg, tt.Reply(tt.Call("fail", ""), tt.Call("panic", ""), tt.Call("exit", "")), tt.Say("Done."))
	equal(t, r.mustSend().Text, "Done.")
	for i, want := range []string{"Error: no such city", "Error: the tool crashed.", "the tool crashed."} {
		contains(t, r.request(1).Results()[i].Text, want)
		lacks(t, r.request(1).Results()[i].Text, "secret")
		equal(t, r.request(1).Results()[i].IsError, true)
	}
	contains(t, log.String(), "secret detail", "handler_test.go")
}

// hang returns a tool that ignores its context until release is called or the test ends.
func hang(t *testing.T, opts ...tenon.Option) (tool *tenon.Tool, entered chan none, release func()) {
	gate, entered := make(chan none), make(chan none, 10)
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	return tenon.Func("hang", "Hangs.", func(context.Context, none) (string, error) {
		entered <- none{}
		<-gate
		return "finally", nil
	}, opts...), entered, release
}

func TestHungReadTimesOut(t *testing.T) {
	tool, _, _ := hang(t, tenon.ReadOnly(), tenon.Timeout(time.Millisecond))
	cfg := with(tool)
	cfg.Limits.Concurrency = 1 // an abandoned handler must give up its place
	r := start(t, cfg, tt.Reply(tt.Call("hang", ""), tt.Call("hang", "")), tt.Say("Done."))
	r.mustSend()
	equal(t, r.request(1).Results()[1].Text, "Error: it timed out after 1ms.")
}

func TestUnknownOutcomeMakesTheToolNeedApproval(t *testing.T) {
	hung, _, _ := hang(t, tenon.Timeout(200*time.Millisecond))
	for name, tool := range map[string]*tenon.Tool{
		"timeout":         hung,
		"dead connection": returns("hang", "", fmt.Errorf("POST /refunds: %w", tenon.ErrOutcomeUnknown)),
		"panic":           tenon.Func("hang", "Panics.", func(context.Context, none) (string, error) { panic("after paying") }),
		"its own timeout": returns("hang", "", fmt.Errorf("POST /refunds: %w", context.DeadlineExceeded)),
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, with(tool), tt.Reply(tt.Call("hang", "")).Times(2))
			res, err := r.send()
			is(t, err, tenon.ErrPending)
			contains(t, r.request(1).Results()[0].Text, "outcome is unknown")
			equal(t, res.Calls[0].Result.Unknown, true)
			equal(t, res.Pending[0].NeedsApproval, true)

			r.srv.Add(tt.Reply(tt.Call("hang", "")), tt.Say("Done."))
			equal(t, len(r.mustSend().Calls), 1) // a new message lifts it
		})
	}
}

func TestCancelAbandonsAHungWrite(t *testing.T) {
	tool, entered, _ := hang(t)
	r := start(t, with(tool), tt.Reply(tt.Call("hang", "")))
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-entered; cancel() }()
	res, err := r.Send(ctx, "Go.")
	is(t, err, context.Canceled)
	equal(t, res.Calls[0].Result.Unknown, true)

	r.srv.Add(tt.Reply(tt.Call("hang", "")))
	_, err = r.Resume(t.Context())
	is(t, err, tenon.ErrPending)
	r.goesOn()
}

func TestLateResultIsRecordedAndNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tool, _, release := hang(t)
		store := new(memoryStore)
		req := tenon.CallRequest{Store: store, Key: "k"}
		first, err := tool.Call(t.Context(), req)
		must(t, err)
		contains(t, first.Result.Text(), "timed out after 2m0s")
		release()
		synctest.Wait()

		reader, err := tenon.New(tenon.Config{Store: store})
		must(t, err)
		c, err := reader.Load(t.Context(), "k")
		must(t, err)
		last := c.History()[len(c.History())-1]
		equal(t, last.Unsent, true)
		equal(t, last.Calls[0].Result.Text(), "finally")
		equal(t, c.Result().Calls[0].Result.Unknown, true)
	})
}

func TestAwkwardResultsAreAccepted(t *testing.T) {
	tools := []*tenon.Tool{
		returns("a", "", nil), returns("b", "\n", nil), returns[any]("c", nil, nil), returns[*tenon.Output]("d", nil, nil),
		returns("e", "bad \xff byte", nil), returns("f", "", errors.New("")), returns("g", func() {}, nil),
		returns("h", []tenon.Block{tenon.Text(" "), tenon.Text("kept")}, nil), returns("i", map[string]string{"html": "<b>"}, nil),
	}
	var calls []tt.Block
	for _, tool := range tools {
		calls = append(calls, tt.Call(tool.Info().Name, ""))
	}
	r := start(t, with(tools...), tt.Reply(calls...), tt.Say("Done."))
	r.mustSend()
	for i, want := range []string{
		"(no output)", "(no output)", "(no output)", "(no output)", "bad \ufffd byte", "gave no reason", "the tool ran, but", "kept", `{"html":"<b>"}`,
	} {
		contains(t, r.request(1).Results()[i].Text, want)
	}
}

func TestHugeResultsAreCapped(t *testing.T) {
	huge := strings.Repeat("€", 50<<20/3)
	store := new(memoryStore)
	cfg := with(returns("big", huge, nil), returns("small", huge, nil, tenon.MaxResult(1000)), returns("loud", "", errors.New(huge), tenon.MaxResult(1000)))
	cfg.Store = store
	r := start(t, cfg, tt.Reply(tt.Call("big", ""), tt.Call("small", ""), tt.Call("loud", "")), tt.Say("Done."))
	r.mustSend()
	for i, limit := range []int{100_000, 1000} {
		text := r.request(1).Results()[i].Text
		kept := strings.Count(text, "€") * 3
		if len(text) > limit || kept < limit-200 || strings.ContainsRune(text, utf8.RuneError) {
			t.Errorf("a cap of %d kept %d of %d bytes", limit, kept, len(text))
		}
		contains(t, text, fmt.Sprint(len(huge)-kept, " more bytes"))
	}
	contains(t, r.request(1).Results()[2].Text, "Error: €", "more bytes")
	if n := len(bytes.Join(store.records[r.ID()], nil)); n > 110_000 {
		t.Errorf("the journal has %d bytes", n)
	}
}

func TestMediaGoInAndOut(t *testing.T) {
	pdf := tenon.PDF([]byte("%PDF-1.4\n1 0 obj <</Type /Page>> endobj\n%%EOF"))
	out := tenon.Output{Content: []tenon.Block{tenon.Text("Here."), tenon.Image(pngOf(4, 4)), pdf}, Data: map[string]int{"private": 7}}
	r := start(t, with(returns("media", out, nil), returns("search", tenon.SearchResult("https://example.com", "Title", "A passage."), nil)),
		tt.Reply(tt.Call("media", ""), tt.Call("search", "")), tt.Say("Done."))
	res, err := r.Send(t.Context(), "Look.", tenon.Image(pngOf(2, 2)), pdf)
	must(t, err)
	equal(t, len(r.request(0).Messages[0].Content), 3)
	contains(t, string(r.request(1).Messages[2].Content[0]), `"image/png"`, `"application/pdf"`)
	contains(t, string(r.request(1).Messages[2].Content[1]), `"search_result"`, "A passage.")
	lacks(t, string(r.request(1).Body), "private")
	equal(t, string(res.Calls[0].Result.Data), `{"private":7}`)
}

func TestMediaPastTheLimitsFailNow(t *testing.T) {
	var many []tenon.Block
	for range 101 {
		many = append(many, tenon.Image(pngOf(1, 1)))
	}
	for want, blocks := range map[string][]tenon.Block{
		"8001 by 1 pixels":  {tenon.Image(pngOf(8001, 1))},
		"16384 by 1 pixels": {tenon.Image([]byte("RIFF\x00\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\xff\x3f\x00\x00\x00\x00"))},
		"scale it down":     {tenon.Image(append(pngOf(1, 1), make([]byte, 8<<20)...))},
		"takes JPEG":        {tenon.Image([]byte("<svg/>"))},
		"damaged":           {tenon.Image(pngOf(1, 1)[:12])},
		"100 images":        many,
		"not a PDF":         {tenon.PDF([]byte("hello"))},
		"encrypted":         {tenon.PDF([]byte("%PDF-1.4 trailer <</Encrypt 5 0 R>>"))},
		"over 600 pages":    {tenon.PDF([]byte("%PDF-1.4" + strings.Repeat("<</Type /Page>>", 601)))},
		"split it":          {tenon.PDF(make([]byte, 25<<20))},
	} {
		r := start(t, with(returns("media", blocks, nil)), tt.Reply(tt.Call("media", "")), tt.Say("Done."))
		err := r.Add(t.Context(), "Look.", blocks...)
		contains(t, fmt.Sprint(err), want)
		r.mustSend()
		equal(t, r.request(1).Results()[0].IsError, true)
		contains(t, r.request(1).Results()[0].Text, want)
	}
	mixed := []tenon.Block{tenon.Text("Found:"), tenon.SearchResult("s", "t", "p")}
	contains(t, call(t, returns("mixed", mixed, nil), "").Text(), "cannot be mixed")
}

func TestManyCallsAreBounded(t *testing.T) {
	type in struct{ N int }
	var running, peak atomic.Int32
	full := make(chan none)
	fill := sync.OnceFunc(func() { close(full) })
	cfg := with(tenon.Func("read", "Reads.", func(_ context.Context, in in) (string, error) {
		n := running.Add(1)
		defer running.Add(-1)
		if n >= 4 {
			peak.Store(max(n, peak.Load()))
			fill()
		}
		<-full
		return fmt.Sprint(in.N, " ", strings.Repeat("x", in.N%2*50_000)), nil
	}, tenon.ReadOnly()))
	cfg.Limits.Concurrency = 4
	var calls []tt.Block
	for n := range 200 {
		calls = append(calls, tt.Call("read", in{n}))
	}
	r := start(t, cfg, tt.Reply(calls...), tt.Say("Done."))
	r.mustSend()
	equal(t, peak.Load(), 4)
	equal(t, len(r.request(1).Messages), 3)
	total := 0
	for n, result := range r.request(1).Results() {
		total += len(result.Text)
		equal(t, strings.HasPrefix(result.Text, fmt.Sprint(n, " ")), true)
		equal(t, strings.Contains(result.Text, "Result cut"), n%2 == 1)
	}
	if total > 400_000 || total < 350_000 {
		t.Errorf("the results have %d bytes", total)
	}
}

func TestWritesRunAloneAndInOrder(t *testing.T) {
	value := 0 // unguarded, so the race detector checks the order too
	read := tenon.Func("read", "Reads.", func(context.Context, none) (int, error) { return value, nil }, tenon.ReadOnly())
	write := tenon.Func("write", "Writes.", func(context.Context, none) (int, error) { value++; return value, nil })
	r := start(t, with(read, write), tt.Reply(tt.Call("read", ""), tt.Call("write", ""), tt.Call("read", ""), tt.Call("write", ""), tt.Call("read", "")), tt.Say("Done."))
	var got []string
	for _, c := range r.mustSend().Calls {
		got = append(got, c.Result.Text())
	}
	equal(t, got, []string{"0", "1", "1", "2", "2"})
}

func TestScopeComesFromTheJournal(t *testing.T) {
	report := func(ctx context.Context, _ none) (string, error) {
		s := tenon.ScopeFrom(ctx)
		equal(t, s.Key, "order-7:"+s.Call.ID)
		return fmt.Sprint(s.ConversationID, " ", s.Metadata["customer"], " ", len(s.Finished)), nil
	}
	cfg := with(tenon.Func("read", "Reads.", report, tenon.ReadOnly()), tenon.Func("write", "Writes.", report, tenon.NeedsApproval()))
	cfg.Store = new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Call("read", "")), tt.Reply(tt.Call("read", ""), tt.Call("write", ""), tt.Call("read", "")), tt.Say("Done."))
	var err error
	r.Conversation, err = r.agent.Start(t.Context(), &tenon.StartOptions{ID: "order-7", Metadata: map[string]string{"customer": "c42"}, System: "Be brief."})
	must(t, err)
	res, err := r.send()
	is(t, err, tenon.ErrPending)

	r = r.reload(cfg)
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	res, err = r.Resume(t.Context())
	must(t, err)
	for i, finished := range []string{"0", "1", "2", "1"} {
		equal(t, res.Calls[i].Result.Text(), "order-7 c42 "+finished)
	}
	contains(t, string(r.request(2).Body), "Be brief.")
	equal(t, tenon.ScopeFrom(t.Context()), tenon.Scope{})
	_, err = r.agent.Start(t.Context(), &tenon.StartOptions{ID: "order-7"})
	is(t, err, tenon.ErrConflict)
}

func TestWrapSurroundsTheHandler(t *testing.T) {
	tag := func(name string) tenon.Option {
		return tenon.Wrap(func(next tenon.Handler) tenon.Handler {
			return func(ctx context.Context, in json.RawMessage) (tenon.Output, error) {
				out, err := next(ctx, in)
				out.Content = append(out.Content, tenon.Text(name))
				return out, err
			}
		})
	}
	tool := returns("t", "handler", nil, tag("inner")).With(tag("outer"))
	equal(t, call(t, tool, "").Text(), "handler\ninner\nouter")
	lacks(t, call(t, tool, `{"x":1}`).Text(), "inner")
}

func TestToolCallGatesAndRunsOnce(t *testing.T) {
	tool, runs := counter("pay", tenon.NeedsApproval())
	req := tenon.CallRequest{Store: new(memoryStore), Key: "payment-1"}
	pending, err := tool.Call(t.Context(), req)
	is(t, err, tenon.ErrPending)
	equal(t, pending.NeedsApproval, true)
	equal(t, runs.Load(), 0)

	req.Approval = &tenon.Decision{By: "finance"}
	for range 2 {
		done, err := tool.Call(t.Context(), req)
		must(t, err)
		equal(t, done.Result.Text(), "ok")
	}
	equal(t, runs.Load(), 1)
	req.Metadata = map[string]string{"customer": "another"}
	_, err = tool.Call(t.Context(), req)
	is(t, err, tenon.ErrConflict)
	req.Metadata, req.Input = nil, []byte(`{"other":1}`)
	_, err = tool.Call(t.Context(), req)
	is(t, err, tenon.ErrConflict)
}
