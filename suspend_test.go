package tenon_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func job(opts ...tenon.Option) *tenon.Tool {
	return returns("render", "", tenon.Suspend("queued as job 7"), opts...)
}

func TestAnyNewsClosesNeitherAJobNorAnApproval(t *testing.T) {
	for name, opts := range map[string][]tenon.Option{"as plain messages": nil, "as running results": {tenon.Background()}} {
		t.Run(name, func(t *testing.T) {
			pay, runs := counter("pay", tenon.NeedsApproval())
			cfg := tenon.Config{Tools: []*tenon.Tool{job(opts...), pay}, Store: new(memoryStore)}
			r := start(t, cfg, tt.Reply(tt.Thinking("Hm."), tt.Call("render", ""), tt.Call("pay", "")),
				tt.Say("Not yet."), tt.Say("It is rendered."), tt.Say("And paid."), tt.Summary("All done."))
			res, err := r.send()
			is(t, err, tenon.ErrPending)
			render, payment := res.Pending[0], res.Pending[1]
			equal(t, []any{render.Suspended, render.Progress, payment.NeedsApproval}, []any{true, "queued as job 7", true})

			must(t, r.reload(cfg).Progress(t.Context(), render.ID, "half done"))
			equal(t, r.post("Any news?"), true)
			res, err = r.reload(cfg).resume()
			is(t, err, tenon.ErrPending)
			equal(t, []any{res.Text, len(res.Pending)}, []any{"Not yet.", 2})
			contains(t, string(r.request(1).Body), "still running: half done", "waits for a person's approval", "Any news?")
			equal(t, len(r.request(1).Running()), 2*len(opts))

			must(t, r.reload(cfg).Answer(t.Context(), render.ID, "film.mp4", nil))
			res, err = r.resume()
			is(t, err, tenon.ErrPending)
			contains(t, string(r.request(2).Body), "film.mp4")
			equal(t, res.Calls[0].Result.Text(), "film.mp4")

			must(t, r.Approve(t.Context(), payment.ID, tenon.Decision{}))
			res, err = r.reload(cfg).resume()
			must(t, err)
			equal(t, []any{res.Text, runs.Load(), len(r.request(3).Running())}, []any{"And paid.", int32(1), 0})
			must(t, r.Compact(t.Context(), ""))
			r.goesOn()
		})
	}
}

func TestTheModelGoesOnBesideABackgroundCall(t *testing.T) {
	look, _ := counter("look", tenon.ReadOnly())
	cfg := tenon.Config{Tools: []*tenon.Tool{job(tenon.Background()), look}, Store: new(memoryStore)}
	r := start(t, cfg, tt.Reply(tt.Call("render", ""), tt.Call("render", ""), tt.Call("look", "")),
		tt.Reply(tt.WaitCall(60)), tt.Reply(tt.WaitCall(60)), tt.Reply(tt.WaitCall(60)), tt.Reply(tt.WaitCall(60)), tt.Say("Both are done."))
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	equal(t, []int{len(res.Pending), len(r.request(1).Running())}, []int{2, 2})

	r.post("Still there?")
	_, err = r.resume()
	is(t, err, tenon.ErrPending)
	contains(t, string(r.request(2).Body), "The user has sent a message.")

	must(t, r.Answer(t.Context(), res.Pending[1].ID, nil, errors.New("out of disk")))
	_, err = r.resume()
	is(t, err, tenon.ErrPending)
	must(t, r.Answer(t.Context(), res.Pending[0].ID, "film.mp4", nil))
	res, err = r.reload(cfg).resume()
	must(t, err)
	equal(t, res.Text, "Both are done.")
	contains(t, string(r.request(-1).Body), "out of disk", "film.mp4", "No call is running.")
}

func TestAModelWithNoRunningResultsGetsMessages(t *testing.T) {
	r := start(t, tenon.Config{Model: "claude-haiku-4-5", Tools: []*tenon.Tool{job(tenon.Background())}}, tt.Reply(tt.Call("render", "")), tt.Say("Started."), tt.Say("Here."))
	res, err := r.send()
	is(t, err, tenon.ErrPending)
	equal(t, gjson.GetBytes(r.request(0).Body, "tools.#").Int(), 1)
	must(t, r.Answer(t.Context(), res.Pending[0].ID, tenon.Image(pngOf(2, 2)), nil))
	_, err = r.resume()
	must(t, err)
	contains(t, string(r.request(2).Body), "not the user's words", "image/png")
}

