package tenon_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestDeferredToolsAreFoundBySearch(t *testing.T) {
	rare, runs := counter("rare", tenon.Deferred(), tenon.NeedsApproval())
	other, _ := counter("other", tenon.Deferred())
	cfg := tenon.Config{Tools: []*tenon.Tool{rare, other}, Store: new(memoryStore)}
	r := start(t, cfg,
		tt.Reply(tt.Thinking("Search."),
			tt.RawBlock(`{"type":"server_tool_use","id":"srvtoolu_1","name":"tool_search_tool_bm25","input":{"query":"rare"}}`),
			tt.RawBlock(`{"type":"tool_search_tool_result","tool_use_id":"srvtoolu_1","content":{"type":"tool_search_tool_search_result","tool_references":[{"type":"tool_reference","tool_name":"rare"}]}}`),
			tt.Call("rare", `{}`)),
		tt.Say("Done."))
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	equal(t, gjson.GetBytes(r.request(0).Body, "tools.#.[name,defer_loading]").Raw, `[["rare",true],["other",true],["tool_search_tool_bm25"]]`)

	r = r.reload(cfg)
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	_, err = r.Resume(t.Context())
	must(t, err)
	equal(t, runs.Load(), 1)
	equal(t, len(r.request(1).Results()), 1) // the search is the server's to answer
}

func TestCompactionOutlastsTheContextWindow(t *testing.T) {
	const turns = 30 // of 50,000 tokens each, in a window of a million
	cfg := tenon.Config{
		Tools:     []*tenon.Tool{returns("read", strings.Repeat("word ", 40_000), nil, tenon.ReadOnly(), tenon.MaxResult(1<<20))},
		CompactAt: 120_000, Store: new(memoryStore),
	}
	r := start(t, cfg, tt.Func(func(req *tt.Request) tt.Turn {
		blocks := []tt.Block{tt.Thinking("Next."), tt.Call("read", `{}`)}
		if int64(len(req.Body)/4) > gjson.GetBytes(req.Body, "context_management.edits.0.trigger.value").Int() {
			blocks = append([]tt.Block{tt.RawBlock(`{"type":"compaction","content":"So far: words."}`)}, blocks...)
		}
		return tt.Reply(blocks...)
	}).Times(turns), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Read."))
	for range turns + 1 {
		_, err := r.Step(t.Context())
		must(t, err)
	}
	r = r.reload(cfg)
	res, err := r.Resume(t.Context())
	must(t, err)
	equal(t, res.Text, "Done.")
	equal(t, len(res.Calls), turns) // the journal keeps everything
	last := r.request(-1)
	contains(t, last.Header.Get("anthropic-beta"), "compact-2026-01-12")
	contains(t, string(last.Messages[0].Content[0]), "So far: words.")
	if len(last.Body) > 700_000 {
		t.Errorf("the last request has %d bytes", len(last.Body))
	}
}

func TestRemovedToolDoesNotRunItsWaitingCalls(t *testing.T) {
	pay, runs := counter("pay")
	r := start(t, with(pay, tenon.Declare[none]("ask", "Asks.")), tt.Reply(tt.Call("ask", ""), tt.Call("pay", "")), tt.Say("Done."))
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	must(t, r.RemoveTools(t.Context(), "pay", "ask"))
	must(t, r.Answer(t.Context(), res.Pending[0].ID, "yes", nil)) // the caller may have run it by now
	res, err = r.Resume(t.Context())
	must(t, err)
	contains(t, res.Calls[1].Result.Text(), "no longer available")
	equal(t, runs.Load(), 0)
}

func TestToolsChangeWithoutTouchingTheOpening(t *testing.T) {
	first, firstRuns := counter("first")
	second, secondRuns := counter("second")
	cfg := tenon.Config{Tools: []*tenon.Tool{first}, Store: new(memoryStore)}
	both := tt.Reply(tt.Thinking("Both."), tt.Call("first", `{}`), tt.Call("second", `{}`))
	r := start(t, cfg, both, tt.Say("One."), both, tt.Say("Two."), both, tt.Say("Three."))
	r.mustSend()

	cfg.Tools = append(cfg.Tools, second)
	r = r.reload(cfg)
	is(t, r.AddTools(t.Context(), "third"), tenon.ErrNotFound)
	must(t, r.AddTools(t.Context(), "second"))
	r.mustSend()
	must(t, r.RemoveTools(t.Context(), "first"))
	r = r.reload(cfg)
	r.mustSend()

	equal(t, []int32{firstRuns.Load(), secondRuns.Load()}, []int32{2, 2})
	last := r.request(-1).Body
	equal(t, gjson.GetBytes(last, "tools").Raw, gjson.GetBytes(r.request(0).Body, "tools").Raw)
	equal(t, gjson.GetBytes(last, `messages.#(role=="system")#.content.0.type`).Raw, `["tool_addition","tool_removal"]`)
}

// The cache in these tests is tenontest's simulation of the documented rules.

func cachingConfig() tenon.Config {
	return tenon.Config{
		System: strings.Repeat("Be helpful. ", 400),
		Tools:  []*tenon.Tool{returns("read", strings.Repeat("word", 1024), nil, tenon.ReadOnly())},
		Limits: tenon.Limits{Turns: 200, Tokens: tenon.Unlimited},
		Prices: map[string]tenon.Price{tenon.DefaultModel: {Input: 2, CacheRead: 0.10}}, // the bill for input alone
		Store:  new(memoryStore),
	}
}

func TestCacheCutsTheBillOfALongRun(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	cfg := cachingConfig()
	r := start(t, cfg, tt.Reply(tt.Call("read", `{}`)).Times(99), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Read."))
	for range 100 {
		_, err := r.Step(t.Context())
		must(t, err)
	}
	res, err := r.reload(cfg).Resume(t.Context())
	must(t, err)
	u := res.Usage
	share := u.Dollars / (float64(u.Tokens()-u.OutputTokens) * 2 / 1e6)
	t.Logf("%d turns cost %.1f%% of the uncached bill", u.Turns, 100*share)
	if u.Turns != 100 || share > 0.15 {
		t.Error("want 100 turns and at most 15%")
	}
}

func TestCacheHoldsAcrossParallelCalls(t *testing.T) {
	var blocks []tt.Block
	for range 30 {
		blocks = append(blocks, tt.Call("read", `{}`))
	}
	r := start(t, cachingConfig(), tt.Reply(blocks...).Times(3), tt.Say("Done."))
	r.mustSend()
	var cached int64
	for _, record := range r.History() {
		if u := record.Usage; record.Kind == tenon.KindReply {
			equal(t, u.CacheReadTokens, cached) // all of the request before
			cached = u.CacheReadTokens + u.CacheWriteTokens
		}
	}
	if cached < 90*1024 {
		t.Errorf("only %d tokens were cached", cached)
	}
}

func TestConversationsShareTheAgentsCache(t *testing.T) {
	r := start(t, cachingConfig(), tt.Say("Hello.").Forever())
	r.mustSend()
	for i := range 2 {
		c, err := r.agent.Start(t.Context(), &tenon.StartOptions{System: fmt.Sprint("The customer is number ", i)})
		must(t, err)
		res, err := c.Send(t.Context(), "Something else.")
		must(t, err)
		if res.Usage.CacheReadTokens < 1200 {
			t.Errorf("usage is %+v, want the system prompt read from the cache", res.Usage)
		}
	}
}
