package tenon_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"testing"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestSpansAndLogs(t *testing.T) {
	for _, content := range []bool{false, true} {
		recorder := tracetest.NewSpanRecorder()
		var log bytes.Buffer
		r := start(t, tenon.Config{
			Tools:          []*tenon.Tool{echo(`{"type":"object"}`), returns("broken", "", errors.New("secret error"))},
			TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)),
			TraceContent:   content,
			Logger:         slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		},
			tt.Fail(529, "Overloaded"),
			tt.Reply(tt.Call("echo", `{"a":"secret input"}`), tt.Call("broken", `{}`)).Usage(10, 2),
			tt.Say("secret answer").Usage(20, 3),
		)
		_, err := r.Send(t.Context(), "secret prompt")
		must(t, err)

		spans := recorder.Ended()
		run := spans[len(spans)-1]
		var names, attributes []string
		for _, span := range spans {
			if span != run && span.Parent().SpanID() != run.SpanContext().SpanID() {
				t.Errorf("%s is not a child of the run", span.Name())
			}
			text := ""
			for _, a := range span.Attributes() {
				text += fmt.Sprintf("%s=%v ", a.Key, a.Value.AsInterface())
			}
			names, attributes = append(names, span.Name()), append(attributes, text)
		}
		chat := "chat " + tenon.DefaultModel
		equal(t, names, []string{chat, chat, "execute_tool echo", "execute_tool broken", chat, "invoke_agent"})
		contains(t, attributes[0], "error.type=overloaded_error")
		contains(t, attributes[1], "gen_ai.provider.name=anthropic", "gen_ai.response.finish_reasons=[tool_use]", "gen_ai.usage.output_tokens=2 ")
		contains(t, attributes[2], "gen_ai.tool.name=echo", "gen_ai.tool.call.id=toolu_")
		contains(t, attributes[3], "error.type=tool_error")
		contains(t, attributes[5], "gen_ai.conversation.id="+r.ID(), "gen_ai.usage.input_tokens=30 ")
		if content {
			contains(t, attributes[2], `gen_ai.tool.call.arguments={"a":"secret input"}`)
		} else {
			lacks(t, fmt.Sprint(attributes), "secret")
		}
		contains(t, log.String(), "retrying request", "tool=echo", "outcome=tool_error", "stop_reason=end_turn")
		lacks(t, log.String(), "secret")
	}
}
