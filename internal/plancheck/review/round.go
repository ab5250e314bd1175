package review

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// maxResponseBytes bounds the text of the applicant's responses, which the model is given whole.
const maxResponseBytes = 200_000

// Rounds returns the rounds of a review's project, in order. If a round was reviewed again,
// such as with other facts, its newest review stands for it.
func (s *Service) Rounds(id string) ([]Summary, error) {
	rounds, err := s.rounds(id)
	list := make([]Summary, len(rounds))
	for i, m := range rounds {
		var failed error
		list[i], failed = s.summary(m)
		err = cmp.Or(err, failed)
	}
	return list, err
}

func (s *Service) rounds(id string) ([]*manifest, error) {
	own, err := s.manifest(id)
	if err != nil {
		return nil, err
	}
	all, _ := s.manifests() // a damaged review elsewhere in the folder need not hold this one up
	all = slices.DeleteFunc(all, func(m *manifest) bool { return m.Project != own.Project })
	slices.SortStableFunc(all, func(a, b *manifest) int { return a.Round - b.Round })
	return slices.CompactFunc(all, func(a, b *manifest) bool { return a.Round == b.Round }), nil
}

// Resubmission returns a request for the next round of a review's project, with the codes,
// facts, model and limits of its last. If the last round is itself of these files and
// responses, the request is for that round again.
func (s *Service) Resubmission(id string, files []File, responses *File) (Request, error) {
	rounds, err := s.rounds(id)
	if err != nil {
		return Request{}, err
	}
	last := rounds[len(rounds)-1]
	req := last.settings()
	req.Files, req.Responses, req.Previous = files, responses, last.ID
	if last.Round > 1 && last.Sent == sumOfRound(files, responses) {
		req.Previous = last.Previous
	}
	return req, nil
}

// sumOfRound sums up what an applicant sent.
func sumOfRound(files []File, responses *File) string {
	if responses != nil {
		files = append(slices.Clip(files), *responses)
	}
	sum := sumOf(files)
	return hex.EncodeToString(sum[:])
}

// setResubmission gives m what a request says of the round before, if it names one.
func (m *manifest) setResubmission(req Request, files []File) error {
	if req.Previous == "" && req.Responses != nil {
		return fmt.Errorf("%w: responses belong to a resubmission; name the review that they answer", ErrRequest)
	}
	if req.Previous != "" {
		m.Previous, m.Sent = req.Previous, sumOfRound(files, req.Responses)
	}
	if req.Responses != nil {
		m.Responses = req.Responses.Name
	}
	return nil
}

// follow gives m its place in the project of the review before it, among all the folder's reviews.
func (s *Service) follow(m *manifest, all []*manifest) error {
	before, err := s.manifest(m.Previous)
	if errors.Is(err, ErrNotFound) {
		return fmt.Errorf("a round cannot be reviewed without the one before it: %w", err)
	} else if err != nil {
		return err
	}
	if s.status(before) == Running {
		return fmt.Errorf("%w: round %d is still running; let it end, or cancel it", ErrRequest, before.Round)
	}
	m.Project, m.Round = before.Project, before.Round+1
	for _, other := range all {
		if other.Project == m.Project && other.Round == m.Round {
			m.Replaces = append(m.Replaces, other.ID)
		}
	}
	return nil
}

// isReplaced reports whether one of all the folder's reviews stands for m's round in its place.
func (m *manifest) isReplaced(all []*manifest) bool {
	return slices.ContainsFunc(all, func(other *manifest) bool { return slices.Contains(other.Replaces, m.ID) })
}

// beginRound works out what m's round takes over from the one before.
func (s *Service) beginRound(ctx context.Context, m *manifest, all []*manifest, doc *report.Document, responses *File) (*carried, error) {
	snapshots := s.snapshots(m, all) // first, so that a decision made in the meantime is reported and not lost
	before, err := s.Load(ctx, m.Previous)
	if err != nil {
		return nil, err
	}
	earlier, err := s.manifest(m.Previous)
	if err != nil {
		return nil, err
	}
	c := &carried{Version: formatVersion, Highest: before.HighestNumber(), Afresh: whyAfresh(before, earlier, m), Earlier: snapshots}
	if c.Responses, err = readResponses(ctx, responses); err != nil {
		return nil, err
	}
	if err := c.takeOver(ctx, before, doc); err != nil {
		return nil, err
	}
	s.addReplaced(ctx, c, m.Replaces)
	if !m.isBasic() && slices.ContainsFunc(c.Findings, isComment) {
		m.Passes = append(m.Passes, FollowUps)
	}
	return c, nil
}

func isComment(f Finding) bool { return f.Verdict != Complies }

// whyAfresh says why text that is unchanged must be checked again, if it must.
func whyAfresh(before *Review, earlier, m *manifest) string {
	isSameEdition := func(a, b codes.Code) bool { return a.Name == b.Name && a.Added.Equal(b.Added) }
	wasLeftOut := func(pass Pass) bool { return !slices.Contains(earlier.Passes, pass) }
	switch {
	case before.Status != Complete:
		return "the round before was not finished"
	case !slices.EqualFunc(before.Codes, m.Codes, isSameEdition):
		return "the codes have changed"
	case factLines(earlier.GivenFacts) != factLines(m.GivenFacts):
		return "the reviewer's facts have changed"
	case slices.ContainsFunc(m.Passes, wasLeftOut):
		return "the round before left out a pass"
	}
	return ""
}

func readResponses(ctx context.Context, file *File) (string, error) {
	if file == nil {
		return "", nil
	}
	doc, err := report.Read(ctx, file.Name, file.Data)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, p := range doc.Passages {
		if p.Kind != report.Margin && p.Text != "" {
			text.WriteString(p.Text + "\n")
		}
	}
	switch {
	case text.Len() == 0:
		return "", fmt.Errorf("%w: %s has no text to read; give the responses as text, not as a scan", ErrRequest, file.Name)
	case text.Len() > maxResponseBytes:
		return "", fmt.Errorf("%w: the limit for the text of the responses is %d KB", report.ErrTooLarge, maxResponseBytes/1000)
	}
	return text.String(), nil
}

// keepRound writes what a later round has besides the files of any review.
func (s *Service) keepRound(id string, c *carried, responses *File) error {
	if responses != nil {
		if err := writeFile(s.path(id, responsesFile), responses.Data); err != nil {
			return err
		}
	}
	return writeJSON(s.path(id, carriedFile), c)
}

func (s *Service) storedResponses(m *manifest) (*File, error) {
	data, err := os.ReadFile(s.path(m.ID, responsesFile))
	return &File{m.Responses, data}, err
}
