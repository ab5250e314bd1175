package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/internal/testenv/gitea"
)

func TestLintTriageExample(t *testing.T) {
	server := gitea.Start(t)
	script, err := os.ReadFile("../../examples/triage/errors.sql")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "errors.db")
	db, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(string(script)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "tenon", "lint", "--strict", "../../examples/triage/agent.yaml")
	cmd.Env = append(os.Environ(), "TRIAGE_DB="+path, "GITEA_URL="+server.URL, "GITEA_OWNER="+server.Owner, "GITEA_REPO="+server.Repo, "GITEA_TOKEN="+server.Token)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
