package fleet_test

import (
	"bytes"
	"errors"
	"flag"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/tenontest"
)

var record = flag.String("record", "", "write workflow histories to this new `folder` of testdata")

// A worker of any later release must be able to take these workflows up. When the
// workflow changes, keep them and add more: go test ./fleet -record NAME.
func TestReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/*/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no histories: %v", err)
	}
	for _, file := range files {
		replayer := worker.NewWorkflowReplayer()
		replayer.RegisterWorkflowWithOptions(fleet.Workflow, workflow.RegisterOptions{Name: fleet.WorkflowName})
		if err := replayer.ReplayWorkflowHistoryFromJSONFile(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), file); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestHistoryHasNoContent(t *testing.T) {
	t.Parallel()
	const secret = "swordfish"
	s, g := newSite(t), newGate()
	model := tenontest.NewServer(t,
		tenontest.Fail(http.StatusTooManyRequests, secret),
		tenontest.Reply(tenontest.Text(secret), tenontest.Call("pass", `{"n":1}`)),
		tenontest.Fail(http.StatusInternalServerError, secret),
		tenontest.Fail(http.StatusBadRequest, secret))
	f := s.fleet(tenon.Config{Client: model.Client(), System: secret, Tools: []*tenon.Tool{g.tool()}, Limits: tenon.Limits{Backoff: time.Millisecond}})
	s.work(f, nil)
	ctx := t.Context()
	c, err := f.Submit(ctx, secret, &tenon.StartOptions{ID: "a", Metadata: map[string]string{"user": secret}})
	check(t, err)
	inspect := func(name string) {
		h := s.history("a", "")
		if data, err := h.Marshal(); err != nil || bytes.Contains(data, []byte(secret)) {
			t.Errorf("the history of a %s run has content: %v", name, err)
		}
		s.keep(name, h)
	}
	<-g.entered
	check(t, c.Cancel(ctx))
	inspect("cancelled")
	check(t, c.Add(ctx, secret))
	_, err = c.Wait(ctx)
	if e, ok := errors.AsType[*tenon.APIError](err); !ok || e.Status != http.StatusBadRequest {
		t.Fatal(err)
	}
	inspect("failed")
}

var hostName = regexp.MustCompile(`"name":"[^"]*:`) // in that of a worker's own queue

func (s *site) keep(name string, h *history.History) {
	if *record == "" {
		return
	}
	data, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(h)
	check(s.t, err)
	dir := filepath.Join("testdata", *record)
	check(s.t, os.MkdirAll(dir, 0o755))
	check(s.t, os.WriteFile(filepath.Join(dir, name+".json"), hostName.ReplaceAll(data, []byte(`"name":"host:`)), 0o644))
}
