package mcptool_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
)

const big = "123456789012345678901234567891"

// TestMain lets the test binary be a program, in the role that MCP_ROLE names.
func TestMain(m *testing.M) {
	switch role := os.Getenv("MCP_ROLE"); role {
	case "":
		os.Exit(m.Run())
	case "broken":
		fmt.Fprintln(os.Stderr, "set TOKEN first")
		os.Exit(2)
	case "child": // lives as long as its connection to the test
		conn, _ := net.Dial("tcp", os.Args[1])
		_, _ = io.Copy(io.Discard, conn)
	case "client":
		conformanceClient(os.Args[1])
	case "asking":
		_ = askingServer().Run(context.Background(), &mcp.StdioTransport{})
	case "changing":
		_ = changingServer().Run(context.Background(), &mcp.StdioTransport{})
	case "modern":
		server := changingServer()
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
				if method == "initialize" {
					return nil, errors.New("there is no handshake")
				}
				return next(ctx, method, req)
			}
		})
		_ = server.Run(context.Background(), &mcp.StdioTransport{})
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		child := exec.Command(os.Args[0], os.Args[1])
		child.Env = []string{"MCP_ROLE=child"}
		_ = child.Start()
		serveStdio(os.Stdin)
		_ = child.Wait()
	case "deaf": // stops reading in the middle of a long message
		silence, _ := io.Pipe()
		time.AfterFunc(5*time.Minute, func() { os.Exit(1) })
		serveStdio(io.MultiReader(io.LimitReader(os.Stdin, 10_000), silence))
	default:
		fmt.Println("Starting up\n{\"level\":\"info\"}")
		serveStdio(os.Stdin)
	}
}

func serveStdio(in io.Reader) {
	server, _ := mcptool.NewServer([]*tenon.Tool{
		echo(),
		plain("env", func(context.Context) (any, error) { return os.Environ(), nil }),
		plain("die", func(context.Context) (any, error) { os.Exit(7); return nil, nil }),
		plain("die_reading", func(context.Context) (any, error) { os.Exit(7); return nil, nil }, tenon.ReadOnly()),
		plain("flood", func(context.Context) (any, error) { return strings.Repeat("x", 17<<20), nil }, tenon.MaxResult(20<<20)),
	}, nil)
	_ = server.Serve(context.Background(), in, os.Stdout)
}

func echo(opts ...tenon.Option) *tenon.Tool {
	def := tenon.Definition{Name: "echo", InputSchema: json.RawMessage(`{"type":"object","properties":{"z":{"type":"string"},"n":{"type":"integer","maximum":` + big + `}}}`)}
	return tenon.Raw(def, func(_ context.Context, in json.RawMessage) (string, error) { return string(in), nil }, opts...)
}

func plain(name string, fn func(context.Context) (any, error), opts ...tenon.Option) *tenon.Tool {
	return tenon.Func(name, "A tool under test.", func(ctx context.Context, _ struct{}) (any, error) { return fn(ctx) }, opts...)
}

func picture() []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, 2, 2)))
	return b.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("this test starts programs or handles much data")
	}
}

// A config is a server's program or URL, with its options.
type config struct {
	Command []string
	URL     string
	options
}

type options = mcptool.Options

func (c config) dial(ctx context.Context) (*mcptool.Client, error) {
	if c.URL == "" {
		return mcptool.Start(ctx, c.Command, &c.options)
	}
	return mcptool.Connect(ctx, c.URL, &c.options)
}

func program(t *testing.T, role string, args ...string) config {
	slow(t)
	self, err := os.Executable()
	must(t, err)
	return config{Command: append([]string{self}, args...), options: options{Env: []string{"MCP_ROLE=" + role}}}
}

func listen(t *testing.T, h http.Handler) string {
	web := httptest.NewServer(h)
	t.Cleanup(web.Close)
	return web.URL
}

func serve(t *testing.T, opts *mcptool.ServerOptions, tools ...*tenon.Tool) string {
	t.Helper()
	server, err := mcptool.NewServer(tools, opts)
	must(t, err)
	return listen(t, server)
}

// A rawResult is sent as it is written, which the SDK's own types would not allow.
type rawResult struct {
	mcp.ResultBase
	json string
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return []byte(r.json), nil }

// foreign returns a server with sessions that lists tools seven to a page, and
// answers each call with its "result" argument.
func foreign(tools ...string) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "foreign"}, &mcp.ServerOptions{Instructions: "Be brief."})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch params := req.GetParams().(type) {
			case *mcp.ListToolsParams:
				from, cursor := 0, ""
				if params != nil {
					_, _ = fmt.Sscan(params.Cursor, &from)
				}
				to := min(from+7, len(tools))
				if to < len(tools) {
					cursor = fmt.Sprint(to)
				}
				return &rawResult{json: fmt.Sprintf(`{"tools":[%s],"nextCursor":%q}`, strings.Join(tools[from:to], ","), cursor)}, nil
			case *mcp.CallToolParamsRaw:
				var in struct{ Result json.RawMessage }
				if _ = json.Unmarshal(params.Arguments, &in); in.Result != nil {
					return &rawResult{json: string(in.Result)}, nil
				}
				if params.Name == "missing" {
					break
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: params.Name + string(params.Arguments)}}}, nil
			}
			return next(ctx, method, req)
		}
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func connect(t *testing.T, cfg config) *mcptool.Client {
	t.Helper()
	client, err := cfg.dial(t.Context())
	must(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func find(t *testing.T, c *mcptool.Client, name string) *tenon.Tool {
	t.Helper()
	for _, tool := range c.Tools() {
		if tool.Info().Name == name {
			return tool
		}
	}
	t.Fatalf("there is no %s among %s; skipped: %v", name, names(c), c.Skipped())
	return nil
}

func names(c *mcptool.Client) string { return namesOf(c.Tools()) }

func namesOf(tools []*tenon.Tool) string {
	var list []string
	for _, tool := range tools {
		list = append(list, tool.Info().Name)
	}
	return strings.Join(list, " ")
}

func call(t *testing.T, c *mcptool.Client, name, input string) *tenon.CallResult {
	t.Helper()
	got, err := find(t, c, name).Call(t.Context(), tenon.CallRequest{Input: []byte(input)})
	must(t, err)
	return got.Result
}

// run has a scripted model make the calls, so that the strict fake sees the tools and their results.
func run(t *testing.T, tools []*tenon.Tool, calls ...tenontest.Block) []tenon.Call {
	t.Helper()
	script := []tenontest.Turn{tenontest.Say("Done.")}
	if len(calls) > 0 {
		script = []tenontest.Turn{tenontest.Reply(calls...), script[0]}
	}
	agent, err := tenon.New(tenon.Config{Client: tenontest.NewServer(t, script...).Client(), Tools: tools})
	must(t, err)
	res, err := agent.Run(t.Context(), "Go.")
	must(t, err)
	return res.Calls
}

// show gives each block's text or, failing that, its type.
func show(r *tenon.CallResult) string {
	var parts []string
	for _, b := range r.Content {
		if b.Type() == "text" {
			parts = append(parts, b.Text())
		} else {
			parts = append(parts, "<"+b.Type()+">")
		}
	}
	return strings.Join(parts, "|")
}
