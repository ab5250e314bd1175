package storetest

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

func withLeases(test func(*testing.T, store.Leaser)) func(*testing.T, tenon.Store) {
	return func(t *testing.T, s tenon.Store) {
		l, ok := s.(store.Leaser)
		if !ok {
			t.Skip("the store does not have Claim, Renew and Release, which are optional")
		}
		test(t, l)
	}
}

var unclaimed = &store.ListOptions{States: []tenon.State{tenon.StateRunning}, Unclaimed: true}

// expectClaim claims for an hour, or with a negative sign until an hour ago.
func expectClaim(t *testing.T, s store.Leaser, id, holder string, sign time.Duration, want bool) {
	t.Helper()
	got, err := s.Claim(t.Context(), id, holder, time.Now().Add(sign*time.Hour))
	if err != nil || got != want {
		t.Fatalf("Claim(%q, %q) = %t, %v; want %t", id, holder, got, err, want)
	}
}

func release(t *testing.T, s store.Leaser, id, holder string, tried int) {
	t.Helper()
	if err := s.Release(t.Context(), id, holder, tried); err != nil {
		t.Fatalf("Release(%q, %q, %d): %v", id, holder, tried, err)
	}
}

func leasesToOneHolder(t *testing.T, s store.Leaser) {
	addOneInEachState(t, s)
	expectClaim(t, s, "missing", "a", 1, false)
	expectList(t, s, unclaimed, "running")

	var winner atomic.Value
	var rivals sync.WaitGroup
	for i := range 8 {
		rivals.Go(func() {
			holder := fmt.Sprint("holder ", i)
			won, err := s.Claim(t.Context(), "running", holder, time.Now().Add(time.Hour))
			if err != nil || won && winner.Swap(holder) != nil {
				t.Errorf("Claim by one of several rivals = %t, %v; want one to win", won, err)
			}
		})
	}
	rivals.Wait()
	holder, _ := winner.Load().(string)
	expectList(t, s, unclaimed)
	release(t, s, "running", "someone else", 0)
	expectClaim(t, s, "running", "a", 1, false)
	expectClaim(t, s, "running", holder, 1, true)
	release(t, s, "running", holder, 0)
	expectList(t, s, unclaimed, "running")
}

func letsALeaseLapse(t *testing.T, s store.Leaser) {
	for _, id := range []string{"renewed", "lapsed", "another's"} {
		add(t, s, batch(id, 0, "one"))
	}
	expectClaim(t, s, "renewed", "a", -1, true)
	expectClaim(t, s, "lapsed", "a", -1, true)
	expectClaim(t, s, "another's", "b", -1, true)
	if err := s.Renew(t.Context(), []string{"renewed", "another's", "missing"}, "a", time.Now().Add(time.Hour)); err != nil {
		t.Fatalf("Renew: %v", err)
	}
	expectList(t, s, unclaimed, "another's", "lapsed")

	// Its second holder dies too, with nothing recorded.
	expectClaim(t, s, "lapsed", "c", -1, true)
	expectList(t, s, unclaimed, "another's")
	add(t, s, batch("lapsed", 1, "two"))
	expectList(t, s, unclaimed, "another's", "lapsed")
}

func setsAsideWhatWasTried(t *testing.T, s store.Leaser) {
	add(t, s, batch("c", 0, "one"))
	expectClaim(t, s, "c", "a", 1, true)
	release(t, s, "c", "a", 1)
	expectList(t, s, unclaimed)

	expectClaim(t, s, "c", "b", 1, true)
	release(t, s, "c", "b", 1)
	add(t, s, batch("c", 1, "two"))
	expectList(t, s, unclaimed, "c")

	// A record that its holder never saw calls for another try.
	expectClaim(t, s, "c", "b", 1, true)
	release(t, s, "c", "b", 1)
	expectList(t, s, unclaimed, "c")
}
