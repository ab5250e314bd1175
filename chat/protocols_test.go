package chat_test

import (
	"context"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestRealClients(t *testing.T) {
	eachProtocol(t, histories, map[string]func(*testing.T, browser){
		"TextThinkingAndCalls":      textThinkingAndCalls,
		"Approval":                  approval,
		"Denial":                    denial,
		"ApprovalBeforeOtherCalls":  approvalBeforeOtherCalls,
		"ApprovalBehindAJob":        approvalBehindAJob,
		"ApprovalBySomeoneElse":     approvalBySomeoneElse,
		"SubAgent":                  subAgent,
		"BrowserTool":               browserTool,
		"Attachments":               attachments,
		"Progress":                  progress,
		"LongJob":                   longJob,
		"DiscardedReply":            discardedReply,
		"DiscardedReplyOfASubAgent": discardedReplyOfASubAgent,
		"ReloadInMidStream":         reloadInMidStream,
		"DroppedConnection":         droppedConnection,
		"Stop":                      stopInMidStream,
		"MessageDuringARun":         messageDuringARun,
		"FailedRequest":             failedRequest,
		"WithheldReply":             withheldReply,
		"AwkwardText":               awkwardText,
		"KilledReplica":             killedReplica,
	})
}

var (
	refundA1 = tt.Call("refund", order{"A1"})
	sayDone  = tt.Say("Done.")
)

func textThinkingAndCalls(t *testing.T, b browser) {
	w := newWorld(t,
		tt.Reply(tt.Thinking("Look it up."), tt.Text("One moment."), tt.Call("lookup", order{"A1"}), tt.Call("broken", nil)),
		tt.Say("It is a bell."), tt.Say("You are welcome."))
	win := b.start(w.serve().url, "customer", "What is A1?")
	lines := []string{
		"user: What is A1?", "thinking: Look it up.", "assistant: One moment.",
		`lookup {"order":"A1"} = {"item":"bell"}`, "broken {} = The call did not succeed.", "assistant: It is a bell.",
	}
	win.expectEverywhere("ready", lines...)
	win.send("Thanks.")
	win.expectEverywhere("ready", append(lines, "user: Thanks.", "assistant: You are welcome.")...)
	w.expectRequests(3)
}

func approval(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(refundA1), sayDone)
	win := b.start(w.serve().url, "owner", "Refund it.")
	win.expect("ready", "user: Refund it.", `refund {"order":"A1"} asks`)
	w.expectEffects()

	win = b.open(win.url, "owner") // the decision survives a reload
	win.expect("ready", "user: Refund it.", `refund {"order":"A1"} asks`)
	win.do("decide", object{"approved": true})
	win.expectEverywhere("ready", "user: Refund it.", `refund {"order":"A1"} = refunded`, "assistant: Done.")
	w.expectEffects("refund A1")
}

func denial(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Text("I will ask."), refundA1), tt.Say("Sorry."))
	win := b.start(w.serve().url, "owner", "Refund it.")
	win.expect("ready", "user: Refund it.", "assistant: I will ask.", `refund {"order":"A1"} asks`)
	win.do("decide", object{"approved": false, "reason": "too late"})
	win.expectEverywhere("ready",
		"user: Refund it.", "assistant: I will ask.", `refund {"order":"A1"} = The call was denied: too late`, "assistant: Sorry.")
	w.expectEffects()
}

// The client must send its decisions although a call of the same reply has no result.
func approvalBeforeOtherCalls(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(refundA1, tt.Call("refund", order{"A2"}), tt.Call("echo", order{"hi"})), sayDone)
	win := b.start(w.serve().url, "owner", "Refund both.")
	win.expectAmong("ready", `refund {"order":"A1"} asks`, `refund {"order":"A2"} asks`, `echo {"order":"hi"}`)
	win.do("decide", object{"approved": true})
	win.expectAmong("ready", `refund {"order":"A2"} = refunded`, `echo {"order":"hi"} = hi`, "assistant: Done.")
	w.expectEffects("refund A1", "refund A2")
}

// A call that is approved and cannot run yet must not have the client post for ever.
func approvalBehindAJob(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Call("ship", nil), refundA1))
	win := b.start(w.serve().url, "owner", "Swap it.")
	win.expectAmong("ready", "ship {}", `refund {"order":"A1"} asks`)
	win.do("decide", object{"approved": true})
	win.expectAmong("ready", `refund {"order":"A1"}`)
	w.expectEffects()
}

func approvalBySomeoneElse(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(refundA1), sayDone)
	s := w.serve()
	win := b.start(s.url, "customer", "Refund it.")
	win.expectEverywhere("ready", "user: Refund it.", `refund {"order":"A1"}`)

	call := w.load("c").Result().Pending[0].ID
	s.expect(204, "supervisor", "POST", "/api/runs/c/decisions", object{"call": call, "approved": true, "input": order{"A2"}})
	win.do("reconnect", object{})
	win.expectEverywhere("ready", "user: Refund it.", `refund {"order":"A2"} = refunded`, "assistant: Done.")
	w.expectEffects("refund A2")
}

