package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/tenon/tenon/tools/internal/credentials"
)

// The SDK fetches and checks each document here. Its own handlers are not used, since
// they cannot take up a login that another process has made, or renew it for one resource.

// resourceAt returns the server at u as OAuth knows it: without a query, which can hold a key.
func resourceAt(u *url.URL) credentials.Resource {
	canonical := &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: u.Path, RawPath: u.RawPath}
	return credentials.Resource{
		URL: canonical.String(),
		Discover: func(ctx context.Context, client *http.Client, refusal http.Header) (*credentials.Server, error) {
			server, err := discover(ctx, client, canonical, refusal)
			if errors.Is(err, errNoIssuer) {
				return nil, err
			} else if err != nil {
				return nil, fmt.Errorf("finding the authorization server: %w", withoutKey(err, canonical))
			}
			return server, nil
		},
	}
}

var errNoIssuer = errors.New("the server names no authorization server, and asks for no token")

func discover(ctx context.Context, client *http.Client, u *url.URL, refusal http.Header) (*credentials.Server, error) {
	named := challenge(refusal, "resource_metadata")
	resource, err := describeResource(ctx, client, u, named)
	switch {
	case err == nil && len(resource.AuthorizationServers) == 0:
		return nil, errors.New("the server names none")
	case err != nil && named != "":
		return nil, err
	case err != nil && refusal == nil:
		return nil, errNoIssuer
	}
	var meta *oauthex.AuthServerMeta
	if resource != nil {
		meta, err = describeIssuer(ctx, client, resource.AuthorizationServers[0])
	} else {
		resource = &oauthex.ProtectedResourceMetadata{Resource: u.String()}
		meta, err = describeHost(ctx, client, origin(u))
	}
	if err != nil {
		return nil, err
	}
	server := &credentials.Server{
		Issuer: meta.Issuer, AuthURL: meta.AuthorizationEndpoint, TokenURL: meta.TokenEndpoint,
		Resource: resource.Resource, Scopes: strings.Fields(challenge(refusal, "scope")),
		Offline:     slices.Contains(meta.ScopesSupported, "offline_access"),
		NamesItself: meta.AuthorizationResponseIssParameterSupported,
		AuthStyle:   authStyle(meta.TokenEndpointAuthMethodsSupported...),
	}
	if len(server.Scopes) == 0 {
		server.Scopes = resource.ScopesSupported
	}
	if haveOneOrigin(meta.RevocationEndpoint, meta.TokenEndpoint) || strings.HasPrefix(meta.RevocationEndpoint, "https://") {
		server.RevokeURL = meta.RevocationEndpoint // the SDK has not checked this one
	}
	if meta.RegistrationEndpoint != "" {
		server.Register = (&registrar{meta, client}).register
	}
	return server, nil
}

// describeIssuer reads an authorization server's description of itself. One that has none
// is taken to have the usual paths.
func describeIssuer(ctx context.Context, client *http.Client, issuer string) (*oauthex.AuthServerMeta, error) {
	issuer = strings.TrimSuffix(issuer, "/")
	meta, err := auth.GetAuthServerMetadata(ctx, issuer, client)
	if meta != nil || err != nil {
		return meta, err
	}
	return &oauthex.AuthServerMeta{
		Issuer: issuer, AuthorizationEndpoint: issuer + "/authorize", TokenEndpoint: issuer + "/token", RegistrationEndpoint: issuer + "/register",
	}, nil
}

// describeHost is describeIssuer for protocol version 2025-03-26, in which a server names no
// issuer. The description is at the root of its host, though the issuer may be a path there.
func describeHost(ctx context.Context, client *http.Client, host string) (*oauthex.AuthServerMeta, error) {
	address := host + "/.well-known/oauth-authorization-server"
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := cmp.Or(client, http.DefaultClient).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var claimed struct{ Issuer string }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&claimed) // the SDK reads it again, and says what is wrong
	if haveOneOrigin(claimed.Issuer, host) {
		if meta, err := oauthex.GetAuthServerMeta(ctx, address, claimed.Issuer, client); meta != nil || err != nil {
			return meta, err
		}
	}
	return describeIssuer(ctx, client, host)
}

