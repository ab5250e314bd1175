package tenon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/models"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/wire"
)

// DefaultModel is the model of an agent whose [Config] names none. A later release
// may name a newer one; a stored conversation keeps the model that it began with.
const DefaultModel = "claude-sonnet-5-5"

// A Config describes an [Agent]. Every field can be left zero.
type Config struct {
	// Name keeps agents that share a [Store] apart. A conversation belongs to the agent that
	// began it, and any other that tries to run it gets [ErrOtherAgent]. Any agent can still
	// read it, and record decisions. One that began with no name can be run by any.
	Name string

	// Client sends the requests, with its credentials and middleware, on any cloud that
	// it can reach. Its retries are turned off in favour of [Limits.Attempts].
	// Package betafallback's middleware does not act on them: use Params.Fallbacks.
	// The default reads ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL.
	Client *anthropic.Client

	Model  string // the default is [DefaultModel]
	System string
	Tools  []*Tool
	Limits Limits

	// AnswerSchema, if set, is a JSON Schema that every answer must match, and is added to the
	// system prompt. A wrong answer is sent back up to twice, and after that the error is a
	// [*ReplyError]. [Result.Answer] returns the value. A conversation keeps the schema as it keeps
	// the prompt, whoever adds its messages. [Ask] sets another for one message.
	AnswerSchema json.RawMessage

	// Fallbacks are other models to ask, in order, when one is overloaded or gone. A run
	// stays with the one that answers, and the next begins with Model again.
	Fallbacks []string

	// AutoUpgrade has a conversation take this agent's model, system prompt and tools at its
	// next user message. See [Conversation.Upgrade].
	AutoUpgrade bool

	// Hooks guard and redact the messages, requests, replies and calls.
	Hooks Hooks

	// Store makes conversations durable. With none, each lives and dies with its
	// [Conversation].
	Store Store

	// Params holds the rest of each request: thinking, server tools, betas and so
	// on. It cannot set the model, system prompt, messages, a custom tool or a
	// thread. MaxTokens is 16,000 by default.
	//
	// A tool that the API defines and does not run, such as memory or bash, needs one
	// of the same name in Tools, which checks and runs its calls. Each member of a
	// toolset needs one named after both, as in "computer.screenshot".
	//
	// With Resumption enabled, a reply that stops at MaxTokens or at the server's time
	// limit is continued, across a restart too. Each part counts as a turn.
	Params anthropic.BetaMessageNewParams

	// CompactAt, if set, has the API summarize the history whenever the prompt
	// passes that many tokens (at least 50,000), so that a run can outlast its
	// context window. The journal keeps everything.
	CompactAt int

	// NoCache turns prompt caching off. For a longer life, set Params.CacheControl.
	NoCache bool

	// Prices adds to the built-in list prices, or overrides them, by model id. Fast mode
	// and inference in the US multiply them as they do the list prices.
	Prices map[string]Price

	// Logger gets retries, failures and the stacks of panics, and each step at the
	// debug level. By default nothing is logged.
	Logger *slog.Logger

	// TracerProvider gets a span for each run, request and call. The default is
	// OpenTelemetry's global one. Spans hold no content unless TraceContent is set,
	// which adds each call's input and result.
	TracerProvider trace.TracerProvider
	TraceContent   bool

	// MeterProvider gets the duration and the tokens of each request, and the duration
	// of each call. The default is OpenTelemetry's global one.
	MeterProvider metric.MeterProvider
}

// An Agent is a model with tools. It is immutable, and safe to share among
// goroutines and conversations.
type Agent struct {
	name        string
	fallbacks   []string
	autoUpgrade bool
	hooks       Hooks
	waits       bool // it offers the API's wait tool

	backend   backend.Model
	hasClient bool // it was given one, or another backend
	model     string
	system    string
	answers   []byte // the schema that they must match, if any
	params    *wire.Params
	prices    models.Prices
	store     Store

	tools   map[string]*Tool
	order   []*Tool
	opening *journal.Opening // with every tool, and no extra system text

	givenLimits Limits
	limits      Limits // with the defaults filled in

	log       *slog.Logger
	telemetry *telemetry
}

func init() {
	backend.NewAgent = func(cfg any, m backend.Model) (any, error) { return newAgent(cfg.(Config), m) }
}

// New returns an agent, or an error that names every fault in cfg. It makes no request.
func New(cfg Config) (*Agent, error) { return newAgent(cfg, nil) }

