package review

import "encoding/json"

// A Stamp changes when a review's status or its decisions do.
type Stamp struct {
	Digest  string
	Running bool // so its findings may change while the stamp does not
}

// Stamp tells whether a review needs to be loaded again, for much less than [Service.Load] costs.
func (s *Service) Stamp(id string) (Stamp, error) {
	m, err := s.manifest(id)
	if err != nil {
		return Stamp{}, err
	}
	m.Status = s.status(m)
	all, err := s.decisions(id)
	if err != nil {
		return Stamp{}, err
	}
	data, err := json.Marshal([]any{m, all})
	return Stamp{shortDigest(string(data)), m.Status == Running}, err
}
