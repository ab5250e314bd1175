package store_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// A meter counts what passes through a store.
type meter struct {
	tenon.Store
	commits, written, read int
	writing                time.Duration
}

func (m *meter) Append(ctx context.Context, b tenon.Batch) error {
	defer func(began time.Time) { m.writing += time.Since(began) }(time.Now())
	m.commits++
	m.written += len(bytes.Join(b.Records, nil))
	return m.Store.Append(ctx, b)
}

func (m *meter) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	records, err := m.Store.Load(ctx, id, from)
	m.read += len(records)
	return records, err
}

// parrot returns a client of a scripted model that calls the tools in every reply.
// Unlike tenontest, it neither checks nor keeps what it is sent.
func parrot(t testing.TB, tools ...string) *anthropic.Client {
	calls := 0
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		send := func(kind, rest string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, rest) }
		send("message_start", `,"message":{"id":"msg","model":"claude-sonnet-5-5","usage":{"input_tokens":1}}`)
		for i, tool := range tools {
			calls++
			send("content_block_start", fmt.Sprintf(`,"index":%d,"content_block":{"type":"tool_use","id":"toolu_%024d","name":%q,"input":{}}`, i, calls, tool))
			send("content_block_stop", fmt.Sprintf(`,"index":%d`, i))
		}
		send("message_delta", `,"delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":1}`)
		send("message_stop", "")
	}))
	t.Cleanup(srv.Close)
	client := anthropic.NewClient(option.WithBaseURL(srv.URL), option.WithAPIKey("test"))
	return &client
}

// endless returns a conversation whose every turn calls the tools, each with a
// result of 1,000 bytes, and a function that takes it through some turns.
func endless(t testing.TB, s tenon.Store, tools ...string) (agent *tenon.Agent, id string, turns func(int)) {
	handler := func(context.Context, struct{}) (string, error) { return strings.Repeat("x", 1000), nil }
	agent, err := tenon.New(tenon.Config{
		Client: parrot(t, tools...), Store: s, Limits: tenon.Limits{Turns: tenon.Unlimited},
		Tools: []*tenon.Tool{tenon.Func("read", "Reads.", handler, tenon.ReadOnly()), tenon.Func("write", "Writes.", handler)},
	})
	must(t, err)
	c, err := agent.Start(t.Context(), nil)
	must(t, err)
	must(t, c.Add(t.Context(), "Go on."))
	return agent, c.ID(), func(n int) {
		for range 2 * n {
			_, err := c.Step(t.Context())
			must(t, err)
		}
	}
}

func TestWhatATurnWrites(t *testing.T) {
	t.Parallel()
	for commits, tools := range map[int][]string{3: {"write"}, 2: {"read", "read", "read"}} {
		m := &meter{Store: open(t, backend{}.place(t))}
		_, _, turns := endless(t, m, tools...)
		var written []int
		for range 30 {
			*m = meter{Store: m.Store}
			if turns(1); m.commits != commits || m.read != 0 {
				t.Fatalf("a turn of %v made %d commits and read %d records, want %d and none", tools, m.commits, m.read, commits)
			}
			written = append(written, m.written)
		}
		if written[29] > written[0]+50 { // times and durations vary in length
			t.Errorf("turns of %v wrote %v bytes", tools, written)
		}
	}
}

// crowd runs 200 conversations at once, each with one side effect, through four
// connections to a store.
func crowd(t testing.TB, place string) {
	srv := tt.NewServer(t, tt.Func(func(r *tt.Request) tt.Turn {
		if r.Turn() == 0 {
			return tt.Reply(tt.Call("write", nil))
		}
		return sayDone
	}).Forever())
	write := tenon.Func("write", "Writes.", func(context.Context, struct{}) (string, error) { return "done", nil })
	var wg sync.WaitGroup
	for range 4 {
		agent, err := tenon.New(tenon.Config{Client: srv.Client(), Store: open(t, place), Tools: []*tenon.Tool{write}})
		must(t, err)
		for range 50 {
			wg.Go(func() {
				if res, err := agent.Run(t.Context(), "Go."); err != nil || len(res.Calls) != 1 {
					t.Errorf("got %+v, %v", res, err)
				}
			})
		}
	}
	wg.Wait()
}

func TestTwoHundredConversationsAtOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) { crowd(t, b.place(t)) })
}

func eachStore(b *testing.B, bench func(*testing.B, backend)) {
	for _, name := range backends {
		b.Run(name, func(b *testing.B) { bench(b, newBackend(b, name)) })
	}
}

func BenchmarkTwoHundredConversationsAtOnce(b *testing.B) {
	eachStore(b, func(b *testing.B, kind backend) {
		for b.Loop() {
			crowd(b, kind.place(b))
		}
	})
}

// BenchmarkTurn reports the store's share of a turn. Give it a small -benchtime,
// such as 50x, since each turn adds to the history.
func BenchmarkTurn(b *testing.B) {
	eachStore(b, func(b *testing.B, kind backend) {
		for _, tools := range [][]string{{"write"}, {"read", "read", "read"}} {
			for _, history := range []int{10, 1000} {
				b.Run(fmt.Sprintf("%s/after=%d", tools[0], history), func(b *testing.B) {
					m := &meter{Store: open(b, kind.place(b))}
					_, _, turns := endless(b, m, tools...)
					turns(history)
					*m = meter{Store: m.Store}
					for b.Loop() {
						turns(1)
					}
					b.ReportMetric(float64(m.commits)/float64(b.N), "commits/op")
					b.ReportMetric(float64(m.written)/float64(b.N), "stored-B/op")
					b.ReportMetric(m.writing.Seconds()*1000/float64(b.N), "store-ms/op")
				})
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	eachStore(b, func(b *testing.B, kind backend) {
		agent, id, turns := endless(b, open(b, kind.place(b)), "write")
		done := 0
		for _, n := range []int{10, 100, 1000} {
			turns(n - done)
			done = n
			b.Run(fmt.Sprint("turns=", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, err := agent.Load(b.Context(), id)
					must(b, err)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/turn")
			})
		}
	})
}
