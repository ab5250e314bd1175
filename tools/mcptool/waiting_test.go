package mcptool_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
)

// callApproving calls a tool once, on a server that approves all that it is asked about.
func callApproving(t *testing.T, tool *tenon.Tool, input map[string]any) (text string, failed bool) {
	t.Helper()
	url := serve(t, &mcptool.ServerOptions{Approve: func(context.Context, tenon.Call) error { return nil }}, tool)
	res, err := official(t, url, versions[0], nil).CallTool(t.Context(), &mcp.CallToolParams{Name: tool.Info().Name, Arguments: input})
	must(t, err)
	return res.Content[0].(*mcp.TextContent).Text, res.IsError
}

func TestAServedHandlerThatSuspendsRunsOnce(t *testing.T) {
	for name, option := range map[string]tenon.Option{"plain": {}, "approved": tenon.NeedsApproval(), "background": tenon.Background()} {
		var ran atomic.Int32
		render := plain("render", func(context.Context) (any, error) { ran.Add(1); return nil, tenon.Suspend("job 7") }, option)
		text, failed := callApproving(t, render, nil)
		if !failed || ran.Load() != 1 || !strings.Contains(text, "has begun") || !strings.Contains(text, "job 7") {
			t.Errorf("%s: it ran %d times, and gave %q", name, ran.Load(), text)
		}
	}
}

func TestAServedSubAgent(t *testing.T) {
	pay := plain("pay", func(context.Context) (any, error) { t.Error("it paid with no approval"); return nil, nil }, tenon.NeedsApproval())
	model := tenontest.NewServer(t, tenontest.Say("Nothing is due."), tenontest.Reply(tenontest.Call("pay", nil)))
	clerk, err := tenon.New(tenon.Config{Client: model.Client(), Tools: []*tenon.Tool{pay}})
	must(t, err)
	tool, task := clerk.AsTool("clerk", "Pays bills."), map[string]any{"task": "Pay what is due."}
	if text, failed := callApproving(t, tool, task); failed || text != "Nothing is due." {
		t.Errorf("its answer is %q", text)
	}
	if text, failed := callApproving(t, tool, task); !failed || !strings.Contains(text, "stopped to wait") || len(model.Requests()) != 2 {
		t.Errorf("after %d requests it gave %q", len(model.Requests()), text)
	}
}
