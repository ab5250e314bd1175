package wire

import (
	"io"
	"net/http"
	"slices"
)

// A body is the text of a request, in pieces. It only ever grows, so the bytes of a
// request never change once it is made. Middleware and errors may keep a request, and
// read it long after the run.
//
// Large pieces are the journal's own memory. So a turn costs what it adds, and not
// what came before.
type body struct {
	pieces [][]byte
	size   int    // of pieces
	last   []byte // the piece that is being written
}

// shareFrom is the size from which keeping a piece is cheaper than copying it.
const shareFrom = 512

// share adds bytes that will never change.
func (b *body) share(piece []byte) {
	if len(piece) < shareFrom {
		b.last = append(b.last, piece...)
		return
	}
	b.endPiece()
	b.pieces = append(b.pieces, piece)
	b.size += len(piece)
}

// reserve makes room for a few small writes, so that they need not each grow the piece.
func (b *body) reserve() {
	if cap(b.last)-len(b.last) < 128 {
		b.endPiece()
		b.last = make([]byte, 0, 1024)
	}
}

func (b *body) write(s string) { b.last = append(b.last, s...) }

// endPiece leaves the spare capacity of the last piece to the next.
func (b *body) endPiece() {
	if len(b.last) == 0 {
		return
	}
	b.pieces = append(b.pieces, slices.Clip(b.last))
	b.size += len(b.last)
	b.last = b.last[len(b.last):]
}

// followedBy returns the text so far, and then end.
func (b *body) followedBy(end []byte) text {
	b.endPiece()
	return text{slices.Clip(b.pieces), end, b.size + len(end)}
}

// A text is the whole body of one request. It is immutable.
type text struct {
	pieces [][]byte
	end    []byte
	size   int
}

// bytes returns a copy of t in one slice.
func (t text) bytes() []byte {
	joined := make([]byte, 0, t.size)
	for _, piece := range t.pieces {
		joined = append(joined, piece...)
	}
	return append(joined, t.end...)
}

// joinBelow is the size below which a request is sent as one slice. Package http
// then writes the headers and the body together, as both fit its buffer.
const joinBelow = 3500

// forClient returns t as the official client takes it.
func (t text) forClient() any {
	if t.size < joinBelow {
		return t.bytes()
	}
	return &textReader{text: t}
}

type textReader struct {
	text    text
	next    int    // the piece after the current one
	current []byte // what is left of it
}

func (r *textReader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		switch {
		case len(r.current) > 0:
			copied := copy(p[n:], r.current)
			r.current = r.current[copied:]
			n += copied
		case r.next < len(r.text.pieces):
			r.current = r.text.pieces[r.next]
			r.next++
		case r.next == len(r.text.pieces):
			r.current = r.text.end
			r.next++
		default:
			return n, io.EOF
		}
	}
	return n, nil
}

func (*textReader) Close() error { return nil }

// describeBody gives a request in pieces the length and the GetBody that one slice would have.
func describeBody(req *http.Request) {
	if r, ok := req.Body.(*textReader); ok {
		req.ContentLength = int64(r.text.size)
		req.GetBody = func() (io.ReadCloser, error) { return &textReader{text: r.text}, nil }
	}
}
