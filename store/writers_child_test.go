package store_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
)

// This file has the two processes of writers_crash_test.go. Neither remembers anything: each
// finds in the journal what to do next, so it can be killed at any moment.

const (
	newPrompt = "You run the desk, and are brief."
	newModel  = "claude-opus-4-7" // which has no wait tool
	farewell  = "Goodbye."
)

// A writer is one life of the runner or of the operator.
type writer struct {
	*child
	leave *bufio.Scanner // has a line for each step that it may take
}

// share works on the conversation until it is over.
func (c *child) share(ctx context.Context) (err error) {
	c.ledger, err = os.OpenFile(c.Ledger, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	s, err := storeurl.Open(ctx, c.Place)
	if err != nil {
		return err
	}
	defer s.Close()
	w := writer{c, bufio.NewScanner(os.Stdin)}
	agent, err := w.desk(hooked{s, w.commit})
	if err != nil {
		return err
	}
	conv, err := agent.Load(ctx, c.ID)
	for isPassing(err) && conv.Result().Text != farewell {
		time.Sleep(5 * time.Millisecond)
		if c.Role == "runner" {
			_, err = conv.Resume(ctx)
		} else {
			err = w.operate(ctx, conv)
		}
	}
	if isPassing(err) {
		return nil
	}
	return err
}

// isPassing reports whether err is nil, or only means that the other writer is at work or has to be.
func isPassing(err error) bool {
	matches := func(target error) bool { return errors.Is(err, target) }
	return slices.ContainsFunc([]error{nil, tenon.ErrPending, tenon.ErrBusy, tenon.ErrConflict, tenon.ErrCanceled}, matches)
}

// ask names the next step, and waits for leave to take it, or for the kill.
func (w writer) ask(step ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Println(step...)
	if !w.leave.Scan() {
		os.Exit(1) // the test is over
	}
}

// write adds a line to the ledger.
func (w writer) write(words ...any) error {
	_, err := fmt.Fprintln(w.ledger, words...)
	return err
}

// subject finds what tells one commit from another: kinds, and the ids and messages of the script.
var subject = regexp.MustCompile(`"kind":"\w+"|call_\w+|mark_\w+`)

func (w writer) commit(b tenon.Batch, commit func() error) error {
	what := slices.Compact(subject.FindAllString(string(b.Records[0]), 2))
	w.ask("before", b.ID == w.ID, what)
	defer w.ask("after", b.ID == w.ID, what)
	if err := commit(); err != nil {
		return err
	}
	return w.write("stored", b.ID, b.At, crc32.ChecksumIEEE(b.Records[0]))
}

// desk returns the agent at the top. Some lives of the runner are of an older release.
func (w writer) desk(s tenon.Store) (*tenon.Agent, error) {
	client := anthropic.NewClient(option.WithBaseURL(w.URL), option.WithAPIKey("test"))
	tool := func(name string, opts ...tenon.Option) *tenon.Tool {
		return tenon.Func(name, "Runs an errand.", w.handle, append(opts, tenon.Timeout(300*time.Millisecond))...)
	}
	clerk, err := tenon.New(tenon.Config{Client: &client, Tools: []*tenon.Tool{tool("pay"), tool("refund", tenon.NeedsApproval()), tool("job")}})
	if err != nil {
		return nil, err
	}
	manager, err := tenon.New(tenon.Config{Client: &client, Tools: []*tenon.Tool{clerk.AsTool("clerk", "Works.")}})
	if err != nil {
		return nil, err
	}
	cfg := tenon.Config{
		Client: &client, Store: s, Name: "desk", System: "You run the desk.",
		Tools: []*tenon.Tool{tool("build", tenon.Background()), tool("pay"), manager.AsTool("manager", "Delegates.")},
	}
	if w.Role == "operator" || w.Life%2 == 1 {
		cfg.System, cfg.Model, cfg.Tools = newPrompt, newModel, append(cfg.Tools, tool("look", tenon.ReadOnly()))
	}
	return tenon.New(cfg)
}

func (w writer) handle(ctx context.Context, in errand) (string, error) {
	s := tenon.ScopeFrom(ctx)
	if err := w.write("effect", s.Call.ID, s.Woken, in.Ref); err != nil {
		return "", err
	}
	if s.Call.Name == "job" || s.Call.Name == "build" {
		return "", tenon.Suspend(fmt.Sprint("round ", s.Woken))
	}
	return "done", nil
}

// operate gives the next piece of input that is due, and sometimes resumes the conversation itself.
func (w writer) operate(ctx context.Context, conv *tenon.Conversation) error {
	if _, err := conv.Refresh(ctx); err != nil {
		return err
	}
	err := w.giveInput(ctx, conv)
	if err == nil && rand.IntN(8) == 0 {
		_, err = conv.Resume(ctx)
	}
	return err
}

func (w writer) giveInput(ctx context.Context, conv *tenon.Conversation) error {
	res, past := conv.Result(), map[string]bool{}
	for _, r := range conv.History() {
		past[string(r.Kind)] = true
		if r.Kind == tenon.KindPost {
			past[r.Content[0].Text()] = true
		}
		for _, call := range r.Calls {
			past[call.ID] = true
		}
	}
	accepted := func(mark string, err error) error {
		if err != nil {
			return err
		}
		return w.write("accepted", mark)
	}
	post := func(mark string) error {
		_, err := conv.Post(ctx, mark)
		return accepted(mark, err)
	}
	switch {
	case !past["mark_begin"]:
		return post("mark_begin")
	case !past["mark_news"] && past["call_manager1"]:
		return post("mark_news")
	case past["cancel"] && !past["mark_end"]:
		return post("mark_end")
	case past["call_manager2"] && !past["cancel"]: // while it waits for an approval, or sooner
		if len(res.Pending) == 0 && rand.IntN(10) > 0 {
			return nil
		}
		return conv.Stop(ctx, asAgreed)
	case res.State == tenon.StateDone && !past["upgrade"]:
		return conv.Upgrade(ctx)
	case past["upgrade"] && !past["mark_again"]:
		return post("mark_again")
	case len(res.Pending) == 0:
		return nil
	}
	call := res.Pending[rand.IntN(len(res.Pending))]
	switch {
	case call.Name == "refund":
		return conv.ApproveEdited(ctx, call.ID, []byte(`{"ref":"edited"}`), asAgreed)
	case call.NeedsApproval: // after an unknown outcome
		return conv.Approve(ctx, call.ID, asAgreed)
	case call.Name == "build" && call.Progress == "round 0":
		return conv.WakeCall(ctx, call.ID)
	}
	mark := "mark_" + call.Name
	return accepted(mark, conv.Answer(ctx, call.ID, mark, nil))
}
