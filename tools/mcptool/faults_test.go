package mcptool_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/mcptool"
)

func TestAProgramThatDiesIsStartedAgain(t *testing.T) {
	cfg := program(t, "server")
	cfg.Trust = true
	c := connect(t, cfg)
	for tool, want := range map[string]string{"die": "exit status 7", "die_reading": "exit status 7", "flood": "over 16 MB"} {
		if got := call(t, c, tool, ""); !got.IsError || got.Unknown != (tool != "die_reading") || !strings.Contains(got.Text(), want) {
			t.Errorf("%s: got %.200q", tool, got.Text())
		}
		if got := call(t, c, "echo", ""); got.IsError {
			t.Errorf("after %s: got %q", tool, got.Text())
		}
	}
	c.Close()
	if got := call(t, c, "echo", ""); got.Unknown || !strings.Contains(got.Text(), "was closed") {
		t.Errorf("after Close: got %q", got.Text())
	}
}

func TestAProgramThatStopsReadingIsStartedAgain(t *testing.T) {
	c := connect(t, program(t, "deaf"))
	hasty := find(t, c, "echo").With(tenon.Timeout(time.Second))
	got, err := hasty.Call(t.Context(), tenon.CallRequest{Input: fmt.Appendf(nil, `{"z":%q}`, strings.Repeat("x", 200_000))})
	if err != nil || !got.Result.IsError {
		t.Fatalf("the long call gave %+v, %v", got.Result, err)
	}
	if got := call(t, c, "echo", ""); got.IsError {
		t.Errorf("the next call gave %q", got.Text())
	}
}

func TestAProgramGetsNoKeyAndCanPrintALog(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "dummy-secret")
	var log bytes.Buffer
	cfg := program(t, "server")
	cfg.Stderr = &log
	c := connect(t, cfg)
	if got := call(t, c, "env", "").Text(); strings.Contains(got, "dummy-secret") || !strings.Contains(got, "MCP_ROLE=server") {
		t.Errorf("the environment is %s", got)
	}
	if c.Close(); log.String() != "Starting up\n{\"level\":\"info\"}\n" {
		t.Errorf("the log is %q", &log)
	}
}

func TestAProgramThatCannotStartSaysWhy(t *testing.T) {
	_, err := program(t, "broken").dial(t.Context())
	if err == nil || !strings.Contains(err.Error(), "exit status 2") || !strings.Contains(err.Error(), "set TOKEN first") {
		t.Errorf("got %v", err)
	}
}

func TestAProgramWithoutTheHandshake(t *testing.T) {
	if got := call(t, connect(t, program(t, "modern")), "look", ""); got.IsError {
		t.Error(got.Text())
	}
}

// In both cases a process holds a connection open, which closes when it dies.
func TestNoProcessIsLeftBehind(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test needs process groups")
	}
	for _, role := range []string{"stubborn", "child"} { // the first ignores Close, the second never answers
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			l, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer l.Close()
			must(t, l.(*net.TCPListener).SetDeadline(time.Now().Add(2*time.Minute)))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			cfg, connected := program(t, role, l.Addr().String()), make(chan *mcptool.Client, 1)
			go func() {
				c, err := cfg.dial(ctx)
				if role == "child" != errors.Is(err, context.Canceled) {
					t.Errorf("Connect returned %v", err)
				}
				connected <- c
			}()
			conn, err := l.Accept()
			must(t, err)
			defer conn.Close()
			if role == "child" {
				cancel()
			}
			if c := <-connected; c != nil {
				c.Close()
			}
			must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
			if _, err := io.ReadAll(conn); err != nil {
				t.Errorf("the process lives on: %v", err)
			}
		})
	}
}

// intercept lets fault answer the first request with the method, and counts such requests.
func intercept(server http.Handler, method string, fault func(w http.ResponseWriter, id string)) (http.Handler, *atomic.Int32) {
	count := new(atomic.Int32)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if gjson.GetBytes(body, "method").Str == method && count.Add(1) == 1 {
			fault(w, gjson.GetBytes(body, "id").Raw)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	}), count
}

