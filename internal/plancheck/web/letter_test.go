package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
)

func doorSite(t *testing.T) (s *site, path string) {
	cfg, _ := withModel(t, doors.Forever())
	s = newSite(t, cfg)
	return s, s.finish(s.upload("doors.pdf", pdftest.File(pdftest.Page{Content: pdftest.Text(72, 100, 12, "Door 7 opens 30 in clear.")}), "code=digest"))
}

func TestLetterRoutes(t *testing.T) {
	s, path := doorSite(t)
	post := func(body string, status int, texts ...string) {
		t.Helper()
		want(t, s.do("POST", path+"/letter", body), status, texts...)
	}
	post("project=Typed&language=de", http.StatusUnprocessableEntity, "no letters in", ">Typed</textarea>")
	post("office=Alder&issue=", http.StatusUnprocessableEntity, "addressee, project, reviewer")
	// A stale form changes only what was typed in it.
	post("office=&was-office=&addressee=%3Cb%3EJuniper&project=Flats&reviewer=Okafor", http.StatusSeeOther)
	want(t, s.do("GET", path+"/export/html", ""), http.StatusOK, "DRAFT", "Alder", "&lt;b&gt;Juniper")
	post("issue=", http.StatusUnprocessableEntity, "finding 1 is undecided")
	post("issue=&anyway=on&seen=another", http.StatusUnprocessableEntity, "has changed")
	post("issue=&anyway=on", http.StatusSeeOther)

	issued, marked := s.do("GET", path+"/letters/1", "").Body.String(), s.do("GET", path+"/letters/1/markup/1", "")
	want(t, marked, http.StatusOK, "%PDF-", "/Highlight", "/T(Okafor)")
	s.do("POST", path+"/findings/1", "decision=dismiss")
	s.stop()
	s.start()
	want(t, s.do("GET", path+"/letter", ""), http.StatusOK, "Draft of a further letter")
	if now := s.do("GET", path+"/letters/1", "").Body.String(); now != issued || !strings.Contains(now, "30 in") {
		t.Errorf("the issued letter is now %s", now)
	}
	want(t, s.do("GET", path+"/letters/1/markup/1", ""), http.StatusOK, "/Highlight")
	if strings.Contains(s.do("GET", path+"/letters/draft/markup/1", "").Body.String(), "/Highlight") {
		t.Error("the draft marks a dismissed finding")
	}
	for _, absent := range []string{"/letters/2", "/letters/x", "/letters/1/markup/2"} {
		want(t, s.do("GET", path+absent, ""), http.StatusNotFound)
	}
}

func TestLetterInABrowser(t *testing.T) {
	browser := startBrowser(t)
	s, path := doorSite(t)
	b := openTab(t, browser, s)
	b.do(chromedp.Navigate(b.url + path))
	b.click("#to-letter")
	for name, text := range map[string]string{"addressee": "Juniper Design\n4 Mill Lane", "project": "Juniper Flats", "reviewer": "A. Okafor", "office": "Town of Alder"} {
		b.fill("[name="+name+"]", text)
	}
	b.click("#save")
	b.sees(".done", "saved")
	b.until(`document.querySelector("iframe").contentDocument.body.innerText.includes("Juniper Design\n4 Mill Lane")`)
	b.shoot("draft")
	b.click("#issue")
	b.sees(".refusal", "undecided")
	b.click("#anyway")
	b.click("#issue")
	b.sees("#issued", "1 comment needs a response")
	b.sees("#issued a", "doors.pdf, marked up")
	b.sees("#preview", "Letter 1, as issued")
	b.shoot("issued")
	b.do(chromedp.EmulateViewport(390, 800))
	b.until(`document.documentElement.scrollWidth <= 390`)
	b.shoot("phone")
}
