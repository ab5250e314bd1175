package report

import (
	"context"
	"fmt"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// Annotated returns a PDF's own file, with annotations added.
func (d *Document) Annotated(ctx context.Context, annotations []pdf.Annotation) ([]byte, error) {
	if d.Format != PDF {
		return nil, fmt.Errorf("%s is not a PDF, so it cannot be marked up", d.Name)
	}
	data, err := pdf.Annotate(ctx, d.file, annotations)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Name, err)
	}
	return data, nil
}
