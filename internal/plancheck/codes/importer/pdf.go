package importer

import (
	"context"
	"errors"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

func readPDF(context.Context, []byte, *Report) (codes.Document, error) {
	return codes.Document{}, errors.New("PDF cannot be imported yet")
}
