package main

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tenontest"
)

// An agentDesk is a user's folder with an agent file, a store and a scripted model.
type agentDesk struct {
	t     *testing.T
	dir   string
	model *tenontest.Server
	env   []string
	stdin string
}

const notesAgent = "tools:\n  - files: notes\n    write: true\n"

var (
	readTodo  = tenontest.Call("read_file", `{"path":"todo.md"}`)
	writeDone = tenontest.Call("write_file", `{"path":"done.md","content":"Milk\nEggs\n"}`)
)

func newAgentDesk(t *testing.T, agent string, script ...tenontest.Turn) *agentDesk {
	t.Helper()
	if testing.Short() {
		t.Skip("starting programs is slow")
	}
	d := &agentDesk{t: t, dir: t.TempDir(), model: tenontest.NewServer(t, script...)}
	d.env = []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + d.dir, "NO_COLOR=1",
		"TENON_STORE=" + filepath.Join(d.dir, "runs.db"), "ANTHROPIC_BASE_URL=" + d.model.URL, "ANTHROPIC_API_KEY=dummy",
	}
	d.write("agent.yaml", agent)
	d.write("notes/todo.md", "Buy milk.\n")
	return d
}

func (d *agentDesk) write(name, text string) {
	d.t.Helper()
	path := filepath.Join(d.dir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		d.t.Fatal(err)
	}
}

func (d *agentDesk) has(name string) bool {
	_, err := os.Stat(filepath.Join(d.dir, name))
	return err == nil
}

func (d *agentDesk) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(d.t.Context(), 2*time.Minute)
	d.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "tenon", args...)
	cmd.Dir, cmd.Env = d.dir, d.env
	return cmd
}

// tenon runs the program, which must end with that status.
func (d *agentDesk) tenon(status int, args ...string) (stdout, stderr string) {
	d.t.Helper()
	var out, log bytes.Buffer
	cmd := d.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(d.stdin), &out, &log
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		d.t.Fatalf("tenon %q: %v, want status %d\n%s%s", args, err, status, &out, &log)
	}
	return out.String(), log.String()
}

// follow runs the command that a message suggests.
func (d *agentDesk) follow(status int, message, command string) (stdout, stderr string) {
	d.t.Helper()
	_, rest, found := strings.Cut(message, "tenon "+command)
	if !found {
		d.t.Fatalf("%q is not suggested in:\n%s", command, message)
	}
	line, _, _ := strings.Cut(rest, "\n")
	return d.tenon(status, strings.Fields(command+line)...)
}

func (d *agentDesk) expect(text string, parts ...string) {
	d.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (d *agentDesk) lastRequest() *tenontest.Request {
	requests := d.model.Requests()
	return requests[len(requests)-1]
}

func TestRunGivesAPipeOnlyTheAnswer(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"limits: {backoff: 1ms}\n",
		tenontest.Reply(tenontest.Text("Let me look."), readTodo, tenontest.Call("read_file", `{"path":"../agent.yaml"}`)),
		tenontest.Say("You need br").Drop(),
		tenontest.Say("You need \x1b[2Jmilk."))
	stdout, stderr := d.tenon(0, "run", "What", "do I need?")
	if stdout != `You need \u001b[2Jmilk.`+"\n" {
		t.Errorf("the answer is %q", stdout)
	}
	d.expect(stderr, "Let me look.\n→ read_file", "✓ read_file", "✗ read_file", "discarded", "2 calls", "$0.0")
	d.expect(d.model.Requests()[0].Text(), "What do I need?")
}

func TestRunReadsStandardInput(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("Fine.").Times(2))
	_, stderr := d.tenon(1, "run")
	d.expect(stderr, "give a prompt")
	d.stdin = "\ufeffone\r\ntwo\r\n"
	if _, stderr := d.tenon(0, "run", "--quiet"); stderr != "" || d.lastRequest().Text() != "one\ntwo" {
		t.Errorf("the prompt is %q, and standard error %q", d.lastRequest().Text(), stderr)
	}
	d.tenon(0, "run", "--model", "claude-haiku-4-5", "Review:", "-")
	if r := d.lastRequest(); r.Text() != "Review:\n\none\ntwo" || r.Model != "claude-haiku-4-5" {
		t.Errorf("%s got %q", r.Model, r.Text())
	}
}

func TestRunPrintsEventsAsJSON(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(readTodo), tenontest.Reply(tenontest.Text("Hi"), writeDone))
	stdout, _ := d.tenon(exitWaiting, "run", "--json", "--id", "first", "Go")
	var kinds []string
	var last gjson.Result
	for line := range strings.Lines(stdout) {
		if last = gjson.Parse(line); !gjson.Valid(line) || last.Get("run").Str != "first" {
			t.Errorf("bad line %q", line)
		}
		kinds = append(kinds, last.Get("kind").Str)
	}
	if got := strings.Join(slices.Compact(kinds), " "); got != "start reply call result text reply end" {
		t.Errorf("the events are %s", got)
	}
	if last.Get("result.pending.0.name").Str != "write_file" || last.Get("error").Str == "" {
		t.Errorf("the end is %s", last)
	}
	_, stderr := d.tenon(1, "run", "--id", "first", "Again")
	d.expect(stderr, "tenon runs resume first")
}

