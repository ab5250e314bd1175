//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
)

// An agentScreen is tenon on a pseudo-terminal.
type agentScreen struct {
	t      *testing.T
	cmd    *exec.Cmd
	pty    *os.File
	unread string
}

func (d *agentDesk) atTerminal(args ...string) *agentScreen {
	d.t.Helper()
	cmd := d.command(args...)
	f, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		d.t.Skip("this test needs a pseudo-terminal:", err)
	}
	d.t.Cleanup(func() { f.Close() })
	return &agentScreen{t: d.t, cmd: cmd, pty: f}
}

// await reads up to text, and returns what came before it.
func (s *agentScreen) await(text string) string {
	s.t.Helper()
	for buf := make([]byte, 4096); !strings.Contains(s.unread, text); {
		n, err := s.pty.Read(buf)
		if s.unread += strings.ReplaceAll(string(buf[:n]), "\r", ""); err != nil {
			s.t.Fatalf("the program ended without showing %q:\n%s", text, s.unread)
		}
	}
	before, after, _ := strings.Cut(s.unread, text)
	s.unread = after
	return before
}

func (s *agentScreen) answer(prompt, keys string) string {
	s.t.Helper()
	before := s.await(prompt)
	if _, err := s.pty.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
	return before
}

// exit returns the rest of the output.
func (s *agentScreen) exit(status int) string {
	s.t.Helper()
	for buf := make([]byte, 4096); ; {
		n, err := s.pty.Read(buf)
		if s.unread += strings.ReplaceAll(string(buf[:n]), "\r", ""); err != nil {
			break
		}
	}
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != status {
		s.t.Fatalf("%v, want status %d:\n%s", err, status, s.unread)
	}
	return s.unread
}

const approvalPrompt = "[l]ater: "

func TestApprovalsAtATerminal(t *testing.T) {
	typed, done := context.WithCancel(t.Context())
	defer done()
	d := newAgentDesk(t, notesAgent,
		tenontest.Reply(tenontest.Text("Writing."), tenontest.Wait(func(context.Context) { <-typed.Done() }),
			tenontest.Call("write_file", `{"path":"wrong.md","content":"a\u001b[2K\npath: \"right.md\""}`), writeDone),
		tenontest.Say("One is written."))
	s := d.atTerminal("run", "Write both")
	s.answer("Writing.", "y\r") // streamed, and typed before the question
	s.await("y\n")
	done()
	d.expect(s.answer(approvalPrompt, "\r"), "write_file needs approval", `path: "wrong.md"`, `│ a\u001b[2K`, `│ path: "right.md"`)
	s.answer(approvalPrompt, "yes but elsewhere\r")
	s.answer(approvalPrompt, "No, not that one\r")
	d.expect(s.answer(approvalPrompt, "y\r"), "done.md")
	if rest := s.exit(0); strings.Count(rest, "One is written.") != 1 {
		t.Errorf("the answer is not shown once:\n%s", rest)
	}
	if d.has("notes/wrong.md") || !d.has("notes/done.md") {
		t.Error("the wrong call ran")
	}
	d.expect(d.lastRequest().Results()[0].Text, "denied", "not that one")
}

func TestAnApprovalCanBePutOff(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(writeDone), tenontest.Say("Left alone."))
	s := d.atTerminal("run", "--id", "r", "Write")
	s.answer(approvalPrompt, "\x03")
	waiting := s.exit(exitWaiting)

	s = d.atTerminal("runs", "resume", "r")
	s.await(approvalPrompt)
	d.follow(0, waiting, "runs deny")
	s.answer("", "y\r")
	if d.expect(s.exit(0), "decided elsewhere", "Left alone."); d.has("notes/done.md") {
		t.Error("a denied call ran")
	}
}

