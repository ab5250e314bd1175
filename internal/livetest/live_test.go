package livetest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
)

// TestLive skips even under TENON_TEST_FULL, and whether or not there is a key.
func TestLive(t *testing.T) {
	scope := os.Getenv("TENON_LIVE")
	switch scope {
	case "", "0":
		t.Skip("this test spends money; set TENON_LIVE=1 and ANTHROPIC_API_KEY to run it")
	case "1", "managed":
	default:
		t.Fatalf("TENON_LIVE is %q; set it to 1, or to managed to try Managed Agents too", scope)
	}
	// Strict tools and sessions can be slow to start; the rest takes seconds.
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	client, model := new(anthropic.NewClient()), cmp.Or(os.Getenv("TENON_LIVE_MODEL"), tenon.DefaultModel)

	var mu sync.Mutex
	var total tenon.Usage
	try := func(a assumption) bool {
		return t.Run(a.name, func(t *testing.T) {
			trial := newTrial(client, model)
			err := a.check(ctx, trial)
			mu.Lock()
			total = total.Add(trial.usage())
			mu.Unlock()
			if errors.Is(err, errNotShown) {
				t.Skip(err)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	if !try(assumptions[0]) { // alone, so that a bad key is reported once
		return
	}
	var wg sync.WaitGroup
	for _, a := range assumptions[1:] {
		if a.name != "managed" || scope == "managed" {
			wg.Go(func() { try(a) })
		}
	}
	wg.Wait()
	t.Logf("%s: %d replies and %d tokens, $%.4f by the price table", model, total.Turns, total.Tokens(), total.Dollars)
}
