package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/web"
)

const token = "a-token-for-tests-only"

func TestCheckAddress(t *testing.T) {
	for _, c := range []struct{ addr, token, problem string }{
		{"127.0.0.1:7526", "", ""},
		{"[::1]:0", "", ""},
		{"localhost:80", "", ""},
		{":7526", "", "set PLANCHECK_TOKEN"},
		{"0.0.0.0:7526", "", "set PLANCHECK_TOKEN"},
		{"[::]:7526", "", "set PLANCHECK_TOKEN"},
		{"localhost.example:7526", "", "set PLANCHECK_TOKEN"},
		{":7526", token, ""},
		{":7526", "secret", "too easy to guess"},
		{"7526", "", "not a host and a port"},
	} {
		err := web.CheckAddress(c.addr, c.token)
		if (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%q with token %q: %v", c.addr, c.token, err)
		}
	}
}

func TestOnlyThisMachineIsServed(t *testing.T) {
	s := newSite(t, web.Config{})
	for header, status := range map[string]int{
		"Host: 127.0.0.1:7526":         http.StatusOK,
		"Host: [::1]:7526":             http.StatusOK,
		"Host: LOCALHOST":              http.StatusOK,
		"Host: other.example:7526":     http.StatusForbidden,
		"Host: localhost.example":      http.StatusForbidden,
		"Host: 127.0.0.1.example:7526": http.StatusForbidden,
		"Host: ":                       http.StatusForbidden,
		"RemoteAddr: 192.0.2.1:50000":  http.StatusForbidden,
	} {
		w := s.do("GET", "/", "", header)
		if policy := w.Header().Get("Content-Security-Policy"); w.Code != status || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: status %d with the policy %q", header, w.Code, policy)
		}
	}
}

func TestOtherSitesChangeNothing(t *testing.T) {
	s := newSite(t, web.Config{})
	for _, header := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://other.example", "Origin: http://localhost:8080"} {
		want(t, s.do("POST", "/sample", "", header), http.StatusForbidden, "Another site")
	}
	want(t, s.do("GET", "/sample", ""), http.StatusNotFound)
	want(t, s.do("GET", "/", ""), http.StatusOK, "None yet")
	want(t, s.do("POST", "/sample", "", "Origin: http://localhost:7526"), http.StatusSeeOther)
}

func TestToken(t *testing.T) {
	s := newSite(t, web.Config{Token: token})
	for _, route := range []string{"GET /", "GET /codes", "POST /sample", "GET /reviews/00000000/export/json", "GET /?token=" + token} {
		method, path, _ := strings.Cut(route, " ")
		want(t, s.do(method, path, ""), http.StatusUnauthorized, "Sign in")
	}
	want(t, s.do("GET", "/", "", "Authorization: Bearer wrong"), http.StatusUnauthorized)
	want(t, s.do("POST", "/sign-in", "token=wrong"), http.StatusUnauthorized, "not this server")
	want(t, s.do("GET", "/", "", "Authorization: Bearer "+token), http.StatusOK)
	want(t, s.do("GET", "/static/base.css", ""), http.StatusOK)

	cookies := s.do("POST", "/sign-in", "token="+token).Result().Cookies()
	if len(cookies) != 1 || !cookies[0].HttpOnly || strings.Contains(cookies[0].String(), token) {
		t.Fatalf("cookies: %v", cookies)
	}
	cookie := "Cookie: " + cookies[0].Name + "=" + cookies[0].Value
	want(t, s.do("GET", "/", "", cookie, "Host: office.example", "RemoteAddr: 192.0.2.1:50000"), http.StatusOK, "Projects")
	want(t, s.do("GET", "/", "", cookie+"0"), http.StatusUnauthorized)
	want(t, s.do("POST", "/sample", "", cookie, "Sec-Fetch-Site: cross-site"), http.StatusForbidden)
}
