package web

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"

	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/markup"
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// letterAt returns the letter that a path names: the draft, or an issued one by its number.
func (s *Server) letterAt(r *http.Request) (*review.Review, *letter.Letter, error) {
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, nil, err
	}
	name := r.PathValue("letter")
	if name == "draft" {
		l, err := s.desk().Draft(rev)
		return rev, l, err
	}
	number, err := strconv.Atoi(name)
	if err != nil {
		return nil, nil, fmt.Errorf("letter %q: %w", name, review.ErrNotFound)
	}
	l, err := s.desk().Letter(rev.ID, number)
	return rev, l, err
}

func (s *Server) letterFile(w http.ResponseWriter, r *http.Request) error {
	rev, l, err := s.letterAt(r)
	if err != nil {
		return err
	}
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'")
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": rev.Project + "-" + l.Label() + ".html"}))
	_, _ = io.WriteString(w, l.HTML) // it fails only if the visitor has left
	return nil
}

func (s *Server) markedFile(w http.ResponseWriter, r *http.Request) error {
	rev, l, err := s.letterAt(r)
	if err != nil {
		return err
	}
	files := markup.Files(rev.Document)
	i := slices.IndexFunc(files, func(f markup.File) bool { return strconv.Itoa(f.Number) == r.PathValue("file") })
	if i < 0 {
		return notFound(w, r)
	}
	data, err := files[i].Marked(r.Context(), l)
	if errors.Is(err, pdf.ErrLocked) {
		return statusError{http.StatusUnprocessableEntity, err}
	} else if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/pdf")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": files[i].FileName(l)}))
	_, _ = w.Write(data) // it fails only if the visitor has left
	return nil
}
