package openapitool

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tenon/tenon"
)

// places hold the parameters of one request, as they will be sent.
type places struct {
	header         http.Header
	slots          map[string]string
	query, cookies []string
}

func (e *endpoint) request(ctx context.Context, args *object) (*http.Request, error) {
	to := &places{header: http.Header{"Accept": {e.accept}, "User-Agent": {"tenon"}}, slots: map[string]string{}}
	for _, p := range e.parameters {
		v := e.valueOf(ctx, p, args)
		if v == nil && p.in != "path" {
			continue
		}
		if err := e.place(to, p, v); err != nil {
			return nil, err
		}
	}
	target, err := e.address(to.slots, to.query)
	if err != nil {
		return nil, err
	}
	content, contentType, err := e.encodeBody(args)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, e.method, target.String(), strings.NewReader(content))
	if err != nil {
		return nil, cause(err)
	}
	req.Header = to.header
	e.authorize(req)
	if contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	if len(to.cookies) > 0 {
		req.Header.Set("Cookie", join("; ", append([]string{req.Header.Get("Cookie")}, to.cookies...)...))
	}
	return req, nil
}

func (e *endpoint) valueOf(ctx context.Context, p *parameter, args *object) any {
	switch {
	case p.key != "":
		return args.Get(p.key)
	case p.fixed != nil:
		return p.fixed
	case p.token:
		return e.tokenValue(p.name)
	}
	return tenon.ScopeFrom(ctx).Key // what is left is an idempotency key
}

func (e *endpoint) place(to *places, p *parameter, v any) (err error) {
	switch p.in {
	case "path":
		to.slots[p.name], err = p.inPath(v)
		return err
	case "header":
		text := p.join(v, verbatim)
		if !httpguts.ValidHeaderFieldValue(text) {
			return fmt.Errorf("%s goes in a header, and cannot hold a line break or another control character", p.name)
		}
		to.header.Set(p.name, text)
		return nil
	case "querystring":
		query, err := e.wholeQuery(p, v)
		to.query = append(to.query, query)
		return err
	}
	for _, pair := range p.pairs(v) {
		if err := e.checkKey(p, pair.name); err != nil {
			return err
		}
		if p.in == "query" {
			to.query = append(to.query, pair.encoded())
			continue
		}
		cookie, err := p.inCookie(pair)
		if err != nil {
			return err
		}
		to.cookies = append(to.cookies, cookie)
	}
	return nil
}

// checkKey keeps a free-form object from setting another parameter, or a credential.
func (e *endpoint) checkKey(p *parameter, key string) error {
	name, _, _ := strings.Cut(key, "[")
	isOwn := p.whole == nil && (name == p.name || key == p.name)
	if !isOwn && containsFold(e.reserved, name) {
		return fmt.Errorf("%s cannot have the key %q", p.name, key)
	}
	return nil
}

// wholeQuery writes a parameter that is all of the query.
func (e *endpoint) wholeQuery(p *parameter, v any) (string, error) {
	if p.whole == nil {
		return escape(format(v)), nil
	}
	text, _, err := p.whole.encode(v)
	if err != nil || p.whole.kind != formBody {
		return escape(text), err
	}
	text = escapeExcept(text, allowedReserved["query"]+"&=+")
	pairs, _ := url.ParseQuery(strings.ReplaceAll(text, ";", "&")) // as the laxest server would read it
	for key := range pairs {
		if err := e.checkKey(p, key); err != nil {
			return "", err
		}
	}
	return text, nil
}
