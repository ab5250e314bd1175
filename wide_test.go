package tenon_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
)

// wideReplies plays a reply that calls the tools in turn, so many times in all, and then an answer.
func wideReplies(calls int, tools []string) *anthropic.Client {
	const start = `event: message_start
data: {"type":"message_start","message":{"id":"msg_1","model":"claude-sonnet-5-5","content":[],"usage":{"input_tokens":9}}}

`
	const block = `event: content_block_start
data: {"type":"content_block_start","index":%d,"content_block":%s}

event: content_block_stop
data: {"type":"content_block_stop","index":%[1]d}

`
	const end = `event: message_delta
data: {"type":"message_delta","delta":{"stop_reason":%q},"usage":{"output_tokens":9}}

event: message_stop
data: {"type":"message_stop"}

`
	wide := bytes.NewBufferString(start)
	for i := range calls {
		fmt.Fprintf(wide, block, i, fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{"city":"%[1]d"}}`, i, tools[i%len(tools)]))
	}
	fmt.Fprintf(wide, end, "tool_use")
	answer := start + fmt.Sprintf(block, 0, `{"type":"text","text":"Done."}`) + fmt.Sprintf(end, "end_turn")
	transport := &canned{replies: [][]byte{wide.Bytes(), []byte(answer)}}
	return new(anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL("http://127.0.0.1:1"),
		option.WithAPIKey("dummy"), option.WithHTTPClient(&http.Client{Transport: transport})))
}

// wideRun returns a function that takes one such reply through a store, and loads it again.
func wideRun(tb testing.TB, calls int, tools ...string) func() {
	check := func(err error) {
		if err != nil && !errors.Is(err, tenon.ErrPending) {
			tb.Fatal(err)
		}
	}
	returning := func(err error) func(context.Context, City) (string, error) {
		return func(context.Context, City) (string, error) { return "ok", err }
	}
	agent, err := tenon.New(tenon.Config{Client: wideReplies(calls, tools), Store: new(memoryStore), Tools: []*tenon.Tool{
		tenon.Func("write", "Writes.", returning(nil)),
		tenon.Func("read", "Reads.", returning(nil), tenon.ReadOnly()),
		tenon.Func("fail", "Fails.", returning(errors.New("no"))),
		tenon.Func("lost", "Gets no answer.", returning(tenon.ErrOutcomeUnknown), tenon.Idempotent()),
		tenon.Func("approved", "Asks first.", returning(nil), tenon.NeedsApproval()),
		tenon.Declare[City]("declared", "Is the caller's."),
	}})
	check(err)
	return func() {
		ctx := tb.Context()
		res, err := agent.Run(ctx, "Go.")
		check(err)
		c := res.Conversation
		for len(res.Pending) > 0 {
			for _, call := range res.Pending {
				if call.NeedsApproval {
					check(c.Approve(ctx, call.ID, tenon.Decision{}))
				} else {
					check(c.Answer(ctx, call.ID, "ok", nil))
				}
			}
			res, err = c.Resume(ctx)
			check(err)
		}
		c, err = agent.Load(ctx, c.ID())
		check(err)
		if res := c.Result(); res.Text != "Done." || len(res.Calls) != calls {
			tb.Fatalf("the run ends in %q after %d calls", res.Text, len(res.Calls))
		}
	}
}

var wideShapes = [][]string{{"write"}, {"read"}, {"read", "write"}, {"fail"}, {"lost"}, {"approved"}, {"declared"}}

// BenchmarkWideReply shows that a call costs no more for the number of others in its reply.
func BenchmarkWideReply(b *testing.B) {
	for _, tools := range wideShapes {
		for _, calls := range []int{1000, 8000} {
			b.Run(fmt.Sprint(tools, calls), func(b *testing.B) {
				run := wideRun(b, calls, tools...)
				b.ReportAllocs()
				for b.Loop() {
					run()
				}
				b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*calls), "µs/call")
			})
		}
	}
}
