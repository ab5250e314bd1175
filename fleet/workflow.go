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
}

// progress is all that a workflow carries from one run to the next.
type progress struct {
	ID       string          `json:"id"`
	Due      bool            `json:"due,omitzero"`       // there may be a step to take
	Failures int             `json:"failures,omitzero"`  // of the request that is being tried
	Expected map[string]bool `json:"expected,omitempty"` // the tokens of appends that are coming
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
	var last outcome
	for {
		for n := (notice{}); notices.ReceiveAsync(&n); n = (notice{}) {
			p.note(n)
		}
		info := workflow.GetInfo(ctx)
		switch {
		case ctx.Err() != nil:
			return outcome{}, ctx.Err()
		case !p.Due && len(p.Expected) == 0:
			return last, nil
		case info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > maxEvents:
			p.Due = true // the next run has no last outcome
			return outcome{}, workflow.NewContinueAsNewError(ctx, workflowName, p)
		case !p.Due:
			if !awaitNotice(ctx, notices, expectTime) {
				p.Due, p.Expected = true, nil
			}
			continue
		}
		last = outcome{}
		if err := workflow.ExecuteActivity(ctx, activityName, stepsInput{p.ID, p.Failures}).Get(ctx, &last); err != nil && ctx.Err() == nil {
			return outcome{}, err
		}
		if p.Due, p.Failures = last.More, last.Failures; last.Wait > 0 && ctx.Err() == nil {
			awaitNotice(ctx, notices, last.Wait)
		}
	}
}

func (p *progress) note(n notice) {
	if !n.Coming {
		p.Due = true
		delete(p.Expected, n.Token)
		return
	}
	if p.Expected == nil {
		p.Expected = map[string]bool{}
	}
	p.Expected[n.Token] = true
}

// awaitNotice reports whether one came in time. It leaves it in the channel.
func awaitNotice(ctx workflow.Context, notices workflow.ReceiveChannel, limit time.Duration) bool {
	ctx, cancel := workflow.WithCancel(ctx)
	defer cancel() // the timer
	came, _ := workflow.AwaitWithTimeout(ctx, limit, func() bool { return notices.Len() > 0 })
	return came
}
