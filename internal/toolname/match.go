package toolname

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Pattern returns the test for a name that a user wrote to choose tools. Case is
// ignored, and * stands for any text.
func Pattern(pattern string) func(name string) bool {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(pattern), "?"))
	re, err := regexp.Compile("(?is)^" + strings.ReplaceAll(literal, `\*`, ".*") + "$")
	return func(name string) bool { return err == nil && re.MatchString(name) } // only its length can be at fault
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Suggest ends a message about a name that is not among names: with the nearest of
// them or, if none is near and they are few, with them all.
func Suggest(name string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	fold := func(s string) string { return separators.Replace(strings.ToLower(s[:min(len(s), 200)])) }
	name = fold(name)
	distance := func(s string) int {
		s = fold(s)
		d := levenshtein.ComputeDistance(name, s)
		if min(len(s), len(name)) > 3 && (strings.Contains(s, name) || strings.Contains(name, s)) {
			return min(d, 2)
		}
		return d
	}
	best := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	switch many := len(names) > 25; {
	case distance(best) <= max(2, len(name)/4), many && distance(best) <= len(name)*2/3:
		return fmt.Sprintf("; did you mean %q?", best)
	case many:
		return ""
	case len(names) == 1:
		return "; there is only " + names[0]
	}
	return "; there are " + strings.Join(names, ", ")
}
