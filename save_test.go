package tenon_test

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestSaveWaitsOutAnOutage(t *testing.T) {
	store := new(flakyStore)
	breaks := func(name string, opts ...tenon.Option) *tenon.Tool {
		return tenon.Func(name, "Runs.", func(context.Context, none) (string, error) { store.down.Store(true); return "paid", nil }, opts...)
	}
	cfg := tenon.Config{Tools: []*tenon.Tool{breaks("pay"), breaks("look", tenon.ReadOnly())}, Store: store}
	r := start(t, cfg, tt.Reply(tt.Call("pay", "")), tt.Say("Done."), tt.Reply(tt.Call("look", "")))
	must(t, r.Save(t.Context()))
	_, err := r.send()
	is(t, err, tenon.ErrUnsaved)
	is(t, err, errDown)
	is(t, r.Add(t.Context(), "Well?"), tenon.ErrUnsaved)

	brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	err = r.Save(brief)
	is(t, err, tenon.ErrUnsaved)
	is(t, err, errDown)

	time.AfterFunc(time.Millisecond, func() { store.down.Store(false) })
	must(t, r.Save(t.Context()))
	r = r.reload(cfg)
	_, err = r.Resume(t.Context())
	must(t, err)
	equal(t, r.request(1).Results()[0].Text, "paid")

	// A read can run again, so its result is not worth waiting for.
	must(t, r.Add(t.Context(), "Look."))
	_, err = r.Step(t.Context())
	must(t, err)
	_, err = r.Step(t.Context())
	is(t, err, errDown)
	equal(t, errors.Is(err, tenon.ErrUnsaved), false)
}

// The append itself reads the conversation, so a reader that waited for it would hang.
func TestReadersNeitherWaitForAnAppendNorSeeIt(t *testing.T) {
	store := new(flakyStore)
	pay, _ := counter("pay", tenon.NeedsApproval())
	r := start(t, tenon.Config{Tools: []*tenon.Tool{pay}, Store: store}, tt.Reply(tt.Call("pay", "")).Times(2))
	appends := 0
	store.onAppend = func(b tenon.Batch) error {
		appends++
		equal(t, len(r.Metadata()), 0)
		equal(t, len(r.History()), b.At)
		equal(t, len(r.Result().Pending), 0)
		must(t, r.Err())
		if appends == 2 && bytes.Contains(b.Records[0], []byte(`"reply"`)) {
			return errDown
		}
		return nil
	}
	_, err := r.send()
	is(t, err, errDown)
	res, err := r.Resume(t.Context())
	is(t, err, tenon.ErrPending)
	equal(t, len(res.Pending), 1)
	equal(t, appends, 3)
}

func TestAConversationWithNoMessageIsNotListedAsDone(t *testing.T) {
	var states []tenon.State
	store := &flakyStore{onAppend: func(b tenon.Batch) error { states = append(states, b.State); return nil }}
	r := start(t, tenon.Config{Store: store}, tt.Say("Hello."))
	equal(t, r.Result().Empty, true)
	must(t, errors.Join(r.Add(t.Context(), "Oops."), r.Rewind(t.Context())))
	equal(t, r.mustSend().Empty, false)
	equal(t, states, []tenon.State{tenon.StateStopped, tenon.StateRunning, tenon.StateStopped, tenon.StateRunning, tenon.StateDone})
}
