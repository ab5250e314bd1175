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
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// MaxFiles is the most files in one submission. Together they have the limits of one report.
const MaxFiles = 50

// A Request asks for a review.
type Request struct {
	Name  string // of the report's file or, if wished, of a submission of several
	Data  []byte
	Files []File   // in place of Data, to review several files as one
	Codes []string // the default is [codes.Digest]
	Model string   // the default is [tenon.DefaultModel]

	// Previous is the ID of the review that this one follows, as the next round of its
	// project. Responses are the applicant's to its comments, and are optional.
	Previous  string
	Responses *File

	// Facts are the reviewer's. They hold against the report, and against a fact of the
	// same name that the model finds.
	Facts []Fact

	// Passes must include [Checks]. The default is all of them or, if the parts are
	// so small that the model's context must be, the checks alone.
	Passes []Pass

	// WholeBytes is the longest text that the model is given whole. Of a longer one, it is
	// given a part and tools. The default is [DefaultWholeBytes] for Claude, and else a part.
	WholeBytes int

	PartBytes int    // of text in one part; see [report.PartLimits]
	Scripted  bool   // the model is a script, and the review must say so
	Limits    Limits // of a new review; [RunOptions] can change them

	// Reuse returns the newest review that was made from the same request, its
	// limits aside, if there is one, whatever its status, unless another has replaced it.
	Reuse bool
}

// A File is one file of a submission.
type File struct {
	Name string
	Data []byte
}

// Create reads a report and keeps it, as it was read, for [Service.Run]. It asks
// nothing of a model. An unreadable report gives one of package report's errors, an
// unknown code [codes.ErrNoCode], and another fault in req [ErrRequest].
func (s *Service) Create(ctx context.Context, req Request) (Summary, error) {
	files := req.Files
	if len(files) == 0 {
		files = []File{{req.Name, req.Data}}
	}
	if err := checkFiles(files); err != nil {
		return Summary{}, err
	}
	m, err := s.newManifest(ctx, req, files)
	if err != nil {
		return Summary{}, err
	}
	if err := m.setResubmission(req, files); err != nil {
		return Summary{}, err
	}
	sum := sumOf(files)
	m.Key = m.key(sum, "")
	var all []*manifest
	if req.Reuse || m.Previous != "" {
		all, _ = s.manifests() // a damaged review elsewhere in the folder need not hold this one up
	}
	same := slices.IndexFunc(all, func(old *manifest) bool { return old.Key == m.key(sum, old.KeyText) })
	if req.Reuse && same >= 0 && !all[same].isReplaced(all) {
		return s.summary(all[same])
	}
	if m.Previous != "" {
		if err := s.follow(m, all); err != nil {
			return Summary{}, err
		}
	}
	doc, err := readFiles(ctx, files)
	if err != nil {
		return Summary{}, err
	}
	m.setParts(doc, m.divide(doc, 0))
	var earlier *carried
	if m.Round > 1 {
		if earlier, err = s.beginRound(ctx, m, all, doc, req.Responses); err != nil {
			return Summary{}, err
		}
	}

	var id [4]byte
	rand.Read(id[:])
	m.ID = hex.EncodeToString(id[:])
	m.Project, m.Round = cmp.Or(m.Project, m.ID), max(m.Round, 1)
	if err := os.Mkdir(s.path(m.ID, ""), 0o700); err != nil {
		return Summary{}, err
	}
	if earlier != nil {
		err = s.keepRound(m.ID, earlier, req.Responses)
	}
	if err == nil {
		err = s.keepFiles(m, doc, files)
	}
	if err != nil {
		return Summary{}, errors.Join(err, os.RemoveAll(s.path(m.ID, "")))
	}
	s.remember(&openReview{id: m.ID, doc: doc})
	return m.Summary, nil
}

// Request returns a request for a new review like a stored one, such as to correct its facts.
func (s *Service) Request(id string) (Request, error) {
	m, err := s.manifest(id)
	if err != nil {
		return Request{}, err
	}
	req := m.settings()
	req.Name, req.Previous = m.Report, m.Previous
	if m.Responses != "" {
		if req.Responses, err = s.storedResponses(m); err != nil {
			return Request{}, err
		}
	}
	names := m.Files
	if names == nil {
		names = []string{m.Report}
	}
	for i, name := range names {
		data, err := os.ReadFile(s.path(id, numbered(reportFile, i)))
		if err != nil {
			return Request{}, err
		}
		req.Files = append(req.Files, File{name, data})
	}
	return req, nil
}

