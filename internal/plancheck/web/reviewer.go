package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os/user"
	"strings"
	"sync"
	"unicode"
)

const (
	nameCookie = "plancheck-reviewer"
	maxName    = 80 // characters
	unnamed    = "Reviewer"
)

// reviewer returns the name of whoever sent r, which is never empty. There are no
// accounts, so it is the name that they gave, or else the machine's user if only
// this machine is served.
func reviewer(r *http.Request) string {
	local, _ := r.Context().Value(localKey{}).(string)
	return cmp.Or(givenName(r), local, unnamed)
}

func givenName(r *http.Request) string {
	cookie, err := r.Cookie(nameCookie)
	if err != nil {
		return ""
	}
	name, _ := url.QueryUnescape(cookie.Value) // a damaged cookie is no name
	return cleanName(name)
}

// cleanName makes a name one short line of printable text.
func cleanName(name string) string {
	words := strings.FieldsFunc(name, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsPrint(c) })
	letters := []rune(strings.Join(words, " "))
	return strings.TrimSpace(string(letters[:min(len(letters), maxName)]))
}

type localKey struct{}

// asLocal marks r as coming from this machine's user.
func asLocal(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), localKey{}, localUser()))
}

var localUser = sync.OnceValue(func() string {
	u, err := user.Current()
	if err != nil {
		return ""
	}
	return cleanName(cmp.Or(u.Name, u.Username))
})
