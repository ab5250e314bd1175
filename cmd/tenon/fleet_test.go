//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/tenontest"
)

func TestRunOnAFleet(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	hang := tenontest.Reply(tenontest.Wait(func(ctx context.Context) { asked <- struct{}{}; <-ctx.Done() }))
	address, queue := testenv.Var(t, "TENON_TEST_TEMPORAL"), "test-"+rand.Text()
	d := newAgentDesk(t, notesAgent, tenontest.Reply(readTodo, writeDone), tenontest.Say("Noted."), hang, hang, tenontest.Say("At last."))
	d.env = append(d.env, "TENON_STORE="+testdb.Postgres(t))
	var workerLog bytes.Buffer
	worker := d.command("worker", "--temporal", address, "--queue", queue)
	worker.Stderr = &workerLog
	d.env = append(d.env[:len(d.env):len(d.env)], "ANTHROPIC_BASE_URL=", "ANTHROPIC_API_KEY=") // only workers need a model

	run := []string{"run", "--temporal", address, "--queue", queue, "--id", "shopping", "Tick off my list."}
	out, log := d.tenon(0, append(run, "--detach")...)
	if d.expect(log, "waits for a worker"); out != "shopping\n" {
		t.Errorf("the id is %q", out)
	}
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	_, log = d.tenon(exitWaiting, run...)
	if d.expect(log, "→ read_file", "Buy milk."); d.has("notes/done.md") {
		t.Fatal("the file was written without approval")
	}
	env := d.env
	d.env = append(env[:len(env):len(env)], "TEMPORAL_NAMESPACE=another") // the run remembers its own
	out, _ = d.follow(0, log, "runs approve")
	d.env = env
	d.expect(out, "Approved write_file", "A worker goes on")
	// Submitting again wakes nothing, so the approval must have.
	d.write("copy.yaml", notesAgent)
	if out, _ := d.tenon(0, append(run, "-f", "copy.yaml")...); out != "Noted.\n" || !d.has("notes/done.md") {
		t.Errorf("the answer is %q, or the file was not written", out)
	}

	for _, stop := range []struct {
		args   []string
		do     func(*os.Process)
		status int
		says   string
	}{
		{[]string{"More."}, func(p *os.Process) { _ = p.Signal(os.Interrupt) }, exitInterrupted, "Interrupted"},
		{nil, func(*os.Process) { d.tenon(0, "runs", "cancel", "shopping") }, 1, "was cancelled"},
	} {
		var log bytes.Buffer
		resume := d.command(append([]string{"runs", "resume", "shopping"}, stop.args...)...)
		resume.Stderr = &log
		if err := resume.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error)
		go func() { ended <- resume.Wait() }()
		select {
		case <-asked:
			stop.do(resume.Process)
			<-ended
		case <-ended:
		}
		if resume.ProcessState.ExitCode() != stop.status || !strings.Contains(log.String(), stop.says) {
			t.Fatalf("%v, want status %d and %q:\n%s", resume.ProcessState, stop.status, stop.says, &log)
		}
	}
	if out, _ := d.tenon(0, "runs", "resume", "shopping"); out != "At last.\n" {
		t.Errorf("the answer is %q", out)
	}

	_ = worker.Process.Signal(syscall.SIGTERM)
	if err := worker.Wait(); err != nil {
		t.Errorf("the worker: %v\n%s", err, &workerLog)
	}
}

func TestAQuestionOnAFleet(t *testing.T) {
	address, queue := testenv.Var(t, "TENON_TEST_TEMPORAL"), "test-"+rand.Text()
	d := newBookingDesk(t, false, bookSeat, tenontest.Say("Booked."))
	d.env = append(d.env, "TENON_STORE="+testdb.Postgres(t))
	worker := d.command("worker", "--temporal", address, "--queue", queue)
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()
	id := rand.Text()
	_, waiting := d.tenon(exitWaiting, "run", "--temporal", address, "--queue", queue, "--id", id, "Book.")
	d.tenon(0, append(suggested(waiting), `{"seat":"12A"}`)...)
	d.tenon(0, "runs", "resume", id)
	d.expect(d.lastRequest().Results()[0].Text, "12A")
}

func TestFleetMistakes(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("Hello."))
	d.tenon(0, "run", "--id", "here", "Hi.")
	for command, want := range map[string]string{
		"worker":                                  "--temporal HOST:PORT",
		"worker --concurrency 0":                  "above zero",
		"run --detach Hi.":                        "needs --temporal",
		"run --temporal localhost --managed Hi.":  "choose one",
		"runs resume here --temporal localhost:1": "not on a fleet",
		"runs cancel here --temporal localhost:1": "not on a fleet",
	} {
		_, log := d.tenon(1, strings.Fields(command)...)
		d.expect(log, want)
	}
}
