package tenon_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
)

// A canned transport plays ready-made replies in turn, with no network, so that
// what is measured is the runner and the official client.
type canned struct {
	replies [][]byte
	next    int
}

func (c *canned) RoundTrip(req *http.Request) (*http.Response, error) {
	body := c.replies[c.next%len(c.replies)]
	c.next++
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}, req.Body.Close()
}

// cannedRun returns a function that streams a conversation of so many turns.
func cannedRun(tb testing.TB, turns, deltas, inputBytes, resultBytes int) func() {
	transport := new(canned)
	for turn := range turns {
		var b []byte
		event := func(kind, format string, args ...any) {
			b = fmt.Appendf(b, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fmt.Sprintf(format, args...))
		}
		event("message_start", `,"message":{"id":"msg_1","model":"claude-sonnet-5-5","content":[],"usage":{"input_tokens":9}}`)
		event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		for range deltas {
			event("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"Some words. "}`)
		}
		event("content_block_stop", `,"index":0`)
		stop := "end_turn"
		if turn < turns-1 {
			stop = "tool_use"
			event("content_block_start", `,"index":1,"content_block":{"type":"tool_use","id":"toolu_%d","name":"get_weather","input":{}}`, turn)
			for input := `{"city":"` + strings.Repeat("y", inputBytes) + `"}`; input != ""; input = input[min(20, len(input)):] {
				event("content_block_delta", `,"index":1,"delta":{"type":"input_json_delta","partial_json":%q}`, input[:min(20, len(input))])
			}
			event("content_block_stop", `,"index":1`)
		}
		event("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":9}`, stop)
		event("message_stop", "")
		transport.replies = append(transport.replies, b)
	}
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL("http://127.0.0.1:1"),
		option.WithAPIKey("dummy"), option.WithHTTPClient(&http.Client{Transport: transport}))
	result := strings.Repeat("x", resultBytes)
	agent, err := tenon.New(tenon.Config{Client: &client, Limits: tenon.Limits{Turns: turns}, Tools: []*tenon.Tool{
		tenon.Func("get_weather", "Gets it.", func(context.Context, City) (string, error) { return result, nil }, tenon.ReadOnly()),
	}})
	if err != nil {
		tb.Fatal(err)
	}
	return func() {
		c, err := agent.Start(tb.Context(), nil)
		if err != nil || c.Add(tb.Context(), "Go.") != nil {
			tb.Fatal("no conversation", err)
		}
		for event, err := range c.Stream(tb.Context()) {
			if err != nil || event.Kind == tenon.EventEnd && len(event.Result.Calls) != turns-1 {
				tb.Fatal("the run is incomplete", err)
			}
		}
	}
}

func TestAllocationsPerTurn(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector changes the count")
	}
	for _, turns := range []int{3, 300} { // the same bounds, however long the history
		const runs = 3
		var before, after runtime.MemStats
		run := cannedRun(t, turns, 40, 10, 4096)
		run()
		runtime.ReadMemStats(&before)
		count := testing.AllocsPerRun(runs-1, run) / float64(turns) // it runs once more, to warm up
		runtime.ReadMemStats(&after)
		kib := (after.TotalAlloc - before.TotalAlloc) / uint64(runs*turns) >> 10
		t.Logf("%d turns: %.0f allocations and %d KiB each", turns, count, kib)
		if count > 260 || kib > 64 {
			t.Error("want at most 260 and 64 KiB")
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for name, shape := range map[string][4]int{"short": {3, 5, 10, 40}, "long": {100, 40, 10, 4096}, "big_input": {2, 1, 256 << 10, 40}} {
		b.Run(name, func(b *testing.B) {
			run := cannedRun(b, shape[0], shape[1], shape[2], shape[3])
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
