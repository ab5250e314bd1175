package sqlite_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon"
)

// Appends that share a commit get their own outcomes: rivals for one id, orphans, and those
// that give up at any moment, do not touch the others.
func TestAnAppendIsStoredIfAndOnlyIfItSaysSo(t *testing.T) {
	const ids, rivals = 200, 3
	s := open(t, filepath.Join(t.TempDir(), "runs.db"))
	random := rand.New(rand.NewPCG(1, 2))
	var outcomes [ids][rivals]error
	var writers sync.WaitGroup
	for id := range ids {
		for rival := range rivals {
			b, patience := batch(fmt.Sprint(id), 0, fmt.Sprint(rival)), time.Hour
			switch {
			case id%4 == 1:
				patience = time.Duration(random.IntN(20_000)) * time.Microsecond
			case id%4 == 2 && rival == 0:
				b.Parent = "missing"
			}
			writers.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				outcomes[id][rival] = s.Append(ctx, b)
			})
		}
	}
	writers.Wait()

	for id, errs := range outcomes {
		var winners []string
		for rival, err := range errs {
			isExpected := errors.Is(err, tenon.ErrConflict) ||
				id%4 == 1 && errors.Is(err, context.DeadlineExceeded) ||
				id%4 == 2 && rival == 0 && errors.Is(err, tenon.ErrNotFound)
			if err == nil {
				winners = append(winners, fmt.Sprint(rival))
			} else if !isExpected {
				t.Errorf("conversation %d, writer %d: %v", id, rival, err)
			}
		}
		records, err := s.Load(t.Context(), fmt.Sprint(id), 0)
		must(t, err)
		if fmt.Sprintf("%s", records) != fmt.Sprint(winners) || id%4 != 1 && len(winners) != 1 {
			t.Errorf("conversation %d has %s, and the appends that succeeded are %s", id, records, winners)
		}
	}
}

func TestAnAppendWhoseRecordIsDroppedLeavesNoTrace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.db")
	s := open(t, path)
	must(t, s.Append(t.Context(), batch("run", 0, "first")))
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	defer db.Close()
	_, err = db.Exec(`CREATE TRIGGER drops BEFORE INSERT ON records BEGIN SELECT RAISE(IGNORE); END`)
	must(t, err)

	if err := s.Append(t.Context(), batch("run", 1, "second")); err == nil || errors.Is(err, tenon.ErrConflict) {
		t.Errorf("got %v", err)
	}
	if records, err := s.Load(t.Context(), "run", 0); err != nil || len(records) != 1 {
		t.Errorf("got %s, %v", records, err)
	}
}
