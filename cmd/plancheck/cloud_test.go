package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/cloudtest"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// A cloudDesk is a folder with a report in it, and a scripted model behind a cloud's front.
type cloudDesk struct {
	t     *testing.T
	dir   string
	front *cloudtest.Front
}

func newCloudDesk(t *testing.T, cloud string) *cloudDesk {
	if testing.Short() {
		t.Skip("starts child processes")
	}
	model := tenontest.NewServer(t, tenontest.Func(reviewtest.Doors).Forever())
	d := &cloudDesk{t: t, dir: t.TempDir(), front: cloudtest.Start(t, cloud, model)}
	must(t, os.WriteFile(filepath.Join(d.dir, "doors.md"), reviewtest.Schedule(1), 0o600))
	return d
}

// command inherits no settings, so the front is its only way to the model.
func (d *cloudDesk) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), "plancheck", args...)
	cmd.Dir = d.dir
	cmd.Env = append([]string{"SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + d.dir, "PLANCHECK_DATA=" + d.dir}, d.front.Env...)
	return cmd
}

func (d *cloudDesk) expect(text string, args ...string) {
	d.t.Helper()
	out, err := d.command(args...).CombinedOutput()
	if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), text) {
		d.t.Errorf("plancheck %q (%v): no %q in:\n%s", args, err, text, out)
	}
}

func TestReviewOnEachCloud(t *testing.T) {
	for _, name := range cloudtest.Clouds {
		t.Run(name, func(t *testing.T) {
			newCloudDesk(t, name).expect("§ 404.2.3", "review", "doors.md", "--quiet", "--cloud", name)
		})
	}
}

func TestServeOnACloud(t *testing.T) {
	d := newCloudDesk(t, "vertex")
	svc, err := review.Open(t.Context(), d.dir)
	must(t, err)
	defer svc.Close()
	sum, err := svc.Create(t.Context(), review.Request{Name: "doors.md", Data: reviewtest.Schedule(1)})
	must(t, err)

	serve := d.command("serve")
	serve.Env = append(serve.Env, "PLANCHECK_CLOUD=vertex")
	url := startServing(t, serve) + "reviews/" + sum.ID
	awaitPage(t, url, `data-status="complete"`)
	awaitPage(t, url, `id="finding-1"`)
}

func TestCloudMistakes(t *testing.T) {
	d := newCloudDesk(t, "bedrock")
	d.front.Refuse.Store(true)
	d.expect("choose from anthropic, bedrock,", "review", "doors.md", "--cloud", "azure")
	d.expect("set ANTHROPIC_FOUNDRY_RESOURCE", "serve", "--cloud", "foundry", "--addr", "127.0.0.1:0")
	d.expect("check your AWS credentials", "review", "doors.md", "--cloud", "bedrock")
	d.expect("check your AWS credentials", "score", "--cloud", "bedrock")
}
