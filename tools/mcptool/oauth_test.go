package mcptool_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/oauthtest"
	"github.com/tenon/tenon/tools/mcptool"
	"github.com/tenon/tenon/tools/oauth"
)

// sdkServer serves the SDK's own server with a protocol version.
func sdkServer(server *mcp.Server, version string) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: version == versions[1]})
}

func addTool(server *mcp.Server, name string, handler mcp.ToolHandler) {
	server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, handler)
}

func say(format string, args ...any) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}, nil
}

// A vault takes only the provider's tokens, and repeats them. Its tool "write" needs that scope.
type vault struct {
	*oauthtest.Guard
	t   *testing.T
	url string
}

func newVault(t *testing.T, p *oauthtest.Provider, version string) *vault {
	server := mcp.NewServer(&mcp.Implementation{Name: "vault"}, nil)
	for _, name := range []string{"read", "write"} {
		addTool(server, name, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return say("%s with %s", req.Extra.Header.Get("User"), req.Extra.Header.Get("Authorization"))
		})
	}
	g := &oauthtest.Guard{Provider: p, Next: sdkServer(server, version), Resource: "/mcp", Needs: func(r *http.Request) string {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return gjson.GetBytes(body, "params.name").Str
	}}
	return &vault{g, t, listen(t, g) + "/mcp?key=dummy-secret"}
}

func (v *vault) connect(cfg *oauth.Config) *mcptool.Client {
	v.t.Helper()
	return connect(v.t, config{URL: v.url, options: options{OAuth: cfg}})
}

func (v *vault) login(cfg *oauth.Config) *oauth.Config {
	v.t.Helper()
	if cfg.File == "" {
		cfg.File = filepath.Join(v.t.TempDir(), "vault.json")
	}
	attended := *cfg
	attended.Browser = oauthtest.Browser("ann")
	must(v.t, mcptool.Login(v.t.Context(), v.url, &options{OAuth: &attended}))
	return cfg
}

func (v *vault) serves(c *mcptool.Client, tool, user string) {
	v.t.Helper()
	if got := call(v.t, c, tool, "").Text(); got != user+" with Bearer [redacted]" {
		v.t.Errorf("%s gave %q", tool, got)
	}
}

func (v *vault) refuses(c *mcptool.Client, tool, want string) {
	v.t.Helper()
	if got := call(v.t, c, tool, ""); got.Unknown || !strings.Contains(got.Text(), "not made") || !strings.Contains(got.Text(), want) {
		v.t.Errorf("%s gave %q, want %q in it", tool, got.Text(), want)
	}
}

func (v *vault) keepsOut(cfg *oauth.Config, want string) error {
	v.t.Helper()
	_, err := mcptool.Connect(v.t.Context(), v.url, &options{OAuth: cfg})
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "dummy-") {
		v.t.Errorf("got %v, want %q and no secret", err, want)
	}
	return err
}

