package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/guard"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/markup"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func (s *Server) handleLetters(mux *http.ServeMux) {
	mux.Handle("GET /reviews/{id}/letter", handler(s.letterPage))
	mux.Handle("POST /reviews/{id}/letter", handler(s.saveLetter))
	mux.Handle("GET /reviews/{id}/letters/{letter}", handler(s.letterFile))
	mux.Handle("GET /reviews/{id}/letters/{letter}/markup/{file}", handler(s.markedFile))
}

func (s *Server) desk() *letter.Desk { return letter.NewDesk(s.svc) }

// A letterPage is the form for a letter's details, beside its draft.
type letterPage struct {
	*review.Review
	Fields  []letterField
	Draft   *letter.Letter
	Issued  []*letter.Letter // newest first
	PDFs    []markup.File
	Holds   []string
	Refusal error
	Done    string // "saved" or "issued"
}

// Current returns the last letter that was issued, if a further one would say the same.
func (p letterPage) Current() *letter.Letter {
	if len(p.Issued) > 0 && p.Issued[0].Basis == p.Draft.Basis {
		return p.Issued[0]
	}
	return nil
}

// A letterField has the value that is kept, so that a form changes only what was typed in it.
type letterField struct {
	letter.Field
	Shown, Was string
}

func (s *Server) letterPage(w http.ResponseWriter, r *http.Request) error {
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return s.showLetter(w, r, rev, nil, nil)
}

// showLetter renders the page, with what was typed if it was refused.
func (s *Server) showLetter(w http.ResponseWriter, r *http.Request, rev *review.Review, typed map[string]string, refusal error) error {
	desk := s.desk()
	kept, err := desk.Details(rev)
	if err != nil {
		return err
	}
	p := letterPage{Review: rev, PDFs: markup.Files(rev.Document), Holds: desk.Holds(rev), Done: r.URL.Query().Get("done")}
	if p.Draft, err = desk.Draft(rev); err != nil {
		return err
	}
	p.Issued, err = desk.Issued(rev.ID)
	slices.Reverse(p.Issued)
	p.Refusal = errors.Join(refusal, err)

	shown := kept
	if name := s.reviewer(r); shown.Reviewer == "" && name != unnamed {
		shown.Reviewer = name
	}
	_ = shown.Set(typed) // the refusal says what is wrong with it
	was := kept.Fields()
	for i, field := range shown.Fields() {
		p.Fields = append(p.Fields, letterField{field, *field.Value, *was[i].Value})
	}
	status := http.StatusOK
	if refusal != nil {
		status = http.StatusUnprocessableEntity
	}
	w.Header().Set("Content-Security-Policy", guard.Policy+"; frame-src 'self'")
	return render(w, status, "letter", p)
}

// saveLetter keeps the details and then, if it is asked to, issues the letter.
func (s *Server) saveLetter(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return statusError{http.StatusBadRequest, err}
	}
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	typed := map[string]string{}
	for _, field := range new(letter.Details).Fields() {
		value, was := r.PostForm.Get(field.Name), r.PostForm["was-"+field.Name]
		if r.PostForm.Has(field.Name) && (was == nil || strings.TrimSpace(value) != was[0]) {
			typed[field.Name] = value
		}
	}
	done := "saved"
	err = s.desk().Update(r.Context(), rev, typed)
	if err == nil && r.PostForm.Has("issue") {
		done = "issued"
		order := letter.Order{By: s.reviewer(r), Seen: r.PostForm.Get("seen"), Confirmed: r.PostForm.Has("anyway")}
		if order.By == unnamed {
			order.By = ""
		}
		_, err = s.desk().Issue(r.Context(), rev, order)
	}
	switch {
	case errors.Is(err, letter.ErrDetails), errors.Is(err, letter.ErrNotReady), errors.Is(err, letter.ErrUnconfirmed):
		return s.showLetter(w, r, rev, typed, err)
	case err != nil:
		return err
	}
	return redirect(w, r, "/reviews/"+rev.ID+"/letter?done="+done)
}
