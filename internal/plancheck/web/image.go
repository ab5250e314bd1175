package web

import (
	"cmp"
	"net/http"
	"strconv"
)

func (s *Server) pageImage(w http.ResponseWriter, r *http.Request) error {
	doc, err := s.svc.Document(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	files := doc.Files()
	number, _ := strconv.Atoi(cmp.Or(r.FormValue("file"), "1"))
	page, _ := strconv.Atoi(r.PathValue("page"))
	if number < 1 || number > len(files) || page < 1 || page > len(files[number-1].Pages) {
		return notFound(w, r)
	}
	image, err := files[number-1].PageImage(r.Context(), page)
	if err != nil {
		return err
	}
	return sendImage(w, image)
}

func (s *Server) figureImage(w http.ResponseWriter, r *http.Request) error {
	doc, err := s.svc.Document(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	i, err := strconv.Atoi(r.PathValue("passage"))
	if err != nil || i < 0 || i >= len(doc.Passages) || !doc.Passages[i].IsImage() {
		return notFound(w, r)
	}
	image, err := doc.Image(r.Context(), i)
	if err != nil {
		return statusError{http.StatusUnprocessableEntity, err}
	}
	return sendImage(w, image)
}
