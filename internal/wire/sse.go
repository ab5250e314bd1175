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
	name  []byte
	data  []byte
	total int
}

// The buffer is small, since each open stream holds one and the transport has its own.
var eventReaders = sync.Pool{New: func() any { return &eventReader{in: bufio.NewReaderSize(nil, 2<<10)} }}

func newEventReader(r io.Reader) *eventReader {
	e := eventReaders.Get().(*eventReader)
	e.in.Reset(r)
	return e
}

func (e *eventReader) release() {
	e.in.Reset(nil)
	e.long, e.total = nil, 0
	if cap(e.name)+cap(e.data) > 64<<10 {
		e.name, e.data = nil, nil
	}
	eventReaders.Put(e)
}

// next returns the next event that has data. It is valid until the next call.
func (e *eventReader) next() (name, data []byte, err error) {
	e.name, e.data = e.name[:0], e.data[:0]
	for {
		line, err := e.line()
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			if len(e.data) > 0 {
				e.data = append(e.data, '\n')
			}
			e.data = append(e.data, bytes.TrimPrefix(value, []byte(" "))...)
		} else if value, ok := bytes.CutPrefix(line, []byte("event:")); ok {
			e.name = append(e.name[:0], bytes.TrimPrefix(value, []byte(" "))...)
		}
		switch ended := err == nil && len(line) == 0; {
		case len(e.data) > 0 && (ended || errors.Is(err, io.EOF)):
			return e.name, e.data, nil
		case err != nil:
			return nil, nil, err
		case ended:
			e.name = e.name[:0]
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
