package sqltool

import (
	"unsafe"

	"github.com/ncruces/go-sqlite3"
	"golang.org/x/sys/windows"
)

// revoker returns a function that any goroutine can call to revoke access to a
// connection's memory, and that reports whether it may have done so.
func revoker(env *sqlite3.ExtEnv) func() bool {
	if !env.CanMapFiles() { // before Windows 10, the memory is on Go's heap
		return func() bool { return false }
	}
	memory := *env.Xmemory().Slice()
	start := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	end := start + uintptr(cap(memory)) // it grows in place
	return func() bool {
		// It has grown in pieces, and one call cannot span two.
		var piece windows.MemoryBasicInformation
		for at := start; at < end; at += piece.RegionSize {
			if windows.VirtualQuery(at, &piece, unsafe.Sizeof(piece)) != nil {
				break
			}
			var old uint32
			_ = windows.VirtualProtect(at, min(piece.RegionSize, end-at), windows.PAGE_NOACCESS, &old) // it fails for the unused rest
		}
		return true
	}
}
