package guard

import (
	"cmp"
	"net/http"
	"net/url"
	"os/user"
	"strings"
	"sync"
	"unicode"
)

const maxName = 80 // characters

// Name returns the name of whoever sent a request that was admitted, or "". There are no
// accounts, so it is the name that they gave, or else the machine's user if only
// this machine is served.
func (g Guard) Name(r *http.Request) string {
	if g.Token == "" {
		return cmp.Or(g.givenName(r), localUser())
	}
	return g.givenName(r)
}

// Rename has the browser remember the "name" of a form, and returns it. If that is
// blank, it changes nothing and returns "".
func (g Guard) Rename(w http.ResponseWriter, r *http.Request) string {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	name := cleanName(r.PostFormValue("name"))
	if name != "" {
		g.keepName(w, r, name)
	}
	return name
}

func (g Guard) nameCookie() string { return g.Program + "-reviewer" }

func (g Guard) givenName(r *http.Request) string {
	cookie, err := r.Cookie(g.nameCookie())
	if err != nil {
		return ""
	}
	name, _ := url.QueryUnescape(cookie.Value) // a damaged cookie is no name
	return cleanName(name)
}

// keepName has the browser remember a name or, if it is empty, forget it.
func (g Guard) keepName(w http.ResponseWriter, r *http.Request, name string) {
	const year = 365 * 24 * 60 * 60
	cookie := &http.Cookie{Name: g.nameCookie(), Value: url.QueryEscape(name), MaxAge: year}
	if name == "" {
		cookie.MaxAge = -1
	}
	setCookie(w, r, cookie)
}

// cleanName makes a name one short line of printable text.
func cleanName(name string) string {
	words := strings.FieldsFunc(name, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsPrint(c) })
	letters := []rune(strings.Join(words, " "))
	return strings.TrimSpace(string(letters[:min(len(letters), maxName)]))
}

var localUser = sync.OnceValue(func() string {
	u, err := user.Current()
	if err != nil {
		return ""
	}
	return cleanName(cmp.Or(u.Name, u.Username))
})
