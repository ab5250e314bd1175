package revision

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
)

var (
	// A dash before a figure may be its sign, so it is no bullet.
	bullet = regexp.MustCompile(`^(?:([•◦▪·*] )|(- )\D)`)
	// A number without a stop or a bracket must be followed by a word with a capital, as "1.2 D + 1.6 L" is not.
	number = regexp.MustCompile(`^(?:(\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z])[.)] )|(\d{1,3}(?:\.\d{1,3})* )(?:\p{Lu}[\pL']|[AÀ] \pL\pL))`)
	// measure matches a unit of measure at the start of a text.
	measure = regexp.MustCompile(`^(?:[%°'"]|(?i:[mck]?m|in|inch|inches|ft|foot|feet|met(?:er|re)s?|[kmg]?(?:n|pa|w|v|va)|` +
		`ps[fi]|ksi|plf|lbs?|kips?|kg|sf|sq|cfm|gpm|h|hrs?|hours?|min|minutes?|percent|degrees?|amps?|hz|db|btu|lux)(?:[^\pL]|$))`)
)

// labelOf returns the bullet, or what may be a paragraph's number, that starts a folded text.
func labelOf(text string) string {
	if m := bullet.FindStringSubmatch(text); m != nil {
		return m[1] + m[2]
	}
	m := number.FindStringSubmatch(text)
	if m == nil || m[2] != "" && startsMeasure(text[len(m[2]):]) {
		return ""
	}
	return m[1] + m[2]
}

// startsMeasure reports whether a sentence starts with a unit of measure. "In" starts many that do not.
func startsMeasure(text string) bool {
	return measure.MatchString(text) && !strings.HasPrefix(text, "In ")
}

// markNumbered finds the labels that count in step with those about them. Any other
// may be a figure, as in "(2) 2x10 headers" or "3 Exits are provided".
func markNumbered(units []*unit) {
	type series struct {
		form    string // the label, with 0 for its number
		heading bool
		prefix  string // "3.1." of "3.1.4"
	}
	type entry struct {
		series
		value int
	}
	runs := map[entry][]*unit{} // the run that each number would continue
	seen := map[string]bool{}   // each number so far, written as a prefix
	for _, u := range units {
		digits := strings.Trim(u.label, "(). ")
		if !u.hasNumber() {
			continue
		}
		cut := strings.LastIndex(digits, ".") + 1
		value, err := strconv.Atoi(digits[cut:])
		if err != nil {
			value = 1000 + int(digits[0]) // a letter, kept apart from the numbers
		}
		s := series{strings.Replace(u.label, digits, "0", 1), u.kind() == report.Heading, digits[:cut]}
		run := append(runs[entry{s, value}], u)
		delete(runs, entry{s, value})
		opens := value == 1 && (seen[s.prefix] || s.form == "0. ")
		bare := s.form == "0 " && s.prefix == "" && !s.heading
		bracketed := s.form == "(0) " && err == nil && value != len(run) // and not counted from 1
		least := 2
		switch {
		case opens:
			least = 1
		case bare || bracketed: // Quantities are written so too.
			least = 3
		}
		if len(run) >= least {
			for _, member := range run[max(0, len(run)-3):] {
				member.numbered = true
			}
		}
		runs[entry{s, value + 1}], seen[digits+"."] = run, true
	}
}

// sameLabel reports whether two labels differ at most in numbering.
func sameLabel(a, b *unit) bool {
	return a.label == b.label || a.labelIsSilent() && b.labelIsSilent()
}

// labelIsSilent reports whether a unit's label says nothing about the design.
func (u *unit) labelIsSilent() bool {
	return u.numbered || !u.hasNumber()
}

// hasNumber reports whether a unit has a label that is no bullet.
func (u *unit) hasNumber() bool { return strings.Trim(u.label, "•◦▪·*- ") != "" }
