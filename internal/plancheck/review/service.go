package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/sqlite"
)

// Errors to test for with [errors.Is].
var (
	ErrNotFound = errors.New("not found")
	ErrRunning  = errors.New("the review is already running")
	ErrRequest  = errors.New("the request is not valid")
	ErrDecision = errors.New("the decision is not valid")
)

// A Service keeps reviews in a data folder. It is safe for concurrent use, and
// several processes may share the folder.
type Service struct {
	dir     string
	library *codes.Library
	store   *sqlite.Store

	mu      sync.Mutex
	cancels map[string]context.CancelCauseFunc
	recent  []*openReview // newest first
}

// Open opens the data folder dir, and creates it if need be.
func Open(ctx context.Context, dir string) (*Service, error) {
	if err := os.MkdirAll(filepath.Join(dir, "reviews"), 0o700); err != nil {
		return nil, fmt.Errorf("cannot use %s as the data folder: %w", dir, err)
	}
	library, err := codes.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	journal, err := sqlite.Open(ctx, filepath.Join(dir, "journal.db"))
	if err != nil {
		return nil, errors.Join(err, library.Close())
	}
	return &Service{dir: dir, library: library, store: journal, cancels: map[string]context.CancelCauseFunc{}}, nil
}

// Close releases the folder. Wait for every Run to return first.
func (s *Service) Close() error { return errors.Join(s.store.Close(), s.library.Close()) }

// Library returns the folder's codes. The Service closes it.
func (s *Service) Library() *codes.Library { return s.library }

// List returns the reviews, newest first. With an error, it still returns those
// that it could read.
func (s *Service) List() ([]Summary, error) {
	all, failed := s.manifests()
	list := make([]Summary, 0, len(all))
	for _, m := range all {
		if sum, err := s.summary(m); err != nil {
			failed = errors.Join(failed, err)
		} else {
			list = append(list, sum)
		}
	}
	return list, failed
}

func (s *Service) manifests() ([]*manifest, error) {
	entries, failed := os.ReadDir(s.path("", ""))
	var all []*manifest
	for _, entry := range entries {
		if m, err := s.manifest(entry.Name()); err == nil {
			all = append(all, m)
		} else if !errors.Is(err, ErrNotFound) {
			failed = errors.Join(failed, err)
		}
	}
	slices.SortFunc(all, func(a, b *manifest) int { return b.Created.Compare(a.Created) })
	return all, failed
}

func (s *Service) summary(m *manifest) (Summary, error) {
	decided, err := s.decisions(m.ID)
	sum := m.Summary
	decided.correct(&sum.Counts)
	sum.Status = s.status(m)
	return sum, err
}

// status tells a review that is running from one whose process died.
func (s *Service) status(m *manifest) Status {
	if m.Status != Running {
		return m.Status
	}
	lock := flock.New(s.path(m.ID, runLock))
	defer lock.Close()
	if free, _ := lock.TryRLock(); !free {
		return Running
	}
	if now, err := s.manifest(m.ID); err == nil && now.Status != Running {
		return now.Status // it ended since m was read
	}
	return Pending
}

// Delete removes a review with its copy of the report, unless it is running. It
// removes a damaged one too.
func (s *Service) Delete(ctx context.Context, id string) error {
	switch m, err := s.manifest(id); {
	case errors.Is(err, errDamaged):
	case err != nil:
		return err
	case s.status(m) == Running:
		return ErrRunning
	}
	if err := s.deleteConversations(ctx, id); err != nil {
		return err
	}
	return os.RemoveAll(s.path(id, ""))
}

// deleteConversations finds a review's conversations in the store, since a damaged
// manifest cannot name them.
func (s *Service) deleteConversations(ctx context.Context, id string) error {
	opts := store.ListOptions{Limit: 1000}
	for {
		page, err := s.store.List(ctx, &opts)
		if err != nil {
			return err
		}
		for _, conv := range page.Conversations {
			if !strings.HasPrefix(conv.ID, id+"/") {
				continue
			}
			if err := s.store.Delete(ctx, conv.ID); err != nil && !errors.Is(err, tenon.ErrNotFound) {
				return err
			}
		}
		if opts.Cursor = page.Next; page.Next == "" {
			return nil
		}
	}
}
