//go:build !linux

package main

import "os"

// pipeState goes by the size, which on macOS and the BSDs is what the pipe holds.
func pipeState(_ *os.File, info os.FileInfo) stdinState {
	if info.Size() > 0 {
		return stdinHasData
	}
	return stdinOpen
}
