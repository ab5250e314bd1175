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
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("%w: the limit is %d MB", report.ErrTooLarge, report.MaxBytes>>20)}
	} else if err != nil {
		err = statusError{http.StatusBadRequest, err}
	}
	if err != nil {
		return s.showHome(w, r, req.Codes, err)
	}
	sum, err := s.create(r, req)
	if err != nil {
		return s.showHome(w, r, req.Codes, err)
	}
	if sum.Status == review.Complete {
		return redirect(w, r, "/reviews/"+sum.ID+"?earlier=1")
	}
	if err := s.start(sum); err != nil {
		return err
	}
	return redirect(w, r, "/reviews/"+sum.ID)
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

func (s *Server) readUpload(w http.ResponseWriter, r *http.Request) (review.Request, error) {
	const limit = report.MaxBytes + 1<<20 // with room for the form around the files
	req := review.Request{Model: s.cfg.Model, PartBytes: s.cfg.PartBytes, WholeBytes: s.cfg.WholeBytes, Passes: s.cfg.Passes, Limits: s.cfg.Run.Limits}
	if r.ContentLength > limit {
		return req, &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if err := r.ParseMultipartForm(1 << 20); err != nil {
		return req, fmt.Errorf("the upload did not arrive whole: %w", err)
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
	req.Facts, err = parseFacts(r.PostForm.Get("facts"))
	return req, err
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
