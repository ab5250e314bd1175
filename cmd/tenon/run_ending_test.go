package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

// refuseRecord makes the store fail on the record at that position, until mend is called.
func (d *agentDesk) refuseRecord(position string) (mend func()) {
	d.t.Helper()
	must := func(err error) {
		if d.t.Helper(); err != nil {
			d.t.Fatal(err)
		}
	}
	path := filepath.Join(d.dir, "runs.db")
	s, err := sqlite.Open(d.t.Context(), path)
	must(err)
	must(s.Close())
	db, err := sqlite3.Open(path)
	must(err)
	d.t.Cleanup(func() { db.Close() })
	must(db.Exec(`PRAGMA busy_timeout = 60000; CREATE TRIGGER refuse BEFORE INSERT ON records
		WHEN NEW.position = ` + position + ` BEGIN SELECT raise(ABORT, 'no room'); END`))
	return func() { must(db.Exec(`DROP TRIGGER refuse`)) }
}

func TestAResultOutlastsAFailingStore(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"    approval: never\n", tenontest.Reply(writeDone), tenontest.Say("Written."))
	mend := d.refuseRecord("4") // after the opening, the message, the reply and the start
	var out bytes.Buffer
	cmd := d.command("run", "--json", "Write it")
	cmd.Stdout = &out
	pipe, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start the run", err)
	}
	log := bufio.NewReader(pipe)
	line, _ := log.ReadString('\n')
	d.expect(line, "no room")
	mend()
	rest, _ := io.ReadAll(log)
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v: %s", err, rest)
	}
	if results := d.lastRequest().Results(); len(results) != 1 || results[0].IsError || strings.Count(out.String(), `"kind":"result"`) != 1 {
		t.Errorf("the model got %v, and the events are:\n%s", results, &out)
	}
}

func TestAMessageThatIsNotStoredIsNoSuccess(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("Hello."))
	mend := d.refuseRecord("1")
	stdout, stderr := d.tenon(1, "run", "--json", "--id", "r", "Hi")
	if d.expect(stderr, "no room", "was not sent", "resume r MESSAGE"); stdout != "" {
		t.Errorf("a start with no end: %s", stdout)
	}
	mend()
	_, stderr = d.tenon(1, "runs", "resume", "r")
	d.expect(stderr, "no message to answer")
	stdout, _ = d.follow(0, stderr, "runs resume")
	d.expect(stdout, "Hello.")
}

func TestARewoundMessageGetsNoOlderAnswer(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("Hello."), tenontest.Fail(400, "prompt is too long"))
	d.tenon(0, "run", "--id", "r", "Hi")
	stdout, stderr := d.tenon(1, "runs", "resume", "--json", "r", "A long one")
	if strings.Contains(stdout, "Conversation.Rewind") {
		t.Errorf("the library's remedy is in %s", stdout)
	}
	stdout, stderr = d.follow(1, stderr, "runs resume --rewind")
	if d.expect(stderr, "--rewind left it out", "resume r MESSAGE"); stdout != "" {
		t.Errorf("the answer is %q", stdout)
	}
}

func TestApprovingACallThatAMessageClosed(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(writeDone), tenontest.Say("I will not."))
	_, waiting := d.tenon(exitWaiting, "run", "--id", "r", "Write it")
	ended, _ := d.tenon(0, "runs", "resume", "--json", "r", "Do not")
	_, stderr := d.follow(1, waiting, "runs approve")
	d.expect(stderr, "does not wait for approval", "sent a new message")

	shown, _ := d.tenon(0, "runs", "show", "--json", "r")
	for _, field := range []string{"usage.turns", "total.turns"} {
		if got, want := gjson.Get(shown, field).Int(), gjson.Get(ended, `..#(kind=="end").result.`+field).Int(); got != want || got == 0 {
			t.Errorf("%s is %d in runs show, and %d in the run's result", field, got, want)
		}
	}
}

func TestCtrlCBeforeARunBegins(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs signals")
	}
	d := newAgentDesk(t, notesAgent)
	cmd := d.command("run")
	stdin, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start the run", err)
	}
	_, _ = stdin.Write(make([]byte, 2<<20)) // more than a pipe holds, so the program is reading
	_ = cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Error(err)
	}
}

