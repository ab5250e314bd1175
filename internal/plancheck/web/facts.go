package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// parseFacts reads the reviewer's facts, of which each is a line such as "use = office".
func parseFacts(text string) ([]review.Fact, error) {
	var facts []review.Fact
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		name, value, ok := strings.Cut(line, "=")
		if !ok {
			return nil, fmt.Errorf("the fact %.60q has no “=”: write a name and a value on each line, as in use = office", line)
		}
		facts = append(facts, review.Fact{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
	}
	return facts, nil
}

// GivenFacts returns the reviewer's facts, as parseFacts reads them.
func (p *reviewPage) GivenFacts() string {
	var b strings.Builder
	for _, f := range p.Facts {
		if f.Evidence == nil {
			fmt.Fprintf(&b, "%s = %s\n", f.Name, f.Value)
		}
	}
	return b.String()
}

// correct starts a review like another, but with other facts from the reviewer.
func (s *Server) correct(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if err := r.ParseForm(); err != nil {
		return statusError{http.StatusBadRequest, err}
	}
	facts, err := parseFacts(r.PostForm.Get("facts"))
	if err != nil {
		return statusError{http.StatusBadRequest, err}
	}
	req, err := s.svc.Request(id)
	if err != nil {
		return err
	}
	if slices.Equal(facts, req.Facts) {
		return statusError{http.StatusBadRequest, errors.New("the facts have not changed: correct or add one first")}
	}
	req.Facts, req.Reuse = facts, true // so that a form that is sent twice is paid for once
	sum, err := s.create(r, req)
	if err != nil {
		return err
	}
	if sum.Status == review.Complete {
		return redirect(w, r, "/reviews/"+sum.ID+"?earlier=1")
	}
	if err := s.start(sum); err != nil {
		return err
	}
	return redirect(w, r, "/reviews/"+sum.ID+"?from="+id)
}
