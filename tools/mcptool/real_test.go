package mcptool_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/internal/process"
	"github.com/tenon/tenon/tools/mcptool"
)

func TestPublishedDefinitions(t *testing.T) {
	slow(t)
	dir := testenv.Data(t, "mcp-tools")
	files, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	more, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	total, skipped := 0, 0
	for _, file := range append(files, more...) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			must(t, err)
			var raw []json.RawMessage
			must(t, json.Unmarshal(data, &raw))
			var defs []string
			for _, def := range raw {
				defs = append(defs, string(def))
			}
			c := connect(t, config{URL: listen(t, foreign(defs...))})
			if got := len(c.Tools()) + len(c.Skipped()); got != len(defs) {
				t.Errorf("%d of %d tools are accounted for", got, len(defs))
			}
			for _, err := range c.Skipped() {
				t.Log(err)
			}
			total, skipped = total+len(defs), skipped+len(c.Skipped())
			run(t, c.Tools())
			if again := connect(t, config{URL: serve(t, nil, c.Tools()...)}); len(again.Tools()) != len(c.Tools()) {
				t.Errorf("served again, %d of %d are left: %v", len(again.Tools()), len(c.Tools()), again.Skipped())
			}
		})
	}
	t.Logf("%d servers, %d definitions, %d skipped", len(files)+len(more), total, skipped)
	if skipped*100 >= total {
		t.Error("that is not under 1%")
	}
}

// loopback makes a Node server listen on a free loopback port, and print it.
const loopback = `
const { Server } = require("node:net");
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log("port " + this.address().port));
};`

func everythingOverHTTP(t *testing.T, program string) (url string, kill func() error) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "loopback.cjs"), []byte(loopback), 0o666))
	cmd := process.Command(t.Context(), program, "streamableHttp")
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "NODE_OPTIONS=--require ./loopback.cjs")
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
			return "http://127.0.0.1:" + port + "/mcp", cmd.Cancel
		}
	}
	t.Fatal("the server did not start")
	return "", nil
}

func TestServerEverything(t *testing.T) {
	slow(t)
	program := testenv.Program(t, "mcp-server-everything")
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			cfg := config{Command: []string{program, "stdio"}, options: options{Trust: true}}
			if transport == "http" {
				cfg.Command = nil
				cfg.URL, _ = everythingOverHTTP(t, program)
			}
			c := connect(t, cfg)
			if t.Logf("%d tools", len(c.Tools())); len(c.Skipped()) != 1 || !strings.Contains(c.Skipped()[0].Error(), "only as a task") || !find(t, c, "get-sum").Info().ReadOnly {
				t.Errorf("skipped %v, or lost a hint", c.Skipped())
			}
			slowly := find(t, c, "trigger-long-running-operation").With(tenon.Timeout(100 * time.Millisecond))
			if got, err := slowly.Call(t.Context(), tenon.CallRequest{Input: []byte(`{"duration":1,"steps":1}`)}); err != nil || !strings.Contains(got.Result.Text(), "timed out") {
				t.Errorf("a slow call gave %+v, %v", got.Result, err)
			}
			for _, tt := range []struct{ name, input, want string }{
				{"echo", `{"message":"é\n<b>"}`, "Echo: é\n<b>"},
				{"get-sum", `{"a":2,"b":40}`, "42"},
				{"get-sum", `{"a":2}`, "Error: "},
				{"get-tiny-image", `{}`, "|<image>|"},
				{"get-resource-links", `{"count":2}`, "|[Link to "},
				{"get-resource-reference", `{"resourceType":"Text"}`, "|[Resource demo://"},
				{"get-resource-reference", `{"resourceType":"Blob"}`, "]\nResource 1"},
				{"get-structured-content", `{"location":"Chicago"}`, `"temperature"`},
			} {
				if got := show(run(t, c.Tools(), tenontest.Call(tt.name, tt.input))[0].Result); !strings.Contains(got, tt.want) {
					t.Errorf("%s %s: got %q, want %q in it", tt.name, tt.input, got, tt.want)
				}
			}
		})
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// This server's streams can be resumed, so the client must try that and give up.
func TestServerEverythingDiesInACall(t *testing.T) {
	slow(t)
	t.Parallel()
	url, kill := everythingOverHTTP(t, testenv.Program(t, "mcp-server-everything"))
	var armed atomic.Bool
	c := connect(t, config{URL: url, options: options{HTTPClient: &http.Client{Transport: roundTripFunc(func(r *http.Request) (*http.Response, error) {
		resp, err := http.DefaultTransport.RoundTrip(r)
		if armed.Swap(false) {
			_ = kill()
		}
		return resp, err
	})}}})
	armed.Store(true)
	if got := call(t, c, "trigger-long-running-operation", `{"duration":60}`); !got.Unknown || strings.Contains(got.Text(), "timed out") {
		t.Errorf("got %q", got.Text())
	}
}

func conformanceTools() []*tenon.Tool {
	give := func(name string, blocks ...tenon.Block) *tenon.Tool {
		return plain(name, func(context.Context) (any, error) { return blocks, nil })
	}
	document := block(`{"type":"document","source":{"type":"text","media_type":"text/plain","data":"A note."}}`)
	return []*tenon.Tool{
		give("test_simple_text", tenon.Text("Hello.")),
		give("test_image_content", tenon.Image(picture())),
		give("test_audio_content", block(`{"type":"audio","mimeType":"audio/wav","data":"UklGRg=="}`)),
		give("test_embedded_resource", document),
		give("test_multiple_content_types", tenon.Text("Hello."), tenon.Image(picture()), document),
		plain("test_error_handling", func(context.Context) (any, error) { return nil, errors.New("it failed") }),
		plain("test_tool_with_progress", func(ctx context.Context) (any, error) {
			for done := range 3 {
				mcptool.Progress(ctx, float64(done), 2, "")
				time.Sleep(100 * time.Millisecond) // the suite's client drops reports that arrive with the result
			}
			return "Done.", nil
		}),
		tenon.Raw(tenon.Definition{Name: "json_schema_2020_12_tool", Description: "Take an address.", InputSchema: json.RawMessage(`{
			"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","additionalProperties":false,
			"$defs":{"address":{"type":"object"}},"properties":{"address":{"$ref":"#/$defs/address"}}}`)},
			func(context.Context, json.RawMessage) (string, error) { return "Done.", nil }),
	}
}

func TestServerConformance(t *testing.T) {
	slow(t)
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "conformance"), "server", "--suite", "all", "--url", serve(t, nil, conformanceTools()...))
	cmd.Dir = t.TempDir()
	out, _ := cmd.CombinedOutput() // it also tries resources, prompts and the like, and so it fails
	_, summary, _ := strings.Cut(string(out), "SUMMARY")
	t.Log(summary)
	for _, scenario := range []string{
		"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-audio",
		"tools-call-embedded-resource", "tools-call-mixed-content", "tools-call-error", "tools-call-with-progress",
		"json-schema-2020-12", "server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		if !regexp.MustCompile(` ` + scenario + `: [1-9]\d* passed, 0 failed`).MatchString(summary) {
			t.Errorf("%s did not pass", scenario)
		}
	}
}
