package credentials

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"
)

// OAuth is the public oauth.Config, which converts to it, and documents the fields.
type OAuth struct {
	ClientID     string
	ClientSecret string
	PrivateKey   string
	KeyID        string
	TokenURL     string
	Scopes       []string
	Params       map[string]string
	RefreshToken string
	AuthURL      string
	RedirectURL  string
	Browser      func(url string) error
	File         string
	HTTPClient   *http.Client
}

// ErrLoginRequired is the public oauth.ErrLoginRequired.
var ErrLoginRequired = errors.New(`a person has to log in, with "tenon login" or from Go`)

// A Server is an authorization server.
type Server struct {
	Issuer    string           `json:"issuer,omitzero"`
	TokenURL  string           `json:"token_url"`
	RevokeURL string           `json:"revoke_url,omitzero"`
	AuthStyle oauth2.AuthStyle `json:"auth_style,omitzero"`
	Resource  string           `json:"resource,omitzero"` // what its tokens are to be good for

	// These matter only until the first token has come.
	AuthURL     string   `json:"-"`
	Scopes      []string `json:"-"` // that the resource asks for
	Offline     bool     `json:"-"` // it has the scope offline_access
	NamesItself bool     `json:"-"` // its redirects must bring its Issuer

	// Register, if not nil, makes Tenon a client of the server.
	Register func(ctx context.Context, redirectURL string, scopes []string) (id, secret string, style oauth2.AuthStyle, err error) `json:"-"`
}

// A Resource is an MCP server, which can say who issues its tokens.
type Resource struct {
	URL string

	// Discover takes the header of the resource's refusal, which is nil if there was none.
	Discover func(ctx context.Context, client *http.Client, refusal http.Header) (*Server, error)
}

// A Source gives the access tokens of one client for one API. It is safe for concurrent use.
type Source struct {
	cfg      OAuth
	resource Resource // zero for an OpenAPI document
	client   *http.Client
	owner    string        // see [grant.For]
	turn     chan struct{} // held while a token is got; a waiter can give up

	mu     sync.Mutex
	grant  grant    // if there is no file
	issued []string // the latest access tokens
}

// NewSource checks cfg. It makes no request.
func NewSource(cfg OAuth, resource Resource) (*Source, error) {
	s := newSource(cfg, resource)
	if err := s.cfg.check(resource.Discover != nil); err != nil {
		return nil, fmt.Errorf("OAuth: %w", err)
	}
	if s.cfg.actsAsItself() {
		s.cfg.File = "" // its tokens can be had again at any time
	}
	return s, nil
}

func newSource(cfg OAuth, resource Resource) *Source {
	for _, text := range []*string{&cfg.ClientID, &cfg.ClientSecret, &cfg.RefreshToken, &cfg.TokenURL, &cfg.AuthURL, &cfg.RedirectURL} {
		*text = strings.TrimSpace(*text) // one that was read from a file often ends in a newline
	}
	cfg.Scopes = strings.Fields(strings.Join(cfg.Scopes, " "))
	cfg.Params = maps.Clone(cfg.Params)
	client := new(*cmp.Or(cfg.HTTPClient, &http.Client{}))
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // it would take the secrets along
	owner := sha256.Sum256(fmt.Appendf(nil, "%q", []string{resource.URL, cfg.TokenURL, cfg.ClientID, cfg.RefreshToken}))
	return &Source{cfg: cfg, resource: resource, client: client, owner: fmt.Sprintf("%x", owner), turn: make(chan struct{}, 1)}
}

// actsAsItself reports whether the tokens are the client's own, and no person's.
func (c *OAuth) actsAsItself() bool {
	forPerson := c.RefreshToken != "" || c.AuthURL != "" || c.RedirectURL != ""
	return !forPerson && (c.ClientSecret != "" || c.PrivateKey != "")
}

// ownParams are those that a flow sets itself.
var ownParams = []string{"client_id", "client_secret", "code_challenge", "code_challenge_method", "grant_type", "redirect_uri", "response_type", "scope", "state"}

func (c *OAuth) check(discovers bool) error {
	isLogin := !c.actsAsItself() && c.RefreshToken == ""
	switch {
	case c.TokenURL == "" && (!discovers || c.AuthURL != "" || c.RefreshToken != ""):
		return errors.New("the token URL is missing")
	case c.ClientID == "" && (c.TokenURL != "" || c.ClientSecret != "" || c.PrivateKey != ""):
		return errors.New("the client id is missing")
	case isLogin && c.TokenURL != "" && c.AuthURL == "":
		return errors.New("nothing can get a token: give a client secret, a refresh token, or an auth URL for a person to log in at")
	case c.ClientSecret != "" && c.PrivateKey != "":
		return errors.New("there is both a client secret and a private key: keep one")
	case c.TokenURL != "" && !IsWebURL(c.TokenURL):
		return errors.New("the token URL must have the form https://host/path")
	case c.AuthURL != "" && !IsWebURL(c.AuthURL):
		return errors.New("the auth URL must have the form https://host/path")
	case c.RedirectURL != "" && !isLoopbackURL(c.RedirectURL):
		return errors.New("the redirect URL must lead to this machine, as http://127.0.0.1:8765/callback does")
	}
	for _, name := range ownParams {
		if _, set := c.Params[name]; set {
			return fmt.Errorf("%s cannot be among the params, as the flow sets it", name)
		}
	}
	if c.PrivateKey != "" {
		_, _, err := parseKey(c.PrivateKey)
		return err
	}
	return nil
}

