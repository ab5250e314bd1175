package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
	"github.com/tenon/tenon/tenontest"
)

func TestRefusedUploads(t *testing.T) {
	cfg, _ := withModel(t)
	s, report := newSite(t, cfg), reviewtest.Schedule(1)
	want(t, s.uploadAll(nil, "code=digest"), http.StatusBadRequest, "choose one report")
	want(t, s.upload("a.md", report), http.StatusBadRequest, "at least one code")
	want(t, s.upload("a.md", report, "code=absent"), http.StatusUnprocessableEntity, "no such code")
	want(t, s.upload("a.md", nil, "code=digest"), http.StatusUnprocessableEntity, "is empty")
	want(t, s.upload("a.pdf", []byte("%PDF-1.4\ncut short"), "code=digest"), http.StatusUnprocessableEntity, "damaged")
	want(t, s.do("POST", "/reviews", "report=a"), http.StatusBadRequest, "did not arrive whole")
	want(t, s.do("POST", "/reviews", "", "Content-Length: 200000000"), http.StatusRequestEntityTooLarge, "128 MB")
	want(t, s.do("GET", "/", ""), http.StatusOK, "None yet")

	s = newSite(t, web.Config{NoModel: cli.ErrNoModel})
	want(t, s.upload("a.md", report, "code=digest"), http.StatusServiceUnavailable, "set ANTHROPIC_API_KEY", "None yet")
}

func TestSameReportIsPaidForOnce(t *testing.T) {
	cfg, model := withModel(t, doors.Forever())
	s, report := newSite(t, cfg), reviewtest.Schedule(1)
	first := s.finish(s.upload("a.md", report, "code=digest"))
	again := s.finish(s.upload("a.md", report, "code=digest"))
	want(t, s.do("GET", again, ""), http.StatusOK, "reviewed before")
	if n := len(model.Requests()); !strings.HasPrefix(again, first) || n != 3 {
		t.Errorf("%s, then %s, after %d requests", first, again, n)
	}
	if fresh := s.finish(s.upload("a.md", report, "code=digest", "fresh=on")); strings.HasPrefix(fresh, first) {
		t.Error("a fresh review is the old one")
	}
	want(t, s.do("POST", first+"/delete", ""), http.StatusSeeOther)
	want(t, s.do("GET", first, ""), http.StatusNotFound)
}

func TestDecisionsWithoutScript(t *testing.T) {
	s := newSite(t, web.Config{})
	path := s.finish(s.do("POST", "/sample", ""))
	for _, step := range []struct{ form, shows string }{
		{"decision=edit&verdict=complies&severity=major&explanation=Two%0D%0Alines", `"explanation": "Two\nlines"`},
		{"decision=dismiss", `"dismissed": 1`},
		{"decision=undo", `"state": "edited"`},
		{"decision=undo", `"does_not_comply": 3`},
	} {
		want(t, s.do("POST", path+"/findings/1", step.form), http.StatusSeeOther)
		want(t, s.do("GET", path+"/export/json", ""), http.StatusOK, step.shows)
	}
	want(t, s.do("POST", path+"/findings/1", "decision=edit&verdict=complies&explanation=+"), http.StatusUnprocessableEntity, "needs an explanation")
	want(t, s.do("POST", path+"/findings/1", "decision=approve"), http.StatusBadRequest)
	want(t, s.do("POST", path+"/findings/99", "decision=accept"), http.StatusNotFound)
	for _, absent := range []string{path + "/export/docx", path + "/pages/1", "/reviews/unknown", "/unknown"} {
		want(t, s.do("GET", absent, ""), http.StatusNotFound)
	}
}

func TestFailureIsShownAndResumed(t *testing.T) {
	cfg, _ := withModel(t, tenontest.Fail(http.StatusUnauthorized, "bad key"), doors.Forever())
	s := newSite(t, cfg)
	path := s.finish(s.upload("a.md", reviewtest.Schedule(1), "code=digest"))
	want(t, s.do("GET", path, ""), http.StatusOK, "Incomplete", "check ANTHROPIC_API_KEY", "Resume")
	s.finish(s.do("POST", path+"/resume", ""))
	want(t, s.do("GET", path, ""), http.StatusOK, `data-status="complete"`, `id="finding-1"`)
}

func TestInterruptedReviewWaitsForAModel(t *testing.T) {
	stalled, asked := stall()
	cfg, _ := withModel(t, stalled)
	s := newSite(t, cfg)
	path := s.upload("a.md", reviewtest.Schedule(1), "code=digest").Header().Get("Location")
	<-asked
	want(t, s.do("POST", path+"/delete", ""), http.StatusConflict)
	s.stop()
	s.cfg.NoModel = cli.ErrNoModel
	s.start()
	want(t, s.do("GET", path, ""), http.StatusOK, "Interrupted", "not fully reviewed")
	want(t, s.do("POST", path+"/resume", ""), http.StatusServiceUnavailable, "set ANTHROPIC_API_KEY")
}

func TestAnEmptyLastCellIsACell(t *testing.T) {
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, cfg)
	path := s.finish(s.upload("a.md", []byte("| Door | Width |\n|---|---|\n| D1 | |\n"), "code=digest"))
	want(t, s.do("GET", path, ""), http.StatusOK, "<td>D1</td><td></td>")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<x-probe a="1">`
	cfg, _ := withModel(t,
		tenontest.Reply(
			tenontest.Call("search_building_code", map[string]string{"query": "doors " + markup}),
			tenontest.Call("lookup_building_code", `{"section":"1.1"}`)),
		tenontest.Reply(tenontest.Call("record_finding", map[string]string{
			"report_quote": "The door is " + markup + " wide.", "section": "1.1", "section_quote": "Doors shall be " + markup + " wide.",
			"verdict": "information_missing", "explanation": "</textarea>" + markup + "\u202e", "action": markup,
		})),
		tenontest.Say(markup))
	s := newSite(t, cfg)
	_, err := s.svc.Library().Add(t.Context(), "firm", codes.Document{Title: markup, Edition: markup, Provisions: []codes.Provision{{
		Number: "1.1", Heading: markup, Text: "Doors shall be " + markup + " wide.\n| Use | Width |\n| Exit | " + markup + " |",
		Advisories: []codes.Advisory{{Title: markup, Text: markup}},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	path := s.finish(s.upload(markup+".md", []byte("# "+markup+"\n\nThe door is "+markup+" wide.\n\nSo is "+markup), "code=firm"))
	want(t, s.do("GET", path, ""), http.StatusOK, `id="finding-1"`, "<mark>Doors shall be &lt;x-probe", "<td> Exit </td>", codes.AdvisoryNotice)
	for _, page := range []string{"/", path, path + "/changes", path + "/export/html", "/codes?q=doors", "/codes?q=%3Cx-probe%3E"} {
		body := s.do("GET", page, "").Body.String()
		if strings.Contains(body, "<x-probe") || strings.Contains(body, "\u202e") || !strings.Contains(body, "&lt;x-probe") {
			t.Errorf("%s: %s", page, body)
		}
	}
}
