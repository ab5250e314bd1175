package web_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
	"github.com/tenon/tenon/tenontest"
)

const (
	firstDoors = "Door A opens 30 in clear.\n\nDoor B opens 29 in clear.\n\nDoor C opens 28 in clear.\n\nDoor D opens 36 in clear.\n"

	// In secondDoors, A is fixed, B is not, C is wrongly fixed, D has moved and G is new.
	secondDoors = "Door D opens 36 in clear.\n\nDoor A opens 34 in clear.\n\nDoor B opens 29 in clear.\n\nDoor C opens 31 in clear.\n\n" +
		"At the new <b>loading bay</b> by the north yard, a hatch called Door G opens 25 in clear.\n"
	doorResponses = "Door A: widened <i>as asked</i>.\n\nDoor B: it serves a cupboard.\n"
)

func roundSite(t *testing.T) (*site, *tenontest.Server) {
	model := tenontest.NewServer(t, tenontest.Func(reviewtest.Rounds).Forever())
	return newSite(t, web.Config{Run: review.RunOptions{Client: model.Client().Options}}), model
}

// resubmit sends a form whose fields are "name=value", or "name:file name=contents".
func (s *site) resubmit(review string, fields ...string) *httptest.ResponseRecorder {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		if name, fileName, isFile := strings.Cut(name, ":"); isFile {
			file, _ := form.CreateFormFile(name, fileName)
			_, _ = file.Write([]byte(value))
		} else {
			_ = form.WriteField(name, value)
		}
	}
	form.Close()
	return s.do("POST", review+"/resubmit", body.String(), "Content-Type: "+form.FormDataContentType())
}

func TestRoundRoutes(t *testing.T) {
	s, model := roundSite(t)
	first := s.finish(s.upload("doors.md", []byte(firstDoors), "code=digest", "facts=use = office"))
	follows, revised, responses := "follows="+path.Base(first), "report:b.txt="+secondDoors, "responses:r.txt="+doorResponses
	want(t, s.do("GET", first+"/resubmit", ""), http.StatusOK, "Round 2", "use = office", "3 comments open")
	want(t, s.do("GET", first+"/compare", ""), http.StatusNotFound, "first round")
	want(t, s.do("POST", first+"/sample", ""), http.StatusUnprocessableEntity, "Only the sample")
	want(t, s.do("GET", "/reviews/0000ffff/resubmit", ""), http.StatusNotFound)
	want(t, s.resubmit("/reviews/0000ffff", revised), http.StatusNotFound)
	want(t, s.resubmit(first, responses, "facts=use = shop"), http.StatusBadRequest, "the revised report", "use = shop")
	want(t, s.resubmit(first, revised, responses, responses), http.StatusBadRequest, "one file")
	want(t, s.resubmit(first, revised, follows), http.StatusBadRequest, "at least one code")
	want(t, s.resubmit(first, revised, "responses:r.pdf=no PDF"), http.StatusUnprocessableEntity, "r.pdf")

	second := s.finish(s.resubmit(first, revised, responses))
	want(t, s.do("GET", second, ""), http.StatusOK, "3 comments open (1 new), 1 closed", "use = office", "widened &lt;i&gt;as asked", "The follow-up pass")
	want(t, s.do("GET", first, ""), http.StatusOK, "gone on to")

	// A form that is sent twice is paid for once, and a stale one makes no further round.
	asked := len(model.Requests())
	for _, id := range []string{first, second} {
		if again := s.finish(s.resubmit(id, revised, responses, "code=digest", "follows="+path.Base(id))); again != second+"?earlier=1" {
			t.Errorf("the same files led to %s", again)
		}
	}
	want(t, s.resubmit(first, "report:c.md="+firstDoors, "code=digest", follows), http.StatusConflict, "since this form was opened")
	if len(model.Requests()) != asked {
		t.Error("the model was asked again")
	}

	want(t, s.do("POST", second+"/findings/4/outcome", "outcome=resolved"), http.StatusUnprocessableEntity, "not a comment from an earlier round")
	want(t, s.do("POST", second+"/findings/2/outcome", "outcome=fine"), http.StatusUnprocessableEntity)
	want(t, s.do("POST", second+"/findings/2/outcome", ""), http.StatusUnprocessableEntity)
	want(t, s.do("POST", second+"/findings/2/outcome", "outcome=resolved&revision=old"), http.StatusConflict)
	want(t, s.do("POST", second+"/findings/1/outcome", "outcome=still_open"), http.StatusSeeOther)
	want(t, s.do("GET", second, ""), http.StatusOK, "4 comments open (1 new), 0 closed")

	const asks = "the wording that was typed"
	s.do("POST", second+"/findings/2/outcome", "outcome=resolved")
	if strings.Contains(s.do("GET", second, "").Body.String(), asks) {
		t.Error("the page guards words that nobody typed")
	}
	s.do("POST", second+"/findings/3", "decision=edit&verdict=does_not_comply&explanation=Mine.&action=Widen.")
	want(t, s.do("GET", second, ""), http.StatusOK, asks)

	afresh := s.finish(s.resubmit(second, revised, responses, "facts=use = shop"))
	want(t, s.do("GET", afresh, ""), http.StatusOK, "checked again too, because the reviewer&#39;s facts have changed")
	want(t, s.do("GET", second, ""), http.StatusOK, afresh+`">a newer review of round 2`)

	s.do("POST", first+"/delete", "")
	want(t, s.do("GET", second+"/compare", ""), http.StatusOK, "without its images", "keeps its findings", "<del>30</del>", "<ins>34</ins>", "&lt;b&gt;loading bay")
}
