//go:build unix

package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/internal/testenv/testdb"
	tt "github.com/tenon/tenon/tenontest"
)

// A served is tenon serve, as a child process.
type served struct {
	*agentDesk
	cmd          *exec.Cmd
	url, logFile string
	client       http.Client
}

func (d *agentDesk) serve(args ...string) *served {
	d.t.Helper()
	s := &served{agentDesk: d, cmd: d.command(append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)}
	s.logFile = filepath.Join(d.t.TempDir(), "log")
	log, err := os.Create(s.logFile)
	s.check(err)
	defer log.Close()
	s.cmd.Stderr = log
	out, err := s.cmd.StdoutPipe()
	s.check(err)
	s.check(s.cmd.Start())
	d.t.Cleanup(func() { _ = s.cmd.Wait() }) // the end of the test has killed it
	if _, err := fmt.Fscanf(bufio.NewReader(out), "Open %s", &s.url); err != nil {
		d.t.Fatalf("%v:\n%s", err, s.log())
	}
	return s
}

func (s *served) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *served) log() string {
	data, err := os.ReadFile(s.logFile)
	s.check(err)
	return string(data)
}

func (s *served) stop() {
	s.t.Helper()
	s.check(s.cmd.Process.Signal(syscall.SIGTERM))
	s.check(s.cmd.Wait())
}

// open sends a request such as "GET api/runs", with headers such as "Host: localhost".
func (s *served) open(route, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	s.check(err)
	req.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	res, err := s.client.Do(req)
	s.check(err)
	return res
}

// do returns the body of a response, which must have that status.
func (s *served) do(status int, route, body string, headers ...string) string {
	s.t.Helper()
	res := s.open(route, body, headers...)
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	if err != nil || res.StatusCode != status {
		s.t.Fatalf("%s %q: %s and %v, want status %d:\n%s\n%s", route, headers, res.Status, err, status, data, s.log())
	}
	return string(data)
}

// follow is an AG-UI request with nothing new for the conversation "r".
const follow = `{"threadId":"r","runId":"1"}`

func aguiMessage(text string) string {
	return fmt.Sprintf(`{"threadId":"r","runId":"1","messages":[{"id":%q,"role":"user","content":%q}]}`, rand.Text(), text)
}

func (s *served) say(text string) string {
	s.t.Helper()
	return s.do(200, "POST ag-ui", aguiMessage(text))
}

func (s *served) waitingCall() string {
	s.t.Helper()
	return gjson.Get(s.do(200, "GET api/runs", ""), "runs.0.pending.0.id").Str
}

func TestServedConversationsAreRunsLikeAnyOther(t *testing.T) {
	t.Parallel()
	d := newAgentDesk(t, notesAgent, tt.Reply(writeDone), tt.Say("Written."), tt.Say("Welcome."), tt.Say("Resumed."))
	front := d.onCloud("bedrock")
	s := d.serve("--cloud", "bedrock")
	d.expect(s.do(200, "GET ", ""), "page/app.js")
	d.expect(s.say("Write it"), `"type":"interrupt"`)
	d.tenon(0, "runs", "approve", "r", s.waitingCall())
	if d.expect(s.do(200, "POST ag-ui", follow), "RUN_FINISHED"); !d.has("notes/done.md") {
		t.Error("the server did not go on after the approval")
	}
	d.expect(s.do(200, "POST api/chat", `{"id":"r","message":{"id":"m","role":"user","parts":[{"type":"text","text":"Thanks"}]}}`), "text-delta")
	s.stop()

	shown, _ := d.tenon(0, "runs", "show", "r")
	d.expect(shown, "Write it", "Written.", "Thanks", "Welcome.")
	resumed, _ := d.tenon(0, "runs", "resume", "r", "Go on") // it knows the file and the cloud
	d.expect(resumed, "Resumed.")
	d.expectServed(front, 4)
}

func TestServeGivesOldConversationsAChangedFile(t *testing.T) {
	t.Parallel()
	d := newAgentDesk(t, notesAgent, tt.Say("Hello.").Times(2))
	s := d.serve()
	s.say("Hi")
	s.stop()
	d.write("agent.yaml", notesAgent+"system: Be brief.\n")
	s = d.serve()
	s.say("Again")
	d.expect(string(d.lastRequest().Body), "Be brief.", "Hi")
	if log := s.log(); log != "" {
		t.Errorf("it logged:\n%s", log)
	}

	d.write("other.yaml", notesAgent)
	d.expect(d.serve("-f", "other.yaml").log(), "has no name", "agent.yaml")
}

func TestServeHandsItsRunsOverAtASignal(t *testing.T) {
	t.Parallel()
	asked, signalled := make(chan struct{}), make(chan struct{})
	hold := tt.Wait(func(ctx context.Context) {
		close(asked)
		select {
		case <-signalled:
		case <-ctx.Done():
		}
	})
	d := newAgentDesk(t, notesAgent, tt.Reply(hold, readTodo), tt.Say("Buy milk, it says."))
	s := d.serve()
	defer s.open("POST ag-ui", aguiMessage("Read it")).Body.Close()
	<-asked
	s.check(s.cmd.Process.Signal(syscall.SIGINT))
	for isDraining := false; !isDraining; time.Sleep(20 * time.Millisecond) {
		res := s.open("POST ag-ui", `{"threadId":"other","runId":"1"}`)
		res.Body.Close()
		isDraining = res.StatusCode == http.StatusServiceUnavailable
	}
	close(signalled)
	s.check(s.cmd.Wait())
	if n := len(d.model.Requests()); n != 1 {
		t.Fatalf("it made %d requests, want only the one that had begun", n)
	}

	d.expect(d.serve().do(200, "POST ag-ui", follow), "RUN_FINISHED")
	if results := d.lastRequest().Results(); len(d.model.Requests()) != 2 || len(results) != 1 {
		t.Errorf("the next server did not go on from the first one's reply: %v", results)
	}
}

