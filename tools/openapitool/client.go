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

	"golang.org/x/net/http/httpguts"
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
	c := &client{opts: *cmp.Or(opts, &Options{}), header: http.Header{}, query: url.Values{}}
	c.http = new(*cmp.Or(c.opts.Client, &http.Client{}))
	c.http.CheckRedirect = checkRedirect
	if c.opts.MaxResponse = cmp.Or(c.opts.MaxResponse, 8<<20); c.opts.MaxResponse < 0 {
		return nil, errors.New("the limit on responses is negative")
	}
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
	// A secret that was read from a file often ends in a newline.
	for name, value := range c.opts.Headers {
		c.header.Add(name, strings.TrimSpace(value))
	}
	if token := strings.TrimSpace(c.opts.Token); token != "" {
		c.header.Add("Authorization", "Bearer "+strings.TrimPrefix(token, "Bearer "))
	}
	if c.opts.Username != "" || c.opts.Password != "" {
		c.header.Add("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.opts.Username+":"+c.opts.Password)))
	}
	for _, name := range slices.Sorted(maps.Keys(c.header)) {
		switch values := c.header[name]; {
		case len(values) > 1:
			return nil, fmt.Errorf("the %s header is given twice: keep one of the token, the password and the headers that set it", name)
		case !httpguts.ValidHeaderFieldName(name):
			return nil, errors.New("a header's name has a space, a colon or another character that HTTP forbids")
		case !httpguts.ValidHeaderFieldValue(values[0]):
			return nil, fmt.Errorf("the %s header has a line break or another control character", name)
		}
	}
	c.findSecrets()
	return c, nil
}

func (c *client) hasCredentials() bool { return len(c.header)+len(c.query) > 0 || c.opts.Client != nil }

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
