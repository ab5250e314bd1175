package tenon

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"

	"github.com/tenon/tenon/internal/journal"
)

// metrics are the histograms that OpenTelemetry's conventions have for a client of generative AI.
type metrics struct {
	duration   metric.Float64Histogram
	firstChunk metric.Float64Histogram
	tokens     metric.Int64Histogram
}

// The conventions advise these buckets.
var (
	secondBuckets = metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92)
	tokenBuckets  = metric.WithExplicitBucketBoundaries(1, 1<<2, 1<<4, 1<<6, 1<<8, 1<<10, 1<<12, 1<<14, 1<<16, 1<<18, 1<<20, 1<<22, 1<<24, 1<<26)
)

// newMetrics measures nothing if the meter refuses a histogram, since that should not stop an agent.
func newMetrics(meter metric.Meter, log *slog.Logger) metrics {
	duration, durationErr := meter.Float64Histogram("gen_ai.client.operation.duration", metric.WithUnit("s"), secondBuckets)
	firstChunk, firstChunkErr := meter.Float64Histogram("gen_ai.client.operation.time_to_first_chunk", metric.WithUnit("s"), secondBuckets)
	tokens, tokensErr := meter.Int64Histogram("gen_ai.client.token.usage", metric.WithUnit("{token}"), tokenBuckets)
	if err := errors.Join(durationErr, firstChunkErr, tokensErr); err != nil {
		log.Warn("metrics are off", "error", err)
		return metrics{noop.Float64Histogram{}, noop.Float64Histogram{}, noop.Int64Histogram{}}
	}
	return metrics{duration, firstChunk, tokens}
}

func (c *Conversation) measureRequest(ctx context.Context, t try, errorType string) {
	sent, reply, used := t.sent, t.reply, t.record.Usage
	m := c.agent.telemetry.metrics
	if !m.duration.Enabled(ctx) && !m.firstChunk.Enabled(ctx) && !m.tokens.Enabled(ctx) {
		return
	}
	attributes := c.modelAttributes("chat", t.model)
	if reply.Model != "" {
		attributes = append(attributes, attribute.String("gen_ai.response.model", reply.Model))
	}
	common := metric.WithAttributes(attributes...)
	m.duration.Record(ctx, time.Since(sent).Seconds(), common, withError(errorType))
	if !reply.FirstChunk.IsZero() {
		m.firstChunk.Record(ctx, reply.FirstChunk.Sub(sent).Seconds(), common)
	}
	if used.Tokens() > 0 {
		m.tokens.Record(ctx, used.Tokens()-used.OutputTokens, common, metric.WithAttributes(attribute.String("gen_ai.token.type", "input")))
		m.tokens.Record(ctx, used.OutputTokens, common, metric.WithAttributes(attribute.String("gen_ai.token.type", "output")))
	}
}

func (c *Conversation) measureCall(ctx context.Context, p journal.Plan, took time.Duration, errorType string) {
	if m := c.agent.telemetry.metrics; m.duration.Enabled(ctx) {
		m.duration.Record(ctx, took.Seconds(), metric.WithAttributes(callAttributes(p.Name)...), withError(errorType))
	}
}

func withError(errorType string) metric.RecordOption {
	if errorType == "" {
		return metric.WithAttributes()
	}
	return metric.WithAttributes(attribute.String("error.type", errorType))
}