// settings returns a request with all that m's had besides its files.
func (m *manifest) settings() Request {
	req := Request{
		Model: m.Model, Facts: m.GivenFacts, Passes: m.GivenPasses,
		WholeBytes: m.WholeBytes, PartBytes: m.PartBytes, Scripted: m.Scripted, Limits: m.Limits,
	}
	for _, code := range m.Codes {
		req.Codes = append(req.Codes, code.Name)
	}
	return req
}

func (s *Service) newManifest(ctx context.Context, req Request, files []File) (*manifest, error) {
	m := &manifest{
		Version: formatVersion, PartBytes: cmp.Or(req.PartBytes, report.DefaultPartBytes), Limits: req.Limits,
		WholeBytes: req.WholeBytes, GivenPasses: slices.Compact(slices.Sorted(slices.Values(req.Passes))),
		Summary: Summary{
			Report: files[0].Name, Model: cmp.Or(req.Model, tenon.DefaultModel), Scripted: req.Scripted,
			Created: time.Now().UTC(), Status: Pending,
		},
	}
	if len(files) > 1 {
		m.Report = cmp.Or(req.Name, fmt.Sprintf("%s and %d more", files[0].Name, len(files)-1))
		for _, file := range files {
			m.Files = append(m.Files, file.Name)
		}
	}
	var passErr, factErr error
	m.Passes, passErr = m.choosePasses()
	m.GivenFacts, factErr = givenFacts(req.Facts)
	if err := cmp.Or(m.Limits.check(m.Model), passErr, factErr); err != nil {
		return nil, err
	}
	if len(req.Codes) == 0 {
		req.Codes = []string{codes.Digest}
	}
	for _, name := range req.Codes {
		code, err := s.library.Code(ctx, name)
		if err != nil {
			return nil, err
		}
		m.Codes = append(m.Codes, code)
	}
	slices.SortFunc(m.Codes, func(a, b codes.Code) int { return strings.Compare(a.Name, b.Name) })
	m.Codes = slices.CompactFunc(m.Codes, func(a, b codes.Code) bool { return a.Name == b.Name })
	return m, nil
}

func checkFiles(files []File) error {
	if len(files) > MaxFiles {
		return fmt.Errorf("%w: a submission has at most %d files, and this has %d", report.ErrTooLarge, MaxFiles, len(files))
	}
	size, named := 0, map[string]bool{}
	for _, file := range files {
		if named[file.Name] {
			return fmt.Errorf("%w: two files are named %s; rename one", ErrRequest, file.Name)
		}
		named[file.Name] = true
		size += len(file.Data)
	}
	if len(files) > 1 && size > report.MaxBytes {
		return fmt.Errorf("%w: the limit for the files of a submission is %d MB in all", report.ErrTooLarge, report.MaxBytes>>20)
	}
	return nil
}

// sumOf returns the SHA-256 of one file, or that of the names and sums of several.
func sumOf(files []File) [sha256.Size]byte {
	if len(files) == 1 {
		return sha256.Sum256(files[0].Data)
	}
	var list []byte
	for _, file := range files {
		list = fmt.Appendf(list, "%q %x\n", file.Name, sha256.Sum256(file.Data))
	}
	return sha256.Sum256(list)
}

func readFiles(ctx context.Context, files []File) (*report.Document, error) {
	var docs []*report.Document
	size := 0
	for _, file := range files {
		doc, err := report.Read(ctx, file.Name, file.Data)
		if err != nil {
			return nil, err
		}
		size += len(doc.Text)
		if size > report.MaxTextBytes {
			return nil, fmt.Errorf("%w: the limit for the text of a submission is %d MB in all", report.ErrTooLarge, report.MaxTextBytes>>20)
		}
		docs = append(docs, doc)
	}
	return report.Join(docs...), nil
}

func (s *Service) keepFiles(m *manifest, doc *report.Document, files []File) error {
	for i, file := range files {
		if err := writeFile(s.path(m.ID, numbered(reportFile, i)), file.Data); err != nil {
			return err
		}
	}
	return s.keep(m, doc)
}
