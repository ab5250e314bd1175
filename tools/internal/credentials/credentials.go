// Package credentials turns an adapter's options into the headers of its requests, gets
// and renews OAuth's tokens, and strikes secrets from what comes back.
package credentials

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Bearer returns the Authorization for a token, or "" if there is none.
func Bearer(token string) string {
	if token = strings.TrimSpace(token); token == "" {
		return ""
	}
	return "Bearer " + strings.TrimPrefix(token, "Bearer ")
}

// Basic is like [Bearer] for a username and a password.
func Basic(username, password string) string {
	if username == "" && password == "" {
		return ""
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(username+":"+password))
}

// Header returns the headers with the one of authorizations that is not empty. Its
// errors quote no value.
func Header(headers map[string]string, authorizations ...string) (http.Header, error) {
	h := http.Header{}
	for name, value := range headers {
		h.Add(name, strings.TrimSpace(value)) // a secret that was read from a file often ends in a newline
	}
	for _, value := range authorizations {
		if value != "" {
			h.Add("Authorization", value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		switch values := h[name]; {
		case !httpguts.ValidHeaderFieldName(name):
			return nil, errors.New("a header's name has a space, a colon or another character that HTTP forbids")
		case len(values) > 1:
			return nil, fmt.Errorf("the %s header is given twice: keep one of the settings that give it", name)
		case !httpguts.ValidHeaderFieldValue(values[0]):
			return nil, fmt.Errorf("the %s header has a line break or another control character", name)
		}
	}
	return h, nil
}

// OfCall returns the headers that headersFor gives the call that ctx belongs to. To have
// none is an error, since the call would otherwise go out with everyone's credentials.
func OfCall(ctx context.Context, headersFor func(context.Context) (map[string]string, error)) (http.Header, error) {
	headers, err := headersFor(ctx)
	if err != nil {
		return nil, err
	}
	h, err := Header(headers)
	if err != nil {
		return nil, err
	}
	for name := range h {
		if h.Get(name) == "" {
			return nil, fmt.Errorf("this conversation has no value for the %s header", name)
		}
	}
	if len(h) == 0 {
		return nil, errors.New("this conversation has no credentials")
	}
	return h, nil
}

// These refuse options that do not go together.
var (
	ErrSharedCookies = errors.New("the HTTP client's cookie jar would carry one user's session to another: leave out the jar, or HeadersFor")
	ErrTwoTokens     = errors.New("OAuth and another setting both give the Authorization header: keep one")
)
