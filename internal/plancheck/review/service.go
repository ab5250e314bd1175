package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/store/sqlite"
)

// Errors to test for with [errors.Is].
var (
	ErrNotFound = errors.New("not found")
	ErrRunning  = errors.New("the review is already running")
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
	store, err := sqlite.Open(ctx, filepath.Join(dir, "journal.db"))
	if err != nil {
		return nil, errors.Join(err, library.Close())
	}
	return &Service{dir: dir, library: library, store: store, cancels: map[string]context.CancelCauseFunc{}}, nil
}

// Close releases the folder. Wait for every Run to return first.
func (s *Service) Close() error { return errors.Join(s.store.Close(), s.library.Close()) }

// Library returns the folder's codes. The Service closes it.
func (s *Service) Library() *codes.Library { return s.library }

// A Request asks for a review.
type Request struct {
	Name  string // of the report's file
	Data  []byte
	Codes []string // the default is [codes.Digest]
	Model string   // the default is [tenon.DefaultModel]

	PartBytes int    // of text in one part; see [report.PartLimits]
	Scripted  bool   // the model is a script, and the review must say so
	Limits    Limits // of a new review; [RunOptions] can change them

	// Reuse returns the newest review of the same file with the same codes, model
	// and part size, if there is one, whatever its status.
	Reuse bool
}

// Create reads a report and keeps it, as it was read, for [Service.Run]. It asks
// nothing of a model. An unreadable report gives one of package report's errors, and
// an unknown code [codes.ErrNoCode].
func (s *Service) Create(ctx context.Context, req Request) (Summary, error) {
	m := &manifest{Version: formatVersion, PartBytes: cmp.Or(req.PartBytes, report.DefaultPartBytes), Limits: req.Limits, Summary: Summary{
		Report: req.Name, Model: cmp.Or(req.Model, tenon.DefaultModel), Scripted: req.Scripted,
		Created: time.Now().UTC(), Status: Pending,
	}}
	if err := m.Limits.check(m.Model); err != nil {
		return Summary{}, err
	}
	if len(req.Codes) == 0 {
		req.Codes = []string{codes.Digest}
	}
	for _, name := range req.Codes {
		code, err := s.library.Code(ctx, name)
		if err != nil {
			return Summary{}, err
		}
		m.Codes = append(m.Codes, code)
	}
	slices.SortFunc(m.Codes, func(a, b codes.Code) int { return strings.Compare(a.Name, b.Name) })
	m.Codes = slices.CompactFunc(m.Codes, func(a, b codes.Code) bool { return a.Name == b.Name })

	file := sha256.Sum256(req.Data)
	m.Key = m.key(file, "")
	if req.Reuse {
		// A damaged review elsewhere in the folder need not hold this one up.
		all, _ := s.manifests()
		if i := slices.IndexFunc(all, func(old *manifest) bool { return old.Key == m.key(file, old.KeyText) }); i >= 0 {
			return s.summary(all[i])
		}
	}
	doc, err := report.Read(ctx, req.Name, req.Data)
	if err != nil {
		return Summary{}, err
	}
	m.setParts(doc, m.divide(doc, 0))

	var id [4]byte
	rand.Read(id[:])
	m.ID = hex.EncodeToString(id[:])
	if err := os.Mkdir(s.path(m.ID, ""), 0o700); err != nil {
		return Summary{}, err
	}
	if err = writeFile(s.path(m.ID, reportFile), req.Data); err == nil {
		err = s.keep(m, doc)
	}
	if err != nil {
		return Summary{}, errors.Join(err, os.RemoveAll(s.path(m.ID, "")))
	}
	s.remember(&openReview{id: m.ID, doc: doc})
	return m.Summary, nil
}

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
	for _, d := range decided.Findings {
		sum.Counts.add(d.Was, Decision{}, -1)
		sum.Counts.add(d.Was, d.Decision, +1)
	}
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
	parts := 0
	switch m, err := s.manifest(id); {
	case errors.Is(err, errDamaged):
	case err != nil:
		return err
	case s.status(m) == Running:
		return ErrRunning
	default:
		parts = m.PartsTotal
	}
	for part := 1; ; part++ {
		switch err := s.store.Delete(ctx, conversationID(id, part)); {
		case err == nil:
		case !errors.Is(err, tenon.ErrNotFound):
			return err
		case part >= parts: // parts begin in order, so none follows
			return os.RemoveAll(s.path(id, ""))
		}
	}
}
