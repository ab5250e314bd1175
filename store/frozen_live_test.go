package store_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// The folders named live hold conversations with the kinds of record that need more than one:
// a desk that waits for its sub-agent's approval and for a job, that sub-agent, and a fork.

// desk returns the agent of those conversations.
func (w *world) desk(s tenon.Store, hooks tenon.Hooks) *tenon.Agent {
	clerk := w.agent(tenon.Config{Name: "clerk", Tools: []*tenon.Tool{w.pay(tenon.NeedsApproval())}, Store: s})
	render := tenon.Func("render", "Renders.", func(context.Context, struct{}) (string, error) {
		return "", tenon.Suspend("job 7")
	}, tenon.Background())
	tools := []*tenon.Tool{clerk.AsTool("clerk", "Pays bills."), render, w.pay(tenon.NeedsApproval())}
	return w.agent(tenon.Config{Name: "desk", System: "You run the desk.", Tools: tools, Store: s, Hooks: hooks})
}

// deskGoesOn settles what the desk waits for, and returns the prompt that it sends next.
func (w *world) deskGoesOn(s tenon.Store) []byte {
	t := w.t
	agent := w.desk(s, tenon.Hooks{})
	c, err := agent.Load(t.Context(), "desk")
	must(t, err)
	pending := c.Result().Pending
	if len(pending) != 2 || !pending[0].Suspended || !pending[1].NeedsApproval {
		t.Fatalf("it waits for %+v", pending)
	}
	must(t, errors.Join(c.Answer(t.Context(), pending[0].ID, "film.mp4", nil), c.Approve(t.Context(), pending[1].ID, asAgreed)))
	w.srv.Add(tt.Say("Paid."), sayDone)
	w.finish(c)
	w.expectPaid(rent)
	var p struct{ Model, Tools, System, Messages json.RawMessage }
	must(t, json.Unmarshal(w.lastRequest().Body, &p))

	fork, err := agent.Load(t.Context(), "fork")
	must(t, err)
	is(t, fork.Err(), tenon.ErrPending)
	return fmt.Appendf(nil, "{\"model\":%s,\n\"tools\":%s,\n\"system\":%s,\n\"messages\":%s}\n", p.Model, p.Tools, p.System, p.Messages)
}

