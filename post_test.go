package tenon_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// fromAnywhere runs a test with input from the Conversation that runs, with and without
// a store, and from another process. The test gets the one to use from other.
func fromAnywhere(t *testing.T, test func(t *testing.T, store tenon.Store, other func(rig) rig)) {
	same := func(r rig) rig { return r }
	t.Run("with no store", func(t *testing.T) { test(t, nil, same) })
	t.Run("on the same handle", func(t *testing.T) { test(t, new(memoryStore), same) })
	t.Run("in another process", func(t *testing.T) {
		store := new(memoryStore)
		test(t, store, func(r rig) rig { return r.reload(tenon.Config{Store: store}) })
	})
}

func (r rig) post(text string) (idle bool) {
	r.t.Helper()
	idle, err := r.Post(r.t.Context(), text)
	if err != nil {
		r.t.Error(err)
	}
	return idle
}

func (r rig) resume() (*tenon.Result, error) { return r.Resume(r.t.Context()) }

func TestAPostDuringAReplyFollowsIt(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var r rig
		meanwhile := tt.Wait(func(context.Context) { equal(t, other(r).post("And in French."), false) })
		r = start(t, tenon.Config{Store: store}, tt.Reply(tt.Text("Hello."), meanwhile), tt.Say("Bonjour."))
		equal(t, other(r).post("Greet me."), true)
		words, _, err := tell(r.Stream(t.Context()))
		must(t, err)
		words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "text") })
		equal(t, fmt.Sprint(words), "[message Greet me. reply Hello. message And in French. reply Bonjour. end]")
		equal(t, len(r.request(1).Messages), 3)
		equal(t, r.Result().Total.Turns, 2)
	})
}

func TestApprovingOneCallAsAnotherStarts(t *testing.T) {
	first, firstRuns := counter("first")
	second, secondRuns := counter("second", tenon.NeedsApproval())
	store := new(flakyStore)
	r := start(t, tenon.Config{Tools: []*tenon.Tool{first, second}, Store: store}, tt.Reply(tt.Call("first", ""), tt.Call("second", "")), tt.Say("Done."))
	store.onAppend = func(b tenon.Batch) error {
		if bytes.Contains(b.Records[0], []byte(`"kind":"start"`)) {
			store.onAppend = nil
			clerk := r.reload(tenon.Config{Store: store})
			must(t, clerk.Approve(t.Context(), clerk.Result().Pending[0].ID, tenon.Decision{}))
		}
		return nil
	}
	equal(t, r.mustSend().Text, "Done.")
	equal(t, []int32{firstRuns.Load(), secondRuns.Load()}, []int32{1, 1})
}

func TestEveryPostIsAnsweredWhoeverResumes(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		r := start(t, tenon.Config{Store: store}, tt.Say("Noted.").Forever())
		var posters sync.WaitGroup
		for i := range 4 {
			c := other(r)
			posters.Go(func() {
				for k := range 10 {
					if !c.post(fmt.Sprintf("<%d.%d>", i, k)) {
						continue
					}
					if _, err := c.resume(); err != nil && !errors.Is(err, tenon.ErrBusy) && !errors.Is(err, tenon.ErrConflict) {
						t.Error(err)
					}
				}
			})
		}
		posters.Wait()
		equal(t, other(r).Result().State, tenon.StateDone)
		var longest []byte
		for _, req := range r.srv.Requests() {
			if len(req.Body) > len(longest) {
				longest = req.Body
			}
		}
		equal(t, bytes.Count(longest, []byte(`"<`)), 40)
	})
}

func TestCancelDropsARequestAndKeepsItsText(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		r := start(t, tenon.Config{Store: store}, tt.Reply(tt.Text("Once upon"), tt.Wait(func(ctx context.Context) { <-ctx.Done() })))
		must(t, r.Add(t.Context(), "Tell a story."))
		var err error
		var shown string
		var kinds []tenon.EventKind
		for e, failed := range r.Stream(t.Context()) {
			err, kinds, shown = failed, append(kinds, e.Kind), shown+e.Text
			if e.Kind == tenon.EventText && shown == "Once upon" {
				must(t, other(r).Stop(t.Context(), tenon.Decision{By: "ann"}))
			}
		}
		is(t, err, tenon.ErrCanceled)
		lacks(t, fmt.Sprint(kinds), "discard")

		res, err := other(r).resume() // as a sweeper would
		is(t, err, tenon.ErrCanceled)
		equal(t, []any{res.State, res.Text, len(r.srv.Requests())}, []any{tenon.StateStopped, "Once upon", 1})
		r.goesOn()
		lacks(t, string(r.request(1).Body), "Once upon")
	})
}

