package main

import (
	"bytes"
	"testing"

	"github.com/tenon/tenon/tenontest"
)

func TestCompactShortensLaterRequests(t *testing.T) {
	d := newAgentDesk(t, notesAgent,
		tenontest.Reply(readTodo), tenontest.Say("Milk."),
		tenontest.Reply().Stop("max_tokens"), tenontest.Summary("The user needs one thing."), tenontest.Say("Welcome."))
	d.tenon(0, "run", "--id", "r", "What do I need?")
	_, stderr := d.tenon(1, "runs", "compact", "r")
	d.expect(stderr, "holds no summary")
	stdout, _ := d.tenon(0, "runs", "compact", "r", "Keep", "the count.")
	d.expect(stdout, "Compacted", "tokens in")
	d.expect(string(d.lastRequest().Body), "Keep the count.")

	if stdout, _ = d.tenon(0, "runs", "resume", "r"); stdout != "Milk.\n" {
		t.Errorf("after the summary, the last answer is %q", stdout)
	}
	d.tenon(0, "runs", "resume", "r", "Thanks")
	if body := d.lastRequest().Body; !bytes.Contains(body, []byte("needs one thing")) || bytes.Contains(body, []byte("Buy milk")) {
		t.Errorf("the summary does not replace the history in %s", body)
	}
	shown, _ := d.tenon(0, "runs", "show", "r")
	d.expect(shown, "Buy milk.", "failed summary · max_tokens", "summary · it stands for", "The user needs one thing.")
}

func TestCompactSaysWhatIsInTheWay(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(writeDone))
	d.tenon(exitWaiting, "run", "--id", "r", "Write it")
	_, waiting := d.tenon(1, "runs", "compact", "r")
	d.follow(0, waiting, "runs approve")
	_, stderr := d.tenon(1, "runs", "compact", "r")
	d.expect(stderr, "unfinished", "tenon runs resume r")
	d.write("agent.yaml", notesAgent+"compact_at: 60000\n")
	_, stderr = d.tenon(1, "runs", "compact", "r")
	d.expect(stderr, "together with compact_at")
}
