package openapitool

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/tools/internal/credentials"
)

// A client holds what all the tools of one API share.
type client struct {
	opts    Options
	base    *url.URL // nil if the document decides
	http    *http.Client
	header  http.Header
	query   url.Values
	secrets []string // the longest first
}

// minSecret is the length below which striking a value would mangle every result.
const minSecret = 4

// notSecret matches the headers and query parameters whose values may stay in a result.
var notSecret = regexp.MustCompile(`(?i)^(accept(-.*)?|content-.*|user-agent|format|.*version)$`)

func newClient(opts *Options) (*client, error) {
	c := &client{opts: *cmp.Or(opts, &Options{}), query: url.Values{}}
	c.http = new(*cmp.Or(c.opts.HTTPClient, &http.Client{}))
	c.http.CheckRedirect = checkRedirect
	if c.opts.MaxResponse = cmp.Or(c.opts.MaxResponse, 8<<20); c.opts.MaxResponse < 0 {
		return nil, errors.New("the limit on responses is negative")
	}
	c.opts.Fixed = maps.Clone(c.opts.Fixed)
	if c.opts.BaseURL != "" {
		var err error
		if c.base, err = parseURL(c.opts.BaseURL); err != nil {
			return nil, fmt.Errorf("the base URL %w", err)
		}
		c.query, c.base.RawQuery = c.base.Query(), ""
	}
	for name, value := range c.opts.Query {
		c.query.Set(name, value)
	}
	var err error
	if c.header, err = credentials.Header(c.opts.Headers, credentials.Bearer(c.opts.Token), credentials.Basic(c.opts.Username, c.opts.Password)); err != nil {
		return nil, err
	}
	c.findSecrets()
	return c, nil
}

func (c *client) hasCredentials() bool {
	return len(c.header)+len(c.query) > 0 || c.opts.HTTPClient != nil
}

// findSecrets lists the forms in which a server might repeat a credential.
func (c *client) findSecrets() {
	var found []string
	for _, group := range []map[string][]string{c.header, c.query} {
		for name, values := range group {
			if !notSecret.MatchString(name) {
				found = append(found, values...)
			}
		}
	}
	scheme, token, _ := strings.Cut(c.header.Get("Authorization"), " ")
	found = append(found, token)
	if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
		user, password, _ := strings.Cut(string(pair), ":")
		found = append(found, cmp.Or(password, user)) // some APIs take a key as the username
	}
	for _, cookie := range (&http.Request{Header: c.header}).Cookies() {
		found = append(found, cookie.Value)
	}
	for _, s := range found {
		if len(s) >= minSecret {
			quoted := strings.Trim(encode(s), `"`)
			c.secrets = append(c.secrets, s, url.QueryEscape(s), escape(s), quoted, strings.ReplaceAll(quoted, "/", `\/`))
		}
	}
	slices.SortFunc(c.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	c.secrets = slices.Compact(c.secrets)
}

func (c *client) redact(s string) string {
	for _, secret := range c.secrets {
		s = strings.ReplaceAll(s, secret, "[redacted]")
	}
	return s
}

// trimSecret drops the start of a credential from the end of a text that was cut.
func (c *client) trimSecret(s string) string {
	end := len(s)
	for _, secret := range c.secrets {
		for n := 1; n < len(secret); n++ {
			if strings.HasSuffix(s, secret[:n]) {
				end = min(end, len(s)-n)
			}
		}
	}
	return s[:end]
}

func (c *client) authorize(req *http.Request) {
	maps.Copy(req.Header, c.header.Clone())
	req.URL.RawQuery = join("&", req.URL.RawQuery, c.query.Encode())
}

// checkRedirect stays on the host, since a transport may add credentials to any
// request. It also keeps the method: a POST that became a GET would look like a success.
func checkRedirect(req *http.Request, via []*http.Request) error {
	if !sameOrigin(req.URL, via[0].URL) || req.Method != via[0].Method || len(via) >= 10 {
		return http.ErrUseLastResponse
	}
	return nil
}

// cause leaves out the URL of a failed request, whose query may hold a credential.
func cause(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
