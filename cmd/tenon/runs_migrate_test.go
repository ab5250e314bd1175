package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tenon/tenon/internal/testenv/testdb"
)

func TestRunsReadsAnOldStoreWithoutMigratingIt(t *testing.T) {
	r := runsRig{T: t, location: filepath.Join(t.TempDir(), "runs.db")}
	old, err := os.ReadFile("../../store/testdata/tables1/runs.db")
	r.check(err)
	r.check(os.WriteFile(r.location, old, 0o600))
	unchanged := func() bool {
		now, err := os.ReadFile(r.location)
		r.check(err)
		return bytes.Equal(now, old)
	}
	reads := [][]string{
		{"list"}, {"total", "--meta", "tenant=flat 4"}, {"show", "letter"}, {"export", "letter"},
		{"delete", "letter", "--dry-run"}, {"prune", "--older-than", "1m", "--dry-run"},
	}
	var outputs []string
	for _, args := range reads {
		if outputs = append(outputs, r.run(args...)); !unchanged() {
			t.Fatalf("%q changed the store", args)
		}
	}
	if r.run("migrate"); unchanged() {
		t.Fatal("the store was not migrated")
	}
	for i, args := range reads {
		if got := r.run(args...); got != outputs[i] {
			t.Errorf("%q gave\n%s\nand once migrated\n%s", args, outputs[i], got)
		}
	}
}

func TestRunsCreatesNoTablesUnlessAsked(t *testing.T) {
	r := runsRig{T: t, location: testdb.Postgres(t)}
	r.matches(r.run("list"), "none of Tenon's tables", "No runs")
	r.matches(r.run("list", "--json"), `"conversations": ?\[\]`)
	r.matches(r.run("prune", "--older-than", "1d"), "none of Tenon's tables", "Deleted 0 runs")
	for _, args := range [][]string{{"show", "a"}, {"cancel", "a"}, {"total"}} {
		r.fails("no runs are stored in the database .*none of Tenon's tables", args...)
	}
	r.run("migrate")
	r.matches(r.run("list"), "No runs")
}
