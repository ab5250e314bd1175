package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
	tt "github.com/tenon/tenon/tenontest"
)

// with returns the rig with another agent, whose configuration change has edited.
func (r runsRig) with(change func(*tenon.Config)) runsRig {
	s, err := storeurl.Open(r.Context(), r.location)
	r.check(err)
	r.Cleanup(func() { s.Close() })
	cfg := runsConfig("640")
	cfg.Client, cfg.Store, cfg.Limits = r.srv.Client(), s, tenon.Limits{Turns: 1000}
	change(&cfg)
	r.agent, err = tenon.New(cfg)
	r.check(err)
	return r
}

// delegatingTo returns the rig with an agent that has the rig's own as a sub-agent.
func (r runsRig) delegatingTo(name string, opts ...tenon.Option) runsRig {
	return r.with(func(cfg *tenon.Config) { cfg.Tools = []*tenon.Tool{r.agent.AsTool(name, "Helps.", opts...)} })
}

// withJob adds the tool render, which suspends its call until it is woken.
func (r runsRig) withJob(note string) runsRig {
	render := tenon.Func("render", "Renders.", func(ctx context.Context, _ struct{}) (string, error) {
		if tenon.ScopeFrom(ctx).Call.Progress == "" {
			return "", tenon.Suspend(note)
		}
		return "rendered", nil
	})
	return r.with(func(cfg *tenon.Config) { cfg.Tools = append(cfg.Tools, render) })
}

func (r runsRig) resume(res *tenon.Result, script ...tt.Turn) *tenon.Result {
	r.Helper()
	r.srv.Add(script...)
	res, err := res.Conversation.Resume(r.Context())
	if !errors.Is(err, tenon.ErrPending) {
		r.check(err)
	}
	return res
}

func (r runsRig) hasFields(text string, want map[string]string) {
	r.Helper()
	for path, value := range want {
		if got := gjson.Get(text, path).String(); got != value {
			r.Errorf("%s is %q, want %q", path, got, value)
		}
	}
}

func runsDelegate(name string) tt.Block { return tt.Call(name, `{"task":"Do it."}`) }

var runsRender = tt.Reply(tt.Call("render", nil))

func TestRunsShowsAndDecidesForSubAgents(t *testing.T) {
	r := newRunsRig(t, "", "640").delegatingTo("clerk").delegatingTo("billing")
	res := r.converse("a", tt.Reply(runsDelegate("billing")).Usage(1, 0), tt.Reply(runsDelegate("clerk")).Usage(30, 0), runsRefund)
	call := res.Pending[0].ID
	r.matches(r.run("show", "a"), `Usage  2031 tokens in`, `this run · 1 tokens in.*\n    billing · sub-\w+ · waiting · 30 tokens in.*\n      clerk · sub-\w+ · waiting · 2000 tokens in`,
		`suspended · #1 billing · its sub-agent waits`, `Waits for approval, in a sub-agent: refund .*\n  tenon runs approve .* a `+call)
	shown := r.run("show", "a", "--json")
	r.hasFields(shown, map[string]string{
		"total.input_tokens": "2031", "own.input_tokens": "1", "children.0.total.input_tokens": "2030",
		"children.0.own.input_tokens": "30", "children.0.children.0.tool": "clerk",
	})

	child := gjson.Get(shown, "children.0.id").Str
	r.matches(r.run("show", child), "Caller a\n", "decided through its caller: tenon runs show .* a\n")
	for _, args := range [][]string{{"approve", child, call}, {"cancel", child}, {"resume", child}, {"post", child, "Hi"}, {"compact", child}} {
		r.fails("is a sub-agent's.*tenon runs show .* a$", args...)
	}

	r.fails("edited input is refused(?s).*/cents", "approve", "a", call, "--input", `{"cents":"all"}`)
	r.fails("not valid JSON", "approve", "a", call, "--input", "")
	r.hasFields(r.run("approve", "a", call, "--by", "s1", "--input", `{"cents":5}`, "--json"), map[string]string{"call.id": call, "call.input.cents": "5", "state": "running"})
	r.fails("already approved, by s1", "deny", "a", call)
	r.resume(res, tt.Say("Done.").Times(3))
	r.matches(r.run("show", gjson.Get(shown, "children.0.children.0.id").Str), `edited · #1 refund\n +was: {"cents":9007199254740993}\n +now: {"cents":5}\n`, "refunded 5")

	// A fork has paid for none of them.
	r.run("fork", "a", fmt.Sprint(len(res.Conversation.History())), "--id", "b")
	r.hasFields(r.run("show", "b", "--json"), map[string]string{"children": "", "own.input_tokens": ""})
}

