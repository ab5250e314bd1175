package web

import (
	"bytes"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/export"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A reviewPage is a review as the page shows it: all of it, or what has changed.
type reviewPage struct {
	*review.Review
	Stamp   string // set while this server runs it
	Failure error
	Earlier bool // an upload found this review, and started none
	AsText  bool // a PDF's text is shown in place of its pages

	Cards  []card
	Blocks []block
	Sheets []sheet
}

type card struct {
	*review.Finding
	ReviewID, Language string
	Printed            bool // the library still has the PDF that the section was cited from
}

// page loads the review, with cards for the findings that show picks and with the
// parts of the report that those mark. If show is nil, it has everything.
func (s *Server) page(r *http.Request, show func(number int) bool) (*reviewPage, error) {
	id := r.PathValue("id")
	p := &reviewPage{Earlier: r.FormValue("earlier") != "", AsText: r.FormValue("view") == "text"}
	p.Stamp, p.Failure = s.progress(id) // first, so that the review is no older than its stamp
	var err error
	if p.Review, err = s.svc.Load(r.Context(), id); err != nil {
		return nil, err
	}
	if p.Stamp != "" {
		p.Status = review.Running
	}
	library, err := s.svc.Library().List(r.Context())
	if err != nil {
		return nil, err
	}
	touched := map[int]bool{}
	for i, f := range p.Findings {
		if show == nil || show(f.Number) {
			printed := slices.ContainsFunc(library, func(c codes.Code) bool { return c.PDF == f.Citation.PDF })
			p.Cards = append(p.Cards, card{&p.Findings[i], id, p.Language, printed})
			for _, passage := range f.Evidence.Passages {
				touched[passage] = true
			}
		}
	}
	want := func(passage int) bool { return show == nil || touched[passage] }
	if p.ShowsPages() {
		p.Sheets = sheets(p.Review, want)
	} else {
		p.Blocks = blocks(p.Review, want)
	}
	return p, nil
}

func (p *reviewPage) ShowsPages() bool { return len(p.Document.Pages) > 0 && !p.AsText }

// Alerts returns the review's cautions, without those for parts that a run has yet to reach.
func (p *reviewPage) Alerts() []string {
	rev := *p.Review
	rev.Parts = slices.Clone(rev.Parts)
	for i, part := range rev.Parts {
		if rev.Status == review.Running && part.Status == review.Pending {
			rev.Parts[i].Status = review.Complete
		}
	}
	alerts := rev.Cautions()
	if p.Failure != nil && !strings.Contains(strings.Join(alerts, "\n"), p.Failure.Error()) {
		alerts = append(alerts, capital(p.Failure))
	}
	return alerts
}

func (p *reviewPage) Undecided() (n int) {
	for _, f := range p.Findings {
		if f.Decision.State == review.Undecided {
			n++
		}
	}
	return n
}

func (p *reviewPage) LatestSteps() []review.Step { return p.Steps[max(0, len(p.Steps)-3):] }

func (s *Server) review(w http.ResponseWriter, r *http.Request) error {
	p, err := s.page(r, nil)
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "review", p)
}

// changes answers a page that has the findings up to the number "after".
func (s *Server) changes(w http.ResponseWriter, r *http.Request) error {
	if stamp, _ := s.progress(r.PathValue("id")); stamp != "" && stamp == r.FormValue("stamp") {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return s.sendChanges(w, r, 0)
}

func (s *Server) sendChanges(w http.ResponseWriter, r *http.Request, decided int) error {
	after, _ := strconv.Atoi(r.FormValue("after"))
	p, err := s.page(r, func(number int) bool { return number > after || number == decided })
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "changes", p)
}

// changed answers a form that has changed the review, and perhaps decided a finding.
func (s *Server) changed(w http.ResponseWriter, r *http.Request, decided int) error {
	if wantsFragment(r) {
		return s.sendChanges(w, r, decided)
	}
	return redirect(w, r, "/reviews/"+r.PathValue("id"))
}

func (s *Server) decide(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return statusError{http.StatusBadRequest, err}
	}
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	number, _ := strconv.Atoi(r.PathValue("number"))
	i := slices.IndexFunc(rev.Findings, func(f review.Finding) bool { return f.Number == number })
	if i < 0 {
		return notFound(w, r)
	}
	field := func(name string) string {
		return strings.TrimSpace(strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"))
	}
	d := rev.Findings[i].Decision // so that dismissing a finding keeps its edit
	switch field("decision") {
	case "accept":
		d.State = review.Accepted
	case "dismiss":
		d.State = review.Dismissed
	case "edit":
		d = review.Decision{State: review.Edited, Note: field("note"), Edit: &review.Assessment{
			Verdict: review.Verdict(field("verdict")), Explanation: field("explanation"), Action: field("action"),
		}}
		if d.Edit.Verdict != review.Complies {
			d.Edit.Severity = review.Severity(field("severity"))
		}
	case "undo":
		if d.State == review.Edited || d.Edit == nil {
			d = review.Decision{}
		} else {
			d.State = review.Edited
		}
	default:
		return statusError{http.StatusBadRequest, errors.New("the decision must be accept, edit, dismiss or undo")}
	}
	if err := s.svc.Decide(r.Context(), rev.ID, number, d); err != nil {
		return err
	}
	return s.changed(w, r, number)
}

func (s *Server) pageImage(w http.ResponseWriter, r *http.Request) error {
	doc, err := s.svc.Document(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	page, _ := strconv.Atoi(r.PathValue("page"))
	if page < 1 || page > len(doc.Pages) {
		return notFound(w, r)
	}
	image, err := doc.PageImage(r.Context(), page)
	if err != nil {
		return err
	}
	return sendImage(w, image)
}

func (s *Server) figureImage(w http.ResponseWriter, r *http.Request) error {
	doc, err := s.svc.Document(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	i, err := strconv.Atoi(r.PathValue("passage"))
	if err != nil || i < 0 || i >= len(doc.Passages) || doc.Passages[i].Kind != report.Figure {
		return notFound(w, r)
	}
	image, err := doc.Image(r.Context(), i)
	if err != nil {
		return statusError{http.StatusUnprocessableEntity, err}
	}
	return sendImage(w, image)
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
	if err := format.Write(&b, rev); err != nil {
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
