package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// startServing starts cmd on a free loopback port, and returns the address that it prints.
func startServing(t *testing.T, cmd *exec.Cmd) string {
	cmd.Args = append(cmd.Args, "--addr", "127.0.0.1:0")
	cmd.Env = append(cmd.Env, "PLANCHECK_TOKEN=")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "Open "))
}

func awaitPage(t *testing.T, url, text string) {
	t.Helper()
	var body []byte
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(string(body), text); time.Sleep(50 * time.Millisecond) {
		resp, err := http.Get(url)
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("no %q (%v): %s", text, err, body)
		}
		body, _ = io.ReadAll(resp.Body)
		resp.Body.Close()
	}
}

func TestKilledServerResumes(t *testing.T) {
	dir, asked, doors := t.TempDir(), make(chan struct{}), tenontest.Func(reviewtest.Doors)
	model := tenontest.NewServer(t, doors.Times(4),
		tenontest.Reply(tenontest.Wait(func(context.Context) { close(asked) })).Stall(), doors.Forever())
	first := child(t, dir, model, "serve")
	svc, err := review.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer svc.Close()
	sum, err := svc.Create(t.Context(), review.Request{Name: "doors.md", Data: reviewtest.Schedule(3), PartBytes: 2000})
	if err != nil {
		t.Fatal(err)
	}
	startServing(t, first)
	<-asked
	_ = first.Process.Kill()
	_ = first.Wait()

	url := startServing(t, child(t, dir, model, "serve")) + "reviews/" + sum.ID
	awaitPage(t, url, `data-status="complete"`)
	awaitPage(t, url, `id="finding-3"`)
	if n := len(model.Requests()); n != 10 {
		t.Errorf("%d requests, want nine replies and one that was cut off", n)
	}
}

func TestServerKeepsToAnInterruptedReviewsLimit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("sends an interrupt")
	}
	dir, asked := t.TempDir(), make(chan struct{})
	path := filepath.Join(dir, "doors.md")
	if err := os.WriteFile(path, reviewtest.Schedule(3), 0o600); err != nil {
		t.Fatal(err)
	}
	model := tenontest.NewServer(t, tenontest.Reply(tenontest.Wait(func(context.Context) { close(asked) })).Stall(),
		tenontest.Func(reviewtest.Doors).Forever())
	first := child(t, dir, model, "review", path, "--max-cost", "0.000001")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	<-asked
	_ = first.Process.Signal(os.Interrupt)
	if err := first.Wait(); statusOf(err) != exitInterrupted {
		t.Errorf("after an interrupt: %v", err)
	}
	awaitPage(t, startServing(t, child(t, dir, model, "serve", "--max-cost", "5")), "status incomplete")
	if n := len(model.Requests()); n > 2 {
		t.Errorf("%d requests, though one reply spends the limit", n)
	}
}

func TestServerRunsThePassesThatItIsGiven(t *testing.T) {
	model := tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	url := startServing(t, child(t, t.TempDir(), model, "serve", "--passes", "checks,conflicts", "--whole-bytes", "2000"))
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("report", "doors.md")
	must(t, err)
	_, err = file.Write(reviewtest.Schedule(3))
	must(t, errors.Join(err, form.WriteField("code", "digest"), form.Close()))
	resp, err := http.Post(url+"reviews", form.FormDataContentType(), &body)
	must(t, err)
	resp.Body.Close()

	awaitPage(t, resp.Request.URL.String(), `data-status="complete"`)
	requests := model.Requests()
	if len(requests) != 4 || !bytes.Contains(requests[0].Body, []byte("which are not all given")) {
		t.Errorf("%d requests, want three for the checks and one for conflicts, without the whole report", len(requests))
	}
}

func TestServedDemo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("sends an interrupt")
	}
	dir, model := t.TempDir(), tenontest.NewServer(t) // which fails the test if it is asked anything
	if out, _ := child(t, dir, model, "demo", "--max-cost", "1").CombinedOutput(); !strings.Contains(string(out), "only with --serve") {
		t.Errorf("a flag was ignored: %s", out)
	}
	first := child(t, dir, model, "demo", "--serve")
	awaitPage(t, startServing(t, first), "roof live load</b>")
	_ = first.Process.Signal(os.Interrupt)
	if err := first.Wait(); err != nil {
		t.Errorf("after an interrupt: %v", err)
	}
	awaitPage(t, startServing(t, child(t, dir, model, "demo", "--serve")), "juniper-flats.md")
}
