package store_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	seam "github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/models"
	tt "github.com/tenon/tenon/tenontest"
)

// Each folder under testdata holds one conversation, as some release wrote it, and
// every later release must carry it on. A folder that was released never changes.
var freeze = flag.String("freeze", "", "write a new `folder` of fixtures under testdata")

// allKinds are those that every folder has. Later ones are checked in internal/journal.
var allKinds = []tenon.Kind{
	tenon.KindOpening, tenon.KindUser, tenon.KindReply, tenon.KindGate, tenon.KindApproval,
	tenon.KindStart, tenon.KindResult, tenon.KindRewind, tenon.KindStrip, tenon.KindTools,
}

func TestFrozenConversationsGoOn(t *testing.T) {
	folders, err := filepath.Glob("testdata/format*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("found %q, %v", folders, err)
	}
	onBothStores(t, func(t *testing.T, b backend) {
		for _, folder := range folders {
			read := func(name string) []byte {
				data, err := os.ReadFile(filepath.Join(folder, name))
				must(t, err)
				return data
			}
			check := func(w *world) {
				if got, want := w.goOn(), read("prompt.json"); !bytes.Equal(got, want) {
					t.Errorf("%s: the next request has\n%s\nand had\n%s", folder, got, want)
				}
			}
			w := newWorld(t, b)
			records := bytes.Split(bytes.TrimSpace(read("journal.jsonl")), []byte("\n"))
			must(t, open(t, w.place).Append(t.Context(), tenon.Batch{ID: "run", Records: records, State: tenon.StateWaiting}))
			check(w)
			if b.name == "sqlite" {
				w = newWorld(t, b)
				must(t, os.WriteFile(w.place, read("runs.db"), 0o600))
				check(w)
			}
		}
	})
}

// goOn approves the call at which a frozen conversation waits, and returns the
// prompt that is sent next.
func (w *world) goOn() []byte {
	t := w.t
	w.expectState(tenon.StateWaiting)
	c := w.load(with(w.pay(tenon.NeedsApproval())))
	for _, kind := range allKinds {
		if !slices.ContainsFunc(c.History(), func(r tenon.Record) bool { return r.Kind == kind }) {
			t.Errorf("there is no %s record", kind)
		}
	}
	if !slices.ContainsFunc(c.History(), func(r tenon.Record) bool { return r.Decision == asAgreed && !r.Time.IsZero() }) {
		t.Error("the earlier approval is lost")
	}
	res := c.Result()
	if c.Metadata()["tenant"] != "flat 4" || res.Total.Dollars == 0 || len(res.Pending) != 1 {
		t.Fatalf("it has the metadata %v, and stands at %+v", c.Metadata(), res)
	}
	must(t, c.Approve(t.Context(), res.Pending[0].ID, asAgreed))
	w.srv.Add(sayDone)
	w.finish(c)
	w.expectPaid(rent)
	var p struct{ Model, Tools, System, Messages json.RawMessage }
	must(t, json.Unmarshal(w.lastRequest().Body, &p))
	return fmt.Appendf(nil, "{\"model\":%s,\n\"tools\":%s,\n\"system\":%s,\n\"messages\":%s}\n", p.Model, p.Tools, p.System, p.Messages)
}

// A remoteModel is a scripted service that keeps its own history.
type remoteModel struct{}

func (remoteModel) Endpoint() models.Endpoint { return models.Endpoint{Cloud: models.Hosted} }

func (remoteModel) Reply(_ context.Context, req *seam.Request) (seam.Reply, *seam.Error) {
	if err := req.Listener.Remember([]byte(`[{"type":"managed_session","name":"sesn_1"}]`)); err != nil {
		return seam.Reply{}, &seam.Error{Err: err}
	}
	req.Listener.Block(journal.Arrival{Block: content.Text("I see no scan.")})
	return seam.Reply{Stop: "end_turn", Warnings: []string{"the scan could not be read"}}, nil
}

