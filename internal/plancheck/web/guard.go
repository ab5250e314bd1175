package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const minToken = 16

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// CheckAddress returns an error unless it is safe to listen on addr with token.
func CheckAddress(addr, token string) error {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return fmt.Errorf("%q is not a host and a port, such as 127.0.0.1:8080", addr)
	}
	switch {
	case token == "" && !isLoopback(addr):
		return fmt.Errorf("other machines could reach %s: set PLANCHECK_TOKEN to a secret of at least %d characters, or listen on 127.0.0.1", addr, minToken)
	case token != "" && len(token) < minToken:
		return fmt.Errorf("PLANCHECK_TOKEN is too easy to guess: use at least %d characters", minToken)
	}
	return nil
}

// isLoopback reports whether a host, with or without a port, can only be this machine.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// guard admits this machine or, if there is a token, those who have it.
//
// Checking Host stops a site that points its own name at this machine. With a token
// any name will do, since the browser keeps the cookie from such a site.
func guard(token string, next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return handler(func(w http.ResponseWriter, r *http.Request) error {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch {
		case token == "" && (!isLoopback(r.Host) || !isLoopback(r.RemoteAddr)):
			return statusError{http.StatusForbidden, errors.New("this server answers only at localhost: to reach it by another name, start it with PLANCHECK_TOKEN set")}
		case origins.Check(r) != nil:
			return statusError{http.StatusForbidden, errors.New("another site sent this request, so it was refused")}
		case token == "":
			next.ServeHTTP(w, asLocal(r))
			return nil
		case strings.HasPrefix(r.URL.Path, "/static/") || hasToken(r, token):
			next.ServeHTTP(w, r)
			return nil
		}
		return signIn(w, r, token)
	})
}

func hasToken(r *http.Request, token string) bool {
	want := cookieFor(token)
	if got, err := r.Cookie(want.Name); err == nil && same(got.Value, want.Value) {
		return true
	}
	return same(r.Header.Get("Authorization"), "Bearer "+token)
}

// signIn asks for the token, in a form so that it stays out of the browser's history.
func signIn(w http.ResponseWriter, r *http.Request, token string) error {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<12)
	tried := r.Method == http.MethodPost && r.URL.Path == "/sign-in"
	if tried && same(strings.TrimSpace(r.PostFormValue("token")), token) {
		cookie := cookieFor(token)
		cookie.Secure = r.Header.Get("X-Forwarded-Proto") == "https"
		http.SetCookie(w, cookie)
		return redirect(w, r, "/")
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	if wantsFragment(r) {
		return statusError{http.StatusUnauthorized, errors.New("you are signed out: reload the page")}
	}
	return render(w, http.StatusUnauthorized, "sign-in", tried)
}

// cookieFor names the cookie after the token, since servers on one host share cookies.
func cookieFor(token string) *http.Cookie {
	sum := sha256.Sum256([]byte("plancheck cookie " + token))
	return &http.Cookie{
		Name: "plancheck-" + hex.EncodeToString(sum[:2]), Value: hex.EncodeToString(sum[2:]),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
