package openapitool_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/oauthtest"
	"github.com/tenon/tenon/tools/oauth"
	"github.com/tenon/tenon/tools/openapitool"
)

const payDocument = `{"openapi":"3.0.0","paths":{"/pay":{"post":{"operationId":"pay"}}}}`

func payAPI(t *testing.T, opts openapitool.Options) *openapitool.API {
	t.Helper()
	opts.Write = true
	api, err := openapitool.Parse([]byte(payDocument), &opts)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

// A bank takes only the provider's tokens, and repeats them in its answer.
type bank struct {
	*oauthtest.Guard
	t    *testing.T
	url  string
	paid atomic.Int32
}

func newBank(t *testing.T, p *oauthtest.Provider) *bank {
	b := &bank{t: t}
	b.Guard = &oauthtest.Guard{Provider: p, Next: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api.json" {
			fmt.Fprint(w, payDocument)
			return
		}
		b.paid.Add(1)
		fmt.Fprintf(w, "%s paid with %s", r.Header.Get("User"), r.Header.Get("Authorization"))
	})}
	b.url = serve(t, b.ServeHTTP)
	return b
}

func (b *bank) api(cfg *oauth.Config) *openapitool.API {
	return payAPI(b.t, openapitool.Options{BaseURL: b.url, OAuth: cfg})
}

func (b *bank) pays(api *openapitool.API, user string) {
	b.t.Helper()
	if got := call(b.t, api, "pay", "").Text(); got != user+" paid with [redacted]" {
		b.t.Errorf("got %q", got)
	}
}

func (b *bank) refuses(api *openapitool.API, wants ...string) {
	b.t.Helper()
	before := b.paid.Load()
	got := call(b.t, api, "pay", "")
	if !got.IsError || got.Unknown || b.paid.Load() != before || strings.Contains(got.Text(), "dummy-") {
		b.t.Errorf("got %q", got.Text())
	}
	contains(b.t, got.Text(), wants...)
}

func (b *bank) login(client string, scopes ...string) *oauth.Config {
	b.t.Helper()
	cfg := &oauth.Config{
		ClientID: client, AuthURL: b.AuthURL, TokenURL: b.TokenURL, Scopes: append(scopes, "read", "offline_access"),
		File: filepath.Join(b.t.TempDir(), "logins", "bank.json"), Browser: oauthtest.Browser("ann"),
	}
	if client == "confidential" {
		cfg.ClientSecret = oauthtest.Secret
	}
	if err := cfg.Login(b.t.Context()); err != nil {
		b.t.Fatal(err)
	}
	cfg.Browser = nil
	return cfg
}

func savedToken(t *testing.T, cfg *oauth.Config, kind string) string {
	data, err := os.ReadFile(cfg.File)
	if err != nil || strings.Contains(string(data), oauthtest.Secret) {
		t.Fatalf("the file is missing, or has the client's secret: %v", err)
	}
	return gjson.GetBytes(data, kind).Str
}

