package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

type tenants interface {
	catalog
	Total(context.Context, *store.ListOptions) (store.Total, error)
	DeleteMatching(ctx context.Context, metadata map[string]string) (int, error)
}

func withTenants(test func(*testing.T, tenants)) func(*testing.T, tenon.Store) {
	return func(t *testing.T, s tenon.Store) {
		c, ok := s.(tenants)
		if !ok {
			t.Skip("the store does not have Total and DeleteMatching, which are optional")
		}
		test(t, c)
	}
}

type pairs = map[string]string

var (
	acme  = pairs{"tenant": "acme"}
	other = pairs{"tenant": "other"}

	// oneTurn has dollars that add up exactly, and tokens that do not fit in 32 bits.
	oneTurn = tenon.Usage{Turns: 1, InputTokens: 1 << 33, OutputTokens: 2, CacheReadTokens: 3, CacheWriteTokens: 4, Dollars: 0.25}
)

// first returns the batch that starts a conversation, which is done after one turn.
func first(id, parent string, metadata pairs) tenon.Batch {
	b := batch(id, 0, "one")
	b.State, b.Total, b.Parent, b.Metadata = tenon.StateDone, oneTurn, parent, metadata
	return b
}

func expectTotal(t *testing.T, s tenants, opts *store.ListOptions, conversations int, usage tenon.Usage) {
	t.Helper()
	got, err := s.Total(t.Context(), opts)
	if err != nil || got.Conversations != conversations || got.Usage != usage {
		t.Fatalf("Total(%+v) = %+v, %v; want %d conversations and %+v", opts, got, err, conversations, usage)
	}
}

func listsByMetadata(t *testing.T, s tenants) {
	ann := pairs{"tenant": "acme", "user": "ann"}
	add(t, s, first("1", "", ann))
	add(t, s, first("2", "", pairs{"tenant": "other", "user": "ann"}))
	add(t, s, first("3", "", acme))
	add(t, s, first("4", "", nil))
	add(t, s, first("5", "", ann))
	between := moment()
	add(t, s, batch("1", 1, "two")) // has no metadata, and must not take it away
	if err := s.Append(t.Context(), first("4", "", acme)); !errors.Is(err, tenon.ErrConflict) {
		t.Fatalf("starting a conversation again = %v, want ErrConflict", err)
	}

	expectList(t, s, &store.ListOptions{Metadata: acme}, "5", "3", "1")
	expectList(t, s, &store.ListOptions{Metadata: ann}, "5", "1")
	expectList(t, s, &store.ListOptions{Metadata: pairs{"tenant": "acme", "user": "bob"}})
	expectList(t, s, &store.ListOptions{Metadata: pairs{"user": ""}})
	expectList(t, s, &store.ListOptions{Metadata: acme, ID: "3"}, "3")
	expectList(t, s, &store.ListOptions{Metadata: acme, ID: "2"})
	expectList(t, s, &store.ListOptions{Metadata: acme, States: []tenon.State{tenon.StateDone}}, "5", "3")
	expectList(t, s, &store.ListOptions{Metadata: acme, Since: between}, "1")
	expectList(t, s, &store.ListOptions{Metadata: ann, Before: between}, "5")
	page := expectList(t, s, &store.ListOptions{Metadata: acme, Limit: 2}, "5", "3")
	page = expectList(t, s, &store.ListOptions{Metadata: acme, Limit: 2, Cursor: page.Next}, "1")
	if page.Next != "" {
		t.Errorf("the last page has Next = %q", page.Next)
	}
	page = expectList(t, s, &store.ListOptions{Metadata: pairs{}, Limit: 3}, "5", "4", "3")
	for i, want := range []pairs{ann, nil, acme} {
		if c := page.Conversations[i]; !maps.Equal(c.Metadata, want) || c.Total != oneTurn || c.Parent != "" {
			t.Errorf("summary = %+v, want the metadata %v, the total %+v and no parent", c, want, oneTurn)
		}
	}
}

