package chat_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// These have the real clients show journals that take more than a message and its answer to make.
var histories = map[string]func(*testing.T, browser){
	"MessageFromTheProgram":   messageFromTheProgram,
	"ImportedHistory":         importedHistory,
	"StopOnAHeldMessage":      stopOnAHeldMessage,
	"RefusedCallOfAHeldReply": refusedCallOfAHeldReply,
	"ApprovalAfterAMessage":   approvalAfterAMessage,
	"ApprovalThatArisesLater": approvalThatArisesLater,
	"ResultOfAnEarlierTurn":   resultOfAnEarlierTurn,
	"ThinkingBetweenTexts":    thinkingBetweenTexts,
	"NestedSubAgents":         nestedSubAgents,
	"ReusedCallID":            reusedCallID,
	"DeepOutput":              deepOutput,
	"Summaries":               summaries,
	"RewoundMessage":          rewoundMessage,
}

// The client sends back as its last message one that it only got from the server.
func messageFromTheProgram(t *testing.T, b browser) {
	g := newGate()
	w := newWorld(t, sayDone, tt.Reply(g.block(), tt.Text("Noted.")))
	s := w.serve()
	s.say("customer", "c", "m", "Hello.")
	_, err := w.load("c").Post(t.Context(), "From an email.")
	must(t, err)
	<-g.reached
	win := b.open(s.url, "customer")
	lines := []string{"user: Hello.", "assistant: Done.", "user: From an email."}
	win.expect("busy", lines...)
	win.do("drop", object{})
	win.expect("error", lines...)
	win.do("retry", object{})
	win.expect("busy", lines...)
	g.open()
	win.expectEverywhere("ready", append(lines, "assistant: Noted.")...)
	w.expectRequests(2)
}

func importedHistory(t *testing.T, b browser) {
	w := newWorld(t, sayDone)
	history := json.RawMessage(`[{"role":"user","content":"What is A1?"},
		{"role":"assistant","content":[{"type":"tool_use","id":"old","name":"lookup","input":{"order":"A1"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"old","content":"a bell"}]},
		{"role":"assistant","content":"A bell."}]`)
	metadata := map[string]string{"chat": "desk", "user": "customer", "tenant": "shop"}
	_, err := w.agent().Import(t.Context(), history, &tenon.StartOptions{ID: "c", Metadata: metadata})
	must(t, err)
	win := b.open(w.serve().url, "customer")
	lines := []string{"user: What is A1?", `lookup {"order":"A1"} = a bell`, "assistant: A bell."}
	win.expect("ready", lines...)
	win.send("Thanks.")
	win.expectEverywhere("ready", append(lines, "user: Thanks.", "assistant: Done.")...)
}

func holdMessage(text string) func(context.Context, *tenon.HookMessage) error {
	return func(_ context.Context, m *tenon.HookMessage) error {
		if m.Content[0].Text() == text {
			return tenon.Escalate("it is rude")
		}
		return nil
	}
}

func stopOnAHeldMessage(t *testing.T, b browser) {
	w := newWorld(t, sayDone)
	w.cfg.Hooks.BeforeMessage = holdMessage("Fool.")
	win := b.start(w.serve().url, "customer", "Fool.")
	win.expect("ready", "user: Fool.")
	win.do("stop", object{})
	win.send("Sorry.")
	win.expectAmong("ready", "user: Sorry.", "assistant: Done.")
	b.open(win.url, "customer").expect("ready", "user: Sorry.", "assistant: Done.")
}

func refusedCallOfAHeldReply(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Text("I promise."), tt.Call("echo", object{"order": 1})), sayDone)
	w.cfg.Hooks.AfterReply = func(_ context.Context, reply *tenon.HookReply) error {
		if len(reply.Calls) > 0 {
			return tenon.Escalate("it promises")
		}
		return nil
	}
	win := b.start(w.serve().url, "owner", "Hello.")
	win.expect("ready", "user: Hello.", `reply {"text":"I promise."} asks`)
	win.do("decide", object{"approved": true})
	const refused = `echo {"order":1} = The call did not succeed.`
	win.expectAmong("ready", "assistant: I promise.", refused, "assistant: Done.")
	b.open(win.url, "owner").expect("ready", "user: Hello.", "assistant: I promise.", refused, "assistant: Done.")
}

func approvalAfterAMessage(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(refundA1), tt.Say("It waits for you."), sayDone)
	s := w.serve()
	s.say("owner", "c", "m", "Refund it.")
	s.say("owner", "c", "n", "Well?")
	win := b.open(s.url, "owner")
	win.expect("ready", "user: Refund it.", `refund {"order":"A1"} asks`, "user: Well?", "assistant: It waits for you.")
	win.do("decide", object{"approved": true, "atOnce": true})
	win.expectAmong("ready", `refund {"order":"A1"} = refunded`, "assistant: It waits for you.", "assistant: Done.")
	win.do("reconnect", object{})
	win.expectEverywhere("ready", "user: Refund it.", `refund {"order":"A1"} = refunded`, "user: Well?", "assistant: It waits for you.", "assistant: Done.")
}

// The second call needs approval only once the outcome of the first is unknown.
func approvalThatArisesLater(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Call("pay", order{"lost"}), tt.Call("pay", order{"A1"}), tt.Call("echo", order{"hi"})), sayDone)
	w.cfg.Tools = append(w.cfg.Tools, tenon.Func("pay", "Pays.", func(_ context.Context, in order) (string, error) {
		if in.Order == "lost" {
			return "", tenon.ErrOutcomeUnknown
		}
		return "paid", nil
	}))
	win := b.start(w.serve().url, "owner", "Pay.")
	win.expectAmong("ready", `pay {"order":"A1"} asks`)
	win.do("decide", object{"approved": true, "atOnce": true})
	win.expectAmong("ready", `pay {"order":"A1"} = paid`, `echo {"order":"hi"} = hi`, "assistant: Done.")
}

