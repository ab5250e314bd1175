package web

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

func digest(v any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(v) // it is given only what was read from JSON
	return fmt.Sprintf("%.8x", h.Sum(nil))
}

// A holding sums up what a page holds, so that it is sent only what it lacks.
type holding struct {
	count     int    // of its findings
	findings  string // a digest of them as they were made, and of their places
	gaps      string // a digest of what is not checked
	decisions []string
}

// Decisions are summed up in groups, by the remainder of their findings' numbers,
// so that a new one renews few cards and the address stays short.
const decisionGroups = 32

func (h holding) String() string {
	return fmt.Sprint(h.count, " ", h.findings, " ", h.gaps, " ", strings.Join(h.decisions, "."))
}

func parseHolding(text string) (h holding, ok bool) {
	var decisions string
	_, err := fmt.Sscan(text, &h.count, &h.findings, &h.gaps, &decisions)
	h.decisions = strings.Split(decisions, ".")
	return h, err == nil && h.count >= 0 && len(h.decisions) == decisionGroups
}

// Holding returns what a page holds once it has shown p.
func (p *reviewPage) Holding() holding {
	h := holding{count: len(p.Findings), findings: p.digestOfFirst(len(p.Findings)), gaps: p.gapsDigest}
	if p.OmitsGaps {
		h.gaps = "none"
	}
	var groups [decisionGroups][]any
	for _, f := range p.Findings {
		if i := f.Number % decisionGroups; f.Decision.State != review.Undecided {
			groups[i] = append(groups[i], f.Number, f.Decision)
		}
	}
	for _, group := range groups {
		h.decisions = append(h.decisions, digest(group)[:8])
	}
	return h
}

func (p *reviewPage) digestOfFirst(count int) string {
	parts := []string{}
	for i, f := range p.Findings[:count] {
		parts = append(parts, p.origins[i], markAt(f.Evidence).key())
	}
	return digest(parts)
}

// lacking picks the findings that a page lacks or holds with another decision. It returns nil
// if the page needs everything: one that it holds has been amended, withdrawn or moved, or
// another part has recorded one with a lower number.
func (p *reviewPage) lacking(held holding, decided int) func(number int) bool {
	if held.count > len(p.Findings) || held.findings != p.digestOfFirst(held.count) {
		return nil
	}
	now := p.Holding()
	return func(number int) bool {
		isNew := held.count == 0 || number > p.Findings[held.count-1].Number
		group := number % decisionGroups
		return isNew || number == decided || held.decisions[group] != now.decisions[group]
	}
}

// stamp returns a word that changes with all that a review's page shows. It is empty if there
// is no telling, because another process runs the review.
func (s *Server) stamp(id string) (string, error) {
	progress := s.progress(id)
	stored, err := s.svc.Stamp(id)
	if err != nil {
		return "", err
	}
	if stored.Running && progress.Stamp == "" {
		return "", nil
	}
	standards, failed := s.svc.Standards()
	return digest([]any{stored, progress.Stamp, standards, fmt.Sprint(progress.Failure, failed)}), nil
}

// changes answers a page that follows a review.
func (s *Server) changes(w http.ResponseWriter, r *http.Request) error {
	stamp, err := s.stamp(r.PathValue("id"))
	if err != nil {
		return err
	}
	if stamp != "" && stamp == r.FormValue("stamp") {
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
	if decided != 0 {
		w.Header().Set("Plancheck-Finding", strconv.Itoa(decided))
	}
	held, ok := parseHolding(r.FormValue("held"))
	p.HasGaps = ok && held.gaps == p.gapsDigest
	p.complete(r)
	if !ok {
		return s.show(w, r, "changes", p, nil)
	}
	return s.show(w, r, "changes", p, p.lacking(held, decided))
}

// changed answers a form that has changed the review, and perhaps decided or added a finding.
func (s *Server) changed(w http.ResponseWriter, r *http.Request, decided int) error {
	if wantsFragment(r) {
		return s.sendChanges(w, r, decided)
	}
	return redirect(w, r, "/reviews/"+r.PathValue("id"))
}
