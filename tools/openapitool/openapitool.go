// Package openapitool turns the operations of an HTTP API into tools, from its
// OpenAPI 3 or Swagger 2 document.
//
//	api, err := openapitool.Load(ctx, "api.yaml", &openapitool.Options{Token: token, Tags: []string{"issue"}})
//	...
//	agent, err := tenon.New(tenon.Config{Tools: api.Tools()})
//
// A tool takes the operation's parameters by name, and its request body under
// "body". Only reads are imported unless [Options.Write] is set. A write that was
// sent and got no answer reports [tenon.ErrOutcomeUnknown].
//
// The model never sees a credential and cannot choose where one goes: no argument
// can change the host or climb the path, and no redirect to another host is followed.
package openapitool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/oauth"
)

// Options say which operations to import and how to call them. A nil pointer gives
// every read, sent without credentials to the document's first server.
type Options struct {
	// BaseURL takes the place of the document's servers, as in
	// "https://git.example.com/api/v1". If it is a bare host and the document's
	// server is a bare path, the two are joined.
	BaseURL string

	// Variables fill in the document's server URL, in place of their defaults.
	Variables map[string]string

	// Include and Tags choose operations; if both are empty, all are chosen.
	// Methods and Exclude then narrow the choice. An operation is named by its id, its
	// tool's name or its route ("GET /pets/{id}"), in any case, and * stands for any
	// text. An entry that matches nothing is an error.
	Include []string
	Exclude []string
	Tags    []string
	Methods []string

	// Write allows methods other than GET, HEAD, OPTIONS, QUERY and WebDAV's reads.
	Write bool

	// Reads names operations that change nothing despite their method, such as a
	// search by POST.
	Reads []string

	// Prefix goes before each tool's name, as "gitea_" does in gitea_issueGetIssue.
	Prefix string

	// Fixed gives parameters a value and hides them from the model, for instance to
	// hold it to one repository. It has no effect on operations that lack them.
	Fixed map[string]string

	// These credentials go with every request, and are struck from every result.
	Token              string // sent as "Authorization: Bearer ..."
	Username, Password string // basic authentication
	Headers            map[string]string
	Query              map[string]string

	// OAuth gets and renews a bearer token, which is struck from results too.
	OAuth *oauth.Config

	// HeadersFor gives each call the credentials of its conversation, which it finds with
	// [tenon.ScopeFrom]. They replace headers of the same name, and are struck from the
	// result. If it fails or gives none, nothing is sent, and the model is told why.
	HeadersFor func(ctx context.Context) (map[string]string, error)

	// HTTPClient sends the requests, and may add credentials of its own; those cannot
	// be struck from results. Its CheckRedirect is replaced.
	HTTPClient *http.Client

	// MaxResponse is how many bytes of a response are read. The default is 8 MB.
	// The agent's own limit on results applies after it.
	MaxResponse int
}

// An API is what was imported from a document.
type API struct {
	tools             []*tenon.Tool
	skipped, warnings []error
}

// Tools returns a tool for each chosen operation, in the document's order.
func (a *API) Tools() []*tenon.Tool { return slices.Clone(a.tools) }

// Skipped returns an error for each operation that was chosen and could not be imported.
func (a *API) Skipped() []error { return slices.Clone(a.skipped) }

// Warnings returns what will make calls fail, such as that the document names no
// server, and what the document says that the tools could not keep. The tools can
// still be listed, linted and evaluated.
func (a *API) Warnings() []error { return slices.Clone(a.warnings) }

// Load imports the document in a file, or at an http or https URL. It may be JSON or
// YAML, and may refer to other files in or below its folder, or on its host.
func Load(ctx context.Context, source string, opts *Options) (*API, error) {
	c, err := newClient(opts)
	if err != nil {
		return nil, fmt.Errorf("openapitool: %w", err)
	}
	doc, err := c.open(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("openapitool: %w", err)
	}
	return c.build(doc)
}

// Parse is like [Load] for a document in memory, which cannot refer to other files.
func Parse(data []byte, opts *Options) (*API, error) {
	c, err := newClient(opts)
	if err != nil {
		return nil, fmt.Errorf("openapitool: %w", err)
	}
	doc, err := newDocument(data, &url.URL{Scheme: "file", Path: "/"}, func(*url.URL) ([]byte, error) {
		return nil, errors.New("a document in memory cannot refer to other files: use Load")
	})
	if err != nil {
		return nil, fmt.Errorf("openapitool: %w", err)
	}
	return c.build(doc)
}

const maxDefinitions = 8 << 20 // bytes, over all the tools

func (c *client) build(doc *document) (*API, error) {
	all, skipped := doc.operations(c.opts.Prefix)
	chosen, err := choose(all, &c.opts)
	if err = cmp.Or(err, doc.checkVariables(c.opts.Variables, all)); err != nil {
		return nil, fmt.Errorf("openapitool: %w", err)
	}
	api := &API{skipped: skipped}
	unused, size := maps.Clone(c.opts.Fixed), 0
	var lost losses
	for _, op := range chosen {
		e, tool, err := c.newEndpoint(doc, op)
		if err != nil {
			api.skipped = append(api.skipped, fmt.Errorf("%v: %w", op, err))
			continue
		}
		if size += len(tool.Info().Sent); size > maxDefinitions {
			return nil, fmt.Errorf("openapitool: the definitions of the %d chosen operations pass %d MB, which no model can read: choose fewer, by tag for instance", len(chosen), maxDefinitions>>20)
		}
		api.tools = append(api.tools, tool)
		lost.add(op.name, e.losses)
		for _, p := range e.parameters {
			if name, ok := c.fixedName(p); ok {
				delete(unused, name)
			}
		}
		if e.noServer != nil && !slices.ContainsFunc(api.warnings, func(w error) bool { return w.Error() == e.noServer.Error() }) {
			api.warnings = append(api.warnings, e.noServer)
		}
	}
	api.warnings = append(api.warnings, lost.warnings()...)
	switch {
	case len(api.tools) > 0 && len(unused) > 0:
		return nil, fmt.Errorf("openapitool: no chosen operation has the fixed parameter %q", slices.Sorted(maps.Keys(unused))[0])
	case len(api.tools) > 0:
		return api, nil
	case len(api.skipped) > 0:
		return nil, fmt.Errorf("openapitool: no operation could be imported: %w", api.skipped[0])
	}
	return nil, errors.New("openapitool: the document has no operations")
}
