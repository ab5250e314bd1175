package main

import (
	"os"

	"golang.org/x/sys/unix"
)

func pipeState(f *os.File, _ os.FileInfo) stdinState {
	// A pipe that is ready and holds nothing has ended. Data may come between the two questions, so this is first.
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLIN}}, 0)
	if n, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCINQ); err == nil && n > 0 {
		return stdinHasData
	}
	if ready > 0 {
		return stdinEmpty
	}
	return stdinOpen
}
