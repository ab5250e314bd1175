package mcptool_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
)

func done(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return say("Done.") }

// changingServer has a tool "change" that adds two tools, removes one, and makes a read a write.
// Its list may be cached for an hour.
func changingServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "changing"}, nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok {
				list.TTLMs = 3_600_000
			}
			return result, err
		}
	})
	server.AddTool(&mcp.Tool{Name: "look", InputSchema: map[string]any{"type": "object"}, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, done)
	addTool(server, "old", done)
	addTool(server, "change", func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		for _, name := range []string{"look", "junk", "new"} {
			addTool(server, name, done)
		}
		server.RemoveTools("old")
		return done(ctx, req)
	})
	return server
}

// following connects, and returns a function that waits for OnChange to get the named tools.
func following(t *testing.T, cfg config) (*mcptool.Client, func(want string) []*tenon.Tool) {
	changes := make(chan []*tenon.Tool, 100)
	cfg.OnChange = func(tools []*tenon.Tool) { changes <- tools }
	c := connect(t, cfg)
	return c, func(want string) []*tenon.Tool {
		t.Helper()
		for {
			select {
			case tools := <-changes:
				if namesOf(tools) == want {
					return tools
				}
			case <-time.After(time.Minute):
				t.Fatalf("the tools are still %s", names(c))
			}
		}
	}
}

func TestTheListIsFollowed(t *testing.T) {
	for name, server := range map[string]func(*testing.T) config{
		"older":       func(t *testing.T) config { return config{URL: listen(t, sdkServer(changingServer(), versions[0]))} },
		"newer":       func(t *testing.T) config { return config{URL: listen(t, sdkServer(changingServer(), versions[1]))} },
		"stdio":       func(t *testing.T) config { return program(t, "changing") },
		"newer stdio": func(t *testing.T) config { return program(t, "modern") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := server(t)
			server.Trust, server.Include = true, []string{"*e*", "old", "look"}
			c, await := following(t, server)
			old, look := find(t, c, "old"), find(t, c, "look")
			model := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("change", nil)), tenontest.Say("Done."), tenontest.Reply(tenontest.Call("new", nil)), tenontest.Say("Done."))
			cfg := tenon.Config{Client: model.Client(), Tools: c.Tools(), Store: newStore(t), AutoUpgrade: true}
			agent, err := tenon.New(cfg)
			must(t, err)
			res, err := agent.Run(t.Context(), "Change.")
			must(t, err)

			cfg.Tools = await("change look new")
			agent, err = tenon.New(cfg)
			must(t, err)
			conv, err := agent.Load(t.Context(), res.Conversation.ID())
			must(t, err)
			if res, err = conv.Send(t.Context(), "Use the new one."); err != nil || res.Calls[0].Result.Text() != "Done." || names(c) != "change look new" {
				t.Errorf("got %+v, %v, with the tools %s", res.Calls, err, names(c))
			}
			for want, stale := range map[string]*tenon.Tool{"no longer offers": old, "no longer says": look} {
				if got := callAs(t, stale, "", ""); !strings.Contains(got, "not made") || !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
}

func TestTheListIsFollowedAcrossARestart(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			var handler atomic.Value
			handler.Store(sdkServer(changingServer(), version))
			web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().(http.Handler).ServeHTTP(w, r) }))
			t.Cleanup(web.Close)
			_, await := following(t, config{URL: web.URL})

			next := mcp.NewServer(&mcp.Implementation{Name: "next"}, nil)
			addTool(next, "a", done)
			handler.Store(sdkServer(next, version))
			web.CloseClientConnections()
			await("a")
			addTool(next, "b", done)
			await("a b")
		})
	}
}

// A pipeListener connects in memory, so that a test's clock can be a fake one.
type pipeListener struct {
	net.Listener // nil, as only these methods are used
	conns        chan net.Conn
}

func (l pipeListener) Close() error { return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	l.conns <- far
	return near, nil
}

func TestTheListIsFollowedAfterALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := changingServer()
		var isDown atomic.Bool
		next, pipes := sdkServer(server, versions[1]), pipeListener{conns: make(chan net.Conn)}
		web := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if isDown.Load() {
				http.Error(w, "Back soon.", http.StatusServiceUnavailable)
				return
			}
			next.ServeHTTP(w, r)
		})}
		go func() { _ = web.Serve(pipes) }()
		t.Cleanup(func() {
			close(pipes.conns)
			web.Close()
		})
		client := &http.Client{Transport: &http.Transport{DialContext: pipes.dial}}
		_, await := following(t, config{URL: "http://127.0.0.1", options: options{HTTPClient: client}})

		isDown.Store(true)
		addTool(server, "new", done)
		time.Sleep(time.Hour)
		isDown.Store(false)
		await("change look new old")
	})
}

func TestProgressIsPassedOn(t *testing.T) {
	for _, version := range versions {
		reports := []mcp.ProgressNotificationParams{{Progress: 1}, {Progress: 2.5, Total: 4, Message: "Copying"}}
		seen := make(chan struct{}, len(reports))
		server := mcp.NewServer(&mcp.Implementation{Name: "slow"}, nil)
		addTool(server, "copy", func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			for _, report := range reports {
				report.ProgressToken = req.Params.GetProgressToken()
				_ = req.Session.NotifyProgress(ctx, &report)
				select {
				case <-seen:
				case <-ctx.Done():
				}
			}
			return done(ctx, req)
		})
		model := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("copy", nil)), tenontest.Say("Done."))
		agent, err := tenon.New(tenon.Config{Client: model.Client(), Tools: connect(t, config{URL: listen(t, sdkServer(server, version))}).Tools()})
		must(t, err)
		conv, err := agent.Start(t.Context(), nil)
		must(t, err)
		must(t, conv.Add(t.Context(), "Copy."))
		var notes []string
		for e, err := range conv.Stream(t.Context()) {
			if must(t, err); e.Kind == tenon.EventProgress {
				notes = append(notes, e.Text)
				seen <- struct{}{}
			}
		}
		if got := strings.Join(notes, "|"); got != "1 done|Copying (2.5 of 4)" {
			t.Errorf("%s: the notes are %s", version, got)
		}
	}
}
