package web

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// revision sums up a finding as the model last gave it, whatever the reviewer has decided.
func revision(f review.Finding) string {
	return digest(f.Unedited())
}

func digest(v any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(v) // it is given only what was read from JSON
	return fmt.Sprintf("%.8x", h.Sum(nil))
}

// Held sums up the findings that a page holds once it has shown p, as "COUNT-DIGEST".
func (p *reviewPage) Held() string { return p.held(len(p.Findings)) }

func (p *reviewPage) held(count int) string {
	return strconv.Itoa(count) + "-" + digest(append([]string{}, p.revisions[:count]...))
}

// lacking picks the findings that a page lacks, and the one that it has just decided. It returns
// nil if the page needs everything: one that it holds has been amended or withdrawn, or another
// part has recorded one with a lower number.
func (p *reviewPage) lacking(held string, decided int) func(number int) bool {
	var count int
	if _, err := fmt.Sscanf(held, "%d-", &count); err != nil || count < 0 || count > len(p.Findings) || held != p.held(count) {
		return nil
	}
	return func(number int) bool { return count == 0 || number > p.Findings[count-1].Number || number == decided }
}

// changes answers a page that follows a run.
func (s *Server) changes(w http.ResponseWriter, r *http.Request) error {
	if stamp := s.progress(r.PathValue("id")).Stamp; stamp != "" && stamp == r.FormValue("stamp") {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return s.sendChanges(w, r, 0)
}

func (s *Server) sendChanges(w http.ResponseWriter, r *http.Request, decided int) error {
	p, err := s.page(r)
	if err != nil {
		return err
	}
	return s.show(w, r, "changes", p, p.lacking(r.FormValue("held"), decided))
}

// changed answers a form that has changed the review, and perhaps decided a finding.
func (s *Server) changed(w http.ResponseWriter, r *http.Request, decided int) error {
	if wantsFragment(r) {
		return s.sendChanges(w, r, decided)
	}
	return redirect(w, r, "/reviews/"+r.PathValue("id"))
}
