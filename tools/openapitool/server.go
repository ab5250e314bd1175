package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tenon/tenon/tools/internal/credentials"
)

// server returns the URL that an operation's path is added to.
func (c *client) server(doc *document, op *operation) (*url.URL, error) {
	named, err := doc.server(op, c.opts.Variables)
	source := doc.root.Source
	switch {
	case c.base != nil && err == nil && named.Host == "" && strings.Trim(c.base.Path, "/") == "":
		return c.base.JoinPath(named.EscapedPath()), nil
	case c.base != nil:
		return c.base, nil
	case err != nil:
		return nil, err
	case source.Scheme != "file":
		// Whoever serves the document could otherwise change where the credentials go.
		named = source.ResolveReference(named)
		if c.hasCredentials() && !credentials.SameOrigin(named, source) {
			return nil, fmt.Errorf("the document comes from %s and would send the credentials to %s://%s: set the base URL to confirm that", source.Host, named.Scheme, named.Host)
		}
	case named.Host == "":
		return nil, errors.New("the document does not say on which host the API is: set the base URL")
	}
	named.Scheme = cmp.Or(named.Scheme, "https")
	if named, err = parseURL(named.String()); err != nil {
		return nil, fmt.Errorf("set the base URL, as the document's server %w", err)
	}
	return named, nil
}

// server returns the first server that the document gives an operation. It may be relative.
func (d *document) server(op *operation, variables map[string]string) (u *url.URL, err error) {
	if d.swagger {
		u = &url.URL{Host: strings.TrimSuffix(d.root.Scalar("host"), "/"), Path: "/" + strings.TrimPrefix(d.root.Scalar("basePath"), "/")}
		schemes := op.inherit(d, "schemes")
		if u.Host != "" && len(schemes) > 0 {
			u.Scheme = schemes[max(slices.Index(schemes, "https"), 0)]
		}
		if placeholder.MatchString(u.Host + u.Path) {
			return nil, fmt.Errorf("the document's server %q is a template: set the base URL", u.Host+u.Path)
		}
		return u, nil
	}
	server := d.firstServer(op)
	address := placeholder.ReplaceAllStringFunc(strings.TrimSpace(server.Scalar("url")), func(slot string) string {
		name := strings.Trim(slot, "{}")
		if value, ok := variables[name]; ok {
			return value
		}
		variable := server.Child("variables").Child(name)
		if !variable.HasValue("default") {
			err = fmt.Errorf("the server variable %q has no default: give it a value, or set the base URL", name)
		}
		return variable.Scalar("default")
	})
	if err != nil {
		return nil, err
	}
	if u, err = url.Parse(cmp.Or(address, "/")); err != nil || u.Opaque != "" {
		return nil, fmt.Errorf("the document's server %q is not a URL: set the base URL", server.Scalar("url"))
	}
	return u, nil
}

func (d *document) firstServer(op *operation) *object {
	for _, level := range []*object{op.object, op.item, d.root} {
		if servers := level.List("servers"); len(servers) > 0 {
			return as[*object](servers[0])
		}
	}
	return nil
}

// checkVariables catches a mistyped name, which would send requests to the default server.
func (d *document) checkVariables(variables map[string]string, ops []*operation) error {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if !slices.ContainsFunc(ops, func(op *operation) bool { return strings.Contains(d.firstServer(op).Scalar("url"), "{"+name+"}") }) {
			return fmt.Errorf("the document's first server has no variable %q", name)
		}
	}
	return nil
}

// inherit returns a Swagger 2 list that an operation can override.
func (op *operation) inherit(d *document, name string) []string {
	if own := texts(op.object, name); len(own) > 0 {
		return own
	}
	return texts(d.root, name)
}

// parseURL never quotes the address, which may hold a secret.
func parseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("must have the form https://host/path")
	case u.User != nil:
		return nil, errors.New("must not hold a username or password: give them as options")
	}
	u.Fragment = ""
	return u, nil
}
