package openapitool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/tools/internal/credentials"
	"github.com/tenon/tenon/tools/internal/webtext"
)

const (
	maxDocument = 64 << 20 // by [weight], over all its files
	markWeight  = 32       // of a line, a comma or a bracket
	valueWeight = 16       // of a value in YAML, where a line such as "- a: b" has two
	maxFiles    = 10_000
	maxHops     = 50 // from one $ref straight to another
)

var errTooLarge = errors.New("the document is past 64 MB, 10,000 files, or 2 million lines, commas and brackets: cut it down to the operations that you need")

// weight is a file's size, or more if it is dense, since a parsed value takes far more
// memory than the two bytes that can spell it.
func weight(data []byte) int {
	marks := 0
	for _, mark := range []string{"\n", "\r", ",", "[", "{"} {
		marks += bytes.Count(data, []byte(mark))
	}
	return max(len(data), markWeight*(marks-bytes.Count(data, []byte("\r\n"))))
}

// A document is an OpenAPI document and the files that it refers to.
type document struct {
	root    *object
	version string
	swagger bool // version 2
	read    func(*url.URL) ([]byte, error)
	files   map[string]file
	size    int

	// These hold what was worked out for one operation, and others will need too.
	schemas    map[*object]*schema
	families   map[*object]*family
	children   map[*object][]*object // references to the named schemas that build on each
	tokenNames map[string]bool
}

type file struct {
	root any
	err  error
}

func newDocument(data []byte, at *url.URL, read func(*url.URL) ([]byte, error)) (*document, error) {
	size := weight(data)
	if size > maxDocument {
		return nil, errTooLarge
	}
	if strings.HasPrefix(strings.TrimSpace(string(data[:min(len(data), 100)])), "<") {
		return nil, errors.New("this is a web page: name the JSON or YAML document that it shows, such as /openapi.json")
	}
	v, err := decodeFile(data, at, &size)
	if err != nil {
		return nil, err
	}
	root := as[*object](v)
	version := cmp.Or(root.Scalar("openapi"), root.Scalar("swagger"))
	switch major, _, _ := strings.Cut(version, "."); major {
	case "2", "3":
		return &document{
			root: root, version: version, swagger: major == "2", read: read, size: size,
			files: map[string]file{at.String(): {root: root}}, schemas: map[*object]*schema{}, families: map[*object]*family{},
			tokenNames: map[string]bool{},
		}, nil
	case "":
		return nil, errors.New(`this is not an OpenAPI document: it has no "openapi" or "swagger" key at the top`)
	}
	return nil, fmt.Errorf("the document has version %q: convert it to OpenAPI 3 or Swagger 2", version)
}

// open reads the document in a file or at a URL.
func (c *client) open(ctx context.Context, source string) (*document, error) {
	if !strings.Contains(source, "://") {
		return openFile(source)
	}
	at, err := parseURL(source)
	if err != nil {
		return nil, fmt.Errorf("the document's address %w", err)
	}
	read := func(u *url.URL) ([]byte, error) {
		if !credentials.SameOrigin(u, at) {
			return nil, errors.New("it is not on the document's host: bundle the document into one file")
		}
		return c.downloadAuthorized(ctx, u)
	}
	data, err := read(at)
	if err != nil {
		return nil, fmt.Errorf("%s://%s%s: %w", at.Scheme, at.Host, at.Path, err)
	}
	doc, err := newDocument(data, at, read)
	if err != nil {
		return nil, fmt.Errorf("%s://%s%s: %w", at.Scheme, at.Host, at.Path, err)
	}
	return doc, nil
}

func openFile(name string) (*document, error) {
	data, err := readAll(os.Open(name))
	if err != nil {
		return nil, err
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	at := &url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(abs))}
	doc, err := newDocument(data, at, func(u *url.URL) ([]byte, error) {
		rest, inside := strings.CutPrefix(u.Path, strings.TrimSuffix(at.Path, path.Base(at.Path)))
		if !inside || !credentials.SameOrigin(u, at) {
			return nil, errors.New("it is outside the document's folder: bundle the document into one file")
		}
		return readAll(os.OpenInRoot(filepath.Dir(abs), rest))
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return doc, nil
}

// download sends the credentials only if the document is on the host they are meant for.
func (c *client) download(ctx context.Context, u *url.URL) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	sender := &http.Client{CheckRedirect: checkRedirect}
	if c.base != nil && credentials.SameOrigin(u, c.base) {
		sender = c.http
		c.authorize(req)
	}
	resp, err := sender.Do(req)
	if err != nil {
		return nil, errors.New(c.redact(cause(err).Error()))
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, errors.New(c.redact(status(resp)))
	}
	data, err := readAll(resp.Body, nil)
	if err != nil || len(data) > maxDocument { // converted, it might shrink and pass for whole
		return data, err
	}
	return webtext.ToUTF8(data, resp.Header.Get("Content-Type")), nil
}

func readAll(r io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, maxDocument+1))
}

// follow returns what the $ref of o points to.
func (d *document) follow(o *object) (any, error) {
	ref := o.Scalar("$ref")
	name, pointer, _ := strings.Cut(ref, "#")
	at, err := o.Source, error(nil)
	if name != "" {
		if at, err = at.Parse(name); err != nil {
			return nil, fmt.Errorf("$ref %q: %w", ref, cause(err))
		}
	}
	v, err := d.load(at)
	if err != nil {
		return nil, fmt.Errorf("$ref %q: %w", ref, err)
	}
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(as[[]any](v)) {
			v = as[[]any](v)[i]
		} else if v = as[*object](v).Get(token); v == nil {
			return nil, fmt.Errorf("$ref %q points to nothing", ref)
		}
	}
	return v, nil
}

func (d *document) load(at *url.URL) (any, error) {
	f, ok := d.files[at.String()]
	if ok {
		return f.root, f.err
	}
	if d.size > maxDocument || len(d.files) >= maxFiles {
		return nil, errTooLarge
	}
	data, err := d.read(at)
	if d.size += weight(data); d.size > maxDocument {
		err = errTooLarge
	}
	if f.err = err; err == nil {
		f.root, f.err = decodeFile(data, at, &d.size)
	}
	d.files[at.String()] = f
	return f.root, f.err
}

// resolve returns the object that v is or refers to, or nil if it is something else.
func (d *document) resolve(v any) (*object, error) {
	for range maxHops {
		o := as[*object](v)
		if o.Scalar("$ref") == "" {
			return o, nil
		}
		var err error
		if v, err = d.follow(o); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("$ref %q leads only to itself", as[*object](v).Scalar("$ref"))
}

// resolveDescribed is like resolve, but a description beside the $ref replaces its target's.
func (d *document) resolveDescribed(v any) (*object, error) {
	target, err := d.resolve(v)
	if ref := as[*object](v); target != nil && target != ref && ref.HasValue("description") {
		target = with(target, "description", ref.Get("description"))
	}
	return target, err
}