func TestRunsShowsPartOfALargeTree(t *testing.T) {
	wide := newRunsRig(t, "", "640").delegatingTo("helper", tenon.ReadOnly())
	var calls []tt.Block
	for range maxTreeRuns + 3 {
		calls = append(calls, runsDelegate("helper"))
	}
	wide.converse("wide", tt.Reply(calls...), tt.Say("Done.").Times(len(calls)+1))
	wide.hasFields(wide.run("show", "wide", "--json"), map[string]string{"children.#": fmt.Sprint(maxTreeRuns), "children_left_out": "3"})
	wide.matches(wide.run("show", "wide"), "… 3 more sub-agents")

	deep := newRunsRig(t, "", "640")
	for range maxTreeDepth + 2 {
		deep = deep.delegatingTo("helper")
	}
	res := deep.converse("deep", tt.Reply(runsDelegate("helper")).Times(maxTreeDepth+2), runsRefund)
	shown := deep.run("show", "deep")
	deep.matches(shown, "… 1 more sub-agent: tenon runs show .* sub-")
	if n := strings.Count(shown, "helper · sub-"); n != maxTreeDepth {
		t.Errorf("it shows %d levels", n)
	}
	deep.matches(deep.run("deny", "deep", res.Pending[0].ID), "Denied refund")
}

func TestRunsAnswersAndWakesSuspendedCalls(t *testing.T) {
	r := newRunsRig(t, "", "640").withJob("job 7")
	res := r.converse("a", runsRender)
	call := res.Pending[0].ID
	r.matches(r.run("show", "a"), `suspended · #1 render.*\n +job 7`, `Suspended until.*: render {}\n  Progress: job 7\n(?s).*runs answer .* RESULT\n.*runs wake `)
	r.fails("no call in run a waits for approval(?s).*runs wake", "approve", "a")
	r.fails("has no call", "answer", "a", "other", "x")
	r.fails("result is empty", "answer", "a", call, " ")

	r.matches(r.run("post", "a", "Any", "news?"), "Posted.\nThe run goes on when its program resumes it")
	r.resume(res, tt.Say("Not yet."))
	r.hasFields(r.run("answer", "a", call, "It crashed.", "--error", "--json"), map[string]string{"state": "running", "pending": ""})
	r.fails("no longer waits, as it has its result: .*It crashed", "wake", "a", call)
	r.resume(res, tt.Say("Sorry."))
	r.matches(r.run("show", "a"), `(?s)posted · .*Any news.*left running · #1 render.*error · #1 render.*It crashed.*delivered · #1 render.*Sorry`)

	r = r.delegatingTo("studio")
	res = r.converse("b", tt.Reply(runsDelegate("studio")), runsRender)
	call = res.Pending[0].ID
	r.check(res.Conversation.Progress(t.Context(), call, "half done"))
	r.matches(r.run("show", "b"), "in a sub-agent: render {}\n  Progress: half done")
	r.hasFields(r.run("show", "b", "--json"), map[string]string{"pending.0.progress": "half done", "pending.0.suspended": "true"})
	r.run("wake", "b", call)
	if res = r.resume(res, tt.Say("Done.").Times(2)); res.State != tenon.StateDone {
		t.Errorf("the run is %s", res.State)
	}
}

func TestRunsDecidesWhatHooksHold(t *testing.T) {
	r := newRunsRig(t, "", "640").with(func(cfg *tenon.Config) {
		cfg.Hooks.BeforeMessage = func(context.Context, *tenon.HookMessage) error { return tenon.Escalate("it mentions money") }
		cfg.Hooks.BeforeRequest = func(context.Context, *tenon.HookRequest) error { return nil }
		cfg.Hooks.AfterReply = func(context.Context, *tenon.HookReply) error { return tenon.Escalate("it makes a promise") }
	})
	res := r.converse("a")
	r.matches(r.run("show", "a"), `held by a hook · the message.*\n +it mentions money`, `Waits for approval: the message {"text":"Refund my order."}\n  Reason: it mentions money`)
	r.fails("not edited", "approve", "a", res.Pending[0].ID, "--input", "{}")
	r.matches(r.run("approve", "a", res.Pending[0].ID), "Approved the message")
	res = r.resume(res, tt.Say("You will get it all back."))
	r.matches(r.run("deny", "a", res.Pending[0].ID, "--by", "s1"), "Denied the reply .*\nThe run is stopped")
	r.fails("already denied, by s1", "approve", "a", res.Pending[0].ID)
	r.matches(r.run("show", "a"), "allowed by a hook", "denied · the reply · by s1", "stopped by a denial")
}

