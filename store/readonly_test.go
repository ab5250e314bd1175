package store_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/store"
)

// snapshot returns what changes if a store is created or migrated.
func (b backend) snapshot(t *testing.T, place string) (state string) {
	if b.pool != nil {
		const columns = `SELECT count(*)::text FROM information_schema.columns WHERE table_name LIKE 'tenon%'`
		must(t, openRaw(t, b, place).QueryRowContext(t.Context(), columns).Scan(&state))
		return state
	}
	files, err := filepath.Glob(place + "*")
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		state += file + string(data)
	}
	return state
}

func TestAMissingStoreIsNotCreated(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, b backend) {
		place := b.place(t)
		if b.pool == nil {
			must(t, os.WriteFile(place, nil, 0o600))
		}
		before := b.snapshot(t, place)
		_, readErr := storeurl.OpenReadOnly(t.Context(), place)
		_, writeErr := storeurl.OpenExisting(t.Context(), place)
		for _, err := range []error{readErr, writeErr} {
			if contains(t, fmt.Sprint(err), "no runs are stored in"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("got %v", err)
			}
		}
		if b.snapshot(t, place) != before {
			t.Error("the store was created")
		}
	})
}

// readAll returns every page, the total and some records, for several choices.
func readAll(t *testing.T, s storeurl.Store) (seen []any) {
	for _, opts := range []store.ListOptions{
		{Limit: 70}, {ID: "run"}, {ID: "none"}, {Parent: "letter"}, {Metadata: flat4, Limit: 101}, {Metadata: map[string]string{"tenant": ""}},
		{States: []tenon.State{tenon.StateStopped, tenon.StateWaiting}, Limit: 1}, {Before: time.Unix(1, 0)}, {Since: time.Unix(1, 0)},
		{Unclaimed: true},
	} {
		total, err := s.Total(t.Context(), &opts)
		must(t, err)
		seen = append(seen, total.Conversations, total.Usage.Tokens(), fmt.Sprintf("%.6f", total.Usage.Dollars))
		for more := true; more; more = opts.Cursor != "" {
			page, err := s.List(t.Context(), &opts)
			must(t, err)
			seen, opts.Cursor = append(seen, page), page.Next
		}
	}
	records, err := s.Load(t.Context(), "run", 0)
	must(t, err)
	return append(seen, records)
}

func TestOldTablesAreReadAsTheyAre(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, b backend) {
		ctx, place := t.Context(), b.place(t)
		old := thaw(t, b, place, "testdata/tables1")
		copyOld(t, old, 120) // more than are read at a time
		must(t, old.Close())
		before := b.snapshot(t, place)

		s, err := storeurl.OpenReadOnly(ctx, place)
		must(t, err)
		unmigrated := readAll(t, s)
		contains(t, fmt.Sprint(s.Append(ctx, tenon.Batch{ID: "new", Records: [][]byte{{1}}})), "only for reading")
		contains(t, fmt.Sprint(s.Delete(ctx, "run")), "only for reading")
		must(t, s.Close())
		if b.snapshot(t, place) != before {
			t.Error("reading changed the store")
		}

		migrated := readAll(t, open(t, place))
		for i := range max(len(migrated), len(unmigrated)) {
			if !reflect.DeepEqual(unmigrated[i], migrated[i]) {
				t.Fatalf("read as it was: %+v\nonce migrated: %+v", unmigrated[i], migrated[i])
			}
		}
	})
}

func TestLeasesAreReadAndNotChanged(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, b backend) {
		ctx, place, later := t.Context(), b.place(t), time.Now().Add(time.Hour)
		writer := open(t, place).(store.Leaser)
		for _, id := range []string{"held", "free"} {
			must(t, writer.Append(ctx, tenon.Batch{ID: id, State: tenon.StateRunning, Records: [][]byte{{1}}}))
		}
		_, err := writer.Claim(ctx, "held", "a", later)
		must(t, err)

		s, err := storeurl.OpenReadOnly(ctx, place)
		must(t, err)
		defer s.Close()
		reader := s.(store.Leaser)
		_, claimErr := reader.Claim(ctx, "free", "b", later)
		for _, err := range []error{claimErr, reader.Renew(ctx, []string{"held"}, "a", time.Unix(1, 0)), reader.Release(ctx, "held", "a", 0)} {
			contains(t, fmt.Sprint(err), "only for reading")
		}
		page, err := reader.List(ctx, &store.ListOptions{Unclaimed: true})
		if err != nil || len(page.Conversations) != 1 || page.Conversations[0].ID != "free" {
			t.Errorf("the unclaimed are %+v, %v", page.Conversations, err)
		}
	})
}
