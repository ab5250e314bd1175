package web

import (
	"bytes"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A reviewPage is a review as the page shows it: all of it, or what has changed.
type reviewPage struct {
	*review.Review
	progress
	Earlier bool   // an upload found this review, and started none
	From    string // the review whose facts were corrected to start this one
	AsText  bool   // a PDF's text is shown in place of its pages

	MaxCost float64 // the server's limit, if it is above zero

	Timeline  timeline // only on a whole page
	Cards     []card
	Documents []file

	Standards        []review.Standard
	StandardsFailure error

	PageStamp string // see [Server.stamp]
	HasGaps   bool   // the page that asks already lists what is not checked
	OmitsGaps bool   // that list is long, and its tab is not open
	LastCard  int    // the number of the last card on a page that has only the first ones
	cardsFrom int    // the page that asks has no card from this number on, if it is not zero

	origins    []string // a digest of each finding, whatever has been decided
	gapsDigest string
}

// page loads the review, with no cards and none of the report.
func (s *Server) page(r *http.Request) (*reviewPage, error) {
	id := r.PathValue("id")
	p := &reviewPage{Earlier: r.FormValue("earlier") != "", From: r.FormValue("from"), AsText: r.FormValue("view") == "text"}
	p.MaxCost = s.cfg.Run.Limits.Dollars
	var err error
	if p.PageStamp, err = s.stamp(id); err != nil { // first, so that the rest is no older
		return nil, err
	}
	p.progress = s.progress(id)
	if p.Review, err = s.svc.Load(r.Context(), id); err != nil {
		return nil, err
	}
	if p.Stamp != "" {
		p.Status = review.Running
	}
	for _, f := range p.Findings {
		p.origins = append(p.origins, digest(f.Unedited()))
	}
	p.gapsDigest = p.digestOfGaps()
	p.Standards, p.StandardsFailure = s.svc.Standards()
	return p, nil
}

// show renders the page with cards for the findings that pick picks, and with the parts of the
// report that those, the facts and the notes mark. If pick is nil, it has everything.
func (s *Server) show(w http.ResponseWriter, r *http.Request, name string, p *reviewPage, pick func(number int) bool) error {
	library, err := s.svc.Library().List(r.Context())
	if err != nil {
		return err
	}
	for i, f := range p.Findings {
		if p.sendsCard(f.Number, pick) {
			p.Cards = append(p.Cards, card{&p.Findings[i], p.origins[i], p.Review, library})
		}
	}
	marks, touched := marksOf(p.Review), map[int]bool{}
	for _, m := range marks {
		for _, i := range m.passages {
			touched[i] = touched[i] || pick == nil || m.number == 0 || pick(m.number)
		}
	}
	want := func(passage int) bool { return pick == nil || touched[passage] }
	p.Documents = newLayout(p.Review, marks, want).files(p.AsText)
	return render(w, http.StatusOK, name, p)
}

func (p *reviewPage) HasPages() bool {
	return slices.ContainsFunc(p.Documents, func(f file) bool { return len(f.Pages) > 0 })
}

// Alerts returns the review's cautions, without those for parts and passes that a run has yet to reach.
func (p *reviewPage) Alerts() []string {
	rev := *p.Review
	if rev.Status == review.Running {
		rev.Parts, rev.Others = withoutPending(rev.Parts), withoutPending(rev.Others)
	}
	alerts := rev.Cautions()
	if p.Failure != nil && !strings.Contains(strings.Join(alerts, "\n"), p.Failure.Error()) {
		alerts = append(alerts, capital(p.Failure))
	}
	return alerts
}

// withoutPending returns parts as if those that are pending were complete.
func withoutPending(parts []review.Part) []review.Part {
	parts = slices.Clone(parts)
	for i := range parts {
		if parts[i].Status == review.Pending {
			parts[i].Status = review.Complete
		}
	}
	return parts
}

func (p *reviewPage) Undecided() (n int) {
	for _, f := range p.Findings {
		if f.Decision.State == review.Undecided {
			n++
		}
	}
	return n
}

// NoteKey returns the key of the mark of a note that has a place.
func (p *reviewPage) NoteKey(n review.Note) string { return noteMark(p.Document, n).key() }

// PlaceOf returns a fact's place, to show.
func (p *reviewPage) PlaceOf(e review.Evidence) place { return newPlace(p.Review, e) }

func (s *Server) review(w http.ResponseWriter, r *http.Request) error {
	p, err := s.page(r)
	if err != nil {
		return err
	}
	if wantsFragment(r) { // to switch between a PDF's pages and its text
		return s.show(w, r, "view", p, nil)
	}
	p.Timeline = s.timeline(p.Summary)
	if r.FormValue("whole") == "" {
		p.shorten()
	}
	return s.show(w, r, "review", p, nil)
}

func (s *Server) export(w http.ResponseWriter, r *http.Request) error {
	format := export.Format(r.PathValue("format"))
	if !slices.Contains(export.Formats, format) {
		return notFound(w, r)
	}
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	var b bytes.Buffer
	if err := format.WriteFrom(s.desk(), &b, rev); err != nil {
		return err
	}
	disposition := "attachment"
	if format == export.HTML { // shown, to be printed; it carries its own style
		disposition = "inline"
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	}
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": format.FileName(rev)}))
	_, _ = b.WriteTo(w)
	return nil
}
