package main

import (
	"bufio"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tenontest"
)

func TestToolsPrintsWhatTheModelGets(t *testing.T) {
	d := newAgentDesk(t, "system: Be brief.\n"+notesAgent, tenontest.Say("Hello."))
	stdout, stderr := d.tenon(0, "tools")
	d.expect(stdout+stderr, "read_file", "write, ask first", "4 tools")
	stdout, _ = d.tenon(0, "tools", "--json")
	d.tenon(0, "run", "Hello")
	if got, sent := gjson.Get(stdout, "@ugly").Raw, gjson.GetBytes(d.lastRequest().Body, "tools").Raw; got != sent {
		t.Errorf("printed %s\nsent    %s", got, sent)
	}
	stdout, _ = d.tenon(0, "tools", "write_file")
	d.expect(stdout, "write_file (write, ask first)", "completely or not at all", `"overwrite"`)
	_, stderr = d.tenon(1, "tools", "readfile")
	d.expect(stderr, `did you mean "read_file"?`)
}

func TestAnAgentFileIsNotTakenForAnArgument(t *testing.T) {
	d := newAgentDesk(t, notesAgent, tenontest.Say("It has one source."))
	d.write("other.yaml", notesAgent)
	for _, command := range []string{"run", "tools", "call", "mcp"} {
		_, stderr := d.tenon(1, command, "other.yaml", "Hello")
		d.expect(stderr, "tenon "+command+" -f other.yaml")
	}
	d.tenon(0, "run", "-f", "agent.yaml", "other.yaml", "does what?")
	_, stderr := d.tenon(1, "call", "read_file", "path=todo.md")
	d.expect(stderr, "must be a JSON object")
}

func TestCallRunsOneTool(t *testing.T) {
	d := newAgentDesk(t, notesAgent+"limits: {result_bytes: 1000}\n")
	stdout, _ := d.tenon(0, "call", "read_file", `{"path": "todo.md"}`)
	d.expect(stdout, "Buy milk.")
	_, stderr := d.tenon(1, "call", "read_file", `{"path": 1}`)
	d.expect(stderr, "path")
	stdout, _ = d.tenon(1, "call", "--json", "read_file", `{path}`)
	d.expect(stdout, `"is_error": true`, "not valid JSON")
	d.write("notes/long.md", strings.Repeat("word\n", 1000))
	if stdout, _ := d.tenon(0, "call", "read_file", `{"path": "long.md"}`); len(stdout) > 1300 {
		t.Errorf("the result has %d bytes", len(stdout))
	}

	d.stdin = `{"path": "done.md", "content": "x"}`
	if d.tenon(exitWaiting, "call", "write_file", "-"); d.has("notes/done.md") {
		t.Error("the call ran without approval")
	}
	stdout, _ = d.tenon(exitWaiting, "call", "--json", "write_file", "-")
	d.expect(stdout, `"needs_approval": true`)
	if d.tenon(0, "call", "--approve", "write_file", "-"); !d.has("notes/done.md") {
		t.Error("the approved call did not run")
	}
}

func TestMCPServesAnAgentFile(t *testing.T) {
	d := newAgentDesk(t, notesAgent)
	d.write("client.yaml", "tools: [{mcp: tenon mcp -f agent.yaml, trust: true}]\n")
	stdout, _ := d.tenon(0, "call", "-f", "client.yaml", "read_file", `{"path": "todo.md"}`)
	d.expect(stdout, "Buy milk.")
	_, stderr := d.tenon(1, "call", "-f", "client.yaml", "--server-logs", "--approve", "write_file", `{"path": "done.md", "content": "x"}`)
	if d.expect(stderr, "--ask-client"); d.has("notes/done.md") {
		t.Error("the server ran a call without approval")
	}
}

func TestMCPServesHTTP(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs signals")
	}
	d := newAgentDesk(t, "tools: [{files: notes}]\n")
	_, stderr := d.tenon(1, "mcp", "--http", ":0")
	d.expect(stderr, "TENON_MCP_TOKEN")

	d.env = append(d.env, "TENON_MCP_TOKEN=open-sesame")
	server := d.command("mcp", "--http", "127.0.0.1:0")
	log, err := server.StderrPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("cannot start the server", err)
	}
	line, _ := bufio.NewReader(log).ReadString('\n')
	client := "tools:\n  - trust: true\n    mcp: " + strings.TrimPrefix(line, "Serving MCP at ")
	d.write("client.yaml", client)
	_, stderr = d.tenon(1, "tools", "-f", "client.yaml")
	d.expect(stderr, "client.yaml:3:10: ", "401")
	d.write("client.yaml", client+"    headers:\n      Authorization: Bearer ${TENON_MCP_TOKEN}\n")
	stdout, _ := d.tenon(0, "call", "-f", "client.yaml", "list_files")
	d.expect(stdout, "todo.md")
	_ = server.Process.Signal(os.Interrupt)
	if err := server.Wait(); err != nil {
		t.Error(err)
	}
}