// newAgent returns an agent that asks m, or the Messages API if m is nil.
func newAgent(cfg Config, m backend.Model) (*Agent, error) {
	params, paramFaults := readParams(cfg)
	hasClient := cfg.Client != nil || m != nil
	if m == nil {
		m = wire.New(officialOf(cfg.Client), params)
	}
	a := &Agent{
		backend:     m,
		name:        cfg.Name,
		fallbacks:   slices.Clone(cfg.Fallbacks),
		autoUpgrade: cfg.AutoUpgrade,
		hooks:       cfg.Hooks,
		hasClient:   hasClient,
		model:       cmp.Or(cfg.Model, DefaultModel),
		system:      cfg.System,
		params:      params,
		prices:      importPrices(cfg.Prices),
		store:       cfg.Store,
		givenLimits: cfg.Limits,
		log:         cmp.Or(cfg.Logger, discardLog),
	}
	a.telemetry = newTelemetry(cfg.TracerProvider, cfg.MeterProvider, cfg.TraceContent, a.log)

	tools, builtInFaults := adoptBuiltIns(params, cfg.Tools)
	toolFaults := a.addTools(tools)
	var limitFault error
	a.limits, limitFault = cfg.Limits.withDefaults(a.order)
	answerFault := a.holdAnswersTo(cfg.AnswerSchema)
	faults := slices.Concat(toolFaults, []error{limitFault, answerFault}, a.checkModel(), paramFaults, builtInFaults, a.offerServerTools())
	if err := errors.Join(faults...); err != nil {
		return nil, fmt.Errorf("tenon: %w", err)
	}
	a.opening = a.newOpening(a.order, "")
	return a, nil
}

var discardLog = slog.New(slog.DiscardHandler)

// givenEndpoint leaves the default client alone, since making it looks for credentials.
func (a *Agent) givenEndpoint() models.Endpoint {
	if !a.hasClient {
		return models.Endpoint{}
	}
	return a.backend.Endpoint()
}

// models returns all those that the agent may ask.
func (a *Agent) models() []string { return append([]string{a.model}, a.fallbacks...) }

// checkModel returns the settings that the model, or its cloud, cannot honour.
func (a *Agent) checkModel() (faults []error) {
	for _, model := range a.models() {
		if a.limits.Dollars > 0 && a.prices.Of(model) == nil {
			faults = append(faults, fmt.Errorf("Limits.Dollars needs a price for the model %q: add one to Config.Prices", model))
		}
	}
	if a.hooks.AfterReply != nil && a.params.Resumes() {
		faults = append(faults, errors.New("with Params.Resumption, the parts of a reply would be stored before Hooks.AfterReply sees them: use one of the two"))
	}
	if i := slices.IndexFunc(a.order, func(t *Tool) bool { return t.programmatic }); i >= 0 {
		if obstacle := a.keepsCodeFromTools(); obstacle != "" {
			faults = append(faults, fmt.Errorf("tool %q: %s cannot call tools from code; drop Programmatic", a.order[i].def.Name, obstacle))
		}
	}
	if a.params.Get("fallbacks").Exists() && a.givenEndpoint().Cloud == models.Bedrock {
		faults = append(faults, errors.New("the client is Bedrock's, which has no fallbacks: leave Params.Fallbacks out"))
	}
	return faults
}

// keepsCodeFromTools names what lacks programmatic calls, or returns "".
func (a *Agent) keepsCodeFromTools() string {
	if !models.Find(a.model).Programmatic {
		return fmt.Sprintf("the model %q", a.model)
	}
	if !a.givenEndpoint().RunsCode() {
		return "a model on this cloud"
	}
	for _, def := range a.params.Tools {
		kind := rawjson.Type(def)
		if nameOf(def) == "code_execution" && kind < codeExecution { // they end in their dates
			return kind
		}
	}
	return ""
}

const maxTools = 10_000

// addTools gives the agent its tools, and returns their faults.
func (a *Agent) addTools(tools []*Tool) (faults []error) {
	a.tools = map[string]*Tool{}
	var cost schema.Cost
	var strict []string
	for i, t := range tools {
		if t == nil || t.compiled == nil {
			faults = append(faults, fmt.Errorf("in Config, Tools[%d] is nil or empty: make it with Func, Raw or Declare", i))
			continue
		}
		name, c := t.def.Name, t.compiled()
		if err := errors.Join(c.broken, c.refused); err != nil {
			faults = append(faults, fmt.Errorf("tool %q: %s", name, strings.ReplaceAll(err.Error(), "\n", "\n\t")))
		}
		if a.tools[name] != nil {
			faults = append(faults, fmt.Errorf("tool %q: two tools have this name", name))
		}
		if t.strict {
			strict = append(strict, name)
		}
		cost = cost.Add(c.cost)
		a.tools[name] = t
		a.order = append(a.order, t)
	}
	if err := cost.Check(); err != nil {
		faults = append(faults, fmt.Errorf("%w: drop Strict from some of %s", err, strings.Join(strict, ", ")))
	}
	if len(tools) > maxTools {
		faults = append(faults, fmt.Errorf("there are %d tools and the API allows %d", len(tools), maxTools))
	}
	return faults
}

// Name returns the agent's [Config.Name].
func (a *Agent) Name() string { return a.name }

// Store returns the agent's [Config.Store], which may be nil.
func (a *Agent) Store() Store { return a.store }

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
