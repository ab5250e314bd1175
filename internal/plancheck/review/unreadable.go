package review

import (
	"cmp"
	"errors"
	"os"
)

// An Unreadable is a review that [Service.List] leaves out.
type Unreadable struct {
	ID      string
	Report  string // or its ID in words, if the name is lost
	Err     error
	Damaged bool // so that it can be deleted, unlike one from a later release
}

// Unreadable returns the reviews that cannot be read, given those that were listed.
func (s *Service) Unreadable(listed []Summary) ([]Unreadable, error) {
	isListed := map[string]bool{}
	for _, sum := range listed {
		isListed[sum.ID] = true
	}
	entries, err := os.ReadDir(s.path("", ""))
	var list []Unreadable
	for _, entry := range entries {
		if isListed[entry.Name()] {
			continue
		}
		var sum Summary
		m, err := s.manifest(entry.Name())
		if err == nil {
			sum, err = s.summary(m)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			list = append(list, Unreadable{entry.Name(), cmp.Or(sum.Report, "Review "+entry.Name()), err, errors.Is(err, errDamaged)})
		}
	}
	return list, err
}
