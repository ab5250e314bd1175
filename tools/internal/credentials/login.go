package credentials

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"golang.org/x/oauth2"
)

// LoginTime is how long a person has to log in.
const LoginTime = 10 * time.Minute

// Login has a person log in, whether or not one has before. For a [Resource], refusal is
// the header of its answer to a request with no token.
func (s *Source) Login(ctx context.Context, refusal http.Header) error {
	switch {
	case s.cfg.actsAsItself():
		return errors.New("a client with only its own credentials needs no login; for it to act for a person, give its redirect URL")
	case s.cfg.RefreshToken != "":
		return errors.New("a refresh token is given, so no login is needed")
	case s.cfg.Browser == nil || s.cfg.File == "":
		return errors.New("a login needs a Browser to show its page, and a File to keep its tokens")
	}
	_, err := s.login(ctx, refusal)
	return err
}

// login runs the authorization code flow with PKCE. The file is not locked while the person is at it.
func (s *Source) login(ctx context.Context, refusal http.Header) (grant, error) {
	old, err := s.update(ctx, func(g grant) (grant, error) { return g, nil }) // a bad file shows before the person's work
	if err != nil {
		return grant{}, err
	}
	server, err := s.server(ctx, refusal)
	if err != nil {
		return grant{}, err
	}
	if !IsWebURL(server.AuthURL) { // a browser would hand any other to some program
		return grant{}, errors.New("the authorization server names no web page to log in at")
	}
	if old.Server.Issuer != server.Issuer {
		old = grant{}
	}
	back, err := listen(cmp.Or(s.cfg.RedirectURL, "http://127.0.0.1/callback"))
	if err != nil {
		return grant{}, err
	}
	defer back.close()
	g := grant{For: s.owner, Server: *server, ClientID: s.cfg.ClientID, Scopes: s.scopes(server, old), Wanted: old.Wanted}
	if server.Offline {
		g.Scopes = union(g.Scopes, []string{"offline_access"})
	}
	if g.ClientID == "" {
		if g, err = register(ctx, g, back.url); err != nil {
			return grant{}, err
		}
	}
	verifier := oauth2.GenerateVerifier()
	if err := s.cfg.Browser(s.page(g, back, verifier)); err != nil {
		return grant{}, err
	}
	code, err := back.code(ctx, server)
	if err != nil {
		return grant{}, err
	}
	g, err = s.exchange(ctx, g, "authorization_code", url.Values{"code": {code}, "code_verifier": {verifier}, "redirect_uri": {back.url}})
	if err != nil {
		return grant{}, err
	}
	return s.update(ctx, func(grant) (grant, error) { return g, nil })
}

func register(ctx context.Context, g grant, redirectURL string) (_ grant, err error) {
	if g.Server.Register == nil {
		return g, errors.New("the authorization server does not register clients by itself: register one there, and give its client id and redirect URL")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	g.Registered = true
	g.ClientID, g.ClientSecret, g.Server.AuthStyle, err = g.Server.Register(ctx, redirectURL, g.Scopes)
	return g, err
}

// page returns the address at which the person logs in.
func (s *Source) page(g grant, back *callback, verifier string) string {
	opts := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	if slices.Contains(g.Scopes, "offline_access") { // OpenID Connect ignores that scope without this
		opts = append(opts, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	for name, values := range s.params(g.Server) {
		opts = append(opts, oauth2.SetAuthURLParam(name, values[0]))
	}
	cfg := oauth2.Config{ClientID: g.ClientID, Endpoint: oauth2.Endpoint{AuthURL: g.Server.AuthURL}, RedirectURL: back.url, Scopes: g.Scopes}
	return cfg.AuthCodeURL(back.state, opts...)
}

// A callback is where the authorization server sends the browser back to.
type callback struct {
	url, state string
	server     *http.Server
	arrived    chan url.Values
}

func isLoopbackURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// listen takes any free port if the address has none.
func listen(address string) (*callback, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(u.Hostname(), u.Port()))
	if err != nil {
		return nil, fmt.Errorf("listening at the redirect URL: %w", err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	u.Host = net.JoinHostPort(u.Hostname(), port)
	c := &callback{url: u.String(), state: rand.Text(), arrived: make(chan url.Values, 1)}
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: requestTime}
	go func() { _ = c.server.Serve(listener) }() // it ends with close
	return c, nil
}

func (c *callback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("state") != c.state { // any page can make a browser ask for this address
		http.Error(w, "This is not the login that Tenon waits for.", http.StatusBadRequest)
		return
	}
	select {
	case c.arrived <- query:
	default:
	}
	fmt.Fprintln(w, "Tenon has the answer. You can close this page.")
}

// close lets the browser have its page first.
func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if c.server.Shutdown(ctx) != nil {
		c.server.Close()
	}
}

// code waits for the person, and returns the authorization code.
func (c *callback) code(ctx context.Context, server *Server) (string, error) {
	var query url.Values
	select {
	case query = <-c.arrived:
	case <-ctx.Done():
		return "", fmt.Errorf("no one has logged in: %w", ctx.Err())
	case <-time.After(LoginTime):
		return "", fmt.Errorf("no one has logged in within %v", LoginTime)
	}
	checksIssuer := server.NamesItself || server.Issuer != "" && query.Has("iss")
	switch {
	case checksIssuer && query.Get("iss") != server.Issuer: // RFC 9207: its code must not go to this one
		return "", fmt.Errorf("the login was answered by %.200q, and not by %.200q", query.Get("iss"), server.Issuer)
	case query.Has("error"):
		return "", &refusedError{query.Get("error"), query.Get("error_description")}
	case query.Get("code") == "":
		return "", errors.New("the authorization server sent no code")
	}
	return query.Get("code"), nil
}

// Logout deletes the tokens in cfg's file, and revokes them if their server has said where.
func Logout(ctx context.Context, cfg OAuth) error {
	s := newSource(cfg, Resource{})
	if _, err := os.Stat(cfg.File); err != nil {
		return err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = unlock() }()
	g, err := readGrant(cfg.File)
	if err != nil && !errors.Is(err, errExposed) {
		return err
	}
	if err := os.Remove(cfg.File); err != nil {
		return err
	}
	if g.Server.RevokeURL == "" {
		return nil
	}
	if g.ClientID != s.cfg.ClientID { // the settings have changed, and these may be for another server
		s.cfg.ClientSecret, s.cfg.PrivateKey = "", ""
	}
	if err := s.revoke(ctx, g); err != nil {
		return fmt.Errorf("the tokens are deleted here, but were not revoked: %w", err)
	}
	return nil
}
