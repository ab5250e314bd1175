package fleet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"

	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
)

// A wakingStore tells Temporal of the appends of a [change] that leave work to do.
//
// No transaction spans the two, so Temporal is told before and after. If it is down,
// nothing is recorded; if this process dies in between, the workflow looks anyway.
type wakingStore struct {
	tenon.Store
	fleet *Fleet
}

func (s wakingStore) Append(ctx context.Context, b tenon.Batch) error {
	if staged := stagedIn(ctx, b.ID); staged != nil {
		if b.At == 0 {
			staged.Metadata = b.Metadata
		}
		staged.State, staged.Total = b.State, b.Total
		staged.Records = append(staged.Records, b.Records...)
		return nil
	}
	if ch, _ := ctx.Value(changeKey{}).(*change); ch != nil && ch.needsNotice(b) {
		token := rand.Text()
		if err := s.fleet.signal(ctx, ch.id, notice{Token: token, Coming: true}); err != nil {
			return err
		}
		ch.token = token
	}
	return s.Store.Append(ctx, b)
}

func (s wakingStore) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	if stagedIn(ctx, id) != nil {
		return nil, nil
	}
	return s.Store.Load(ctx, id, from)
}

// A change is all that one method appends, to a conversation and to those of its sub-agents.
type change struct {
	id    string // of the conversation, whose workflow runs its sub-agents too
	token string // of the notice that the change is coming, once that has been sent
}

type changeKey struct{}

// needsNotice reports whether the workflow must be told before b is appended.
func (ch *change) needsNotice(b tenon.Batch) bool {
	atRest := b.State == tenon.StateDone || b.State == tenon.StateWaiting
	wakesCaller := b.ID != ch.id // input for a sub-agent is followed by a wake of its call
	return ch.token == "" && (!atRest || wakesCaller)
}

// change calls record, which appends through the fleet's wakingStore, and has a worker
// go on with the conversation if there is then work to do.
func (f *Fleet) change(ctx context.Context, id string, record func(context.Context) error) error {
	ch := &change{id: id}
	err := record(context.WithValue(ctx, changeKey{}, ch))
	if ch.token != "" {
		_ = f.signal(context.WithoutCancel(ctx), id, notice{Token: ch.token}) // without it the workflow is only later
	}
	return err
}

// A stageKey has the conversation's id, as a hook may use other conversations under the same context.
type stageKey struct{ id string }

// stage returns a context under which a wakingStore only collects a new conversation's
// appends, in the batch.
func stage(ctx context.Context, id string) (context.Context, *tenon.Batch) {
	b := &tenon.Batch{ID: id}
	return context.WithValue(ctx, stageKey{id}, b), b
}

func stagedIn(ctx context.Context, id string) *tenon.Batch {
	b, _ := ctx.Value(stageKey{id}).(*tenon.Batch)
	return b
}

// signal starts the conversation's workflow if it is not running.
func (f *Fleet) signal(ctx context.Context, id string, n notice) error {
	opts := client.StartWorkflowOptions{TaskQueue: f.queue, WorkflowTaskTimeout: heartbeatTimeout}
	if _, err := f.temporal.SignalWithStartWorkflow(ctx, f.workflowID(id), noticeSignal, n, opts, workflowName, progress{ID: id}); err != nil {
		return temporalError(ctx, err)
	}
	return nil
}

// workflowID has the queue in it, as two stores can each have a conversation of one id.
// It is ASCII, since it goes into a gRPC header, and fits the 255 bytes that a Temporal
// on SQL keeps. A release that changed it would lose sight of running workflows.
func (f *Fleet) workflowID(id string) string {
	name := url.PathEscape(id)
	if len(name) > 200 {
		name = fmt.Sprintf("#%x", sha256.Sum256([]byte(id)))
	}
	return f.queue + "/" + name
}
