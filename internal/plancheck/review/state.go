package review

import (
	"context"
	"fmt"
	"os"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// A state is a review's manifest, text and journals, which agree with each other.
type state struct {
	manifest *manifest
	doc      *report.Document
	journals []journal
	upgraded bool // from format 1, and only in memory
}

// Document returns a review's report as it was read, for its text and images.
func (s *Service) Document(ctx context.Context, id string) (*report.Document, error) {
	m, err := s.manifest(id)
	if err != nil {
		return nil, err
	}
	if m.Version > 1 {
		return s.storedText(m)
	}
	st, err := s.state(ctx, id)
	return st.doc, err
}

// state reads a review for someone who does not hold its lock. If it is in format 1,
// the upgrade is kept when that is possible, and is otherwise made again each time.
func (s *Service) state(ctx context.Context, id string) (state, error) {
	m, err := s.manifest(id)
	if err != nil {
		return state{}, err
	}
	if m.Version == 1 {
		// This is the slow step, and a run would not wait long for the lock.
		if _, err := s.readToday(ctx, m); err != nil {
			return state{}, err
		}
		lock := flock.New(s.path(id, runLock))
		defer lock.Close()
		if locked, _ := lock.TryLock(); locked { // not if it is running, or the folder is read-only
			return s.upgradeAndKeep(ctx, id)
		}
		// Whoever holds the lock may have upgraded the review in the meantime.
		if m, err = s.manifest(id); err != nil {
			return state{}, err
		}
	}
	m.Status = s.status(m) // before the journals, which are then at least as new
	return s.read(ctx, m)
}

// upgradeAndKeep is [Service.state] for the holder of the review's lock.
func (s *Service) upgradeAndKeep(ctx context.Context, id string) (state, error) {
	m, err := s.manifest(id) // again, now that no one else can write it
	if err != nil {
		return state{}, err
	}
	if m.Status == Running {
		m.Status = Pending // its process died, or it would hold the lock
	}
	st, err := s.read(ctx, m)
	if st.upgraded {
		_ = s.keepUpgrade(st) // a full or read-only disk need not stop a reader
	}
	return st, err
}

// read returns the state of the review that m describes. If m is in format 1, it
// upgrades m in place.
func (s *Service) read(ctx context.Context, m *manifest) (state, error) {
	if m.Version == 1 {
		return s.upgrade(ctx, m)
	}
	doc, err := s.storedText(m)
	if err != nil {
		return state{}, err
	}
	journals, err := s.journals(ctx, m)
	return state{manifest: m, doc: doc, journals: journals}, err
}

// keep writes a review's text, and then the manifest that relies on it.
func (s *Service) keep(m *manifest, doc *report.Document) error {
	for i, file := range doc.Files() {
		encoded, err := file.Encode()
		if err != nil {
			return err
		}
		if err := writeFile(s.path(m.ID, numbered(textFile, i)), encoded); err != nil {
			return err
		}
	}
	return writeJSON(s.path(m.ID, manifestFile), m)
}

func (s *Service) storedText(m *manifest) (*report.Document, error) {
	if r := s.opened(m.ID); r != nil && r.doc != nil {
		return r.doc, nil
	}
	docs := make([]*report.Document, max(len(m.Files), 1))
	for i := range docs {
		var err error
		if docs[i], err = s.storedFile(m.ID, i); err != nil {
			return nil, err
		}
	}
	doc := report.Join(docs...)
	if !m.describes(doc) {
		return nil, damagedText(s.path(m.ID, textFile), "it is not this review's text")
	}
	s.remember(&openReview{id: m.ID, doc: doc})
	return doc, nil
}

func (s *Service) storedFile(id string, index int) (*report.Document, error) {
	file, err := os.ReadFile(s.path(id, numbered(reportFile, index)))
	if err != nil {
		return nil, err
	}
	path := s.path(id, numbered(textFile, index))
	encoded, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return nil, damagedText(path, "it is missing")
	} else if err != nil {
		return nil, err
	}
	doc, err := report.Decode(encoded, file)
	if err != nil {
		return nil, damagedText(path, err)
	}
	return doc, nil
}

func damagedText(path string, cause any) error {
	return fmt.Errorf("%s %w (%v): restore it from a backup, or review the report afresh", path, errDamaged, cause)
}
