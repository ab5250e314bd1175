package tenon_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestWhatAHookRemovesIsNeverStored(t *testing.T) {
	redact := func(s string) string { return strings.ReplaceAll(s, "4242", "****") }
	redactBlocks := func(blocks []tenon.Block) {
		for i, b := range blocks {
			blocks[i] = tenon.Text(redact(b.Text()))
		}
	}
	store := new(memoryStore)
	cfg := tenon.Config{Store: store, Tools: []*tenon.Tool{echoOf[City](tenon.ReadOnly()), returns("fail", "", errors.New("card 4242")), tenon.Declare[none]("ask", "Asks.")}}
	cfg.Hooks = tenon.Hooks{
		BeforeMessage: func(_ context.Context, m *tenon.HookMessage) error { redactBlocks(m.Content); return nil },
		AfterReply:    func(_ context.Context, reply *tenon.HookReply) error { reply.Text = redact(reply.Text); return nil },
		BeforeCall:    func(_ context.Context, c *tenon.Call) error { c.Input = []byte(redact(string(c.Input))); return nil },
		AfterCall:     func(_ context.Context, c *tenon.Call) error { redactBlocks(c.Result.Content); return nil },
	}
	r := start(t, cfg, tt.Say("It is 4242").Stop("refusal").Drop(),
		tt.Reply(tt.Thinking("So 4242."), tt.Call("echo", `{"city":"4242"}`), tt.Call("fail", ""), tt.Call("ask", "")),
		tt.Reply(tt.Thinking("Say 4242."), tt.Text("It is 42"), tt.Text("42.")))
	res, err := r.Send(t.Context(), "My card is 4242.")
	is(t, err, tenon.ErrPending)
	equal(t, res.Calls[1].Result.IsError, true)
	must(t, r.Answer(t.Context(), res.Pending[0].ID, "4242", nil))
	r.post("Yes, 4242.")
	text, err := r.screen()
	must(t, err)
	equal(t, text, "It is ****.")
	for _, record := range store.records[r.ID()] {
		_, after, _ := bytes.Cut(record, []byte(`"content"`)) // and not the time or the nonce
		lacks(t, string(after), " 4242", `"4242`)
	}
	r.goesOn()
}

// judging returns hooks of which the named one gives the verdict once, and the count of its calls.
func judging(step string, verdict error) (tenon.Hooks, *int) {
	asked := new(int)
	judge := func(ctx context.Context, this string) error {
		if this != step || tenon.ScopeFrom(ctx).ConversationID == "" {
			return nil
		}
		if *asked++; *asked == 1 {
			return verdict
		}
		return nil
	}
	return tenon.Hooks{
		BeforeMessage: func(ctx context.Context, _ *tenon.HookMessage) error { return judge(ctx, "message") },
		BeforeRequest: func(ctx context.Context, _ *tenon.HookRequest) error { return judge(ctx, "request") },
		AfterReply:    func(ctx context.Context, _ *tenon.HookReply) error { return judge(ctx, "reply") },
		BeforeCall:    func(ctx context.Context, _ *tenon.Call) error { return judge(ctx, "pay") },
	}, asked
}

