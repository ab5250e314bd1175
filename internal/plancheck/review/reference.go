package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A Reference is a reviewer's way to cite a section. It is checked against the library.
type Reference struct {
	Code    string `json:"code,omitzero"` // needed only if several codes have the section
	Section string `json:"section"`
	Quote   string `json:"quote,omitzero"` // the section's own words; by default, its first paragraph
}

func (r Reference) size() int { return len(r.Code) + len(r.Section) + len(r.Quote) }

// Reference returns what a reviewer would give to cite the same.
func (c Citation) Reference() Reference { return Reference{c.Code, c.Number, c.Quote} }

// citation finds a reference in some codes. If it is to the section that is already
// cited, it uses that copy, which outlasts the code.
func (s *Service) citation(ctx context.Context, in []codes.Code, ref Reference, cited Citation) (Citation, error) {
	if strings.TrimSpace(ref.Section) == "" {
		return Citation{}, errors.New("it needs a section")
	}
	section := cited.Section
	if isSame := cited.Ref().Is(ref.Section) && (ref.Code == "" || ref.Code == cited.Code); !isSame {
		var err error
		if section, err = s.section(ctx, in, ref); err != nil {
			return Citation{}, err
		}
	}
	if strings.TrimSpace(ref.Quote) == "" {
		first, _, _ := strings.Cut(strings.TrimSpace(section.Text), "\n")
		return Citation{Section: section, Quote: first}, nil
	}
	start, end, miss := report.Locate(section.Text, ref.Quote)
	if miss == nil {
		return Citation{Section: section, Quote: section.Text[start:end]}, nil
	}
	for _, parent := range section.Parents {
		if start, end, err := report.Locate(parent.Text, ref.Quote); err == nil {
			return Citation{Section: section, Quote: parent.Text[start:end]}, nil
		}
	}
	return Citation{}, fmt.Errorf("copy the quotation from section %s, or leave it empty: %w", section.Number, miss)
}

// section returns the one section of some codes that a reference names.
func (s *Service) section(ctx context.Context, in []codes.Code, ref Reference) (codes.Section, error) {
	if ref.Code != "" {
		in = slices.DeleteFunc(slices.Clone(in), func(c codes.Code) bool { return !strings.EqualFold(c.Name, ref.Code) })
	}
	if len(in) == 0 {
		return codes.Section{}, fmt.Errorf("code %.80q is not in use here: choose another", ref.Code)
	}
	if err := checkEditions(ctx, s.library, in); err != nil {
		return codes.Section{}, err
	}
	var found []codes.Section
	var missing error
	for _, code := range in {
		section, err := s.library.Lookup(ctx, code.Name, ref.Section)
		if _, ok := errors.AsType[*codes.NotFoundError](err); ok {
			missing = errors.Join(missing, err)
		} else if err != nil {
			return codes.Section{}, err
		} else {
			found = append(found, section)
		}
	}
	switch len(found) {
	case 0:
		return codes.Section{}, missing
	case 1:
		return found[0], nil
	}
	return codes.Section{}, errSeveralCodes(found[0].Code, found[1].Code, ref.Section)
}

// findWords returns where a reviewer's quotation stands in the report, at or after a passage if it can.
func findWords(doc *report.Document, words string, from int) (Evidence, error) {
	match, err := doc.Find(words, from)
	if err != nil {
		return Evidence{}, fmt.Errorf("copy the report's words from one place in it: %w", err)
	}
	return quoted(doc, match.Start, match.End), nil
}
