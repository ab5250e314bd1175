package review

import (
	"context"
	"os"
	"sync"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// An openReview holds what never changes in a review and is slow to read: a long
// PDF takes seconds, and the page loads its review at every click.
type openReview struct {
	id       string
	doc      *report.Document
	finished sync.Map // the journal of each part that is done, by index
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

func (s *Service) remember(id string, doc *report.Document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent = append([]*openReview{{id: id, doc: doc}}, s.recent[:min(len(s.recent), maxOpenReviews-1)]...)
}

// Document returns a review's report, for its text and page images.
func (s *Service) Document(ctx context.Context, id string) (*report.Document, error) {
	m, err := s.manifest(id)
	if err != nil {
		return nil, err
	}
	if r := s.opened(id); r != nil {
		return r.doc, nil
	}
	data, err := os.ReadFile(s.path(id, reportFile))
	if err != nil {
		return nil, err
	}
	doc, err := report.Read(ctx, m.Report, data)
	if err == nil {
		s.remember(id, doc)
	}
	return doc, err
}
