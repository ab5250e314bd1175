package review

import (
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// An openReview holds what never changes in a review and is slow to read, since
// the page loads its review at every click.
type openReview struct {
	id       string
	doc      *report.Document // as it was read
	today    *report.Document // in its place, for a review in format 1 that is not yet upgraded
	altered  bool             // today is not of the file that was reviewed
	finished sync.Map         // the journal of each part that is done, by index
}

const maxOpenReviews = 3

// opened returns the review if it is one of the last few that were read, or nil.
func (s *Service) opened(id string) *openReview {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.recent {
		if r.id == id {
			return r
		}
	}
	return nil
}

func (s *Service) remember(r *openReview) {
	s.mu.Lock()
	defer s.mu.Unlock()
	others := slices.DeleteFunc(s.recent, func(old *openReview) bool { return old.id == r.id })
	s.recent = append([]*openReview{r}, others[:min(len(others), maxOpenReviews-1)]...)
}
