package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A commentForm is a form that was sent with the fields of a comment.
type commentForm struct{ *http.Request }

func parseCommentForm(r *http.Request) (commentForm, error) {
	if err := r.ParseForm(); err != nil {
		return commentForm{}, statusError{http.StatusBadRequest, err}
	}
	return commentForm{r}, nil
}

func (f commentForm) field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(f.PostFormValue(name), "\r\n", "\n"))
}

func (f commentForm) assessment() review.Assessment {
	return review.Assessment{
		Verdict: review.Verdict(f.field("verdict")), Severity: review.Severity(f.field("severity")),
		Explanation: f.field("explanation"), Action: f.field("action"),
	}
}

func (f commentForm) reference() review.Reference {
	return review.Reference{Code: f.field("code"), Section: f.field("section"), Quote: f.field("section_quote")}
}

// keeps reports whether a field is absent, or has the text that the page put in it.
func (f commentForm) keeps(name, shown string) bool {
	return !f.PostForm.Has(name) || slices.Equal(strings.Fields(f.field(name)), strings.Fields(cli.Safe(shown)))
}

// edit returns the decision that the form makes of a finding.
func (f commentForm) edit(finding review.Finding) (review.Decision, error) {
	d := review.Decision{
		State: review.Edited, Edit: new(f.assessment()), Note: f.field("note"), Outcome: review.Outcome(f.field("outcome")),
		Cite: finding.Decision.Cite, Quote: finding.Decision.Quote,
		Hide: review.Hidden{
			Comparison: f.field("hide_comparison") != "", Working: f.field("hide_working") != "", Exception: f.field("hide_exception") != "",
		},
	}
	cited := finding.Citation
	keepsCode := cited.Code == "" || f.field("code") == "" || f.keeps("code", cited.Code)
	if !keepsCode || !f.keeps("section", cited.Number) || !f.keeps("section_quote", cited.Quote) {
		if d.Cite = f.reference(); d.Cite.Section == "" {
			return d, statusError{http.StatusUnprocessableEntity, errors.New("the comment needs a section")}
		}
	}
	if !f.keeps("report_quote", finding.Evidence.Quote) {
		d.Quote = f.field("report_quote")
	}
	return d, nil
}

func (s *Server) decide(w http.ResponseWriter, r *http.Request) error {
	form, err := parseCommentForm(r)
	if err != nil {
		return err
	}
	id := r.PathValue("id")
	f, err := s.finding(r, id, r.PathValue("number"))
	if err != nil {
		return err
	}
	d := f.Decision // so that dismissing a finding keeps its edit
	switch form.field("decision") {
	case "accept":
		d.State = review.Accepted
	case "dismiss":
		d.State = review.Dismissed
	case "edit":
		if d, err = form.edit(f); err != nil {
			return err
		}
	case "undo":
		d = f.Undone()
	default:
		return statusError{http.StatusBadRequest, errors.New("the decision must be accept, edit, dismiss or undo")}
	}
	d.By, d.Revision = s.reviewer(r), cmp.Or(form.field("revision"), f.Revision())
	if err := s.svc.Decide(r.Context(), id, f.Number, d); err != nil {
		return err
	}
	return s.changed(w, r, f.Number)
}

// finding loads the finding of a review that has a number.
func (s *Server) finding(r *http.Request, id, number string) (review.Finding, error) {
	rev, err := s.svc.Load(r.Context(), id)
	if err != nil {
		return review.Finding{}, err
	}
	i := slices.IndexFunc(rev.Findings, func(f review.Finding) bool { return strconv.Itoa(f.Number) == number })
	if i < 0 {
		return review.Finding{}, statusError{http.StatusNotFound, errors.New("the review has no such finding: the model may have withdrawn it")}
	}
	return rev.Findings[i], nil
}
