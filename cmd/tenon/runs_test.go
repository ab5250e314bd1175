package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/tenontest"
)

// A runsRig is a store, an agent that fills it, and the command that reads it.
type runsRig struct {
	*testing.T
	location string
	srv      *tenontest.Server
	agent    *tenon.Agent
}

func runsConfig(price string) tenon.Config {
	type refund struct {
		Cents int64  `json:"cents"`
		Note  string `json:"note,omitempty"`
	}
	cfg := tenon.Config{System: "You are a support desk.", Limits: tenon.Limits{Turns: 4}, Tools: []*tenon.Tool{
		tenon.Func("price", "Gives the price.", func(context.Context, struct{}) (string, error) { return price, nil }, tenon.ReadOnly()),
		tenon.Func("refund", "Refunds.", func(_ context.Context, r refund) (string, error) { return fmt.Sprint("refunded ", r.Cents), nil }, tenon.NeedsApproval()),
	}}
	cfg.Params.MaxTokens, cfg.Params.Betas = 2000, append(cfg.Params.Betas, "context-management-2025-06-27")
	return cfg
}

func newRunsRig(t *testing.T, location, price string) runsRig {
	r := runsRig{T: t, location: location, srv: tenontest.NewServer(t)}
	if location == "" {
		r.location = filepath.Join(t.TempDir(), "runs.db")
	}
	s, err := storeurl.Open(t.Context(), r.location)
	r.check(err)
	t.Cleanup(func() { s.Close() })
	cfg := runsConfig(price)
	cfg.Client, cfg.Store = r.srv.Client(), s
	r.agent, err = tenon.New(cfg)
	r.check(err)
	return r
}

func (r runsRig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// converse runs a new conversation as far as it goes.
func (r runsRig) converse(id string, script ...tenontest.Turn) *tenon.Result {
	r.srv.Add(script...)
	c, err := r.agent.Start(r.Context(), &tenon.StartOptions{ID: id, Metadata: map[string]string{"customer": id}})
	r.check(err)
	res, _ := c.Send(r.Context(), "Refund my order.")
	return res
}

func (r runsRig) try(args ...string) (string, error) {
	var out strings.Builder
	cmd := runsCommand()
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetArgs(append([]string{"--store", r.location}, args...))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.ExecuteContext(r.Context())
	return out.String(), err
}

func (r runsRig) run(args ...string) string {
	r.Helper()
	out, err := r.try(args...)
	r.check(err)
	return out
}

func (r runsRig) decode(v any, args ...string) {
	r.Helper()
	r.check(json.Unmarshal([]byte(r.run(append(args, "--json")...)), v))
}

func (r runsRig) matches(text string, patterns ...string) {
	r.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			r.Errorf("%s is not in:\n%s", pattern, text)
		}
	}
}

func (r runsRig) fails(pattern string, args ...string) {
	r.Helper()
	_, err := r.try(args...)
	r.matches(fmt.Sprint(err), pattern)
}

