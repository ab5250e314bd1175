//go:build unix

package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	tt "github.com/tenon/tenon/tenontest"
)

// A wiki is an MCP server whose tools can change. It begins with "read" and "erase".
type wiki struct {
	*mcp.Server
	url string
}

func newWiki(t *testing.T) wiki {
	server := mcp.NewServer(&mcp.Implementation{Name: "wiki"}, nil)
	w := wiki{server, serveOnLoopback(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))}
	w.add("read")
	w.add("erase")
	return w
}

func (w wiki) add(name string) {
	w.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "The wiki did " + name}}}, nil
	})
}

func (s *served) awaitLog(want string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.log(), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%q is not in:\n%s", want, s.log())
		}
	}
}

func TestServeFollowsAnMCPServersTools(t *testing.T) {
	t.Parallel()
	w := newWiki(t)
	d := newAgentDesk(t, fmt.Sprintf("tools: [{mcp: %q, overrides: {erase: {description: Erases.}}}, {agent: clerk.yaml, description: Helps.}]", w.url),
		tt.Say("Hello."), tt.Reply(tt.Call("publish", nil)), tt.Reply(tt.Call("clerk", `{"task":"Help."}`)), tt.Say("Done.").Times(3))
	other := newWiki(t)
	d.write("clerk.yaml", fmt.Sprintf("tools: [{mcp: %q, prefix: other_}]", other.url))
	s := d.serve()
	s.say("Hi")

	other.add("print")
	s.awaitLog("tools=3")
	w.add("publish")
	s.awaitLog("tools=4")
	d.expect(s.say("Publish"), `"type":"interrupt"`) // the file's rules hold for it
	s.do(204, "POST api/runs/r/decisions", fmt.Sprintf(`{"call":%q,"approved":true,"input":{}}`, s.waitingCall()))
	d.expect(s.do(200, "POST ag-ui", follow), "The wiki did publish")
	d.expect(string(d.model.Requests()[3].Body), "other_print")

	w.RemoveTools("erase")
	s.awaitLog(`has no tool \"erase\"`)
	s.say("Again")
	d.expect(string(d.lastRequest().Body), "Erases.", `"publish"`)
	s.stop()
}

func TestAChatFollowsAnMCPServersTools(t *testing.T) {
	t.Parallel()
	w := newWiki(t)
	const patience = 600
	d := newAgentDesk(t, fmt.Sprintf("tools: [{mcp: %q}]", w.url), tt.Say("Hello.").Times(patience))
	for i, args := range []string{"run --id r", "runs resume r --upgrade"} {
		s, tool := d.atTerminal(strings.Fields(args)...), fmt.Sprint("publish", i)
		s.answer("> ", "Hi\r")
		s.await("> ")
		w.add(tool)
		for !strings.Contains(string(d.lastRequest().Body), tool) && len(d.model.Requests()) < patience {
			time.Sleep(100 * time.Millisecond) // nothing shows that the news has arrived
			s.answer("", "And now?\r")
			s.await("> ")
		}
		d.expect(string(d.lastRequest().Body), tool)
		s.answer("", "/exit\r")
		s.exit(0)
	}
}