func TestAWriteIsNeverSentTwice(t *testing.T) {
	status := func(code int) func(http.ResponseWriter, string) {
		return func(w http.ResponseWriter, _ string) { w.WriteHeader(code) }
	}
	body := func(contentType, start string, padding int) func(http.ResponseWriter, string) {
		return func(w http.ResponseWriter, _ string) {
			w.Header().Set("Content-Type", contentType)
			fmt.Fprint(w, start, strings.Repeat("x", padding))
		}
	}
	for name, tt := range map[string]struct {
		fault   func(http.ResponseWriter, string)
		unknown bool
		want    string
	}{
		"dropped":      {func(http.ResponseWriter, string) { panic(http.ErrAbortHandler) }, true, "EOF"},
		"empty stream": {body("text/event-stream", ": hello\n\n", 0), true, "without response"},
		"cut JSON":     {body("application/json", `{"jsonrpc":`, 0), true, "decode"},
		"huge JSON":    {body("application/json", `"`, 17<<20), true, "over 16 MB"},
		"huge event":   {body("text/event-stream", "data: ", 17<<20), true, "over 16 MB"},
		"bad gateway":  {status(502), true, "502 Bad Gateway"},
		"rate limit":   {status(429), false, "not made: the server answered 429"},
		"forbidden":    {status(403), false, "not made: the server answered 403"},
	} {
		t.Run(name, func(t *testing.T) {
			handler, count := intercept(foreign(`{"name":"a"}`), "tools/call", tt.fault)
			c := connect(t, config{URL: listen(t, handler) + "/dummy-secret"})
			got := call(t, c, "a", "")
			if !got.IsError || got.Unknown != tt.unknown || !strings.Contains(got.Text(), tt.want) || strings.Contains(got.Text(), "dummy-secret") || count.Load() != 1 {
				t.Errorf("after %d requests, got %.300q", count.Load(), got.Text())
			}
			if got := call(t, c, "a", ""); got.IsError {
				t.Errorf("the next call gave %q", got.Text())
			}
		})
	}
}

func TestAServerThatRestartsOrIsDown(t *testing.T) {
	var server atomic.Value
	server.Store(foreign(`{"name":"a"}`))
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { server.Load().(http.Handler).ServeHTTP(w, r) }))
	web.Config.SetKeepAlivesEnabled(false)
	web.Start()
	defer web.Close()
	c := connect(t, config{URL: web.URL})

	server.Store(foreign(`{"name":"a"}`))
	if got := call(t, c, "a", ""); got.IsError {
		t.Errorf("with the session forgotten: got %q", got.Text())
	}
	web.Close()
	if got := call(t, c, "a", ""); got.Unknown || !strings.Contains(got.Text(), "not made") {
		t.Errorf("with the server down: got %q", got.Text())
	}
}

func TestAnEndlessList(t *testing.T) {
	server := foreign()
	url := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, _ := intercept(server, "tools/list", func(w http.ResponseWriter, id string) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"tools":[],"nextCursor":"again"}}`, id)
		})
		handler.ServeHTTP(w, r)
	}))
	if _, err := mcptool.Connect(t.Context(), url, nil); err == nil || !strings.Contains(err.Error(), "does not end") {
		t.Errorf("got %v", err)
	}
}

func TestCancelAndCloseReachTheHandler(t *testing.T) {
	for _, how := range []string{"cancel", "close"} {
		started, stopped := make(chan struct{}), make(chan struct{})
		c := connect(t, config{URL: serve(t, nil, plain("hang", func(ctx context.Context) (any, error) {
			close(started)
			<-ctx.Done()
			close(stopped)
			return nil, ctx.Err()
		}))})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() {
			if <-started; how == "cancel" {
				cancel()
			} else {
				c.Close()
			}
		}()
		if got, err := c.Tools()[0].Call(ctx, tenon.CallRequest{}); err != nil || !got.Result.Unknown {
			t.Errorf("%s: got %+v, %v", how, got.Result, err)
		}
		select {
		case <-stopped:
		case <-time.After(time.Minute):
			t.Errorf("%s: the handler still runs", how)
		}
	}
}