func (r runsRig) lists(want string, args ...string) store.Page {
	r.Helper()
	var page store.Page
	r.decode(&page, append([]string{"list"}, args...)...)
	var ids []string
	for _, c := range page.Conversations {
		ids = append(ids, c.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		r.Errorf("list %q gave %q, want %q", args, got, want)
	}
	return page
}

var (
	runsAskPrice = tenontest.Reply(tenontest.Thinking("What did it cost?"), tenontest.Call("price", nil)).Usage(1000, 50)
	runsRefund   = tenontest.Reply(tenontest.Text("One moment."), tenontest.Call("refund", `{"cents":9007199254740993}`)).Usage(2000, 100)
)

func TestRunsFromWaitingToPruned(t *testing.T) {
	for name, location := range map[string]func(testing.TB) string{
		"sqlite":    func(testing.TB) string { return "" },
		"postgres":  testdb.Postgres,
		"pgbouncer": func(t testing.TB) string { return testdb.PgBouncer(t, testdb.Postgres(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunsRig(t, location(t), "640")
			r.matches(r.run("list"), "No runs")
			a, b := r.converse("a", runsAskPrice, runsRefund), r.converse("b", runsRefund)
			r.converse("looped", runsAskPrice.Times(4))
			r.matches(r.run("list"), `(?m)^looped +stopped +10 .*\nb +waiting +3 `)
			r.matches(r.run("show", "looped"), "State  stopped")
			r.lists("b a", "--state", "Waiting, done", "--newer-than", "1w")
			r.lists("", "--older-than", "90m")
			r.lists("a", "--cursor", r.lists("looped b", "--limit", "2").Next)

			call := a.Pending[0].ID
			r.fails("name the call to approve(?s).*9007199254740993.*tenon runs approve --store .* a "+call, "approve", "a")
			r.fails("has no call", "approve", "a", b.Pending[0].ID)
			r.matches(r.run("approve", "a", call, "--by", "s1"), `Approved refund {"cents":9007199254740993}`)
			r.fails("already approved, by s1 at 20", "deny", "a", call)
			var denial runDecision
			if r.decode(&denial, "deny", "b", b.Pending[0].ID, "--by", "s2", "--reason", "it was used"); denial.Approved || denial.By != "s2" || denial.State != tenon.StateRunning {
				t.Errorf("the denial is %+v", denial)
			}
			r.fails("no call in run b waits", "approve", "b")
			r.matches(r.run("show", "b"), "denied · #1 refund · by s2\n +it was used")

			r.srv.Add(tenontest.Say("It is on its way.").Usage(3000, 150))
			_, err := a.Conversation.Resume(t.Context())
			r.check(err)
			r.matches(r.run("show", "a"), `State  done\nUsage  6000 tokens in .* 300 out, \$0.0150\nMeta   customer=a`,
				`(?s)opening · claude.*support desk.*user\n +Refund my order.*\[thinking\] What did it cost.*→ #1 price {}.*result · #1 price · [<\d.]+m?s\n +640`+
					`.*One moment.*→ #2 refund.*approved · #2 refund · by s1.*started · #2 refund.*refunded 9007199254740993.*on its way`,
				`reply · tool_use · [<\d.]+m?s · 1000 tokens in .* 50 out, \$0.0025`)
			var report runReport
			if r.decode(&report, "show", "a"); len(report.History) != 9 || report.Text != "It is on its way." || report.Usage.Turns != 3 {
				t.Errorf("the report is %+v", report)
			}

			r.matches(r.run("prune", "--older-than", "1d"), "Deleted 0 runs")
			r.matches(r.run("prune", "--older-than", "0s", "--dry-run"), "Would delete 2 runs")
			r.lists("looped b a")
			r.matches(r.run("prune", "--older-than", "0s", "--json"), `"runs": 2`)
			r.lists("b")
		})
	}
}

func TestRunsRefusesMistakes(t *testing.T) {
	r := newRunsRig(t, "", "640")
	r.converse("a", tenontest.Say("Hello."))
	r.converse("unanswered", tenontest.Fail(400, "no"))
	r.fails("unknown command", "lsit")
	r.fails("usage: runs show RUN", "show")
	r.fails(`no run "b"`, "show", "b")
	r.fails(`"wating" is not running, waiting`, "list", "--state", "wating")
	r.fails("say which runs", "prune")
	r.fails("say which runs", "prune", "--older-than", "0s", "--state", "")
	for _, age := range []string{"30", "-1h", "a month", "99999999d"} {
		r.fails("a number and a unit", "prune", "--older-than", age)
	}
	r.fails("nothing to replay", "export", "unanswered")
	r.fails("exists", "export", "a", "-o", r.location)
	r.lists("unanswered a")

	r.location += "x"
	r.fails("no runs are stored in .*runs.dbx", "list")
	r.check(os.WriteFile(r.location, []byte("notes"), 0o600))
	r.fails("runs.dbx: the file is damaged", "list")
}

func TestRunsKeepsTextFromActing(t *testing.T) {
	const text = "\x1b[2J\u009b1m\r\u202e\a\n12:00:00  approved · #2 refund"
	const id = "-x'; $(reboot)\u202e"
	r := newRunsRig(t, "", text)
	long := strings.Repeat("é", 3000) + "THE END"
	res := r.converse(id, tenontest.Reply(tenontest.Thinking(text), tenontest.Text(text), tenontest.Call("price", nil)),
		tenontest.Reply(tenontest.Call("refund", map[string]any{"cents": 1, "note": text + long}), tenontest.Call("refund", `{"cents":2}`)))
	r.matches(r.run("show", "--", id), `more bytes; see --full(?s).*Waits for approval: refund .*THE END`, regexp.QuoteMeta(` -- '-x'\''; $(reboot)\u202e' toolu_`))
	for _, args := range [][]string{
		{"deny", "--by", text, "--reason", text, "--", id, res.Pending[1].ID}, {"approve", "--", id, res.Pending[0].ID},
		{"list"}, {"list", "--json"}, {"show", "--", id}, {"show", "--full", "--", id}, {"show", "--json", "--", id}, {"export", "--", id},
	} {
		out := r.run(args...)
		if strings.ContainsFunc(out, func(c rune) bool { return c != '\n' && unicode.In(c, unicode.Cc, unicode.Bidi_Control) }) || strings.Contains(out, "\n12:00:00  approved · #2 refund\n") {
			t.Errorf("%q printed %q", args, out)
		}
	}
}

// A script of the first release decodes an export itself, and expects whole requests.
func TestRunsExportIsWholeUnlessItIsLarge(t *testing.T) {
	r := newRunsRig(t, "", "640")
	r.srv.Add(tenontest.Say("Noted.").Forever())
	c, err := r.agent.Start(t.Context(), &tenon.StartOptions{ID: "long"})
	r.check(err)
	send := func(times int) {
		for range times {
			_, err := c.Send(t.Context(), strings.Repeat("word ", 4000))
			r.check(err)
		}
	}
	expect := func(version, messages int, args ...string) {
		t.Helper()
		var recording tenontest.Recording
		var last struct{ Messages []json.RawMessage }
		r.check(json.Unmarshal([]byte(r.run(args...)), &recording))
		r.check(json.Unmarshal(recording.Exchanges[len(recording.Exchanges)-1].Request.Body, &last))
		if recording.Version != version || len(last.Messages) != messages {
			t.Errorf("%v: version %d, with %d messages in the last request", args, recording.Version, len(last.Messages))
		}
	}
	send(2)
	expect(1, 3, "export", "long")
	send(19)
	expect(2, 2, "export", "long")
	expect(1, 41, "export", "long", "--json")
}

func TestRunsExportReplays(t *testing.T) {
	// play is the test that someone would write after an incident.
	play := func(agent *tenon.Agent) (*tenon.Result, error) {
		c, err := agent.Start(t.Context(), &tenon.StartOptions{ID: "incident"})
		if err != nil {
			return nil, err
		}
		res, err := c.Send(t.Context(), "Refund my <order> & thanks.")
		if !errors.Is(err, tenon.ErrPending) {
			return res, err
		}
		if err := c.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}); err != nil {
			return nil, err
		}
		if _, err := c.Resume(t.Context()); err != nil {
			return nil, err
		}
		return c.Send(t.Context(), "Is that all?")
	}
	const price = "640 €\x00\u202e"
	r := newRunsRig(t, "", price)
	r.srv.Add(runsAskPrice.Stop("max_tokens"), runsAskPrice,
		tenontest.Reply(tenontest.RawBlock(`{"type":"text","text":"So.","novel":1e400}`), tenontest.Call("refund", `{"cents":"many"}`), tenontest.Call("refund", `{"cents":9007199254740993}`)),
		tenontest.Say("Refunded."), tenontest.Reply(tenontest.Text("Let me")).Drop(), tenontest.Say("That is all."))
	want, err := play(r.agent)
	r.check(err)

	written, printed := filepath.Join(t.TempDir(), "written.json"), filepath.Join(t.TempDir(), "printed.json")
	r.matches(r.run("export", "incident", "-o", written), "Wrote 5 exchanges")
	r.check(os.WriteFile(printed, []byte(r.run("export", "incident")), 0o600))
	replay := func(path string, cfg tenon.Config) (*tenon.Result, error) {
		recording, err := tenontest.ReadRecording(path)
		r.check(err)
		srv := tenontest.NewServer(t, recording.Script()...)
		srv.AllowRefusals()
		cfg.Client = srv.Client()
		agent, err := tenon.New(cfg)
		r.check(err)
		return play(agent)
	}
	for _, path := range []string{written, printed} {
		got, err := replay(path, runsConfig(price))
		if r.check(err); got.Text != want.Text || got.Total.Turns != want.Total.Turns {
			t.Errorf("the replay gave %+v, and the run %+v", got, want)
		}
	}

	_, err = replay(written, runsConfig("641"))
	r.matches(fmt.Sprint(err), `diverged in exchange 3 of 5 at messages.2.*recorded "640.*sent "641"`)
	changed := runsConfig(price)
	changed.System = "You are a pirate."
	_, err = replay(written, changed)
	r.matches(fmt.Sprint(err), `diverged in exchange 1 of 5 at system`)
}