func TestCancelLetsAWriteFinishAndWithdrawsTheRest(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var r rig
		var waiting string
		pay := tenon.Func("pay", "Pays.", func(ctx context.Context, _ none) (string, error) {
			waiting = other(r).Result().Pending[0].ID
			return "paid", errors.Join(other(r).Stop(ctx, tenon.Decision{}), ctx.Err())
		})
		ship, shipped := counter("ship", tenon.NeedsApproval())
		r = start(t, tenon.Config{Tools: []*tenon.Tool{pay, ship}, Store: store}, tt.Reply(tt.Call("pay", ""), tt.Call("ship", "")))
		_, err := r.send()
		is(t, err, tenon.ErrCanceled)
		is(t, other(r).Approve(t.Context(), waiting, tenon.Decision{}), tenon.ErrConflict)

		r.srv.Add(tt.Say("It was paid."))
		equal(t, r.post("What happened?"), true)
		_, err = r.resume()
		must(t, err)
		equal(t, r.request(1).Results()[0].Text, "paid")
		contains(t, r.request(1).Results()[1].Text, "not run: the run was cancelled")
		equal(t, shipped.Load(), 0)
		must(t, r.Stop(t.Context(), tenon.Decision{})) // there is nothing to stop
		must(t, r.Err())
	})
}

func TestCancelStopsAReadAndKeepsAnEarlierPost(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var r rig
		look := tenon.Func("look", "Looks.", func(ctx context.Context, _ none) (string, error) {
			other(r).post("Also this.")
			if err := other(r).Stop(context.WithoutCancel(ctx), tenon.Decision{}); err != nil {
				t.Error(err)
			}
			<-ctx.Done()
			return "", ctx.Err()
		}, tenon.ReadOnly())
		r = start(t, tenon.Config{Tools: []*tenon.Tool{look}, Store: store}, tt.Reply(tt.Call("look", "")))
		_, err := r.send()
		is(t, err, tenon.ErrCanceled)
		r.goesOn()
		contains(t, string(r.request(1).Body), "Also this.")
	})
}

func TestARequestThatBrokeOffIsNotTriedAgainAfterACancel(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var r rig
		cancel := tt.Wait(func(context.Context) { equal(t, other(r).Stop(t.Context(), tenon.Decision{}), nil) })
		r = start(t, tenon.Config{Store: store}, tt.Reply(tt.Text("Well."), cancel).Error("overloaded_error"))
		_, err := r.send()
		is(t, err, tenon.ErrCanceled)
		equal(t, len(r.srv.Requests()), 1)
	})
}

func TestPostOnceIgnoresARepeat(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		r := start(t, tenon.Config{Store: store}, tt.Say("Hello."))
		postOnce := func(text string) (idle bool) {
			idle, err := other(r).PostOnce(t.Context(), "m1", text)
			must(t, err)
			return idle
		}
		equal(t, postOnce("Greet me."), true)
		equal(t, postOnce("Greet me."), false)
		_, err := r.resume()
		must(t, err)
		equal(t, postOnce("Other words."), false)

		records := other(r).HistoryFrom(1)
		equal(t, len(records), 3)
		equal(t, records[0].PostID, "m1")
		equal(t, records[1].Posted, true)
		equal(t, len(r.HistoryFrom(100)), 0)
	})
}

func TestABadPostIsErrInvalid(t *testing.T) {
	r := start(t, tenon.Config{})
	for id, text := range map[string]string{"m": " ", "line\nbreak": "Hello.", strings.Repeat("m", 201): "Hello."} {
		_, err := r.PostOnce(t.Context(), id, text)
		is(t, err, tenon.ErrInvalid)
	}
	equal(t, len(r.HistoryFrom(1)), 0)
}
