package sqltool

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// SQLite looks for an interrupt only between the instructions of a statement, and one
// instruction, such as a LIKE on a long text, can take hours. But this SQLite is compiled
// from WebAssembly, so all the state of a connection is in one block of memory, mapped
// for it alone. Once access to that block is revoked, whatever SQLite is doing faults,
// and the fault becomes a panic. To the file, that is a process that was killed.

// grace is how long an interrupt has to work, before the memory is revoked.
const grace = 100 * time.Millisecond

// A watchdog stops a connection that goes on after its context has ended.
type watchdog struct {
	env *sqlite3.ExtEnv

	// disarm reports whether the connection is intact. If so, it stays so.
	disarm func() (intact bool)
}

// watch arms a watchdog. Until it is disarmed, conn must be used only within [watchdog.guard].
func watch(ctx context.Context, conn *sqlite3.Conn) (*watchdog, error) {
	w := &watchdog{}
	// The library shows a connection's memory only to extensions.
	load := func(env *sqlite3.ExtEnv) emptyExtension {
		w.env = env
		return emptyExtension{}
	}
	needs := func() (_, _, _, _ int64) { return 0, 0, 0, 0 }
	if err := sqlite3.ExtensionInit(conn, load, needs); err != nil { //nolint:staticcheck // its successor needs Go 1.27
		return nil, err
	}
	revoke := revoker(w.env)
	disarmed, revoked := make(chan struct{}), make(chan bool, 1)
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-disarmed:
			revoked <- false
		case <-time.After(grace):
			revoked <- revoke()
		}
	})
	w.disarm = sync.OnceValue(func() bool {
		close(disarmed)
		return stop() || !<-revoked
	})
	return w, nil
}

type emptyExtension struct{}

func (emptyExtension) Xsqlite3_extension_init(_, _, _ int32) int32 { return 0 } //nolint:staticcheck // the library's name

// guard calls use, and disarms the watchdog. If SQLite was stopped partway, guard closes
// its files and frees its memory without entering it again, and reports that it was killed.
func (w *watchdog) guard(use func() error) (killed bool, err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		// The library also panics when a connection has used up its 256 MB.
		r := recover()
		if r != nil {
			err = fmt.Errorf("the query failed: %v", r)
		}
		if killed = !w.disarm() || r != nil; killed {
			_ = w.env.Close() // nothing is left to save
		}
	}()
	return false, use()
}
