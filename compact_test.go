package tenon_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestCompactReplacesTheHistory(t *testing.T) {
	cfg := with(returns("write", "a long result", nil), returns("old", "", nil))
	cfg.Store = new(memoryStore)
	cfg.Params.StopSequences = []string{"STOP"}
	cfg.Params.OutputConfig.Effort = anthropic.BetaOutputConfigEffortLow
	write := tt.Reply(tt.Thinking("Hm."), tt.Call("write", ""))
	r := start(t, cfg, write, tt.Fail(529, "Busy."), tt.Summary("It wrote."), write, tt.Say("Done."), tt.Summary("It wrote twice."))
	must(t, errors.Join(r.Add(t.Context(), "Go."), r.RemoveTools(t.Context(), "old")))

	// Between steps, but not while a call is unfinished.
	_, err := r.Step(t.Context())
	must(t, err)
	contains(t, fmt.Sprint(r.Compact(t.Context(), "")), "unfinished")
	_, err = r.Step(t.Context())
	must(t, errors.Join(err, r.Compact(t.Context(), "Keep the numbers.")))
	contains(t, string(r.request(-1).Body), "Keep the numbers.")
	r = r.reload(cfg)
	res, err := r.Resume(t.Context())
	must(t, err)
	equal(t, len(r.request(3).Messages), 1)
	equal(t, len(res.Calls), 2)

	// Between messages. The answer stays, and the summary is paid for.
	must(t, r.Compact(t.Context(), ""))
	after := r.Result()
	equal(t, []any{after.State, after.Text, after.Empty, after.Total.Dollars > res.Total.Dollars}, []any{tenon.StateDone, "Done.", false, true})
	cfg.CompactAt = 50_000 // which the API refuses beside such a summary
	r = r.reload(cfg)
	r.goesOn()
	contains(t, string(r.request(-1).Body), "It wrote twice.")
	lacks(t, string(r.request(-1).Body), "a long result", "It wrote.")
	contains(t, fmt.Sprint(r.Compact(t.Context(), "")), "CompactAt")
}

func TestAFailedCompactionChangesNothing(t *testing.T) {
	r := start(t, tenon.Config{}, tt.Say("Hello."), tt.Reply().Stop("max_tokens"))
	contains(t, fmt.Sprint(r.Compact(t.Context(), "")), "nothing to compact")
	r.mustSend()
	equal(t, as[*tenon.ReplyError](t, r.Compact(t.Context(), "")).StopReason, "max_tokens")
	must(t, r.Err())
	r.goesOn()
	equal(t, len(r.request(-1).Messages), 3)
}