// TestFreeze writes the fixtures. The model is scripted.
func TestFreeze(t *testing.T) {
	if *freeze == "" {
		t.Skip("it runs only with -freeze")
	}
	ctx, b, folder := t.Context(), backend{name: "sqlite"}, filepath.Join("testdata", *freeze)
	must(t, os.MkdirAll("testdata", 0o755))
	must(t, os.Mkdir(folder, 0o755))
	w := newWorld(t, b)
	s := open(t, w.place)
	clerk := w.agent(tenon.Config{Store: open(t, newWorld(t, b).place), Model: "clerk"})
	look := tenon.Func("look", "Reads the lease.", func(context.Context, struct{}) (tenon.Output, error) {
		return tenon.Output{Content: []tenon.Block{tenon.Text("Rent is due.\x00 <€>")}, Data: map[string]int64{"lease": rent.Cents}}, nil
	}, tenon.ReadOnly(), tenon.Strict())
	// It has an agent write the letter, and then outlasts its run.
	notifying, cancel := context.WithCancel(ctx)
	defer cancel()
	wake, late := make(chan struct{}), make(chan struct{})
	notify := tenon.Raw(tenon.Definition{Name: "notify", InputSchema: []byte(`{"properties":{"to[]":{"type":"string"}}}`)},
		func(ctx context.Context, _ json.RawMessage) (string, error) {
			_, err := clerk.Run(ctx, "Write to the landlord.")
			cancel()
			<-wake
			return "posted", err
		}, tenon.Imported(), tenon.NeedsApprovalIf(func(map[string]string) bool { return false }))
	file := tenon.Declare[struct{}]("file", "Files a receipt.", tenon.Idempotent(), tenon.EndsRun())
	tally := tenon.Func("tally", "Adds up the year.", func(context.Context, struct{}) (int, error) { return 12, nil }, tenon.Programmatic())
	cfg := tenon.Config{System: "You keep the books.", Tools: []*tenon.Tool{look, w.pay(), notify, file, tally}}
	cfg.Params.Betas = []string{"context-management-2025-06-27"}
	cfg.Store = hooked{s, func(b tenon.Batch, commit func() error) error {
		if bytes.Contains(b.Records[0], []byte(`"late":true`)) {
			defer close(late)
		}
		return commit()
	}}
	c, err := w.agent(cfg).Start(ctx, &tenon.StartOptions{ID: "run", Metadata: map[string]string{"tenant": "flat 4"}, Tools: []string{"look", "pay", "file", "tally"}})
	must(t, err)
	pending := func(res *tenon.Result, err error) string {
		is(t, err, tenon.ErrPending)
		return res.Pending[0].ID
	}
	// The server takes a long signature for the real API's, whatever its own become.
	thinking := tt.RawBlock(`{"type":"thinking","thinking":"It is due.","signature":"` + strings.Repeat("c2ln", 30) + `"}`)

	// A dropped reply, a read and a refused call. Then the tool gains an approval.
	w.srv.Add(tt.Reply(tt.Text("Let me")).Drop(),
		tt.Reply(thinking, thinking, tt.Text("Let me look."), tt.Call("look", nil), tt.Call("pay", `{"to":1}`), tt.Call("pay", deposit)))
	must(t, c.Add(ctx, "Pay the deposit."))
	_, err = c.Step(ctx)
	must(t, err)
	cfg.Tools[1] = w.pay(tenon.NeedsApproval())
	c = w.load(cfg)
	must(t, c.Approve(ctx, pending(c.Resume(ctx)), asAgreed))

	// Refused thinking, and a declared call that ends the run.
	w.srv.Add(tt.Fail(400, "messages.1.content.1: Invalid `signature` in `thinking` block"), tt.Reply(tt.Call("file", nil)))
	must(t, c.Answer(ctx, pending(c.Resume(ctx)), "filed", nil))

	// Changed tools, a model with no price, an unknown outcome, a late result, a refusal and a rewind.
	must(t, errors.Join(c.AddTools(ctx, "notify"), c.RemoveTools(ctx, "file")))
	w.srv.AllowModels("clerk")
	w.srv.Add(tt.Reply(tt.RawBlock(`{"type":"tool_use","id":"toolu_set","name":"look","input":{},"toolset_name":"books"}`)).
		Set("container", `{"id":"container_1","expires_at":"2026-01-01T00:00:00Z"}`),
		tt.Reply(tt.Call("notify", nil)), tt.Say("Dear landlord."), tt.Say("No.").Stop("refusal"))
	_, err = c.Send(notifying, "Tell the landlord.")
	is(t, err, context.Canceled)
	close(wake)
	<-late
	_, err = c.Resume(ctx)
	contains(t, fmt.Sprint(err), "refused")
	must(t, c.Rewind(ctx))

	// A typed answer with a correction.
	w.srv.Add(tt.Say("Yes."), tt.Say(`{"to":"agency","cents":100}`))
	_, _, err = tenon.Ask[payment](ctx, c, "What was paid?")
	must(t, err)

	// A service that names the conversation and warns, and a summary of everything so far.
	remote, err := seam.NewAgent(cfg, remoteModel{})
	must(t, err)
	c, err = remote.(*tenon.Agent).Load(ctx, "run")
	must(t, err)
	_, err = c.Send(ctx, "Read the scan.")
	must(t, err)
	cfg.Params.Resumption.OfEnabled = new(anthropic.BetaResumptionEnabledParam)
	c = w.load(cfg)
	w.srv.Add(tt.Summary("The deposit is paid."))
	must(t, c.Compact(ctx, ""))

	// A reply that is continued, and a call from code.
	w.srv.Add(tt.Reply(tt.Text("Checking."), tt.ServerCall("code_execution", nil)).Stop("pause_turn").Resumable(),
		tt.Reply(tt.CodeCall("tally", nil)), tt.Reply(tt.ServerResult(), tt.Text("It is due.")))
	_, err = c.Send(ctx, "Check the lease.")
	must(t, err)

	// A denial, and the call that is left waiting.
	w.srv.Add(tt.Reply(tt.Call("pay", deposit)), tt.Reply(thinking, tt.Call("pay", rent)))
	must(t, c.Deny(ctx, pending(c.Send(ctx, "Pay the rent.")), tenon.Decision{By: "treasurer", Reason: "that is the deposit"}))
	pending(c.Resume(ctx))

	records, err := s.Load(ctx, "run", 0)
	must(t, err)
	must(t, s.Close())
	database, err := os.ReadFile(w.place)
	must(t, err)
	next := newWorld(t, b)
	must(t, errors.Join(
		os.WriteFile(next.place, database, 0o600),
		os.WriteFile(filepath.Join(folder, "runs.db"), database, 0o644),
		os.WriteFile(filepath.Join(folder, "journal.jsonl"), append(bytes.Join(records, []byte("\n")), '\n'), 0o644),
		os.WriteFile(filepath.Join(folder, "prompt.json"), next.goOn(), 0o644),
	))
}
