package review

// Dir returns the data folder.
func (s *Service) Dir() string { return s.dir }

// ReviewDir returns the folder of a review that has been loaded or listed. Another
// package may keep files there, which are deleted with the review.
func (s *Service) ReviewDir(id string) string { return s.path(id, "") }