func keepsAnyMetadata(t *testing.T, s tenants) {
	var long strings.Builder // and not to be compressed
	for long.Len() < 100_000 {
		long.WriteString(rand.Text())
	}
	all := []pairs{
		{"": ""}, {"a": ""}, {"": "a"}, {"a": "b"}, {"a": "B"}, {"a": "b "}, {"a": "%"}, {"a": "1"}, {"a": "01"},
		{"a=b": "c"}, {"a": "b=c"}, {"a\x00": "b"}, {"a": "\x00b"}, {"a": "b\x00"}, {"a": "\xff"}, {"a": "\xfe"},
		{"a": "\u00e9"}, {"a": "e\u0301"}, {`'"\$1@`: `{NULL,"}`}, {"a": "2006-01-02T15:04:05.000Z"},
		{"a": long.String() + "1"}, {"a": long.String() + "2"}, {long.String(): "a"},
	}
	for i, metadata := range all {
		add(t, s, first(fmt.Sprint(i), "", metadata))
	}
	for i, metadata := range all {
		page, err := s.List(t.Context(), &store.ListOptions{Metadata: metadata})
		if err != nil || len(page.Conversations) != 1 {
			t.Fatalf("List by %.40q found %d, %v; want 1", metadata, len(page.Conversations), err)
		}
		if c := page.Conversations[0]; c.ID != fmt.Sprint(i) || !maps.Equal(c.Metadata, metadata) {
			t.Errorf("List by %.40q found %q, with %.40q", metadata, c.ID, c.Metadata)
		}
	}

	many := pairs{}
	for i := range 200 {
		many[fmt.Sprint(i)] = "x"
	}
	add(t, s, first("many", "", many))
	got := expectList(t, s, &store.ListOptions{Metadata: pairs{"199": "x"}, Limit: 1}, "many").Conversations[0].Metadata
	if !maps.Equal(got, many) {
		t.Errorf("a conversation with %d pairs is listed with %d", len(many), len(got))
	}
}

func totals(t *testing.T, s tenants) {
	expectTotal(t, s, nil, 0, tenon.Usage{})
	add(t, s, first("1", "", acme))
	add(t, s, first("2", "", pairs{"tenant": "acme", "user": "ann"}))
	add(t, s, first("3", "", other))
	two := oneTurn.Add(oneTurn)
	expectTotal(t, s, &store.ListOptions{Metadata: acme, Limit: 1}, 2, two)
	expectTotal(t, s, &store.ListOptions{Metadata: pairs{"tenant": "acme", "user": "ann"}}, 1, oneTurn)
	expectTotal(t, s, &store.ListOptions{Metadata: pairs{"tenant": "other", "user": "ann"}}, 0, tenon.Usage{})

	b := batch("1", 1, "two")
	b.Total = two.Add(tenon.Usage{Unpriced: true})
	add(t, s, b)
	if err := s.Append(t.Context(), batch("2", 5, "x")); err == nil { // must not change its total
		t.Fatal("an append at a wrong position succeeded")
	}
	expectTotal(t, s, nil, 3, b.Total.Add(two))
	expectTotal(t, s, &store.ListOptions{Metadata: acme}, 2, b.Total.Add(oneTurn))
	expectTotal(t, s, &store.ListOptions{Metadata: acme, States: []tenon.State{tenon.StateDone}}, 1, oneTurn)
	expectTotal(t, s, &store.ListOptions{Metadata: pairs{"tenant": "no one"}}, 0, tenon.Usage{})
}

func deletesByMetadata(t *testing.T, s tenants) {
	const many = 110 // more than a page
	for i := range many {
		add(t, s, first(fmt.Sprint(i), "", acme))
	}
	add(t, s, batch("0", 1, "still running"))
	add(t, s, first("ann", "", pairs{"tenant": "acme", "user": "ann"}))
	add(t, s, first("kept", "", pairs{"tenant": "other", "user": "ann"}))
	for _, empty := range []pairs{nil, {}} {
		if n, err := s.DeleteMatching(t.Context(), empty); n != 0 || err == nil {
			t.Fatalf("DeleteMatching with no metadata = %d, %v; want an error", n, err)
		}
	}
	for _, step := range []struct {
		metadata pairs
		want     int
	}{{pairs{"tenant": ""}, 0}, {pairs{"tenant": "acme", "user": "ann"}, 1}, {acme, many}, {acme, 0}} {
		if n, err := s.DeleteMatching(t.Context(), step.metadata); n != step.want || err != nil {
			t.Fatalf("DeleteMatching(%v) = %d, %v; want %d", step.metadata, n, err, step.want)
		}
	}
	expectList(t, s, nil, "kept")
	expect(t, s, "0", 0)
	add(t, s, first("0", "", nil))
	expectList(t, s, &store.ListOptions{Metadata: acme})
}

