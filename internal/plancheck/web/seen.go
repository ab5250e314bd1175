package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// A sight is the button that marks something as seen, or says who did.
type sight struct {
	Review string
	ID     string // its first key
	Keys   string // with spaces between
	Seen   *review.Signature
}

// sight returns the button for some keys, which are seen once all of them are.
func (p *reviewPage) sight(keys ...string) *sight {
	s := &sight{Review: p.ID, ID: keys[0], Keys: strings.Join(keys, " ")}
	for _, key := range keys {
		signature, seen := p.Seen[key]
		if !seen {
			s.Seen = nil
			break
		}
		if s.Seen == nil || signature.Time.After(s.Seen.Time) {
			s.Seen = &signature
		}
	}
	return s
}

// AlertSight returns nil for an alert that only this server knows.
func (p *reviewPage) AlertSight(text string) *sight {
	if !slices.Contains(p.Cautions(), text) {
		return nil
	}
	return p.sight(review.CautionKey(text))
}

func (p *reviewPage) NoteSight(n review.Note) *sight { return p.sight(n.Key()) }

// A gap is a run of passages that are not checked.
type gap struct {
	review.Gap
	From, To int // its first and last passage
	More     int // passages that are not listed
	Sight    *sight
}

// ListedGaps returns the review's gaps. While it runs they change with each finding,
// and may be the whole report, so each lists only how it starts.
func (p *reviewPage) ListedGaps() []gap {
	var list []gap
	for _, run := range p.Gaps() {
		all := run.Passages
		g := gap{Gap: run, From: all[0].Index, To: all[len(all)-1].Index}
		if p.Status == review.Running {
			g.Passages, g.More = all[:1], len(all)-1
		} else {
			g.Sight = p.sight(keysOf(all)...)
		}
		list = append(list, g)
	}
	return list
}

func keysOf(passages []review.Passage) []string {
	keys := make([]string, len(passages))
	for i, p := range passages {
		keys[i] = p.Key()
	}
	return keys
}

// digestOfGaps sums up all that ListedGaps depends on.
func (p *reviewPage) digestOfGaps() string {
	return digest([]any{keysOf(p.Unchecked), p.Seen, p.Status == review.Running})
}

func (s *Server) see(w http.ResponseWriter, r *http.Request) (err error) {
	id, keys := r.PathValue("id"), strings.Fields(r.PostFormValue("keys"))
	if r.PostFormValue("seen") == "no" {
		err = s.svc.MarkUnseen(r.Context(), id, keys...)
	} else {
		err = s.svc.MarkSeen(r.Context(), id, s.reviewer(r), keys...)
	}
	if err != nil {
		return err
	}
	return s.changed(w, r, 0)
}
