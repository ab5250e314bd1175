package store_test

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
	"github.com/tenon/tenon/internal/testenv/testdb"
	tt "github.com/tenon/tenon/tenontest"
)

// A backend is a kind of store.
type backend struct {
	name string
	pool *pgxpool.Pool // nil for SQLite
}

func newBackend(t testing.TB, name string) backend {
	t.Helper()
	if name == "sqlite" {
		return backend{name: name}
	}
	pool, err := pgxpool.New(t.Context(), testdb.Postgres(t))
	must(t, err)
	t.Cleanup(pool.Close)
	return backend{name, pool}
}

var backends = []string{"sqlite", "postgres"}

func onBothStores(t *testing.T, test func(*testing.T, backend)) {
	t.Parallel()
	for _, name := range backends {
		t.Run(name, func(t *testing.T) { test(t, newBackend(t, name)) })
	}
}

// onEveryRoute is like onBothStores, and reaches PostgreSQL through PgBouncer too.
func onEveryRoute(t *testing.T, test func(*testing.T, backend)) {
	onBothStores(t, test)
	t.Run("pgbouncer", func(t *testing.T) { test(t, newBackend(t, "pgbouncer")) })
}

// place returns the location of a store that does not exist yet.
func (b backend) place(t testing.TB) string {
	t.Helper()
	if b.pool == nil {
		return filepath.Join(t.TempDir(), "runs.db")
	}
	if b.name == "pgbouncer" { // which refuses a search_path
		return testdb.PgBouncer(t, testdb.Postgres(t))
	}
	schema := "s" + strings.ToLower(rand.Text())
	_, err := b.pool.Exec(t.Context(), "CREATE SCHEMA "+schema)
	must(t, err)
	return withParameter(b.pool.Config().ConnString(), "search_path", schema)
}

func withParameter(address, key, value string) string {
	u, _ := url.Parse(address)
	query := u.Query()
	query.Set(key, value)
	u.RawQuery = query.Encode()
	return u.String()
}

func open(t testing.TB, place string) storeurl.Store {
	t.Helper()
	s, err := storeurl.Open(t.Context(), place)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// A hooked store sends each append through a function.
type hooked struct {
	tenon.Store
	hook func(b tenon.Batch, commit func() error) error
}

func (s hooked) Append(ctx context.Context, b tenon.Batch) error {
	return s.hook(b, func() error { return s.Store.Append(ctx, b) })
}

func has(b tenon.Batch, kind tenon.Kind) bool {
	return slices.ContainsFunc(b.Records, func(r []byte) bool { return strings.Contains(string(r), `"kind":"`+string(kind)+`"`) })
}

type payment struct {
	To    string `json:"to"`
	Cents int64  `json:"cents"`
}

// A world is what outlives a process: the store, the API and the money that was sent.
type world struct {
	t     *testing.T
	place string
	srv   *tt.Server

	mu   sync.Mutex
	paid []payment
}

func newWorld(t *testing.T, b backend, script ...tt.Turn) *world {
	return &world{t: t, place: b.place(t), srv: tt.NewServer(t, script...)}
}

func (w *world) pay(opts ...tenon.Option) *tenon.Tool {
	return tenon.Func("pay", "Sends money.", func(_ context.Context, p payment) (string, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.paid = append(w.paid, p)
		return "sent", nil
	}, opts...)
}

func (w *world) expectPaid(want ...payment) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.paid, want) {
		w.t.Fatalf("paid %v, want %v", w.paid, want)
	}
}

// agent stands for a new process, with its own connection to the store.
func (w *world) agent(cfg tenon.Config) *tenon.Agent {
	w.t.Helper()
	if cfg.Client = w.srv.Client(); cfg.Store == nil {
		cfg.Store = open(w.t, w.place)
	}
	agent, err := tenon.New(cfg)
	must(w.t, err)
	return agent
}

func (w *world) start(cfg tenon.Config) *tenon.Conversation {
	w.t.Helper()
	c, err := w.agent(cfg).Start(w.t.Context(), &tenon.StartOptions{ID: "run"})
	must(w.t, err)
	return c
}

func (w *world) load(cfg tenon.Config) *tenon.Conversation {
	w.t.Helper()
	c, err := w.agent(cfg).Load(w.t.Context(), "run")
	must(w.t, err)
	return c
}

// waiting starts the run, and returns the call at which it stops.
func (w *world) waiting(cfg tenon.Config) tenon.Call {
	w.t.Helper()
	res, err := w.start(cfg).Send(w.t.Context(), "Pay the rent.")
	is(w.t, err, tenon.ErrPending)
	return res.Pending[0]
}

// planned starts the run, and leaves it once its first reply is recorded.
func (w *world) planned(cfg tenon.Config) {
	w.t.Helper()
	c := w.start(cfg)
	must(w.t, c.Add(w.t.Context(), "Pay the rent."))
	_, err := c.Step(w.t.Context())
	must(w.t, err)
}

func (w *world) finish(c *tenon.Conversation) {
	w.t.Helper()
	_, err := c.Resume(w.t.Context())
	must(w.t, err)
}

func (w *world) lastRequest() *tt.Request {
	requests := w.srv.Requests()
	return requests[len(requests)-1]
}

// expectTold checks the result that the model was last sent.
func (w *world) expectTold(part string) {
	w.t.Helper()
	contains(w.t, w.lastRequest().Results()[0].Text, part)
}

func (w *world) expectKinds(want string) {
	w.t.Helper()
	var kinds []string
	for _, r := range w.load(tenon.Config{}).History() {
		kinds = append(kinds, string(r.Kind))
	}
	if got := strings.Join(kinds, " "); got != want {
		w.t.Fatalf("the journal has: %s\nwant: %s", got, want)
	}
}

var (
	rent     = payment{"landlord", 9007199254740993}
	payRent  = tt.Reply(tt.Thinking("It is due."), tt.Call("pay", rent))
	sayDone  = tt.Say("Done.")
	asAgreed = tenon.Decision{By: "treasurer", Reason: "it is in the lease"}
)

func with(tools ...*tenon.Tool) tenon.Config { return tenon.Config{Tools: tools} }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

func contains(t testing.TB, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(s, part) {
			t.Fatalf("%q is not in: %.2000s", part, s)
		}
	}
}
