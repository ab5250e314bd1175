// Package wire speaks the Messages API. It joins a request from the pieces that a
// journal holds, and reads a reply without decoding it into types, so that what
// arrived can be sent back as it was.
package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/models"
	"github.com/tenon/tenon/internal/rawjson"
)

// MaxReply bounds the bytes of one reply. A larger one could not be sent back.
const MaxReply = 128 << 20

var (
	// ErrMalformed reports a reply that breaks the protocol.
	ErrMalformed = errors.New("malformed reply")
	// ErrCut reports a stream that ended before message_stop.
	ErrCut = errors.New("the stream ended before the reply did")
	// ErrEmpty reports a response that ended without a single event.
	ErrEmpty = errors.New("the response holds no reply")
	// ErrTooLarge reports a reply of more than MaxReply bytes.
	ErrTooLarge = fmt.Errorf("the reply is over %d MiB", MaxReply>>20)

	errNotObject = errors.New("the input is not a JSON object")
)

// An EventError is an error event in a stream that began with HTTP 200.
type EventError struct{ JSON []byte }

func (e *EventError) Error() string { return "error event: " + string(e.JSON) }

// A Message is a reply of the model.
type Message struct {
	ID, Model   string
	Stop        string
	StopDetails []byte
	Container   []byte
	Blocks      []*Block
	Incomplete  bool // it stopped inside a block, which Blocks leaves out
	Extras      models.Extras

	firstChunk time.Time
	total      Tokens
	iterations []Tokens
}

// Tokens counts what one model read and wrote.
type Tokens = models.Tokens

// Usage returns the tokens to be billed. The totals leave out compaction and
// other models' work, so the iterations count where there are any.
func (m *Message) Usage() []Tokens {
	if len(m.iterations) > 0 {
		return m.iterations
	}
	return []Tokens{m.total}
}

// textSoFar returns the text of a reply that has broken off, with that of an open block.
func (m *Message) textSoFar() string {
	var text strings.Builder
	for _, b := range m.Blocks {
		if b.Type == "text" && b.close() == nil {
			text.WriteString(b.Get("text").Str)
		}
	}
	return text.String()
}

// A Listener follows a reply as it arrives. Either function may be nil.
type Listener struct {
	Delta func(thinking bool, text string)
	Block func(*Block) // a finished block, always in the order of the reply

	// SkipReplayed keeps from Delta the text that an earlier part of the reply has shown.
	SkipReplayed bool
}

// Decode reads a reply that is not streamed.
func Decode(r io.Reader, l Listener) (*Message, error) {
	a := assembler{Listener: l}
	data, err := io.ReadAll(io.LimitReader(r, MaxReply+1))
	switch message := rawjson.View(data); {
	case err != nil:
	case len(data) == 0:
		err = ErrEmpty
	case len(data) > MaxReply:
		err = ErrTooLarge
	case !rawjson.Valid(data):
		err = fmt.Errorf("%w: %.80q is not JSON", ErrMalformed, data)
	case message.Get("type").Str == "error":
		err = &EventError{data}
	default:
		if err = a.begin(message); err == nil {
			err = a.end()
		}
	}
	return &a.Message, err
}

// Read assembles a streamed reply. With an error, the message still has the
// usage that was reported before it.
func Read(r io.Reader, l Listener) (*Message, error) {
	a := assembler{Listener: l}
	events := newEventReader(r)
	defer events.release()
	for ended := ErrEmpty; !a.done; ended = ErrCut {
		name, data, err := events.next()
		switch {
		case errors.Is(err, io.EOF):
			err = ended
		case err != nil, string(name) == "ping":
		case string(name) == "error": // whatever its data, as a gateway may have its own
			err = &EventError{bytes.Clone(data)}
		case !a.usualDelta(data):
			err = a.event(data)
		}
		if err != nil {
			return &a.Message, err
		}
	}
	return &a.Message, nil
}
