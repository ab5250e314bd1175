package credentials

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// requestTime bounds each step with an authorization server.
const requestTime = 30 * time.Second

// asItself gets a token with the client's own credentials.
func (s *Source) asItself(ctx context.Context, g grant, r Refusal) (grant, error) {
	next := g
	if next.Server.TokenURL == "" {
		server, err := s.server(ctx, r.Header)
		if err != nil {
			return g, err
		}
		next.Server, next.Scopes, next.ClientID = *server, s.scopes(server, g), s.cfg.ClientID
	}
	next.Scopes = union(next.Scopes, r.Scopes)
	form := s.params(next.Server)
	if len(next.Scopes) > 0 {
		form.Set("scope", strings.Join(next.Scopes, " "))
	}
	next, err := s.exchange(ctx, next, "client_credentials", form)
	if err != nil {
		return g, err
	}
	return next, nil
}

// refresh trades the refresh token for an access token and, as a rule, for its own successor.
func (s *Source) refresh(ctx context.Context, g grant) (grant, error) {
	// The server may void the old token as it answers, so the answer must be heard and kept.
	if err := s.save(g); err != nil {
		return g, err
	}
	next, err := s.exchange(context.WithoutCancel(ctx), g, "refresh_token", url.Values{"refresh_token": {g.RefreshToken}})
	refused, _ := errors.AsType[*refusedError](err)
	switch {
	case refused == nil || !refused.endsGrant(g):
		return next, err
	case s.cfg.RefreshToken != "":
		return g, fmt.Errorf("%w: the refresh token has expired or was revoked, so give a new one", err)
	}
	g.RefreshToken, g.Expiry = "", time.Now()
	return g, fmt.Errorf("%w: %w", err, ErrLoginRequired)
}

// params returns what goes with the request that begins a grant.
func (s *Source) params(server Server) url.Values {
	params := url.Values{"resource": {server.Resource}}
	for name, value := range s.cfg.Params {
		params.Set(name, value)
	}
	maps.DeleteFunc(params, func(_ string, values []string) bool { return values[0] == "" })
	return params
}

// exchange returns g with the tokens that its server gives for form, or as it was.
func (s *Source) exchange(ctx context.Context, g grant, grantType string, form url.Values) (grant, error) {
	secret, style, err := s.authenticate(g, form)
	if err != nil {
		return g, err
	}
	if resource := s.params(g.Server).Get("resource"); resource != "" {
		form.Set("resource", resource)
	}
	form.Set("grant_type", grantType)

	// Of the library's requests, this one takes any grant type with any parameters.
	request := &clientcredentials.Config{ClientID: g.ClientID, ClientSecret: secret, TokenURL: g.Server.TokenURL, AuthStyle: style, EndpointParams: form}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, s.client), requestTime)
	defer cancel()
	token, err := requestToken(ctx, request)
	if err != nil {
		return g, explain(err, Secrets{}.With(secret, g.RefreshToken, form.Get("code"), form.Get("client_assertion")))
	}
	if !httpguts.ValidHeaderFieldValue(token.AccessToken) {
		return g, errors.New("the authorization server's token has a control character")
	}
	if secret != "" {
		g.Server.AuthStyle = request.AuthStyle
	}
	g.AccessToken, g.RefreshToken, g.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
	if !g.Expiry.IsZero() { // early, so that it does not expire on its way
		g.Expiry = g.Expiry.Add(-min(time.Until(g.Expiry)/10, 30*time.Second))
	}
	return g, nil
}

// requestToken finds out, if need be, whether the server wants the client's secret in a header
// or in the form, and sets request's style to that. The library would try the form after any
// failure, which could spend a refresh token twice, and would report only the second failure.
func requestToken(ctx context.Context, request *clientcredentials.Config) (*oauth2.Token, error) {
	if request.AuthStyle != oauth2.AuthStyleAutoDetect {
		return request.Token(ctx)
	}
	request.AuthStyle = oauth2.AuthStyleInHeader
	token, inHeader := request.Token(ctx)
	first, answered := errors.AsType[*oauth2.RetrieveError](inHeader)
	if !answered || first.Response.StatusCode >= 500 || first.ErrorCode == "invalid_grant" {
		return token, inHeader
	}
	request.AuthStyle = oauth2.AuthStyleInParams
	token, inForm := request.Token(ctx)
	if second, ok := errors.AsType[*oauth2.RetrieveError](inForm); ok && second.ErrorCode == "invalid_client" {
		return nil, inHeader
	}
	return token, inForm
}

// authenticate returns the client's secret and how to send it. A client with a private key
// has none, and proves itself in form.
func (s *Source) authenticate(g grant, form url.Values) (secret string, style oauth2.AuthStyle, err error) {
	if s.cfg.PrivateKey != "" {
		assertion, err := s.assertion(g)
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", assertion)
		return "", oauth2.AuthStyleInParams, err
	}
	secret = cmp.Or(g.ClientSecret, s.cfg.ClientSecret)
	if secret == "" {
		return "", oauth2.AuthStyleInParams, nil
	}
	return secret, g.Server.AuthStyle, nil
}

// A refusedError is an authorization server's own refusal.
type refusedError struct{ code, description string }

func (e *refusedError) Error() string {
	if e.description == "" {
		return fmt.Sprintf("the authorization server answered %.100q", e.code)
	}
	return fmt.Sprintf("the authorization server answered %.100q (%.300q)", e.code, e.description)
}

// endsGrant reports whether only a new login can help.
func (e *refusedError) endsGrant(g grant) bool {
	return e.code == "invalid_grant" || e.code == "invalid_client" && g.Registered
}

// explain words the failure of a request. The library's errors quote the URL and the whole answer.
func explain(err error, secrets Secrets) error {
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if answer.ErrorCode == "" {
			return statusError(answer.Response)
		}
		return &refusedError{secrets.Redact(answer.ErrorCode), secrets.Redact(answer.ErrorDescription)}
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return errors.New("the authorization server gave no usable answer: " + secrets.Redact(err.Error()))
}

func statusError(resp *http.Response) error {
	return fmt.Errorf("the authorization server answered HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}

// revoke tells g's server that its tokens are no longer wanted, as RFC 7009 describes.
func (s *Source) revoke(ctx context.Context, g grant) error {
	form := url.Values{"token": {cmp.Or(g.RefreshToken, g.AccessToken)}}
	secret, style, err := s.authenticate(g, form)
	if err != nil {
		return err
	}
	if style == oauth2.AuthStyleInParams {
		form.Set("client_id", g.ClientID)
		if secret != "" {
			form.Set("client_secret", secret)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, g.Server.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if style != oauth2.AuthStyleInParams {
		req.SetBasicAuth(url.QueryEscape(g.ClientID), url.QueryEscape(secret))
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return explain(err, nil)
	}
	resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return statusError(resp)
	}
	return nil
}
