package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A shelf is the codes of one review.
type shelf struct {
	library  *codes.Library
	editions []codes.Code // as they were when the review began
	names    []string
	maxBytes int  // of a section that is returned whole
	canView  bool // the model has the tool that shows a code's pages
}

func (r *run) shelf() shelf {
	s := shelf{library: r.library, editions: r.m.Codes, canView: !r.m.isBasic() && slices.ContainsFunc(r.m.Codes, isPrinted)}
	s.maxBytes = max(r.m.PartBytes/2, 2_500) // small parts mean a small context
	if r.m.isRoomy() {
		s.maxBytes = r.m.PartBytes
	}
	for _, code := range r.m.Codes {
		s.names = append(s.names, code.Name)
	}
	return s
}

func isPrinted(code codes.Code) bool { return code.PDF != "" }

// named returns the code with a name or, if none is given, all of them.
func (s shelf) named(code string) ([]string, error) {
	if i := slices.IndexFunc(s.names, func(name string) bool { return strings.EqualFold(name, code) }); i >= 0 {
		return s.names[i : i+1], nil
	}
	if code != "" && len(s.names) > 1 {
		return nil, fmt.Errorf("this review has no code %q: set code to one of %s", code, strings.Join(s.names, ", "))
	}
	return s.names, nil
}

// An excerpt need only be long enough to choose a section by.
const excerptLength = 120

type searchInput struct {
	// One subject in a few words of the code's language, such as: door clear width
	Query string `json:"query" jsonschema:"minLength=1"`
}

// search finds the code sections that govern a subject, when you do not know their
// numbers. Returns up to 5, best first, each with an excerpt. An excerpt cannot be
// cited: read the section with [shelf.lookup].
//
//tenon:tool name=search_building_code read_only
func (s shelf) search(ctx context.Context, in searchInput) (tenon.Output, error) {
	hits, err := s.library.Search(ctx, s.names, in.Query, 5)
	if err := cmp.Or(checkEditions(ctx, s.library, s.editions), err); err != nil {
		return tenon.Output{}, err
	}
	if len(hits) == 0 {
		advice := cmp.Or(s.cautions(ctx, s.names), " If none do, the codes do not cover this subject.")
		return output("No section matches. Try other words."+advice, recorded{}), nil
	}
	var b strings.Builder
	var data recorded
	for _, hit := range hits {
		if len(s.names) > 1 {
			fmt.Fprintf(&b, "(code %s) ", hit.Code)
		}
		fmt.Fprintf(&b, "%s: %.*s\n", hit.Ref(), excerptLength, strings.Join(strings.Fields(hit.Snippet), " "))
		data.Hits = append(data.Hits, hit.Number)
	}
	return output(b.String(), data), nil
}

// cautions tells the model which of the named codes lack text, each on a line of its
// own, so that it does not take finding nothing to mean that nothing is required.
func (s shelf) cautions(ctx context.Context, names []string) string {
	var b strings.Builder
	for _, name := range names {
		code, _ := s.library.Code(ctx, name) // the search or the lookup has just found it
		if caution := code.BriefCaution(); caution != "" {
			fmt.Fprintf(&b, "\nCode %s may govern this in text that is missing (%s).", code.Name, caution)
		}
	}
	return b.String()
}

type lookupInput struct {
	Section string `json:"section" jsonschema:"minLength=1"` // Its number, name or mark, such as 404.2.3 or #41
	Code    string `json:"code,omitempty"`                   // The code's name, if several have this section
}

// lookup reads one code section by its number. Use it before citing the section in
// record_finding. Returns its text with exceptions and tables or, for a long one,
// its subsections.
//
//tenon:tool name=lookup_building_code read_only
func (s shelf) lookup(ctx context.Context, in lookupInput) (tenon.Output, error) {
	section, err := s.section(ctx, in.Code, in.Section)
	if err != nil {
		return tenon.Output{}, err
	}
	// The journal keeps the section, so that a finding can be checked against it.
	text := s.sectionText(ctx, section, in.Section)
	return output(text, recorded{Section: section}), nil
}

// section returns the one section that a number names, in the code if one is given.
func (s shelf) section(ctx context.Context, code, number string) (*codes.Section, error) {
	names, err := s.named(code)
	if err != nil {
		return nil, err
	}
	var found []codes.Section
	var missing error
	for _, name := range names {
		section, err := s.find(ctx, name, number)
		if _, ok := errors.AsType[*codes.NotFoundError](err); ok {
			missing = errors.Join(missing, err)
		} else if err != nil {
			return nil, err
		} else {
			found = append(found, section)
		}
	}
	if err := checkEditions(ctx, s.library, s.editions); err != nil {
		return nil, err
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%w\nIf you do not know the number, use %s%s", missing, SearchTool, s.cautions(ctx, names))
	case 1:
		return &found[0], nil
	}
	return nil, errSeveralCodes(found[0].Code, found[1].Code, number)
}

// find returns a section by its number, or by its mark in the contents.
func (s shelf) find(ctx context.Context, code, number string) (codes.Section, error) {
	if id, ok := unmark(number); ok {
		return s.library.At(ctx, code, id)
	}
	return s.library.Lookup(ctx, code, number)
}

func errSeveralCodes(first, second, number string) error {
	return fmt.Errorf("both %s and %s have a section %s: set code to the one that you mean", first, second, number)
}

// sectionText spells a section for the model, which asked for it by a number or a mark. It trims a long one
// to its own text, since the model may cite only what it has read.
func (s shelf) sectionText(ctx context.Context, section *codes.Section, asked string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Code %s, section %s\n", section.Code, section.Ref())
	if section.Summary {
		fmt.Fprintln(&b, "(A summary, not the legal text.)")
	}
	for _, parent := range section.Parents {
		if parent.Text != "" {
			fmt.Fprintf(&b, "Under %s: %.*s\n", parent, s.maxBytes/2, parent.Text)
		}
	}
	if len(section.Text) > s.maxBytes && len(section.Children) > 0 {
		section.Text, section.Regions, section.Advisories = section.OwnText, section.OwnRegions, nil
		fmt.Fprintf(&b, "\n%s\nIt is too long to return whole. Look up the subsections that you need:\n", section.Text)
		return b.String() + s.subsections(ctx, section, asked)
	}
	fmt.Fprintf(&b, "\n%s\n", section.Text)
	if s.canView && slices.ContainsFunc(section.Regions, isDiagram) {
		fmt.Fprintf(&b, "(It has a diagram, which %s shows.)\n", ViewCodeTool)
	}
	for _, note := range section.Advisories {
		if b.Len()+len(note.Text) <= s.maxBytes {
			fmt.Fprintf(&b, "\n%s, and not to be cited: %s\n", codes.AdvisoryNotice, note.Text)
		}
	}
	return b.String()
}
