package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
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
	secrets credentials.Secrets
	tokens  *credentials.Source // nil without OAuth
}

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
	c.secrets = c.secrets.With(credentials.Find(c.header, c.query)...)
	return c, c.prepareCredentials()
}

func (c *client) hasCredentials() bool {
	return len(c.header)+len(c.query) > 0 || c.opts.HTTPClient != nil || c.tokens != nil || c.opts.HeadersFor != nil
}

func (c *client) redact(s string) string { return c.secrets.Redact(s) }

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
	if !credentials.SameOrigin(req.URL, via[0].URL) || req.Method != via[0].Method || len(via) >= 10 {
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
