// Package oauth says how the tools of an OpenAPI document or an MCP server get their
// access tokens. Both adapters take a [Config] among their options:
//
//	api, err := openapitool.Load(ctx, "api.yaml", &openapitool.Options{
//		OAuth: &oauth.Config{TokenURL: "https://id.example.com/token", ClientID: id, ClientSecret: secret},
//	})
//
// A token is renewed shortly before it expires, and once more if a request gets HTTP 401.
// It is struck from results and errors, so it reaches neither the model nor the store.
package oauth

import (
	"context"
	"fmt"
	"net/http"

	"github.com/tenon/tenon/tools/internal/credentials"
)

// ErrLoginRequired is matched by the error of a step that needs a person to log in, when
// there is no [Config.Browser] to ask one.
var ErrLoginRequired = credentials.ErrLoginRequired

// A Config describes an OAuth 2 client. What is set decides where its tokens come from:
//
//   - With a RefreshToken, from that.
//   - With a ClientSecret or a PrivateKey, and neither AuthURL nor RedirectURL, from the
//     client's own credentials.
//   - Otherwise from a person who logs in.
//
// An MCP server names its authorization server, and most of those register a client when
// asked. There a Browser is all that a login needs.
type Config struct {
	// ClientID can also be the URL of a client metadata document.
	ClientID     string
	ClientSecret string

	// PrivateKey, in place of a secret, is the PEM text of an RSA or ECDSA key with which
	// the client signs its requests. KeyID names it, for a server that knows several.
	PrivateKey string
	KeyID      string

	// TokenURL is needed for an OpenAPI document. An MCP server is not asked for its
	// authorization server if this is set.
	TokenURL string

	// Scopes are, by default, those that an MCP server asks for.
	Scopes []string

	// Params go with the request that begins a grant, such as an "audience". An empty
	// "resource" leaves out the one that names an MCP server.
	Params map[string]string

	// RefreshToken is one that you already have. Set File too if the server replaces
	// it at each use, or it will work for only one adapter in one process.
	RefreshToken string

	// AuthURL is the page at which a person logs in. It goes with TokenURL.
	AuthURL string

	// RedirectURL is where the browser is sent after that, on this machine. The default
	// is http://127.0.0.1/callback. Without a port, any free one is taken.
	RedirectURL string

	// Browser shows a person the page at url, and need not wait for them. It is called
	// whenever a login is needed, even during a call.
	Browser func(url string) error

	// File keeps the tokens of a login or a refresh token, for its owner alone to read.
	// Processes can share it, but each MCP server and each client needs its own. Without
	// one, the tokens are lost with the adapter.
	File string

	// HTTPClient reaches the authorization server. It follows no redirect for a token.
	HTTPClient *http.Client
}

// Login has a person log in at c.AuthURL within ten minutes, and keeps the tokens in
// c.File. For an MCP server, use mcptool.Login.
func (c *Config) Login(ctx context.Context) error {
	source, err := credentials.NewSource(credentials.OAuth(*c), credentials.Resource{})
	if err == nil {
		err = source.Login(ctx, nil)
	}
	if err != nil {
		return fmt.Errorf("oauth: %w", err)
	}
	return nil
}

// Logout deletes c.File, which ends the login in every process. It also revokes the
// tokens, if an MCP server's authorization server has said where. If there is no
// file, the error matches [io/fs.ErrNotExist].
func (c *Config) Logout(ctx context.Context) error {
	if err := credentials.Logout(ctx, credentials.OAuth(*c)); err != nil {
		return fmt.Errorf("oauth: %w", err)
	}
	return nil
}
