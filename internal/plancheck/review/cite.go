package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// cite finds the quotation in a section that this conversation has read. If only the
// quotation is at fault, the clause still has its section.
func (s shelf) cite(ctx context.Context, finished []tenon.Call, in findingInput) (clause, error) {
	found := lookedUp(finished, in.Section)
	if len(found) == 0 {
		var err error
		if found, err = s.printedWithin(ctx, finished, in.Section); err != nil {
			return clause{}, err
		}
	}
	if i := slices.IndexFunc(found, func(s *codes.Section) bool { return strings.EqualFold(s.Code, in.Code) }); i >= 0 {
		found = found[i : i+1]
	}
	if len(found) == 0 {
		return clause{}, fmt.Errorf("section %s has not been looked up: call %s with it, read it, then record the finding again", in.Section, LookupTool)
	}
	if len(found) > 1 {
		return clause{}, fmt.Errorf("both %s and %s have a section %s: set code to the one that you mean", found[0].Code, found[1].Code, in.Section)
	}

	section := found[0]
	start, end, miss := report.Locate(section.Text, in.SectionQuote)
	if miss == nil {
		return newClause(*section, section.Text, start, end), nil
	}
	for _, parent := range section.Parents {
		if start, end, err := report.Locate(parent.Text, in.SectionQuote); err == nil {
			return newClause(*section, parent.Text, start, end), nil
		}
	}
	unquoted := clause{Citation: Citation{Section: *section}}
	for _, note := range section.Advisories {
		if _, _, err := report.Locate(note.Text, in.SectionQuote); err == nil {
			return unquoted, errors.New("section_quote is from an advisory note, which binds nobody: quote the requirement, or record no finding")
		}
	}
	return unquoted, fmt.Errorf("section_quote must be copied from section %s: %w", section.Number, miss)
}

// lookedUp returns the latest lookup of a section in each code.
func lookedUp(finished []tenon.Call, number string) []*codes.Section {
	var found []*codes.Section
	for _, call := range slices.Backward(finished) {
		s := dataOf(call, LookupTool).Section
		if s == nil || hasCode(found, s.Code) {
			continue
		}
		if s.Ref().Is(number) || sameNumber(subject(call), number) {
			found = append(found, s)
		}
	}
	return found
}

// printedWithin returns the section with a number, from each code in which the lookup of
// a section above it printed all of its text.
func (s shelf) printedWithin(ctx context.Context, finished []tenon.Call, number string) ([]*codes.Section, error) {
	var found []*codes.Section
	for _, name := range s.names {
		section, err := s.library.Lookup(ctx, name, number)
		if _, ok := errors.AsType[*codes.NotFoundError](err); ok {
			continue
		} else if err != nil {
			return nil, err
		}
		printed := func(call tenon.Call) bool {
			above := dataOf(call, LookupTool).Section
			return above != nil && printsWhole(above, &section)
		}
		if slices.ContainsFunc(finished, printed) {
			found = append(found, &section)
		}
	}
	return found, checkEditions(ctx, s.library, s.editions)
}

// printsWhole reports whether a section's text, as the model was given it, holds all of a subsection's.
func printsWhole(above, sub *codes.Section) bool {
	isAbove := func(parent codes.Ref) bool { return parent.Number == above.Number }
	return above.Code == sub.Code && slices.ContainsFunc(sub.Parents, isAbove) && strings.Contains(above.Text, sub.Text)
}

func hasCode(sections []*codes.Section, code string) bool {
	return slices.ContainsFunc(sections, func(s *codes.Section) bool { return s.Code == code })
}

// sameNumber reports whether two citations, such as "§ 404.2.3" and "404.2.3", name one section.
func sameNumber(a, b string) bool { return codes.Ref{Number: a}.Is(b) }
