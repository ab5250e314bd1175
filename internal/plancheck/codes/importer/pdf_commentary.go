package importer

import (
	"regexp"
	"slices"
)

// commentaryNumber matches a number such as R7.3.1, which comments on 7.3.1.
var commentaryNumber = regexp.MustCompile(`^[CR](\d+\.[\d.]*)`)

// commentaryLast moves a commentary that is printed in a column beside the code to
// the end. Where it stands, it would take the text that runs on from the page before.
func commentaryLast(all []printed) []printed {
	const middle = 0.42 // of the page's width
	edge, first, last := 1.0, 0, 0
	comments, strays := 0, 0
	for _, b := range all {
		switch isComment := commentaryNumber.MatchString(b.Text); {
		case isComment && b.Box.X > middle:
			if comments == 0 {
				first = b.page
			}
			edge, last, comments = min(edge, b.Box.X), b.page, comments+1
		case isComment, b.Box.X > middle && decimalStart.MatchString(b.Text):
			strays++
		}
	}
	if comments < 3 || comments < 5*strays {
		return all
	}
	isBeside := func(b printed) bool { return first <= b.page && b.page <= last && b.Box.X > edge-0.04 }
	commentary := slices.DeleteFunc(slices.Clone(all), func(b printed) bool { return !isBeside(b) })
	return append(slices.DeleteFunc(all, isBeside), commentary...)
}
