// Package storetest checks that a [tenon.Store] keeps the contract on which an
// agent's promises rest.
//
//	func TestStore(t *testing.T) {
//		storetest.Run(t, func(t *testing.T) tenon.Store { return newEmptyStore(t) })
//	}
//
// One part is beyond it: that an append which has returned survives a power cut.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
)

// Run tests a store. Each of its subtests calls open for an empty one.
//
// If the store has List, Delete and Prune methods like those of the sqlite and
// postgres packages, they are tested too. If it also has Total and DeleteMatching,
// so is what it does with the metadata, the parent and the usage of a conversation.
// If it is a [github.com/tenon/tenon/store.Leaser], so are its leases.
func Run(t *testing.T, open func(*testing.T) tenon.Store) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, tenon.Store)
	}{
		{"LoadsFromAnyPosition", loadsFromAnyPosition},
		{"KeepsBytesExactly", keepsBytesExactly},
		{"SharesNoMemory", sharesNoMemory},
		{"KeepsIDsApart", keepsIDsApart},
		{"RefusesAWrongPosition", refusesAWrongPosition},
		{"LetsOneWriterWin", letsOneWriterWin},
		{"ShowsWholeBatchesOnly", showsWholeBatchesOnly},
		{"IsAllOrNothingWhenCancelled", isAllOrNothingWhenCancelled},
		{"ListsByStateAndAge", withCatalog(listsByStateAndAge)},
		{"PagesWhileOthersWrite", withCatalog(pagesWhileOthersWrite)},
		{"Deletes", withCatalog(deletes)},
		{"PrunesOnlyWhatHasEnded", withCatalog(prunesOnlyWhatHasEnded)},
		{"ListsByMetadata", withTenants(listsByMetadata)},
		{"KeepsAnyMetadata", withTenants(keepsAnyMetadata)},
		{"Totals", withTenants(totals)},
		{"DeletesByMetadata", withTenants(deletesByMetadata)},
		{"KeepsChildrenApart", withTenants(keepsChildrenApart)},
		{"DeletesDescendants", withTenants(deletesDescendants)},
		{"LeavesNoOrphan", withTenants(leavesNoOrphan)},
		{"LeasesToOneHolder", withLeases(leasesToOneHolder)},
		{"LetsALeaseLapse", withLeases(letsALeaseLapse)},
		{"SetsAsideWhatWasTried", withLeases(setsAsideWhatWasTried)},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, open(t)) })
	}
}

func batch(id string, at int, records ...string) tenon.Batch {
	b := tenon.Batch{ID: id, At: at, State: tenon.StateRunning}
	for _, r := range records {
		b.Records = append(b.Records, []byte(r))
	}
	return b
}

func add(t *testing.T, s tenon.Store, b tenon.Batch) {
	t.Helper()
	if err := s.Append(t.Context(), b); err != nil {
		t.Fatalf("Append to %q at %d: %v", b.ID, b.At, err)
	}
}

func expect(t *testing.T, s tenon.Store, id string, from int, want ...string) {
	t.Helper()
	got, err := s.Load(t.Context(), id, from)
	if err != nil {
		t.Fatalf("Load(%q, %d): %v", id, from, err)
	}
	if !slices.EqualFunc(got, want, func(g []byte, w string) bool { return string(g) == w }) {
		t.Fatalf("Load(%q, %d) = %.60q, want %.60q", id, from, got, want)
	}
}

func loadsFromAnyPosition(t *testing.T, s tenon.Store) {
	expect(t, s, "c", 0)
	expect(t, s, "c", 3)
	var records []string
	for i := range 300 { // enough to show positions that sort as text, or fit in a byte
		records = append(records, fmt.Sprint("record ", i))
	}
	add(t, s, batch("c", 0, records[:2]...))
	add(t, s, batch("c", 2, records[2]))
	add(t, s, batch("c", 3, records[3:]...))
	for _, from := range []int{0, 1, 2, 3, 10, 299, 300} {
		expect(t, s, "c", from, records[from:]...)
	}
	expect(t, s, "c", 301)
}

