package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
)

// An eventReader splits a stream of server-sent events. It reuses its buffers,
// since a long reply is thousands of small events.
type eventReader struct {
	in    *bufio.Reader
	long  []byte // a line that outgrew in's buffer
	data  []byte
	total int
}

var eventReaders = sync.Pool{New: func() any { return &eventReader{in: bufio.NewReaderSize(nil, 8<<10)} }}

func newEventReader(r io.Reader) *eventReader {
	e := eventReaders.Get().(*eventReader)
	e.in.Reset(r)
	return e
}

func (e *eventReader) release() {
	e.in.Reset(nil)
	e.long, e.total = nil, 0
	if cap(e.data) > 64<<10 {
		e.data = nil
	}
	eventReaders.Put(e)
}

// next returns the data of the next event, which is valid until the next call.
// The event's name is not needed: the data repeats it.
func (e *eventReader) next() ([]byte, error) {
	e.data = e.data[:0]
	for {
		line, err := e.line()
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			if len(e.data) > 0 {
				e.data = append(e.data, '\n')
			}
			e.data = append(e.data, bytes.TrimPrefix(value, []byte(" "))...)
		}
		if len(e.data) > 0 && (errors.Is(err, io.EOF) || err == nil && len(line) == 0) {
			return e.data, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (e *eventReader) line() ([]byte, error) {
	e.long = e.long[:0]
	for {
		line, err := e.in.ReadSlice('\n')
		if e.total += len(line); e.total > MaxReply {
			return nil, ErrTooLarge
		}
		if err != nil && errors.Is(err, bufio.ErrBufferFull) {
			e.long = append(e.long, line...)
			continue
		}
		if len(e.long) > 0 {
			e.long = append(e.long, line...)
			line = e.long
		}
		return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), err
	}
}
