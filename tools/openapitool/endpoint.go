package openapitool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/jsontree"
)

// An endpoint is all that is needed to call an operation. It keeps nothing of the document.
type endpoint struct {
	*client
	method, path string
	reads        bool
	server       *url.URL
	noServer     error
	accept       string
	wanted       string // a sentence on the credentials that the document names
	parameters   []*parameter
	body         *body
	reserved     []string // names in the query that a free-form object must not set
}

const bodyKey = "body"

func (c *client) newEndpoint(doc *document, op *operation) (*endpoint, *tenon.Tool, error) {
	e := &endpoint{client: c, method: op.method, reads: op.reads, accept: doc.accept(op), wanted: doc.wantedKey()}
	e.path, _, _ = strings.Cut("/"+strings.TrimPrefix(op.path, "/"), "#") // a fragment only tells two operations apart
	e.server, e.noServer = c.server(doc, op)
	declared, err := doc.parameters(op, e.path)
	if err != nil {
		return nil, nil, err
	}
	bodyField, err := e.addBody(doc, op, declared)
	if err != nil {
		return nil, nil, err
	}
	fields := e.addParameters(doc, declared)
	if e.body != nil {
		fields = append(fields, bodyField)
	}
	input, err := doc.inputSchema(fields)
	if err != nil {
		return nil, nil, err
	}
	opts := []tenon.Option{tenon.Imported()}
	if e.reads {
		opts = append(opts, tenon.ReadOnly())
	}
	tool := tenon.Raw(tenon.Definition{Name: op.name, Description: op.describe(), InputSchema: input}, e.callAuthorized, opts...)
	return e, tool, tool.Info().Err
}

// A field is a key of a tool's input.
type field struct {
	key, description string
	schema           *schema
	required         bool
	fallback         any // filled in if the model leaves the key out
}

func (d *document) inputSchema(fields []field) (json.RawMessage, error) {
	var roots []*schema
	for _, f := range fields {
		roots = append(roots, f.schema)
	}
	b, err := d.newBundle(roots)
	if err != nil {
		return nil, err
	}
	properties := &object{}
	var required []any
	for _, f := range fields {
		property := b.use(f.schema, 0)
		if own := property.Scalar("description"); !strings.Contains(own, f.description) {
			property.Set("description", join(" ", f.description, own))
		}
		if f.fallback != nil {
			property.Set("default", coerce(f.fallback, []any{property.Scalar("type")}))
		}
		properties.Set(f.key, property)
		if f.required {
			required = append(required, f.key)
		}
	}
	root := jsontree.New("type", "object", "properties", properties)
	if len(required) > 0 {
		root.Set("required", required)
	}
	root.Set("additionalProperties", false)
	if b.defs.Len() > 0 {
		root.Set("$defs", b.defs)
	}
	return jsontree.Encode(root), nil
}

func (e *endpoint) call(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
	if e.noServer != nil {
		return tenon.Output{}, fmt.Errorf("this tool is not set up: %w", e.noServer)
	}
	args, err := jsontree.ParseLenient(input, nil)
	if err != nil {
		return tenon.Output{}, err
	}
	req, err := e.request(ctx, as[*object](args))
	if err != nil {
		return tenon.Output{}, fmt.Errorf("nothing was sent: %w", err)
	}
	return e.send(req)
}

func (e *endpoint) request(ctx context.Context, args *object) (*http.Request, error) {
	path, fixedQuery, _ := strings.Cut(e.path, "?")
	header := http.Header{"Accept": {e.accept}, "User-Agent": {"tenon"}}
	slots := map[string]string{}
	var query, cookies []string
	for _, p := range e.parameters {
		v := p.fixed
		if p.key != "" {
			v = args.Get(p.key)
		} else if v == nil && p.idempotencyKey() {
			v = tenon.ScopeFrom(ctx).Key
		}
		if v == nil && p.in != "path" {
			continue
		}
		switch p.in {
		case "path":
			text, err := p.inPath(v)
			if err != nil {
				return nil, err
			}
			slots[p.name] = text
		case "header":
			text := p.join(v, verbatim)
			if !httpguts.ValidHeaderFieldValue(text) {
				return nil, fmt.Errorf("%s goes in a header, and cannot hold a line break or another control character", p.name)
			}
			header.Set(p.name, text)
		case "query", "cookie":
			for _, pair := range p.pairs(v) {
				if name, _, _ := strings.Cut(pair.name, "["); name != p.name && pair.name != p.name && containsFold(e.reserved, name) {
					return nil, fmt.Errorf("%s cannot have the key %q", p.name, pair.name)
				}
				if p.in == "query" {
					query = append(query, pair.encoded())
				} else {
					cookies = append(cookies, pair.encoded())
				}
			}
		}
	}
	fill := func(s string) string {
		return placeholder.ReplaceAllStringFunc(s, func(slot string) string { return slots[slotName(slot)] })
	}
	target := *e.server
	target.RawPath = strings.TrimSuffix(target.EscapedPath(), "/") + fill(escapeTemplate(path))
	var err error
	if target.Path, err = url.PathUnescape(target.RawPath); err != nil {
		return nil, err
	}
	if climbs(fill(path)) { // two values, or a value and the text beside it
		return nil, errors.New(`the arguments make "." or ".." a part of the path`)
	}
	target.RawQuery = join("&", append([]string{target.RawQuery, fill(fixedQuery)}, query...)...)

	var content, contentType string
	if args.Has(bodyKey) && e.body != nil {
		content, contentType, err = e.body.encode(args.Get(bodyKey))
		if err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, e.method, target.String(), strings.NewReader(content))
	if err != nil {
		return nil, cause(err)
	}
	req.Header = header
	e.authorize(req)
	// The caller may choose the flavour of JSON, but a form cannot go under another type.
	if contentType != "" && (e.body.kind != jsonBody || header.Get("Content-Type") == "") {
		header.Set("Content-Type", contentType)
	}
	if len(cookies) > 0 {
		header.Set("Cookie", join("; ", append([]string{header.Get("Cookie")}, cookies...)...))
	}
	return req, nil
}

// escapeTemplate escapes what a path may not hold, and keeps its slots. If one
// character were left, net/url would respell the whole path and turn %2F back into a slash.
func escapeTemplate(path string) string {
	var b strings.Builder
	slots := placeholder.FindAllString(path, -1)
	for i, text := range placeholder.Split(path, -1) {
		if unescaped, err := url.PathUnescape(text); err == nil {
			b.WriteString((&url.URL{Path: unescaped, RawPath: text}).EscapedPath())
		} else {
			b.WriteString((&url.URL{Path: text}).EscapedPath())
		}
		if i < len(slots) {
			b.WriteString(slots[i])
		}
	}
	return b.String()
}

func containsFold(list []string, s string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, s) })
}
