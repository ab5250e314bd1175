package web

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func (s *Server) upload(w http.ResponseWriter, r *http.Request) error {
	req, err := s.readUpload(w, r)
	if err != nil {
		return s.refuse(w, r, req, uploadError(err))
	}
	if err := s.begin(w, r, req); err != nil {
		return s.refuse(w, r, req, err)
	}
	return nil
}

// uploadError gives a status to a fault in an upload's form.
func uploadError(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("%w: the limit is %d MB", report.ErrTooLarge, report.MaxBytes>>20)}
	}
	return statusError{http.StatusBadRequest, err}
}

// begin starts the review that an upload asks for, and leads to its page.
func (s *Server) begin(w http.ResponseWriter, r *http.Request, req review.Request) error {
	sum, err := s.create(r, req)
	if err != nil {
		return err
	}
	if sum.Status == review.Complete {
		return leadTo(w, r, "/reviews/"+sum.ID+"?earlier=1")
	}
	opts := s.cfg.Run
	opts.Limits, opts.Unattended = req.Limits, sum.Status == review.Pending // an earlier review may be carried on
	if err := s.startWith(sum, opts); err != nil {
		return err
	}
	return leadTo(w, r, "/reviews/"+sum.ID)
}

// refuse says why an upload was not taken. The script leaves the form as it is, and
// without it the form is filled in again, but for its files.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, req review.Request, refusal error) error {
	if wantsFragment(r) {
		return refusal
	}
	return s.showHome(w, r, req.Codes, refusal)
}

// create keeps a review, unless there is no model to run it.
func (s *Server) create(r *http.Request, req review.Request) (review.Summary, error) {
	if s.cfg.NoModel != nil && !req.Scripted {
		return review.Summary{}, statusError{http.StatusServiceUnavailable, fmt.Errorf("%w, then start plancheck again", s.cfg.NoModel)}
	}
	sum, err := s.svc.Create(r.Context(), req)
	if err != nil {
		return sum, statusError{http.StatusUnprocessableEntity, err}
	}
	return sum, nil
}

// newRequest returns a request with the server's settings.
func (s *Server) newRequest() review.Request {
	return review.Request{Model: s.cfg.Model, PartBytes: s.cfg.PartBytes, WholeBytes: s.cfg.WholeBytes, Passes: s.cfg.Passes, Limits: s.cfg.Run.Limits}
}

func (s *Server) readUpload(w http.ResponseWriter, r *http.Request) (review.Request, error) {
	req := s.newRequest()
	if err := parseUpload(w, r, report.MaxBytes); err != nil {
		return req, err
	}
	defer func() { _ = r.MultipartForm.RemoveAll() }()
	req.Codes, req.Reuse = r.PostForm["code"], !r.PostForm.Has("fresh")
	headers := r.MultipartForm.File["report"]
	switch {
	case len(headers) == 0:
		return req, errors.New("choose one report")
	case len(headers) > 1 && !r.PostForm.Has("together"):
		return req, errors.New("choose one report, or set together to review the files as one submission")
	case len(req.Codes) == 0:
		return req, errors.New("choose at least one code to check the report against")
	}
	for _, header := range headers {
		data, err := readFile(header)
		if err != nil {
			return req, err
		}
		req.Files = append(req.Files, review.File{Name: header.Filename, Data: data})
	}
	var err error
	if given := r.PostForm.Get("max_cost"); given != "" {
		if req.Limits.Dollars, err = s.parseCost(given); err != nil {
			return req, err
		}
	}
	req.Facts, err = parseFacts(r.PostForm.Get("facts"))
	return req, err
}

// parseUpload reads a form whose files have at most maxBytes in all.
func parseUpload(w http.ResponseWriter, r *http.Request, maxBytes int64) error {
	limit := maxBytes + 1<<20 // with room for the form around the files
	if r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if err := r.ParseMultipartForm(1 << 20); err != nil {
		return fmt.Errorf("the upload did not arrive whole: %w", err)
	}
	return nil
}

func readFile(header *multipart.FileHeader) ([]byte, error) {
	file, err := header.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, header.Size)
	_, err = io.ReadFull(file, data)
	return data, err
}
