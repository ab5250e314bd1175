package review

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// formatVersion is that of a review's files, and of what its tools keep in the
// journal. A release that changes any of them must still read the older formats, and
// must raise the manifest's version before it adds to a review, so that an older
// release refuses the review whole. cmd/plancheck/testdata has a folder in each format.
//
// Format 2 added the text as it was read and the passages of each part (see upgrade.go),
// several files, the passes besides the checks, findings that are amended, and rounds.
const formatVersion = 2

var errDamaged = errors.New("is damaged")

// The files in a review's folder.
const (
	reportFile    = "report"
	textFile      = "text" // see [report.Document.Encode]
	manifestFile  = "review.json"
	decisionsFile = "decisions.json"
	carriedFile   = "carried.json" // in a later round
	responsesFile = "responses"
	runLock       = "run.lock"
)

// numbered returns the name under which reportFile or textFile is kept for the
// submission's file with an index.
func numbered(name string, index int) string {
	if index == 0 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, index+1)
}

// A manifest is what the journals cannot tell, and a copy of what they can, so
// that listing reviews reads none of them. After Create, only the holder of the
// review's lock writes it.
type manifest struct {
	Version int `json:"version"`
	Summary     // with the counts before any decision

	Key       string         `json:"key"`               // equal for reviews that would ask the same of the same model
	KeyText   string         `json:"key_text,omitzero"` // the digest that format 1 put in the key
	Text      string         `json:"text"`              // see digest
	PartBytes int            `json:"part_bytes"`
	Limits    Limits         `json:"limits"`
	Parts     []extent       `json:"parts"`
	Places    []string       `json:"places"`             // of each part
	Problems  map[int]string `json:"problems,omitempty"` // by the place of a conversation in tasks, from 1

	Sent string `json:"sent,omitzero"` // in a later round, see sumOfRound

	// These are as the request gave them, so they may be zero.
	WholeBytes  int    `json:"whole_bytes,omitzero"`
	GivenPasses []Pass `json:"given_passes,omitempty"`
	GivenFacts  []Fact `json:"given_facts,omitempty"`

	// Unverified numbers the findings of a format 1 review whose copy of the report
	// had been changed, and no longer held their quotations.
	Unverified []int `json:"unverified,omitempty"`
}

// An extent is the passages of a part: Document.Passages[From:To].
type extent struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// divide returns the extents of new parts for the passages from an index on.
func (m *manifest) divide(doc *report.Document, from int) []extent {
	rest := report.Document{Passages: doc.Passages[from:]}
	var extents []extent
	for _, part := range rest.Parts(report.PartLimits{Bytes: m.PartBytes}) {
		extents = append(extents, extent{from, from + len(part.Passages)})
		from += len(part.Passages)
	}
	return extents
}

// setParts records how the report is divided, which then never changes.
func (m *manifest) setParts(doc *report.Document, extents []extent) {
	m.Parts, m.PartsTotal, m.Places = extents, len(extents), nil
	for _, part := range m.parts(doc) {
		m.Places = append(m.Places, place(part))
	}
	m.Text = m.digest(doc)
}

func (m *manifest) parts(doc *report.Document) []report.Part {
	parts := make([]report.Part, len(m.Parts))
	for i, e := range m.Parts {
		parts[i] = report.Part{Number: i + 1, Passages: doc.Passages[e.From:e.To]}
	}
	return parts
}

// describes reports whether doc is the text that the manifest was written for.
func (m *manifest) describes(doc *report.Document) bool {
	outside := func(e extent) bool { return e.From < 0 || e.From >= e.To || e.To > len(doc.Passages) }
	return !slices.ContainsFunc(m.Parts, outside) && m.digest(doc) == m.Text
}

// digest sums up the passages and parts, on which the journals depend.
func (m *manifest) digest(doc *report.Document) string {
	h := sha256.New()
	for _, part := range m.parts(doc) {
		for _, p := range part.Passages {
			fmt.Fprintf(h, "%d %d %s\n", part.Number, len(p.Text), p.Text)
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// key sums up a request to review the file with the given SHA-256. It leaves out
// how the file is read, so that a better reader does not pay for a review again.
// To compare it with a review's Key, pass that review's KeyText.
func (m *manifest) key(file [sha256.Size]byte, keyText string) string {
	h := sha256.New()
	fmt.Fprintf(h, "%x %q %s %q %d", file, m.Report, keyText, m.Model, m.PartBytes)
	for _, code := range m.Codes {
		fmt.Fprintf(h, " %q %d", code.Name, code.Added.Unix())
	}
	// A request that gives none of these has the key that it had in format 1.
	if m.WholeBytes != 0 || m.GivenPasses != nil || m.GivenFacts != nil {
		fmt.Fprintf(h, " %d %q %q", m.WholeBytes, m.GivenPasses, factLines(m.GivenFacts))
	}
	if m.Previous != "" {
		fmt.Fprintf(h, " %s %s", m.Previous, m.Sent)
	}
	return hex.EncodeToString(h.Sum(nil))
}

var validID = regexp.MustCompile(`^[0-9a-f]{8}$`)

func (s *Service) path(id, file string) string { return filepath.Join(s.dir, "reviews", id, file) }

func (s *Service) manifest(id string) (*manifest, error) {
	m, err := new(manifest), fs.ErrNotExist
	if validID.MatchString(id) {
		err = readJSON(s.path(id, manifestFile), m)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("review %q: %w", id, ErrNotFound)
	}
	if err != nil {
		return nil, err
	}
	hasParts := m.PartsTotal == len(m.Places) && (m.Version == 1 || m.PartsTotal == len(m.Parts))
	if m.ID != id || !hasParts || len(m.Text) != hex.EncodedLen(sha256.Size) {
		return nil, fmt.Errorf("%s %w: it does not describe this review", s.path(id, manifestFile), errDamaged)
	}
	m.Project, m.Round = cmp.Or(m.Project, id), max(m.Round, 1)
	if m.Version == 1 {
		m.KeyText = m.Text
	}
	return m, nil
}

func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var head struct{ Version int }
	if err = json.Unmarshal(data, &head); err == nil && head.Version > formatVersion {
		return fmt.Errorf("%s has format %d and this plancheck reads up to %d: upgrade plancheck", path, head.Version, formatVersion)
	}
	if err == nil && head.Version < 1 {
		err = errors.New("it has no version")
	}
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok { // whose words name Go's types
		err = fmt.Errorf("it has an unexpected %s at byte %d", wrong.Value, wrong.Offset)
	}
	if err != nil {
		return fmt.Errorf("%s %w: %w", path, errDamaged, err)
	}
	return nil
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, data)
}

// writeFile replaces a file in one step, so that a crash leaves the old or the new.
func writeFile(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), "tmp-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
