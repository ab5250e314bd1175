package tenon

import (
	"cmp"
	"errors"
	"time"
)

// Unlimited lifts one of the [Limits] that allow it.
const Unlimited = -1

// Limits bound a run. A zero field has the default shown.
//
// The first five are counted from the journal since the last user message, so
// they hold across a restart; reaching one gives a [*LimitError]. They are checked
// before each request, so the last reply can take the count past the limit. An
// agent that runs inside a tool also counts toward its caller's limits.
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
	if l.TurnBytes == 0 && l.ResultBytes < 0 {
		l.TurnBytes = Unlimited
	} else if l.TurnBytes == 0 {
		l.TurnBytes = max(400_000, l.ResultBytes)
		for _, t := range tools {
			l.TurnBytes = max(l.TurnBytes, t.maxResult)
		}
	}
	l.Attempts = cmp.Or(l.Attempts, 5)
	l.Backoff = cmp.Or(l.Backoff, 500*time.Millisecond)
	l.MaxWait = cmp.Or(l.MaxWait, time.Minute)
	l.Silence = cmp.Or(l.Silence, 5*time.Minute) // compiling a strict schema can take three
	return l, nil
}

// spent returns the error for the limit that u has reached, if any.
func (l *Limits) spent(u Usage) error {
	switch {
	case l.Turns > 0 && u.Turns >= l.Turns:
		return &LimitError{"Turns", l.Turns}
	case l.Tokens > 0 && u.Tokens() >= l.Tokens:
		return &LimitError{"Tokens", l.Tokens}
	case l.Dollars > 0 && u.Dollars >= l.Dollars:
		return &LimitError{"Dollars", l.Dollars}
	}
	return nil
}
