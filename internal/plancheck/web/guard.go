package web

import (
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
			admit(next, w, asLocal(r), false)
		case r.URL.Path == "/sign-in":
			return signIn(w, r, token)
		case r.URL.Path == "/sign-out" && r.Method == http.MethodPost:
			return signOut(w, r, token)
		case strings.HasPrefix(r.URL.Path, "/static/") || hasToken(r, token):
			admit(next, w, r, true)
		default:
			return askForToken(w, r, signInPage{Next: wanted(r), Name: givenName(r)})
		}
		return nil
	})
}
