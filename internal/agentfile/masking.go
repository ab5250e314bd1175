package agentfile

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/errtext"
	"github.com/tenon/tenon/internal/jsontree"
	"github.com/tenon/tenon/internal/schema"
)

// masking keeps secrets out of what a tool returns, should its program or server
// repeat one.
func (s *secrets) masking() tenon.Option {
	return tenon.Wrap(func(next tenon.Handler) tenon.Handler {
		return func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
			out, err := next(ctx, input)
			out.Content = slices.Clone(out.Content)
			for i, block := range out.Content {
				out.Content[i] = s.maskBlock(block)
			}
			if data, bad := json.Marshal(out.Data); bad == nil && s.areIn(string(data)) {
				out.Data = nil
			}
			return out, errtext.Edit(err, s.mask)
		}
	})
}

func (s *secrets) maskBlock(block tenon.Block) tenon.Block {
	if block.Type() == "text" {
		if text := s.mask(block.Text()); text != block.Text() {
			return tenon.Text(text)
		}
		return block
	}
	data, _ := block.MarshalJSON() // which cannot fail
	if !s.areIn(string(data)) {
		return block
	}
	return tenon.Text("[This " + block.Type() + " is left out, as it holds a secret.]")
}

// maskSchema takes secrets out of the parts of a tool's schema that only inform. A default
// is dropped, since its mask would be sent to the server in its place.
func (s *secrets) maskSchema(root *jsontree.Object) {
	schema.Walk(root, func(o *jsontree.Object) {
		for _, keyword := range []string{"description", "title", "$comment"} {
			if text := o.Text(keyword); text != "" {
				o.Set(keyword, s.mask(text))
			}
		}
		for _, keyword := range []string{"default", "examples", "example"} {
			if o.Has(keyword) && s.areIn(string(jsontree.Encode(o.Get(keyword)))) {
				o.Remove(keyword)
			}
		}
	})
}

// serverLog returns where one server's standard error goes, or nil.
func (l *loader) serverLog() io.Writer {
	if l.Stderr == nil {
		return nil
	}
	log := &maskedLog{out: l.Stderr, secrets: l.secrets}
	l.agent.closers = append(l.agent.closers, log.Close) // which runs after the server's own
	return log
}

// maxLogLine bounds the memory that a server's log takes.
const maxLogLine = 1 << 20

// A maskedLog passes on whole lines, so that a secret is found though it came in two writes.
type maskedLog struct {
	out     io.Writer
	secrets *secrets

	mu   sync.Mutex
	line []byte // so far; it stops growing once it is past maxLogLine
}

func (m *maskedLog) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for part := range bytes.Lines(p) {
		if len(m.line) <= maxLogLine {
			m.line = append(m.line, part...)
		}
		if bytes.HasSuffix(part, []byte("\n")) {
			if err := m.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

// Close passes on a last line that was not ended.
func (m *maskedLog) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.line) == 0 {
		return nil
	}
	m.line = append(m.line, '\n')
	return m.flush()
}

func (m *maskedLog) flush() error {
	text := "[A line of more than 1 MB is left out.]\n"
	if len(m.line) <= maxLogLine {
		text = m.secrets.mask(string(m.line))
	}
	m.line = m.line[:0]
	_, err := io.WriteString(m.out, text)
	return err
}
