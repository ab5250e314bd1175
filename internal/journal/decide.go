package journal

import (
	"time"

	"github.com/tenon/tenon/internal/content"
)

// An Action is what the driver should do next.
type Action int

// The first three actions move the run on. With any other there is nothing to do.
const (
	AskModel     Action = iota // for its next reply
	RunCalls                   // side by side
	AbandonCall                // it started, and its deadline has passed with no result
	WaitForCall                // it started, and may still be running in another process
	WaitForInput               // an approval or an answer
	Stop                       // at a limit or an unusable reply
	Finish                     // until the next message from the user
)

func (a Action) String() string {
	return [...]string{"ask the model", "run", "abandon", "wait for", "wait for input", "stop", "finish"}[a]
}

// A Decision is what comes next.
type Decision struct {
	Action Action
	Calls  []*Call // to run; or the one to abandon or to wait for

	// With Stop, one of these says why.
	Limit *Reached
	Fault *Record // the unusable reply
}

// Limits bound a run. A field that is not positive sets no bound.
type Limits struct {
	Turns   int
	Tokens  int64
	Dollars float64
	Time    time.Duration
	Repeats int

	Unpriced bool // the model has no price, so Dollars cannot be enforced
}

// Reached names a limit that stops a run.
type Reached struct {
	Limit    string // the field of [Limits]
	Value    any
	Unpriced bool // the limit is Dollars, and the cost is unknown
}

// Spent returns the limit that u has reached, or nil.
func (l Limits) Spent(u Usage) *Reached {
	switch {
	case l.Turns > 0 && u.Turns >= l.Turns:
		return &Reached{Limit: "Turns", Value: l.Turns}
	case l.Tokens > 0 && u.Tokens() >= l.Tokens:
		return &Reached{Limit: "Tokens", Value: l.Tokens}
	case l.Dollars > 0 && u.Dollars >= l.Dollars:
		return &Reached{Limit: "Dollars", Value: l.Dollars}
	case l.Dollars > 0 && (u.Unpriced || l.Unpriced):
		return &Reached{Limit: "Dollars", Value: l.Dollars, Unpriced: true}
	}
	return nil
}

// Decide says what comes next. Running, stepping by hand and resuming after a crash
// all follow it.
func (j *Journal) Decide(l Limits, now time.Time) Decision {
	var outOfTime *Reached
	if l.Time > 0 && j.Run.Elapsed >= l.Time {
		outOfTime = &Reached{Limit: "Time", Value: l.Time}
	}
	if j.History.Batch() != nil {
		d := j.decideCalls(now)
		if d.Action == RunCalls && outOfTime != nil {
			return Decision{Action: Stop, Limit: outOfTime}
		}
		return d
	}
	switch {
	case j.Run.fault != nil:
		return Decision{Action: Stop, Fault: j.Run.fault}
	case j.Opening.Model == "" || !j.History.awaitsReply():
		return Decision{Action: Finish}
	case l.Repeats > 0 && j.Run.failures.count >= l.Repeats:
		return Decision{Action: Stop, Limit: &Reached{Limit: "Repeats", Value: l.Repeats}}
	case outOfTime != nil:
		return Decision{Action: Stop, Limit: outOfTime}
	}
	if reached := l.Spent(j.Run.Usage); reached != nil {
		return Decision{Action: Stop, Limit: reached}
	}
	return Decision{Action: AskModel}
}

func (j *Journal) decideCalls(now time.Time) Decision {
	var ready []*Call
	for c := range j.unfinished() {
		switch {
		case c.MayStart():
			ready = append(ready, c)
		case c.Status == Started && now.Before(c.Start.Deadline):
			return Decision{Action: WaitForCall, Calls: []*Call{c}}
		case c.Status == Started:
			return Decision{Action: AbandonCall, Calls: []*Call{c}}
		}
		if c.Effect != ReadOnly {
			break // no later call can pass it
		}
	}
	if ready == nil {
		return Decision{Action: WaitForInput}
	}
	return Decision{Action: RunCalls, Calls: ready}
}

// Unanswered reports whether a finished run has no answer: the model ended its turn
// without a word, or it was never asked. A call that ends the run is an answer.
func (j *Journal) Unanswered() bool {
	e := j.History.lastSpoken()
	return e == nil || len(e.Calls) == 0 && content.Blank(j.Run.Text)
}
