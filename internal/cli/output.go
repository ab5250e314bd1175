package cli

import (
	"context"
	"io"
	"os"
	"sync/atomic"
)

// An output stops a command at the first write that fails, so that no command has
// to check each print, and none goes on spending for a reader who has left.
type output struct {
	cancel context.CancelFunc
	err    atomic.Pointer[error]
}

// watch leaves a terminal as it is, for the code that asks for its size or mode.
func (o *output) watch(f *os.File) io.Writer {
	if IsTerminal(f) {
		return f
	}
	return watched{f, o}
}

func (o *output) failure() error {
	if err := o.err.Load(); err != nil {
		return *err
	}
	return nil
}

type watched struct {
	file *os.File
	out  *output
}

func (w watched) Write(p []byte) (int, error) {
	if err := w.out.failure(); err != nil {
		return 0, err // what follows would only be complaints about it
	}
	n, err := w.file.Write(p)
	if err != nil {
		w.out.err.CompareAndSwap(nil, new(err))
		w.out.cancel()
	}
	return n, err
}