var callBilling = tt.Reply(tt.Call("billing", object{"task": "Refund A1."}))

const billingLine = `billing {"task":"Refund A1."}`

func subAgent(t *testing.T, b browser) {
	g := newGate()
	w := newWorld(t, callBilling, tt.Reply(tt.Text("I will ask."), g.block(), refundA1), tt.Say("Refunded."), sayDone)
	win := b.start(w.serve().url, "owner", "Refund it.")
	win.expectEverywhere("busy", "user: Refund it.", billingLine, "> assistant: I will ask.")
	g.open()
	win.expectEverywhere("ready", "user: Refund it.", billingLine, "> assistant: I will ask.", `> refund {"order":"A1"} asks`)
	win.do("decide", object{"approved": true})
	win.expectEverywhere("ready", "user: Refund it.", billingLine+" = Refunded.",
		"> assistant: I will ask.", `> refund {"order":"A1"} = refunded`, "> assistant: Refunded.", "assistant: Done.")
	w.expectEffects("refund A1")
}

func browserTool(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Call("locate", nil)), tt.Say("You are in Denver."))
	win := b.start(w.serve().url, "customer", "Where am I?")
	win.expectEverywhere("ready", "user: Where am I?", `locate {} = {"city":"Denver"}`, "assistant: You are in Denver.")
	if got := w.model.Requests()[1].Results()[0].Text; got != `{"city":"Denver"}` {
		t.Errorf("the model got %q", got)
	}
}

func attachments(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Call("photo", nil)), tt.Say("They match."))
	win := b.open(w.serve().url, "customer")
	win.expect("ready")
	data := base64.StdEncoding.EncodeToString(pixel())
	win.do("send", object{"text": "Is it this?", "file": object{"name": "mine.png", "type": "image/png", "data": data}})
	win.expectEverywhere("ready", "file: image/png", "user: Is it this?", "photo {} = here", "file: image/png", "assistant: They match.")
	expectIn(t, string(w.model.Requests()[0].Body), data, "mine.png")
}

func progress(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Call("pack", nil)), sayDone)
	win := b.start(w.serve().url, "customer", "Pack it.")
	win.expectEverywhere("busy", "user: Pack it.", "pack {}", "progress: taping")
	w.packing.open()
	win.expectEverywhere("ready", "user: Pack it.", "pack {} = packed", "progress: taping", "assistant: Done.")
}

func longJob(t *testing.T, b browser) {
	w := newWorld(t, tt.Reply(tt.Call("ship", nil)), tt.Say("It is on its way."), tt.Say("It has come."))
	win := b.start(w.serve().url, "customer", "Ship it.")
	win.expect("ready", "user: Ship it.", "ship {}", "progress: on the van")
	win.send("Any news?")
	win.expectEverywhere("ready", "user: Ship it.", "ship {}", "progress: on the van", "user: Any news?", "assistant: It is on its way.")

	c := w.load("c") // as a callback would, with no Resume
	must(t, c.Answer(t.Context(), c.Result().Pending[0].ID, "delivered", nil))
	w.awaitState("c", tenon.StateDone)
	win.do("reconnect", object{})
	win.expectAmong("ready", "ship {} = delivered", "assistant: It is on its way.", "assistant: It has come.")
}

func discardedReply(t *testing.T, b browser) {
	first, second := newGate(), newGate()
	w := newWorld(t,
		tt.Reply(tt.Call("echo", order{"hi"})),
		tt.Reply(tt.Thinking("A bad idea."), tt.Text("Wrong"), first.block()).Drop(),
		tt.Reply(second.block(), tt.Text("Right.")))
	win := b.start(w.serve().url, "customer", "Hello.")
	win.expect("busy", "user: Hello.", `echo {"order":"hi"} = hi`, "thinking: A bad idea.", "assistant: Wrong")
	first.open()
	win.expect("busy", "user: Hello.", `echo {"order":"hi"} = hi`)
	second.open()
	win.expectEverywhere("ready", "user: Hello.", `echo {"order":"hi"} = hi`, "assistant: Right.")
}

func discardedReplyOfASubAgent(t *testing.T, b browser) {
	g := newGate()
	w := newWorld(t, callBilling, tt.Reply(tt.Text("No"), g.block()).Drop(), tt.Say("Ok"), sayDone)
	win := b.start(w.serve().url, "customer", "Refund it.")
	win.expect("busy", "user: Refund it.", billingLine, "> assistant: No")
	g.open()
	win.expectEverywhere("ready", "user: Refund it.", billingLine+" = Ok", "> assistant: Ok", "assistant: Done.")
}

// halting returns a reply that stops at a gate, between "Half" and " and half.".
func halting(g *gate) tt.Turn {
	return tt.Reply(tt.Thinking("Hm."), tt.Text("Half"), g.block(), tt.Text(" and half."))
}

