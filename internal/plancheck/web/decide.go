package web

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

func (s *Server) decide(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return statusError{http.StatusBadRequest, err}
	}
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	number, _ := strconv.Atoi(r.PathValue("number"))
	i := slices.IndexFunc(rev.Findings, func(f review.Finding) bool { return f.Number == number })
	if i < 0 {
		return notFound(w, r)
	}
	field := func(name string) string {
		return strings.TrimSpace(strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"))
	}
	if seen := field("revision"); seen != "" && seen != revision(rev.Findings[i]) {
		return statusError{http.StatusConflict, errors.New("the model has just amended this finding: read it again, and then decide")}
	}
	d := rev.Findings[i].Decision // so that dismissing a finding keeps its edit
	switch field("decision") {
	case "accept":
		d.State = review.Accepted
	case "dismiss":
		d.State = review.Dismissed
	case "edit":
		d = review.Decision{State: review.Edited, Note: field("note"), Edit: &review.Assessment{
			Verdict: review.Verdict(field("verdict")), Explanation: field("explanation"), Action: field("action"),
		}}
		if d.Edit.Verdict != review.Complies {
			d.Edit.Severity = review.Severity(field("severity"))
		}
	case "undo":
		if d.State == review.Edited || d.Edit == nil {
			d = review.Decision{}
		} else {
			d.State = review.Edited
		}
	default:
		return statusError{http.StatusBadRequest, errors.New("the decision must be accept, edit, dismiss or undo")}
	}
	if err := s.svc.Decide(r.Context(), rev.ID, number, d); err != nil {
		return err
	}
	return s.changed(w, r, number)
}
