package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// Unlimited lifts one of the [Limits] that allow it.
const Unlimited = -1

// Limits bound a run. A zero field has the default shown.
//
// The first five are counted from the journal since the last user message, so
// they hold across a restart; reaching one gives a [*LimitError]. They are checked
// before each request, so the last reply can take the count past the limit. An
// agent that runs inside a tool also counts toward its caller's limits. Under a limit
// on Dollars, no request is made to a model that has no price.
//
// [Conversation.SetLimits] changes them for one conversation.
type Limits struct {
	Turns   int           // replies of the model; 50, or Unlimited
	Tokens  int64         // tokens read and written, cached or not; 10 million, or Unlimited
	Dollars float64       // cost by the price table; no limit
	Time    time.Duration // spent on requests and calls, not on waiting for people; 1 hour, or Unlimited
	Repeats int           // replies in a row that make only the same failing calls; 4, or Unlimited

	Concurrency int           // read-only calls at once; 8
	CallTime    time.Duration // for one call, unless its tool has a [Timeout]; 2 minutes
	ResultBytes int           // of text in one result, unless its tool has a [MaxResult]; 100,000, or Unlimited
	TurnBytes   int           // of text in all the results of one reply; 400,000 or the largest cap on one, or Unlimited

	Attempts int           // tries of one request, whatever failed; 5
	Backoff  time.Duration // before the second try, doubling up to 16 times that; half a second
	MaxWait  time.Duration // the longest wait that the API can ask for with retry-after; 1 minute
	Silence  time.Duration // without a byte from the API before a try is given up; 5 minutes
}

func (l Limits) withDefaults(tools []*Tool) (Limits, error) {
	if min(l.Concurrency, l.Attempts) < 0 || min(l.CallTime, l.Backoff, l.MaxWait, l.Silence) < 0 {
		return l, errors.New("in Limits, only Turns, Tokens, Dollars, Time, Repeats, ResultBytes and TurnBytes can be Unlimited")
	}
	l.Turns = cmp.Or(l.Turns, 50)
	l.Tokens = cmp.Or(l.Tokens, 10_000_000)
	l.Time = cmp.Or(l.Time, time.Hour)
	l.Repeats = cmp.Or(l.Repeats, 4)
	l.Concurrency = cmp.Or(l.Concurrency, 8)
	l.CallTime = cmp.Or(l.CallTime, 2*time.Minute)
	l.ResultBytes = cmp.Or(l.ResultBytes, 100_000)
	l.TurnBytes = cmp.Or(l.TurnBytes, defaultTurnBytes(l.ResultBytes, tools))
	l.Attempts = cmp.Or(l.Attempts, 5)
	l.Backoff = cmp.Or(l.Backoff, 500*time.Millisecond)
	l.MaxWait = cmp.Or(l.MaxWait, time.Minute)
	l.Silence = cmp.Or(l.Silence, 5*time.Minute) // compiling a strict schema can take three
	return l, nil
}

func defaultTurnBytes(resultBytes int, tools []*Tool) int {
	if resultBytes < 0 {
		return Unlimited
	}
	largest := max(400_000, resultBytes)
	for _, t := range tools {
		largest = max(largest, t.maxResult)
	}
	return largest
}

// over returns l with the fields of base in place of those that are zero.
func (l Limits) over(base Limits) Limits {
	return Limits{
		Turns:       cmp.Or(l.Turns, base.Turns),
		Tokens:      cmp.Or(l.Tokens, base.Tokens),
		Dollars:     cmp.Or(l.Dollars, base.Dollars),
		Time:        cmp.Or(l.Time, base.Time),
		Repeats:     cmp.Or(l.Repeats, base.Repeats),
		Concurrency: cmp.Or(l.Concurrency, base.Concurrency),
		CallTime:    cmp.Or(l.CallTime, base.CallTime),
		ResultBytes: cmp.Or(l.ResultBytes, base.ResultBytes),
		TurnBytes:   cmp.Or(l.TurnBytes, base.TurnBytes),
		Attempts:    cmp.Or(l.Attempts, base.Attempts),
		Backoff:     cmp.Or(l.Backoff, base.Backoff),
		MaxWait:     cmp.Or(l.MaxWait, base.MaxWait),
		Silence:     cmp.Or(l.Silence, base.Silence),
	}
}

// SetLimits gives this Conversation other limits than its agent's, until it is called
// again. A field that is zero stays the agent's. The limits are not recorded, so a
// Conversation that is loaded later has the agent's again.
func (c *Conversation) SetLimits(l Limits) error {
	limits, err := l.over(c.agent.givenLimits).withDefaults(c.agent.order)
	if err != nil {
		return fmt.Errorf("tenon: %w", err)
	}
	if err := c.acquire(context.Background()); err != nil {
		return err
	}
	defer c.release(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limits = &limits
	return nil
}

// bounds returns the limits that a decision on j depends on.
func (a *Agent) bounds(l *Limits, j *journal.Journal) journal.Limits {
	return journal.Limits{
		Turns: l.Turns, Tokens: l.Tokens, Dollars: l.Dollars, Time: l.Time, Repeats: l.Repeats,
		Unpriced: l.Dollars > 0 && a.lacksPrice(j),
	}
}

func (a *Agent) lacksPrice(j *journal.Journal) bool { return a.prices.Of(j.Opening.Model) == nil }

// codeResultBytes bounds a result for the model's code. It takes no tokens, but every
// later request carries it.
const codeResultBytes = 8 << 20

// resultBytes returns the cap on the result of a call to t, which may be nil.
func (l *Limits) resultBytes(t *Tool, p journal.Plan) int {
	switch {
	case t != nil && t.maxResult > 0:
		return t.maxResult
	case p.Caller != "" && l.ResultBytes >= 0:
		return max(l.ResultBytes, codeResultBytes)
	}
	return l.ResultBytes
}

func (l *Limits) callTime(t *Tool) time.Duration { return cmp.Or(t.timeout, l.CallTime) }
