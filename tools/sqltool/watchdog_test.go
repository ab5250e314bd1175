package sqltool_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/tenon/tenon/tools/sqltool"
)

func repeated(char string, n int) string { return fmt.Sprintf("printf('%%.*c', %d, '%s')", n, char) }

// Each of these is one call that takes minutes or more, during which SQLite looks for no interrupt.
var uninterruptible = []string{
	"instr(" + repeated("a", 8e6) + ", " + repeated("a", 4e6) + " || 'b')",
	"replace(" + repeated("a", 8e6) + ", " + repeated("a", 4e6) + " || 'b', '')",
	repeated("a", 8e6) + " LIKE '%' || " + repeated("a", 40_000) + " || 'b'",
	repeated("a", 8e6) + " GLOB '*' || " + repeated("a", 40_000) + " || 'b'",
	"trim(" + repeated("a", 4e6) + ", " + repeated("b", 1e6) + " || 'a')",
	"decimal_mul(" + repeated("9", 2e6) + ", " + repeated("9", 2e6) + ")",
	"unhex(" + repeated("z", 4e6) + ", " + repeated("b", 4e6) + " || 'z')",
	repeated("a", 8e6) + " REGEXP '.{200}b'",
}

// wantUnlocked takes the file's every lock, without waiting for it.
func (db *database) wantUnlocked(t *testing.T) {
	t.Helper()
	db.SetMaxOpenConns(1)
	db.exec(t, "PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; UPDATE parts SET price = price + 1; COMMIT")
	var busy bool
	if err := db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int)); err != nil || busy {
		t.Errorf("a reader still holds the log (%v)", err)
	}
}

func eachJournal(t *testing.T, test func(*testing.T, *database)) {
	for _, mode := range []string{"DELETE", "WAL"} {
		t.Run(mode, func(t *testing.T) {
			db := newDatabase(t, false)
			db.exec(t, "PRAGMA journal_mode = "+mode)
			test(t, db)
		})
	}
}

func TestOneLongCallIsStopped(t *testing.T) {
	eachJournal(t, func(t *testing.T, db *database) {
		tools := db.tools(t, options{FreeQuery: true, Timeout: 500 * time.Millisecond})
		var wg sync.WaitGroup
		for _, expression := range uninterruptible { // as many as can run at once
			wg.Go(func() {
				// The id keeps it from being worked out before the file is locked.
				contains(t, query(t, tools, "SELECT CASE WHEN id THEN "+expression+" END FROM parts").Text(), "time limit of 500ms")
			})
		}
		wg.Wait()
		db.wantUnlocked(t)
		answer := query(t, tools, "SELECT count(*) FROM parts")
		for try := 0; answer.IsError && try < 20; try++ { // a busy machine may miss so short a limit
			answer = query(t, tools, "SELECT count(*) FROM parts")
		}
		contains(t, answer.Text(), "[[3]]")
	})
}

func TestAWriteThatIsStoppedInOneLongCallChangesNothing(t *testing.T) {
	eachJournal(t, func(t *testing.T, db *database) {
		// The first row is more than SQLite's cache holds, so part of it reaches the file.
		write := db.tool(t, sqltool.Query{Write: true, SQL: "UPDATE parts SET price = CASE id WHEN 1 THEN zeroblob(5000000) ELSE " + uninterruptible[0] + " END"},
			options{Timeout: 500 * time.Millisecond})
		read := db.tools(t, options{FreeQuery: true})
		contains(t, call(t, write, `{}`).Text(), "time limit of 500ms, and changed nothing")
		contains(t, query(t, read, "SELECT price FROM parts").Text(), "[[0.25],[0.1],[null]]")
		db.wantUnlocked(t)
		var verdict string
		if err := db.QueryRow("PRAGMA integrity_check").Scan(&verdict); verdict != "ok" {
			t.Errorf("the file's check gave %s, %v", verdict, err)
		}
	})
}

func TestACallReturnsThoughItsDriverCannotStop(t *testing.T) {
	db := newDatabase(t, false)
	release := make(chan struct{})
	var err error
	db.byHandle = true
	db.DB, err = driver.Open(db.source, func(c *sqlite3.Conn) error {
		return c.CreateFunction("stall", 0, 0, func(sqlite3.Context, ...sqlite3.Value) { <-release })
	})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	tool := db.tool(t, sqltool.Query{SQL: "DELETE FROM parts WHERE stall() IS NULL", Write: true}, options{Timeout: 100 * time.Millisecond})
	contains(t, call(t, tool, `{}`).Text(), "time limit")
	close(release)
	db.exec(t, "BEGIN EXCLUSIVE; COMMIT") // waits for the driver
	db.wantParts(t, 3)
}
