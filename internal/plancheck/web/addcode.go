package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/importer"
	"github.com/tenon/tenon/internal/plancheck/review"
)

const maxCodeTitle = 200 // characters, and of its edition too

type addCodePage struct {
	Form    url.Values
	Refusal error

	Code     codes.Code
	Replaced bool
	Report   []string // of the import, by line
}

func (addCodePage) MaxMB() int { return importer.MaxSize >> 20 }

func (s *Server) codeForm(w http.ResponseWriter, _ *http.Request) error {
	return render(w, http.StatusOK, "add-code", addCodePage{})
}

// addCode imports an uploaded file. A visitor cannot name a path or a URL for the server to read.
func (s *Server) addCode(w http.ResponseWriter, r *http.Request) error {
	var p addCodePage
	file, err := readCodeUpload(w, r)
	if err == nil {
		p, err = s.importCode(r.Context(), file, r.PostForm)
	}
	switch {
	case err != nil && wantsFragment(r):
		return err
	case err != nil:
		return render(w, statusOf(err), "add-code", addCodePage{Form: r.PostForm, Refusal: err})
	case wantsFragment(r):
		return render(w, http.StatusOK, "imported", p)
	}
	return render(w, http.StatusOK, "add-code", p)
}

func readCodeUpload(w http.ResponseWriter, r *http.Request) (review.File, error) {
	err := parseUpload(w, r, importer.MaxSize)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return review.File{}, statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("the file is larger than %d MB: import it in parts", importer.MaxSize>>20)}
	} else if err != nil {
		return review.File{}, statusError{http.StatusBadRequest, err}
	}
	defer func() { _ = r.MultipartForm.RemoveAll() }()
	headers := r.MultipartForm.File["file"]
	if len(headers) != 1 {
		return review.File{}, statusError{http.StatusBadRequest, errors.New("choose one file")}
	}
	data, err := readFile(headers[0])
	return review.File{Name: headers[0].Filename, Data: data}, err
}

func (s *Server) importCode(ctx context.Context, file review.File, form url.Values) (p addCodePage, err error) {
	field := func(name string) string { return strings.Join(strings.Fields(form.Get(name)), " ") }
	name, title, edition := field("name"), field("title"), field("edition")
	if err := codes.CheckName(name); err != nil {
		return p, statusError{http.StatusBadRequest, err}
	}
	if max(utf8.RuneCountInString(title), utf8.RuneCountInString(edition)) > maxCodeTitle {
		return p, statusError{http.StatusBadRequest, fmt.Errorf("a title or an edition has at most %d characters", maxCodeTitle)}
	}
	if !s.importing.TryLock() {
		return p, statusError{http.StatusConflict, errors.New("another code is being imported: try again in a moment")}
	}
	defer s.importing.Unlock()

	library := s.svc.Library()
	_, err = library.Code(ctx, name)
	if p.Replaced = err == nil; p.Replaced && !form.Has("replace") {
		return p, statusError{http.StatusConflict, fmt.Errorf("there is a code named %s: choose another name, or tick “Replace”", name)}
	}
	doc, report, err := importer.Parse(ctx, file.Name, file.Data)
	if err != nil {
		return p, statusError{http.StatusUnprocessableEntity, err}
	}
	doc.Title, doc.Edition = cmp.Or(title, doc.Title), cmp.Or(edition, doc.Edition)
	if p.Code, err = library.Add(ctx, name, doc); err != nil {
		return p, statusError{http.StatusUnprocessableEntity, err}
	}
	p.Report = strings.Split(report.String(), "\n")
	return p, nil
}
