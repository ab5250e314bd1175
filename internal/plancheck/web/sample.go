package web

import (
	"context"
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
		doc, err := report.Read(r.Context(), req.Name, req.Data)
		if err != nil {
			return err
		}
		req.Name, req.Data = strings.TrimSuffix(req.Name, ".md")+".pdf", typeset(doc)
	}
	path, err := s.startSample(r.Context(), req)
	if err != nil {
		return err
	}
	return redirect(w, r, path)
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
