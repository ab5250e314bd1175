package tenon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

type none struct{}

// A rig is a conversation with a scripted server.
type rig struct {
	*tenon.Conversation
	t     *testing.T
	srv   *tt.Server
	agent *tenon.Agent
}

func start(t *testing.T, cfg tenon.Config, script ...tt.Turn) rig {
	t.Helper()
	srv := tt.NewServer(t, script...)
	agent := newAgent(t, srv, cfg)
	c, err := agent.Start(t.Context(), nil)
	must(t, err)
	return rig{c, t, srv, agent}
}

func newAgent(t *testing.T, srv *tt.Server, cfg tenon.Config) *tenon.Agent {
	t.Helper()
	if cfg.Client == nil {
		cfg.Client = srv.Client()
	}
	if cfg.Limits.Backoff == 0 {
		cfg.Limits.Backoff = time.Microsecond
	}
	agent, err := tenon.New(cfg)
	must(t, err)
	return agent
}

func with(tools ...*tenon.Tool) tenon.Config { return tenon.Config{Tools: tools} }

func (r rig) send() (*tenon.Result, error) { return r.Send(r.t.Context(), "Go.") }

func (r rig) mustSend() *tenon.Result {
	r.t.Helper()
	res, err := r.send()
	must(r.t, err)
	return res
}

// goesOn checks that a new message makes a request that the strict server accepts.
func (r rig) goesOn() {
	r.t.Helper()
	r.srv.Add(tt.Say("Still here."))
	res, err := r.Send(r.t.Context(), "Are you there?")
	must(r.t, err)
	equal(r.t, res.Text, "Still here.")
}

func (r rig) request(i int) *tt.Request {
	r.t.Helper()
	requests := r.srv.Requests()
	if i < 0 {
		i += len(requests)
	}
	if i >= len(requests) {
		r.t.Fatalf("there were only %d requests", len(requests))
	}
	return requests[i]
}

// counter returns a tool that counts its runs.
func counter(name string, opts ...tenon.Option) (*tenon.Tool, *atomic.Int32) {
	runs := new(atomic.Int32)
	return tenon.Func(name, "Counts.", func(context.Context, none) (string, error) {
		runs.Add(1)
		return "ok", nil
	}, opts...), runs
}

func returns[T any](name string, v T, err error, opts ...tenon.Option) *tenon.Tool {
	return tenon.Func(name, "Returns a value.", func(context.Context, none) (T, error) { return v, err }, opts...)
}

// echo returns a raw tool whose result is the input that its handler got.
func echo(schema string, opts ...tenon.Option) *tenon.Tool {
	return tenon.Raw(tenon.Definition{Name: "echo", Description: "Echoes.", InputSchema: []byte(schema)},
		func(_ context.Context, in json.RawMessage) (string, error) { return string(in), nil }, opts...)
}

func echoOf[T any](opts ...tenon.Option) *tenon.Tool {
	return tenon.Func("echo", "Echoes.", func(_ context.Context, in T) (T, error) { return in, nil }, opts...)
}

func call(t *testing.T, tool *tenon.Tool, input string) *tenon.CallResult {
	t.Helper()
	c, err := tool.Call(t.Context(), tenon.CallRequest{Input: []byte(input)})
	must(t, err)
	return c.Result
}

func pngOf(width, height int) []byte {
	var buf bytes.Buffer
	_ = png.Encode(&buf, image.NewGray(image.Rect(0, 0, width, height)))
	return buf.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+.2000v\nwant %+.2000v", got, want)
	}
}

func parseJSON(t *testing.T, data []byte) (v any) {
	t.Helper()
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		t.Fatalf("%v in %.200s", err, data)
	}
	return v
}

func equalJSON(t *testing.T, got, want string) {
	t.Helper()
	if !reflect.DeepEqual(parseJSON(t, []byte(got)), parseJSON(t, []byte(want))) {
		t.Errorf("got  %.2000s\nwant %.2000s", got, want)
	}
}

func contains(t *testing.T, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(s, part) {
			t.Errorf("%q is not in %.2000s", part, s)
		}
	}
}

func lacks(t *testing.T, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(s, part) {
			t.Errorf("%q is in %.2000s", part, s)
		}
	}
}

func is(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got error %v, want %v", err, target)
	}
}

func as[E error](t *testing.T, err error) E {
	t.Helper()
	e, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got error %v, want a %T", err, e)
	}
	return e
}

// A memoryStore is the least that a Store can be.
type memoryStore struct {
	mu      sync.Mutex
	records map[string][][]byte
}

func (s *memoryStore) Load(_ context.Context, id string, from int) ([][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.records[id][min(from, len(s.records[id])):]), nil
}

func (s *memoryStore) Append(_ context.Context, b tenon.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.records[b.ID]) != b.At {
		return tenon.ErrConflict
	}
	if s.records == nil {
		s.records = map[string][][]byte{}
	}
	s.records[b.ID] = append(s.records[b.ID], b.Records...)
	return nil
}

// reload returns the conversation as another process with cfg would find it.
func (r rig) reload(cfg tenon.Config) rig {
	r.t.Helper()
	agent := newAgent(r.t, r.srv, cfg)
	c, err := agent.Load(r.t.Context(), r.ID())
	must(r.t, err)
	return rig{c, r.t, r.srv, agent}
}
