package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/oauthtest"
)

// login runs tenon login with a person who visits each page as user, or refuses if that is empty.
func (d *agentDesk) login(status int, user string, args ...string) (output string) {
	d.t.Helper()
	cmd := d.command(append([]string{"login"}, args...)...)
	out, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		output += lines.Text() + "\n"
		if strings.HasPrefix(lines.Text(), "  http://127.0.0.1:") {
			if err := oauthtest.Browser(user)(strings.TrimSpace(lines.Text())); err != nil {
				d.t.Fatal(err)
			}
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
		d.t.Fatalf("%v, want status %d:\n%s", err, status, output)
	}
	return output
}

// whoServer has a tool "who" that names the user whom a guard has let in.
func whoServer() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "who"}, nil)
	server.AddTool(&mcp.Tool{Name: "who", InputSchema: map[string]any{"type": "object"}}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Hello " + req.Extra.Header.Get("User")}}}, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func TestLogin(t *testing.T) {
	t.Parallel()
	p := oauthtest.Start(t)
	greets := func(d *agentDesk, user string) {
		d.t.Helper()
		out, _ := d.tenon(0, "call", "who", "--approve")
		d.expect(out, "Hello "+user)
	}
	fails := func(d *agentDesk, want string, args ...string) {
		d.t.Helper()
		_, stderr := d.tenon(1, args...)
		d.expect(stderr, want)
	}
	apiDesk := func(t *testing.T, settings string) *agentDesk {
		url := serveOnLoopback(t, &oauthtest.Guard{Provider: p, Next: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "Hello ", r.Header.Get("User"))
		})})
		d := newAgentDesk(t, fmt.Sprintf("tools:\n  - openapi: api.json\n    base_url: %s\n    oauth: {token_url: %q, %s}\n", url, p.TokenURL, settings))
		d.write("api.json", `{"openapi":"3.0.0","paths":{"/who":{"get":{"operationId":"who"}}}}`)
		d.env = append(d.env, "SECRET="+oauthtest.Secret)
		return d
	}

	t.Run("an MCP server", func(t *testing.T) {
		guard := &oauthtest.Guard{Provider: p, Next: whoServer(), Resource: "/mcp"}
		url := serveOnLoopback(t, guard) + "/mcp"
		d := newAgentDesk(t, fmt.Sprintf("tools: [{mcp: %q}]", url))
		fails(d, "run tenon login", "tools")
		d.expect(d.login(1, ""), "access_denied")

		mux := http.NewServeMux()
		mux.Handle("/open", whoServer())
		d.write("top.yaml", fmt.Sprintf("tools: [{mcp: %q}, {agent: agent.yaml, description: Greets.}]", serveOnLoopback(t, mux)+"/open"))
		d.expect(d.login(0, "ann", "-f", "top.yaml"), "/open: it needs no login", "/mcp: logged in")
		greets(d, "ann")
		fails(d, "it has "+url, "login", "wiki")

		files, _ := filepath.Glob(filepath.Join(d.dir, ".local", "share", "tenon", "logins", "*.json"))
		if runtime.GOOS == "linux" && len(files) != 1 {
			t.Errorf("the tokens are in %v", files)
		}
		for _, file := range files {
			for _, path := range []string{file, filepath.Dir(file)} {
				if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s is open to others: %v, %v", path, info, err)
				}
			}
		}

		out, _ := d.tenon(0, "logout")
		d.expect(out, "logged out")
		if accepted, _ := guard.Seen(); p.Inspect(accepted[0]).Active {
			t.Error("the token was not revoked")
		}
		fails(d, "run tenon login", "tools")

		d.write("agent.yaml", notesAgent)
		d.login(0, "bob", url)
		d.write("agent.yaml", fmt.Sprintf("tools: [{mcp: %q}]", url))
		greets(d, "bob")
	})
	t.Run("an API whose first token expires", func(t *testing.T) {
		d := apiDesk(t, fmt.Sprintf("auth_url: %q, client_id: public, scopes: 'read, brief, offline_access'", p.AuthURL))
		_, warning := d.tenon(0, "tools")
		d.expect(warning, "no one has logged in")
		d.login(0, "ann")
		oauthtest.Expire()
		greets(d, "ann")
		d.tenon(0, "logout", "api")
		fails(d, "has to log in", "call", "who")
	})
	t.Run("a client that acts as itself", func(t *testing.T) {
		d := apiDesk(t, `client_id: service, client_secret: "${SECRET}", scopes: read`)
		greets(d, "service")
		fails(d, "nothing to log in to", "login")
		d.env = append(d.env, "SECRET=dummy-wrong")
		fails(d, "invalid_client", "call", "who")

		d = apiDesk(t, "client_id: signer, private_key_file: key.pem, key_id: 1, scopes: read")
		d.write("key.pem", "\ufeff"+strings.ReplaceAll(p.Key, "\n", "\r\n"))
		greets(d, "signer")
		fails(apiDesk(t, "client_id: service"), "give a client_secret", "tools")
	})
}

func TestSourcesThatShareALogin(t *testing.T) {
	t.Parallel()
	const settings = `oauth: {token_url: "http://127.0.0.1/token", auth_url: "http://127.0.0.1/auth", client_id: a}`
	d := newAgentDesk(t, fmt.Sprintf("tools:\n  - {openapi: mail.json, %s}\n  - {openapi: calendar.json, %[1]s}\n", settings))
	out, _ := d.tenon(0, "logout", "calendar")
	d.expect(out, "calendar.json: no one was logged in")
	if out, _ = d.tenon(0, "logout"); strings.Count(out, "\n") != 1 {
		t.Errorf("one login was taken for two:\n%s", out)
	}

	// Each would replace the other's tokens.
	const source = `  - {mcp: "http://127.0.0.1/%s", oauth: {token_file: work.json}}` + "\n"
	d.write("agent.yaml", "tools:\n"+fmt.Sprintf(source+source, "mail", "calendar"))
	_, refusal := d.tenon(1, "logout")
	d.expect(refusal, "agent.yaml:3:", "its own token_file")
}