func TestTwoServersShareAPostgresStore(t *testing.T) {
	t.Parallel()
	database := testdb.Postgres(t)
	d := newAgentDesk(t, notesAgent, tt.Reply(writeDone), tt.Say("Written."))
	first, second := d.serve("--store", database), d.serve("--store", database)
	first.say("Write it")
	first.stop()
	second.do(204, "POST api/runs/r/decisions", fmt.Sprintf(`{"call":%q,"approved":true}`, second.waitingCall()))
	if d.expect(second.do(200, "POST ag-ui", follow), "Write it", "Written."); !d.has("notes/done.md") {
		t.Error("the second server did not run the call")
	}
}

func TestServeAnswersOnlyThisMachine(t *testing.T) {
	t.Parallel()
	s := newAgentDesk(t, notesAgent).serve()
	s.do(200, "GET api/runs", "", "Host: localhost")
	s.expect(s.do(403, "GET api/runs", "", "Host: other.example"), "TENON_TOKEN")
	for _, header := range []string{"Sec-Fetch-Site: cross-site", "Origin: http://other.example"} {
		s.expect(s.do(403, "POST ag-ui", aguiMessage("Hi"), header), "another site")
	}
	s.expect(s.do(200, "GET api/runs", ""), `"runs":[]`, `"can_approve":true`, `"can_supervise":true`)
}

func TestServeAsksForItsToken(t *testing.T) {
	t.Parallel()
	const token = "a-token-for-tests-only"
	d := newAgentDesk(t, notesAgent, tt.Say("Hello."))
	d.env = append(d.env, "TENON_TOKEN="+token)
	s := d.serve()
	for _, route := range []string{"GET ", "GET api/runs", "GET api/chat/r", "POST api/chat", "POST ag-ui", "POST api/runs/r/decisions"} {
		d.expect(s.do(401, route, follow), "bearer token")
		s.do(401, route, follow, "Authorization: Bearer wrong")
	}
	s.do(200, "GET page/base.css", "")
	s.do(404, "GET page/%2e%2e/api/runs", "") // what needs no token leads to nothing that does
	d.expect(s.do(200, "POST ag-ui", aguiMessage("Hi"), "Authorization: Bearer "+token, "Host: office.example"), "RUN_FINISHED")

	form := []string{"Content-Type: application/x-www-form-urlencoded", "Accept: text/html"}
	s.client.Jar, _ = cookiejar.New(nil) // it never fails
	d.expect(s.do(401, "GET ", "", form...), `action="/sign-in"`)
	d.expect(s.do(401, "POST sign-in", "token=wrong&name=%3Cb%3E", form...), "not this server", "&lt;b&gt;")
	d.expect(s.do(200, "POST sign-in", "name=Reviewer+1&token="+token, form...), "page/app.js")
	d.expect(s.do(200, "GET api/runs", ""), `"user":"Reviewer 1"`, `"user":"guest"`)
	d.expect(s.do(200, "GET sign-out", ""), `action="/sign-out"`, "Reviewer 1")
	s.do(401, "POST sign-out", "")
	s.do(401, "GET api/runs", "")
}

func TestServeRefusesToStart(t *testing.T) {
	t.Parallel()
	d := newAgentDesk(t, notesAgent)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for args, problem := range map[string]string{
		"--addr :0":                       "set TENON_TOKEN",
		"--addr 8366":                     "not a host and a port",
		"--addr " + taken.Addr().String(): "choose another address",
		"--queue notes":                   "needs --temporal",
		"agent.yaml":                      "tenon serve -f agent.yaml",
	} {
		_, log := d.tenon(1, strings.Fields("serve "+args)...)
		d.expect(log, problem)
	}
	d.env = append(d.env, "TENON_TOKEN=secret")
	_, log := d.tenon(1, "serve", "--addr", "127.0.0.1:0")
	d.expect(log, "too easy to guess")
}

func TestServeInFrontOfAFleet(t *testing.T) {
	t.Parallel()
	fleet := []string{"--temporal", testenv.Var(t, "TENON_TEST_TEMPORAL"), "--queue", "test-" + rand.Text()}
	d := newAgentDesk(t, notesAgent, tt.Reply(writeDone), tt.Say("Written."))
	worker := d.command(append([]string{"worker"}, fleet...)...)
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = worker.Wait() })
	d.env = append(d.env[:len(d.env):len(d.env)], "ANTHROPIC_BASE_URL=", "ANTHROPIC_API_KEY=") // only workers need a model
	s := d.serve(fleet...)
	d.expect(s.say("Write it"), `"type":"interrupt"`)
	approved, _ := d.tenon(0, "runs", "approve", "r", s.waitingCall())
	d.expect(approved, "A worker goes on")
	d.expect(s.do(200, "POST ag-ui", follow), "Written.")
}
