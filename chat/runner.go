package chat

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/retry"
	"github.com/tenon/tenon/store"
)

// A runner has the runs of one handler. It keeps their leases alive, and takes up the
// conversations that no process runs.
type runner struct {
	agent    atomic.Pointer[tenon.Agent]
	store    store.Leaser
	fleet    Fleet // may be nil
	log      *slog.Logger
	holder   string // its name in leases
	takeover time.Duration
	maxRuns  int

	stopping context.Context // once it ends, runs take no further step
	stop     context.CancelFunc
	alive    context.Context // once it ends, steps are cut short
	kill     context.CancelFunc
	working  sync.WaitGroup // the runs
	chores   sync.WaitGroup

	mu   sync.Mutex
	runs map[string]*run
}

func startRunner(agent *tenon.Agent, leaser store.Leaser, opts Options) *runner {
	rr := &runner{
		store: leaser, fleet: opts.Fleet, log: opts.Logger,
		holder: rand.Text(), takeover: opts.Takeover, maxRuns: opts.MaxRuns,
		runs: map[string]*run{},
	}
	rr.agent.Store(agent)
	rr.alive, rr.kill = context.WithCancel(context.Background())
	rr.stopping, rr.stop = context.WithCancel(rr.alive)
	rr.chores.Go(func() { rr.repeat(rr.alive, rr.takeover/5, "renewing leases", rr.renew) })
	rr.chores.Go(func() { rr.repeat(rr.stopping, min(rr.takeover/5, time.Second), "looking for runs", rr.sweep) })
	return rr
}

// cleanupTime is how long runs that are cut short get to record that, and to release their leases.
const cleanupTime = 5 * time.Second

func (rr *runner) shutdown(ctx context.Context) error {
	rr.mu.Lock()
	rr.stop() // under mu, so that no run is added during the wait
	rr.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		rr.working.Wait()
		rr.kill()
		rr.chores.Wait()
	}()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
	}
	rr.kill()
	select {
	case <-ended:
	case <-time.After(cleanupTime):
	}
	return ctx.Err()
}

// reserve returns the conversation's run. If that is new, the caller must call its start.
// The run is nil if there is no room for another.
func (rr *runner) reserve(id string) (r *run, isNew bool) {
	rr.mu.Lock()
	defer rr.mu.Unlock()
	if r := rr.runs[id]; r != nil {
		return r, false
	}
	if len(rr.runs) >= rr.maxRuns || rr.stopping.Err() != nil {
		return nil, false
	}
	r = &run{runner: rr, id: id}
	rr.runs[id] = r
	rr.working.Add(1)
	return r, true
}

// resume has a conversation go on, and returns its run. With no room for that it returns
// nil, and the conversation waits for a sweep.
func (rr *runner) resume(id string) *run {
	for {
		r, isNew := rr.reserve(id)
		if r == nil {
			return nil
		}
		if !r.want() { // it has just ended
			continue
		}
		if isNew {
			r.start()
		}
		return r
	}
}

// find returns the conversation's run, or nil.
func (rr *runner) find(id string) *run {
	rr.mu.Lock()
	defer rr.mu.Unlock()
	return rr.runs[id]
}

// repeat does a chore until ctx ends. Of failures in a row, it logs the first.
func (rr *runner) repeat(ctx context.Context, every time.Duration, name string, chore func(context.Context) error) {
	for failing := false; ctx.Err() == nil; retry.Sleep(ctx, every) {
		try, cancel := context.WithTimeout(ctx, storeTime)
		err := chore(try)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			rr.log.ErrorContext(ctx, "chat: "+name, "error", err)
		}
		failing = err != nil
	}
}

func (rr *runner) renew(ctx context.Context) error {
	rr.mu.Lock()
	ids := slices.Collect(maps.Keys(rr.runs))
	rr.mu.Unlock()

	// A connection that hangs must leave time for another try before the leases lapse.
	ctx, cancel := context.WithTimeout(ctx, rr.takeover/2)
	defer cancel()
	return rr.store.Renew(ctx, ids, rr.holder, time.Now().Add(rr.takeover))
}

// sweep resumes the conversations whose process has died or stopped, and those that got
// input from outside the handler.
func (rr *runner) sweep(ctx context.Context) error {
	// Few are running, and all have the metadata, so only the state is worth an index.
	opts := &store.ListOptions{States: []tenon.State{tenon.StateRunning}, Unclaimed: true}
	for {
		page, err := rr.store.List(ctx, opts)
		if err != nil {
			return err
		}
		for _, c := range page.Conversations {
			isServed := servedBy(rr.agent.Load(), c.Metadata) && !isCopy(c.ID, c.Metadata)
			if !isServed || rr.find(c.ID) != nil {
				continue
			}
			if rr.resume(c.ID) == nil { // there is no room for more
				return nil
			}
		}
		if page.Next == "" {
			return nil
		}
		opts.Cursor = page.Next
	}
}
