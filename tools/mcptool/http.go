package mcptool

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/tools/internal/credentials"
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	eventStream   = "text/event-stream"
)

// An endpoint says how to reach a server over HTTP.
type endpoint struct {
	url    *url.URL
	header http.Header
	tokens *credentials.Source // nil without OAuth
	client http.Client
}

func newEndpoint(address string, opts *Options) (*endpoint, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the URL must have the form https://host/path")
	}
	e := &endpoint{url: u, client: *cmp.Or(opts.HTTPClient, &http.Client{})}
	if e.header, err = credentials.Header(opts.Headers, credentials.Bearer(opts.Token)); err != nil {
		return nil, err
	}
	switch {
	case opts.HeadersFor != nil && e.client.Jar != nil:
		return nil, credentials.ErrSharedCookies
	case opts.OAuth == nil:
		return e, nil
	case e.header.Get("Authorization") != "":
		return nil, credentials.ErrTwoTokens
	}
	e.tokens, err = credentials.NewSource(credentials.OAuth(*opts.OAuth), resourceAt(u))
	return e, err
}

func (e *endpoint) dial(ctx context.Context, l *link) (*session, error) {
	t := new(tap)
	client := e.clientFor(t, l.header)
	t.transport = &mcp.StreamableClientTransport{
		Endpoint:             e.url.String(),
		HTTPClient:           client,
		MaxRetries:           2, // to resume a broken stream; a call is never sent twice
		MaxEventSize:         -1,
		DisableStandaloneSSE: true, // see [session.listen]
	}
	t.get = func(ctx context.Context) (*http.Response, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.String(), nil)
		if err != nil {
			return nil, err
		}
		req.Header.Set("Accept", eventStream)
		if id := t.SessionID(); id != "" {
			req.Header.Set(sessionHeader, id)
		}
		return client.Do(req)
	}
	return newSession(ctx, l, t, firstStateless)
}

// clientFor returns the HTTP client of one session, which also sends that session's own headers.
func (e *endpoint) clientFor(t *tap, own http.Header) *http.Client {
	client := e.client
	client.Transport = &roundTripper{next: cmp.Or(client.Transport, http.DefaultTransport), endpoint: e, own: own, tap: t}
	return &client
}

// A roundTripper adds the headers, keeps them to one host, and notes each request's fate.
type roundTripper struct {
	next http.RoundTripper
	*endpoint
	own http.Header
	tap *tap
}

func (rt *roundTripper) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	// A GET resumes a stream, and its failure says nothing of the call behind it.
	notePost := func(change func(*fate)) {
		if req.Method == http.MethodPost {
			note(ctx, change)
		}
	}
	if !credentials.SameOrigin(req.URL, rt.url) {
		if req.Body != nil {
			req.Body.Close()
		}
		notePost(func(f *fate) { f.refused = true })
		return nil, errors.New("the server redirects to another host; if you trust it, use its URL")
	}
	req = req.Clone(ctx)
	maps.Copy(req.Header, rt.header.Clone())
	maps.Copy(req.Header, rt.own.Clone())
	if version, ok := rt.tap.version.Load().(string); ok && req.Header.Get(versionHeader) == "" {
		req.Header.Set(versionHeader, version) // the SDK cannot tell its transport through the tap
	}
	resp, err := rt.send(req)
	if err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			notePost(func(f *fate) { f.refused, f.dialing = true, op })
		}
		if denied, ok := errors.AsType[*tokenError](err); ok {
			notePost(func(f *fate) { f.refused, f.denied = true, denied })
		}
		return nil, err
	}
	if code := resp.StatusCode; code >= 400 {
		notePost(func(f *fate) {
			f.status, f.refused = resp.Status, code < 500 && code != http.StatusRequestTimeout
			f.stale = forgotSession(code) && req.Header.Get(sessionHeader) != ""
		})
	}
	resp.Body = &boundedBody{http.MaxBytesReader(nil, resp.Body, maxMessageBytes), ctx}
	return resp, nil
}

// forgotSession reports whether a status can mean that. The protocol says 404, and many servers say 400.
func forgotSession(status int) bool {
	return status == http.StatusNotFound || status == http.StatusBadRequest
}

type boundedBody struct {
	io.ReadCloser
	ctx context.Context
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		note(b.ctx, func(f *fate) { f.huge = true })
	}
	return n, err
}
