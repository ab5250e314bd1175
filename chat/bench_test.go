package chat_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
)

// newWordyWorld has a scripted model that streams each reply as that many words, and calls
// pause after each. Unlike tenontest it checks and keeps nothing, so what is measured is not the fake.
func newWordyWorld(tb testing.TB, words int, pause func(ctx context.Context, word int)) (_ *world, model *httptest.Server) {
	model = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		send := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields) }
		send("message_start", `,"message":{"id":"msg","type":"message","role":"assistant","content":[],"model":"`+tenon.DefaultModel+`","usage":{"input_tokens":1}}`)
		send("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		for i := range words {
			send("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"word "}`)
			w.(http.Flusher).Flush()
			pause(r.Context(), i)
		}
		send("content_block_stop", `,"index":0`)
		send("message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":1}`)
		send("message_stop", "")
	}))
	tb.Cleanup(model.Close)
	w := newWorld(tb)
	w.cfg.Client = new(anthropic.NewClient(
		option.WithoutEnvironmentDefaults(), option.WithBaseURL(model.URL), option.WithAPIKey("dummy"), option.WithHTTPClient(model.Client())))
	return w, model
}

// A dialect is what a benchmark needs of a protocol.
type dialect struct{ name, path, body, delta, end string }

var dialects = []dialect{
	{"ai-sdk", "/api/chat", `{"id":%q,"message":{"id":%q,"role":"user","parts":[{"type":"text","text":"Hello."}]}}`, `"text-delta"`, `"finishReason":"stop"`},
	{"ag-ui", "/ag-ui", `{"threadId":%q,"runId":"r","messages":[{"id":%q,"role":"user","content":"Hello."}]}`, `"TEXT_MESSAGE_CONTENT"`, `"state":"done"`},
}

// chat sends a message, calls atFirstWord, and reads the stream to its end. It returns the number of words.
func (d dialect) chat(ctx context.Context, url, conversation string, atFirstWord func()) (words int, err error) {
	req, err := http.NewRequestWithContext(ctx, "POST", url+d.path, strings.NewReader(fmt.Sprintf(d.body, conversation, rand.Text())))
	if err != nil {
		return 0, err
	}
	req.Header = http.Header{"X-User": {"customer"}, "Content-Type": {"application/json"}}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer res.Body.Close()
	isEnded := false
	lines := bufio.NewScanner(res.Body)
	for lines.Scan() {
		if strings.Contains(lines.Text(), d.delta) {
			if words == 0 {
				atFirstWord()
			}
			words += strings.Count(lines.Text(), "word")
		}
		isEnded = isEnded || strings.Contains(lines.Text(), d.end)
	}
	if !isEnded {
		return words, fmt.Errorf("the stream (%s) did not end well: %w", res.Status, lines.Err())
	}
	return words, nil
}

// BenchmarkFirstWord times a message up to the first word of its answer: through the handler,
// and in turn with that, straight from the agent on the same SQLite store.
func BenchmarkFirstWord(b *testing.B) {
	for _, d := range dialects {
		for _, turns := range []int{0, 50} {
			b.Run(fmt.Sprintf("%s/earlier-turns=%d", d.name, turns), func(b *testing.B) { benchmarkFirstWord(b, d, turns) })
		}
	}
}

func benchmarkFirstWord(b *testing.B, d dialect, turns int) {
	var seen sync.Mutex // is locked until the first word is seen, so that it is a draft's
	w, _ := newWordyWorld(b, 40, func(context.Context, int) {
		seen.Lock()
		defer seen.Unlock()
	})
	s, agent := w.serve(), w.agent()
	timed := func(ask func(atFirstWord func())) (took time.Duration) {
		seen.Lock()
		began := time.Now()
		ask(sync.OnceFunc(func() {
			took = time.Since(began)
			seen.Unlock()
		}))
		return took
	}
	var direct, served []time.Duration
	for b.Loop() {
		id := rand.Text()
		prepare(b, agent, id+"-direct", turns, nil)
		prepare(b, agent, id, turns, map[string]string{"chat": "desk", "user": "customer", "tenant": "shop"})
		direct = append(direct, timed(func(atFirstWord func()) { askDirectly(b, agent, id+"-direct", turns == 0, atFirstWord) }))
		served = append(served, timed(func(atFirstWord func()) {
			_, err := d.chat(b.Context(), s.url, id, atFirstWord)
			must(b, err)
		}))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(direct, 50), "direct-ms")
	b.ReportMetric(percentile(served, 50)-percentile(direct, 50), "added-ms")
	b.ReportMetric(percentile(served, 95)-percentile(direct, 50), "added-p95-ms")
}

// prepare stores a conversation with earlier turns, if there are to be any.
func prepare(b *testing.B, agent *tenon.Agent, id string, turns int, metadata map[string]string) {
	if turns == 0 {
		return
	}
	var history []anthropic.MessageParam
	for range turns {
		history = append(history,
			anthropic.NewUserMessage(anthropic.NewTextBlock(strings.Repeat("ask ", 25))),
			anthropic.NewAssistantMessage(anthropic.NewTextBlock(strings.Repeat("say ", 125))))
	}
	_, err := agent.Import(b.Context(), history, &tenon.StartOptions{ID: id, Metadata: metadata})
	must(b, err)
}

func askDirectly(b *testing.B, agent *tenon.Agent, id string, isNew bool, atFirstWord func()) {
	open := agent.Load
	if isNew {
		open = func(ctx context.Context, id string) (*tenon.Conversation, error) {
			return agent.Start(ctx, &tenon.StartOptions{ID: id})
		}
	}
	c, err := open(b.Context(), id)
	must(b, err)
	must(b, c.Add(b.Context(), "Hello."))
	for event, err := range c.Stream(b.Context()) {
		must(b, err)
		if event.Kind == tenon.EventText {
			atFirstWord()
		}
	}
}

func percentile(times []time.Duration, percent int) (milliseconds float64) {
	return slices.Sorted(slices.Values(times))[len(times)*percent/100].Seconds() * 1000
}

// BenchmarkCrowd holds 2,000 conversations in mid-stream at once, and then has each stream ten
// words a second for five seconds. The model and the clients are in the process, and count.
func BenchmarkCrowd(b *testing.B) {
	const conversations, words = 2000, 50
	c := newCrowd(b, words, 100*time.Millisecond)
	c.round(conversations) // so that pools and maps have grown
	before, goroutines := c.settle(), runtime.NumGoroutine()
	var peak int64
	for b.Loop() {
		peak = c.round(conversations)
	}
	left := c.settle() - before
	b.ReportMetric(float64(peak-before)/conversations/1024, "KiB/conversation")
	b.ReportMetric(float64(left)/conversations/float64(b.N), "B-left/conversation")
	b.ReportMetric(float64(runtime.NumGoroutine()-goroutines), "goroutines-left")
}

func TestACrowdLeavesNoGoroutine(t *testing.T) {
	c := newCrowd(t, 3, 0)
	c.round(100)
	c.settle()
}

// A crowd chats with one handler, in both protocols.
type crowd struct {
	tb         testing.TB
	server     *server
	model      *httptest.Server
	words      int
	goroutines int // before any request
	mu         sync.Mutex
	gate       *gate // that all replies wait at, after their first word
}

func newCrowd(tb testing.TB, words int, pace time.Duration) *crowd {
	c := &crowd{tb: tb, words: words}
	w, model := newWordyWorld(tb, words, func(ctx context.Context, _ int) {
		c.mu.Lock()
		g := c.gate
		c.mu.Unlock()
		g.wait(ctx)
		time.Sleep(pace)
	})
	c.server, c.model = w.serve(), model
	c.goroutines = runtime.NumGoroutine()
	return c
}

// round has n conversations, and returns the memory in use when all have their first word.
func (c *crowd) round(n int) (bytes int64) {
	g := newGate()
	c.mu.Lock()
	c.gate = g
	c.mu.Unlock()
	var begun, ended sync.WaitGroup
	begun.Add(n)
	for i := range n {
		ended.Go(func() {
			begin := sync.OnceFunc(begun.Done)
			defer begin()
			words, err := dialects[i%2].chat(c.tb.Context(), c.server.url, rand.Text(), begin)
			if err != nil || words != c.words {
				c.tb.Errorf("a client got %d words, want %d: %v", words, c.words, err)
			}
		})
	}
	begun.Wait()
	bytes = memoryInUse()
	g.open()
	ended.Wait()
	return bytes
}

// settle fails unless every goroutine of the rounds ends, and returns the memory then in use.
func (c *crowd) settle() (bytes int64) {
	eventually(c.tb, func() string {
		http.DefaultClient.CloseIdleConnections()
		c.model.Client().CloseIdleConnections()
		if n := runtime.NumGoroutine(); n > c.goroutines {
			return fmt.Sprintf("%d goroutines are left over", n-c.goroutines)
		}
		return ""
	})
	return memoryInUse()
}

func memoryInUse() int64 {
	runtime.GC()
	runtime.GC() // which empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}