func reloadInMidStream(t *testing.T, b browser) {
	g := newGate()
	w := newWorld(t, halting(g))
	here, there := w.serve(), w.serve()
	win := b.start(here.url, "customer", "Hello.")
	win.expect("busy", "user: Hello.", "thinking: Hm.", "assistant: Half")
	win.do("drop", object{})

	same, other := b.open(here.url, "customer"), b.open(there.url, "customer")
	same.expect("busy", "user: Hello.", "thinking: Hm.", "assistant: Half")
	other.expect("busy", "user: Hello.")
	g.open()
	same.expect("ready", "user: Hello.", "thinking: Hm.", "assistant: Half and half.")
	other.expect("ready", "user: Hello.", "thinking: Hm.", "assistant: Half and half.")
	w.expectRequests(1)
}

// The reply ends while the client is away.
func droppedConnection(t *testing.T, b browser) {
	g := newGate()
	w := newWorld(t, halting(g))
	win := b.start(w.serve().url, "customer", "Hello.")
	win.expect("busy", "user: Hello.", "thinking: Hm.", "assistant: Half")
	win.do("drop", object{})
	win.expect("error", "user: Hello.", "thinking: Hm.", "assistant: Half")
	g.open()
	w.awaitState("c", tenon.StateDone)
	win.do("reconnect", object{})
	win.expect("ready", "user: Hello.", "thinking: Hm.", "assistant: Half and half.")
}

func stopInMidStream(t *testing.T, b browser) {
	w := newWorld(t, halting(newGate()), halting(newGate()), tt.Say("Here."))
	here, there := w.serve(), w.serve()
	win := b.start(here.url, "customer", "Hello.")
	win.expect("busy", "user: Hello.", "thinking: Hm.", "assistant: Half")
	win.do("stop", object{})
	lines := []string{"user: Hello.", "assistant: Half"}
	win.expectEverywhere("ready", lines...)

	win.send("Again.")
	win.expect("busy", append(lines, "user: Again.", "thinking: Hm.", "assistant: Half")...)
	there.expect(204, "customer", "POST", "/api/chat/c/stop", nil)
	lines = append(lines, "user: Again.", "assistant: Half")
	win.expectEverywhere("ready", lines...)
	w.expectRequests(2)

	win.send("Go on.")
	win.expectEverywhere("ready", append(lines, "user: Go on.", "assistant: Here.")...)
}

func messageDuringARun(t *testing.T, b browser) {
	g := newGate()
	w := newWorld(t, halting(g), tt.Say("In French, then."))
	win := b.start(w.serve().url, "customer", "Hello.")
	win.expect("busy", "user: Hello.", "thinking: Hm.", "assistant: Half")
	win.send("In French.")
	eventually(t, func() string {
		if history := w.load("c").History(); history[len(history)-1].Kind != tenon.KindPost {
			return "the message is not recorded"
		}
		return ""
	})
	g.open()
	win.expectEverywhere("ready", "user: Hello.", "thinking: Hm.", "assistant: Half and half.", "user: In French.", "assistant: In French, then.")
	w.expectRequests(2)
}

func failedRequest(t *testing.T, b browser) {
	w := newWorld(t, tt.Fail(529, "overloaded at "+secret).Times(2), sayDone)
	win := b.start(w.serve().url, "customer", "Hello.")
	win.expect("error: The model is unavailable. Try again in a moment.", "user: Hello.")
	win.do("reconnect", object{})
	win.expectEverywhere("ready", "user: Hello.", "assistant: Done.")
}

func withheldReply(t *testing.T, b browser) {
	w := newWorld(t, tt.Say("A bold promise."), tt.Say("Plain words."))
	w.cfg.Hooks.AfterReply = func(_ context.Context, reply *tenon.HookReply) error {
		if strings.Contains(reply.Text, "promise") {
			return tenon.Escalate("it promises")
		}
		return nil
	}
	win := b.start(w.serve().url, "owner", "Hello.")
	win.expectEverywhere("ready", "user: Hello.", `reply {"text":"A bold promise."} asks`)
	win.do("decide", object{"approved": true})
	win.expectAmong("ready", "assistant: A bold promise.")
	win.send("More.")
	win.expectAmong("ready", "assistant: Plain words.")
	b.open(win.url, "owner").expect("ready", "user: Hello.", "assistant: A bold promise.", "user: More.", "assistant: Plain words.")
}

// Neither a line that looks like an event, nor a key that a client's parser refuses, breaks a stream.
func awkwardText(t *testing.T, b browser) {
	const text = "a\r\n\r\ndata: {\"type\":\"error\"}\n\ndata: [DONE]\n\n\u2028<b>"
	const poison = `{"\u005f_proto__":1}`
	w := newWorld(t, tt.Reply(tt.Text(text), tt.Call("echo", order{poison}), tt.Call("photo", `{"__proto__":1}`)), sayDone)
	win := b.start(w.serve().url, "customer", text)
	win.expectEverywhere("ready", "user: "+text, "assistant: "+text,
		`echo {"order":"{\"\\u005f_proto__\":1}"} = `+poison, `photo {"__proto__":1} = The call did not succeed.`, "assistant: Done.")
}
