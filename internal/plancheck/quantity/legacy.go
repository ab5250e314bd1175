package quantity

import "fmt"

// A Wording is what the words beside a limit require.
type Wording struct {
	Relation Relation // AtLeast, AtMost, Between, or empty if they do not say
	Limits   []Quantity
}

// Wordings returns how the source words each mention of a limit. [Claim.Judge] replaces it.
func (s Source) Wordings(limit, provided Quantity) []Wording {
	var wordings []Wording
	for _, r := range s.requirements(limit, provided) {
		wordings = append(wordings, Wording{r.relation, r.limits})
	}
	return wordings
}

// CheckSettles returns an error if the source's words show that comparing the value
// provided does not settle the matter. [Claim.Judge] replaces it.
func (s Source) CheckSettles(provided Quantity, relation Relation, limits ...Quantity) error {
	result, err := Check(provided, relation, limits...)
	if err != nil {
		return err
	}
	outcome, err := Claim{Value: provided, Report: &s, Relation: relation, Limits: limits}.Judge()
	if err == nil && (outcome.Open || outcome.Complies != result.Complies) {
		return fmt.Errorf("the report gives %s as only a bound (%s): give no figures, and explain", provided, outcome.Account)
	}
	return err
}
