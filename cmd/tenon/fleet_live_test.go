//go:build unix

package main

import (
	"crypto/rand"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/testenv"
	tt "github.com/tenon/tenon/tenontest"
)

func TestInputToARunOnAFleet(t *testing.T) {
	t.Parallel()
	address, queue := testenv.Var(t, "TENON_TEST_TEMPORAL"), "test-"+rand.Text()
	d := newAgentDesk(t, notesAgent+"name: notes\n", tt.Reply(writeDone), tt.Say("Not yet."), tt.Say("Written."), tt.Reply(writeDone), tt.Say("Briefly."))
	worker := d.command("worker", "--temporal", address, "--queue", queue)
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = worker.Process.Signal(syscall.SIGTERM)
		_ = worker.Wait()
	}()

	// Submitting again wakes nothing, and only follows.
	run := []string{"run", "--temporal", address, "--queue", queue, "--id", "r", "Write it"}
	d.tenon(exitWaiting, run...)
	posted, _ := d.tenon(0, "runs", "post", "r", "Any news?", "--json")
	d.tenon(exitWaiting, run...)
	d.tenon(0, "runs", "approve", "r", gjson.Get(posted, "pending.0.id").Str, "--input", `{"path":"other.md","content":"Milk"}`)
	if out, _ := d.tenon(0, run...); out != "Written.\n" || !d.has("notes/other.md") {
		t.Errorf("the answer is %q, or the edited file was not written", out)
	}

	_, waiting := d.tenon(exitWaiting, "runs", "resume", "r", "Once more")
	cancelled, _ := d.tenon(0, "runs", "cancel", "r", "--json")
	d.expect(cancelled, `"state": "stopped"`)
	_, log := d.follow(1, waiting, "runs approve")
	d.expect(log, "the run was cancelled")

	d.write("new.yaml", notesAgent+"name: notes\nmodel: claude-haiku-4-5\n")
	_, log = d.tenon(1, "runs", "resume", "--upgrade", "r")
	d.expect(log, "name the workers' agent file with -f")
	d.tenon(0, "runs", "resume", "--upgrade", "-f", "new.yaml", "r", "Be brief")
	if model := d.lastRequest().Model; model != "claude-haiku-4-5" || d.has("notes/done.md") {
		t.Errorf("it asked %s, or the withdrawn call ran", model)
	}
}
