package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"

	"github.com/tenon/tenon/internal/schema"
)

// DefaultModel is the model of an agent whose [Config] names none. A later release
// may name a newer one; a stored conversation keeps the model that it began with.
const DefaultModel = "claude-sonnet-5-5"

// A Config describes an [Agent]. Every field can be left zero.
type Config struct {
	// Client sends the requests, with its credentials and middleware, Bedrock and
	// Vertex included. Its retries are turned off in favour of [Limits.Attempts].
	// Package betafallback's middleware does not act on them: use Params.Fallbacks.
	// The default reads ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL.
	Client *anthropic.Client

	Model  string // the default is [DefaultModel]
	System string
	Tools  []*Tool
	Limits Limits

	// Store makes conversations durable. With none, each lives and dies with its
	// [Conversation].
	Store Store

	// Params holds the rest of each request: thinking, server tools, betas and so
	// on. It cannot set the model, system prompt, messages, a custom tool or a
	// thread. MaxTokens is 16,000 by default.
	//
	// A tool that the API defines and does not run, such as memory or bash, needs one
	// of the same name in Tools, which checks and runs its calls.
	Params anthropic.BetaMessageNewParams

	// CompactAt, if set, has the API summarize the history whenever the prompt
	// passes that many tokens (at least 50,000), so that a run can outlast its
	// context window. The journal keeps everything.
	CompactAt int

	// NoCache turns prompt caching off. For a longer life, set Params.CacheControl.
	NoCache bool

	// Prices adds to the built-in list prices, or overrides them, by model id.
	Prices map[string]Price

	// Logger gets retries, failures and the stacks of panics, and each step at the
	// debug level. By default nothing is logged.
	Logger *slog.Logger

	// TracerProvider gets a span for each run, request and call. The default is
	// OpenTelemetry's global one. Spans hold no content unless TraceContent is set,
	// which adds each call's input and result.
	TracerProvider trace.TracerProvider
	TraceContent   bool
}

// An Agent is a model with tools. It is immutable, and safe to share among
// goroutines and conversations.
type Agent struct {
	client       func() client
	model        string
	system       string
	tools        map[string]*Tool
	order        []*Tool
	limits       Limits
	store        Store
	params       params
	opening      *opening // with every tool, and no extra system text
	prices       map[string]Price
	log          *slog.Logger
	tracer       trace.Tracer
	traceContent bool
}

// New returns an agent, or an error that names every fault in cfg. It makes no request.
func New(cfg Config) (*Agent, error) {
	a := newAgent(cfg)
	paramFaults := a.params.read(cfg)
	faults := a.checkTools(cfg.Tools)
	var err error
	a.limits, err = cfg.Limits.withDefaults(a.order)
	faults = append(faults, err)
	if _, priced := a.price(a.model); a.limits.Dollars > 0 && !priced {
		faults = append(faults, fmt.Errorf("Limits.Dollars needs a price for the model %q: add one to Config.Prices", a.model))
	}
	faults = append(faults, paramFaults...)
	for _, name := range a.params.toolNames() {
		if a.tools[name] != nil {
			faults = append(faults, fmt.Errorf("tool %q: a server tool has the same name", name))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, fmt.Errorf("tenon: %w", err)
	}
	a.opening = a.newOpening(a.order, "")
	return a, nil
}

func newAgent(cfg Config) *Agent {
	a := &Agent{
		client: clientOf(cfg.Client), model: cmp.Or(cfg.Model, DefaultModel), system: cfg.System,
		tools: map[string]*Tool{}, store: cfg.Store, prices: maps.Clone(cfg.Prices),
		log: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)), traceContent: cfg.TraceContent,
	}
	if cfg.TracerProvider == nil {
		cfg.TracerProvider = otel.GetTracerProvider()
	}
	a.tracer = cfg.TracerProvider.Tracer("github.com/tenon/tenon")
	return a
}

const maxTools = 10_000

func (a *Agent) checkTools(tools []*Tool) (faults []error) {
	var cost schema.Cost
	var strict []string
	for i, t := range tools {
		if t == nil || t.compiled == nil {
			faults = append(faults, fmt.Errorf("in Config, Tools[%d] is nil or empty: make it with Func, Raw or Declare", i))
			continue
		}
		if def := a.params.builtIn[t.def.Name]; def != nil {
			t = t.With(Option{func(s *settings) { s.builtIn = def }})
		}
		c := t.compiled()
		if err := errors.Join(c.broken, c.refused); err != nil {
			faults = append(faults, fmt.Errorf("tool %q: %s", t.def.Name, strings.ReplaceAll(err.Error(), "\n", "\n\t")))
		}
		if a.tools[t.def.Name] != nil {
			faults = append(faults, fmt.Errorf("tool %q: two tools have this name", t.def.Name))
		}
		if cost = cost.Add(c.cost); t.strict {
			strict = append(strict, t.def.Name)
		}
		a.tools[t.def.Name], a.order = t, append(a.order, t)
	}
	if err := cost.Check(); err != nil {
		faults = append(faults, fmt.Errorf("%w: drop Strict from some of %s", err, strings.Join(strict, ", ")))
	}
	if len(tools) > maxTools {
		faults = append(faults, fmt.Errorf("there are %d tools and the API allows %d", len(tools), maxTools))
	}
	return faults
}

// Tools returns the agent's tools.
func (a *Agent) Tools() []*Tool { return slices.Clone(a.order) }

// Limits returns the agent's limits, with the defaults filled in.
func (a *Agent) Limits() Limits { return a.limits }

// Run starts a conversation and runs it to its answer. The result is never nil:
// after an error, [Result.Conversation] can go on.
func (a *Agent) Run(ctx context.Context, prompt string, attachments ...Block) (*Result, error) {
	c, err := a.Start(ctx, nil)
	if err != nil {
		return &Result{State: StateStopped}, err
	}
	return c.Send(ctx, prompt, attachments...)
}
