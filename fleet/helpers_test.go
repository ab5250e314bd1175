package fleet_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/store/postgres"
)

// A site is a queue of its own on the real Temporal, and a database of its own.
type site struct {
	Address, Database, Queue string

	t        testing.TB
	temporal client.Client
	store    tenon.Store
}

func newSite(t testing.TB) *site {
	t.Helper()
	s := &site{t: t, Address: testenv.Var(t, "TENON_TEST_TEMPORAL"), Database: testdb.Postgres(t), Queue: "test-" + rand.Text()}
	hangUp, err := s.connect(t.Context())
	check(t, err)
	t.Cleanup(hangUp)
	return s
}

// part returns a site with a queue and ids of its own in the database of s, which is
// much quicker to get than another database.
func (s *site) part(t testing.TB) *site {
	queue := "test-" + rand.Text()
	return &site{t: t, Queue: queue, temporal: s.temporal, store: prefixedStore{s.store, queue}}
}

type prefixedStore struct {
	store  tenon.Store
	prefix string
}

func (s prefixedStore) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	return s.store.Load(ctx, s.prefix+id, from)
}

func (s prefixedStore) Append(ctx context.Context, b tenon.Batch) error {
	b.ID = s.prefix + b.ID
	if b.Parent != "" {
		b.Parent = s.prefix + b.Parent
	}
	return s.store.Append(ctx, b)
}

func (s *site) connect(ctx context.Context) (hangUp func(), err error) {
	pool, err := pgxpool.New(ctx, s.Database)
	if err != nil {
		return nil, err
	}
	if s.store, err = postgres.New(ctx, pool, nil); err != nil {
		return nil, err
	}
	quiet := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	if s.temporal, err = client.DialContext(ctx, client.Options{HostPort: s.Address, Logger: quiet, Identity: "test"}); err != nil {
		return nil, err
	}
	return func() { s.temporal.Close(); pool.Close() }, nil
}

func (s *site) fleet(cfg tenon.Config) *fleet.Fleet {
	s.t.Helper()
	if cfg.Store == nil {
		cfg.Store = s.store
	}
	f, err := fleet.New(s.temporal, cfg, &fleet.Options{Queue: s.Queue})
	check(s.t, err)
	return f
}

// work starts a worker in this process. stop returns once it has drained.
func (s *site) work(f *fleet.Fleet, opts *fleet.WorkOptions) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		if err := f.Work(ctx, opts); err != nil {
			s.t.Error(err)
		}
	})
	stop = func() { cancel(); wg.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *site) submit(f *fleet.Fleet, id string) *fleet.Conversation {
	s.t.Helper()
	c, err := f.Submit(s.t.Context(), id, &tenon.StartOptions{ID: id})
	check(s.t, err)
	return c
}

// history returns that of a run of the conversation's workflow; "" is the latest.
func (s *site) history(id, run string) *history.History {
	s.t.Helper()
	h := new(history.History)
	for events := s.temporal.GetWorkflowHistory(s.t.Context(), s.Queue+"/"+id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		check(s.t, err)
		h.Events = append(h.Events, e)
	}
	return h
}

// awaitLast waits until the last event of the conversation's workflow is the wanted one.
func (s *site) awaitLast(id string, wanted func(*history.HistoryEvent) bool) {
	s.t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		events := s.history(id, "").Events
		if last := events[len(events)-1]; wanted(last) {
			return
		} else if time.Since(began) > time.Minute {
			s.t.Fatalf("the workflow of %s stays at %v", id, last)
		}
	}
}

func completed(e *history.HistoryEvent) bool {
	return e.EventType == enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectAnswer(t testing.TB, c *fleet.Conversation, want string) *tenon.Result {
	t.Helper()
	res, err := c.Wait(t.Context())
	if err != nil || res.State != tenon.StateDone || res.Text != want {
		t.Fatalf("got %s, %q, %v; want the answer %q", res.State, res.Text, err, want)
	}
	return res
}

func clientFor(url string) *anthropic.Client {
	return new(anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(url), option.WithAPIKey("dummy")))
}

// plainModel is a scripted model that calls tool with {"n":1}, {"n":2} and so on, and
// then says "Done.". Unlike tenontest it checks and keeps nothing, so that long
// runs and measurements are not of the fake.
func plainModel(t testing.TB, tool string, calls int64, latency time.Duration) string {
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		n := gjson.GetBytes(body, "messages.#").Int()/2 + 1
		block, stop := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{"n":%[1]d}}`, n, tool), "tool_use"
		if n > calls {
			block, stop = `{"type":"text","text":"Done."}`, "end_turn"
		}
		time.Sleep(latency)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":"msg","type":"message","role":"assistant","model":%q,"content":[%s],"stop_reason":%q,"usage":{"input_tokens":1,"output_tokens":1}}`,
			tenon.DefaultModel, block, stop)
	}))
	t.Cleanup(srv.Close)
	return srv.URL
}

type numbered struct {
	N int `json:"n"`
}

func echo(opts ...tenon.Option) *tenon.Tool {
	return tenon.Func("echo", "Returns n.", func(_ context.Context, in numbered) (string, error) { return strconv.Itoa(in.N), nil }, opts...)
}

// A gate is a tool with side effects whose calls wait to be let through.
type gate struct{ entered, open chan struct{} }

func newGate() *gate { return &gate{make(chan struct{}, 100), make(chan struct{})} }

func (g *gate) tool() *tenon.Tool {
	return tenon.Func("pass", "Passes a gate.", func(ctx context.Context, _ numbered) (string, error) {
		g.entered <- struct{}{}
		select {
		case <-g.open:
			return "passed", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	})
}
