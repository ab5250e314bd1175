package tenon_test

import (
	"context"
	"testing"
	"time"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// Each case takes longer than the limit on any machine, so none depends on its speed.
func TestTimeLimitHoldsAcrossARestart(t *testing.T) {
	const limit = 300 * time.Millisecond
	wait := tenon.Func("wait", "Waits.", func(ctx context.Context, in struct{ Millis int }) (string, error) {
		select {
		case <-time.After(time.Duration(in.Millis) * time.Millisecond):
		case <-ctx.Done():
		}
		return "ok", ctx.Err()
	}, tenon.ReadOnly())
	quick, slow := tt.Call("wait", `{"Millis":0}`), tt.Call("wait", `{"Millis":100}`)
	for name, turn := range map[string]tt.Turn{
		"a slow read after a quick one": tt.Reply(quick, slow),
		"a read that is cut":            tt.Reply(quick, tt.Call("wait", `{"Millis":100000}`)),
		"a wait before a retry":         tt.Fail(429, "Later.").Header("retry-after", "50"),
		"a stream that stalls":          tt.Say("Slow").Stall(),
	} {
		t.Run(name, func(t *testing.T) {
			cfg := with(wait)
			cfg.Limits, cfg.Store = tenon.Limits{Time: limit, Turns: 10}, new(memoryStore)
			r := start(t, cfg, turn.Forever())
			res, err := r.send()
			equal(t, as[*tenon.LimitError](t, err).Limit, "Time")
			equal(t, res.State, tenon.StateStopped)

			r = r.reload(cfg)
			equal(t, r.Result().State, tenon.StateStopped)
			records := len(r.History())
			_, err = r.Resume(t.Context())
			equal(t, as[*tenon.LimitError](t, err).Limit, "Time")
			equal(t, len(r.History()), records)
		})
	}
}
