//go:build unix

package sqltool

import (
	"github.com/ncruces/go-sqlite3"
	"golang.org/x/sys/unix"
)

// revoker returns a function that any goroutine can call to revoke access to a
// connection's memory, and that reports whether it may have done so.
func revoker(env *sqlite3.ExtEnv) func() bool {
	memory := *env.Xmemory().Slice()
	memory = memory[:cap(memory)] // it grows in place
	return func() bool {
		_ = unix.Mprotect(memory, unix.PROT_NONE) // even a failure may have changed a part
		return true
	}
}
