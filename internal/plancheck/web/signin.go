package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode"
)

// maxForm bounds a form that has a few short fields, in bytes.
const maxForm = 1 << 14

type signInPage struct {
	Next    string // the path that was asked for
	Name    string
	Refused bool
}

func hasToken(r *http.Request, token string) bool {
	want := cookieFor(token)
	if got, err := r.Cookie(want.Name); err == nil && same(got.Value, want.Value) {
		return true
	}
	return same(r.Header.Get("Authorization"), "Bearer "+token)
}

// askForToken uses a form, so that the token stays out of the browser's history.
func askForToken(w http.ResponseWriter, r *http.Request, p signInPage) error {
	w.Header().Set("WWW-Authenticate", "Bearer")
	if wantsFragment(r) {
		return statusError{http.StatusUnauthorized, errors.New("you are signed out: sign in from another tab to keep what you have typed here")}
	}
	return render(w, http.StatusUnauthorized, "sign-in", p)
}

// signIn leads on whoever gives the token, or has given it in another tab.
func signIn(w http.ResponseWriter, r *http.Request, token string) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	p := signInPage{Next: localPath(r.PostFormValue("next")), Name: cleanName(r.PostFormValue("name"))}
	if !same(strings.TrimSpace(r.PostFormValue("token")), token) && !hasToken(r, token) {
		p.Refused = r.Method == http.MethodPost
		return askForToken(w, r, p)
	}
	setCookie(w, r, cookieFor(token))
	if p.Name != "" {
		keepName(w, r, p.Name)
	}
	return redirect(w, r, p.Next)
}

func signOut(w http.ResponseWriter, r *http.Request, token string) error {
	setCookie(w, r, &http.Cookie{Name: cookieFor(token).Name, MaxAge: -1})
	keepName(w, r, "")
	return redirect(w, r, "/")
}

// wanted returns the page that r asks for or, if r is a form, the page that sent it.
func wanted(r *http.Request) string {
	if r.Method == http.MethodGet {
		return localPath(r.URL.RequestURI())
	}
	from, err := url.Parse(r.Referer())
	if err != nil {
		return "/"
	}
	return localPath(from.RequestURI())
}

// localPath returns path if a browser can only take it for one of this server's, and else "/".
// A browser reads a backslash as a slash, and drops tabs and newlines.
func localPath(path string) string {
	isUnsafe := func(c rune) bool { return c == '\\' || unicode.IsControl(c) }
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, isUnsafe) {
		return "/"
	}
	return path
}

// cookieFor names the cookie after the token, since servers on one host share cookies.
func cookieFor(token string) *http.Cookie {
	sum := sha256.Sum256([]byte("plancheck cookie " + token))
	return &http.Cookie{Name: "plancheck-" + hex.EncodeToString(sum[:2]), Value: hex.EncodeToString(sum[2:])}
}

func setCookie(w http.ResponseWriter, r *http.Request, cookie *http.Cookie) {
	cookie.Path, cookie.HttpOnly, cookie.SameSite = "/", true, http.SameSiteLaxMode
	cookie.Secure = r.Header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(w, cookie)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
