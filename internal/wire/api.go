package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/models"
	"github.com/tenon/tenon/internal/rawjson"
)

const messagesPath = "v1/messages"

// An api is a model behind the Messages API.
type api struct {
	client  func() *client
	params  *Params
	options []option.RequestOption // of every request
}

// New returns the model that the official client reaches. It looks for credentials
// on first use, as an agent that only reads a store needs none.
func New(official Official, p *Params) backend.Model {
	options := []option.RequestOption{option.WithMaxRetries(0), option.WithMiddleware(capErrorBody)}
	if p.Workspace != "" {
		options = append(options, option.WithHeader("anthropic-workspace-id", p.Workspace))
	}
	if p.UserProfile != "" {
		options = append(options, option.WithHeader("anthropic-user-profile-id", p.UserProfile))
	}
	return &api{sync.OnceValue(func() *client { return newClient(official) }), p, options}
}

func (a *api) Endpoint() models.Endpoint { return a.client().endpoint }

func (a *api) Reply(ctx context.Context, req *backend.Request) (backend.Reply, *backend.Error) {
	m, failed := a.post(ctx, req)
	var text string
	if failed != nil {
		text = m.textSoFar()
	}
	return backend.Reply{
		Text: text,
		ID:   m.ID, Model: m.Model, Stop: m.Stop, StopDetails: m.StopDetails, Container: m.Container,
		Tokens: m.Usage(), Extras: m.Extras, Incomplete: m.Incomplete, FirstChunk: m.firstChunk,
	}, failed
}

// post sends one request and reads its reply. The message is never nil.
func (a *api) post(ctx context.Context, req *backend.Request) (*Message, *backend.Error) {
	c := a.client()
	options := a.options
	if betas := a.params.betasFor(req); len(betas) > 0 {
		header := strings.Join(append(betas, c.betas...), ",")
		options = append(slices.Clip(options), option.WithHeader("anthropic-beta", header))
	}
	body := a.encode(req)

	ctx, w := watch(ctx, req.Silence)
	defer w.stop()
	var m *Message
	var res *http.Response
	err := c.post(ctx, messagesPath, body, &res, options...)
	if err == nil {
		defer res.Body.Close()
		m, err = readResponse(res, w, listenerOf(req))
	}
	if err == nil {
		return m, nil
	}
	if m == nil {
		m = new(Message)
	}
	if errors.Is(context.Cause(ctx), errSilence) {
		err = errSilence
	}
	failed := NewError(err, res)
	if refused, ok := errors.AsType[*anthropic.Error](err); ok && refused.Request != nil {
		describeBody(refused.Request) // which is a copy from before any middleware
		failed.Advice = advise(c.endpoint.Cloud, failed, refused.Request.URL.Path)
	}
	return m, failed
}

// encode returns the body of a request, as the official client takes it.
func (a *api) encode(req *backend.Request) any {
	p, ok := req.Memo.(*prompt)
	if !ok {
		p = new(prompt)
		req.Memo = p
	}
	j := req.Journal
	p.update(j, req.Model)
	withCache := func(cache []byte) text {
		end := a.params.appendSettings(p.tail(j), req, cache)
		return p.body.followedBy(append(end, '}'))
	}
	onBedrock := a.Endpoint().Cloud == models.Bedrock
	if onBedrock && j.Opening.Cache != nil && !models.Find(req.Model).BedrockAutoCache {
		return markLastBlock(withCache(nil).bytes(), j.Opening.Cache)
	}
	if a.client().editsBody {
		return withCache(j.Opening.Cache).bytes()
	}
	return withCache(j.Opening.Cache).forClient()
}

func listenerOf(req *backend.Request) Listener {
	l := Listener{SkipReplayed: req.Continuing}
	l.Block = func(b *Block) { req.Listener.Block(b.arrival()) }
	if req.Streaming {
		l.Delta = req.Listener.Delta
	}
	return l
}

func (b *Block) arrival() journal.Arrival {
	return journal.Arrival{Block: content.Raw(b.JSON), Input: b.Input, BadInput: b.BadInput}
}

// Call returns the block of a call that came whole by another way than a message. Its
// input is held to the same rules.
func Call(id, name string, input []byte) journal.Arrival {
	start := fmt.Appendf(nil, `{"type":"tool_use","id":%s,"name":%s}`, rawjson.AppendString(nil, id), rawjson.AppendString(nil, name))
	b := &Block{Type: "tool_use", Input: input, start: start}
	_ = b.close() // it fails only on a start that is unsound
	return b.arrival()
}

// readResponse takes a whole message too, from a server that does not stream.
func readResponse(res *http.Response, w *watchdog, l Listener) (*Message, error) {
	contentType := res.Header.Get("Content-Type")
	read := Read
	if strings.HasPrefix(contentType, "application/json") {
		read = Decode
	}
	w.body = res.Body
	m, err := read(w, l)
	switch {
	case err == nil:
		w.drain()
	case errors.Is(err, ErrEmpty):
		err = fmt.Errorf("%w (HTTP %d, Content-Type %.80q); check the base URL", err, res.StatusCode, contentType)
	}
	return m, err
}

const maxErrorBody = 1 << 20

// capErrorBody bounds what the official client would read whole.
func capErrorBody(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err == nil && res.StatusCode >= 400 && res.Body != nil {
		res.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(res.Body, maxErrorBody), res.Body}
	}
	return res, err
}
