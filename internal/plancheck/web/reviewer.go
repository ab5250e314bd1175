package web

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/tenon/tenon/internal/guard"
)

const unnamed = "Reviewer"

// reviewer returns the name of whoever sent r, which is never empty.
func (s *Server) reviewer(r *http.Request) string { return cmp.Or(s.guard.Name(r), unnamed) }

func (s *Server) rename(w http.ResponseWriter, r *http.Request) error {
	name := s.guard.Rename(w, r)
	if name == "" {
		return statusError{http.StatusBadRequest, errors.New("give a name")}
	}
	if v, ok := w.(visit); ok && wantsFragment(r) {
		v.Name = name
		return render(w, http.StatusOK, "visitor-menu", v)
	}
	return redirect(w, r, guard.Wanted(r))
}

// A visit is a response that knows whom it is for, so that every page's header can say.
type visit struct {
	http.ResponseWriter
	Name     string
	SignedIn bool
}

func (v visit) Unwrap() http.ResponseWriter { return v.ResponseWriter }

func (s *Server) admit(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(visit{w, s.reviewer(r), s.guard.Token != ""}, r)
	}
}

// withVisitor fills the place that the "visitor" template leaves in a page.
func withVisitor(w http.ResponseWriter, page string) (string, error) {
	v, admitted := w.(visit)
	before, after, found := strings.Cut(page, `<details id="visitor" hidden></details>`)
	if !admitted || !found {
		return page, nil
	}
	var menu strings.Builder
	err := templates.ExecuteTemplate(&menu, "visitor-menu", v)
	return before + menu.String() + after, err
}
