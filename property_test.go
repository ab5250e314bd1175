package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// Whatever the model, the network, the handlers and the user do, the strict server
// refuses no request, no side effect happens twice or without leave, and the
// conversation can go on.
func TestRandomRuns(t *testing.T) {
	seeds := 150
	if testing.Short() {
		seeds = 30
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &world{dice: rand.New(rand.NewPCG(uint64(seed), 1)), effects: map[string]int{}}
			cfg := tenon.Config{Tools: w.tools(), Store: new(memoryStore), Limits: tenon.Limits{Turns: 5, Attempts: 2}}
			r := start(t, cfg, tt.Func(w.turn).Forever())
			for range 10 {
				if w.roll(4) == 0 {
					r = r.reload(cfg)
				}
				w.act(r)
			}
			w.mu.Lock()
			w.calm = true
			w.mu.Unlock()
			res := r.mustSend()
			equal(t, res.Text, "Calm.")
			equal(t, len(r.reload(cfg).History()), len(r.History()))
			w.checkEffects(t, r.History())
		})
	}
}

// A world is everything around the loop. One seed gives one sequence of choices,
// though goroutines may draw them in another order.
type world struct {
	mu      sync.Mutex
	dice    *rand.Rand
	calm    bool
	cancel  context.CancelFunc
	effects map[string]int // by call id
}

func (w *world) roll(n int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.dice.IntN(n)
}

func pick[T any](w *world, choices ...T) T { return choices[w.roll(len(choices))] }

func (w *world) maybeCancel(oneIn int) {
	if w.roll(oneIn) == 0 {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.calm {
			w.cancel()
		}
	}
}

func (w *world) tools() []*tenon.Tool {
	handler := func(ctx context.Context, _ none) (string, error) {
		if call := tenon.ScopeFrom(ctx).Call; call.Name != "read" {
			w.mu.Lock()
			w.effects[call.ID]++
			w.mu.Unlock()
		}
		w.maybeCancel(12)
		switch w.roll(10) {
		case 0:
			panic("boom")
		case 1:
			return "", pick(w, errors.New(""), errors.New("failed"), tenon.ErrOutcomeUnknown)
		}
		return pick(w, "ok", "", "\n", "\xff", strings.Repeat("é", 300)), ctx.Err()
	}
	return []*tenon.Tool{
		tenon.Func("read", "Reads.", handler, tenon.ReadOnly(), tenon.MaxResult(101)),
		tenon.Func("put", "Writes again.", handler, tenon.Idempotent()),
		tenon.Func("write", "Writes.", handler),
		tenon.Func("pay", "Pays.", handler, tenon.NeedsApproval()),
		tenon.Func("finish", "Ends the run.", handler, tenon.EndsRun()),
		tenon.Declare[none]("elsewhere", "Is run by the caller."),
	}
}

func (w *world) turn(req *tt.Request) tt.Turn {
	body := string(req.Body)
	var blocks []tt.Block
	for range strings.Count(body, `"server_tool_use"`) - strings.Count(body, `"web_search_tool_result"`) {
		blocks = append(blocks, tt.ServerResult())
	}
	w.mu.Lock()
	calm := w.calm
	w.mu.Unlock()
	if calm {
		return tt.Reply(append(blocks, tt.Text("Calm."))...)
	}
	if w.roll(10) == 0 {
		return tt.Fail(pick(w, 400, 413, 429, 503, 529), "no")
	}
	for range w.roll(5) {
		switch w.roll(12) {
		case 0, 1:
			blocks = append(blocks, tt.Text(pick(w, "Hello.", "", " ")))
		case 2, 3:
			blocks = append(blocks, pick(w, tt.Thinking("Hm."), tt.RedactedThinking()))
		case 4:
			blocks = append(blocks, tt.ServerCall("web_search", `{"query":"q"}`), tt.ServerResult())
		case 5:
			blocks = append(blocks, tt.Wait(func(context.Context) { w.maybeCancel(2) }))
		default:
			name := pick(w, "read", "read", "put", "write", "write", "pay", "finish", "elsewhere", "unknown")
			blocks = append(blocks, tt.Call(name, pick(w, `{}`, `{}`, `{}`, `{}`, ``, `{"a" s}`, `{"a":1}`, `[]`)))
		}
	}
	switch w.roll(20) {
	case 0:
		return tt.Reply(append(blocks, tt.ServerCall("web_search", `{"query":"q"}`))...).Stop("pause_turn")
	case 1:
		return tt.Reply(append(blocks, tt.Fallback(), tt.Text("Again."), tt.Call("write", `{}`))...)
	case 2, 3, 4:
		return tt.Reply(blocks...).Stop(pick(w, "max_tokens", "max_tokens", "refusal", "end_turn", "tool_use", "new_reason", "model_context_window_exceeded"))
	case 5, 6:
		reply := tt.Reply(blocks...)
		return pick(w, reply.Drop(), reply.Truncate(), reply.Error("overloaded_error"))
	}
	return tt.Reply(blocks...)
}

// act does one thing that a user might. Any error is allowed: the checks come after.
func (w *world) act(r rig) {
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	w.mu.Lock()
	w.cancel = cancel
	w.mu.Unlock()
	for _, call := range r.Result().Pending {
		switch choice := w.roll(5); {
		case choice == 0:
		case !call.NeedsApproval:
			must(r.t, r.Answer(ctx, call.ID, "done", nil))
		case choice == 1:
			must(r.t, r.Deny(ctx, call.ID, tenon.Decision{}))
		default:
			must(r.t, r.Approve(ctx, call.ID, tenon.Decision{}))
		}
	}
	switch w.roll(12) {
	case 0:
		_ = r.Rewind(ctx)
	case 1:
		_, _ = r.Step(ctx)
	case 2:
		_ = pick(w, r.AddTools, r.RemoveTools)(ctx, pick(w, "read", "write"))
	case 3, 4, 5:
		must(r.t, r.Add(ctx, "More."))
		for range r.Stream(ctx) {
			if w.roll(8) == 0 {
				break
			}
		}
	case 6:
		_, _, _ = tenon.Ask[[]int](ctx, r.Conversation, "List.")
	case 7, 8:
		_, _ = r.Resume(ctx)
	default:
		_, _ = r.Send(ctx, "Go.")
	}
}

func (w *world) checkEffects(t *testing.T, history []tenon.Record) {
	tools, approved := map[string]string{}, map[string]bool{}
	for _, r := range history {
		for _, call := range r.Calls {
			switch {
			case r.Kind == tenon.KindReply && !r.Unsent && r.StopReason == "tool_use":
				tools[call.ID] = call.Name
			case r.Kind == tenon.KindApproval:
				approved[call.ID] = !r.Denied
			case r.Kind == tenon.KindStart && call.Name == "pay" && !approved[call.ID]:
				t.Errorf("%s started with no approval", call.ID)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, n := range w.effects {
		if name := tools[id]; name == "" || n > 1 && name != "put" || name == "pay" && !approved[id] {
			t.Errorf("call %s to %q ran %d times", id, name, n)
		}
	}
}
