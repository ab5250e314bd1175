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
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A view is what the journal keeps of the images that the model was shown. Only what it
// has seen may be quoted from an image.
type view struct {
	Passage int            `json:"passage,omitzero"` // the number of a figure, a scan, or text whose page was shown
	Code    string         `json:"code,omitzero"`
	Name    string         `json:"name,omitzero"` // of a section or a diagram, as the model gave it
	Regions []codes.Region `json:"regions,omitempty"`
}

// isNamed reports whether a view of a code was asked for by a name, or showed a diagram that has it.
func (v view) isNamed(name string) bool {
	return sameNumber(v.Name, name) || slices.ContainsFunc(v.Regions, func(r codes.Region) bool { return hasLabel(r, name) })
}

func hasLabel(r codes.Region, name string) bool {
	return r.Label != "" && strings.EqualFold(r.Label, oneLine(name))
}

func isDiagram(r codes.Region) bool { return r.Kind == codes.DiagramRegion }

type viewInput struct {
	Passage int `json:"passage"` // The passage's number
}

// view shows a figure or a scanned page of the report or, for another passage of a PDF,
// its printed page. Use it on each figure that may bear on the codes, since a drawing's
// dimensions are not in the text. Returns the image.
//
//tenon:tool name=view_report read_only
func (s *submission) view(ctx context.Context, in viewInput) (tenon.Output, error) {
	p, err := s.passage(in.Passage)
	if err != nil {
		return tenon.Output{}, err
	}
	var image pdf.Image
	if p.IsImage() || p.Page == 0 {
		image, err = s.doc.Image(ctx, p.Index)
	} else {
		image, err = s.doc.FileOf(p.Index).PageImage(ctx, p.Page)
	}
	if err != nil {
		return tenon.Output{}, err
	}
	out := output(fmt.Sprintf("Passage %d, %s", in.Passage, p.Place()), recorded{View: &view{Passage: in.Passage}})
	out.Content = append(out.Content, tenon.Image(image.Data))
	return out, nil
}

var errPageImage = errors.New("a scanned page could not be drawn")

// scans returns the image of each scanned page among passages, after its number.
func (s *submission) scans(ctx context.Context, passages []report.Passage) ([]tenon.Block, error) {
	var blocks []tenon.Block
	for _, p := range passages {
		if p.Kind != report.Scan {
			continue
		}
		image, err := s.doc.Image(ctx, p.Index)
		if err != nil {
			return nil, fmt.Errorf("%w: %s: %w", errPageImage, p.Place(), err)
		}
		blocks = append(blocks, tenon.Text(fmt.Sprintf("Passage %d:", p.Index+1)), tenon.Image(image.Data))
	}
	return blocks, nil
}

type viewCodeInput struct {
	Section string `json:"section" jsonschema:"minLength=1"` // A section's number, or a name such as Diagram 1.6 or Table 2
	Code    string `json:"code,omitempty"`                   // The code's name, if several have this section
	Pages   bool   `json:"pages,omitempty"`                  // Show the whole pages, and not just the diagrams and tables
}

// view shows a section of a code as it is printed, for when a limit is in a diagram or a
// table's text is unclear. Returns up to 4 images: its diagrams and tables or, if it has
// none, its pages. Only a code that came from a PDF has any.
//
//tenon:tool name=view_code read_only
func (s shelf) view(ctx context.Context, in viewCodeInput) (tenon.Output, error) {
	const mostImages, margin = 4, 0.01
	section, err := s.section(ctx, in.Code, in.Section)
	if err != nil {
		return tenon.Output{}, err
	}
	regions := regionsToShow(section.Regions, in)
	if len(regions) == 0 {
		return tenon.Output{}, fmt.Errorf("code %s has no printed pages: its text is all that there is", section.Code)
	}
	shown := regions[:min(len(regions), mostImages)]
	caption := fmt.Sprintf("Code %s, section %s", section.Code, section.Ref())
	if len(shown) < len(regions) {
		caption += fmt.Sprintf(": the first %d of %d images. For the rest, name a subsection or a diagram", len(shown), len(regions))
	}
	out := output(caption, recorded{View: &view{Code: section.Code, Name: in.Section, Regions: shown}})
	for _, region := range shown {
		image, err := s.library.Draw(ctx, section.PDF, region.Page, codes.Padded(region.Rect, margin))
		if err != nil {
			return tenon.Output{}, err
		}
		label := cmp.Or(region.Label, fmt.Sprint("Page ", region.Page))
		out.Content = append(out.Content, tenon.Text(label+":"), tenon.Image(image.Data))
	}
	return out, nil
}

// regionsToShow returns the diagram or table that in names, or else all that a section
// has, or else its pages.
func regionsToShow(all []codes.Region, in viewCodeInput) []codes.Region {
	var named, floats, pages []codes.Region
	for _, r := range all {
		if hasLabel(r, in.Section) {
			named = append(named, r)
		}
		if r.Kind != codes.TextRegion {
			floats = append(floats, r)
		}
		page := codes.Region{Page: r.Page, Rect: pdf.WholePage, Kind: codes.TextRegion}
		if !slices.Contains(pages, page) {
			pages = append(pages, page)
		}
	}
	switch {
	case in.Pages || floats == nil:
		return pages
	case named != nil:
		return named
	}
	return floats
}
