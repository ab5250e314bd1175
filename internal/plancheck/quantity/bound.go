package quantity

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
)

var (
	below   = regexp.MustCompile(`(?:\b(?:(?:less|narrower|lower|shorter|thinner|smaller|flatter) than|just (?:under|below)|moins de|inférieure?s? à) |< ?)$`)
	above   = regexp.MustCompile(`(?:\b(?:(?:more|greater|wider|higher|longer|thicker|larger|steeper) than|just (?:over|above)|exceed(?:s|ing)?|in excess of|plus de|supérieure?s? à|dépasse(?:nt)?) |(?:^|[^-=])> ?)$`)
	upTo    = regexp.MustCompile(`\b(?:up to|jusqu'à) $`)
	negated = regexp.MustCompile(`(?:\b(?:no[nt]?|never|nowhere|none|ne|pas|jamais|equal to or|égale?s? ou)\b|n't|\bn')[^.,;:|]*$`)

	onlyASign   = regexp.MustCompile(`^\)?(?: \pL+\.?)? ?[<>] ?$`)
	plusOrMinus = regexp.MustCompile(`^\)?,? ?\(?± ?$`)
	joinsEnds   = regexp.MustCompile(`^\)?(?:-| to | à )$`)
	joinsOpened = regexp.MustCompile(`^\)? (?:and|et) $`)
)

// CheckSettles returns an error if the source's words show that comparing the value
// provided does not settle the matter. "Less than 32 in" is not 32 in, and doors
// "30 to 36 in wide" do not all comply because the widest does. Nor need "32 in ± 1 in".
func (s Source) CheckSettles(provided Quantity, relation Relation, limits ...Quantity) error {
	result, err := Check(provided, relation, limits...)
	if err != nil {
		return err
	}
	differs := func(q Quantity) bool {
		other, err := Check(q, relation, limits...)
		return err == nil && other.Complies != result.Complies
	}
	terms := s.terms()
	for i, t := range terms {
		if !t.quoted || !t.states(provided) {
			continue
		}
		// Between two figures, a sign is the author's own comparison.
		compared := i > 0 && onlyASign.MatchString(t.before) && alike(terms[i-1].figures[0].unit.dimension, provided.unit.dimension)
		ranged := i > 0 && terms[i-1].startsRangeTo(t) || i+1 < len(terms) && t.startsRangeTo(terms[i+1])
		// "Up to 36 in" fails if 36 in does, since the design allows that value.
		if !compared && slices.ContainsFunc(t.beyond(provided, result.Complies && !ranged), differs) {
			return fmt.Errorf("the report gives %s as only a bound, and the value may be one that comes out otherwise: give no figures, and explain", provided)
		}
		if result.Complies && i+1 < len(terms) && plusOrMinus.MatchString(t.after) {
			if tolerance := terms[i+1].figureFor(provided); slices.ContainsFunc(provided.within(tolerance), differs) {
				return fmt.Errorf("%s complies, but not all of its tolerance of ±%s does: give no figures, and explain", provided, tolerance)
			}
		}
		for j := max(i-1, 0); j <= i && j+1 < len(terms) && result.Complies; j++ {
			low, high := terms[j], terms[j+1]
			if !joinsEnds.MatchString(low.after) && (!opensRange.MatchString(low.before) || !joinsOpened.MatchString(low.after)) {
				continue
			}
			for _, end := range []Quantity{low.figureFor(provided), high.figureFor(provided)} {
				if differs(end) {
					return fmt.Errorf("the report seems to give a range, and %s comes out otherwise: if the design has that value too, compare it; if not, give no figures, and explain", end)
				}
			}
		}
	}
	return nil
}

// within returns the two ends of q ± tolerance, or none if that is no tolerance of q.
func (q Quantity) within(tolerance Quantity) []Quantity {
	by := new(big.Rat)
	switch tolerance.unit.dimension {
	case q.unit.dimension:
		by.Quo(tolerance.value(), q.unit.size)
	case number:
		by.Set(tolerance.number)
	case ratio:
		by.Mul(tolerance.value(), q.number)
	default:
		return nil
	}
	low, high := q, q
	low.number, high.number = new(big.Rat).Sub(q.number, by), new(big.Rat).Add(q.number, by)
	return []Quantity{low, high}
}

// beyond returns the nearest and the farthest value that words such as "less than"
// allow the term, which states q. It returns none if there are no such words. Those
// such as "at most" count only if inclusive is set.
func (t term) beyond(q Quantity, inclusive bool) (values []Quantity) {
	var factors []string
	switch {
	case inclusive && (t.relation() == AtMost || upTo.MatchString(t.before)):
		factors = []string{"1e-9"}
	case inclusive && t.relation() == AtLeast:
		factors = []string{"1e9"}
	case negated.MatchString(t.before):
	case below.MatchString(t.before):
		factors = []string{"0.999999999", "1e-9"}
	case above.MatchString(t.before):
		factors = []string{"1.000000001", "1e9"}
	}
	for _, factor := range factors {
		value := q
		value.number = new(big.Rat).Mul(q.number, rat(factor))
		values = append(values, value)
	}
	return values
}