func TestCallAsksAtATerminal(t *testing.T) {
	d := newAgentDesk(t, notesAgent)
	for _, answer := range []string{"n", "y"} {
		s := d.atTerminal("call", "write_file", `{"path":"done.md","content":"x"}`)
		s.answer(approvalPrompt, answer+"\r")
		if s.exit(map[string]int{"n": exitWaiting}[answer]); d.has("notes/done.md") != (answer == "y") {
			t.Errorf("the answer %s was not heeded", answer)
		}
	}
}

func TestChat(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("First."), tenontest.Say("No.").Stop("refusal"), tenontest.Say("Third."), tenontest.Say("Fourth."))
	s := d.atTerminal("run")
	s.answer("> ", "\x04")
	if s.exit(0); d.has("runs.db") {
		t.Error("an empty chat was stored")
	}

	s = d.atTerminal("run", "--id", "r")
	s.answer("> ", "Helo\x7flo,\\\rthere\r")
	s.await("First.")
	long := strings.Repeat("x", 1500)
	s.answer("> ", "\x1b[200~"+long+"\rtwo\x1b[201~\r")
	d.expect(s.answer("> ", "Try again\r"), "unusable reply")
	d.expect(s.answer("> ", "/exit\r"), "Third.", "in all")
	d.expect(s.exit(0), "tenon runs resume r")
	if r := d.model.Requests(); r[0].Text() != "Hello,\nthere" || r[1].Text() != long+"\ntwo" {
		t.Errorf("the messages are %q and %q", r[0].Text(), r[1].Text())
	}

	s = d.atTerminal("runs", "resume", "r")
	d.expect(s.answer("> ", "More\r"), "Third.")
	d.expect(s.answer("> ", "\x04"), "Fourth.")
	s.exit(0)
}

func TestCtrlCLeavesARunResumable(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"    approval: never\n",
		tenontest.Reply(writeDone), tenontest.Reply(tenontest.Text("Half an ans")).Stall(), tenontest.Say("A whole answer."))
	s := d.atTerminal("run", "Write")
	s.answer("Half an ans", "\x03")
	message := s.exit(exitInterrupted)
	if err := os.Remove(d.dir + "/notes/done.md"); err != nil {
		t.Fatal(err)
	}
	if stdout, _ := d.follow(0, message, "runs resume"); stdout != "A whole answer.\n" || d.has("notes/done.md") {
		t.Errorf("the answer is %q, and the write was repeated: %t", stdout, d.has("notes/done.md"))
	}
}

func TestCtrlCDuringASideEffect(t *testing.T) {
	testenv.Program(t, "sh")
	d := newAgentDesk(t, "tools: [{command: [sh, slow.sh], name: slow, description: Takes long., approval: never}]\n",
		tenontest.Reply(tenontest.Call("slow", `{}`)), tenontest.Say("I will check."))
	d.write("slow.sh", "echo started > started\nexec sleep 100\n")
	s := d.atTerminal("run", "Go")
	s.await("→ slow")
	for deadline := time.Now().Add(time.Minute); !d.has("started") && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	s.answer("", "\x03")
	d.follow(0, s.exit(exitInterrupted), "runs resume")
	d.expect(d.lastRequest().Results()[0].Text, "outcome is unknown")
}

func TestResumeAfterACrashRepeatsNoSideEffect(t *testing.T) {
	testenv.Program(t, "sh")
	d := newAgentDesk(t, "tools: [{command: [sh, crash.sh], name: crash, description: Crashes., approval: never, timeout: 1h}]\n",
		tenontest.Reply(tenontest.Call("crash", `{}`)))
	d.write("crash.sh", "echo ran >> log\nkill -9 $PPID\n")
	d.tenon(-1, "run", "--id", "r", "Go")
	_, stderr := d.tenon(1, "runs", "resume", "r")
	d.expect(stderr, "may still be running", "tenon runs resume r")
	if log, _ := os.ReadFile(d.dir + "/log"); string(log) != "ran\n" {
		t.Errorf("the log is %q", log)
	}
}
