package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// checkEditions returns an error unless the library still holds the codes with which
// a review began. To go on without them would check nothing, or mix two editions.
func checkEditions(ctx context.Context, library *codes.Library, began []codes.Code) error {
	for _, then := range began {
		now, err := library.Code(ctx, then.Name)
		switch {
		case errors.Is(err, codes.ErrNoCode):
			return fmt.Errorf("code %s was removed after this review began: add it again and start a new review", then.Name)
		case err != nil:
			return err
		case !sameEdition(then, now):
			return fmt.Errorf("code %s was replaced after this review began: start a new review, so that editions are not mixed", then.Name)
		}
	}
	return nil
}

func sameEdition(a, b codes.Code) bool {
	if a.Name == codes.Digest {
		return true // it is part of the program
	}
	named := a.Title == b.Title && a.Edition == b.Edition && a.Source == b.Source
	return named && a.Sections == b.Sections && a.Added.Equal(b.Added)
}
