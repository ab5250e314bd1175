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

// A readSection is a section that the model was given to read.
type readSection struct {
	*codes.Section
	asked string // the number or the name by which it asked
}

// cite finds a clause in a section that this conversation has read. If only the clause is
// at fault, what it returns still has the section.
func (v *verifier) cite(ctx context.Context, code, number string, find func(*codes.Section) (clause, error)) (clause, error) {
	sections, err := v.sectionsRead(ctx, code, number)
	if err != nil {
		return clause{}, err
	}
	var found []clause
	for _, section := range sections {
		c, missed := find(section)
		if err = missed; missed == nil {
			found = append(found, c)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(sections) > 1:
		return clause{}, errSeveralCodes(sections[0].Code, sections[1].Code, number)
	}
	return clause{Citation: Citation{Section: *sections[0]}}, err
}

// sectionsRead returns the section with a number from each code in which the model has
// read it, or from the code that is named. If it has read none, the refusal will print it.
func (v *verifier) sectionsRead(ctx context.Context, code, number string) ([]*codes.Section, error) {
	names, err := v.shelf.named(code)
	if err != nil {
		return nil, err
	}
	if _, ok := unmark(number); ok {
		return nil, fmt.Errorf("%s marks a chapter, which cannot be cited: give the number of a section in it", number)
	}
	var found []*codes.Section
	for _, name := range names {
		section, err := v.sectionRead(ctx, name, number)
		if err != nil {
			return nil, err
		}
		if section != nil {
			found = append(found, section)
		}
	}
	if found != nil {
		return found, nil
	}
	unread, err := v.shelf.section(ctx, code, number)
	if err != nil || v.unread != nil {
		return nil, errors.Join(fmt.Errorf("section %s has not been looked up: call %s with it first", number, LookupTool), err)
	}
	v.unread = unread
	return nil, fmt.Errorf("section %s has not been looked up: read it below, and see whether the finding holds", number)
}

// sectionRead returns a section of a code if it was looked up, or if the lookup of a
// section above it printed all of its text. Otherwise it returns nil.
func (v *verifier) sectionRead(ctx context.Context, code, number string) (*codes.Section, error) {
	for _, s := range slices.Backward(v.sections) {
		if s.Code == code && s.Number != "" && (s.Ref().Is(number) || sameNumber(s.asked, number)) {
			return s.Section, nil
		}
	}
	section, err := v.shelf.library.Lookup(ctx, code, number)
	if _, ok := errors.AsType[*codes.NotFoundError](err); ok {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(v.sections, func(above readSection) bool { return printsWhole(above.Section, &section) }) {
		return nil, nil
	}
	v.sections = append(v.sections, readSection{&section, number})
	return &section, checkEditions(ctx, v.shelf.library, v.shelf.editions)
}

// printsWhole reports whether a section's text, as the model was given it, holds all of its own or a subsection's.
func printsWhole(above, sub *codes.Section) bool {
	isAbove := func(parent codes.Ref) bool { return parent.Number == above.Number }
	isWithin := above.Number == sub.Number || slices.ContainsFunc(sub.Parents, isAbove)
	return above.Code == sub.Code && isWithin && strings.Contains(above.Text, sub.Text)
}

// sameNumber reports whether two citations, such as "§ 404.2.3" and "404.2.3", name one section.
func sameNumber(a, b string) bool { return codes.Ref{Number: a}.Is(b) }

// quoteIn finds words in a section or in one above it or, failing that, takes them from the
// images that the model was shown under the name diagram. Field names them in errors.
func (v *verifier) quoteIn(section *codes.Section, field, words, diagram string) (clause, error) {
	if strings.TrimSpace(words) == "" {
		return clause{}, fmt.Errorf("%s is empty", field)
	}
	start, end, miss := report.Locate(section.Text, words)
	if miss == nil {
		return newClause(*section, section.Text, start, end), nil
	}
	for _, parent := range section.Parents {
		if start, end, err := report.Locate(parent.Text, words); err == nil {
			return newClause(*section, parent.Text, start, end), nil
		}
	}
	for _, note := range section.Advisories {
		if _, _, err := report.Locate(note.Text, words); err == nil {
			return clause{}, fmt.Errorf("%s is from an advisory note, which binds nobody: quote the requirement, or record no finding", field)
		}
	}
	if diagram == "" {
		return clause{}, fmt.Errorf("%s must be copied from section %s: %w", field, section.Number, miss)
	}
	for _, seen := range slices.Backward(v.views) {
		if seen.Code == section.Code && seen.isNamed(diagram) {
			return clause{Citation: Citation{Section: *section, Quote: words, Seen: seen.Regions}}, nil
		}
	}
	return clause{}, fmt.Errorf("you have not seen %.80q of code %s: look at it with %s, and wait for the image", diagram, section.Code, ViewCodeTool)
}