// withoutKey takes the server's path out of err, if it is long enough to hold a key.
func withoutKey(err error, u *url.URL) error {
	if path := strings.Trim(u.EscapedPath(), "/"); len(path) >= 16 {
		return errors.New(strings.ReplaceAll(err.Error(), path, "..."))
	}
	return err
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// haveOneOrigin is [credentials.SameOrigin] for the addresses in a server's description of itself.
func haveOneOrigin(a, b string) bool {
	u, errA := url.Parse(a)
	v, errB := url.Parse(b)
	return errA == nil && errB == nil && credentials.SameOrigin(u, v)
}

// describeResource reads the server's description of itself, from the address that its
// refusal has named or else from the usual ones. That must be of this server or its whole
// host, or the tokens for another would come here.
func describeResource(ctx context.Context, client *http.Client, u *url.URL, named string) (_ *oauthex.ProtectedResourceMetadata, first error) {
	path, root := strings.TrimSuffix(u.EscapedPath(), "/"), origin(u)+"/.well-known/oauth-protected-resource"
	addresses := slices.Compact([]string{root + path, root})
	if named != "" {
		addresses = []string{named}
	}
	names := slices.Compact([]string{origin(u) + path, origin(u) + path + "/", origin(u), origin(u) + "/"})
	for _, address := range addresses {
		for _, name := range names {
			resource, err := oauthex.GetProtectedResourceMetadata(ctx, address, name, client)
			if err == nil {
				return resource, nil
			}
			first = cmp.Or(first, err)
		}
	}
	return nil, first
}

// authStyle returns how to send a secret to a server that takes these methods.
func authStyle(methods ...string) oauth2.AuthStyle {
	if slices.Contains(methods, "client_secret_post") && !slices.Contains(methods, "client_secret_basic") {
		return oauth2.AuthStyleInParams
	}
	return oauth2.AuthStyleInHeader
}

// A registrar makes Tenon a client of an authorization server, as RFC 7591 describes.
type registrar struct {
	server *oauthex.AuthServerMeta
	client *http.Client
}

func (r *registrar) register(ctx context.Context, redirectURL string, scopes []string) (id, secret string, style oauth2.AuthStyle, err error) {
	wanted := &oauthex.ClientRegistrationMetadata{
		ClientName: "Tenon", ApplicationType: "native", RedirectURIs: []string{redirectURL},
		GrantTypes: []string{"authorization_code"}, ResponseTypes: []string{"code"},
	}
	if grants := r.server.GrantTypesSupported; len(grants) == 0 || slices.Contains(grants, "refresh_token") {
		wanted.GrantTypes = append(wanted.GrantTypes, "refresh_token")
	}
	for _, method := range []string{"none", "client_secret_basic", "client_secret_post"} {
		if slices.Contains(r.server.TokenEndpointAuthMethodsSupported, method) {
			wanted.TokenEndpointAuthMethod = method
			break
		}
	}
	// Some servers give a client only the scopes that it names, and some refuse any that they do not list.
	if !slices.ContainsFunc(scopes, func(scope string) bool { return !slices.Contains(r.server.ScopesSupported, scope) }) {
		wanted.Scope = strings.Join(scopes, " ")
	}
	got, err := oauthex.RegisterClient(ctx, r.server.RegistrationEndpoint, wanted, r.client)
	if err != nil {
		reason, _, _ := strings.Cut(withoutPaths(err).Error(), " ({") // the answer follows, with any secret in it
		return "", "", 0, fmt.Errorf("the authorization server would not register a client (%.200s): register one there, and give its client id and redirect URL", reason)
	}
	method := cmp.Or(got.TokenEndpointAuthMethod, wanted.TokenEndpointAuthMethod)
	if method == "none" {
		return got.ClientID, "", oauth2.AuthStyleInParams, nil
	}
	return got.ClientID, got.ClientSecret, authStyle(method), nil
}
