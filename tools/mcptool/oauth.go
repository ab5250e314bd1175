package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/tenon/tenon/tools/internal/credentials"
)

// Login has a person log in to the server at url within ten minutes, even if one has before.
// It needs the Browser and the File of [Options.OAuth]. A client with the same File then
// needs no Browser. If the server asks for no token and names no one who gives one, Login
// does nothing.
func Login(ctx context.Context, url string, opts *Options) error {
	if opts == nil || opts.OAuth == nil {
		return errors.New("mcptool: a login needs Options.OAuth")
	}
	e, err := newEndpoint(url, opts)
	if err != nil {
		return fmt.Errorf("mcptool: %w", err)
	}
	resp, err := e.knock(ctx)
	if err != nil {
		return fmt.Errorf("mcptool: connecting to the server: %w", withoutPaths(err))
	}
	var refusal http.Header
	if resp.StatusCode == http.StatusUnauthorized {
		refusal = resp.Header
	}
	err = e.tokens.Login(ctx, refusal)
	isServing := resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusBadRequest // it may want a session first
	switch {
	case err == nil, errors.Is(err, errNoIssuer) && isServing:
		return nil
	case errors.Is(err, errNoIssuer):
		return fmt.Errorf("mcptool: the server answered %s: check its URL", resp.Status)
	}
	return fmt.Errorf("mcptool: %w", err)
}

// knock returns the server's answer to a request that has no token. Its body is closed.
func (e endpoint) knock(ctx context.Context) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStream}}
	e.tokens = nil
	resp, err := e.clientFor(new(tap), nil).Do(req)
	if err != nil {
		return nil, err
	}
	resp.Body.Close()
	return resp, nil
}

// A tokenError says why a request could not be authorized.
type tokenError struct{ error }

func (e *tokenError) Unwrap() error { return e.error }

// send adds OAuth's token to req, if it needs one. A request that is refused for its token
// has had no effect, so it is sent again with a new one: once for a token that is no
// good, and once for one that lacks a scope.
func (rt *roundTripper) send(req *http.Request) (*http.Response, error) {
	if rt.tokens == nil || req.Header.Get("Authorization") != "" {
		return rt.next.RoundTrip(req)
	}
	if req.Body != nil {
		defer req.Body.Close() // each try has its own
	}
	ctx := req.Context()
	if req.Method != http.MethodPost {
		ctx = credentials.Unattended(ctx)
	}
	var denied error
	note(ctx, func(f *fate) { denied = f.denied })
	if denied != nil && req.Method == http.MethodPost {
		return nil, denied // the SDK is trying its other handshake, and the person would be asked twice
	}
	token, err := rt.tokens.Token(ctx)
	if err != nil {
		return nil, &tokenError{err}
	}
	for tried := map[int]bool{}; ; {
		resp, err := rt.sendAs(req, token)
		if err != nil {
			return nil, err
		}
		refusal := refusalOf(resp, token)
		if refusal == nil || tried[resp.StatusCode] {
			return resp, nil
		}
		tried[resp.StatusCode] = true
		token, err = rt.tokens.Replace(ctx, *refusal)
		if err == nil && token == refusal.Token {
			return resp, nil
		}
		resp.Body.Close()
		if err != nil {
			return nil, &tokenError{fmt.Errorf("the server answered %s: %w", resp.Status, err)}
		}
	}
}

func (rt *roundTripper) sendAs(req *http.Request, token string) (_ *http.Response, err error) {
	req = req.Clone(req.Context())
	if token != "" {
		req.Header.Set("Authorization", credentials.Bearer(token))
	}
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return rt.next.RoundTrip(req)
}

// refusalOf returns nil unless another token could change the answer.
func refusalOf(resp *http.Response, token string) *credentials.Refusal {
	refusal := &credentials.Refusal{Token: token, Header: resp.Header}
	if resp.StatusCode == http.StatusUnauthorized {
		return refusal
	}
	refusal.Scopes = strings.Fields(challenge(resp.Header, "scope"))
	lacksScope := challenge(resp.Header, "error") == "insufficient_scope" && len(refusal.Scopes) > 0
	if resp.StatusCode == http.StatusForbidden && lacksScope {
		return refusal
	}
	return nil
}

// challenge returns a parameter of a refusal's demand for a bearer token.
func challenge(refusal http.Header, name string) (value string) {
	challenges, _ := oauthex.ParseWWWAuthenticate(refusal.Values("WWW-Authenticate")) // a garbled one says nothing
	for _, c := range challenges {
		if c.Scheme == "bearer" {
			value = cmp.Or(value, c.Params[name])
		}
	}
	return value
}
