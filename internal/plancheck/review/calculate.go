package review

import (
	"context"
	"fmt"

	"github.com/tenon/tenon/internal/plancheck/quantity"
)

type calculateInput struct {
	Expression string            `json:"expression"`       // As in record_finding, such as: w * L^2 / 8
	Values     map[string]string `json:"values,omitempty"` // Each name's value with its unit, such as {"w": "60 plf", "L": "12 ft"}
}

// calculate works out an expression with units, for when you want to try a figure or redo
// one of the report's sums before you judge it. Returns the working and the result, and
// records nothing.
//
//tenon:tool name=calculate read_only
func (s *submission) calculate(_ context.Context, in calculateInput) (string, error) {
	values := map[string]quantity.Quantity{}
	for name, text := range in.Values {
		value, err := quantity.Parse(text, s.files[s.doc.Passages[0].File].convention)
		if err != nil {
			return "", fmt.Errorf("%.40s: %w", name, err)
		}
		values[name] = value
	}
	calculation, err := quantity.Evaluate(in.Expression, values)
	return calculation.Working, err
}
