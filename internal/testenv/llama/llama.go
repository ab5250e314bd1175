// Package llama runs llama.cpp's real server with a scripted model: a few
// kilobytes of weights that are computed here, not trained or downloaded. It
// tests the protocol and says nothing about a model's judgement.
//
// When a request has tools and ends with the user's text, the model makes one
// tool call. The server's grammar holds it to one of the tools and that tool's
// schema, and the model gives the least that will do: required fields only,
// "a" for a string, 1 for a number, [] for an array. To any other request,
// such as one that ends with a tool's result, it replies [Answer].
package llama

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/testenv"
)

// Answer is the only text that the model says.
const Answer = "Done."

// The server logs this once the model is loaded, with the port that it chose.
var listening = regexp.MustCompile(`listening on (http://127\.0\.0\.1:\d+)\s`)

// Start starts llama-server on loopback and returns its base URL. The server
// accepts any model name and API key, has room for 256 KB of prompt, and stops
// when the test ends.
func Start(t testing.TB) string {
	t.Helper()
	program := testenv.Program(t, "llama-server")
	dir := t.TempDir()
	modelPath := filepath.Join(dir, "scripted.gguf")
	if err := os.WriteFile(modelPath, scriptedModel(), 0o600); err != nil {
		t.Fatal(err)
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	cmd := exec.CommandContext(t.Context(), program,
		"--model", modelPath, "--ctx-size", strconv.Itoa(contextLength), "--jinja", "--top-k", "1",
		"--host", "127.0.0.1", "--port", "0", "--offline", "--threads", "1", "--parallel", "1")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it always ends by being killed
		close(exited)
	}()
	output := func() string {
		b, _ := os.ReadFile(log.Name())
		return string(b)
	}
	t.Cleanup(func() {
		<-exited
		if t.Failed() {
			t.Logf("llama-server's log:\n%s", output())
		}
	})

	timeout := time.After(time.Minute)
	for {
		if m := listening.FindStringSubmatch(output()); m != nil {
			return m[1]
		}
		select {
		case <-exited:
			t.Fatalf("llama-server ended before it was ready: %v", cmd.ProcessState)
		case <-timeout:
			t.Fatal("llama-server was not ready after a minute")
		case <-time.After(20 * time.Millisecond):
		}
	}
}
