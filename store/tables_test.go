package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/store"
)

var flat4 = map[string]string{"tenant": "flat 4"}

// A rawStore is a store's tables, as another program sees them.
type rawStore struct {
	*sql.DB
	prefix string // of the tables' names
}

func openRaw(t testing.TB, b backend, place string) rawStore {
	driver, prefix := "sqlite3", ""
	if b.pool != nil {
		driver, prefix = "pgx", "tenon_"
		place = withParameter(place, "default_query_exec_mode", "exec") // which a pooler allows
	}
	db, err := sql.Open(driver, place)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	return rawStore{db, prefix}
}

// exec runs a statement that has an @ before each table.
func (r rawStore) exec(ctx context.Context, statement string, args ...any) error {
	_, err := r.ExecContext(ctx, strings.ReplaceAll(statement, "@", r.prefix), args...)
	return err
}

// thaw puts the frozen tables of a folder in place, and connects to them without migrating them.
func thaw(t testing.TB, b backend, place, folder string) rawStore {
	if b.pool == nil {
		data, err := os.ReadFile(filepath.Join(folder, "runs.db"))
		must(t, err)
		must(t, os.WriteFile(place, data, 0o600))
		return openRaw(t, b, place)
	}
	dump, err := os.ReadFile(filepath.Join(folder, "postgres.sql"))
	must(t, err)
	raw := openRaw(t, b, place)
	must(t, raw.exec(t.Context(), string(dump)))
	return raw
}

// summaries returns the conversations that are listed, by id, and their ids and states in order.
func summaries(t *testing.T, s storeurl.Store, opts *store.ListOptions) (map[string]store.Summary, string) {
	t.Helper()
	page, err := s.List(t.Context(), opts)
	must(t, err)
	byID := map[string]store.Summary{}
	var order []string
	for _, c := range page.Conversations {
		byID[c.ID] = c
		order = append(order, c.ID+":"+string(c.State))
	}
	return byID, strings.Join(order, " ")
}

// expectListed checks a list, and that each of its summaries and their total agree with the records.
func (w *world) expectListed(s storeurl.Store, opts *store.ListOptions, want string) {
	t := w.t
	t.Helper()
	listed, got := summaries(t, s, opts)
	if got != want {
		t.Fatalf("listed %q, want %q", got, want)
	}
	var sum tenon.Usage
	for id, summary := range listed {
		c, err := w.agent(tenon.Config{Store: s}).Load(t.Context(), id)
		must(t, err)
		if summary.Total != c.Result().Total || !maps.Equal(summary.Metadata, c.Metadata()) {
			t.Errorf("listed %+v, whose records have %+v and %q", summary, c.Result().Total, c.Metadata())
		}
		sum = sum.Add(summary.Total)
	}
	total, err := s.Total(t.Context(), opts)
	if err != nil || total.Conversations != len(listed) || total.Usage.Tokens() != sum.Tokens() || total.Usage.Dollars == 0 {
		t.Errorf("the total is %+v, %v; want %+v", total, err, sum)
	}
}

func TestFrozenTablesGoOn(t *testing.T) {
	folders, err := filepath.Glob("testdata/tables*")
	if err != nil || len(folders) < 2 {
		t.Fatalf("found %q, %v", folders, err)
	}
	onEveryRoute(t, func(t *testing.T, b backend) {
		for _, folder := range folders {
			w := newWorld(t, b, sayDone)
			thaw(t, b, w.place, folder)
			var wg sync.WaitGroup
			for range 3 { // as when several workers are deployed together
				wg.Go(func() {
					s, err := storeurl.Open(t.Context(), w.place)
					if err != nil {
						t.Error(err)
						return
					}
					s.Close()
				})
			}
			wg.Wait()
			s := open(t, w.place)
			w.expectListed(s, nil, "plain:done unborn:stopped run:waiting letter:done")
			if filepath.Base(folder) != "tables1" {
				w.expectListed(s, &store.ListOptions{Parent: "letter"}, "child:done")
			}

			c := w.load(tenon.Config{Store: s, Tools: []*tenon.Tool{w.pay(tenon.NeedsApproval())}})
			must(t, c.Approve(t.Context(), c.Result().Pending[0].ID, asAgreed))
			w.finish(c)
			w.expectPaid(rent)
			w.expectListed(s, &store.ListOptions{Metadata: flat4}, "run:done letter:done")
			if n, err := s.DeleteMatching(t.Context(), flat4); n != 2 || err != nil {
				t.Errorf("%s: deleted %d, %v", folder, n, err)
			}
			w.expectListed(s, nil, "plain:done unborn:stopped")
		}
	})
}

func TestADamagedConversationDoesNotStopTheMigration(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		place := b.place(t)
		old := thaw(t, b, place, "testdata/tables1")
		const record = ` WHERE conversation = (SELECT key FROM @conversations WHERE id = $2) AND position = `
		must(t, old.exec(t.Context(), `UPDATE @records SET data = $1`+record+`1`, []byte(`{"v":1,"kind":"us`), "letter"))
		must(t, old.exec(t.Context(), `UPDATE @records SET data = $1`+record+`0`, []byte{0xff}, "unborn"))
		must(t, old.exec(t.Context(), `DELETE FROM @records WHERE conversation = (SELECT key FROM @conversations WHERE id = 'plain')`))

		s := open(t, place)
		listed, _ := summaries(t, s, nil)
		for id, damaged := range map[string]bool{"letter": true, "unborn": true, "plain": true, "run": false} {
			if c, ok := listed[id]; !ok || c.Total.Unpriced != damaged {
				t.Errorf("%s is listed as %+v", id, c)
			}
		}
		if c := listed["letter"]; c.Total.Dollars == 0 || !maps.Equal(c.Metadata, flat4) {
			t.Errorf("what can be read of it is lost: %+v", c)
		}
		must(t, s.Delete(t.Context(), "unborn"))
	})
}

