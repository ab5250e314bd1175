package main

import (
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon/tenontest"
)

func TestRunManaged(t *testing.T) {
	d := newAgentDesk(t, notesAgent,
		tenontest.Reply(readTodo, writeDone), tenontest.Say("Noted."), tenontest.Say("Hello."), tenontest.Reply().Stop("terminated"))
	_, log := d.tenon(exitWaiting, "run", "--managed", "--id", "shopping", "Tick off my list.")
	if d.has("notes/done.md") {
		t.Fatal("the file was written without approval")
	}
	d.follow(0, log, "runs approve")
	if out, _ := d.follow(0, log, "runs resume"); out != "Noted.\n" || !d.has("notes/done.md") {
		t.Errorf("the answer is %q, or the file was not written", out)
	}
	out, _ := d.tenon(0, "runs", "show", "shopping")
	d.expect(out, "Buy milk.", "Noted.", "sesn_")

	d.tenon(0, "run", "--managed", "Hi.")
	agents, err := d.model.Client().Beta.Agents.List(t.Context(), anthropic.BetaAgentListParams{})
	if err != nil || len(agents.Data) != 1 {
		t.Errorf("got %v, %v; want one agent for both runs", agents, err)
	}

	if _, log = d.tenon(1, "runs", "resume", "shopping", "More."); !strings.Contains(log, "start a new conversation") || strings.Contains(log, "try again") {
		t.Errorf("a session that has ended gives:\n%s", log)
	}
}

func TestRunManagedNamesWhatItCannotTake(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"max_tokens: 100\ncompact_at: 60000\n")
	_, log := d.tenon(1, "run", "--managed", "Hi.")
	d.expect(log, "--managed", "max_tokens has no counterpart", "compact_at has no counterpart")
}
