package mcptool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/mcptool"
)

var versions = []string{"2025-11-25", "2026-07-28"}

// official connects the SDK's own client.
func official(t *testing.T, url, version string, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: url}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	must(t, err)
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("asked for version %s and got %s", version, got)
	}
	return session
}

func block(source string) (b tenon.Block) {
	_ = json.Unmarshal([]byte(source), &b)
	return b
}

func TestApproval(t *testing.T) {
	approve := func(err error) *mcptool.ServerOptions {
		return &mcptool.ServerOptions{Approve: func(context.Context, tenon.Call) error { return err }}
	}
	ask := &mcptool.ServerOptions{AskClient: true}
	for name, tt := range map[string]struct {
		opts         *mcptool.ServerOptions
		answer, want string
	}{
		"by default":        {nil, "accept", "no one to ask"},
		"approved":          {approve(nil), "", "ran"},
		"denied":            {approve(errors.New("not on Fridays")), "accept", "not on Fridays"},
		"user accepts":      {ask, "accept", "ran"},
		"user declines":     {ask, "decline", "declined"},
		"user cancels":      {ask, "cancel", "declined"},
		"client cannot ask": {ask, "", "cannot ask"},
	} {
		for _, version := range versions {
			var ran atomic.Int32
			url := serve(t, tt.opts, plain("drop", func(context.Context) (any, error) { ran.Add(1); return "ran", nil }, tenon.NeedsApproval()))
			opts := new(mcp.ClientOptions)
			if tt.answer != "" {
				opts.ElicitationHandler = func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					if req.Params.Message != "Run drop with this input?\n{}" {
						t.Errorf("the question is %q", req.Params.Message)
					}
					return &mcp.ElicitResult{Action: tt.answer}, nil
				}
			}
			// The answer that comes unasked must count for nothing.
			res, err := official(t, url, version, opts).CallTool(t.Context(), &mcp.CallToolParams{
				Name: "drop", InputResponses: mcp.InputResponseMap{"approval": &mcp.ElicitResult{Action: "accept"}},
			})
			must(t, err)
			text := res.Content[0].(*mcp.TextContent).Text
			if runs := tt.want == "ran"; !strings.Contains(text, tt.want) || res.IsError == runs || (ran.Load() == 1) != runs || ran.Load() > 1 {
				t.Errorf("%s, %s: ran %d times and got %q", name, version, ran.Load(), text)
			}
		}
	}
}

func TestServedResults(t *testing.T) {
	give := func(name string, v any) *tenon.Tool {
		return plain(name, func(context.Context) (any, error) { return v, nil })
	}
	url := serve(t, nil, echo(),
		plain("panic", func(context.Context) (any, error) { panic("private") }),
		plain("unknown", func(context.Context) (any, error) { return nil, tenon.ErrOutcomeUnknown }),
		give("data", tenon.Output{Content: []tenon.Block{tenon.Text("shown")}, Data: "private"}),
		give("pdf", tenon.PDF([]byte("%PDF-1.4\n%%EOF\n"))),
		give("search", tenon.SearchResult("code", "Stairs", "Rise.", "Run.")),
		give("link", block(`{"type":"image","source":{"type":"url","url":"x://a"}}`)),
		give("flood", strings.Repeat("x", 1<<20)),
	)
	for _, version := range versions {
		session := official(t, url, version, nil)
		for name, want := range map[string]string{
			"echo":    `schema`,
			"panic":   `the tool crashed."}],"isError":true`,
			"unknown": `may or may not have taken effect`,
			"data":    `"content":[{"type":"text","text":"shown"}]`,
			"pdf":     `"mimeType":"application/pdf","blob":"JVBERi0xLjQKJSVFT0YK"`,
			"search":  `Stairs (code)\nRise.\nRun.`,
			"link":    `"type":"resource_link","uri":"x://a"`,
			"flood":   `Result cut`,
		} {
			params := &mcp.CallToolParams{Name: name}
			if name == "echo" {
				params.Arguments = map[string]any{"n": "many"}
			}
			res, err := session.CallTool(t.Context(), params)
			must(t, err)
			if got, _ := json.Marshal(res); !strings.Contains(string(got), want) || strings.Contains(string(got), "private") {
				t.Errorf("%s, %s: got %.400s", name, version, got)
			}
		}
	}
}

func TestNewServerNamesEveryFault(t *testing.T) {
	_, err := mcptool.NewServer([]*tenon.Tool{echo(), echo(), nil, tenon.Declare[struct{}]("later", "Later."), plain("a b", nil)}, nil)
	for _, want := range []string{`"echo": another tool`, "tool 3 is nil", `"later": it has no handler`, `"a b": the name`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHTTPGuards(t *testing.T) {
	url := serve(t, &mcptool.ServerOptions{Token: "dummy"}, echo())
	for want, changes := range map[int][]func(*http.Request){
		200: {func(*http.Request) {}},
		401: {func(r *http.Request) { r.Header.Del("Authorization") }, func(r *http.Request) { r.Header.Set("Authorization", "Bearer other") }},
		403: {func(r *http.Request) { r.Header.Set("Origin", "https://site.invalid") }, func(r *http.Request) { r.Host = "site.invalid" }},
	} {
		for i, change := range changes {
			req, _ := http.NewRequest("POST", url, strings.NewReader(initialize))
			req.Header = http.Header{"Authorization": {"Bearer dummy"}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
			change(req)
			resp, err := http.DefaultClient.Do(req)
			must(t, err)
			if resp.Body.Close(); resp.StatusCode != want {
				t.Errorf("case %d of %d: got %s", i+1, want, resp.Status)
			}
		}
	}
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func request(id int, tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q}}`+"\n", id, tool)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestServeAnswersWhatItHasRead(t *testing.T) {
	ended := make(chan struct{})
	server, err := mcptool.NewServer([]*tenon.Tool{
		plain("late", func(ctx context.Context) (any, error) {
			<-ended
			time.Sleep(50 * time.Millisecond)
			return "finished", ctx.Err()
		}),
		plain("hang", func(ctx context.Context) (any, error) { <-ctx.Done(); return nil, ctx.Err() }),
		plain("ask", func(context.Context) (any, error) { return "ran unasked", nil }, tenon.NeedsApproval()),
	}, &mcptool.ServerOptions{AskClient: true})
	must(t, err)
	in := strings.Replace(initialize, `"capabilities":{}`, `"capabilities":{"elicitation":{}}`, 1) + "\n" +
		request(2, "late") + request(3, "ask") + request(4, "hang") +
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":4}}` + "\n"
	end := readerFunc(func([]byte) (int, error) { close(ended); return 0, io.EOF })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out strings.Builder
	must(t, server.Serve(ctx, io.MultiReader(strings.NewReader(in), end), &out))
	if got := out.String(); !strings.Contains(got, "finished") || !strings.Contains(got, `"id":3,"error"`) || strings.Contains(got, "unasked") {
		t.Errorf("got %s", got)
	}
}

func TestServeStopsItsCallsWithItsContext(t *testing.T) {
	silence, w := io.Pipe()
	defer w.Close()
	for _, rest := range []io.Reader{silence, strings.NewReader("")} {
		ctx, cancel := context.WithCancel(t.Context())
		server, err := mcptool.NewServer([]*tenon.Tool{plain("hang", func(ctx context.Context) (any, error) {
			cancel()
			<-ctx.Done()
			return nil, ctx.Err()
		}, tenon.Timeout(time.Hour))}, nil)
		must(t, err)
		in := io.MultiReader(strings.NewReader(initialize+"\n"+request(2, "hang")), rest)
		if err := server.Serve(ctx, in, io.Discard); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
