package quantity

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// A Claim is a model's comparison of a report's figure with a code's limits.
type Claim struct {
	Value    Quantity
	Bound    Bound   // as the model states it; empty means that it stated none
	Report   *Source // where Value stands; nil if it was calculated or read from an image
	Relation Relation
	Limits   []Quantity
	Code     *Source // where the limits stand; nil if they were calculated or read from an image
}

// An Outcome is what the program makes of a claim.
type Outcome struct {
	// Result has an account that shows the bound: "x < 32 in".
	Result

	// Open means that the bound, range or tolerance allows values on both sides of
	// the limit. Complies is then false. If the design may have the very figure
	// compared, as with "up to 36 in", and that fails, the outcome is a failure and not open.
	Open bool

	// Doubt, if not empty, tells the reviewer how much is the model's judgement.
	Doubt string
}

func (o Outcome) agrees(other Outcome) bool {
	return o.Complies == other.Complies && o.Open == other.Open
}

// Judge compares all that the report's words allow with the limits. Where it cannot
// read those words, it takes the model's bound and sets the outcome's Doubt.
//
// An error is a refusal, worded for the model: the quantities cannot be compared, or
// the claim comes out otherwise than the plain words of the report or the code.
func (c Claim) Judge() (Outcome, error) {
	if c.Bound != "" && boundSigns[c.Bound] == "" {
		return Outcome{}, fmt.Errorf("%q is not a bound: use exactly, under, over, at_most, at_least or about", c.Bound)
	}
	claimed := statement{value: c.Value, bound: cmp.Or(c.Bound, Exactly)}
	outcome, err := claimed.against(c.Relation, c.Limits)
	if err != nil {
		return Outcome{}, err
	}
	if c.coversZone() {
		outcome.Doubt = "The report's range is taken to cover the code's, not to lie within it. That is the model's judgement."
		return outcome, nil
	}
	if c.Report != nil {
		claimed, outcome, err = c.byReport(claimed, outcome)
		if err != nil {
			return Outcome{}, err
		}
	}
	if c.Code != nil {
		if err := c.checkCode(claimed, outcome); err != nil {
			return Outcome{}, err
		}
	}
	if c.Value.isFarFrom(c.Limits[0]) {
		outcome.Doubt = strings.TrimSpace(outcome.Doubt + " The figures are over a hundred times apart: check their units.")
	}
	return outcome, nil
}

// coversZone reports whether the claim holds one end of the report's range beyond the same end of
// the code's, as for a pane "from 400 to 1600" that must give a view "between 500 and 1500".
func (c Claim) coversZone() bool {
	end, isOutward := map[Relation]int{AtMost: 0, AtLeast: 1}[c.Relation]
	if !isOutward || c.Report == nil || c.Code == nil {
		return false
	}
	isEnd := func(s *Source, q Quantity) bool {
		ends := s.wording(q).statement(q).ends
		return len(ends) == 2 && q.equals(ends[end])
	}
	return isEnd(c.Report, c.Value) && isEnd(c.Code, c.Limits[0])
}

// isFarFrom reports whether two figures in different units are so far apart that one unit may be wrong.
func (q Quantity) isFarFrom(other Quantity) bool {
	if q.unit.dimension != other.unit.dimension || q.unit.same(other.unit) || q.number.Sign()*other.number.Sign() == 0 {
		return false
	}
	times, _ := new(big.Rat).Quo(q.size().value(), other.size().value()).Float64()
	return times > 100 || times < 0.01
}

// byReport returns the statement that the report's words make, and its outcome,
// given those of the model.
func (c Claim) byReport(claimed statement, outcome Outcome) (statement, Outcome, error) {
	w := c.Report.wording(c.Value)
	if w.unread != "" {
		outcome.Doubt = w.doubt()
		return claimed, outcome, nil
	}
	read := w.statement(c.Value)
	worded, err := read.against(c.Relation, c.Limits)
	// A range has a least and a most, and a tolerance is a way to say "about".
	fitsEnds := read.ends != nil && c.Bound != Under && c.Bound != Over
	switch {
	case err != nil, c.Bound == "", fitsEnds, worded.agrees(outcome):
		return read, worded, err
	case w.named:
		outcome.Doubt = fmt.Sprintf("The report names %s as a minimum or a maximum: that no other value matters is the model's judgement.", c.Value)
		return claimed, outcome, nil
	}
	return claimed, outcome, fmt.Errorf("the report's words give %s as %q, not %q, which comes out otherwise (%s): set bound to %s, or quote the words that say otherwise",
		c.Value, read.bound, c.Bound, worded.Account, read.bound)
}

