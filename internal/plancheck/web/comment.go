package web

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A wording fills the fields that an edit, a new comment and a standard comment share.
type wording struct {
	review.Assessment
	Cite  review.Reference
	Codes []codes.Code // to choose from

	MayLackSection bool
}

func blankWording(list []codes.Code) wording {
	return wording{Assessment: review.Assessment{Verdict: review.DoesNotComply}, Codes: list}
}

func (p *reviewPage) BlankWording() wording { return blankWording(p.Codes) }

func (s *Server) comment(w http.ResponseWriter, r *http.Request) error {
	form, err := parseCommentForm(r)
	if err != nil {
		return err
	}
	c := review.Comment{
		Assessment: form.assessment(), Cite: form.reference(),
		Quote: form.field("report_quote"), Note: form.field("note"), By: s.reviewer(r),
	}
	if c.Passage, err = strconv.Atoi(cmp.Or(form.field("passage"), "0")); err != nil {
		return statusError{http.StatusBadRequest, errors.New("the passage must be a number")}
	}
	number, err := s.svc.AddComment(r.Context(), r.PathValue("id"), c)
	if err != nil {
		return err
	}
	return s.changed(w, r, number)
}