func TestAHookDeniesOrAsksAPerson(t *testing.T) {
	for _, step := range []string{"message", "request", "reply", "pay"} {
		for _, ending := range []string{"denied", "failed", "approved by a person", "denied by a person"} {
			t.Run(step+" "+ending, func(t *testing.T) {
				verdict := map[string]error{"denied": tenon.Deny("risky"), "failed": errDown}[ending]
				if verdict == nil {
					verdict = tenon.Escalate("risky")
				}
				pay, runs := counter("pay", tenon.EndsRun())
				cfg := tenon.Config{Tools: []*tenon.Tool{pay}, Store: new(memoryStore)}
				var asked *int
				cfg.Hooks, asked = judging(step, verdict)
				r := start(t, cfg, tt.Func(func(req *tt.Request) tt.Turn {
					if len(req.Results()) > 0 || strings.Contains(req.Text(), "there?") {
						return tt.Say("Fine.")
					}
					return tt.Reply(tt.Text("Paying."), tt.Call("pay", ""))
				}).Forever())
				res, err := r.send()
				if strings.HasSuffix(ending, "person") {
					is(t, err, tenon.ErrPending)
					held := res.Pending[0]
					equal(t, []any{len(res.Pending), held.Name, held.Reason, held.NeedsApproval}, []any{1, step, "risky", true})
					equal(t, res.Text == "Paying.", step == "pay")
					decide := map[bool]func(context.Context, string, tenon.Decision) error{true: r.Approve, false: r.Deny}[ending[0] == 'a']
					must(t, decide(t.Context(), held.ID, tenon.Decision{Reason: "risky"}))
					res, err = r.reload(cfg).resume()
				}
				equal(t, *asked, 1)
				switch {
				case ending == "approved by a person":
					must(t, err)
					equal(t, []any{runs.Load(), res.Text}, []any{int32(1), "Paying."})
					return
				case ending == "failed":
					is(t, err, tenon.ErrHook)
					is(t, err, errDown)
				case step == "pay":
					contains(t, res.Calls[0].Result.Text(), "denied", "risky")
				case step == "message" && ending != "denied":
					equal(t, len(r.srv.Requests()), 0)
				default:
					is(t, err, tenon.ErrDenied)
					contains(t, err.Error(), "risky")
					equal(t, res.Text, "")
				}
				equal(t, runs.Load(), 0)
				res, err = r.Send(t.Context(), "Are you there?")
				equal(t, []any{res.Text, err}, []any{"Fine.", nil})
			})
		}
	}
}

func TestARequestsVerdictHoldsThroughRetries(t *testing.T) {
	asked := 0
	cfg := tenon.Config{Store: new(memoryStore)}
	cfg.Hooks.BeforeRequest = func(_ context.Context, req *tenon.HookRequest) error {
		asked++
		req.Note = "Today is Monday."
		return nil
	}
	r := start(t, cfg, tt.Fail(529, "Busy."), tt.Fail(401, "No."), tt.Say("Done."))
	_, _ = r.send()
	_, err := r.reload(cfg).resume()
	must(t, err)
	equal(t, []int{asked, bytes.Count(r.request(2).Body, []byte("Monday"))}, []int{1, 1})
}

func TestAHookThatPanicsFailsClosed(t *testing.T) {
	pay, runs := counter("pay")
	cfg := with(pay)
	cfg.Hooks.AfterCall = func(context.Context, *tenon.Call) error { panic("boom") }
	r := start(t, cfg, tt.Reply(tt.Call("pay", "")), tt.Say("Done."))
	contains(t, r.mustSend().Calls[0].Result.Text(), "ran, but its result is withheld")

	cfg.Hooks.BeforeCall = func(_ context.Context, c *tenon.Call) error { c.Input = []byte(`{"extra":1}`); return nil }
	_, err := start(t, cfg, tt.Reply(tt.Call("pay", ""))).send()
	is(t, err, tenon.ErrHook)
	equal(t, runs.Load(), 1)
}

func TestAnEditedApprovalKeepsBothInputs(t *testing.T) {
	cfg := tenon.Config{Tools: []*tenon.Tool{echoOf[City](tenon.NeedsApproval())}, Store: new(memoryStore)}
	r := start(t, cfg, tt.Reply(tt.Call("echo", `{"city":"Oslo"}`)), tt.Say("Done."))
	res, _ := r.send()
	clerk, id := r.reload(tenon.Config{Store: cfg.Store}), res.Pending[0].ID
	for _, bad := range []string{`{"town":"Bergen"}`, `{"city":`, `{"city":"a","city":"b"}`} {
		contains(t, clerk.ApproveEdited(t.Context(), id, []byte(bad), tenon.Decision{}).Error(), "edited input")
	}
	must(t, clerk.ApproveEdited(t.Context(), id, []byte(`{"city": "Bergen"}`), tenon.Decision{By: "ann"}))
	_, err := r.resume()
	must(t, err)
	contains(t, r.request(1).Results()[0].Text, `approved this call with other input, and it ran with that: {"city":"Bergen"}`)
	history := r.History()
	edit := slices.IndexFunc(history, func(r tenon.Record) bool { return r.Kind == tenon.KindEdit })
	equal(t, string(history[edit-1].Calls[0].Input)+string(history[edit].Calls[0].Input), `{"city":"Oslo"}{"city":"Bergen"}`)
}
