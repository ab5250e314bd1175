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

const versionHeader = "Mcp-Protocol-Version"

// An endpoint says how to reach a server over HTTP.
type endpoint struct {
	url    *url.URL
	header http.Header
	client http.Client
}

func newEndpoint(address string, opts *Options) (*endpoint, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the URL must have the form https://host/path")
	}
	header, err := credentials.Header(opts.Headers, credentials.Bearer(opts.Token))
	if err != nil {
		return nil, err
	}
	return &endpoint{u, header, *cmp.Or(opts.HTTPClient, &http.Client{})}, nil
}

func (e *endpoint) dial(ctx context.Context) (*session, error) {
	t, client := new(tap), e.client
	client.Transport = &roundTripper{cmp.Or(client.Transport, http.DefaultTransport), e, t}
	t.transport = &mcp.StreamableClientTransport{
		Endpoint:             e.url.String(),
		HTTPClient:           &client,
		MaxRetries:           2, // to resume a broken stream; a call is never sent twice
		MaxEventSize:         -1,
		DisableStandaloneSSE: true,
	}
	return newSession(ctx, t, firstStateless)
}

// A roundTripper adds the headers, keeps them to one host, and notes each request's fate.
type roundTripper struct {
	next http.RoundTripper
	*endpoint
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
	if req.URL.Scheme != rt.url.Scheme || req.URL.Host != rt.url.Host {
		if req.Body != nil {
			req.Body.Close()
		}
		notePost(func(f *fate) { f.refused = true })
		return nil, errors.New("the server redirects to another host; if you trust it, use its URL")
	}
	req = req.Clone(ctx)
	maps.Copy(req.Header, rt.header.Clone())
	if version, ok := rt.tap.version.Load().(string); ok && req.Header.Get(versionHeader) == "" {
		req.Header.Set(versionHeader, version) // the SDK cannot tell its transport through the tap
	}
	resp, err := rt.next.RoundTrip(req)
	if err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			notePost(func(f *fate) { f.refused, f.dialing = true, op })
		}
		return nil, err
	}
	if code := resp.StatusCode; code >= 400 {
		notePost(func(f *fate) {
			f.status, f.refused = resp.Status, code < 500 && code != http.StatusRequestTimeout
			// The protocol says 404, and many servers say 400.
			f.stale = (code == http.StatusNotFound || code == http.StatusBadRequest) && req.Header.Get("Mcp-Session-Id") != ""
		})
	}
	resp.Body = &boundedBody{http.MaxBytesReader(nil, resp.Body, maxMessageBytes), ctx}
	return resp, nil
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
