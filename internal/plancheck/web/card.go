package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// A card is a finding as the page shows it.
type card struct {
	*review.Finding
	Origin  string // changes if the model amends it
	Review  *review.Review
	library []codes.Code
}

func (c card) Class() string { return classOf(*c.Finding) }

// Title names the finding's section. Only a conflict may have none.
func (c card) Title() string {
	if c.Citation.Number == "" {
		return "The report disagrees with itself"
	}
	return c.Citation.Ref().Cited()
}

// News says what has been decided, to someone else who has the card open.
func (c card) News() string {
	if c.Decision.State == review.Undecided {
		return fmt.Sprintf("The decision on finding %d has been undone.", c.Number)
	}
	return fmt.Sprintf("%s has %s finding %d.", cmp.Or(c.Decision.By, "Someone"), c.Decision.State, c.Number)
}

// AsWritten reports whether it is a reviewer's own comment, with nothing to undo.
func (c card) AsWritten() bool {
	return c.Reviewer != nil && c.FollowUp == nil && c.Decision.State == review.Accepted && c.Decision.Edit == nil
}

func (c card) Wording() wording {
	return wording{c.Assessment, c.Citation.Reference(), c.Review.Codes, c.Citation.Number == ""}
}

// An option is one of a form's choices.
type option struct {
	Value, Label string
	Chosen       bool
}

// Outcomes returns what the reviewer may make of a comment from an earlier round.
func (c card) Outcomes() []option {
	if c.FollowUp == nil {
		return nil
	}
	resolved, wrong := c.Verdict == review.Complies, c.FollowUp.Outcome == review.WronglyFixed
	return []option{
		{string(review.StillOpen), "Still open", !resolved && !wrong},
		{string(review.WronglyFixed), "Wrongly fixed", !resolved && wrong},
		{string(review.Resolved), "Resolved", resolved},
	}
}

// Omittable returns the parts of the finding that an edit can leave out.
func (c card) Omittable() []option {
	var list []option
	f, hide := c.Unedited(), c.Decision.Hide
	if figures := f.Comparison; figures != nil {
		list = append(list, option{"hide_comparison", "The comparison", hide.Comparison})
		if len(figures.Operands)+len(figures.Working)+len(figures.Units)+len(f.Rows) > 0 {
			list = append(list, option{"hide_working", "The working", hide.Working})
		}
	}
	if f.Exception != "" {
		list = append(list, option{"hide_exception", "The exception", hide.Exception})
	}
	return list
}

// Unverified reports whether any quotation was read from an image alone.
func (c card) Unverified() bool {
	return slices.ContainsFunc(c.Places(), func(e review.Evidence) bool { return !e.Verified }) ||
		slices.ContainsFunc(c.Citations(), func(c review.Citation) bool { return c.Seen != nil })
}

// A place is a quotation from the report.
type place struct {
	review.Evidence
	Key      string // of its mark
	Language string
	Picture  *picture // in which it was read
	Working  string   // for a row of a group
}

func newPlace(rev *review.Review, e review.Evidence) place {
	p := place{Evidence: e, Key: markAt(e).key(), Language: rev.Language}
	// A finding of the first release does not say that it was read from an image.
	if first := rev.Document.Passages[e.Passages[0]]; first.IsImage() && (e.Image || !e.Verified) {
		p.Picture = new(pictureOf(rev, first))
	}
	return p
}

// Quoted returns the finding's places.
func (c card) Quoted() []place {
	var list []place
	for i, e := range c.Places() {
		p := newPlace(c.Review, e)
		if i < len(c.Rows) {
			p.Working = c.Rows[i]
		}
		list = append(list, p)
	}
	return list
}

// A clause is a quotation from a code.
type clause struct {
	review.Citation
	Images *printed // in which it was read
}

// Clauses returns the finding's citations.
func (c card) Clauses() []clause {
	var list []clause
	for _, cited := range c.Citations() {
		shown := clause{Citation: cited}
		if c.canDraw(cited.Section) {
			seen := cited.Section
			seen.Regions = cited.Seen
			shown.Images = printedOf(seen)
		}
		list = append(list, shown)
	}
	return list
}

// A source is a section that a finding cites, in full.
type source struct {
	Text    section
	Printed *printed // without the images that are shown with a quotation
	Lost    bool     // it has a printed original that cannot be shown
}

// Sources returns each section that the finding cites, once.
func (c card) Sources() []source {
	var list []source
	all := c.Citations()
	for i, cited := range all {
		isSame := func(other review.Citation) bool { return other.Code == cited.Code && other.Number == cited.Number }
		if slices.IndexFunc(all, isSame) < i {
			continue
		}
		var quotes []string
		unseen := cited.Section
		for _, same := range where(all, isSame) {
			quotes = append(quotes, same.Quote)
			unseen.Regions = where(unseen.Regions, func(r codes.Region) bool { return !slices.Contains(same.Seen, r) })
		}
		s := source{Text: newSection(cited.Section, quotes...)}
		if c.canDraw(cited.Section) {
			s.Printed = printedOf(unseen)
		} else {
			s.Lost = len(cited.Regions) > 0
		}
		list = append(list, s)
	}
	return list
}

// canDraw reports whether the library still has the PDF that a section was cited from.
func (c card) canDraw(section codes.Section) bool {
	return slices.ContainsFunc(c.library, func(code codes.Code) bool { return code.PDF == section.PDF })
}
