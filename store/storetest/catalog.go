package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

type lister interface {
	List(context.Context, *store.ListOptions) (store.Page, error)
}

type catalog interface {
	tenon.Store
	lister
	Delete(ctx context.Context, id string) error
	Prune(context.Context, store.PruneOptions) (int, error)
}

func withCatalog(test func(*testing.T, catalog)) func(*testing.T, tenon.Store) {
	return func(t *testing.T, s tenon.Store) {
		c, ok := s.(catalog)
		if !ok {
			t.Skip("the store does not have List, Delete and Prune, which are optional")
		}
		test(t, c)
	}
}

// addOneInEachState names the conversations after their states.
func addOneInEachState(t *testing.T, s tenon.Store) {
	t.Helper()
	for _, state := range []tenon.State{tenon.StateRunning, tenon.StateWaiting, tenon.StateDone, tenon.StateStopped} {
		b := batch(string(state), 0, "one")
		b.State = state
		add(t, s, b)
	}
}

// moment returns a time between the writes before it and after it, even on a coarse clock.
func moment() time.Time {
	time.Sleep(20 * time.Millisecond)
	defer time.Sleep(20 * time.Millisecond)
	return time.Now()
}

func expectList(t *testing.T, s lister, opts *store.ListOptions, want ...string) store.Page {
	t.Helper()
	page, err := s.List(t.Context(), opts)
	var got []string
	for _, c := range page.Conversations {
		got = append(got, c.ID)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("List(%+v) = %q, %v; want %q", opts, got, err, want)
	}
	return page
}

func listsByStateAndAge(t *testing.T, s catalog) {
	expectList(t, s, nil)
	addOneInEachState(t, s)
	between := moment()
	add(t, s, batch("waiting", 1, "two", "three"))
	if err := s.Append(t.Context(), batch("done", 5, "x")); err == nil { // must not change its state or age
		t.Fatal("an append at a wrong position succeeded")
	}

	expectList(t, s, nil, "stopped", "done", "waiting", "running")
	expectList(t, s, &store.ListOptions{States: []tenon.State{tenon.StateWaiting}})
	expectList(t, s, &store.ListOptions{States: []tenon.State{tenon.StateRunning, tenon.StateStopped}}, "stopped", "waiting", "running")
	expectList(t, s, &store.ListOptions{ID: "done"}, "done")
	expectList(t, s, &store.ListOptions{ID: "don"})
	expectList(t, s, &store.ListOptions{Before: between}, "stopped", "done", "running")
	expectList(t, s, &store.ListOptions{Before: between, States: []tenon.State{tenon.StateRunning}}, "running")
	c := expectList(t, s, &store.ListOptions{Since: between}, "waiting").Conversations[0]
	if c.State != tenon.StateRunning || c.Records != 3 || !c.Created.Before(between) || !c.Updated.After(between) {
		t.Errorf("summary = %+v, want 3 records, running, created before %v and updated after", c, between)
	}
	for _, opts := range []store.ListOptions{{States: []tenon.State{"wating"}}, {Limit: -1}, {Cursor: "not a cursor"}} {
		if _, err := s.List(t.Context(), &opts); err == nil {
			t.Errorf("List(%+v) gave no error", opts)
		}
	}
}

func pagesWhileOthersWrite(t *testing.T, s catalog) {
	for i := range 6 {
		add(t, s, batch(fmt.Sprint(i), 0, "one"))
	}
	page := expectList(t, s, &store.ListOptions{Limit: 2}, "5", "4")
	add(t, s, batch("1", 1, "two"))
	add(t, s, batch("5", 1, "two"))
	add(t, s, batch("6", 0, "one"))
	if err := s.Delete(t.Context(), "4"); err != nil {
		t.Fatal(err)
	}
	page = expectList(t, s, &store.ListOptions{Limit: 2, Cursor: page.Next}, "3", "2")
	page = expectList(t, s, &store.ListOptions{Limit: 2, Cursor: page.Next}, "1", "0")
	if page.Next != "" {
		t.Errorf("the last page has Next = %q", page.Next)
	}
}

func deletes(t *testing.T, s catalog) {
	add(t, s, batch("kept", 0, "one"))
	add(t, s, batch("c", 0, "one", "two"))
	if err := s.Delete(t.Context(), "c"); err != nil {
		t.Fatal(err)
	}
	expect(t, s, "c", 0)
	expectList(t, s, nil, "kept")
	if err := s.Delete(t.Context(), "c"); !errors.Is(err, tenon.ErrNotFound) {
		t.Errorf("a second Delete = %v, want ErrNotFound", err)
	}
	if err := s.Append(t.Context(), batch("c", 2, "three")); !errors.Is(err, tenon.ErrConflict) {
		t.Errorf("Append to a deleted conversation = %v, want ErrConflict", err)
	}
	add(t, s, batch("c", 0, "new"))
	expect(t, s, "c", 0, "new")
	expect(t, s, "kept", 0, "one")
}

func prunesOnlyWhatHasEnded(t *testing.T, s catalog) {
	const old = 110 // more than a page
	addOneInEachState(t, s)
	done := func(id string) tenon.Batch {
		return tenon.Batch{ID: id, Records: [][]byte{[]byte("one")}, State: tenon.StateDone}
	}
	for i := range old {
		add(t, s, done(fmt.Sprint(i)))
	}
	between := moment()
	add(t, s, done("recent"))

	if n, err := s.Prune(t.Context(), store.PruneOptions{}); n != 0 || err == nil {
		t.Fatalf("Prune with no time = %d, %v; want an error", n, err)
	}
	if n, err := s.Prune(t.Context(), store.PruneOptions{Before: between}); n != old+2 || err != nil {
		t.Fatalf("Prune = %d, %v; want %d", n, err, old+2)
	}
	expectList(t, s, nil, "recent", "waiting", "running")
	expect(t, s, "done", 0)
	if n, err := s.Prune(t.Context(), store.PruneOptions{Before: between, States: []tenon.State{tenon.StateWaiting}}); n != 1 || err != nil {
		t.Fatalf("Prune of those that wait = %d, %v; want 1", n, err)
	}
	expectList(t, s, nil, "recent", "running")
}
