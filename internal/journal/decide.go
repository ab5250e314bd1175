package journal

import (
	"cmp"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/content"
)

// An Action is what the driver should do next.
type Action int

// The first five actions move the run on. With any other there is nothing to do.
const (
	AskModel     Action = iota // for its next reply
	RunCalls                   // side by side
	AbandonCall                // it started, and its deadline has passed with no result
	DetachCalls                // that wait, so that the conversation can go on without their results
	Deliver                    // to the model the results of detached calls, and posted messages
	WaitForCall                // it started, and may still be running in another process
	WaitForInput               // an approval or an answer
	Stop                       // until the next message, or higher limits
	Finish                     // until the next message from the user
)

func (a Action) String() string {
	return [...]string{"ask the model", "run", "abandon", "detach", "deliver", "wait for", "wait for input", "stop", "finish"}[a]
}

// A Decision is what comes next.
type Decision struct {
	Action Action
	Calls  []*Call // to run; or the one to abandon or to wait for

	// With Stop, one of these says why.
	Limit  *Reached
	Fault  *Record // the unusable reply
	Cancel *Record
	Denial *Record // of a hook, or of the person whom it asked

	midway bool // with Deliver: the model had more to do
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
	if j.Cancelled() && !j.hasMessage() {
		return Decision{Action: Stop, Cancel: j.Run.cancel}
	}
	if j.isHeld() {
		return Decision{Action: WaitForInput}
	}
	if d, ok := j.decideCalls(l, now); ok {
		return d
	}
	if j.History.Batch() != nil {
		if j.wantsToGoOn() {
			return Decision{Action: DetachCalls}
		}
		return Decision{Action: WaitForInput}
	}

	d := j.decideReply(l)
	goesOn := d.Action == AskModel
	switch settled := j.History.isSettled(); {
	case j.hasMessage() && (settled || !goesOn):
		return Decision{Action: Deliver, midway: goesOn}
	case settled && slices.ContainsFunc(j.arrived, j.canArrive):
		return Decision{Action: Deliver}
	case d.Action == Finish && len(j.open)+len(j.holds) > 0:
		return Decision{Action: WaitForInput}
	}
	return d
}

// decideCalls reports false if no call can move on.
func (j *Journal) decideCalls(l Limits, now time.Time) (_ Decision, ok bool) {
	if c := j.started(); c != nil && !c.MayStart() {
		if c.Effect == Writes && now.Before(c.Start.Deadline) {
			return Decision{Action: WaitForCall, Calls: []*Call{c}}, true
		}
		return Decision{Action: AbandonCall, Calls: []*Call{c}}, true
	}
	ready := j.ready()
	switch reached := l.timeSpent(j.Run.Elapsed); {
	case ready == nil:
		return Decision{}, false
	case reached == nil:
		return Decision{Action: RunCalls, Calls: ready}, true
	case j.hasMessage() && j.canDetach(): // which starts the count again
		return Decision{}, false
	default:
		return Decision{Action: Stop, Limit: reached}, true
	}
}

// started returns the call whose start is recorded, or nil. Side effects run one at a time.
func (j *Journal) started() *Call {
	if c := j.lastStarted; c != nil && c.Status == Started {
		return c
	}
	return nil
}

// ready returns the calls that may start together: some reads of one reply, or one other call.
func (j *Journal) ready() (calls []*Call) {
	if c := j.started(); c != nil {
		return []*Call{c}
	}
	for _, e := range j.open {
		for c := range e.unfinished {
			if c.MayStart() {
				calls = append(calls, c)
			}
			if c.Effect != ReadOnly && !c.inBackground() {
				break // no later call can pass it
			}
		}
		if calls != nil {
			return calls
		}
	}
	return nil
}

// decideReply says whether to ask the model, given that no call of its last reply is unanswered.
func (j *Journal) decideReply(l Limits) Decision {
	run := &j.Run
	switch {
	case run.cancel != nil:
		return Decision{Action: Stop, Cancel: run.cancel}
	case run.denial != nil:
		return Decision{Action: Stop, Denial: run.denial}
	case run.fault != nil:
		return Decision{Action: Stop, Fault: run.fault}
	case j.Opening.Model == "" || !j.History.awaitsReply():
		return Decision{Action: Finish}
	case l.Repeats > 0 && run.failures.count >= l.Repeats:
		return Decision{Action: Stop, Limit: &Reached{Limit: "Repeats", Value: l.Repeats}}
	}
	if reached := cmp.Or(l.timeSpent(run.Elapsed), l.Spent(run.Usage)); reached != nil {
		return Decision{Action: Stop, Limit: reached}
	}
	return Decision{Action: AskModel}
}

func (l Limits) timeSpent(elapsed time.Duration) *Reached {
	if l.Time > 0 && elapsed >= l.Time {
		return &Reached{Limit: "Time", Value: l.Time}
	}
	return nil
}

// RecordsFor returns the records that carry out a decision which needs no other I/O:
// [AbandonCall], [DetachCalls] or [Deliver].
func (j *Journal) RecordsFor(d Decision) []*Record {
	switch d.Action {
	case AbandonCall:
		return []*Record{d.Calls[0].Abandon()}
	case DetachCalls:
		return j.detachBatch()
	}
	return j.deliveries(j.hasMessage(), d.midway)
}

// InFlight returns the write that may still be running in some process, or nil.
func (j *Journal) InFlight(now time.Time) *Call {
	if c := j.started(); c != nil && c.Effect == Writes && now.Before(c.Start.Deadline) {
		return c
	}
	return nil
}

// Unanswered reports whether a finished run has no answer: the model ended its turn
// without a word, or it was never asked. A call that ends the run is an answer.
func (j *Journal) Unanswered() bool {
	e := j.History.lastSpoken()
	return e == nil || len(e.Calls) == 0 && content.Blank(j.ShownText())
}
