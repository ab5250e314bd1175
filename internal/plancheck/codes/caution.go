package codes

import (
	"fmt"
	"strings"
)

// Caution says what the code lacks, in sentences for people. It is empty if nothing
// is known to be missing.
func (c Code) Caution() string {
	switch {
	case c.ImportAgain:
		return fmt.Sprintf("Code %s should be imported again with “plancheck code add”: an earlier release read its PDF, "+
			"and may have lost sections, mixed up columns and tables, and left out diagrams.", c.Name)
	case len(c.Gaps) > 0:
		return fmt.Sprintf("Code %s is incomplete: %s. Check the published code for what is missing.", c.Name, strings.Join(c.Gaps, "; "))
	}
	return ""
}

// BriefCaution is [Code.Caution] as a phrase of about 200 bytes at most, for a
// model or a list.
func (c Code) BriefCaution() string {
	const most = 200
	if c.ImportAgain {
		return "may be incomplete or garbled: an earlier release read its PDF, so it should be imported again"
	}
	if len(c.Gaps) == 0 {
		return ""
	}
	gaps := strings.Join(c.Gaps, "; ")
	if len(gaps) > most {
		gaps = shorten(gaps, most) + " …"
	}
	return "incomplete: " + gaps
}
