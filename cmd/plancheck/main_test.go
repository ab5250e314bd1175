package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tenon/tenon/internal/cloudtest"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
)

// TestMain puts plancheck on PATH, for scripts and for tests that start it.
func TestMain(m *testing.M) {
	testscript.Main(cloudtest.Isolated{M: m}, map[string]func(){"plancheck": main})
}

// In a script, "model" starts reviewtest.Rounds, "requests N" checks how often it
// has been asked, and "status N ARGS..." runs plancheck and checks its exit status.
// "capture NAME PATTERN" sets a variable to the first group of a match in the last output.
func TestScripts(t *testing.T) {
	if testing.Short() {
		t.Skip("starts child processes")
	}
	type state struct{ model *tenontest.Server }
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PLANCHECK_DATA", filepath.Join(env.WorkDir, "data"))
			env.Values[state{}] = new(state)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"model": func(ts *testscript.TestScript, _ bool, _ []string) {
				model := tenontest.Start(tenontest.Func(reviewtest.Rounds).Forever())
				model.AllowModels("local")
				ts.Defer(model.Close)
				ts.Setenv("ANTHROPIC_BASE_URL", model.URL)
				ts.Setenv("ANTHROPIC_API_KEY", "dummy")
				ts.Value(state{}).(*state).model = model
			},
			"requests": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := len(ts.Value(state{}).(*state).model.Requests()); strconv.Itoa(got) != args[0] {
					ts.Fatalf("the model has had %d requests", got)
				}
			},
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
				if match == nil {
					ts.Fatalf("nothing matches %s", args[1])
				}
				ts.Setenv(args[0], match[1])
			},
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("plancheck", args[1:]...); strconv.Itoa(statusOf(err)) != args[0] {
					ts.Fatalf("it ended with: %v", err)
				}
			},
		},
	})
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// child returns plancheck with its own data folder and model.
func child(t *testing.T, dir string, model *tenontest.Server, args ...string) *exec.Cmd {
	if testing.Short() {
		t.Skip("starts child processes")
	}
	cmd := exec.CommandContext(t.Context(), "plancheck", append(args, "--data", dir)...)
	for _, v := range os.Environ() {
		if !strings.HasPrefix(v, "ANTHROPIC_") {
			cmd.Env = append(cmd.Env, v)
		}
	}
	cmd.Env = append(cmd.Env, "ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL="+model.URL)
	return cmd
}

func TestKilledReviewCarriesOn(t *testing.T) {
	dir, asked := t.TempDir(), make(chan struct{})
	path := filepath.Join(dir, "doors.md")
	if err := os.WriteFile(path, reviewtest.Schedule(3), 0o600); err != nil {
		t.Fatal(err)
	}
	doors := tenontest.Func(reviewtest.Doors)
	model := tenontest.NewServer(t, doors.Times(4),
		tenontest.Reply(tenontest.Wait(func(context.Context) { close(asked) })).Stall(), doors.Forever())
	args := []string{"review", path, "--part-bytes", "2000", "--json"}

	first := child(t, dir, model, args...)
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- first.Wait() }()
	select {
	case err := <-ended:
		t.Fatalf("it ended before it was killed: %v", err)
	case <-asked:
		_ = first.Process.Kill()
		<-ended
	}

	out, err := child(t, dir, model, args...).Output()
	var printed struct{ Reviews [1]review.Review }
	if statusOf(err) != exitDoesNotComply || json.Unmarshal(out, &printed) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r := printed.Reviews[0]
	// Nine replies make the review, and one request was cut off.
	if n := len(model.Requests()); r.Status != review.Complete || len(r.Findings) != 3 || n != 10 {
		t.Errorf("%s with %d findings after %d requests", r.Status, len(r.Findings), n)
	}
}

func TestReviewAgainstPublishedCode(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Data(t, "codes", "us-ada-2010"), "2010*.md"))
	dir, model := t.TempDir(), tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	path := filepath.Join(dir, "doors.md")
	if err := os.WriteFile(path, reviewtest.Schedule(3), 0o600); err != nil || len(files) != 1 {
		t.Fatal(err, files)
	}
	if out, err := child(t, dir, model, "code", "add", "ada", files[0]).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	out, err := child(t, dir, model, "review", path, "--code", "ada").Output()
	if text := string(out); statusOf(err) != exitDoesNotComply || !strings.Contains(text, "1 does not comply, 0 lack information, 2 comply") || strings.Contains(text, "summary") {
		t.Errorf("%v: %s", err, out)
	}
}