func TestOAuth(t *testing.T) {
	t.Parallel()
	p := oauthtest.Start(t)
	service := func(scopes ...string) *oauth.Config {
		return &oauth.Config{TokenURL: p.TokenURL, ClientID: "service", ClientSecret: oauthtest.Secret + "\n", Scopes: append(scopes, "read")}
	}
	var cases sync.WaitGroup // most of their time goes to waiting for tokens to expire
	defer cases.Wait()
	try := func(name string, test func(*testing.T, *bank)) {
		cases.Go(func() { t.Run(name, func(t *testing.T) { test(t, newBank(t, p)) }) })
	}

	try("a client's token is reused, and replaced when it is revoked", func(t *testing.T, b *bank) {
		api := b.api(service())
		b.pays(api, "service")
		b.pays(api, "service")
		first, _ := b.Seen()
		p.Revoke(t, "service", first[0])
		b.pays(api, "service")
		if accepted, refused := b.Seen(); len(first) != 1 || len(accepted) != 2 || refused != 1 || b.paid.Load() != 3 {
			t.Errorf("%d tokens were accepted and %d refused, for %d payments", len(accepted), refused, b.paid.Load())
		}
	})
	try("a client's token is replaced before it expires", func(t *testing.T, b *bank) {
		api := b.api(service("brief"))
		b.pays(api, "service")
		_, before := b.Seen()
		oauthtest.Expire()
		b.pays(api, "service")
		if _, refused := b.Seen(); refused != before {
			t.Error("an expired token was sent")
		}
	})
	try("a private key", func(t *testing.T, b *bank) {
		b.pays(b.api(&oauth.Config{TokenURL: p.TokenURL, ClientID: "signer", PrivateKey: p.Key, KeyID: "1", Scopes: []string{"read"}}), "signer")
	})
	try("a wrong secret, and too few scopes", func(t *testing.T, b *bank) {
		cfg := service()
		cfg.ClientSecret = "dummy-wrong"
		b.refuses(b.api(cfg), "nothing was sent", "invalid_client")
		cfg = service()
		cfg.Scopes = []string{"write"}
		b.refuses(b.api(cfg), "403")
	})
	try("a document behind the token", func(t *testing.T, b *bank) {
		b.pays(load(t, b.url+"/api.json", openapitool.Options{BaseURL: b.url, OAuth: service(), Write: true}), "service")
	})
	try("adapters that share a file renew a login once", func(t *testing.T, b *bank) {
		cfg := b.login("public", "brief")
		oauthtest.Expire()
		var calls sync.WaitGroup
		for range 8 {
			api := b.api(cfg)
			calls.Go(func() { b.pays(api, "ann") })
			calls.Go(func() { b.pays(api, "ann") })
		}
		calls.Wait()
		if accepted, refused := b.Seen(); len(accepted) != 1 || refused != 0 {
			t.Errorf("%d tokens were accepted and %d refused", len(accepted), refused)
		}
	})
	try("a cancelled call keeps the token that replaces its own", func(t *testing.T, b *bank) {
		cfg := b.login("public", "brief")
		oauthtest.Expire()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		hasty := *cfg
		hasty.HTTPClient = &http.Client{Transport: afterResponse(cancel)}
		_, _ = find(t, b.api(&hasty), "pay").Call(ctx, tenon.CallRequest{})
		b.pays(b.api(cfg), "ann")
	})
	try("a given refresh token outlives its rotation, until it is revoked", func(t *testing.T, b *bank) {
		given := savedToken(t, b.login("confidential"), "refresh_token")
		cfg := &oauth.Config{TokenURL: p.TokenURL, ClientID: "confidential", ClientSecret: oauthtest.Secret, RefreshToken: given, File: filepath.Join(t.TempDir(), "t.json")}
		b.pays(b.api(cfg), "ann")
		b.pays(b.api(cfg), "ann") // the given one would now end the grant
		next := savedToken(t, cfg, "refresh_token")
		if next == given {
			t.Fatal("the server has not replaced the token")
		}
		p.Revoke(t, "confidential", next)
		b.refuses(b.api(cfg), "invalid_grant", "give a new one")
		cfg.RefreshToken = savedToken(t, b.login("confidential"), "refresh_token")
		b.pays(b.api(cfg), "ann")
	})
	try("a login that has expired", func(t *testing.T, b *bank) {
		cfg := b.login("public", "brief", "fleeting")
		oauthtest.Expire()
		b.refuses(b.api(cfg), "invalid_grant", "has to log in")
		cfg.Browser = oauthtest.Browser("bob")
		cfg.Scopes = []string{"read"}
		b.pays(b.api(cfg), "bob")
	})
	try("a person who refuses", func(t *testing.T, b *bank) {
		cfg := b.login("public")
		cfg.Browser = oauthtest.Browser("")
		if err := cfg.Login(t.Context()); err == nil || !strings.Contains(err.Error(), "access_denied") {
			t.Errorf("got %v", err)
		}
		b.pays(b.api(cfg), "ann") // the earlier login stands
	})
	try("the file is its owner's, and a logout counts at once", func(t *testing.T, b *bank) {
		cfg := b.login("public")
		api := b.api(cfg)
		b.pays(api, "ann")
		if runtime.GOOS != "windows" {
			for _, path := range []string{cfg.File, filepath.Dir(cfg.File)} {
				if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s is open to others: %v", path, err)
				}
			}
			_ = os.Chmod(cfg.File, 0o644)
			b.refuses(api, "chmod 600")
		}
		if err := cfg.Logout(t.Context()); err != nil {
			t.Fatal(err)
		}
		b.refuses(api, "has to log in")
		if err := cfg.Logout(t.Context()); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a second logout gave %v", err)
		}
	})
}

