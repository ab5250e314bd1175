package agentfile

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/internal/errtext"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/yamlfile"
	"github.com/tenon/tenon/tools/mcptool"
	"github.com/tenon/tenon/tools/oauth"
)

// A Login is a source of tools that a person can log in to.
type Login struct {
	// Name is the URL of an MCP server or the name of an API's document, without secrets.
	Name string

	cfg     oauth.Config
	server  *mcpSource // nil for an API
	secrets *secrets
}

// Logins returns those of the file at path and of its sub-agents. Two with the same
// [Login.File] are one login under two names. It opens no source.
func Logins(path string) ([]Login, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return newLoader(path, abs, nil).logins(path)
}

// LoginAt returns the one that a file has for "mcp: address" with no other setting.
func LoginAt(address string) (Login, error) {
	l, s := newLoader("", "", nil), &mcpSource{Server: words{address}, OAuth: new(oauthSettings)}
	logins, err := s.logins(l)
	if err != nil {
		return Login{}, err
	}
	if len(logins) == 0 {
		return Login{}, errors.New("a server's URL starts with http:// or https://")
	}
	return logins[0], nil
}

func (l *loader) logins(path string) (all []Login, err error) {
	text, err := textfile.Read(path, yamlfile.MaxFile)
	if err != nil {
		return nil, err
	}
	sources := l.read(text).Tools
	for i := 0; i < len(sources) && len(l.Faults) == 0; i++ {
		s, ok := sources[i].source.(interface {
			logins(*loader) ([]Login, error)
		})
		if !ok {
			continue
		}
		found, err := s.logins(l)
		if err != nil {
			l.blame(&sources[i], err)
		}
		all = append(all, found...)
	}
	if len(l.Faults) > 0 {
		return nil, errors.New(strings.Join(l.report(l.Faults, 20), "\n"))
	}
	return all, nil
}

func (s *agentSource) logins(l *loader) ([]Login, error) {
	child, err := l.child(s.File)
	if err != nil {
		return nil, err
	}
	return child.logins(child.agent.Path)
}

func (s *mcpSource) logins(l *loader) ([]Login, error) {
	if !isURL(s.Server[0]) || s.OAuth != nil && !s.OAuth.needsPerson() {
		return nil, nil
	}
	cfg, err := s.oauthConfig(l)
	if err != nil || cfg == nil {
		return nil, err
	}
	return []Login{{Name: l.publicName(s.Server[0]), cfg: *cfg, server: s, secrets: l.secrets}}, nil
}

func (s *openAPISource) logins(l *loader) ([]Login, error) {
	if s.OAuth == nil || !s.OAuth.needsPerson() {
		return nil, nil
	}
	cfg, err := s.OAuth.config(l, "")
	if err != nil {
		return nil, err
	}
	return []Login{{Name: l.publicName(s.Document), cfg: *cfg, secrets: l.secrets}}, nil
}

// publicName leaves out the parts of an address that can hold a key.
func (l *loader) publicName(address string) string {
	address = l.secrets.mask(address)
	if u, err := url.Parse(address); err == nil && isURL(address) {
		return u.Scheme + "://" + u.Host + u.Path
	}
	return address
}

// File returns where the tokens are kept.
func (g Login) File() string { return g.cfg.File }

// Begin has a person log in at the page that browser is given. It gives none if the
// source turns out to need no login.
func (g Login) Begin(ctx context.Context, browser func(page string) error) error {
	g.cfg.Browser = browser
	if g.server == nil {
		return g.explain(g.cfg.Login(ctx))
	}
	opts := &mcptool.Options{OAuth: &g.cfg, Token: g.server.Token, Headers: stringMap(g.server.Headers)}
	return g.explain(mcptool.Login(ctx, g.server.Server[0], opts))
}

// End deletes the tokens, as [oauth.Config.Logout] does.
func (g Login) End(ctx context.Context) error { return g.explain(g.cfg.Logout(ctx)) }

func (g Login) explain(err error) error {
	return errtext.Edit(err, func(text string) string { return g.secrets.mask(inFileTerms(text)) })
}
