//go:build !unix && !windows

package sqltool

import "github.com/ncruces/go-sqlite3"

// revoker does nothing here, where a connection's memory may be on Go's heap.
func revoker(*sqlite3.ExtEnv) func() bool { return func() bool { return false } }
