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

// A wakingStore tells Temporal of each append that leaves work to do.
//
// No transaction spans the two, so it tells before and after. If Temporal is down,
// nothing is recorded; if this process dies in between, the workflow looks anyway.
type wakingStore struct {
	tenon.Store
	fleet *Fleet
}

func (s wakingStore) Append(ctx context.Context, b tenon.Batch) error {
	if staged := stagedIn(ctx); staged != nil {
		staged.ID, staged.State, staged.Records = b.ID, b.State, append(staged.Records, b.Records...)
		return nil
	}
	if b.State == tenon.StateDone || b.State == tenon.StateWaiting {
		return s.Store.Append(ctx, b)
	}
	token := rand.Text()
	if err := s.fleet.signal(ctx, b.ID, notice{Token: token, Coming: true}); err != nil {
		return err
	}
	err := s.Store.Append(ctx, b)
	_ = s.fleet.signal(context.WithoutCancel(ctx), b.ID, notice{Token: token}) // without it the workflow is only later
	return err
}

func (s wakingStore) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	if stagedIn(ctx) != nil {
		return nil, nil
	}
	return s.Store.Load(ctx, id, from)
}

type stageKey struct{}

// stage returns a context under which a wakingStore only collects appends, in the batch.
func stage(ctx context.Context) (context.Context, *tenon.Batch) {
	b := new(tenon.Batch)
	return context.WithValue(ctx, stageKey{}, b), b
}

func stagedIn(ctx context.Context) *tenon.Batch {
	b, _ := ctx.Value(stageKey{}).(*tenon.Batch)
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
