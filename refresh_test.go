package tenon_test

import (
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestWatchingARunElsewhere(t *testing.T) {
	cfg := with(returns("pay", "paid", nil, tenon.NeedsApproval()))
	cfg.Store = new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Call("pay", `{}`)))
	watcher := r.reload(tenon.Config{Store: cfg.Store})
	_, err := r.send()
	is(t, err, tenon.ErrPending)
	must(t, watcher.Err())

	added, err := watcher.Refresh(t.Context())
	must(t, err)
	equal(t, added, watcher.History()[1:])
	equal(t, len(added), 2)
	is(t, watcher.Err(), tenon.ErrPending)
	added, err = watcher.Refresh(t.Context())
	must(t, err)
	equal(t, len(added), 0)
}