func keepsChildrenApart(t *testing.T, s tenants) {
	const top = "2006-01-02T15:04:05.000Z" // which a driver might take for a time
	add(t, s, first(top, "", acme))
	add(t, s, batch(top, 1, "still running"))
	add(t, s, first("a", top, acme))
	add(t, s, first("b", top, acme))
	add(t, s, first("a1", "a", acme))
	add(t, s, batch("b", 1, "still running"))
	if err := s.Append(t.Context(), first("a", top, acme)); !errors.Is(err, tenon.ErrConflict) {
		t.Errorf("starting a child again = %v, want ErrConflict", err)
	}
	if n, err := s.Prune(t.Context(), store.PruneOptions{Before: time.Now().Add(time.Hour)}); n != 0 || err != nil {
		t.Errorf("Prune = %d, %v; want it to leave the children of a conversation that is running", n, err)
	}

	running := []tenon.State{tenon.StateRunning}
	expectList(t, s, nil, top)
	expectList(t, s, &store.ListOptions{States: running}, top)
	expectList(t, s, &store.ListOptions{Metadata: acme}, top)
	expectList(t, s, &store.ListOptions{Parent: top}, "b", "a")
	expectList(t, s, &store.ListOptions{Parent: top, Metadata: acme, States: running}, "b")
	expectList(t, s, &store.ListOptions{Parent: "a"}, "a1")
	expectList(t, s, &store.ListOptions{Parent: "absent"})
	if c := expectList(t, s, &store.ListOptions{ID: "b"}, "b").Conversations[0]; c.Parent != top {
		t.Errorf("summary = %+v, want the parent %q", c, top)
	}
	expectTotal(t, s, nil, 1, tenon.Usage{})
	expectTotal(t, s, &store.ListOptions{Metadata: acme}, 1, tenon.Usage{})
	expectTotal(t, s, &store.ListOptions{Parent: top}, 2, oneTurn)
}

func deletesDescendants(t *testing.T, s tenants) {
	const depth = 5
	add(t, s, first("kept", "", other))
	add(t, s, first("kept's", "kept", other))
	for route, remove := range map[string]func() (int, error){
		"Delete":         func() (int, error) { return 1, s.Delete(t.Context(), "0") },
		"DeleteMatching": func() (int, error) { return s.DeleteMatching(t.Context(), acme) },
		"Prune": func() (int, error) {
			return s.Prune(t.Context(), store.PruneOptions{Before: time.Now().Add(time.Hour), Metadata: acme})
		},
	} {
		add(t, s, first("0", "", acme))
		for i := range depth {
			b := first(fmt.Sprint(i+1), fmt.Sprint(i), acme)
			b.State = tenon.StateRunning
			add(t, s, b)
		}
		if n, err := remove(); n != 1 || err != nil {
			t.Fatalf("%s = %d, %v; want 1", route, n, err)
		}
		for i := range depth + 1 {
			expect(t, s, fmt.Sprint(i), 0)
		}
		expect(t, s, "kept's", 0, "one")
	}
}

func leavesNoOrphan(t *testing.T, s tenants) {
	for _, parent := range []string{"absent", "child"} {
		if err := s.Append(t.Context(), first("child", parent, acme)); !errors.Is(err, tenon.ErrNotFound) {
			t.Fatalf("starting a child of %q = %v, want ErrNotFound", parent, err)
		}
	}
	expect(t, s, "child", 0)

	for range 10 {
		add(t, s, first("top", "", acme))
		add(t, s, first("middle", "top", acme))
		children := map[string]string{"a": "top", "b": "middle", "c": "middle"}
		var wg sync.WaitGroup
		for id, parent := range children {
			wg.Go(func() {
				if err := s.Append(t.Context(), first(id, parent, acme)); err != nil && !errors.Is(err, tenon.ErrNotFound) {
					t.Errorf("starting a child as its parent is deleted = %v, want nil or ErrNotFound", err)
				}
			})
		}
		if err := s.Delete(t.Context(), "top"); err != nil {
			t.Error(err)
		}
		wg.Wait()
		for id := range children {
			expect(t, s, id, 0)
		}
	}
}