// thaw returns a store with the conversations of a folder. A sub-agent's comes after its caller's.
func (w *world) thaw(folder string) tenon.Store {
	s := open(w.t, w.place)
	paths, _ := filepath.Glob(filepath.Join(folder, "*.jsonl"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(w.t, err)
		id := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		must(w.t, s.Append(w.t.Context(), tenon.Batch{ID: id, Records: bytes.Split(bytes.TrimSpace(data), []byte("\n")), State: tenon.StateWaiting}))
	}
	return s
}

func TestFrozenDesksGoOn(t *testing.T) {
	folders, _ := filepath.Glob("testdata/live*")
	if len(folders) == 0 {
		t.Fatal("there are no folders")
	}
	onBothStores(t, func(t *testing.T, b backend) {
		for _, folder := range folders {
			want, err := os.ReadFile(filepath.Join(folder, "prompt.json"))
			must(t, err)
			w := newWorld(t, b)
			if got := w.deskGoesOn(w.thaw(folder)); !bytes.Equal(got, want) {
				t.Errorf("%s: the next request has\n%s\nand had\n%s", folder, got, want)
			}
		}
	})
}

// TestFreezeLive writes such a folder. The model is scripted.
func TestFreezeLive(t *testing.T) {
	if *freeze == "" {
		t.Skip("it runs only with -freeze")
	}
	ctx, b, folder := t.Context(), backend{name: "sqlite"}, filepath.Join("testdata", *freeze)
	must(t, os.Mkdir(folder, 0o755))
	w := newWorld(t, b)
	s := open(t, w.place)
	pending := func(res *tenon.Result, err error) tenon.Call {
		t.Helper()
		is(t, err, tenon.ErrPending)
		return res.Pending[len(res.Pending)-1]
	}
	load := func(a *tenon.Agent) *tenon.Conversation {
		c, err := a.Load(ctx, "desk")
		must(t, err)
		return c
	}

	// It begins under an older program, whose tool then refuses the model's input. Then it is upgraded.
	old := tenon.Func("pay", "Pays.", func(context.Context, struct{}) (string, error) { return "", nil })
	older := w.agent(tenon.Config{Tools: []*tenon.Tool{old}, Store: s, AnswerSchema: []byte(`{"type":"string"}`)})
	_, err := older.Start(ctx, &tenon.StartOptions{ID: "desk", System: "This is flat 4."})
	must(t, err)
	c := load(w.desk(s, tenon.Hooks{}))
	w.srv.Add(tt.Reply(tt.Call("pay", nil)), tt.Say(`"I cannot."`))
	_, err = c.Send(ctx, "Pay.")
	must(t, errors.Join(err, c.Upgrade(ctx)))

	// Hooks ask about a reply and a call, whose input a person edits. Its outcome is unknown, after a post.
	c = load(w.desk(s, tenon.Hooks{
		BeforeRequest: func(context.Context, *tenon.HookRequest) error { return nil },
		AfterReply:    func(context.Context, *tenon.HookReply) error { return tenon.Escalate("it pays") },
		BeforeCall:    func(context.Context, *tenon.Call) error { return tenon.Escalate("it is large") },
	}))
	w.srv.Add(tt.Reply(tt.Text("Paying."), tt.Call("pay", rent)))
	must(t, c.Approve(ctx, pending(c.Send(ctx, "Try again.")).ID, asAgreed))
	held := pending(c.Resume(ctx))
	_, err = c.Fork(ctx, len(c.History()), &tenon.StartOptions{ID: "fork"})
	must(t, errors.Join(err, c.ApproveEdited(ctx, held.ID, []byte(`{"to":"agency","cents":1}`), asAgreed)))
	unsure := tenon.Func("pay", "Pays.", func(ctx context.Context, _ payment) (string, error) {
		_, err := c.Post(ctx, "Is it paid?")
		return "", errors.Join(err, tenon.ErrOutcomeUnknown)
	})
	c = load(w.agent(tenon.Config{Name: "desk", Tools: []*tenon.Tool{unsure}, Store: s}))

	// The reply to that post is cancelled.
	w.srv.Add(tt.Reply(tt.Text("Per"), tt.Wait(func(context.Context) { must(t, load(w.desk(s, tenon.Hooks{})).Stop(ctx, asAgreed)) })))
	_, err = c.Resume(ctx)
	is(t, err, tenon.ErrCanceled)

	// A job that the model waits for is woken once and answered. A summary follows.
	c = load(w.desk(s, tenon.Hooks{}))
	w.srv.Add(tt.Reply(tt.Call("render", nil)), tt.Reply(tt.WaitCall(60)), tt.Say("Rendered."), tt.Summary("A film was rendered."))
	job := pending(c.Send(ctx, "Render it."))
	must(t, errors.Join(c.Progress(ctx, job.ID, "half"), c.WakeCall(ctx, job.ID)))
	must(t, c.Answer(ctx, pending(c.Resume(ctx)).ID, "first.mp4", nil))
	_, err = c.Resume(ctx)
	must(t, errors.Join(err, c.Compact(ctx, "")))

	// Another job, and a sub-agent that waits.
	w.srv.Add(tt.Reply(tt.Call("render", nil), tt.Call("clerk", `{"task":"Pay the rent."}`)), tt.Reply(tt.Call("pay", rent)))
	pending(c.Send(ctx, "Render another, and pay."))

	ids := []string{"desk", "fork"}
	for _, r := range c.History() {
		if r.Kind == tenon.KindSuspend && r.Calls[0].Child != "" {
			ids = append(ids, r.Calls[0].Child)
		}
	}
	for _, id := range ids {
		records, err := s.Load(ctx, id, 0)
		must(t, errors.Join(err, os.WriteFile(filepath.Join(folder, id+".jsonl"), append(bytes.Join(records, []byte("\n")), '\n'), 0o644)))
	}
	next := newWorld(t, b)
	must(t, os.WriteFile(filepath.Join(folder, "prompt.json"), next.deskGoesOn(next.thaw(folder)), 0o644))
}
