package store_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv/testdb"
	tt "github.com/tenon/tenon/tenontest"
)

// Each tables folder under testdata holds both stores, as some release wrote them, and
// every later release must open them. A folder that was released never changes.
var freezeTables = flag.String("freeze-tables", "", "write a new `folder` of tables under testdata; it needs pg_dump")

// TestFreezeTables writes the fixtures. The model is scripted.
func TestFreezeTables(t *testing.T) {
	if *freezeTables == "" {
		t.Skip("it runs only with -freeze-tables")
	}
	file, database := backend{}.place(t), testdb.Postgres(t)
	populate(t, file)
	populate(t, database)
	data, err := os.ReadFile(file)
	must(t, err)
	dump, err := exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", database).Output()
	must(t, err)
	dump = regexp.MustCompile(`(?m)^(--|\\|SET |SELECT pg_catalog.set_config|$).*\n|public\.`).ReplaceAll(dump, nil)
	folder := filepath.Join("testdata", *freezeTables)
	must(t, os.Mkdir(folder, 0o755))
	must(t, errors.Join(
		os.WriteFile(filepath.Join(folder, "runs.db"), data, 0o644),
		os.WriteFile(filepath.Join(folder, "postgres.sql"), dump, 0o644),
	))
}

// populate stores the conversations of the fixtures.
func populate(t *testing.T, place string) {
	ctx, s := t.Context(), open(t, place)
	w := &world{t: t, srv: tt.NewServer(t, tt.Reply(tt.Call("notify", nil)), tt.Say("Dear landlord."), sayDone, payRent, sayDone)}
	clerk := w.agent(tenon.Config{Store: open(t, backend{}.place(t))})
	notify := tenon.Func("notify", "Has a letter written.", func(ctx context.Context, _ struct{}) (string, error) {
		_, err := clerk.Run(ctx, "Write to the landlord.")
		return "posted", err
	})
	agent := w.agent(tenon.Config{Store: s, Tools: []*tenon.Tool{notify, w.pay(tenon.NeedsApproval())}})
	start := func(id string, metadata map[string]string) *tenon.Conversation {
		c, err := agent.Start(ctx, &tenon.StartOptions{ID: id, Metadata: metadata})
		must(t, err)
		return c
	}

	_, err := start("letter", map[string]string{"tenant": "flat 4"}).Send(ctx, "Tell the landlord.")
	must(t, err)
	_, err = start("run", map[string]string{"tenant": "flat 4", "note": "a NUL \x00 and €", "": ""}).Send(ctx, "Pay the rent.")
	is(t, err, tenon.ErrPending)
	start("unborn", map[string]string{"tenant": "flat 5"})
	_, err = start("plain", nil).Send(ctx, "Hello.")
	must(t, err)

	// A child, which format 1 does not have.
	w.srv.Add(sayDone)
	agent = w.agent(tenon.Config{Store: hooked{s, func(b tenon.Batch, _ func() error) error {
		b.Parent = "letter"
		return s.Append(ctx, b)
	}}})
	_, err = start("child", map[string]string{"tenant": "flat 4"}).Send(ctx, "Find the address.")
	must(t, err)
	must(t, s.Close())
}
