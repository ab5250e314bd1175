package openapitool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/internal/credentials"
)

// prepareCredentials checks the options whose credentials can change from call to call.
func (c *client) prepareCredentials() (err error) {
	switch {
	case c.opts.HeadersFor != nil && c.http.Jar != nil:
		return credentials.ErrSharedCookies
	case c.opts.OAuth == nil:
		return nil
	case c.header.Get("Authorization") != "":
		return credentials.ErrTwoTokens
	}
	c.tokens, err = credentials.NewSource(credentials.OAuth(*c.opts.OAuth), credentials.Resource{})
	return err
}

// callAuthorized is a tool's handler. It makes the call with its own credentials.
func (e *endpoint) callAuthorized(ctx context.Context, input json.RawMessage) (out tenon.Output, err error) {
	if e.noServer != nil || e.tokens == nil && e.opts.HeadersFor == nil {
		return e.call(ctx, input)
	}
	own := e.client
	if e.opts.HeadersFor != nil {
		header, err := credentials.OfCall(ctx, e.opts.HeadersFor)
		if err != nil {
			return tenon.Output{}, errors.New("nothing was sent: " + err.Error()) // a timeout inside would read as an unknown outcome
		}
		own = own.with(header)
	}
	err = own.withToken(ctx, func(c *client) error {
		authorized := *e
		authorized.client = c
		out, err = authorized.call(ctx, input)
		return err
	})
	return out, err
}

// downloadAuthorized reads a document on the API's own host with OAuth's token. If that
// fails it tries without, since most are public and can be read before a login.
func (c *client) downloadAuthorized(ctx context.Context, u *url.URL) (data []byte, err error) {
	if c.tokens == nil || c.base == nil || !credentials.SameOrigin(u, c.base) {
		return c.download(ctx, u)
	}
	err = c.withToken(ctx, func(c *client) (err error) {
		data, err = c.download(ctx, u)
		return err
	})
	if err == nil {
		return data, nil
	}
	if data, unauthorized := c.download(ctx, u); unauthorized == nil {
		return data, nil
	}
	return nil, err
}

// with returns a copy of c that also sends header, and strikes it from results.
func (c *client) with(header http.Header) *client {
	own := *c
	own.header = c.header.Clone()
	maps.Copy(own.header, header)
	own.secrets = c.secrets.With(append(credentials.Find(header, nil), c.tokens.Issued()...)...)
	return &own
}

// withToken gives send a client that has OAuth's token, if it needs one. A request that
// gets HTTP 401 has had no effect, so it is sent once more with a new token.
func (c *client) withToken(ctx context.Context, send func(*client) error) error {
	if c.tokens == nil || c.header.Get("Authorization") != "" {
		return send(c)
	}
	token, err := c.tokens.Token(ctx)
	if err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}
	refused, err := c.sendAs(token, send)
	if !refused {
		return err
	}
	if token, err = c.tokens.Replace(ctx, credentials.Refusal{Token: token}); err != nil {
		return fmt.Errorf("HTTP 401 Unauthorized: %w", err)
	}
	_, err = c.sendAs(token, send)
	return err
}

func (c *client) sendAs(token string, send func(*client) error) (refused bool, err error) {
	own := c.with(http.Header{"Authorization": {credentials.Bearer(token)}})
	watch := &statusWatch{next: cmp.Or(c.http.Transport, http.DefaultTransport)}
	own.http = new(*c.http)
	own.http.Transport = watch
	err = send(own)
	return watch.first == http.StatusUnauthorized, err
}

// A statusWatch notes the status of the first response. One after a redirect would not
// show that the request had no effect.
type statusWatch struct {
	next  http.RoundTripper
	first int
}

func (w *statusWatch) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := w.next.RoundTrip(req)
	if err == nil && w.first == 0 {
		w.first = resp.StatusCode
	}
	return resp, err
}
