// Package oauthtest runs an authorization server that is not Tenon's, the npm package
// oidc-provider, on loopback. It also plays the person at the browser, and guards an API.
//
// The server has these clients, and registers others:
//
//	service       client credentials, with [Secret]
//	signer        client credentials, with [Provider.Key], whose id is "1"
//	public        a person's login
//	confidential  a person's login, with [Secret]
//
// Its scopes are read and write. With the scope brief, a grant's first access token lasts
// a second, and with fleeting its refresh tokens do. It replaces a refresh token at each
// use, and ends the whole grant if an old one comes back.
package oauthtest

import (
	"bufio"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	_ "embed"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/testenv"
)

// Secret is that of each client which has one.
const Secret = "dummy-client-secret"

//go:embed provider.cjs
var script string

// A Provider is a running authorization server.
type Provider struct {
	URL, AuthURL, TokenURL string
	Key                    string // in PEM
}

// Start runs a server until the test ends.
func Start(t *testing.T) *Provider {
	t.Helper()
	if testing.Short() {
		t.Skip("this test starts an authorization server")
	}
	modules := testenv.Var(t, "TENON_TEST_NODE_MODULES")
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // neither fails on this curve
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	p := &Provider{Key: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))}

	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "node"), "--eval", script)
	cmd.Env, cmd.Stderr = []string{"NODE_PATH=" + modules, "SECRET=" + Secret, "SIGNER_KEY=" + p.Key}, &log
	_, _ = cmd.StdinPipe() // Start fails too if these do
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if issuer, ok := strings.CutPrefix(lines.Text(), "issuer "); ok {
			p.URL, p.AuthURL, p.TokenURL = issuer, issuer+"/auth", issuer+"/token"
			return p
		}
	}
	t.Fatalf("oidc-provider did not start: %v\n%s", cmd.Wait(), &log)
	return nil
}

// Expire waits until the tokens that last a second have expired.
func Expire() { time.Sleep(1100 * time.Millisecond) }

var (
	formAction = regexp.MustCompile(`<form[^>]* action="([^"]+)"`)
	formPrompt = regexp.MustCompile(`name="prompt" value="(\w+)"`)
)

// Browser returns a person who logs in as user and consents or, if user is empty, refuses.
func Browser(user string) func(page string) error {
	return func(page string) error {
		jar, _ := cookiejar.New(nil) // it has no options to refuse
		browser := &http.Client{Jar: jar}
		resp, err := browser.Get(page)
		for err == nil {
			body, _ := io.ReadAll(resp.Body)
			resp.Body.Close()
			action, prompt := formAction.FindSubmatch(body), formPrompt.FindSubmatch(body)
			switch {
			case resp.StatusCode != http.StatusOK:
				return fmt.Errorf("the browser got %s: %s", resp.Status, body[max(len(body)-500, 0):])
			case action == nil || prompt == nil:
				return nil
			case user == "":
				resp, err = browser.Get(string(action[1]) + "/abort")
			default:
				resp, err = browser.PostForm(string(action[1]), url.Values{"prompt": {string(prompt[1])}, "login": {user}, "password": {"any"}})
			}
		}
		return err
	}
}

// Revoke revokes a token of a client that has a secret.
func (p *Provider) Revoke(t *testing.T, client, token string) {
	t.Helper()
	resp, err := http.PostForm(p.TokenURL+"/revocation", url.Values{"token": {token}, "client_id": {client}, "client_secret": {Secret}})
	if err != nil || resp.StatusCode != http.StatusOK {
		t.Fatal(resp, err)
	}
	resp.Body.Close()
}

// Claims are what the server says of a token.
type Claims struct {
	Active     bool
	Sub, Scope string
	Aud        string
	Client     string `json:"client_id"`
}

// Inspect asks the server about a token. If that fails, the token is not active.
func (p *Provider) Inspect(token string) (c Claims) {
	resp, err := http.PostForm(p.TokenURL+"/introspection", url.Values{"token": {token}, "client_id": {"service"}, "client_secret": {Secret}})
	if err == nil {
		defer resp.Body.Close()
		_ = json.NewDecoder(resp.Body).Decode(&c)
	}
	return c
}

// A Guard passes a request on to Next only if the provider vouches for its token. It
// names the token's person, or else its client, in the request's User header.
type Guard struct {
	*Provider
	Next http.Handler

	// Resource is the path of an MCP server. The guard then describes it, and takes only
	// tokens that were issued for it.
	Resource string

	// Needs, if not nil, returns a scope that the request needs beyond read, or "".
	Needs func(*http.Request) string

	mu       sync.Mutex
	accepted []string
	refused  int
}

// Seen returns the distinct tokens that were accepted, and how often one was refused.
func (g *Guard) Seen() (accepted []string, refused int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.accepted), g.refused
}

func (g *Guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	resource, description := "http://"+r.Host+g.Resource, "/.well-known/oauth-protected-resource"+g.Resource
	if r.URL.Path == description {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"resource":%q,"authorization_servers":[%q],"scopes_supported":["read"]}`, resource, g.URL)
		return
	}
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	claims, needed := g.Inspect(token), "read"
	if g.Needs != nil {
		needed = cmp.Or(g.Needs(r), needed)
	}
	valid := claims.Active && (g.Resource == "" || claims.Aud == resource)
	g.note(token, valid)
	switch {
	case !valid:
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="http://%s%s"`, r.Host, description))
		w.WriteHeader(http.StatusUnauthorized)
	case !slices.Contains(strings.Fields(claims.Scope), needed):
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, needed))
		w.WriteHeader(http.StatusForbidden)
	default:
		r.Header.Set("User", cmp.Or(claims.Sub, claims.Client))
		g.Next.ServeHTTP(w, r)
	}
}

func (g *Guard) note(token string, valid bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if valid && !slices.Contains(g.accepted, token) {
		g.accepted = append(g.accepted, token)
	} else if !valid && token != "" {
		g.refused++
	}
}
