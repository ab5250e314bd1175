package eval

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/tenon/tenon"
)

// outcomes has the order in which reports list them.
var outcomes = []outcome{pass, wrongTool, wrongInput, wrongOrder, missingCall, extraCall, wrongAnswer, unusableReply, apiFailure}

func (o outcome) label() string {
	return strings.NewReplacer("_", " ", "api", "API").Replace(string(o))
}

const noCall = "(no call)"

func (r *results) writeText(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintln(&b, r.plan())
	if why := r.shortfall(); why != "" {
		fmt.Fprintf(&b, "Incomplete: %s\n", line(why, 400))
	}
	for i := range r.Variants {
		r.Variants[i].writeText(&b, r.Cases)
	}
	if r.Comparison != nil {
		headline, evidence := r.verdict()
		fmt.Fprintf(&b, "\n%s\n%s\n", headline, evidence)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (s *variantResults) writeText(w io.Writer, cases []caseRecord) {
	const most = 10
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	list := func(heading string, rows []string) {
		if len(rows) > most {
			rows = append(rows[:most], fmt.Sprintf("and %d more", len(rows)-most))
		}
		for _, row := range rows {
			fmt.Fprintf(table, "  %s\t%s\n", heading, row)
			heading = ""
		}
	}
	sum := s.Summary
	fmt.Fprintf(table, "\n%s\n", s.title())
	if sum.Cases > 0 {
		fmt.Fprintf(table, "  Accuracy\t%s (95%% interval %s to %s)\n", percent(sum.Accuracy), percent(sum.Low), percent(sum.High))
		fmt.Fprintf(table, "  Cases\t%d of %d passed every time, %d sometimes, %d never\n", sum.Always, sum.Cases, sum.Cases-sum.Always-sum.Never, sum.Never)
	}
	var counts, confused, failed []string
	for _, o := range outcomes {
		if n := sum.Outcomes[o]; n > 0 && o != apiFailure {
			counts = append(counts, fmt.Sprintf("%d %s", n, o.label()))
		}
	}
	fmt.Fprintf(table, "  Trials\t%s\n", cmp.Or(strings.Join(counts, ", "), "none scored"))
	if i := slices.IndexFunc(s.Trials, func(t trial) bool { return t.Outcome == apiFailure }); i >= 0 {
		fmt.Fprintf(table, "  API failures\t%d, not scored; the first: %s\n", sum.Outcomes[apiFailure], line(s.Trials[i].Detail, 200))
	}
	fmt.Fprintf(table, "  Usage\t%s, %s\n", tokens(s.Usage), cost(s.Usage))
	for _, c := range sum.Confusion {
		if c.Expected != c.Called {
			confused = append(confused, fmt.Sprintf("%d× expected %s, got %s", c.Count, line(cmp.Or(c.Expected, noCall), 64), line(cmp.Or(c.Called, noCall), 64)))
		}
	}
	list("Confused", confused)

	tallies := s.tallies()
	cases = slices.DeleteFunc(slices.Clone(cases), func(c caseRecord) bool { return tallies[c.Name].Passed == tallies[c.Name].Scored })
	slices.SortStableFunc(cases, func(a, b caseRecord) int { return cmp.Compare(tallies[a.Name].rate(), tallies[b.Name].rate()) })
	for _, c := range cases {
		t := tallies[c.Name]
		first := t.Trials[slices.IndexFunc(t.Trials, func(t trial) bool { return t.Outcome != pass && t.Outcome != apiFailure })]
		failed = append(failed, fmt.Sprintf("%s (%d/%d passed): %s", line(c.Name, 40), t.Passed, t.Scored, line(first.Detail, 120)))
	}
	list("Failed", failed)
}

func (r *results) plan() string {
	return fmt.Sprintf("%s, %s of each, in %v", count(len(r.Cases), "case"), count(r.TrialsPerCase, "trial"), r.Duration.Round(time.Second))
}

func (s *variantResults) title() string {
	if s.Name == "" {
		return line(s.Model, 80)
	}
	return line(s.Name, 80) + ", on " + line(s.Model, 80)
}

func (r *results) verdict() (headline, evidence string) {
	c, before, after := r.Comparison, line(r.Variants[0].Name, 80), line(r.Variants[1].Name, 80)
	if c.Cases == 0 {
		return "There is nothing to compare.", "No case was scored for both."
	}
	points, side := 100*math.Abs(c.Difference), "above"
	if c.Difference < 0 {
		side = "below"
	}
	switch {
	case c.Significant:
		headline = fmt.Sprintf("%s scores %.1f points %s %s, which exceeds the noise.", after, points, side, before)
	case points < 0.05:
		headline = fmt.Sprintf("%s scores the same as %s.", after, before)
	default:
		headline = fmt.Sprintf("%s scores %.1f points %s %s, which could be noise.", after, points, side, before)
	}
	p := fmt.Sprintf("p = %.3f", c.P)
	if c.P < 0.001 {
		p = "p < 0.001"
	}
	evidence = fmt.Sprintf("Of %s, it did better on %d and worse on %d (paired permutation test, %s).", count(c.Cases, "case"), c.Better, c.Worse, p)
	if c.Better+c.Worse < fewestToDiffer {
		evidence += fmt.Sprintf(" It takes %d that differ to tell: add cases.", fewestToDiffer)
	}
	return headline, evidence
}

func tokens(u tenon.Usage) string {
	return fmt.Sprintf("%d tokens in (%d from the cache), %d out", u.Tokens()-u.OutputTokens, u.CacheReadTokens, u.OutputTokens)
}

func cost(u tenon.Usage) string {
	if u.Unpriced {
		return "cost unknown"
	}
	return fmt.Sprintf("$%.4f", u.Dollars)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// line returns s on one line of at most width characters, with nothing that a
// terminal would act on.
func line(s string, width int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '?'
		}
		return r
	}, clip(strings.Join(strings.Fields(s), " "), width))
}

func clip(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return s
}
