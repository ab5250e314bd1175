package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
)

func TestSignInLeadsOnlyToThisServer(t *testing.T) {
	s := newSite(t, web.Config{Token: token})
	for next, location := range map[string]string{
		"/codes?q=a+b": "/codes?q=a+b", "": "/", "https://other.example/": "/", "//other.example": "/",
		`/\other.example`: "/", "/\t/other.example": "/", `/./\other.example`: "/", "/a/..//other.example": "/other.example",
	} {
		w := s.do("POST", "/sign-in", url.Values{"token": {token}, "next": {next}}.Encode())
		if got := w.Header().Get("Location"); got != location {
			t.Errorf("%q leads to %q, want %q", next, got, location)
		}
	}
	want(t, s.do("POST", "/sample", "", "Referer: http://localhost:7526/?page=2"), http.StatusUnauthorized, `name="next" value="/?page=2"`)
	want(t, s.do("POST", "/sign-in", "token="+token, "Authorization: Bearer "+token), http.StatusSeeOther)
}

func TestCostLimitIsWithinTheServers(t *testing.T) {
	cfg, model := withModel(t, doors.Forever())
	cfg.Run.Limits.Dollars = 2
	s := newSite(t, cfg)
	path := s.finish(s.upload("a.md", reviewtest.Schedule(1), "code=digest", "max_cost=0.000001"))
	for _, limit := range []string{"2.01", "-1", "0", "NaN", "Inf", "two"} {
		want(t, s.do("POST", path+"/resume", "max_cost="+limit), http.StatusUnprocessableEntity)
		want(t, s.upload("b.md", reviewtest.Schedule(1), "code=digest", "max_cost="+limit), http.StatusBadRequest)
	}
	if n := len(model.Requests()); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
	s.finish(s.do("POST", path+"/resume", ""))
	want(t, s.do("GET", path, ""), http.StatusOK, `data-status="complete"`)
}

func TestRefusedUploadIsFilledInAgain(t *testing.T) {
	cfg, _ := withModel(t)
	w := newSite(t, cfg).upload("a.md", nil, "code=digest", "fresh=on", "facts=use = shop", "max_cost=3")
	want(t, w, http.StatusUnprocessableEntity, `name="fresh" checked`, "use = shop", `value="3"`)
}

func TestACodeMustBeUploaded(t *testing.T) {
	s := newSite(t, web.Config{})
	want(t, s.do("POST", "/codes", "name=a&file=rules.md"), http.StatusBadRequest, "The code was not added")
	want(t, s.do("POST", "/codes", "", "Content-Length: 200000000"), http.StatusRequestEntityTooLarge, "100 MB")
}
