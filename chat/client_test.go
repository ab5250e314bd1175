package chat_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

// A node is a process that runs testdata/clients.mjs.
type node struct {
	mu  sync.Mutex
	in  io.Writer
	out *json.Decoder
}

func startNode(t *testing.T) *node {
	program, modules := testenv.Program(t, "node"), testenv.Var(t, "TENON_TEST_NODE_MODULES")
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	must(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
	cmd := exec.CommandContext(t.Context(), program, filepath.Join(dir, "clients.mjs"))
	cmd.Stderr = t.Output()
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return &node{in: in, out: json.NewDecoder(out)}
}

// A browser opens windows that speak one protocol, with its real client.
type browser struct {
	t        *testing.T
	node     *node
	protocol string
}

// eachProtocol runs each test with both clients.
func eachProtocol(t *testing.T, groups ...map[string]func(*testing.T, browser)) {
	node := startNode(t)
	tests := map[string]func(*testing.T, browser){}
	for _, group := range groups {
		maps.Copy(tests, group)
	}
	for name, test := range tests {
		for _, protocol := range []string{"ai-sdk", "ag-ui"} {
			t.Run(name+"/"+protocol, func(t *testing.T) {
				t.Parallel()
				test(t, browser{t, node, protocol})
			})
		}
	}
}

// A window shows the conversation "c".
type window struct {
	browser
	name, url, user string
}

type screen struct {
	Lines, Warnings []string
	Status          string
}

// open loads the conversation, and follows its run if it has one.
func (b browser) open(url, user string) *window {
	b.t.Helper()
	w := &window{b, rand.Text(), url, user}
	w.do("new", object{"protocol": b.protocol, "url": url, "id": "c", "user": user})
	w.do("open", object{})
	return w
}

// start opens a conversation that has not begun, and sends its first message.
func (b browser) start(url, user, text string) *window {
	b.t.Helper()
	w := b.open(url, user)
	w.expect("ready")
	w.send(text)
	return w
}

func (w *window) do(action string, options object) (s screen) {
	w.t.Helper()
	options["client"], options["do"] = w.name, action
	w.node.mu.Lock()
	defer w.node.mu.Unlock()
	must(w.t, json.NewEncoder(w.node.in).Encode(options))
	must(w.t, w.node.out.Decode(&s))
	if len(s.Warnings) > 0 {
		w.t.Errorf("a client warns: %q", s.Warnings)
	}
	return s
}

func (w *window) send(text string) { w.do("send", object{"text": text}) }

// expect waits until the window has the status and shows just those lines.
func (w *window) expect(status string, lines ...string) {
	w.t.Helper()
	eventually(w.t, func() string {
		got := w.do("look", object{})
		if strings.HasPrefix(got.Status, status) && slices.Equal(got.Lines, lines) {
			return ""
		}
		return fmt.Sprintf("the window is %s with:\n%s\nwant %s with:\n%s", got.Status, strings.Join(got.Lines, "\n"), status, strings.Join(lines, "\n"))
	})
}

// expectEverywhere also expects the same of a new window.
func (w *window) expectEverywhere(status string, lines ...string) {
	w.t.Helper()
	w.expect(status, lines...)
	w.open(w.url, w.user).expect(status, lines...)
}

// expectAmong waits until the window has the status, and shows those lines once each, among others.
func (w *window) expectAmong(status string, lines ...string) {
	w.t.Helper()
	eventually(w.t, func() string {
		got := w.do("look", object{})
		found := slices.DeleteFunc(slices.Clone(got.Lines), func(line string) bool { return !slices.Contains(lines, line) })
		if got.Status == status && slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(lines))) {
			return ""
		}
		return fmt.Sprintf("the window is %s with:\n%s\nwant %s, and among them:\n%s", got.Status, strings.Join(got.Lines, "\n"), status, strings.Join(lines, "\n"))
	})
}