func TestOAuth(t *testing.T) {
	t.Parallel()
	p := oauthtest.Start(t)
	var cases sync.WaitGroup // most of their time goes to waiting for tokens to expire
	defer cases.Wait()
	try := func(name string, test func(*testing.T, *vault)) {
		for _, version := range versions {
			cases.Go(func() { t.Run(name+" "+version, func(t *testing.T) { test(t, newVault(t, p, version)) }) })
		}
	}

	try("login, logout and revocation", func(t *testing.T, v *vault) {
		cfg := &oauth.Config{File: filepath.Join(t.TempDir(), "vault.json")}
		if err := v.keepsOut(cfg, "401"); !errors.Is(err, oauth.ErrLoginRequired) {
			t.Errorf("%v is not ErrLoginRequired", err)
		}
		c := v.connect(v.login(cfg))
		v.serves(c, "read", "ann")
		must(t, cfg.Logout(t.Context()))
		v.refuses(c, "read", "has to log in")
		if accepted, _ := v.Seen(); len(accepted) != 1 || p.Inspect(accepted[0]).Active {
			t.Errorf("of %d tokens, the first is still good", len(accepted))
		}
		v.login(cfg)
		v.serves(c, "read", "ann")
	})
	try("clients that share a file renew a login once", func(t *testing.T, v *vault) {
		cfg := v.login(&oauth.Config{Scopes: []string{"read brief"}})
		oauthtest.Expire()
		var clients sync.WaitGroup
		for range 4 {
			clients.Go(func() { v.serves(v.connect(cfg), "read", "ann") })
		}
		clients.Wait()
		if accepted, refused := v.Seen(); len(accepted) != 1 || refused != 0 {
			t.Errorf("%d tokens were accepted and %d refused", len(accepted), refused)
		}
	})
	try("a login that has expired", func(t *testing.T, v *vault) {
		cfg := v.login(&oauth.Config{Scopes: []string{"read", "brief", "fleeting"}})
		oauthtest.Expire()
		if err := v.keepsOut(cfg, "invalid_grant"); !errors.Is(err, oauth.ErrLoginRequired) {
			t.Errorf("%v is not ErrLoginRequired", err)
		}
	})
	try("the next login asks for a scope that was lacking", func(t *testing.T, v *vault) {
		cfg := v.login(&oauth.Config{ClientID: "confidential", ClientSecret: oauthtest.Secret, RedirectURL: "http://127.0.0.1/callback"})
		c := v.connect(cfg)
		v.refuses(c, "write", `lacks the scope "write"`)
		v.serves(c, "read", "ann")
		v.login(cfg)
		v.serves(c, "write", "ann")
		v.serves(c, "read", "ann")
		must(t, cfg.Logout(t.Context()))
	})
	try("a browser asks for it at once", func(t *testing.T, v *vault) {
		c := v.connect(&oauth.Config{Browser: oauthtest.Browser("bob")})
		v.serves(c, "write", "bob")
	})
	try("a person who refuses is asked once", func(t *testing.T, v *vault) {
		asked := 0
		_ = v.keepsOut(&oauth.Config{Browser: func(page string) error { asked++; return oauthtest.Browser("")(page) }}, "access_denied")
		if asked != 1 {
			t.Errorf("they were asked %d times", asked)
		}
	})
	try("an answer in another server's name", func(t *testing.T, v *vault) {
		_ = v.keepsOut(&oauth.Config{Browser: func(page string) error {
			u, _ := url.Parse(page)
			return oauthtest.Browser("ann")(u.Query().Get("redirect_uri") + "?code=1&iss=other&state=" + u.Query().Get("state"))
		}}, `answered by "other"`)
	})
	try("a login does not go to another server", func(t *testing.T, v *vault) {
		cfg, other := v.login(&oauth.Config{}), newVault(t, p, versions[0])
		_ = other.keepsOut(cfg, "has to log in")
		if _, refused := other.Seen(); refused > 0 {
			t.Error("it got the token")
		}
	})
	try("a client's own credentials", func(t *testing.T, v *vault) {
		c := v.connect(&oauth.Config{ClientID: "service", ClientSecret: oauthtest.Secret})
		accepted, _ := v.Seen()
		p.Revoke(t, "service", accepted[0])
		v.serves(c, "read", "service")
		v.serves(c, "write", "service")
		v.serves(v.connect(&oauth.Config{ClientID: "signer", PrivateKey: p.Key}), "read", "signer")
		_ = v.keepsOut(&oauth.Config{ClientID: "service", ClientSecret: "dummy-wrong"}, "invalid_client")
	})
}

func TestOAuthWithAServerThatNeedsNone(t *testing.T) {
	url, dir := serve(t, nil, echo()), t.TempDir()
	opts := options{OAuth: &oauth.Config{File: filepath.Join(dir, "login.json"), Browser: func(string) error { return errors.New("a page was shown") }}}
	if got := call(t, connect(t, config{URL: url, options: opts}), "echo", ""); got.IsError {
		t.Error(got.Text())
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("it made %v", files)
	}
	must(t, mcptool.Login(t.Context(), url, &opts))
	if err := mcptool.Login(t.Context(), listen(t, http.NotFoundHandler()), &opts); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("at a wrong address, Login gave %v", err)
	}
}

// describing returns an MCP server that wants a token, and is its own authorization server.
// It gives anyone a code and tokens.
func describing(t *testing.T, page string, revoked func(*http.Request)) string {
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch self := "http://" + r.Host; r.URL.Path {
		case "/.well-known/oauth-authorization-server":
			fmt.Fprintf(w, `{"issuer":%q,"authorization_endpoint":%q,"token_endpoint":"%[1]s/token","revocation_endpoint":"%[1]s/revoke",
				"code_challenge_methods_supported":["S256"]}`, self, strings.Replace(page, "SELF", self, 1))
		case "/page":
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=1&state="+r.FormValue("state"), http.StatusFound)
		case "/token":
			fmt.Fprint(w, `{"access_token":"dummy-token"}`)
		case "/revoke":
			revoked(r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
}

func TestALoginOpensOnlyAWebPage(t *testing.T) {
	for _, page := range []string{"", "file://localhost/notes.txt"} {
		cfg := &oauth.Config{ClientID: "a", Browser: func(page string) error { return errors.New("it opened " + page) }}
		_, err := mcptool.Connect(t.Context(), describing(t, page, nil), &options{OAuth: cfg})
		if err == nil || !strings.Contains(err.Error(), "no web page") {
			t.Errorf("%q: got %v", page, err)
		}
	}
}

func TestALogoutSendsNoOtherClientsSecret(t *testing.T) {
	secrets := make(chan string, 1)
	url := describing(t, "SELF/page", func(r *http.Request) {
		_, secret, _ := r.BasicAuth()
		secrets <- secret + r.FormValue("client_secret")
	})
	file := filepath.Join(t.TempDir(), "login.json")
	must(t, mcptool.Login(t.Context(), url, &options{OAuth: &oauth.Config{ClientID: "a", File: file, Browser: oauthtest.Browser("ann")}}))
	other := &oauth.Config{ClientID: "b", ClientSecret: "dummy-secret", File: file}
	must(t, other.Logout(t.Context()))
	if secret := <-secrets; secret != "" {
		t.Errorf("the server got %q", secret)
	}
}
