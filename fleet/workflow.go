package fleet

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Workflows outlive the workers that began them, so these names, the JSON of the
// types below and the order of converse's commands can change only behind
// [workflow.GetVersion]. Policy belongs in the activity, which can change freely.
const (
	workflowName = "tenon.Conversation"
	activityName = "tenon.Steps"
	noticeSignal = "notice"
)

const (
	heartbeatTimeout = 6 * time.Second  // after which another worker takes over
	expectTime       = 20 * time.Second // for the notice that follows an append
	maxEvents        = 1000             // a short history is quick to replay on another worker
)

// A notice says that the journal has changed or, if Coming, that it is about to.
type notice struct {
	Token  string `json:"token,omitzero"` // pairs the two
	Coming bool   `json:"coming,omitzero"`

	// Stop cancels the work that earlier notices asked for. Temporal's own cancel has no
	// order among signals, and would take a wake that came after it down with it.
	Stop bool `json:"stop,omitzero"`
}

// progress is all that a workflow carries from one run to the next.
type progress struct {
	ID       string          `json:"id"`
	Due      bool            `json:"due,omitzero"`       // there may be a step to take
	Failures int             `json:"failures,omitzero"`  // of the request that is being tried
	Expected map[string]bool `json:"expected,omitempty"` // the tokens of appends that are coming

	stopped bool // this run must end, which is what Cancel waits for
}

type stepsInput struct {
	ID       string `json:"id"`
	Failures int    `json:"failures,omitzero"`
}

// converse has workers take a conversation's steps until there are none to take.
func converse(ctx workflow.Context, p progress) (outcome, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 30 * 24 * time.Hour, // Temporal wants one; the agent's limits bound a step
		HeartbeatTimeout:    heartbeatTimeout,
		WaitForCancellation: true, // so that a cancelled call is recorded before the workflow ends
		// For a store that fails or a worker that dies: 20 tries span about 45 minutes.
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: 200 * time.Millisecond, MaximumInterval: 5 * time.Minute, MaximumAttempts: 20},
	})
	notices := workflow.GetSignalChannel(ctx, noticeSignal)
	var (
		last    outcome
		failure error
	)
	for {
		p.read(notices) // nothing below may end the run with one unread
		idle, info := !p.Due && len(p.Expected) == 0, workflow.GetInfo(ctx)
		switch {
		case ctx.Err() != nil, idle && p.stopped:
			return outcome{}, temporal.NewCanceledError()
		case idle:
			return last, failure
		case p.stopped || info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > maxEvents:
			p.Due = true // the next run has no last outcome
			return outcome{}, workflow.NewContinueAsNewError(ctx, workflowName, p)
		case !p.Due:
			if !awaitNotice(ctx, notices, expectTime) {
				p.Due, p.Expected = true, nil
			}
			continue
		}
		if last, failure = p.takeSteps(ctx, notices); p.Due || p.stopped || ctx.Err() != nil {
			continue // newer than the outcome
		}
		if p.Due, p.Failures = last.More, last.Failures; last.Wait > 0 {
			awaitNotice(ctx, notices, last.Wait)
		}
	}
}

// takeSteps runs the activity, and reads notices meanwhile.
func (p *progress) takeSteps(ctx workflow.Context, notices workflow.ReceiveChannel) (last outcome, err error) {
	stepsCtx, cancel := workflow.WithCancel(ctx)
	steps := workflow.ExecuteActivity(stepsCtx, activityName, stepsInput{p.ID, p.Failures})
	p.Due = false
	for workflow.Await(ctx, func() bool { return steps.IsReady() || notices.Len() > 0 }) == nil && !steps.IsReady() {
		if p.read(notices); p.stopped {
			cancel()
		}
	}
	err = steps.Get(ctx, &last)
	return last, err
}

func (p *progress) read(notices workflow.ReceiveChannel) {
	for n := (notice{}); notices.ReceiveAsync(&n); n = (notice{}) {
		switch {
		case n.Stop:
			*p = progress{ID: p.ID, stopped: true}
		case !n.Coming:
			p.Due, p.Failures = true, 0
			delete(p.Expected, n.Token)
		case p.Expected == nil:
			p.Expected = map[string]bool{n.Token: true}
		default:
			p.Expected[n.Token] = true
		}
	}
}

// awaitNotice reports whether one came in time. It leaves it in the channel.
func awaitNotice(ctx workflow.Context, notices workflow.ReceiveChannel, limit time.Duration) bool {
	ctx, cancel := workflow.WithCancel(ctx)
	defer cancel() // the timer
	came, _ := workflow.AwaitWithTimeout(ctx, limit, func() bool { return notices.Len() > 0 })
	return came
}
