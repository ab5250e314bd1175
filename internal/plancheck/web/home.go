package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/tenon/tenon"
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
	Reviews   []review.Summary
	Codes     []choice
	Model     string
	NoModel   bool
	MaxBytes  int
	Limits    string
	Refusal   error // of an upload
	ListError error
}

func (s *Server) home(w http.ResponseWriter, r *http.Request) error {
	return s.showHome(w, r, nil, nil)
}

func (s *Server) showHome(w http.ResponseWriter, r *http.Request, chosen []string, refusal error) error {
	p := homePage{
		Model: s.cfg.Model, NoModel: s.cfg.NoModel != nil, Refusal: refusal, MaxBytes: report.MaxBytes,
		Limits: fmt.Sprintf("%d MB and %d pages", report.MaxBytes>>20, report.MaxPages),
	}
	if p.Model == "" {
		p.Model = tenon.DefaultModel
	}
	p.Reviews, p.ListError = s.svc.List()
	for i, sum := range p.Reviews {
		if stamp, _ := s.progress(sum.ID); stamp != "" {
			p.Reviews[i].Status = review.Running
		}
		if chosen == nil && !sum.Scripted { // an office checks most reports against the same codes
			chosen = names(sum.Codes)
		}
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

func (s *Server) upload(w http.ResponseWriter, r *http.Request) error {
	req, err := s.readUpload(w, r)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("%w: the limit is %d MB", report.ErrTooLarge, report.MaxBytes>>20)}
	} else if err != nil {
		err = statusError{http.StatusBadRequest, err}
	} else if s.cfg.NoModel != nil {
		err = statusError{http.StatusServiceUnavailable, fmt.Errorf("%w, then start plancheck again", s.cfg.NoModel)}
	}
	if err != nil {
		return s.showHome(w, r, req.Codes, err)
	}
	sum, err := s.svc.Create(r.Context(), req)
	if err != nil {
		return s.showHome(w, r, req.Codes, statusError{http.StatusUnprocessableEntity, err})
	}
	if sum.Status == review.Complete {
		return redirect(w, r, "/reviews/"+sum.ID+"?earlier=1")
	}
	if err := s.start(sum); err != nil {
		return err
	}
	return redirect(w, r, "/reviews/"+sum.ID)
}

func (s *Server) readUpload(w http.ResponseWriter, r *http.Request) (review.Request, error) {
	const limit = report.MaxBytes + 1<<20 // with room for the form around the file
	req := review.Request{Model: s.cfg.Model, PartBytes: s.cfg.PartBytes, Limits: s.cfg.Run.Limits}
	if r.ContentLength > limit {
		return req, &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if err := r.ParseMultipartForm(1 << 20); err != nil {
		return req, fmt.Errorf("the upload did not arrive whole: %w", err)
	}
	defer func() { _ = r.MultipartForm.RemoveAll() }()
	req.Codes, req.Reuse = r.PostForm["code"], !r.PostForm.Has("fresh")
	files := r.MultipartForm.File["report"]
	switch {
	case len(files) != 1:
		return req, errors.New("choose one report")
	case len(req.Codes) == 0:
		return req, errors.New("choose at least one code to check the report against")
	}
	file, err := files[0].Open()
	if err != nil {
		return req, err
	}
	defer file.Close()
	req.Name, req.Data = files[0].Filename, make([]byte, files[0].Size)
	_, err = io.ReadFull(file, req.Data)
	return req, err
}

func (s *Server) delete(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if stamp, _ := s.progress(id); stamp != "" {
		return review.ErrRunning
	}
	if err := s.svc.Delete(r.Context(), id); err != nil {
		return err
	}
	return redirect(w, r, "/")
}
