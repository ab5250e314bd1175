// Package guard decides who can reach the pages of "tenon serve" and "plancheck serve":
// this machine or, if there is a token, those who have it.
package guard

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

const minToken = 16

// Policy is the Content-Security-Policy of a response that sets no other.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A Guard stands before one program's server.
type Guard struct {
	Program string // names the cookies, and the variable that holds the token
	Token   string // without one, only this machine is served
}

// FromEnv returns the guard with the token that the environment has for a program, if any.
func FromEnv(program string) Guard {
	g := Guard{Program: program}
	g.Token = strings.TrimSpace(os.Getenv(g.variable()))
	return g
}

func (g Guard) variable() string { return strings.ToUpper(g.Program) + "_TOKEN" }

// A Site is what a Guard protects, and shows the guard's answers in its own style.
type Site struct {
	Serve  http.Handler // gets the requests that are admitted
	Public string       // how the paths that need no token begin, such as those of style sheets

	// Refuse shows why a request was refused with 403.
	Refuse func(http.ResponseWriter, *http.Request, error)

	// AskForToken answers with 401 and the form, which keeps the token out of the browser's history.
	AskForToken func(http.ResponseWriter, *http.Request, Form)
}

// Protect returns the site's handler, which also has /sign-in and /sign-out if there is a token.
//
// Checking Host stops a site that points its own name at this machine. With a token
// any name will do, since the browser keeps the cookie from such a site.
func (g Guard) Protect(site Site) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", Policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		switch {
		case g.Token == "" && (!isLoopback(r.Host) || !isLoopback(r.RemoteAddr)):
			site.Refuse(w, r, fmt.Errorf("this server answers only at localhost: to reach it by another name, start it with %s set", g.variable()))
		case origins.Check(r) != nil:
			site.Refuse(w, r, errors.New("another site sent this request, so it was refused"))
		case g.Token == "":
			site.Serve.ServeHTTP(w, r)
		case r.URL.Path == "/sign-in":
			g.signIn(w, r, site)
		case r.URL.Path == "/sign-out" && r.Method == http.MethodPost:
			g.signOut(w, r)
		case site.isPublic(r) || g.hasToken(r):
			site.Serve.ServeHTTP(w, r)
		default:
			site.askForToken(w, r, Form{Next: Wanted(r), Name: g.givenName(r)})
		}
	})
}

// isLoopback reports whether a host, with or without a port, can only be this machine.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

func (s Site) isPublic(r *http.Request) bool {
	return s.Public != "" && strings.HasPrefix(r.URL.Path, s.Public)
}
