package main

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/cloudtest"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
)

// onCloud puts a cloud's front before the desk's model, which can also still be reached directly.
func (d *agentDesk) onCloud(name string) *cloudtest.Front {
	front := cloudtest.Start(d.t, name, d.model)
	d.env = append(d.env, front.Env...)
	return front
}

func (d *agentDesk) expectServed(front *cloudtest.Front, want int64) {
	d.t.Helper()
	if got := front.Served.Load(); got != want {
		d.t.Errorf("the cloud has served %d requests, want %d", got, want)
	}
}

func TestRunAndResumeOnEachCloud(t *testing.T) {
	for _, name := range cloudtest.Clouds {
		t.Run(name, func(t *testing.T) {
			d := newAgentDesk(t, notesAgent, tenontest.Reply(readTodo, writeDone), tenontest.Say("Noted."))
			front := d.onCloud(name)
			_, log := d.tenon(exitWaiting, "run", "--cloud", name, "Tick off my list.")
			d.follow(0, log, "runs approve")
			if out, _ := d.follow(0, log, "runs resume"); out != "Noted.\n" || !d.has("notes/done.md") {
				t.Errorf("the answer is %q, or the file was not written", out)
			}
			d.expectServed(front, 2)
		})
	}
}

func TestWhichCloudARunUses(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("Hello.").Forever())
	d.write("vertex.yaml", notesAgent+"cloud: vertex\n")
	bedrock, vertex := d.onCloud("bedrock"), d.onCloud("vertex")
	d.env = append(d.env, "TENON_CLOUD=bedrock")
	for _, step := range []struct {
		command         string
		bedrock, vertex int64
	}{
		{"run --id by-variable Hi.", 1, 0},
		{"run --id by-file -f vertex.yaml Hi.", 0, 1},
		{"run --id by-flag -f vertex.yaml --cloud anthropic Hi.", 0, 0},
		{"runs resume by-flag More.", 0, 0},
		{"runs resume by-variable -f vertex.yaml More.", 1, 0},
		{"runs resume by-file --cloud bedrock More.", 1, 0},
		{"runs resume by-file More.", 0, 1},
	} {
		d.tenon(0, strings.Fields(step.command)...)
		got := [2]int64{bedrock.Served.Swap(0), vertex.Served.Swap(0)}
		if want := [2]int64{step.bedrock, step.vertex}; got != want {
			t.Errorf("%s: Bedrock and Vertex served %v, want %v", step.command, got, want)
		}
	}
}

const todoCase = "cases:\n  - prompt: What is on my list?\n    calls: [{tool: read_file}]\n"

func TestEvalOnACloud(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Reply(readTodo).Forever())
	d.write("cases.yaml", todoCase)
	d.write("vertex.yaml", notesAgent+"cloud: vertex\n")
	d.write("tools.json", `[{"name":"read_file","description":"Reads a file.","input_schema":{"type":"object"}}]`)
	bedrock, vertex := d.onCloud("bedrock"), d.onCloud("vertex")
	eval := []string{"eval", "cases.yaml", "--trials", "1", "--threshold", "1"}

	d.tenon(0, slices.Concat(eval, []string{"--tools", "tools.json", "--cloud", "bedrock"})...)
	d.expectServed(bedrock, 1)
	d.tenon(0, slices.Concat(eval, []string{"--tools", "tools.json", "-f", "vertex.yaml"})...)
	d.expectServed(vertex, 2)
}

func TestWorkerOnACloud(t *testing.T) {
	address, queue := testenv.Var(t, "TENON_TEST_TEMPORAL"), "test-"+rand.Text()
	d := newAgentDesk(t, notesAgent, tenontest.Reply(readTodo), tenontest.Say("Milk."))
	front := d.onCloud("bedrock")
	worker := d.command("worker", "--temporal", address, "--queue", queue, "--cloud", "bedrock")
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = worker.Wait() }) // the end of the test stops it

	if out, _ := d.tenon(0, "run", "--temporal", address, "--queue", queue, "--id", "list", "What do I need?"); out != "Milk.\n" {
		t.Errorf("the answer is %q", out)
	}
	d.expectServed(front, 2)
	_, log := d.tenon(1, "runs", "resume", "list", "--cloud", "vertex")
	d.expect(log, "give it to the workers")
}

func TestCloudMistakes(t *testing.T) {
	d := newAgentDesk(t, notesAgent)
	d.write("typo.yaml", "cloud: bedrok\n"+notesAgent)
	d.onCloud("bedrock").Refuse.Store(true)
	for command, want := range map[string]string{
		"run --cloud azure Hi.":                          "choose from anthropic, bedrock,",
		"tools -f typo.yaml":                             `typo.yaml:1:8: there is no cloud "bedrok"`,
		"run --cloud foundry Hi.":                        "set ANTHROPIC_FOUNDRY_RESOURCE",
		"worker --cloud foundry":                         "set ANTHROPIC_FOUNDRY_RESOURCE",
		"run --cloud bedrock --managed Hi.":              "bedrock has no Managed Agents",
		"run --cloud bedrock --temporal localhost:1 Hi.": "give it to the workers",
		"run --cloud bedrock Hi.":                        "check your AWS credentials",
	} {
		_, log := d.tenon(1, strings.Fields(command)...)
		d.expect(log, want)
	}
}
