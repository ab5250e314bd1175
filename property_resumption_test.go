package tenon_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// This is TestRandomRuns with replies that are continued, summaries and a follower.
func TestRandomRunsThatResumeAndCompact(t *testing.T) {
	seeds := 100
	if testing.Short() {
		seeds = 20
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &world{dice: rand.New(rand.NewPCG(uint64(seed), 2)), effects: map[string]int{}}
			cfg := resuming(w.tools()...)
			cfg.Limits = tenon.Limits{Turns: 5, Attempts: 2}
			r := start(t, cfg, tt.Func(w.turnOfToday).Forever())
			for range 10 {
				if w.roll(4) == 0 {
					r = r.reload(cfg)
				}
				ctx, cancel := context.WithCancel(t.Context())
				followed := make(chan struct{})
				go func(c *tenon.Conversation) { _, _, _ = tell(c.Follow(ctx, 0)); close(followed) }(r.Conversation)
				w.act(r)
				if w.roll(3) == 0 {
					_ = r.Compact(ctx, "")
				}
				cancel()
				<-followed
			}
			w.mu.Lock()
			w.calm = true
			w.mu.Unlock()
			equal(t, r.mustSend().Text, "Calm.")
			_, end, err := tell(r.reload(cfg).Follow(t.Context(), 0))
			must(t, err)
			equal(t, end.Result.Total, r.Result().Total)
			w.checkEffects(t, r.History())
		})
	}
}

func (w *world) turnOfToday(req *tt.Request) tt.Turn {
	if gjson.GetBytes(req.Body, "compaction").Exists() {
		return pick(w, tt.Summary("So far."), tt.Summary("So far."), tt.Summary("So").Drop(), tt.Reply().Stop("max_tokens"))
	}
	turn := w.turn(req)
	w.mu.Lock()
	calm := w.calm
	w.mu.Unlock()
	switch choice := w.roll(10); {
	case calm:
	case choice < 3 && !strings.Contains(string(req.Body), "server_tool_use"):
		name := pick(w, "read", "put", "write", "pay", "elsewhere")
		part := tt.Reply(tt.Thinking("Hm."), tt.Call(name, `{}`), tt.Text("And so."))
		return part.Stop(pick(w, "max_tokens", "server_timeout", "pause_turn")).Resumable()
	case choice == 3:
		return turn.Stop(pick(w, "schema_enforcement_failed", "server_timeout"))
	}
	return turn
}
