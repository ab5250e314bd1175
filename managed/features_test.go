package managed_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/tenontest"
)

func wantRefusal(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func TestNewRefusesWhatASessionCannotFollow(t *testing.T) {
	_, err := managed.New(tenon.Config{Fallbacks: []string{"claude-haiku-4-5"}, AutoUpgrade: true, Hooks: tenon.Hooks{
		AfterReply: func(context.Context, *tenon.HookReply) error { return nil },
		BeforeCall: func(context.Context, *tenon.Call) error { return nil },
	}})
	for _, setting := range []string{"Fallbacks", "AutoUpgrade", "Hooks.AfterReply", "Hooks.BeforeCall"} {
		wantRefusal(t, err, setting+" cannot be used on Managed Agents: a session")
	}
}

func TestUpgradeForkAndImportRecordNothing(t *testing.T) {
	s := newShop(t, tenontest.Say("One."), tenontest.Say("Two."))
	s.useStore()
	c := s.start()
	s.expect("One.", 0, 1)(c.Send(t.Context(), "First."))
	n, opts := len(c.History()), &tenon.StartOptions{ID: "copy"}

	s.cfg.System = "Be brief."
	for reason, c := range map[string]*tenon.Conversation{"on Managed Agents": s.load(c.ID()), "kept by a service": s.elsewhere(c.ID())} {
		wantRefusal(t, c.Upgrade(t.Context()), reason)
		_, err := c.Fork(t.Context(), n, opts)
		wantRefusal(t, err, reason)
	}
	_, err := s.agent().Import(t.Context(), json.RawMessage(`[{"role":"user","content":"Hi."}]`), opts)
	wantRefusal(t, err, "Import cannot be used on Managed Agents")

	_, err = s.agent().Load(t.Context(), opts.ID)
	wantError(t, err, tenon.ErrNotFound)
	if got := len(s.load(c.ID()).History()); got != n {
		t.Errorf("there are %d records, want %d", got, n)
	}
	s.expect("Two.", 0, 2)(c.Send(t.Context(), "Second."))
}

// Such a journal names its session only in its replies.
func TestJournalWithNoRemoteRecordIsNotUpgradedOrForked(t *testing.T) {
	s := newShop(t, tenontest.Say("One."))
	s.useStore()
	c := s.start()
	s.expect("One.", 0, 1)(c.Send(t.Context(), "First."))
	stored, err := s.cfg.Store.Load(t.Context(), c.ID(), 0)
	check(t, err)
	old := tenon.Batch{ID: "old", State: tenon.StateDone}
	for _, record := range stored {
		if !strings.Contains(string(record), `"kind":"remote"`) {
			old.Records = append(old.Records, record)
		}
	}
	check(t, s.cfg.Store.Append(t.Context(), old))

	c = s.elsewhere(old.ID)
	wantRefusal(t, c.Upgrade(t.Context()), "kept by a service")
	_, err = c.Fork(t.Context(), len(stored)-1, nil)
	wantRefusal(t, err, "kept by a service")
}

func TestChangedToolCanStillBeCalled(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."), order, tenontest.Reply(tenontest.Call("order", `{"item":"hat"}`)), tenontest.Say("Done."))
	s.useStore()
	c := s.start()
	s.expect("Hello.", 0, 1)(c.Send(t.Context(), "Hi."))
	s.cfg.Tools[0] = s.orderItem()
	res, err := s.load(c.ID()).Send(t.Context(), "Order.")
	s.expect("Done.", 1, 4)(res, err)
	if len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], "only a new conversation") {
		t.Errorf("the warnings are %q", res.Warnings)
	}
}

type item struct {
	Item string `json:"item"`
}

func (s *shop) orderItem(opts ...tenon.Option) *tenon.Tool {
	return tenon.Func("order", "Places an order.", func(_ context.Context, in item) (string, error) {
		s.orders.Add(1)
		return "ordered a " + in.Item, nil
	}, opts...)
}

