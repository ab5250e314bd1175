//go:build unix

package cmdtool_test

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tools/cmdtool"
)

// The program's child holds a connection open, which closes when it dies.
func TestNothingOutlivesACall(t *testing.T) {
	for _, role := range []string{"wait", "leave"} {
		t.Run(role, func(t *testing.T) {
			l, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer l.Close()
			tool := newTool[struct{}](t, self(t, role, l.Addr().String()))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan tenon.Call, 1)
			go func() {
				c, _ := tool.Call(ctx, tenon.CallRequest{})
				done <- c
			}()
			conn, err := l.Accept()
			must(t, err)
			defer conn.Close()
			if role == "wait" {
				cancel()
			}
			must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
			if _, err := io.ReadAll(conn); err != nil {
				t.Errorf("the child lives on: %v", err)
			}
			if got := (<-done).Result; got == nil || got.Unknown != (role == "wait") || got.IsError != got.Unknown {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAStoppedWriteHasAnUnknownOutcome(t *testing.T) {
	testenv.Program(t, "sh")
	for script, opt := range map[string]tenon.Option{"sleep 60": tenon.Timeout(300 * time.Millisecond), "kill -9 $$": {}} {
		tool := newTool[struct{}](t, cmdtool.Command{Args: []string{"sh", "-c", script}}, opt)
		if got := call(t, tool, ""); !got.Unknown && !strings.Contains(got.Text(), "before it began") {
			t.Errorf("%s: got %q", script, got.Text())
		}
		tool = newTool[struct{}](t, cmdtool.Command{Args: []string{"sh", "-c", script}}, opt, tenon.ReadOnly())
		if got := call(t, tool, ""); got.Unknown || !got.IsError {
			t.Errorf("%s, read-only: got %q", script, got.Text())
		}
	}
}

func TestAProgramIsRelativeToDir(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "greet"), []byte("#!/bin/sh\necho \"hello $1\""), 0o777))
	tool := newTool[struct{ Who string }](t, cmdtool.Command{Args: []string{"./greet", "{Who}"}, Dir: dir})
	if got := call(t, tool, `{"Who":"$USER"}`).Text(); got != "hello $USER" {
		t.Errorf("got %q", got)
	}
}
