package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A resubmitPage is the form that starts a project's next round.
type resubmitPage struct {
	Last    *review.Review
	Round   int
	Codes   []choice
	Form    url.Values // as it was refused, or else as the last round had it
	Refusal error

	Model              string
	NoModel            bool
	MaxBytes, MaxFiles int
	MaxCost            float64
}

func (s *Server) resubmitForm(w http.ResponseWriter, r *http.Request) error {
	return s.showResubmit(w, r, nil)
}

func (s *Server) showResubmit(w http.ResponseWriter, r *http.Request, refusal error) error {
	rounds, err := s.svc.Rounds(r.PathValue("id"))
	if len(rounds) == 0 {
		return err
	}
	last, err := s.svc.Load(r.Context(), rounds[len(rounds)-1].ID)
	if err != nil {
		return err
	}
	p := resubmitPage{
		Last: last, Round: last.Round + 1, Form: r.PostForm, Refusal: refusal,
		Model: cmp.Or(s.cfg.Model, tenon.DefaultModel), NoModel: s.cfg.NoModel != nil,
		MaxBytes: report.MaxBytes, MaxFiles: review.MaxFiles, MaxCost: s.cfg.Run.Limits.Dollars,
	}
	if len(p.Form) == 0 {
		p.Form = url.Values{"code": names(last.Codes), "facts": {(&reviewPage{Review: last}).GivenFacts()}}
		if limit := s.inheritedCost(last.Limits); limit > 0 {
			p.Form.Set("max_cost", fmt.Sprint(limit))
		}
	}
	all, err := s.svc.Library().List(r.Context())
	if err != nil {
		return err
	}
	for _, code := range all {
		p.Codes = append(p.Codes, choice{code, slices.Contains(p.Form["code"], code.Name)})
	}
	status := http.StatusOK
	if refusal != nil {
		status = statusOf(refusal)
	}
	return render(w, status, "resubmit", p)
}

// inheritedCost returns the last round's limit on cost, within the server's.
func (s *Server) inheritedCost(last review.Limits) float64 {
	most := s.cfg.Run.Limits.Dollars
	if last.Dollars > 0 && (most <= 0 || last.Dollars < most) {
		return last.Dollars
	}
	return most
}

func (s *Server) resubmit(w http.ResponseWriter, r *http.Request) error {
	req, err := s.readResubmission(w, r)
	if err == nil {
		err = s.begin(w, r, req)
	}
	if err != nil && !wantsFragment(r) {
		return s.showResubmit(w, r, err)
	}
	return err
}

// readResubmission asks for the next round, with the last one's codes and facts unless the
// form gives others. The model and its passes are the server's, as for any upload.
func (s *Server) readResubmission(w http.ResponseWriter, r *http.Request) (review.Request, error) {
	files, responses, err := readRoundFiles(w, r)
	if err != nil {
		return review.Request{}, uploadError(err)
	}
	earlier, err := s.svc.Resubmission(r.PathValue("id"), files, responses)
	if err != nil {
		return earlier, err
	}
	req := s.newRequest()
	req.Files, req.Responses, req.Previous, req.Reuse = files, responses, earlier.Previous, !r.PostForm.Has("fresh")
	req.Codes, req.Facts, req.Limits.Dollars = earlier.Codes, earlier.Facts, s.inheritedCost(earlier.Limits)
	if err := s.checkFollows(r.PostForm.Get("follows"), req); err != nil {
		return req, err
	}
	if err := s.readSettings(r.PostForm, &req); err != nil {
		return req, statusError{http.StatusBadRequest, err}
	}
	return req, nil
}

func readRoundFiles(w http.ResponseWriter, r *http.Request) (files []review.File, responses *review.File, err error) {
	if err := parseUpload(w, r, report.MaxBytes); err != nil {
		return nil, nil, err
	}
	defer func() { _ = r.MultipartForm.RemoveAll() }()
	reports, answers := r.MultipartForm.File["report"], r.MultipartForm.File["responses"]
	switch {
	case len(reports) == 0:
		return nil, nil, errors.New("choose the revised report")
	case len(answers) > 1:
		return nil, nil, errors.New("the responses must be one file")
	}
	for _, header := range slices.Concat(reports, answers) {
		data, err := readFile(header)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, review.File{Name: header.Filename, Data: data})
	}
	if len(answers) == 1 {
		responses = &files[len(reports)]
	}
	return files[:len(reports)], responses, nil
}

// checkFollows refuses a form that was filled in for one round, and would now make a later one.
func (s *Server) checkFollows(id string, req review.Request) error {
	if id == "" || id == req.Previous {
		return nil
	}
	rounds, err := s.svc.Rounds(req.Previous)
	if len(rounds) > 0 && rounds[len(rounds)-1].ID == id { // these files are the last round's
		return nil
	}
	return cmp.Or[error](err, statusError{http.StatusConflict, errors.New("the project has had another review since this form was opened: reload the page to see it")})
}

// readSettings puts what a form gives in place of the last round's settings.
func (s *Server) readSettings(form url.Values, req *review.Request) (err error) {
	if form.Has("code") {
		req.Codes = form["code"]
	} else if form.Has("follows") { // the page's own form, with every box cleared
		return errors.New("choose at least one code to check the report against")
	}
	if given := form.Get("max_cost"); given != "" {
		if req.Limits.Dollars, err = s.parseCost(given); err != nil {
			return err
		}
	} else if form.Has("max_cost") {
		req.Limits.Dollars = s.cfg.Run.Limits.Dollars
	}
	if form.Has("facts") {
		req.Facts, err = parseFacts(form.Get("facts"))
	}
	return err
}
