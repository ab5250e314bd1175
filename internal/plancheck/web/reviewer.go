package web

import (
	"cmp"
	"context"
	"errors"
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

// keepName has the browser remember a name or, if it is empty, forget it.
func keepName(w http.ResponseWriter, r *http.Request, name string) {
	const year = 365 * 24 * 60 * 60
	cookie := &http.Cookie{Name: nameCookie, Value: url.QueryEscape(name), MaxAge: year}
	if name == "" {
		cookie.MaxAge = -1
	}
	setCookie(w, r, cookie)
}

func rename(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	name := cleanName(r.PostFormValue("name"))
	if name == "" {
		return statusError{http.StatusBadRequest, errors.New("give a name")}
	}
	keepName(w, r, name)
	if v, ok := w.(visit); ok && wantsFragment(r) {
		v.Name = name
		return render(w, http.StatusOK, "visitor-menu", v)
	}
	return redirect(w, r, wanted(r))
}

// A visit is a response that knows whom it is for, so that every page's header can say.
type visit struct {
	http.ResponseWriter
	Name     string
	SignedIn bool
}

func (v visit) Unwrap() http.ResponseWriter { return v.ResponseWriter }

func admit(next http.Handler, w http.ResponseWriter, r *http.Request, signedIn bool) {
	next.ServeHTTP(visit{w, reviewer(r), signedIn}, r)
}

// withVisitor fills the place that the "visitor" template leaves in a page.
func withVisitor(w http.ResponseWriter, page string) (string, error) {
	v, admitted := w.(visit)
	before, after, found := strings.Cut(page, `<details id="visitor" hidden></details>`)
	if !admitted || !found {
		return page, nil
	}
	var menu strings.Builder
	err := templates.ExecuteTemplate(&menu, "visitor-menu", v)
	return before + menu.String() + after, err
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
