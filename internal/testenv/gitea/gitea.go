// Package gitea runs a real Gitea on loopback for tests.
package gitea

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/testenv"
)

// A Server is a Gitea with one user, who owns one private repository.
type Server struct {
	URL      string // such as http://127.0.0.1:3000
	API      string // URL + "/api/v1"
	Document string // the URL of its Swagger 2 document
	Owner    string
	Repo     string // has a README.md on the branch main
	Token    string // the owner's, with every scope
}

const config = `RUN_USER = %s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// Start starts a server, which stops when the test ends. That takes a few seconds, so
// the test is skipped with -short.
func Start(t testing.TB) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("starting Gitea is slow")
	}
	program := testenv.Program(t, "gitea")
	testenv.Program(t, "git")
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	// Gitea cannot report a port that it chose. This one is held until it is about to listen.
	held, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	url := "http://" + held.Addr().String()
	s := &Server{URL: url, API: url + "/api/v1", Document: url + "/swagger.v1.json", Owner: "tester", Repo: "project"}

	dir := t.TempDir()
	ini := filepath.Join(dir, "app.ini")
	if err := os.WriteFile(ini, fmt.Appendf(nil, config, me.Username, held.Addr().(*net.TCPAddr).Port, url), 0o600); err != nil {
		t.Fatal(err)
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"--work-path", dir, "--config", ini}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=" + me.Username}
		return cmd
	}
	if out, err := command("migrate").CombinedOutput(); err != nil {
		t.Fatalf("creating Gitea's database: %v\n%s", err, out)
	}
	out, err := command("admin", "user", "create", "--username", s.Owner, "--email", "tester@example.com", "--random-password",
		"--must-change-password=false", "--admin", "--access-token", "--access-token-scopes", "all").CombinedOutput()
	if s.Token = regexp.MustCompile(`\b[0-9a-f]{40}\b`).FindString(string(out)); err != nil || s.Token == "" {
		t.Fatalf("creating Gitea's user: %v\n%s", err, out)
	}
	held.Close()
	serve(t, command("web"), s.API+"/version")
	s.Do(t, http.MethodPost, "/user/repos", fmt.Sprintf(`{"name":%q,"private":true,"auto_init":true,"default_branch":"main"}`, s.Repo))
	return s
}

// serve starts cmd, and waits until url answers.
func serve(t testing.TB, cmd *exec.Cmd, url string) {
	t.Helper()
	var log strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &log, &log, 5*time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it always ends by being killed
		close(exited)
	}()
	t.Cleanup(func() {
		if <-exited; t.Failed() {
			t.Logf("Gitea's log:\n%s", &log)
		}
	})
	client := http.Client{Timeout: 10 * time.Second}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		if resp, err := client.Get(url); err == nil {
			if resp.Body.Close(); resp.StatusCode == http.StatusOK {
				return
			}
		}
		select {
		case <-exited:
			t.Fatalf("Gitea ended before it was ready: %v", cmd.ProcessState)
		case <-time.After(50 * time.Millisecond):
		}
	}
	t.Fatal("Gitea was not ready after two minutes")
}

// Do sends a request as the owner to a path under the API, and returns the response's
// body. The test fails unless the status is a success.
func (s *Server) Do(t testing.TB, method, path, jsonBody string) []byte {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, s.API+path, strings.NewReader(jsonBody))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "token "+s.Token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode/100 != 2 {
		t.Fatalf("%s %s: %s %s %v", method, path, resp.Status, body, err)
	}
	return body
}