// copyOld adds conversations to tables of format 1, each a copy of the one named letter.
func copyOld(t testing.TB, old rawStore, n int) {
	must(t, old.exec(t.Context(), fmt.Sprintf(`WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < %d)
		INSERT INTO @conversations (id, state, length, created, updated)
		SELECT 'copy ' || n, state, length, created, updated FROM copies, @conversations WHERE id = 'letter'`, n)))
	columns := "position, data"
	if old.prefix == "" {
		columns = "position, crc32, data"
	}
	must(t, old.exec(t.Context(), `INSERT INTO @records SELECT key, `+columns+` FROM @conversations CROSS JOIN @records
		WHERE id LIKE 'copy %' AND conversation = (SELECT key FROM @conversations WHERE id = 'letter')`))
}

func TestAMigrationIsWholeOrNothing(t *testing.T) {
	const copies = 250 // more than are migrated at a time
	onBothStores(t, func(t *testing.T, b backend) {
		ctx, place := t.Context(), b.place(t)
		old := thaw(t, b, place, "testdata/tables1")
		copyOld(t, old, copies)
		must(t, old.exec(ctx, `CREATE TABLE @metadata (in_the_way integer)`))
		_, err := storeurl.Open(ctx, place)
		contains(t, fmt.Sprint(err), "already exists")
		must(t, old.exec(ctx, `DROP TABLE @metadata`))

		s := open(t, place)
		listed, _ := summaries(t, s, &store.ListOptions{ID: "letter"})
		total, err := s.Total(ctx, &store.ListOptions{Metadata: flat4, States: []tenon.State{tenon.StateDone}})
		if err != nil || total.Conversations != copies+1 || total.Usage.Tokens() != (copies+1)*listed["letter"].Total.Tokens() {
			t.Errorf("the total is %+v, %v; each copy has %+v", total, err, listed["letter"].Total)
		}
	})
}

// The first release refuses to open the new tables, as any release does those of a later
// one. These are the changes that it makes if it has them open already.
func TestAProgramOfTheFirstReleaseCannotPutTotalsWrong(t *testing.T) {
	const (
		start = `INSERT INTO @conversations (id, state, length, created, updated)
			SELECT $1, 'running', 1, created, updated FROM @conversations WHERE id = 'plain' ON CONFLICT (id) DO NOTHING`
		extend = `UPDATE @conversations SET state = 'running', length = length + 1 WHERE id = $1`
		remove = `DELETE FROM @conversations WHERE id = $1`
	)
	onBothStores(t, func(t *testing.T, b backend) {
		ctx, w := t.Context(), newWorld(t, b)
		old := thaw(t, b, w.place, "testdata/tables1")
		must(t, old.exec(ctx, start, "early"))
		must(t, old.exec(ctx, extend, "early"))
		must(t, old.exec(ctx, remove, "early"))

		s := open(t, w.place)
		must(t, s.Append(ctx, tenon.Batch{ID: "child", Parent: "letter", Metadata: flat4, Records: [][]byte{[]byte("one")}}))
		contains(t, fmt.Sprint(old.exec(ctx, start, "late")), "upgrade Tenon")
		contains(t, fmt.Sprint(old.exec(ctx, extend, "run")), "upgrade Tenon")
		contains(t, fmt.Sprint(old.exec(ctx, extend, "child")), "upgrade Tenon")
		must(t, old.exec(ctx, remove, "letter"))

		w.expectListed(s, nil, "plain:done unborn:stopped run:waiting")
		w.expectListed(s, &store.ListOptions{Metadata: flat4}, "run:waiting")
		if records, err := s.Load(ctx, "child", 0); err != nil || len(records) > 0 {
			t.Errorf("the child of what it deleted has %q, %v", records, err)
		}
	})
}

func TestAMigrationCountsAnAppendThatIsUnderWay(t *testing.T) {
	t.Parallel()
	b := newBackend(t, "postgres")
	ctx, w := t.Context(), newWorld(t, b)
	old := thaw(t, b, w.place, "testdata/tables1")
	tx, err := old.BeginTx(ctx, nil)
	must(t, err)
	_, err = tx.ExecContext(ctx, `
		INSERT INTO tenon_conversations (id, state, length, created, updated) SELECT 'late', state, length, created, updated FROM tenon_conversations WHERE id = 'letter';
		INSERT INTO tenon_records SELECT (SELECT key FROM tenon_conversations WHERE id = 'late'), position, data FROM tenon_records
			WHERE conversation = (SELECT key FROM tenon_conversations WHERE id = 'letter')`)
	must(t, err)
	var wg sync.WaitGroup
	wg.Go(func() {
		var err error
		for waits := false; !waits && err == nil; time.Sleep(time.Millisecond) {
			err = b.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity
				WHERE datname = current_database() AND wait_event_type = 'Lock')`).Scan(&waits)
		}
		if err := errors.Join(err, tx.Commit()); err != nil {
			t.Error(err)
		}
	})
	s := open(t, w.place)
	wg.Wait()
	w.expectListed(s, &store.ListOptions{Metadata: flat4}, "late:done run:waiting letter:done")
}