func TestResumeFindsTheAgentFile(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(writeDone), tenontest.Say("Written."), tenontest.Say("Welcome."))
	d.stdin = "y\n" // not a terminal, so not an approval
	_, waiting := d.tenon(exitWaiting, "run", "--id", "r", "Write it")
	d.follow(exitWaiting, waiting, "runs resume")
	if d.has("notes/done.md") {
		t.Fatal("the call ran without approval")
	}
	elsewhere := *d
	elsewhere.dir = t.TempDir()
	approved, _ := elsewhere.follow(0, waiting, "runs approve")
	for range 2 { // the second time only repeats the answer
		if stdout, _ := elsewhere.follow(0, approved, "runs resume"); stdout != "Written.\n" || !d.has("notes/done.md") {
			t.Fatalf("got %q", stdout)
		}
	}

	if err := os.Rename(filepath.Join(d.dir, "agent.yaml"), filepath.Join(d.dir, "moved.yaml")); err != nil {
		t.Fatal(err)
	}
	_, stderr := d.tenon(1, "runs", "resume", "r", "Thanks")
	d.expect(stderr, "agent.yaml: name one with -f")
	if stdout, _ := d.tenon(0, "runs", "resume", "-f", "moved.yaml", "r", "Thanks"); stdout != "Welcome.\n" {
		t.Errorf("got %q", stdout)
	}
}

func TestResumeAfterALimitIsRaised(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"limits: {turns: 1}\n", tenontest.Reply(tenontest.Text("Looking."), readTodo), tenontest.Say("Milk."))
	stdout, stderr := d.tenon(1, "run", "--store", "other.db", "Go")
	if d.expect(stderr, "limits.turns (1)"); stdout != "" {
		t.Errorf("a stopped run gave the answer %q", stdout)
	}
	d.write("agent.yaml", notesAgent)
	stdout, _ = d.follow(0, stderr, "runs resume")
	d.expect(stdout, "Milk.")
}

func TestResumeCanRewind(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(readTodo), tenontest.Fail(400, "prompt is too long"), tenontest.Say("Shorter."))
	_, stderr := d.tenon(1, "run", "Go")
	stdout, _ := d.follow(0, stderr, "runs resume --rewind")
	if d.expect(stdout, "Shorter."); bytes.Contains(d.lastRequest().Body, []byte("Buy milk")) {
		t.Error("the last exchange was sent again")
	}
}

func TestRunSaysWhatIsMissing(t *testing.T) {
	d := newAgentDesk(t, "tools:\n  - files: notes\n    wirte: true\n")
	_, stderr := d.tenon(1, "run", "Go")
	d.expect(stderr, `agent.yaml:3:5: `, `did you mean "write"?`)
	d.write("agent.yaml", notesAgent)
	d.env = d.env[:len(d.env)-2]
	_, stderr = d.tenon(1, "run", "Go")
	if d.expect(stderr, "ANTHROPIC_API_KEY"); d.has("runs.db") {
		t.Error("a run was stored")
	}
}

func TestAMistypedModelNeedsANewRun(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Fail(404, "model: claude-sonet"))
	_, stderr := d.tenon(1, "run", "Hello")
	d.expect(stderr, "model: claude-sonet", "A run keeps its model")
}

func TestTheModelCallsAToolFromCode(t *testing.T) {
	const agent = notesAgent + "    overrides: {read_file: {programmatic: true}}\n"
	d := newAgentDesk(t, agent,
		tenontest.Reply(tenontest.ServerCall("code_execution", `{"code":"..."}`), tenontest.CodeCall("read_file", `{"path":"todo.md"}`)),
		tenontest.Reply(tenontest.ServerResult(), tenontest.Text("Milk.")))
	listed, _ := d.tenon(0, "tools")
	d.expect(listed, "read, programmatic")
	d.tenon(0, "run", "--id", "r", "What do I need?")
	shown, _ := d.tenon(0, "runs", "show", "r")
	d.expect(shown, "code_execution (code 1)", "→ #1 read_file (from code 1)", "Buy milk.")

	d.write("agent.yaml", agent+"model: claude-haiku-4-5\n")
	_, stderr := d.tenon(1, "tools")
	d.expect(stderr, "agent.yaml:", "remove programmatic: true")
}

func TestThePartsOfAContinuedReplyAreNotShownAsDiscarded(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"betas: [resumption-2026-10-08]\nparams: {resumption: {type: enabled}}\n",
		tenontest.Reply(tenontest.Text("Milk"), tenontest.Incomplete(tenontest.Text(" and"))).Resumable(), tenontest.Say(" and eggs."))
	stdout, _ := d.tenon(0, "run", "--id", "r", "What do I need?")
	d.expect(stdout, "Milk and eggs.")
	shown, _ := d.tenon(0, "runs", "show", "r")
	if d.expect(shown, "part of a reply · max_tokens · to be continued", "reply · end_turn"); strings.Contains(shown, "discarded") {
		t.Errorf("a part is shown as discarded:\n%s", shown)
	}
}
