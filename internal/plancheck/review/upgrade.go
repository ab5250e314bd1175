package review

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A review in format 1 kept the report's file and not its text. Its findings count
// passages and bytes of a reading that today's reader may not repeat, but the journal
// has that reading: each part that began was given to the model word for word.

// readToday returns what today's reader makes of the file of a review in format 1.
func (s *Service) readToday(ctx context.Context, m *manifest) (*openReview, error) {
	if r := s.opened(m.ID); r != nil && r.today != nil {
		return r, nil
	}
	data, err := os.ReadFile(s.path(m.ID, reportFile))
	if err != nil {
		return nil, err
	}
	today, err := report.Read(ctx, m.Report, data)
	if err != nil {
		return nil, err
	}
	r := &openReview{id: m.ID, today: today, altered: m.key(sha256.Sum256(data), m.KeyText) != m.Key}
	s.remember(r)
	return r, nil
}

// upgrade brings m from format 1 to today's, in memory.
func (s *Service) upgrade(ctx context.Context, m *manifest) (state, error) {
	open, err := s.readToday(ctx, m)
	if err != nil {
		return state{}, err
	}
	journals, err := s.journals(ctx, m)
	if err != nil {
		return state{}, err
	}
	doc := open.today
	m.Parts = m.divide(doc, 0)
	if !m.describes(doc) {
		if doc, err = m.recoverText(open, journals); err != nil {
			return state{}, fmt.Errorf("review %s %w: %w", m.ID, errDamaged, err)
		}
	}
	m.Version = formatVersion
	for i, code := range m.Codes {
		now, _ := s.library.Code(ctx, code.Name) // it may have been removed
		m.Codes[i].ImportAgain = codes.NamesPDF(code.Source) || now.ImportAgain && now.Added.Equal(code.Added)
	}
	// Only parts that never began are added or dropped.
	journals = append(journals, make([]journal, m.PartsTotal)...)[:m.PartsTotal]
	m.reopenBlankParts(journals)
	return state{manifest: m, doc: doc, journals: journals, upgraded: true}, nil
}

// reopenBlankParts marks the parts that ended in a blank reply, which format 1 counted as complete.
func (m *manifest) reopenBlankParts(journals []journal) {
	for i, j := range journals {
		if !j.blank {
			continue
		}
		if m.Problems == nil {
			m.Problems = map[int]string{}
		}
		m.Problems[i+1] = problem(errBlank)
		if m.Status == Complete {
			m.Status = Incomplete
		}
	}
	m.tally(journals)
}

// keepUpgrade stores an upgrade, for the holder of the review's lock. Until the manifest
// is replaced, which comes last, the review is whole in format 1.
func (s *Service) keepUpgrade(st state) error {
	if err := s.keep(st.manifest, st.doc); err != nil {
		return fmt.Errorf("upgrading review %s: %w", st.manifest.ID, err)
	}
	s.remember(&openReview{id: st.manifest.ID, doc: st.doc})
	return nil
}

// recoverText returns the text of the parts that began, as it was read. If some never
// did, the rest of today's reading follows in parts of its own.
func (m *manifest) recoverText(open *openReview, journals []journal) (*report.Document, error) {
	if !slices.ContainsFunc(journals, func(j journal) bool { return j.begun }) {
		m.Problems = nil
		m.setParts(open.today, m.Parts)
		return open.today, nil
	}
	recovery := report.NewRecovery(open.today)
	earlier, extents, err := m.earlierPassages(journals, recovery.Holds)
	if err != nil {
		return nil, err
	}
	missed := recovery.Restore(earlier)

	var warnings []string
	allBegun := !slices.ContainsFunc(journals, func(j journal) bool { return !j.begun })
	if allBegun && len(missed) > 0 {
		warnings, missed = append(warnings, missedWarning(missed)), nil
	}
	if open.altered {
		warnings = append(warnings, "The review's copy of the report has been changed. A quotation that it no longer holds is marked as not verified.")
		m.Unverified = unquoted(open.today, allFindings(journals))
	}
	doc, err := recovery.Document(missed, warnings...)
	if err != nil {
		return nil, err
	}

	// A conversation is named by its part's number, so the new parts take the numbers that are free.
	fresh := m.divide(doc, len(earlier))
	for i := range extents {
		if !journals[i].begun && len(fresh) > 0 {
			extents[i], fresh = fresh[0], fresh[1:]
		}
	}
	places := m.Places
	m.setParts(doc, append(extents, fresh...))
	for i, j := range journals {
		if j.begun {
			m.Places[i] = places[i]
		} else {
			delete(m.Problems, i+1)
		}
	}
	return doc, nil
}

func missedWarning(missed []report.Passage) string {
	const most = 5
	var places []string
	for _, p := range missed {
		switch {
		case p.Page > 0 || p.Line > 0:
			places = append(places, p.Place())
		case p.Kind == report.Figure:
			places = append(places, "a figure")
		default: // its number is not that of the passage in this review
			places = append(places, fmt.Sprintf("“%.40s”", p.Text))
		}
	}
	if places = slices.Compact(places); len(places) > most {
		places = append(places[:most], "and more")
	}
	return "An earlier release of plancheck read this report, and left out text or figures that are now read (" +
		strings.Join(places, ", ") + "). To have them checked, review the report afresh."
}

// unquoted returns the numbers of the findings whose quotations are not in doc.
func unquoted(doc *report.Document, findings []Finding) []int {
	var numbers []int
	for _, f := range findings {
		if _, err := doc.Find(f.Evidence.Quote, 0); err != nil {
			numbers = append(numbers, f.Number)
		}
	}
	return numbers
}