// wording returns the one wording of q in the source. Mentions that differ cannot be read.
func (s Source) wording(q Quantity) wording {
	all := s.wordings(q)
	if len(all) == 0 {
		return wording{unread: q.text}
	}
	for _, w := range all {
		if w.unread != "" {
			return w
		}
		if w.bound != all[0].bound || w.statement(q).shown != all[0].statement(q).shown {
			return wording{unread: tidy(s.Quotation)}
		}
	}
	w := all[0]
	if w.bound == "" {
		above := s.heading(q)
		w.bound, w.named, w.unread = above.bound, above.named, above.unread
	}
	if w.unread == "" && slices.ContainsFunc(wordsOf(s.LeadIn), word.mayDeny) {
		w.unread = tidy(s.LeadIn)
	}
	return w
}

// mayDeny reports whether a word may take back or bound the figures of the list that it opens.
func (w word) mayDeny() bool { return w.is(negation, particle, nothing, comparison) }

func (w wording) statement(q Quantity) statement {
	s := statement{value: q, bound: cmp.Or(w.bound, Exactly)}
	switch {
	case w.ends != nil:
		s.ends = []Quantity{w.ends[0].figureFor(q), w.ends[1].figureFor(q)}
		slices.SortFunc(s.ends, compare)
		s.shown = s.ends[0].text + " ≤ x ≤ " + s.ends[1].text
	case w.tolerance != nil:
		tolerance := w.tolerance.figureFor(q)
		s.ends, s.shown = q.within(tolerance), "x = "+q.text+" ± "+tolerance.text
	}
	return s
}

func (w wording) doubt() string {
	const longest = 120
	words := []rune(withSuperscripts(w.unread))
	if len(words) > longest {
		words = slices.Concat(words[:longest/2], []rune(" … "), words[len(words)-longest/2:])
	}
	return fmt.Sprintf("The program could not read the words “%s”, so what they say of the figure is the model's judgement.", string(words))
}

// Doubt returns a sentence for the reviewer about q as an operand of a calculation,
// or "" if the source's words give q plainly and exactly.
func (s Source) Doubt(q Quantity) string {
	if q.number == nil {
		return ""
	}
	w := s.wording(q)
	said := w.statement(q)
	switch {
	case w.unread != "":
		return w.doubt()
	case said.shown == "" && (said.bound == Exactly || w.named):
		return ""
	}
	shown := cmp.Or(said.shown, "x "+boundSigns[said.bound]+" "+q.text)
	return fmt.Sprintf("The words say only that %s, so calculating with %s is the model's judgement.", shown, q)
}

// A requirement is a relation with its limits.
type requirement struct {
	relation Relation // empty if the words do not say
	limits   []Quantity
}

// reachesTo has the phrases that may as well give a least figure in a code: "a guard up to 1 m".
var reachesTo = []string{"up to", "jusqu' à"}

var opensCondition = []string{"if", "where", "when", "si", "s' il", "s' ils", "lorsque"}

// isCondition reports whether the numeral at i is in a clause that says when a rule applies.
func (p passage) isCondition(i int) bool {
	for j := i - 1; !p.at(j).is(stop, pause, colon); j-- {
		if slices.Contains(opensCondition, p.at(j).text) {
			return true
		}
		if p.at(j).text == "shall" || p.at(j).text == "must" {
			break
		}
	}
	return false
}

// requirements returns what each mention of a limit requires, in the system of the value
// provided. "More than" and "less than" say nothing: in a code they mostly tell when a rule applies.
func (s Source) requirements(limit, provided Quantity) []requirement {
	p := s.passage(limit)
	var all []requirement
	for i, figure := range p.words {
		if !figure.quoted || !figure.states(limit) {
			continue
		}
		if len(all) == mostMentions {
			return nil
		}
		w, r := p.wording(i), requirement{limits: []Quantity{figure.figureFor(provided)}}
		switch {
		case w.ends != nil:
			r = requirement{Between, []Quantity{w.ends[0].figureFor(provided), w.ends[1].figureFor(provided)}}
		case slices.Contains(reachesTo, p.at(i-1).text), p.isCondition(i):
		case w.bound == From:
			r.relation = AtLeast
		case w.bound == UpTo:
			r.relation = AtMost
		}
		all = append(all, r)
	}
	return all
}

// checkCode refuses an outcome that no mention of the limit in the code bears out.
func (c Claim) checkCode(s statement, outcome Outcome) error {
	var refusal error
	for _, r := range c.Code.requirements(c.Limits[0], c.Value) {
		if c.Relation == Between && r.relation != Between {
			return nil // the other limit may stand anywhere
		}
		r.relation = cmp.Or(r.relation, c.Relation)
		worded, err := s.against(r.relation, r.limits)
		if err != nil || worded.agrees(outcome) {
			return nil //nolint:nilerr // Words that cannot be compared contradict nothing.
		}
		limits := r.limits[0].text
		if r.relation == Between {
			limits += " and " + r.limits[1].text
		}
		refusal = fmt.Errorf("as the section words it, the value must be %s %s, which comes out otherwise (%s). "+
			"If the figure only says when the rule applies, it is a threshold, or you may give no figures. If it is the limit, relation must be %s, against %[2]s",
			strings.ReplaceAll(string(r.relation), "_", " "), limits, worded.Account, r.relation)
	}
	return refusal
}