func TestAnotherAgentDoesNotReachTheSession(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	s.useStore()
	s.cfg.Name = "sales"
	c := s.asked("Hi.")
	s.cfg.Name = "support"
	_, err := s.load(c.ID()).Resume(t.Context())
	wantError(t, err, tenon.ErrOtherAgent)
	s.expect("Hello.", 0, 1)(c.Resume(t.Context()))
}

func TestModelIsToldOfAnEditedApproval(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Call("order", `{"item":"hat"}`)), tenontest.Say("Done."))
	s.cfg.Tools[0] = s.orderItem(tenon.NeedsApproval())
	c := s.start()
	res, _ := c.Send(t.Context(), "Order.")
	check(t, c.ApproveEdited(t.Context(), res.Pending[0].ID, []byte(`{"item":"coat"}`), tenon.Decision{}))
	s.expect("Done.", 1, 2)(c.Resume(t.Context()))
	s.wantSent("approved this call with other input", "ordered a coat")
}

func TestWhatAHookRemovesNeverReachesTheService(t *testing.T) {
	s := newShop(t, order, tenontest.Say("Done."))
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if sends(r, "secret") || sends(r, "ordered") {
			t.Errorf("%s has what a hook removed", r.URL.Path)
		}
		return next(r)
	})
	s.cfg.Hooks.BeforeMessage = func(_ context.Context, m *tenon.HookMessage) error {
		m.Content = []tenon.Block{tenon.Text("A clean message.")}
		return nil
	}
	s.cfg.Hooks.AfterCall = func(_ context.Context, c *tenon.Call) error {
		c.Result.Content = []tenon.Block{tenon.Text("A clean result.")}
		return nil
	}
	s.expect("Done.", 1, 2)(s.agent().Run(t.Context(), "A secret."))
	s.wantSent("A clean message.", "A clean result.")
}

func TestHeldMessageReachesTheSessionOnceApproved(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	s.cfg.Hooks.BeforeMessage = func(context.Context, *tenon.HookMessage) error { return tenon.Escalate("risky") }
	c := s.start()
	for text, decide := range map[string]func(context.Context, string, tenon.Decision) error{"Bad.": c.Deny, "Good.": c.Approve} {
		res, err := c.Send(t.Context(), text)
		wantError(t, err, tenon.ErrPending)
		check(t, decide(t.Context(), res.Pending[0].ID, tenon.Decision{}))
		_, err = c.Resume(t.Context())
		check(t, err)
	}
	if len(s.Requests()) != 1 || s.lastRequest().Text() != "Good." {
		t.Errorf("the last of %d requests is %s", len(s.Requests()), s.lastRequest().Body)
	}
}

func TestHookBeforeEachRequest(t *testing.T) {
	s := newShop(t, order, order, tenontest.Fail(500, "Oops"), tenontest.Say("Done."))
	steps := []struct {
		note    string
		verdict error
	}{{"Note one.", nil}, {"Note two.", nil}, {"", tenon.Deny("enough")}, {"", tenon.Escalate("again?")}}
	s.cfg.Hooks.BeforeRequest = func(_ context.Context, req *tenon.HookRequest) error {
		step := steps[0]
		steps, req.Note = steps[1:], step.note
		return step.verdict
	}
	c := s.start()
	_, err := c.Send(t.Context(), "Order twice.")
	wantError(t, err, tenon.ErrDenied)
	res, err := c.Send(t.Context(), "Well?")
	if !errors.Is(err, tenon.ErrPending) || len(s.Requests()) != 2 {
		t.Fatalf("got %v after %d requests", err, len(s.Requests()))
	}
	check(t, c.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	_, err = c.Resume(t.Context())
	wantAPIError(t, err, "retries_exhausted", true, "Oops")
	s.expect("Done.", 2, 4)(c.Resume(t.Context()))
	s.wantSent("Order twice.", "Note one.", "Note two.", "Well?")
}
