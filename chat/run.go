package chat

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/handover"
	"github.com/tenon/tenon/internal/retry"
)

const (
	storeTime = 30 * time.Second // for a lease or a list
	saveTime  = 5 * time.Minute  // for a store to come back and take a side effect's result
	busyPoll  = 500 * time.Millisecond
)

// A run is the work of this process on one conversation, until that is at rest.
type run struct {
	runner *runner
	id     string
	wanted bool // there may be work that it has not seen; under the runner's mu
	live   live
}

// want tells the run of new input, and reports whether it is still there to take it.
func (r *run) want() bool {
	r.runner.mu.Lock()
	defer r.runner.mu.Unlock()
	r.wanted = true
	r.live.noteRecords()
	return r.runner.runs[r.id] == r
}

// goesOn reports whether the run is wanted. If not, it removes it from the runner.
func (r *run) goesOn() bool {
	rr := r.runner
	rr.mu.Lock()
	defer rr.mu.Unlock()
	wanted := r.wanted && rr.stopping.Err() == nil
	r.wanted = false
	if !wanted {
		delete(rr.runs, r.id)
	}
	return wanted
}

func (r *run) start() {
	go func() {
		defer r.runner.working.Done()
		var err error
		for r.goesOn() {
			err = r.attempt()
			if err != nil {
				r.runner.log.Error("chat: run failed", "conversation", r.id, "error", err)
			}
		}
		r.live.end(err)
	}()
}

// attempt runs the conversation, unless another process does. It returns an error only if
// the run has failed in a way that the journal does not show.
func (r *run) attempt() (err error) {
	defer func() {
		if p := recover(); p != nil { // no request is above it to do so
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	rr := r.runner
	ctx, cancel := context.WithTimeout(rr.alive, storeTime)
	claimed, err := rr.store.Claim(ctx, r.id, rr.holder, time.Now().Add(rr.takeover))
	cancel()
	if !claimed && rr.stopping.Err() != nil { // a claim that the shutdown cut short is no failure of the run
		return nil
	}
	if !claimed {
		return err
	}
	agent := rr.agent.Load()
	c, err := agent.Load(rr.alive, r.id)
	if err == nil {
		err = r.drive(c)
	}
	switch {
	case rr.stopping.Err() != nil:
		r.release(0)
		return nil
	case isLasting(err):
		r.release(len(c.History()))
		return err
	case is[*tenon.LimitError](err): // input from outside may have left it listed as running
		r.release(len(c.History()))
		if c.Result().State == tenon.StateRunning { // as when a fleet's limits are lower than the agent's
			return err
		}
		return nil
	case isRecorded(err) || errors.Is(err, tenon.ErrConflict):
		r.release(0)
		return nil
	}
	return err // most likely the store's, so the lease is left to lapse, as after a crash
}

// isLasting reports whether err has outlasted the run's own retries, or would.
func isLasting(err error) bool {
	return is[*tenon.APIError](err) || errors.Is(err, tenon.ErrHook) || errors.Is(err, tenon.ErrOtherAgent)
}

// isRecorded reports whether err only says where the journal stands.
func isRecorded(err error) bool {
	isStopped := errors.Is(err, tenon.ErrCanceled) || errors.Is(err, tenon.ErrDenied) || is[*tenon.ReplyError](err)
	return err == nil || errors.Is(err, tenon.ErrPending) || isStopped
}

func (r *run) release(tried int) {
	rr := r.runner
	ctx, cancel := context.WithTimeout(context.Background(), storeTime)
	defer cancel()
	if err := rr.store.Release(ctx, r.id, rr.holder, tried); err != nil {
		rr.log.Error("chat: releasing a lease", "conversation", r.id, "error", err)
	}
}

// drive resumes the conversation, and waits out what time will mend.
func (r *run) drive(c *tenon.Conversation) error {
	rr := r.runner
	for {
		err := r.resume(c)
		switch {
		case errors.Is(err, tenon.ErrHook): // it also matches the hook's own error, which can be any
			return err
		case errors.Is(err, tenon.ErrUnsaved):
			ctx, cancel := context.WithTimeout(rr.alive, saveTime)
			err = c.Save(ctx)
			cancel()
			if err != nil {
				return err
			}
		case errors.Is(err, tenon.ErrBusy): // a process that has died was in a side effect
			if !retry.Sleep(rr.stopping, busyPoll) {
				return err
			}
		case errors.Is(err, tenon.ErrHistory): // or else no later message could be answered
			return errors.Join(err, c.Rewind(rr.alive))
		default:
			return err
		}
	}
}

func (r *run) resume(c *tenon.Conversation) (err error) {
	rr := r.runner
	if rr.fleet != nil {
		_, err = rr.fleet.Resume(rr.stopping, r.id)
		_, _ = c.Refresh(rr.stopping) // if this fails, the conversation is only tried once more
		return err
	}
	r.live.setConversation(c)
	defer r.live.setConversation(nil)
	var event tenon.Event
	for event, err = range c.Stream(handover.With(rr.alive, r.id, rr.stopping)) {
		r.live.take("", event)
	}
	return err
}
