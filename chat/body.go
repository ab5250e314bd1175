package chat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	readTime  = 2 * time.Minute // for a request's body
	smallBody = 64 << 10        // up to this size one is taken however many others there are

	// An item is a message or one of its parts. It may be three bytes of JSON, and still
	// takes about itemSize once it is decoded.
	maxItems = 100_000
	itemSize = 256
)

var errTooManyItems = &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("A request can have up to %d messages and parts.", maxItems)}

// A body is a request's. From its first byte until it is released, it counts toward Options.MaxBodyTotal.
// It counts only for what has arrived, so a client cannot take up room by announcing it.
type body struct {
	io.ReadCloser
	size  int64
	total *atomic.Int64 // of all the handler's bodies
	limit int64         // of that
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if !b.grow(n) {
		return n, errFull
	}
	return n, err
}

// grow reports whether there is room for n more bytes. A body that is alone always has room.
func (b *body) grow(n int) bool {
	b.size += int64(n)
	total := b.total.Add(int64(n))
	return total <= b.limit || total == b.size || b.size <= smallBody
}

func (b *body) release() { b.total.Add(-b.size) }

// readJSON decodes the request's body. Unless it fails, the caller must call release once it
// has let go of what was decoded.
func (h *Handler) readJSON(w http.ResponseWriter, r *http.Request, into any) (release func(), err error) {
	b := &body{ReadCloser: r.Body, total: &h.bodyBytes, limit: h.opts.MaxBodyTotal}
	err = h.decode(w, r, b, into)
	if err != nil {
		b.release()
		return nil, err
	}
	return b.release, nil
}

func (h *Handler) decode(w http.ResponseWriter, r *http.Request, b *body, into any) error {
	tooLarge := &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("A request can have up to %d bytes.", h.opts.MaxBody)}
	if r.ContentLength > h.opts.MaxBody {
		return tooLarge
	}
	// Middleware may hide the connection. Then the server's own timeouts hold.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readTime))
	data, err := io.ReadAll(http.MaxBytesReader(w, b, h.opts.MaxBody))
	switch {
	case is[*http.MaxBytesError](err):
		return tooLarge
	case errors.Is(err, errFull):
		return errFull
	case err != nil:
		return badRequest("The request's body did not arrive whole.")
	}
	_ = control.SetReadDeadline(time.Time{}) // or it would end the stream that follows

	items := countItems(data)
	if items > maxItems {
		return errTooManyItems
	}
	if !b.grow(items * itemSize) {
		return errFull
	}
	err = json.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return badRequest("The request cannot have a JSON %.20s at %q.", wrong.Value, "."+wrong.Field)
	}
	if err != nil {
		return badRequest("The request is not JSON: %v.", err)
	}
	return nil
}

// countItems counts the elements of arrays down to the depth of a message's parts, and stops past maxItems.
func countItems(data []byte) (items int) {
	const partsDepth = 4 // the request, its messages, a message, its parts
	dec := scan(data)
	for items <= maxItems {
		depth, next := dec.StackDepth(), dec.PeekKind()
		if within, _ := dec.StackIndex(depth); within == '[' && next != ']' {
			items++
		}
		var err error
		if depth == partsDepth && next != ']' && next != '}' {
			err = dec.SkipValue()
		} else {
			_, err = dec.ReadToken()
		}
		if err != nil {
			break
		}
	}
	return items
}

// scan returns a decoder that takes whatever package json does.
func scan(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
