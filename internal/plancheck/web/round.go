package web

import (
	"net/http"
	"slices"

	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func (s *Server) handleRounds(mux *http.ServeMux) {
	mux.Handle("GET /reviews/{id}/resubmit", handler(s.resubmitForm))
	mux.Handle("POST /reviews/{id}/resubmit", handler(s.resubmit))
	mux.Handle("POST /reviews/{id}/sample", handler(s.resubmitSample))
	mux.Handle("GET /reviews/{id}/compare", handler(s.compare))
	mux.Handle("POST /reviews/{id}/findings/{number}/outcome", handler(s.overrule))
}

// A timeline is the rounds of a project, as one of them shows them.
type timeline struct {
	Current review.Summary
	Rounds  []review.Summary
}

func (s *Server) timeline(current review.Summary) timeline {
	rounds, _ := s.svc.Rounds(current.ID) // the list of projects reports a round that is damaged
	rounds = slices.DeleteFunc(rounds, func(r review.Summary) bool { return r.ID == "" || r.ID == current.ID })
	rounds = slices.Insert(rounds, 0, current) // before any review of its round that has replaced it
	slices.SortStableFunc(rounds, func(a, b review.Summary) int { return a.Round - b.Round })
	return timeline{current, rounds}
}

func (t timeline) Last() review.Summary { return t.Rounds[len(t.Rounds)-1] }
func (t timeline) IsLast() bool         { return t.Last().ID == t.Current.ID }

// HasSample reports whether the sample's second round can follow, once this one is complete.
func (t timeline) HasSample() bool {
	finished := t.Current
	finished.Status = review.Complete
	return demo.CanResubmit(finished)
}

// overrule gives an earlier comment the outcome that the reviewer chose.
func (s *Server) overrule(w http.ResponseWriter, r *http.Request) error {
	form, err := parseCommentForm(r)
	if err != nil {
		return err
	}
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	f, err := s.finding(r, rev.ID, r.PathValue("number"))
	if err != nil {
		return err
	}
	d, err := rev.Overrule(f, review.Outcome(form.field("outcome")))
	if err != nil {
		return err
	}
	d.By = s.reviewer(r)
	if seen := form.field("revision"); seen != "" {
		d.Revision = seen
	}
	if err := s.svc.Decide(r.Context(), rev.ID, f.Number, d); err != nil {
		return err
	}
	return s.changed(w, r, f.Number)
}

// RoundClass returns the class by which a later round's filter knows a comment.
func (c card) RoundClass() string {
	switch {
	case c.IsOpen():
		return "still-asked"
	case c.FollowUp != nil:
		return "closed"
	}
	return ""
}

// Age says where a finding of a later round comes from, unless it is an earlier comment.
func (c card) Age() string {
	switch {
	case c.Review.Round == 1 || c.FollowUp != nil:
		return ""
	case c.Review.IsCarried(*c.Finding):
		return "Carried over"
	}
	return "New"
}

// Choices returns the outcomes that the reviewer can give an earlier comment in one step.
func (c card) Choices() []option {
	var list []option
	for _, o := range []review.Outcome{review.Resolved, review.StillOpen, review.WronglyFixed} {
		list = append(list, option{string(o), capital(o.Label()), o == c.FollowUp.Outcome && c.Decision.State != review.Dismissed})
	}
	return list
}

// Change returns the number of the first change that the finding is on, or 0.
func (c card) Change() int {
	for i, change := range c.Review.Changes {
		if c.Review.IsOn(*c.Finding, change) {
			return i + 1
		}
	}
	return 0
}
