// Package scenario has the cases that must come out the same wherever an agent's
// loop runs. The model is scripted by what it is sent, so it can serve a loop that
// repeats a request or moves between workers.
//
// The table has two parts. [Run] has the scenarios of one exchange, and [RunStories]
// those in which a conversation lives on through deployments and input from elsewhere.
package scenario

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// A Conversation is what a scenario needs of a loop. Its methods mean what those
// of [tenon.Conversation] do: Send and Resume wait until there is nothing more to
// do, and the end of their context cancels the run.
type Conversation interface {
	Send(ctx context.Context, text string, attachments ...tenon.Block) (*tenon.Result, error)
	Resume(ctx context.Context) (*tenon.Result, error)
	Approve(ctx context.Context, callID string, d tenon.Decision) error
	Deny(ctx context.Context, callID string, d tenon.Decision) error
}

// Run runs each scenario of one exchange on a conversation from start. The configuration
// has the tools, which must run in this process, and a client for the scripted model.
func Run(t *testing.T, start func(*testing.T, tenon.Config) (Conversation, error)) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w := &world{t: t, met: make(chan struct{})}
			w.first, w.cancel = context.WithCancel(t.Context())
			defer w.cancel()
			srv := tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
				if r.Turn() == 0 {
					return tenontest.Reply(s.calls...)
				}
				return tenontest.Say(report(r.Results()))
			}).Forever())
			var err error
			if w.Conversation, err = start(t, tenon.Config{Client: srv.Client(), Tools: w.tools()}); err != nil {
				t.Fatal(err)
			}
			res, err := w.Send(w.first, "Go.")
			if s.then != nil {
				s.then(w, res, err)
				res, err = w.Resume(t.Context())
			}
			if err != nil || res.State != tenon.StateDone {
				t.Fatalf("the run is %s: %v", res.State, err)
			}
			told := strings.Split(res.Text, "\n")
			if !slices.EqualFunc(told, s.told, strings.HasPrefix) {
				t.Errorf("the model was told %q, want %q", told, s.told)
			}
			if len(res.Calls) != len(s.calls) || res.Usage.Turns != 2 || res.Usage.Dollars <= 0 {
				t.Errorf("the result has %d calls and the usage %+v", len(res.Calls), res.Usage)
			}
			w.expectPaid(s.paid...)
		})
	}
}

// report is the model's answer: each result that it got, one a line.
func report(results []tenontest.Result) string {
	var lines []string
	for _, r := range results {
		status := "ok"
		if r.IsError {
			status = "failed"
		}
		lines = append(lines, r.Name+" "+status+": "+strings.ReplaceAll(r.Text, "\n", " "))
	}
	return strings.Join(lines, "\n")
}

// A world is what the tools of one scenario act on.
type world struct {
	Conversation
	t      *testing.T
	first  context.Context // of the first Send
	cancel context.CancelFunc
	met    chan struct{}
	ledger
}

// A ledger has the side effects of one scenario.
type ledger struct {
	mu   sync.Mutex
	paid []int64
}

type payment struct {
	Cents int64 `json:"cents" jsonschema:"minimum=1"`
}

func (w *world) tools() []*tenon.Tool {
	return []*tenon.Tool{
		tenon.Func("meet", "Returns once another call to it is running.", func(ctx context.Context, _ struct{}) (string, error) {
			select {
			case w.met <- struct{}{}:
			case <-w.met:
			case <-ctx.Done():
				return "", ctx.Err()
			}
			return "met", nil
		}, tenon.ReadOnly()),
		tenon.Func("crash", "Panics.", func(context.Context, struct{}) (string, error) { panic("a secret") }),
		w.payTool(),
		tenon.Func("pay_slowly", "Makes a payment, during which the run is cancelled.", func(ctx context.Context, p payment) (string, error) {
			_, err := w.pay(ctx, p)
			w.cancel()
			<-ctx.Done()
			return "", errors.Join(err, ctx.Err())
		}),
	}
}

func (l *ledger) pay(_ context.Context, p payment) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.paid = append(l.paid, p.Cents)
	return "paid", nil
}

// payTool needs approval for more than a dollar.
func (l *ledger) payTool() *tenon.Tool {
	return tenon.Func("pay", "Makes a payment.", l.pay, tenon.NeedsApprovalIf(func(p payment) bool { return p.Cents > 100 }))
}

func (l *ledger) payments() []int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.paid)
}

func (w *world) expectPaid(want ...int64) {
	w.t.Helper()
	if paid := w.payments(); !slices.Equal(paid, want) {
		w.t.Errorf("the payments are %v, want %v", paid, want)
	}
}

// decide checks that one call waits and that nothing has run, and then decides it.
func (w *world) decide(res *tenon.Result, err error, record func(context.Context, string, tenon.Decision) error) {
	w.t.Helper()
	if !errors.Is(err, tenon.ErrPending) || res.State != tenon.StateWaiting || len(res.Pending) != 1 || !res.Pending[0].NeedsApproval {
		w.t.Fatalf("got %+v, %v; want one call that needs approval", res, err)
	}
	w.expectPaid()
	if err := record(w.t.Context(), res.Pending[0].ID, tenon.Decision{By: "reviewer", Reason: "over budget"}); err != nil {
		w.t.Fatal(err)
	}
}