func TestAddLeavesAJobRunning(t *testing.T) {
	r := start(t, with(job()), tt.Reply(tt.Call("render", "")), tt.Say("Not yet."), tt.Say("Here."))
	_, _ = r.send()
	res, err := r.Send(t.Context(), "Any news?")
	is(t, err, tenon.ErrPending)
	must(t, r.Answer(t.Context(), res.Pending[0].ID, "film.mp4", nil))
	r.mustSend()
	contains(t, string(r.request(2).Body), "film.mp4")
}

func TestAHandlerIsWokenAndReportsProgress(t *testing.T) {
	reported := make(chan struct{})
	var keys []string
	poll := tenon.Func("poll", "Polls.", func(ctx context.Context, _ none) (string, error) {
		s := tenon.ScopeFrom(ctx)
		if keys = append(keys, s.Key); s.Woken == 0 {
			tenon.Progress(ctx, "submitting")
			<-reported
			return "", fmt.Errorf("later: %w", tenon.Suspend("job 7"))
		}
		return s.Call.Progress + " is done", nil
	})
	cfg := tenon.Config{Tools: []*tenon.Tool{poll}, Store: new(memoryStore)}
	r := start(t, cfg, tt.Reply(tt.Call("poll", "")), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Go."))
	var notes []string
	for e := range r.Stream(t.Context()) {
		if e.Kind == tenon.EventProgress {
			if notes = append(notes, e.Text); len(notes) == 1 {
				close(reported)
			}
		}
	}
	equal(t, notes, []string{"submitting", "job 7"})
	_, err := r.resume()
	is(t, err, tenon.ErrPending)

	r = r.reload(cfg)
	must(t, r.WakeCall(t.Context(), r.Result().Pending[0].ID))
	res, err := r.resume()
	must(t, err)
	equal(t, res.Calls[0].Result.Text(), "job 7 is done")
	equal(t, keys, []string{keys[0], keys[0]})
}

func TestACallbackCanComeBeforeItsHandlerHasReturned(t *testing.T) {
	fromAnywhere(t, func(t *testing.T, store tenon.Store, other func(rig) rig) {
		var r rig
		quick := tenon.Func("render", "Renders.", func(ctx context.Context, _ none) (string, error) {
			return "", errors.Join(other(r).Answer(ctx, tenon.ScopeFrom(ctx).Call.ID, "film.mp4", nil), tenon.Suspend(""))
		})
		r = start(t, tenon.Config{Tools: []*tenon.Tool{quick}, Store: store}, tt.Reply(tt.Call("render", "")), tt.Say("Done."))
		equal(t, r.mustSend().Calls[0].Result.Text(), "film.mp4")
	})
}

func TestAPostEndsAWaitBesideAServerCall(t *testing.T) {
	var r rig
	meanwhile := tt.Wait(func(context.Context) { r.post("Any news?") })
	waits := tt.Reply(meanwhile, tt.ServerCall("web_search", `{"query":"q"}`), tt.WaitCall(0))
	r = start(t, with(returns("build", "", nil, tenon.Background())), waits, tt.Reply(tt.ServerResult(), tt.Text("Found.")), tt.Say("None."))
	equal(t, r.mustSend().Text, "None.")
}

func TestASuspensionThatWasStoredAfterAllDoesNotUndoAWake(t *testing.T) {
	build := tenon.Func("build", "Builds.", func(ctx context.Context, _ none) (string, error) {
		if tenon.ScopeFrom(ctx).Woken == 0 {
			return "", tenon.Suspend("")
		}
		return "built", nil
	})
	store := new(flakyStore)
	store.onAppend = func(b tenon.Batch) error {
		if !bytes.Contains(b.Records[0], []byte(`"kind":"suspend"`)) {
			return nil
		}
		store.onAppend = nil
		store.down.Store(true)
		return errors.Join(store.memoryStore.Append(t.Context(), b), errDown)
	}
	cfg := tenon.Config{Store: store, Tools: []*tenon.Tool{build}}
	r := start(t, cfg, tt.Reply(tt.Call("build", "")), tt.Say("Done."))
	_, err := r.send()
	is(t, err, tenon.ErrUnsaved)
	store.down.Store(false)
	other := r.reload(cfg)
	must(t, other.WakeCall(t.Context(), other.Result().Pending[0].ID))
	_, err = r.resume()
	must(t, err)
}
