package export

import (
	"fmt"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// The CSV and the terminal share these wordings.

const readFromImage = ", read from an image"

// Title names a finding by its section and its kind, as in "Omission: § 405.7 Landings".
func Title(f review.Finding) string {
	cited := f.Citation.Ref().Cited()
	switch {
	case f.Kind == review.Omission:
		return "Omission: " + cited
	case f.Kind == review.Conflict && f.Citation.Number == "":
		return "Conflict within the report"
	case f.Kind == review.Conflict:
		return "Conflict: " + cited
	case cited == "":
		return "General comment"
	}
	return cited
}

// Where spells a place in the report, as in "plans.pdf, page 3, read from an image".
func Where(e review.Evidence) string {
	where := e.Place + inColumn(e.Column)
	switch {
	case !e.Verified:
		return where + readFromImage
	case e.Image:
		return where + ", in a figure"
	}
	return where
}

// Whence spells the source of one of a finding's citations. It names the section unless the [Title] does.
func Whence(f review.Finding, c review.Citation) string {
	whence := c.Source()
	if c.Number != f.Citation.Number || whence != f.Citation.Source() {
		whence = c.Ref().Cited() + ", " + whence
	}
	whence += inColumn(c.Column)
	if c.Seen != nil {
		whence += readFromImage
	}
	return whence
}

func inColumn(name string) string {
	if name == "" {
		return ""
	}
	return ", column “" + name + "”"
}

// Operands spells each figure of a calculation, as in "rise = 18 in (line 40)".
func Operands(c *review.Comparison) []string {
	var list []string
	for _, o := range c.Operands {
		list = append(list, fmt.Sprintf("%s = %s (%s)", o.Name, o.Value, o.Source))
	}
	return list
}
