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
	recent  []openReport // the last few, since a long PDF takes seconds to read
}

type openReport struct {
	id  string
	doc *report.Document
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

	PartBytes int  // of text in one part; see [report.PartLimits]
	Scripted  bool // the model is a script, and the review must say so

	// Reuse returns the newest review of the same file with the same codes, model
	// and part size, if there is one, whatever its status.
	Reuse bool
}

// Create reads a report and keeps it for [Service.Run]. It asks nothing of a model.
// An unreadable report gives one of package report's errors, and an unknown code
// [codes.ErrNoCode].
func (s *Service) Create(ctx context.Context, req Request) (Summary, error) {
	m := &manifest{Version: Version, PartBytes: req.PartBytes, Summary: Summary{
		Report: req.Name, Model: cmp.Or(req.Model, tenon.DefaultModel), Scripted: req.Scripted,
		Created: time.Now().UTC(), Status: Pending,
	}}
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

	doc, err := report.Read(ctx, req.Name, req.Data)
	if err != nil {
		return Summary{}, err
	}
	m.Text, m.PartsTotal = textDigest(doc), len(m.parts(doc))
	m.Key = m.key(req.Data)
	if req.Reuse {
		// A damaged review elsewhere in the folder need not hold this one up.
		all, _ := s.manifests()
		if i := slices.IndexFunc(all, func(old *manifest) bool { return old.Key == m.Key }); i >= 0 {
			s.remember(all[i].ID, doc)
			return s.summary(all[i])
		}
	}

	var id [4]byte
	rand.Read(id[:])
	m.ID = hex.EncodeToString(id[:])
	if err := os.Mkdir(s.path(m.ID, ""), 0o700); err != nil {
		return Summary{}, err
	}
	if err = writeFile(s.path(m.ID, reportFile), req.Data); err == nil {
		err = writeJSON(s.path(m.ID, manifestFile), m)
	}
	if err != nil {
		return Summary{}, errors.Join(err, os.RemoveAll(s.path(m.ID, "")))
	}
	s.remember(m.ID, doc)
	return m.Summary, nil
}

func (m *manifest) parts(doc *report.Document) []report.Part {
	return doc.Parts(report.PartLimits{Bytes: m.PartBytes})
}

func (m *manifest) key(data []byte) string {
	h := sha256.New()
	fmt.Fprintf(h, "%x %q %s %q %d", sha256.Sum256(data), m.Report, m.Text, m.Model, m.PartBytes)
	for _, code := range m.Codes {
		fmt.Fprintf(h, " %q %s", code.Name, code.Added.UTC())
	}
	return hex.EncodeToString(h.Sum(nil))
}

func textDigest(doc *report.Document) string {
	h := sha256.New()
	for _, p := range doc.Passages {
		fmt.Fprintf(h, "%d %s\n", len(p.Text), p.Text)
	}
	return hex.EncodeToString(h.Sum(nil))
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
	lock := flock.New(s.path(m.ID, "run.lock"))
	defer lock.Close()
	if free, _ := lock.TryRLock(); !free {
		return Running
	}
	if now, err := s.manifest(m.ID); err == nil && now.Status != Running {
		return now.Status // it ended since m was read
	}
	return Pending
}

// Delete removes a review with its copy of the report, unless it is running.
func (s *Service) Delete(ctx context.Context, id string) error {
	m, err := s.manifest(id)
	if err != nil {
		return err
	}
	if s.status(m) == Running {
		return ErrRunning
	}
	for part := range m.PartsTotal {
		if err := s.store.Delete(ctx, conversationID(id, part+1)); err != nil && !errors.Is(err, tenon.ErrNotFound) {
			return err
		}
	}
	return os.RemoveAll(s.path(id, ""))
}

// Document returns a review's report, for its text and page images.
func (s *Service) Document(ctx context.Context, id string) (*report.Document, error) {
	m, err := s.manifest(id)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	recent := s.recent
	s.mu.Unlock()
	for _, r := range recent {
		if r.id == id {
			return r.doc, nil
		}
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

func (s *Service) remember(id string, doc *report.Document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent = append([]openReport{{id, doc}}, s.recent[:min(len(s.recent), 2)]...)
}
