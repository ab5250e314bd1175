package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// Spans and metrics follow OpenTelemetry's conventions for generative AI. The text of
// an error can quote content, so they have only its type.

const instrumentation = "github.com/tenon/tenon"

// telemetry is where an agent's spans and metrics go.
type telemetry struct {
	tracer      trace.Tracer
	withContent bool
	metrics     metrics
	byModel     sync.Map // of *modelSpans
}

// newTelemetry uses the global provider for one that is nil.
func newTelemetry(traces trace.TracerProvider, meters metric.MeterProvider, withContent bool, log *slog.Logger) *telemetry {
	if traces == nil {
		traces = otel.GetTracerProvider()
	}
	if meters == nil {
		meters = otel.GetMeterProvider()
	}
	return &telemetry{
		tracer:      traces.Tracer(instrumentation),
		withContent: withContent,
		metrics:     newMetrics(meters.Meter(instrumentation), log),
	}
}

// A spanStart is the name and the options that many spans share. The attributes among
// them are those that a sampler may choose by, so a span has them from its start.
type spanStart struct {
	name    string
	options []trace.SpanStartOption
}

func newSpanStart(name string, attributes []attribute.KeyValue, more ...trace.SpanStartOption) spanStart {
	return spanStart{name, slices.Clip(append(more, trace.WithAttributes(attributes...)))}
}

// modelSpans are the starts of the spans that depend on the model.
type modelSpans struct{ run, request spanStart }

func (c *Conversation) modelSpans(model string) *modelSpans {
	cache := &c.agent.telemetry.byModel
	if spans, ok := cache.Load(model); ok {
		return spans.(*modelSpans)
	}
	spans := &modelSpans{
		run:     newSpanStart("invoke_agent", c.modelAttributes("invoke_agent", model)),
		request: newSpanStart("chat "+model, c.modelAttributes("chat", model), trace.WithSpanKind(trace.SpanKindClient)),
	}
	cache.Store(model, spans)
	return spans
}

func (c *Conversation) modelAttributes(operation, model string) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.String("gen_ai.operation.name", operation),
		attribute.String("gen_ai.provider.name", c.agent.backend.Endpoint().Provider()),
		attribute.String("gen_ai.request.model", model),
	}
}

func (c *Conversation) startSpan(ctx context.Context, start spanStart) (context.Context, trace.Span) {
	ctx, span := c.agent.telemetry.tracer.Start(ctx, start.name, start.options...)
	if span.IsRecording() {
		span.SetAttributes(attribute.String("gen_ai.conversation.id", c.id))
	}
	return ctx, span
}

func endSpan(span trace.Span, errorType string) {
	if errorType != "" {
		span.SetAttributes(attribute.String("error.type", errorType))
		span.SetStatus(codes.Error, "")
	}
	span.End()
}

func setUsage(span trace.Span, u journal.Usage) {
	if span.IsRecording() {
		span.SetAttributes(
			attribute.Int64("gen_ai.usage.input_tokens", u.Tokens()-u.OutputTokens),
			attribute.Int64("gen_ai.usage.output_tokens", u.OutputTokens),
			attribute.Int64("gen_ai.usage.cache_read.input_tokens", u.CacheReadTokens),
			attribute.Int64("gen_ai.usage.cache_creation.input_tokens", u.CacheWriteTokens),
		)
	}
}

func (c *Conversation) startRunSpan(ctx context.Context) (context.Context, trace.Span) {
	return c.startSpan(ctx, c.modelSpans(c.journal.Opening.Model).run)
}

func endRunSpan(span trace.Span, used journal.Usage, err error) {
	setUsage(span, used)
	switch {
	case err == nil, errors.Is(err, ErrPending):
		endSpan(span, "")
	case errors.Is(err, context.Canceled), errors.Is(err, ErrCanceled):
		endSpan(span, "cancelled")
	default:
		endSpan(span, fmt.Sprintf("%T", err))
	}
}

func (c *Conversation) startRequestSpan(ctx context.Context, req *backend.Request) (context.Context, trace.Span) {
	ctx, span := c.startSpan(ctx, c.modelSpans(req.Model).request)
	if span.IsRecording() {
		span.SetAttributes(attribute.Int("gen_ai.request.max_tokens", req.MaxTokens))
	}
	return ctx, span
}

// A try is one request, and what came of it.
type try struct {
	model  string
	sent   time.Time
	reply  backend.Reply
	record *journal.Record
	failed *backend.Error
}

// endRequestSpan also measures and logs the request.
func (c *Conversation) endRequestSpan(ctx context.Context, span trace.Span, t try) {
	reply, record, failed := t.reply, t.record, t.failed
	errorType := errorTypeOf(failed)
	c.measureRequest(ctx, t, errorType)
	setUsage(span, record.Usage)
	if failed == nil && span.IsRecording() {
		span.SetAttributes(
			attribute.String("gen_ai.response.id", reply.ID),
			attribute.String("gen_ai.response.model", reply.Model),
			attribute.StringSlice("gen_ai.response.finish_reasons", []string{reply.Stop}),
		)
	}
	endSpan(span, errorType)
	if log := c.agent.log; failed == nil && log.Enabled(ctx, slog.LevelDebug) {
		log.DebugContext(ctx, "reply", "conversation", c.id, "stop_reason", reply.Stop, "discarded", record.Discarded,
			"tokens", record.Usage.Tokens(), "dollars", record.Usage.Dollars, "duration", record.Duration())
	}
}

func errorTypeOf(failed *backend.Error) string {
	switch {
	case failed == nil:
		return ""
	case failed.Status == 0:
		return "connection_error"
	}
	return cmp.Or(failed.Type, strconv.Itoa(failed.Status))
}

func callAttributes(tool string) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String("gen_ai.tool.name", tool),
	}
}

// endCallSpan also measures and logs the call. Its outcome is nil if it was cancelled.
func (c *Conversation) endCallSpan(ctx context.Context, span trace.Span, p journal.Plan, o *journal.Outcome, took time.Duration) {
	if span.IsRecording() {
		span.SetAttributes(attribute.String("gen_ai.tool.type", "function"), attribute.String("gen_ai.tool.call.id", p.ID))
	}
	if span.IsRecording() && c.agent.telemetry.withContent && o != nil {
		span.SetAttributes(
			attribute.String("gen_ai.tool.call.arguments", string(p.Input)),
			attribute.String("gen_ai.tool.call.result", strings.ToValidUTF8(content.JoinText(o.Blocks, "\n"), "\uFFFD")),
		)
	}
	level, errorType := slog.LevelDebug, ""
	switch {
	case o == nil:
		errorType = "cancelled"
	case o.Unknown:
		level, errorType = slog.LevelWarn, "outcome_unknown"
	case o.Failed:
		level, errorType = slog.LevelInfo, "tool_error"
	}
	c.measureCall(ctx, p, took, errorType)
	endSpan(span, errorType)
	if log := c.agent.log; log.Enabled(ctx, level) {
		log.Log(ctx, level, "call", "conversation", c.id, "tool", p.Name, "call", p.ID, "outcome", cmp.Or(errorType, "ok"))
	}
}
