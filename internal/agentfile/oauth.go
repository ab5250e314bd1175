package agentfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/tools/oauth"
)

type oauthSettings struct {
	ClientID       string        `key:"client_id" env:"public" doc:"The id of the client that is registered with the authorization server."`
	ClientSecret   string        `key:"client_secret" env:"secret" doc:"Its secret. Without auth_url or redirect_url, the client acts as itself and no one logs in."`
	PrivateKeyFile string        `key:"private_key_file" env:"public" doc:"In place of a secret, an RSA or ECDSA key in PEM with which the client signs."`
	KeyID          string        `key:"key_id" env:"public" doc:"The id of that key."`
	TokenURL       string        `key:"token_url" env:"public" doc:"Where tokens come from. An MCP server can say this itself."`
	AuthURL        string        `key:"auth_url" env:"public" doc:"The page at which a person logs in, with tenon login."`
	RedirectURL    string        `key:"redirect_url" env:"public" doc:"Where the browser returns to. The default is http://127.0.0.1/callback, on any free port."`
	RefreshToken   string        `key:"refresh_token" env:"secret" doc:"One that you already have, in place of a login."`
	Scopes         []string      `key:"scopes" env:"public" doc:"The rights to ask for."`
	Params         table[string] `key:"params" env:"public" doc:"More parameters for the authorization server, such as audience."`
	TokenFile      string        `key:"token_file" env:"public" doc:"Where the tokens are kept. The default is in your own data folder."`
}

// maxKeyBytes is far more than a private key takes.
const maxKeyBytes = 1 << 20

// needsPerson reports whether the tokens come from a login.
func (s *oauthSettings) needsPerson() bool {
	hasProof := s.ClientSecret != "" || s.PrivateKeyFile != ""
	hasPage := s.AuthURL != "" || s.RedirectURL != ""
	return s.RefreshToken == "" && (hasPage || !hasProof)
}

// config returns nil if s is nil. The server is the URL of an MCP server, or empty.
func (s *oauthSettings) config(l *loader, server string) (_ *oauth.Config, err error) {
	if s == nil {
		return nil, nil
	}
	cfg := &oauth.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, KeyID: s.KeyID, RefreshToken: s.RefreshToken,
		TokenURL: s.TokenURL, AuthURL: s.AuthURL, RedirectURL: s.RedirectURL, Params: stringMap(s.Params),
	}
	for word := range strings.FieldsSeq(strings.Join(s.Scopes, " ")) {
		cfg.Scopes = append(cfg.Scopes, strings.TrimSuffix(word, ",")) // as in "scopes: read, write"
	}
	if s.PrivateKeyFile != "" {
		if strings.Contains(s.PrivateKeyFile, "-----BEGIN") {
			return nil, errors.New("private_key_file takes the path of a file, and not the key itself")
		}
		if cfg.PrivateKey, err = textfile.Read(l.path(s.PrivateKeyFile), maxKeyBytes); err != nil {
			return nil, fmt.Errorf("private_key_file: %w", err)
		}
		if strings.TrimSpace(cfg.PrivateKey) == "" {
			return nil, fmt.Errorf("private_key_file: %s is empty", s.PrivateKeyFile)
		}
	}
	switch {
	case s.TokenFile != "":
		cfg.File = l.path(s.TokenFile)
		err = l.top().claimTokenFile(cfg, server)
	case s.needsPerson() || s.RefreshToken != "":
		cfg.File, err = defaultTokenFile(cfg, server)
	}
	return cfg, err
}

// A tokenOwner is the settings that tokens are good with.
type tokenOwner struct{ server, tokenURL, clientID, refreshToken string }

func ownerOf(cfg *oauth.Config, server string) tokenOwner {
	return tokenOwner{server, cfg.TokenURL, cfg.ClientID, strings.TrimSpace(cfg.RefreshToken)}
}

// claimTokenFile refuses a file in which another source keeps other tokens. Each would replace
// the other's, and a refresh token that the server has rotated would be lost.
func (l *loader) claimTokenFile(cfg *oauth.Config, server string) error {
	path, owner := filepath.Clean(cfg.File), ownerOf(cfg, server)
	if first, taken := l.tokenFiles[path]; taken && first != owner {
		return fmt.Errorf("%s has the tokens of another server or client: give this source its own token_file", filepath.Base(path))
	}
	l.tokenFiles[path] = owner
	return nil
}

// defaultTokenFile is named after what the tokens are good for. So agent files with the same
// settings share a login, and one that asks for other rights needs its own.
func defaultTokenFile(cfg *oauth.Config, server string) (string, error) {
	dir, err := storeurl.DataDir()
	if err != nil {
		return "", fmt.Errorf("finding a place for the tokens: %w; name one with token_file", err)
	}
	grant := []any{ownerOf(cfg, server)}
	if cfg.RefreshToken == "" { // whose successors must be found again, whatever else changes
		grant = append(grant, slices.Sorted(slices.Values(cfg.Scopes)), cfg.Params)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", grant))
	return filepath.Join(dir, "tenon", "logins", fmt.Sprintf("%.12x.json", sum)), nil
}

// oauthConfig lets a person log in to any server that is given no other credentials.
func (s *mcpSource) oauthConfig(l *loader) (*oauth.Config, error) {
	if s.OAuth != nil || s.Token != "" || s.Headers != nil {
		return s.OAuth.config(l, s.Server[0])
	}
	cfg, err := new(oauthSettings).config(l, s.Server[0])
	if err == nil && canBeRead(cfg.File) {
		return cfg, nil
	}
	return nil, nil // a user with no home can still reach a server that is open
}

// canBeRead is also true of a file that is only missing.
func canBeRead(path string) bool {
	_, err := os.Stat(path)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// warnOfNoLogin says so before a run is paid for, since an API is not asked until the first call.
func (s *openAPISource) warnOfNoLogin(l *loader, cfg *oauth.Config) {
	if cfg == nil || !s.OAuth.needsPerson() {
		return
	}
	if _, err := os.Stat(cfg.File); errors.Is(err, fs.ErrNotExist) {
		l.warn(l.at(&s.OAuth), "no one has logged in, so every call will fail: run tenon login with this file")
	}
}