// afterResponse is called once the server has answered, and before the client has read that.
type afterResponse func()

func (f afterResponse) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(r)
	if f(); err == nil && r.Context().Err() != nil {
		resp.Body.Close()
		return nil, r.Context().Err()
	}
	return resp, err
}

func TestATokenServerAtFault(t *testing.T) {
	api := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	down := httptest.NewServer(nil)
	down.Close()
	answer := func(status int, body string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Location", api)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
	for want, url := range map[string]string{
		"no usable answer":  down.URL,
		"HTTP 500":          answer(500, "it was dummy-secret"),
		"HTTP 307":          answer(307, ""),
		"[redacted] is bad": answer(400, `{"error":"invalid_client","error_description":"dummy-secret is bad"}`),
		"access_token":      answer(200, `{}`),
		"control character": answer(200, `{"access_token":"a\nb"}`),
	} {
		cfg := &oauth.Config{TokenURL: url + "/?key=dummy-secret", ClientID: "a", ClientSecret: "dummy-secret"}
		got := call(t, payAPI(t, openapitool.Options{BaseURL: api, OAuth: cfg}), "pay", "")
		if contains(t, got.Text(), "nothing was sent", want); got.Unknown || strings.Contains(got.Text(), "dummy-secret") {
			t.Errorf("got %q", got.Text())
		}
	}
}

// Nothing says whether a configured server wants the client's secret in a header or in the form.
func TestARefreshTokenIsSentOnce(t *testing.T) {
	api := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	for _, tt := range []struct {
		takes  string // where the server wants the secret
		status int
		answer string
		want   string // in the call's result
		sent   string // where the secret was, in each request
	}{
		{"header", 400, `{"error":"invalid_grant"}`, "has expired or was revoked", "header"},
		{"header", 400, `{"error":"invalid_target"}`, "invalid_target", "header form"},
		{"header", 502, ``, "HTTP 502", "header"},
		{"header", 200, `{"access_`, "no usable answer", "header"},
		{"form", 400, `{"error":"invalid_grant"}`, "has expired or was revoked", "header form"},
		{"form", 200, `{"access_token":"first"}`, "401", "header form form"},
	} {
		var mu sync.Mutex
		var sent []string
		tokens := serve(t, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			place := "header"
			if r.FormValue("client_secret") != "" {
				place = "form"
			}
			sent = append(sent, place)
			w.Header().Set("Content-Type", "application/json")
			if place != tt.takes {
				w.WriteHeader(http.StatusUnauthorized)
				fmt.Fprint(w, `{"error":"invalid_client"}`)
				return
			}
			w.WriteHeader(tt.status)
			fmt.Fprint(w, tt.answer)
		})
		cfg := &oauth.Config{TokenURL: tokens, ClientID: "a", ClientSecret: "dummy-secret", RefreshToken: "dummy-refresh"}
		contains(t, call(t, payAPI(t, openapitool.Options{BaseURL: api, OAuth: cfg}), "pay", "").Text(), tt.want)
		mu.Lock()
		if got := strings.Join(sent, " "); got != tt.sent {
			t.Errorf("%+v: the requests were %s", tt, got)
		}
		mu.Unlock()
	}
}

