package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// meanwhile runs tenon until the model is asked, then calls during, and returns what tenon printed.
func (d *agentDesk) meanwhile(asked <-chan struct{}, during func(), status int, args ...string) string {
	d.t.Helper()
	var out bytes.Buffer
	cmd := d.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-asked:
		during()
		<-ended
	case <-ended:
	}
	if cmd.ProcessState.ExitCode() != status {
		d.t.Fatalf("%v, want status %d:\n%s", cmd.ProcessState, status, &out)
	}
	return out.String()
}

func TestCancelStopsALocalRunInAnotherProcess(t *testing.T) {
	asked := make(chan struct{})
	d := newAgentDesk(t, notesAgent, tt.Reply(tt.Wait(func(ctx context.Context) { close(asked); <-ctx.Done() })), tt.Say("At last."))
	log := d.meanwhile(asked, func() { d.tenon(0, "runs", "cancel", "r") }, 1, "run", "--id", "r", "Go")
	d.expect(log, "the run was cancelled", "resume r MESSAGE")
	_, log = d.tenon(1, "runs", "resume", "r")
	out, _ := d.follow(0, log, "runs resume")
	d.expect(out, "At last.")
}

func TestARunAnswersAMessageThatIsPosted(t *testing.T) {
	asked, posted := make(chan struct{}), make(chan struct{})
	d := newAgentDesk(t, notesAgent, tt.Reply(tt.Wait(func(context.Context) { close(asked); <-posted }), tt.Text("Milk.")), tt.Say("Eggs too."))
	post := func() {
		defer close(posted)
		d.tenon(0, "runs", "post", "r", "And eggs?")
	}
	d.expect(d.meanwhile(asked, post, 0, "run", "--id", "r", "Go"), "Milk.\n+ A message was posted: And eggs?\nEggs too.\n")
}

func TestARetiredModelPointsToTheUpgrade(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"model: claude-haiku-4-5\n", tt.Say("Hello."), tt.Fail(404, "model: claude-haiku-4-5"), tt.Say("Back.").Times(2))
	d.tenon(0, "run", "--id", "r", "Hi")
	d.write("agent.yaml", notesAgent+"system: Be brief.\n")
	_, log := d.tenon(1, "runs", "resume", "r", "Again")
	d.follow(0, log, "runs resume")
	d.write("agent.yaml", notesAgent+"model: claude-haiku-4-5\n")
	d.tenon(0, "runs", "resume", "r", "And again")
	if model := d.lastRequest().Model; model != tenon.DefaultModel {
		t.Errorf("after the upgrade it asked %s", model)
	}
	shown, _ := d.tenon(0, "runs", "show", "r")
	d.expect(shown, "upgraded · "+tenon.DefaultModel, "Be brief.")
}

func TestAFileCanUpgradeItsRunsAndFallBack(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tt.Say("Hello."), tt.Fail(529, "overloaded"), tt.Say("Still here."))
	d.tenon(0, "run", "--id", "r", "Hi")
	d.write("agent.yaml", notesAgent+"auto_upgrade: true\nmodel: claude-opus-4-5\nfallbacks: [claude-haiku-4-5]\n")
	d.tenon(0, "runs", "resume", "r", "Again")
	if requests := d.model.Requests(); requests[1].Model != "claude-opus-4-5" || requests[2].Model != "claude-haiku-4-5" {
		t.Errorf("it asked %s, and then %s", requests[1].Model, requests[2].Model)
	}
	shown, _ := d.tenon(0, "runs", "show", "r")
	d.expect(shown, "by claude-haiku-4-5")

	d.write("agent.yaml", "fallbacks: [local]\nlimits: {dollars: 1}\n")
	_, log := d.tenon(1, "tools")
	d.expect(log, "agent.yaml:1:12", "take out the limit or this fallback")
}

func TestAnotherAgentChangesNothing(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"name: notes\n", tt.Reply(writeDone), tt.Say("Written."))
	d.write("other.yaml", notesAgent+"name: other\n")
	_, waiting := d.tenon(exitWaiting, "run", "--id", "r", "Write it")
	_, log := d.tenon(1, "runs", "resume", "-f", "other.yaml", "r", "Never mind")
	d.expect(log, `belongs to the agent "notes"`)
	approved, _ := d.follow(0, waiting, "runs approve")
	if d.follow(0, approved, "runs resume"); !d.has("notes/done.md") {
		t.Error("the call was closed")
	}
}

// converseAs puts a program's conversation before a user, as a fleet whose workers are such a program does.
func converseAs(r runsRig, script ...tt.Turn) (stdout, stderr string, err error) {
	var out, log strings.Builder
	cmd := runCommand()
	cmd.SetOut(&out)
	cmd.SetErr(&log)
	r.srv.Add(script...)
	c, err := r.agent.Start(r.Context(), nil)
	r.check(err)
	err = newSession(cmd, viewFlags{}, "").converse(r.Context(), c, "Go")
	return out.String(), log.String(), err
}

func TestARunShowsTheWorkOfSubAgents(t *testing.T) {
	r := newRunsRig(t, "", "640").withJob("job \x1b7").delegatingTo("studio")
	out, log, _ := converseAs(r, tt.Reply(runsDelegate("studio")), runsAskPrice, tt.Reply(tt.Text("An aside."), tt.Call("render", nil)))
	r.matches(log, `→ studio › price {}\n✓ studio › price .*640\n`, `… studio › render waits: job \\u001b7\n… studio waits\n`, "tenon runs wake")
	if out != "" || strings.Contains(log, "An aside.") {
		t.Errorf("a sub-agent's words are in:\n%s%s", out, log)
	}
}

func TestAHookThatStopsARunHasItsRemedy(t *testing.T) {
	for verdict, remedy := range map[error]string{
		tenon.Deny("too late"):   `denied: too late\nTo go on with a new message: tenon runs resume \w+ MESSAGE$`,
		context.DeadlineExceeded: `a hook failed.*\n.*Mend the hook.*tenon runs resume \w+$`,
	} {
		r := newRunsRig(t, "", "640").with(func(cfg *tenon.Config) {
			cfg.Hooks.BeforeRequest = func(context.Context, *tenon.HookRequest) error { return verdict }
		})
		_, _, err := converseAs(r)
		r.matches(fmt.Sprint(err), remedy)
	}
}