func keepsBytesExactly(t *testing.T, s tenon.Store) {
	records := []string{
		`{"z":9007199254740993, "a":1.10, "a":"\u0000", "e":1e400, "s":"\ud800"}`,
		"a NUL \x00 and bytes that are not UTF-8: \xff\xfe",
		" \r\n'\"\\x00 {a,b} NULL\n",
		"2006-01-02T15:04:05.000Z",
		"007",
		strings.Repeat("a scanned page ", 300_000),
	}
	add(t, s, batch("c", 0, records...))
	expect(t, s, "c", 0, records...)
}

func sharesNoMemory(t *testing.T, s tenon.Store) {
	b := batch("c", 0, "one", "two")
	add(t, s, b)
	clear(b.Records[0])
	loaded, err := s.Load(t.Context(), "c", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range loaded {
		clear(r)
	}
	expect(t, s, "c", 0, "one", "two")
}

func keepsIDsApart(t *testing.T, s tenon.Store) {
	long := strings.Repeat("x", 199)
	ids := []string{"a", "A", "a ", "a/b", "a:1", "../a", "%", "_", "it's", "1", "01", "1.0", "\u00e9", "e\u0301", "注文", long + "1", long + "2"}
	for _, id := range ids {
		add(t, s, batch(id, 0, "of "+id))
	}
	for _, id := range ids {
		expect(t, s, id, 0, "of "+id)
	}
}

func refusesAWrongPosition(t *testing.T, s tenon.Store) {
	add(t, s, batch("c", 0, "one", "two"))
	for _, b := range []tenon.Batch{
		batch("c", 0, "one", "two"), // even the same records again
		batch("c", 1, "x", "y"),
		batch("c", 3, "x"),
		batch("absent", 1, "x"),
	} {
		if err := s.Append(t.Context(), b); !errors.Is(err, tenon.ErrConflict) {
			t.Errorf("Append to %q at %d = %v, want ErrConflict", b.ID, b.At, err)
		}
	}
	expect(t, s, "c", 0, "one", "two")
	expect(t, s, "absent", 0)
	add(t, s, batch("c", 2, "three"))
	add(t, s, batch("absent", 0, "one"))
}

func letsOneWriterWin(t *testing.T, s tenon.Store) {
	var want []string
	for range 10 {
		var wg sync.WaitGroup
		errs, at := make([]error, 8), len(want)
		for w := range errs {
			wg.Go(func() { errs[w] = s.Append(t.Context(), batch("c", at, fmt.Sprint(w, "a"), fmt.Sprint(w, "b"))) })
		}
		wg.Wait()
		for w, err := range errs {
			if err == nil {
				want = append(want, fmt.Sprint(w, "a"), fmt.Sprint(w, "b"))
			} else if !errors.Is(err, tenon.ErrConflict) {
				t.Fatalf("a losing writer got %v, want ErrConflict", err)
			}
		}
		if winners := (len(want) - at) / 2; winners != 1 {
			t.Fatalf("%d writers appended at %d, want 1", winners, at)
		}
		expect(t, s, "c", 0, want...)
	}
}

func showsWholeBatchesOnly(t *testing.T, s tenon.Store) {
	const batches, size = 20, 10
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()
	wg.Go(func() {
		for seen := 0; ctx.Err() == nil; {
			got, err := s.Load(t.Context(), "c", 0)
			if err != nil || len(got)%size != 0 || len(got) < seen {
				t.Errorf("after %d records, Load = %d records, %v; batches have %d", seen, len(got), err, size)
				return
			}
			seen = len(got)
		}
	})
	for i := range batches {
		add(t, s, batch("c", i*size, slices.Repeat([]string{"r"}, size)...))
	}
}

func isAllOrNothingWhenCancelled(t *testing.T, s tenon.Store) {
	records := slices.Repeat([]string{"r"}, 50)
	for i := range 10 {
		b := batch(fmt.Sprint(i), 0, records...)
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		err := s.Append(ctx, b)
		if errors.Is(err, tenon.ErrConflict) {
			t.Fatalf("a cancelled Append = %v, though there is no other writer", err)
		}
		if err != nil { // it may have been committed all the same
			if err := s.Append(t.Context(), b); err != nil && !errors.Is(err, tenon.ErrConflict) {
				t.Fatalf("Append after a cancelled one: %v", err)
			}
		}
		got, err := s.Load(t.Context(), b.ID, 0)
		if err != nil || !slices.EqualFunc(got, b.Records, bytes.Equal) {
			t.Fatalf("Load = %d records, %v; want %d", len(got), err, len(records))
		}
	}
}