func TestALoginIgnoresOtherRequestsToItsPort(t *testing.T) {
	tokens := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"for-%s"}`, r.FormValue("code"))
	})
	pages := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if resp, err := http.Get(r.FormValue("redirect_uri") + "?code=stray&state=other"); err == nil {
			resp.Body.Close()
		}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=ours&state="+r.FormValue("state"), http.StatusFound)
	})
	cfg := &oauth.Config{ClientID: "a", AuthURL: pages, TokenURL: tokens, File: filepath.Join(t.TempDir(), "t.json"), Browser: oauthtest.Browser("ann")}
	if err := cfg.Login(t.Context()); err != nil || savedToken(t, cfg, "access_token") != "for-ours" {
		t.Errorf("got %v, or the wrong token", err)
	}
}

func TestCredentialsThatDoNotGoTogether(t *testing.T) {
	const url = "http://127.0.0.1/token" // no request is made
	jar, _ := cookiejar.New(nil)
	nobody := func(context.Context) (map[string]string, error) { return nil, nil }
	for want, opts := range map[string]openapitool.Options{
		"token URL is missing": {OAuth: &oauth.Config{ClientID: "a", ClientSecret: "b"}},
		"client id is missing": {OAuth: &oauth.Config{TokenURL: url, ClientSecret: "b"}},
		"nothing can get":      {OAuth: &oauth.Config{TokenURL: url, ClientID: "a"}},
		"must have the form":   {OAuth: &oauth.Config{TokenURL: "/token", ClientID: "a", ClientSecret: "b"}},
		"to this machine":      {OAuth: &oauth.Config{TokenURL: url, AuthURL: url, ClientID: "a", RedirectURL: "myapp:back"}},
		"RSA or ECDSA":         {OAuth: &oauth.Config{TokenURL: url, ClientID: "a", PrivateKey: "key.pem"}},
		"the flow sets it":     {OAuth: &oauth.Config{TokenURL: url, ClientID: "a", ClientSecret: "b", Params: map[string]string{"scope": "x"}}},
		"keep one":             {OAuth: &oauth.Config{TokenURL: url, ClientID: "a", ClientSecret: "b"}, Token: "c"},
		"cookie jar":           {HeadersFor: nobody, HTTPClient: &http.Client{Jar: jar}},
	} {
		_, err := openapitool.Parse([]byte(payDocument), &opts)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestEachConversationHasItsOwnCredentials(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s paid with %s", strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer key-of-"), r.Header.Get("Authorization"))
	})
	pay := find(t, payAPI(t, openapitool.Options{BaseURL: url, Token: "key-of-everyone", HeadersFor: func(ctx context.Context) (map[string]string, error) {
		switch user := tenon.ScopeFrom(ctx).Metadata["user"]; user {
		case "unknown":
			return nil, errors.New("no such user")
		case "nameless":
			return nil, nil
		case "blank":
			return map[string]string{"Authorization": ""}, nil
		default:
			return map[string]string{"authorization": "Bearer key-of-" + user}, nil
		}
	}}), "pay")
	want := map[string]string{
		"unknown":  "Error: nothing was sent: no such user",
		"nameless": "Error: nothing was sent: this conversation has no credentials",
		"blank":    "Error: nothing was sent: this conversation has no value for the Authorization header",
	}
	for i := range 20 {
		want[fmt.Sprint("user", i)] = fmt.Sprint("user", i, " paid with [redacted]")
	}
	var calls sync.WaitGroup
	for user, want := range want {
		calls.Go(func() {
			if got, err := pay.Call(t.Context(), tenon.CallRequest{Metadata: map[string]string{"user": user}}); err != nil || got.Result.Text() != want {
				t.Errorf("%s got %+v, %v", user, got.Result, err)
			}
		})
	}
	calls.Wait()
}
