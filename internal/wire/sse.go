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
	in    *bufio.Reader // small, or a wide one that reads through it
	small *bufio.Reader
	long  []byte // a line that outgrew in's buffer
	name  []byte
	data  []byte
	total int
}

// A stream starts with a small buffer, since thousands may be open and most only trickle.
// One that keeps that buffer full gets a wide one, which saves system calls.
var (
	eventReaders = sync.Pool{New: func() any { return &eventReader{small: bufio.NewReaderSize(nil, 2<<10)} }}
	wideReaders  = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}
)

// widenAfter is how much a stream must have brought before it may get a wide buffer.
const widenAfter = 16 << 10

func newEventReader(r io.Reader) *eventReader {
	e := eventReaders.Get().(*eventReader)
	e.small.Reset(r)
	e.in = e.small
	return e
}

func (e *eventReader) widenIfFull() {
	isFull := e.small.Buffered() > e.small.Size()*3/4
	if e.in == e.small && e.total > widenAfter && isFull {
		e.in = wideReaders.Get().(*bufio.Reader)
		e.in.Reset(e.small)
	}
}

func (e *eventReader) release() {
	if e.in != e.small {
		e.in.Reset(nil)
		wideReaders.Put(e.in)
	}
	e.small.Reset(nil)
	e.in, e.long, e.total = nil, nil, 0
	if cap(e.name)+cap(e.data) > 64<<10 {
		e.name, e.data = nil, nil
	}
	eventReaders.Put(e)
}

// next returns the next event that has data. It is valid until the next call.
func (e *eventReader) next() (name, data []byte, err error) {
	e.widenIfFull()
	buffered, _ := e.in.Peek(e.in.Buffered())
	name, data, size := cutUsualEvent(buffered)
	if size == 0 || e.total+size > MaxReply {
		return e.nextByLines()
	}
	e.total += size
	_, err = e.in.Discard(size)
	return name, data, err
}

// cutUsualEvent returns the event that text begins with, if that is whole and spelled as
// the API does: a line with its name, one with its data, and an empty one. If not, size is 0.
func cutUsualEvent(text []byte) (name, data []byte, size int) {
	name, rest := cutLine(text, "event: ")
	data, rest = cutLine(rest, "data: ")
	if len(rest) == 0 || rest[0] != '\n' {
		return nil, nil, 0
	}
	return name, data, len(text) - len(rest) + 1
}

// cutLine returns what follows prefix in the first line of text, and the other lines. Both
// are nil unless that value is there, and ends with a line feed alone.
func cutLine(text []byte, prefix string) (value, rest []byte) {
	end := bytes.IndexByte(text, '\n')
	if end <= len(prefix) || string(text[:len(prefix)]) != prefix || text[end-1] == '\r' {
		return nil, nil
	}
	return text[len(prefix):end], text[end+1:]
}

// nextByLines is next for an event in any spelling, or one that has not all arrived.
func (e *eventReader) nextByLines() (name, data []byte, err error) {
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
