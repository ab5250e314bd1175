package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Spans follow OpenTelemetry's conventions for generative AI. The text of an error
// can quote content, so a span has only its type.

var clientSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindClient)}

func (c *Conversation) startSpan(ctx context.Context, operation, subject string, opts ...trace.SpanStartOption) (context.Context, trace.Span) {
	name := operation
	if subject != "" {
		name += " " + subject
	}
	ctx, span := c.agent.tracer.Start(ctx, name, opts...)
	if span.IsRecording() {
		span.SetAttributes(attribute.String("gen_ai.operation.name", operation), attribute.String("gen_ai.conversation.id", c.id))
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

func (c *Conversation) describeModel(span trace.Span, u Usage) {
	span.SetAttributes(
		attribute.String("gen_ai.provider.name", "anthropic"),
		attribute.String("gen_ai.request.model", c.journal.opening.Model),
		attribute.Int64("gen_ai.usage.input_tokens", u.Tokens()-u.OutputTokens),
		attribute.Int64("gen_ai.usage.output_tokens", u.OutputTokens),
		attribute.Int64("gen_ai.usage.cache_read.input_tokens", u.CacheReadTokens),
		attribute.Int64("gen_ai.usage.cache_creation.input_tokens", u.CacheWriteTokens),
	)
}

func (c *Conversation) endRun(span trace.Span, before Usage, err error) {
	if span.IsRecording() {
		c.describeModel(span, c.journal.total.minus(before))
	}
	switch {
	case err == nil, errors.Is(err, ErrPending):
		endSpan(span, "")
	case errors.Is(err, context.Canceled):
		endSpan(span, "cancelled")
	default:
		endSpan(span, fmt.Sprintf("%T", err))
	}
}

func (r *run) endRequest(ctx context.Context, span trace.Span, reply *record, failed *APIError) {
	if span.IsRecording() {
		r.describeModel(span, reply.Usage)
		span.SetAttributes(attribute.Int("gen_ai.request.max_tokens", r.agent.params.room(r.journal.cuts)))
	}
	if failed != nil {
		if failed.Status == 0 {
			endSpan(span, "connection_error")
		} else {
			endSpan(span, cmp.Or(failed.Type, strconv.Itoa(failed.Status)))
		}
		return
	}
	if span.IsRecording() {
		span.SetAttributes(
			attribute.String("gen_ai.response.id", reply.ID),
			attribute.String("gen_ai.response.model", reply.Model),
			attribute.StringSlice("gen_ai.response.finish_reasons", []string{reply.Stop}),
		)
	}
	endSpan(span, "")
	if log := r.agent.log; log.Enabled(ctx, slog.LevelDebug) {
		log.DebugContext(ctx, "reply", "conversation", r.id, "stop_reason", reply.Stop, "discarded", reply.Discarded,
			"tokens", reply.Usage.Tokens(), "dollars", reply.Usage.Dollars, "duration", reply.duration())
	}
}

func (c *Conversation) endCall(ctx context.Context, span trace.Span, p plan, o *outcome) {
	if span.IsRecording() {
		span.SetAttributes(
			attribute.String("gen_ai.tool.name", p.Name),
			attribute.String("gen_ai.tool.type", "function"),
			attribute.String("gen_ai.tool.call.id", p.ID),
		)
		if c.agent.traceContent && o != nil {
			span.SetAttributes(
				attribute.String("gen_ai.tool.call.arguments", string(p.Input)),
				attribute.String("gen_ai.tool.call.result", strings.ToValidUTF8(joinText(o.blocks, "\n"), "\uFFFD")),
			)
		}
	}
	level, errorType := slog.LevelDebug, ""
	switch {
	case o == nil:
		errorType = "cancelled"
	case o.unknown:
		level, errorType = slog.LevelWarn, "outcome_unknown"
	case o.failed:
		level, errorType = slog.LevelInfo, "tool_error"
	}
	endSpan(span, errorType)
	if log := c.agent.log; log.Enabled(ctx, level) {
		log.Log(ctx, level, "call", "conversation", c.id, "tool", p.Name, "call", p.ID, "outcome", cmp.Or(errorType, "ok"))
	}
}
