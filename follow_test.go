package tenon_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// tell returns the events in words, and the last of them with its error.
func tell(events iter.Seq2[tenon.Event, error]) (words []string, last tenon.Event, err error) {
	for last, err = range events {
		word := string(last.Kind)
		if last.Call != nil {
			word += " " + last.Call.Name
		}
		words = append(words, strings.TrimSpace(word+" "+last.Text))
	}
	return words, last, err
}

func TestFollowSeesARunWhereverItIs(t *testing.T) {
	for name, store := range map[string]tenon.Store{"in another process": new(memoryStore), "in another goroutine": nil} {
		t.Run(name, func(t *testing.T) {
			seen := make(chan struct{})
			slow := tenon.Func("slow", "Waits.", func(context.Context, none) (string, error) { <-seen; return "ok", nil })
			cfg := tenon.Config{Tools: []*tenon.Tool{slow, returns("look", "ok", nil, tenon.ReadOnly())}, Store: store}
			r := start(t, cfg, tt.Say("Half").Drop(), tt.Reply(tt.Text("Hm."), tt.Call("look", ""), tt.Call("slow", "")), tt.Say("Done."))
			must(t, r.Add(t.Context(), "Go."))
			watcher := r
			if store != nil {
				watcher = r.reload(tenon.Config{Store: store})
			}
			ran := make(chan error)
			go func() { _, err := r.Resume(t.Context()); ran <- err }()

			// Leaving the loop stops nothing, and the next one goes on from its position.
			position := 0
			for e := range watcher.Follow(t.Context(), 0) {
				if position = e.Position; e.Kind == tenon.EventCall && e.Call.Name == "slow" {
					break
				}
			}
			close(seen)
			words, end, err := tell(watcher.Follow(t.Context(), position))
			must(t, errors.Join(err, <-ran))
			equal(t, words, []string{"result slow", "reply Done.", "end"})
			equal(t, end.Result.Usage, r.Result().Usage)
			equal(t, len(end.Result.Conversation.History()), end.Position)

			words, _, _ = tell(watcher.Follow(t.Context(), 0))
			equal(t, strings.Join(words, ", "), "message Go., reply Hm., call look, result look, call slow, result slow, reply Done., end")
		})
	}
}

func TestFollowEndsAsResumeDoes(t *testing.T) {
	pay, _ := counter("pay", tenon.NeedsApproval())
	cfg := tenon.Config{Tools: []*tenon.Tool{pay}, Store: new(memoryStore), Limits: tenon.Limits{Turns: 1}}
	r := start(t, cfg, tt.Reply(tt.Call("pay", "")))
	watcher := r.reload(cfg)
	_, _ = r.send()
	_, end, err := tell(watcher.Follow(t.Context(), 0))
	is(t, err, tenon.ErrPending)
	must(t, watcher.Deny(t.Context(), end.Result.Pending[0].ID, tenon.Decision{}))
	words, _, err := tell(r.Follow(t.Context(), end.Position))
	equal(t, words, []string{"call pay", "result pay", "end"})
	equal(t, as[*tenon.LimitError](t, err).Limit, "Turns")
}

// A flakyStore fails while it is down, and can hold an append up.
type flakyStore struct {
	memoryStore
	down     atomic.Bool
	onAppend func(tenon.Batch) error
}

var errDown = errors.New("the store is down")

func (s *flakyStore) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	if s.down.Load() {
		return nil, errDown
	}
	return s.memoryStore.Load(ctx, id, from)
}

func (s *flakyStore) Append(ctx context.Context, b tenon.Batch) error {
	if s.down.Load() {
		return errDown
	}
	if s.onAppend != nil {
		if err := s.onAppend(b); err != nil {
			return err
		}
	}
	return s.memoryStore.Append(ctx, b)
}

func TestFollowOutlastsAnOutageButNotADeletion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := new(flakyStore)
		agent, err := tenon.New(tenon.Config{Store: store})
		must(t, err)
		c, err := agent.Start(t.Context(), nil)
		must(t, errors.Join(err, c.Add(t.Context(), "Go.")))

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		store.down.Store(true)
		_, _, err = tell(c.Follow(ctx, 0))
		is(t, err, context.DeadlineExceeded)

		time.AfterFunc(time.Minute, func() { clear(store.records); store.down.Store(false) })
		_, _, err = tell(c.Follow(t.Context(), 0))
		is(t, err, tenon.ErrNotFound)
	})
}
