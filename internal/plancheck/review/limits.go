package review

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/agents"
)

// Limits bound a review's work. A review keeps them, so that whoever carries it on
// is held to them too.
type Limits struct {
	Dollars   float64       `json:"dollars,omitzero"`       // for the whole review; none by default, or if negative
	Turns     int           `json:"turns,omitzero"`         // replies of the model to one part, in one run; 50
	MaxTokens int           `json:"max_tokens,omitzero"`    // in one reply; 16,000
	Silence   time.Duration `json:"silence_nanos,omitzero"` // to wait for a byte from the model; 5 minutes
	Parallel  int           `json:"parallel,omitzero"`      // parts at once; 4 for Claude, and 1 for another model
}

// ErrCost means that a review has spent [Limits.Dollars].
var ErrCost = errors.New("the review reached its cost limit: resume it with a higher --max-cost")

// under returns the limits of a run of a review that has l.
func (l Limits) under(opts RunOptions) Limits {
	given := opts.Limits
	if opts.Unattended && l.Dollars > 0 && (given.Dollars < 0 || given.Dollars > l.Dollars) {
		given.Dollars = l.Dollars
	}
	return Limits{
		Dollars: cmp.Or(given.Dollars, l.Dollars), Turns: cmp.Or(given.Turns, l.Turns),
		MaxTokens: cmp.Or(given.MaxTokens, l.MaxTokens), Silence: cmp.Or(given.Silence, l.Silence),
		Parallel: cmp.Or(given.Parallel, l.Parallel),
	}
}

// check refuses a limit that a review by the model could never keep.
func (l Limits) check(model string) error {
	if l.Dollars <= 0 {
		return nil
	}
	if _, err := agents.New(agents.Config{Model: model, Limits: tenon.Limits{Dollars: l.Dollars}}); err != nil {
		return fmt.Errorf("the price of %s is not known, so its cost cannot be limited: use --max-turns in place of --max-cost", model)
	}
	return nil
}