func resultOfAnEarlierTurn(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Call("ship", nil)), tt.Say("It is on its way."), tt.Say("It has come."))
	s := w.serve()
	s.say("customer", "c", "m", "Ship it.")
	s.say("customer", "c", "n", "Any news?")
	c := w.load("c")
	must(t, c.Answer(t.Context(), c.Result().Pending[0].ID, "delivered", nil))
	w.awaitState("c", tenon.StateDone)
	b.open(s.url, "customer").expect("ready",
		"user: Ship it.", "ship {} = delivered", "progress: on the van", "user: Any news?", "assistant: It is on its way.", "assistant: It has come.")
}

func thinkingBetweenTexts(t *testing.T, b browser) {
	g := newGate()
	w := newWorld(t, tt.Reply(tt.Thinking("A."), tt.Text("One."), g.block(), tt.Thinking("B."), tt.Text("Two.")))
	win := b.start(w.serve().url, "customer", "Hello.")
	win.expect("busy", "user: Hello.", "thinking: A.", "assistant: One.")
	g.open()
	win.expectAmong("ready", "assistant: One.Two.")
	b.open(win.url, "customer").expect("ready", "user: Hello.", "thinking: A.B.", "assistant: One.Two.")
}

// Two sub-agents run side by side, and each has one of its own, which asks.
func nestedSubAgents(t *testing.T, b browser) {
	w := newWorld(t, tt.Func(func(r *tt.Request) tt.Turn {
		task, isTask := strings.CutPrefix(r.Text(), "Lead ")
		switch {
		case len(r.Results()) > 0:
			return tt.Say("Ok")
		case r.Text() == "Go.":
			return tt.Reply(tt.Call("lead", object{"task": "Lead A1"}), tt.Call("lead", object{"task": "Lead A2"}))
		case isTask:
			return tt.Reply(tt.Call("billing", object{"task": task}))
		}
		return tt.Reply(tt.Text("On "+r.Text()), tt.Call("refund", order{r.Text()}))
	}).Forever())
	lead, err := tenon.New(tenon.Config{Client: w.cfg.Client, Tools: w.cfg.Tools})
	must(t, err)
	w.cfg.Tools = []*tenon.Tool{lead.AsTool("lead", "Leads.", tenon.ReadOnly())}
	win := b.start(w.serve().url, "owner", "Go.")
	win.expectAmong("ready", `> > refund {"order":"A1"} asks`, `> > refund {"order":"A2"} asks`)
	win.do("decide", object{"approved": true})
	lines := []string{
		"> > assistant: On A1", `> > refund {"order":"A1"} = refunded`, `> billing {"task":"A1"} = Ok`, `lead {"task":"Lead A1"} = Ok`,
		"> > assistant: On A2", `> > refund {"order":"A2"} = refunded`, `> billing {"task":"A2"} = Ok`, `lead {"task":"Lead A2"} = Ok`,
		"assistant: Ok",
	}
	win.expectAmong("ready", lines...)
	b.open(win.url, "owner").expectAmong("ready", lines...)
}

func reusedCallID(t *testing.T, b browser) {
	same := func(name string) tt.Turn {
		return tt.Reply(tt.RawBlock(`{"type":"tool_use","id":"same","name":"` + name + `","input":{"order":"A1"}}`))
	}
	w := newWorld(t, same("echo"), same("refund"), sayDone)
	win := b.start(w.serve().url, "owner", "Go.")
	win.expectEverywhere("error: The answer is incomplete.", "user: Go.", `echo {"order":"A1"} = A1`)
	win.send("Again.")
	win.expectEverywhere("ready", "user: Go.", `echo {"order":"A1"} = A1`, "user: Again.", "assistant: Done.")
	w.expectEffects()
}

func deepOutput(t *testing.T, b browser) {
	deep := strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000)
	w := newWorld(t, tt.Reply(tt.Call("echo", order{deep})), sayDone)
	win := b.start(w.serve().url, "customer", "Go.")
	win.expectEverywhere("ready", "user: Go.", `echo {"order":"`+deep+`"} = `+deep, "assistant: Done.")
}

func rewoundMessage(t *testing.T, b browser) {
	w := newWorld(t, tt.Fail(400, "prompt is too long: 2000000 tokens > 1000000 maximum"), sayDone)
	win := b.start(w.serve().url, "customer", "A whole library.")
	win.expectEverywhere("error: The model could not take the last message", "user: A whole library.")
	win.send("Hello.")
	win.expectEverywhere("ready", "user: A whole library.", "user: Hello.", "assistant: Done.")
}

// Neither a summary nor the rewind that takes it back is shown, and a held message outlasts the rewind.
func summaries(t *testing.T, b browser) {
	w := newWorld(t, sayDone, tt.Summary("A greeting."), tt.Say("Now, now."))
	w.cfg.Hooks.BeforeMessage = holdMessage("Fool.")
	s := w.serve()
	s.say("customer", "c", "m", "Hello.")
	c := w.load("c")
	must(t, c.Compact(t.Context(), ""))
	s.say("customer", "c", "n", "Fool.")
	must(t, c.Rewind(t.Context()))
	must(t, c.Approve(t.Context(), c.Result().Pending[0].ID, tenon.Decision{}))
	b.open(s.url, "customer").expect("ready", "user: Hello.", "assistant: Done.", "user: Fool.", "assistant: Now, now.")
}
