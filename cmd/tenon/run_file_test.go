package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/tenontest"
)

const countOutput = "output: {type: object, properties: {count: {type: integer, minimum: 1}}, required: [count]}\n"

func TestRunHoldsEveryAnswerToOutput(t *testing.T) {
	t.Parallel()
	wrong := tenontest.Say(`{"count":0}`)
	for _, where := range [][]string{nil, {"--managed"}} {
		d := newAgentDesk(t, notesAgent+countOutput,
			tenontest.Reply(writeDone), wrong, tenontest.Say("```json\n{\"count\": 2}\n```"), wrong.Times(3), tenontest.Say(`{"count":3}`))
		_, log := d.tenon(exitWaiting, append([]string{"run", "--id", "r", "How many?"}, where...)...)
		d.follow(0, log, "runs approve")
		if out, _ := d.follow(0, log, "runs resume"); out != `{"count":2}`+"\n" {
			t.Errorf("%v: the answer is %q", where, out)
		}
		d.tenon(0, "runs", "post", "r", "And now?")
		for range 2 {
			out, log := d.tenon(1, "runs", "resume", "r")
			if d.expect(log, "/count: minimum"); out != "" {
				t.Errorf("%v: a wrong answer is printed: %q", where, out)
			}
		}
		out, _ := d.tenon(0, "runs", "resume", "--json", "r", "Try again.")
		d.expect(out, `"answer":{"count":3}`)
	}
}

func TestRunWithASubAgent(t *testing.T) {
	t.Parallel()
	task := tenontest.Reply(tenontest.Call("clerk", `{"task":"Tick it off."}`))
	d := newAgentDesk(t, "tools: [{agent: team/clerk.yaml, description: Keeps the list.}]\n",
		task, tenontest.Reply(writeDone), tenontest.Say("One."), tenontest.Say(`{"count":1}`), tenontest.Say("Done."),
		task, tenontest.Say("One.").Times(3), tenontest.Say("It failed."))
	d.write("team/clerk.yaml", "system: Be brief.\n"+notesAgent+countOutput)
	d.write("team/notes/todo.md", "Buy eggs.\n")
	_, log := d.tenon(exitWaiting, "run", "--id", "r", "Go.")
	d.expect(log, "Waits for approval, in a sub-agent: write_file")

	// From another folder, and with a changed file: a task that has begun keeps its prompt.
	d.write("team/clerk.yaml", "system: Be thorough.\n"+notesAgent+countOutput)
	elsewhere := *d
	elsewhere.dir = filepath.Join(d.dir, "notes")
	elsewhere.follow(0, log, "runs approve")
	if out, _ := elsewhere.follow(0, log, "runs resume"); out != "Done.\n" || !d.has("team/notes/done.md") {
		t.Errorf("the answer is %q, or the file was not written beside the sub-agent's", out)
	}
	d.expect(string(d.model.Requests()[2].Body), "Be brief.")
	d.expect(d.lastRequest().Results()[0].Text, `{"count":1}`)

	d.tenon(0, "runs", "resume", "r", "Again.")
	d.expect(string(d.model.Requests()[6].Body), "Be thorough.")
	if r := d.lastRequest().Results()[0]; !r.IsError {
		t.Errorf("a wrong answer reached the caller as %q", r.Text)
	}

	d.model.Add(tenontest.Say(`{"count":4}`), tenontest.Reply(writeDone))
	out, _ := d.tenon(0, "call", "clerk", `{"task":"Count."}`)
	d.expect(out, `{"count":4}`)
	_, log = d.tenon(exitWaiting, "call", "clerk", `{"task":"Write."}`)
	d.expect(log, "tenon run")
}

func TestASubAgentRunsOnItsCallersCloud(t *testing.T) {
	t.Parallel()
	d := newAgentDesk(t, "cloud: foundry\ntools: [{agent: b.yaml, description: Helps.}]\n",
		tenontest.Reply(tenontest.Call("b", `{"task":"Help."}`)), tenontest.Say("Done.").Times(3))
	d.write("b.yaml", "system: Help.\n")
	front := d.onCloud("foundry")
	d.tenon(0, "run", "Go.")
	d.tenon(0, "call", "b", `{"task":"Help."}`)
	d.expectServed(front, 4)
}

func TestServerLogsHideSecrets(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the server is a shell script")
	}
	d := newAgentDesk(t, "tools: [{mcp: [sh, server.sh], env: {A: '${API_TOKEN}', B_TOKEN: typed-in-4711}}]\n")
	d.write("inner.yaml", notesAgent)
	d.write("server.sh", `printf 'with first-' >&2; sleep 0.2; printf 'second\nlast %s' "$B_TOKEN" >&2; exec tenon mcp -f inner.yaml 2>/dev/null`)
	d.env = append(d.env, "API_TOKEN=first-second")
	_, log := d.tenon(0, "tools", "--server-logs")
	d.expect(log, "with ${API_TOKEN}\n", "last ${B_TOKEN}\n", "agent.yaml:1:")
	if strings.Contains(log, "first-") || strings.Contains(log, "4711") {
		t.Errorf("a secret is shown:\n%s", log)
	}
}
