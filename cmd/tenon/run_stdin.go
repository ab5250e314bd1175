package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/textfile"
)

const maxStdinBytes = 16 << 20

// readStdin reads all of in, unless ctx ends first.
func readStdin(ctx context.Context, in io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(&keyboard{ctx: ctx, chunks: readChunks(in)}, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("standard input is larger than %d MB", limit>>20)
	}
	return data, err
}

func readStdinText(ctx context.Context, in io.Reader) (string, error) {
	data, err := readStdin(ctx, in, maxStdinBytes)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("standard input: %w", err)
	}
	return text, nil
}

// isDevice reports whether in is a terminal or /dev/null, as it is when no input is given.
func isDevice(in io.Reader) bool {
	f, ok := in.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// A stdinState is what can be known of standard input without reading it. To read would hang
// on an idle pipe, and would take the rest of its lines from a shell's "while read" loop.
type stdinState int

const (
	stdinEmpty stdinState = iota // or a terminal
	stdinOpen                    // a pipe to which something may yet be written
	stdinHasData
)

func stdinStateOf(in io.Reader) stdinState {
	f, ok := in.(*os.File)
	if !ok {
		return stdinEmpty
	}
	info, err := f.Stat()
	if err != nil {
		return stdinEmpty
	}
	if info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
		return pipeState(f, info)
	}
	if offset, err := f.Seek(0, io.SeekCurrent); err == nil && info.Mode().IsRegular() && offset < info.Size() {
		return stdinHasData
	}
	return stdinEmpty
}

// watchStdin tells the user of input that the message has no place for. The function that
// it returns does so at the end, for input that was slow to come.
func (s *session) watchStdin() (atEnd func()) {
	const remedy = "end the message with - to send it, or add < /dev/null"
	warnOfData := func() bool {
		unread := !s.stdinUsed && stdinStateOf(s.stdin) == stdinHasData
		if unread {
			printWarning(s.stderr, "standard input has data that was not sent: "+remedy)
		}
		return unread
	}
	if warnOfData() {
		return func() {}
	}
	return func() {
		mayCome := !s.stdinUsed && stdinStateOf(s.stdin) == stdinOpen
		if !warnOfData() && mayCome && !s.quiet {
			s.note(cli.Dim, "Standard input is a pipe, and was not read: "+remedy)
		}
	}
}