func TestTheWayOnKeepsTheFileThatWasNamed(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(writeDone))
	d.write("other.yaml", notesAgent)
	d.tenon(exitWaiting, "run", "--id", "r", "Write it")
	_, stderr := d.tenon(exitWaiting, "runs", "resume", "-f", "other.yaml", "r")
	d.expect(stderr, "Then: tenon runs resume -f other.yaml r")
}

func TestAnEmptyAnswerIsAWarning(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(readTodo), tenontest.Reply(), tenontest.Say("Milk."))
	stdout, stderr := d.tenon(0, "run", "--quiet", "--id", "r", "What do I need?")
	if d.expect(stderr, "warning: the model ended its turn without a word"); stdout != "" {
		t.Errorf("the answer is %q", stdout)
	}
	shown, _ := d.tenon(0, "runs", "show", "r")
	d.expect(shown, "State  done", "without a word")
	if stdout, stderr = d.follow(0, stderr, "runs resume"); stdout != "Milk.\n" || strings.Contains(stderr, "warning") {
		t.Errorf("the next answer is %q, with:\n%s", stdout, stderr)
	}
}

// editStore runs SQL on the desk's store.
func (d *agentDesk) editStore(sql string) {
	d.t.Helper()
	db, err := sqlite3.Open(filepath.Join(d.dir, "runs.db"))
	if err != nil {
		d.t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(sql); err != nil || db.Changes() == 0 {
		d.t.Fatal("nothing was changed:", err)
	}
}

func TestARunWithNoMessageIsNeverDone(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("Hello."))
	mend := d.refuseRecord("1")
	d.tenon(1, "run", "--id", "r", "Hi")
	mend()
	var shown string
	for _, stored := range []string{"stopped", "done"} { // the first release stored the second
		d.editStore(`UPDATE conversations SET state = '` + stored + `'`)
		listed, _ := d.tenon(0, "runs", "list", "--json")
		done, _ := d.tenon(0, "runs", "list", "--json", "--state", "done")
		ended, _ := d.tenon(1, "runs", "resume", "--json", "r")
		if gjson.Get(listed, "conversations.0.state").Str != "stopped" || gjson.Get(done, "conversations.#").Int() != 0 {
			t.Errorf("stored as %s, it is listed as %s, and among those done as %s", stored, listed, done)
		}
		d.expect(ended, `"state":"stopped"`)
		shown, _ = d.tenon(0, "runs", "show", "r")
		d.expect(shown, "State  stopped", "no message to answer")
	}
	stdout, _ := d.follow(0, shown, "runs resume")
	d.expect(stdout, "Hello.")
}

func TestWarningsAreShown(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("Hello."))
	d.tenon(0, "run", "--id", "r", "Hi")

	// The Messages API gives no warnings, so a copy of the run gets one in its reply.
	s, err := sqlite.Open(t.Context(), filepath.Join(d.dir, "runs.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	records, err := s.Load(t.Context(), "r", 0)
	if err != nil {
		t.Fatal(err)
	}
	records[2] = append([]byte(`{"warnings":["an image was left out"],`), records[2][1:]...)
	if err := s.Append(t.Context(), tenon.Batch{ID: "copy", State: tenon.StateDone, Records: records}); err != nil {
		t.Fatal(err)
	}

	_, stderr := d.tenon(0, "runs", "resume", "--quiet", "copy")
	shown, _ := d.tenon(0, "runs", "show", "copy")
	for _, text := range []string{stderr, shown} {
		d.expect(text, "warning: an image was left out")
	}
}

func TestALimitOnAnUnknownCostGivesTheWayOn(t *testing.T) {
	const local, price = notesAgent + "model: local\n", "price: {input: 3, output: 15}\n"
	d := newAgentDesk(t, local+"limits: {turns: 1}\n", tenontest.Reply(readTodo), tenontest.Say("Milk."))
	d.model.AllowModels("local")
	d.tenon(1, "run", "--id", "r", "Go")
	d.write("agent.yaml", local+price+"limits: {dollars: 1}\n")
	_, stderr := d.tenon(1, "runs", "resume", "r")
	d.expect(stderr, "has no price", "Take limits.dollars out of the agent file")
	if strings.Contains(stderr, "Config") || strings.Contains(stderr, "Raise") {
		t.Errorf("the remedy is wrong:\n%s", stderr)
	}
	_, withPrice, _ := strings.Cut(stderr, "Or add price")
	stdout, _ := d.follow(0, withPrice, "runs resume")
	d.expect(stdout, "Milk.")
}
