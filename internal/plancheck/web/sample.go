package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// StartSample starts a review of the sample report by the scripted model, and
// returns the path of its page.
func (s *Server) StartSample(ctx context.Context) (string, error) {
	return s.startSample(ctx, demo.Request())
}

func (s *Server) startSample(ctx context.Context, req review.Request) (string, error) {
	sum, err := s.svc.Create(ctx, req)
	if err != nil {
		return "", err
	}
	return "/reviews/" + sum.ID, s.start(sum)
}

func (s *Server) sample(w http.ResponseWriter, r *http.Request) error {
	req := demo.Request()
	if r.PostFormValue("format") == "pdf" {
		file, err := asPDF(r.Context(), review.File{Name: req.Name, Data: req.Data})
		if err != nil {
			return err
		}
		req.Name, req.Data = file.Name, file.Data
	}
	path, err := s.startSample(r.Context(), req)
	if err != nil {
		return err
	}
	return redirect(w, r, path)
}

// resubmitSample sends the sample's second round, in the format of its first.
func (s *Server) resubmitSample(w http.ResponseWriter, r *http.Request) error {
	first, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	if !demo.CanResubmit(first.Summary) {
		return statusError{http.StatusUnprocessableEntity, errors.New("only the sample's first round, once it is complete, has a sample resubmission")}
	}
	req, err := s.svc.Request(first.ID)
	if err != nil {
		return err
	}
	revised, responses := demo.Resubmission()
	if strings.HasSuffix(first.Report, ".pdf") {
		if revised, err = asPDF(r.Context(), revised); err != nil {
			return err
		}
	}
	req.Files, req.Responses, req.Previous, req.Reuse = []review.File{revised}, &responses, first.ID, true
	path, err := s.startSample(r.Context(), req)
	if err != nil {
		return err
	}
	return redirect(w, r, path)
}

func asPDF(ctx context.Context, markdown review.File) (review.File, error) {
	doc, err := report.Read(ctx, markdown.Name, markdown.Data)
	if err != nil {
		return review.File{}, err
	}
	return review.File{Name: strings.TrimSuffix(markdown.Name, ".md") + ".pdf", Data: typeset(doc)}, nil
}

// typeset draws the sample report on one page.
func typeset(doc *report.Document) []byte {
	const left, column, size, leading = 64, 170, 10.5, 15
	var page strings.Builder
	y := 56.0
	for _, p := range doc.Passages {
		text := strings.ReplaceAll(p.Text, "⁴", "^4") // the fonts have only ASCII
		switch p.Kind {
		case report.Heading:
			y += 2 * leading
			page.WriteString(pdftest.Bold(left, y, float64(21-4*p.Level), text))
			y += 4
		case report.Row:
			y += leading + 2
			draw := pdftest.Text
			if p.Header == "" {
				draw = pdftest.Bold
			}
			for i, cell := range strings.Split(text, cellSeparator) {
				page.WriteString(draw(float64(left+i*column), y, size, cell))
			}
		default:
			y += 8
			for line := range strings.SplitSeq(text, "\n") {
				y += leading
				page.WriteString(pdftest.Text(left, y, size, line))
			}
		}
	}
	return pdftest.File(pdftest.Page{Content: page.String()})
}
