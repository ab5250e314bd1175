package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const versionHeader = "Mcp-Protocol-Version"

func httpTransport(cfg *Config, t *tap) (mcp.Transport, error) {
	endpoint, err := url.Parse(cfg.URL)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the URL must be whole, such as https://example.com/mcp")
	}
	for name, value := range cfg.Headers {
		if strings.ContainsAny(name+value, "\r\n") {
			return nil, fmt.Errorf("the header %q has a line break in it", name)
		}
	}
	client := *cmp.Or(cfg.HTTPClient, &http.Client{})
	client.Transport = &roundTripper{cmp.Or(client.Transport, http.DefaultTransport), endpoint, cfg.Headers, t}
	return &mcp.StreamableClientTransport{
		Endpoint:             cfg.URL,
		HTTPClient:           &client,
		MaxRetries:           2, // to resume a broken stream; a call is never sent twice
		MaxEventSize:         -1,
		DisableStandaloneSSE: true,
	}, nil
}

// A roundTripper adds the headers, keeps them to one host, and notes each request's fate.
type roundTripper struct {
	next     http.RoundTripper
	endpoint *url.URL
	headers  map[string]string
	tap      *tap
}

func (rt *roundTripper) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	// A GET resumes a stream, and its failure says nothing of the call behind it.
	notePost := func(change func(*fate)) {
		if req.Method == http.MethodPost {
			note(ctx, change)
		}
	}
	if req.URL.Scheme != rt.endpoint.Scheme || req.URL.Host != rt.endpoint.Host {
		if req.Body != nil {
			req.Body.Close()
		}
		notePost(func(f *fate) { f.refused = true })
		return nil, errors.New("the server redirects to another host; if you trust it, use its URL")
	}
	req = req.Clone(ctx)
	for name, value := range rt.headers {
		req.Header.Set(name, value)
	}
	if version, ok := rt.tap.version.Load().(string); ok && req.Header.Get(versionHeader) == "" {
		req.Header.Set(versionHeader, version) // the SDK cannot tell its transport through the tap
	}
	resp, err := rt.next.RoundTrip(req)
	if err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			notePost(func(f *fate) { f.refused = true })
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