// IsWebURL reports whether address is an http or https URL with a host.
func IsWebURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// A Refusal is an API's answer to a token that will not do.
type Refusal struct {
	Token  string      // empty if none was sent
	Header http.Header // of the answer
	Scopes []string    // that the request needs, if the token is good and lacks some
}

type unattendedKey struct{}

// Unattended marks work that no person waits for, and that must not open a browser.
func Unattended(ctx context.Context) context.Context {
	return context.WithValue(ctx, unattendedKey{}, true)
}

// Token returns an access token that has not expired. For a [Resource] that has not
// refused a request yet it may return "", since the resource may need none.
func (s *Source) Token(ctx context.Context) (string, error) {
	g, err := s.load()
	if err != nil {
		return "", err
	}
	if g.fresh() {
		return s.issue(g), nil
	}
	mayNeedNone := s.resource.Discover != nil && (s.cfg.TokenURL == "" || s.cfg.AuthURL != "")
	if g.AccessToken == "" && g.RefreshToken == "" && mayNeedNone {
		return "", nil
	}
	return s.Replace(ctx, Refusal{Token: g.AccessToken})
}

// Replace returns a token in place of one that was refused. It returns the same one if no
// other would fare better.
func (s *Source) Replace(ctx context.Context, r Refusal) (string, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	g, err := s.load()
	if err != nil {
		return "", err
	}
	hasNothing := g.AccessToken == "" && g.RefreshToken == "" && len(r.Scopes) == 0
	if hasNothing && !s.cfg.actsAsItself() {
		err = ErrLoginRequired // and no file is made for a lock
	} else {
		g, err = s.update(ctx, func(g grant) (grant, error) { return s.renew(ctx, g, r) })
	}
	if errors.Is(err, ErrLoginRequired) && s.cfg.Browser != nil && ctx.Value(unattendedKey{}) == nil {
		g, err = s.login(ctx, r.Header)
	}
	if err != nil {
		return "", err
	}
	return s.issue(g), nil
}

// renew does all that needs no person. What it returns is to be kept, even with an error.
func (s *Source) renew(ctx context.Context, g grant, r Refusal) (grant, error) {
	lacking := without(r.Scopes, g.Scopes)
	switch {
	case g.fresh() && g.AccessToken != r.Token: // another call or process came first
		return g, nil
	case g.fresh() && len(r.Scopes) > 0 && len(lacking) == 0: // they were asked for, and denied
		return g, nil
	case s.cfg.actsAsItself():
		return s.asItself(ctx, g, r)
	case len(lacking) > 0 && s.cfg.RefreshToken != "":
		return g, fmt.Errorf("the refresh token lacks the scope %.200q", strings.Join(lacking, " "))
	case len(lacking) > 0:
		g.Wanted = union(g.Wanted, r.Scopes)
		return g, fmt.Errorf("the login lacks the scope %.200q: %w", strings.Join(lacking, " "), ErrLoginRequired)
	case g.RefreshToken != "":
		return s.refresh(ctx, g)
	case g.AccessToken != "":
		return g, fmt.Errorf("the login has expired: %w", ErrLoginRequired)
	}
	return g, ErrLoginRequired
}

// server returns the authorization server that is configured, or else asks the resource.
func (s *Source) server(ctx context.Context, refusal http.Header) (*Server, error) {
	if s.cfg.TokenURL != "" {
		return s.configured(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	return s.resource.Discover(ctx, s.cfg.HTTPClient, refusal)
}

func (s *Source) configured() *Server {
	return &Server{TokenURL: s.cfg.TokenURL, AuthURL: s.cfg.AuthURL, Resource: s.resource.URL}
}

// scopes returns those to ask server for. Unless they are configured, a new grant keeps
// what the old one had.
func (s *Source) scopes(server *Server, old grant) []string {
	if len(s.cfg.Scopes) > 0 {
		return union(s.cfg.Scopes, old.Wanted)
	}
	return union(server.Scopes, old.Scopes, old.Wanted)
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(others, item) })
}

// maxIssued is how many access tokens are still struck from results.
const maxIssued = 16

func (s *Source) issue(g grant) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.issued, g.AccessToken) {
		s.issued = append(s.issued, g.AccessToken)
	}
	if len(s.issued) > maxIssued {
		s.issued = s.issued[1:]
	}
	return g.AccessToken
}

// Issued returns the latest access tokens, which an API might repeat. A nil Source has none.
func (s *Source) Issued() []string {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.issued)
}
