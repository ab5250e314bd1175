package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/examples/internal/exampletest"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

func TestMain(m *testing.M) {
	if os.Getenv("RUN_THE_SERVICE") != "" {
		main()
	}
	os.Exit(m.Run())
}

// A service is the program as a child process. Its scripted model calls refund with
// the customer's message as the input, and then repeats the result.
type service struct {
	t        *testing.T
	model    *tenontest.Server
	dir, url string
	kill     func()
}

func newService(t *testing.T) *service {
	if testing.Short() {
		t.Skip("it starts processes")
	}
	s := &service{t: t, dir: t.TempDir()}
	s.model = tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if r.Text() == "" {
			return exampletest.Echo()
		}
		return tenontest.Reply(tenontest.Call("refund", r.Text()))
	}).Forever())
	s.start()
	return s
}

func (s *service) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *service) start() {
	cmd := exec.Command(os.Args[0], "-addr=127.0.0.1:0", "-dir="+s.dir, "-sweep=20ms")
	cmd.Env = []string{"RUN_THE_SERVICE=1", "ANTHROPIC_BASE_URL=" + s.model.URL, "ANTHROPIC_API_KEY=dummy", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	stderr, err := cmd.StderrPipe()
	s.check(err)
	s.check(cmd.Start())
	s.kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	s.t.Cleanup(s.kill)
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	if _, s.url, _ = strings.Cut(strings.TrimSpace(line), "listening on "); s.url == "" {
		s.t.Fatal(line)
	}
}

// do sends a request such as "GET /chat" with a header such as "Customer: c1".
func (s *service) do(request, header, body string, status int, parts ...string) string {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	s.check(err)
	key, value, _ := strings.Cut(header, ": ")
	req.Header.Set(key, value)
	res, err := http.DefaultClient.Do(req)
	s.check(err)
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	s.check(err)
	if res.StatusCode != status {
		s.t.Fatalf("%s: %s: %s", request, res.Status, answer)
	}
	exampletest.Contains(s.t, string(answer), parts...)
	return string(answer)
}

// waiting returns the id of each customer's call.
func (s *service) waiting() map[string]string {
	var list []approval
	s.check(json.Unmarshal([]byte(s.do("GET /approvals", "Staff: s1", "", 200)), &list))
	calls := map[string]string{}
	for _, a := range list {
		calls[a.Customer] = a.Call.ID
	}
	return calls
}

func (s *service) expectRefunds(want string) {
	s.t.Helper()
	var got string
	files, _ := filepath.Glob(filepath.Join(s.dir, "refund-*"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		s.check(err)
		got += string(data)
	}
	if got != want {
		s.t.Fatalf("the refunds are %q, want %q", got, want)
	}
}

func (s *service) load(id string) *tenon.Conversation {
	runs, err := sqlite.Open(s.t.Context(), filepath.Join(s.dir, "runs.db"))
	s.check(err)
	s.t.Cleanup(func() { runs.Close() })
	agent, err := tenon.New(tenon.Config{Store: runs})
	s.check(err)
	c, err := agent.Load(s.t.Context(), id)
	s.check(err)
	return c
}

const (
	bicycle = `{"order":"A1","cents":64000,"reason":"bent"}`
	helmet  = `{"order":"B1","cents":8500,"reason":"too small"}`
	trailer = `{"order":"B2","cents":31000,"reason":"wrong colour"}`
)

func TestKilledWhileRefundsWait(t *testing.T) {
	s := newService(t)
	s.do("POST /chat", "Customer: c1", bicycle, 200, `"waiting"`)
	s.do("POST /chat", "Customer: c2", trailer, 200, `"waiting"`)
	s.kill()
	s.expectRefunds("")
	s.start()

	calls, before := s.waiting(), time.Now()
	approve := "POST /approvals/c1/" + calls["c1"] + "/approve"
	s.do(approve, "Customer: c1", "", 401)
	s.do(approve, "Staff: s1", "", 200, "refund: refunded")
	s.do(approve, "Staff: s2", "", 409)
	s.do("POST /approvals/c2/"+calls["c2"]+"/deny?reason=it+was+used", "Staff: s2", "", 200)
	s.do("GET /chat", "Customer: c2", "", 200, `"done"`, "it was used")
	s.expectRefunds("64000 cents to c1\n")
	if r := s.load("c1").History()[3]; r.Kind != tenon.KindApproval || r.Decision.By != "s1" || r.Time.Before(before) {
		t.Errorf("the approval is %+v", r)
	}
	if n := len(s.model.Requests()); n != 4 {
		t.Errorf("the model was asked %d times", n)
	}
}

func TestApprovedWhileTheServiceIsDown(t *testing.T) {
	s := newService(t)
	s.do("POST /chat", "Customer: c1", bicycle, 200, `"waiting"`)
	call := s.waiting()["c1"]
	s.kill()
	s.check(s.load("c1").Approve(t.Context(), call, tenon.Decision{By: "s1"}))
	s.start()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.do("GET /chat", "Customer: c1", "", 200), `"done"`); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the run was not carried on")
		}
	}
	s.expectRefunds("64000 cents to c1\n")
}

func TestSmallRefundsAndRefusals(t *testing.T) {
	s := newService(t)
	s.do("POST /chat", "Customer: c1", helmet, 200, "no such order")
	s.do("POST /chat", "Customer: c1", `{"order":"A1","cents":9900,"reason":"bent"}`, 200, "no such order")
	s.do("POST /chat", "Customer: c2", helmet, 200, `"done"`, "refund: refunded")
	s.do("POST /chat", "Customer: c2", helmet, 200, "already refunded")
	s.do("POST /chat", "Customer: c2", " ", 400)
	s.do("POST /chat", "Customer: c3", "Hello", 404)
	s.expectRefunds("8500 cents to c2\n")
}
