package main

import (
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/tenontest"
)

func TestRunsOfATenant(t *testing.T) {
	const acme = "tenant=Acme, Inc.=é"
	for name, location := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": testdb.Postgres} {
		t.Run(name, func(t *testing.T) {
			r := newRunsRig(t, location(t), "640")
			r.srv.Add(tenontest.Say("Hello.").Usage(1000, 50).Forever())
			for _, id := range []string{"a", "b", "c"} {
				c, err := r.agent.Start(t.Context(), &tenon.StartOptions{ID: id, Metadata: map[string]string{"tenant": "Acme, Inc.=é", "user": id}})
				r.check(err)
				_, err = c.Send(t.Context(), "Hi.")
				r.check(err)
			}
			s, err := storeurl.Open(t.Context(), r.location)
			r.check(err)
			defer s.Close()
			for id, parent := range map[string]string{"child": "a", "unpriced": ""} {
				b := tenon.Batch{ID: id, Parent: parent, State: tenon.StateStopped, Records: [][]byte{[]byte("one")}, Total: tenon.Usage{Unpriced: true}}
				r.check(s.Append(t.Context(), b))
			}

			r.lists("unpriced c b a")
			r.lists("child", "--parent", "a")
			r.lists("a", "--meta", acme, "--cursor", r.lists("c b", "--meta", acme, "--limit", "2").Next)
			if c := r.lists("b", "--meta", acme, "--meta", "user=b").Conversations[0]; c.Metadata["user"] != "b" || c.Total.InputTokens != 1000 {
				t.Errorf("it is listed as %+v", c)
			}
			r.matches(r.run("list", "--meta", acme), `(?m)^c +done +3 +\$0.0025 `)
			r.matches(r.run("total", "--meta", acme), `Runs    3\nTurns   3\nTokens  3000 in .* 150 out\nCost    \$0.0075`)
			r.matches(r.run("total"), `Runs    4\n`, `at least \$0.0075`)
			r.matches(r.run("total", "--meta", "user=a", "--json"), `"runs": 1`, `"dollars": 0.0025`)

			r.matches(r.run("delete", "--meta", acme, "--dry-run"), "Would delete 3 runs")
			r.matches(r.run("delete", "c", "--dry-run", "--json"), `"runs": 1`, `"dry_run": true`)
			r.matches(r.run("prune", "--older-than", "0s", "--meta", "user=b", "--dry-run"), "Would delete 1 run")
			r.lists("unpriced c b a")
			r.matches(r.run("delete", "c"), "Deleted 1 run")
			r.matches(r.run("prune", "--older-than", "0s", "--meta", "user=b"), "Deleted 1 run")
			r.matches(r.run("delete", "--meta", acme, "--json"), `"runs": 1`, `"dry_run": false`)
			r.lists("unpriced")
			r.fails(`no run "child"`, "delete", "child", "--dry-run")
			r.fails(`no run "child"`, "delete", "child")
		})
	}
}

func TestRunsDeletesNothingByMistake(t *testing.T) {
	r := newRunsRig(t, "", "640")
	r.converse("a", tenontest.Say("Hello."))
	r.fails("name either a run or", "delete")
	r.fails("name either a run or", "delete", "", "--dry-run")
	r.fails("name either a run or", "delete", "a", "--meta", "customer=a")
	r.fails("write KEY=VALUE", "delete", "--meta", "customer")
	r.fails("write KEY=VALUE", "delete", "--meta", "")
	r.fails("one value for customer", "delete", "--meta", "customer=b", "--meta", "customer=a")
	r.matches(r.run("delete", "--meta", "customer="), "Deleted 0 runs")
	r.lists("a")
}
