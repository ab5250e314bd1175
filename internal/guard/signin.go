package guard

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"unicode"
)

// maxForm bounds a form that has a few short fields, in bytes.
const maxForm = 1 << 14

// A Form asks for the token. It posts "token", "name" and "next" to /sign-in.
type Form struct {
	Next    string // the path that was asked for
	Name    string
	Refused bool // a wrong token was given
}

func (g Guard) hasToken(r *http.Request) bool {
	want := g.cookie()
	if got, err := r.Cookie(want.Name); err == nil && same(got.Value, want.Value) {
		return true
	}
	return same(r.Header.Get("Authorization"), "Bearer "+g.Token)
}

func (s Site) askForToken(w http.ResponseWriter, r *http.Request, form Form) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	s.AskForToken(w, r, form)
}

// signIn leads on whoever gives the token, or has given it in another tab.
func (g Guard) signIn(w http.ResponseWriter, r *http.Request, site Site) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	form := Form{Next: LocalPath(r.PostFormValue("next")), Name: cleanName(r.PostFormValue("name"))}
	if !same(strings.TrimSpace(r.PostFormValue("token")), g.Token) && !g.hasToken(r) {
		form.Refused = r.Method == http.MethodPost
		site.askForToken(w, r, form)
		return
	}
	setCookie(w, r, g.cookie())
	if form.Name != "" {
		g.keepName(w, r, form.Name)
	}
	http.Redirect(w, r, form.Next, http.StatusSeeOther)
}

func (g Guard) signOut(w http.ResponseWriter, r *http.Request) {
	setCookie(w, r, &http.Cookie{Name: g.cookie().Name, MaxAge: -1})
	g.keepName(w, r, "")
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

// Wanted returns the page that r asks for or, if r is a form, the page that sent it.
func Wanted(r *http.Request) string {
	if r.Method == http.MethodGet {
		return LocalPath(r.URL.RequestURI())
	}
	from, err := url.Parse(r.Referer())
	if err != nil {
		return "/"
	}
	return LocalPath(from.RequestURI())
}

// LocalPath returns path if a browser can only take it for one of this server's, and else "/".
// A browser reads a backslash as a slash, and drops tabs and newlines.
func LocalPath(path string) string {
	isUnsafe := func(c rune) bool { return c == '\\' || unicode.IsControl(c) }
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, isUnsafe) {
		return "/"
	}
	return path
}

// cookie is named after the token, since servers on one host share cookies.
func (g Guard) cookie() *http.Cookie {
	sum := sha256.Sum256([]byte(g.Program + " cookie " + g.Token))
	return &http.Cookie{Name: g.Program + "-" + hex.EncodeToString(sum[:2]), Value: hex.EncodeToString(sum[2:])}
}

func setCookie(w http.ResponseWriter, r *http.Request, cookie *http.Cookie) {
	cookie.Path, cookie.HttpOnly, cookie.SameSite = "/", true, http.SameSiteLaxMode
	cookie.Secure = r.Header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(w, cookie)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
