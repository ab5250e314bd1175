package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/guard"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A choice is a code's checkbox.
type choice struct {
	codes.Code
	Chosen bool
}

type homePage struct {
	projectList
	Codes    []choice
	Model    string
	NoModel  bool
	MaxBytes int
	MaxFiles int
	Limits   string
	Refusal  error      // of an upload
	Form     url.Values // that came with it
	MaxCost  float64    // the server's limit, if it is above zero
}

func (s *Server) home(w http.ResponseWriter, r *http.Request) error {
	if wantsFragment(r) {
		return render(w, http.StatusOK, "projects", s.listProjects(r))
	}
	return s.showHome(w, r, nil, nil)
}

func (s *Server) showHome(w http.ResponseWriter, r *http.Request, chosen []string, refusal error) error {
	p := homePage{
		Model: s.cfg.Model, NoModel: s.cfg.NoModel != nil, Refusal: refusal, Form: r.PostForm,
		projectList: s.listProjects(r), MaxCost: s.cfg.Run.Limits.Dollars,
		MaxBytes: report.MaxBytes, MaxFiles: review.MaxFiles,
		Limits: fmt.Sprintf("%d MB and %d pages", report.MaxBytes>>20, report.MaxPages),
	}
	if p.Model == "" {
		p.Model = tenon.DefaultModel
	}
	if chosen == nil { // an office checks most reports against the same codes
		chosen = p.lastCodes
	}
	all, err := s.svc.Library().List(r.Context())
	if err != nil {
		return err
	}
	for _, code := range all {
		p.Codes = append(p.Codes, choice{code, slices.Contains(chosen, code.Name)})
	}
	if !slices.ContainsFunc(p.Codes, func(c choice) bool { return c.Chosen }) {
		p.Codes[0].Chosen = true // there is always the digest
	}
	status := http.StatusOK
	if refusal != nil {
		status = statusOf(refusal)
	}
	return render(w, status, "home", p)
}

func names(list []codes.Code) []string {
	var names []string
	for _, code := range list {
		names = append(names, code.Name)
	}
	return names
}

func (s *Server) delete(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if s.progress(id).Stamp != "" {
		return review.ErrRunning
	}
	if err := s.svc.Delete(r.Context(), id); err != nil {
		return err
	}
	return redirect(w, r, guard.LocalPath(r.PostFormValue("next")))
}