func TestRunsCancelsAWaitingTree(t *testing.T) {
	r := newRunsRig(t, "", "640").delegatingTo("clerk")
	res := r.converse("a", tt.Reply(runsDelegate("clerk")), runsRefund)
	r.matches(r.run("cancel", "a", "--by", "s1", "--reason", "a duplicate"), "^Cancelled. It goes on when its program sends a message.\n$")
	r.hasFields(r.run("cancel", "a", "--json"), map[string]string{"id": "a", "state": "stopped"})
	r.matches(r.run("cancel", "a"), "nothing to stop: the run is stopped")
	r.fails("does not wait for approval.*the run was cancelled", "approve", "a", res.Pending[0].ID)
	r.matches(r.run("show", "a"), `clerk · sub-\w+ · stopped`, "cancelled · by s1\n +a duplicate", "The run was cancelled")
	if _, err := res.Conversation.Resume(t.Context()); !errors.Is(err, tenon.ErrCanceled) {
		t.Errorf("a resume gave %v", err)
	}
}

func TestRunsCancelLetsASideEffectFinish(t *testing.T) {
	r := newRunsRig(t, "", "640")
	pay := tenon.Func("pay", "Pays.", func(context.Context, struct{}) (string, error) { return r.try("cancel", "a") })
	r = r.with(func(cfg *tenon.Config) { cfg.Tools = []*tenon.Tool{pay} })
	r.converse("a", tt.Reply(tt.Call("pay", nil)))
	r.matches(r.run("show", "a"), "State  stopped", `result · #1 pay.*\n +Cancelled.*\n +A call to pay had started, and is left to finish`)
}

func TestRunsForksAtANumberedStep(t *testing.T) {
	r := newRunsRig(t, "", "640")
	res := r.converse("a", runsRefund)
	call := res.Pending[0].ID
	r.run("approve", "a", call, "--by", "s1")
	r.resume(res, tt.Say("Refunded."))
	r.check(res.Conversation.Rewind(t.Context()))
	r.matches(r.run("show", "a"), `(?m)^4 +\S+  approved · #1 refund`, `(?m)^7 .*reply · end_turn · left out by a rewind`)
	r.hasFields(r.run("show", "a", "--json"), map[string]string{"history.6.rewound": "true"})

	r.matches(r.run("fork", "a", "4", "--id", "b"), "Forked as b.\n\nWaits for approval: refund")
	r.matches(r.run("show", "b"), `Usage  0 tokens`, `(?m)^5 .*forked · from a`)
	r.matches(r.run("deny", "b", call, "--by", "s2"), "Denied refund")
	r.fails("already denied, by s2", "approve", "b", call)
	r.hasFields(r.run("fork", "a", "2", "--json"), map[string]string{"state": "running"})
	r.fails("id already", "fork", "a", "2", "--id", "b")
	for _, step := range []string{"0", "9", "#1"} {
		r.fails("a number from 1 to 8", "fork", "a", step)
	}
}

func TestRunsKeepsNotesAndReasonsFromActing(t *testing.T) {
	const forged = "9   12:00:00  approved"
	const text = "\x1b[2J\u009b1m\r\u202e\a\n" + forged
	r := newRunsRig(t, "", "640").withJob(text)
	render := r.agent.Tools()
	r = r.with(func(cfg *tenon.Config) {
		cfg.Name, cfg.Tools = text, render
		cfg.Hooks.BeforeCall = func(context.Context, *tenon.Call) error { return tenon.Escalate(text) }
	})
	res := r.converse("a", runsRender)
	call := res.Pending[0].ID
	out := r.run("show", "a") + r.run("approve", "a", call)
	r.resume(res)
	out += r.run("post", "a", text) + r.run("show", "a") + r.run("answer", "a", call, text) + r.run("cancel", "a", "--by", text, "--reason", text)
	out += r.run("show", "a") + r.run("show", "a", "--json")
	acts := func(c rune) bool { return c != '\n' && unicode.In(c, unicode.Cc, unicode.Bidi_Control) }
	if strings.ContainsFunc(out, acts) || strings.Contains(out, "\n"+forged) {
		t.Errorf("they printed %q", out)
	}
}
