package web

import (
	"net/http"

	"github.com/tenon/tenon/internal/plancheck/review"
)

type standardsPage struct {
	Standards []review.Standard
	New       wording
	Heading   string // suggested as its title
}

// standards lists the office's standard comments, with a form that a finding may fill.
func (s *Server) standards(w http.ResponseWriter, r *http.Request) error {
	library, err := s.svc.Library().List(r.Context())
	if err != nil {
		return err
	}
	p := standardsPage{New: blankWording(library)}
	if p.Standards, err = s.svc.Standards(); err != nil {
		return err
	}
	if id := r.FormValue("review"); id != "" {
		f, err := s.finding(r, id, r.FormValue("finding"))
		if err != nil {
			return err
		}
		p.New.Assessment, p.New.Cite, p.Heading = f.Assessment, f.Citation.Reference(), f.Citation.Heading
	}
	return render(w, http.StatusOK, "standards", p)
}

func (s *Server) addStandard(w http.ResponseWriter, r *http.Request) error {
	form, err := parseCommentForm(r)
	if err != nil {
		return err
	}
	c := review.Standard{Title: form.field("title"), Assessment: form.assessment(), Cite: form.reference()}
	c.By = s.reviewer(r)
	if err := s.svc.AddStandard(r.Context(), c); err != nil {
		return err
	}
	return redirect(w, r, "/standards")
}

func (s *Server) removeStandard(w http.ResponseWriter, r *http.Request) error {
	if err := s.svc.RemoveStandard(r.Context(), r.PostFormValue("title")); err != nil {
		return err
	}
	return redirect(w, r, "/standards")
}
