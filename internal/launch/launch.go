// Package launch builds the agents, fleets and evaluations of the tenon command.
//
// It exists to save compile time. A package that uses a type which can reach the official
// client, as [tenon.Config] can, takes some five seconds longer to compile. This one does
// that for the rest of the command, so none of its own types may reach the client, and
// none of its functions may be inlined.
package launch

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/managed"
)

// A Config is the part of a [tenon.Config] that the command sets.
type Config struct {
	// Client has the options from which the official client is made. If it is nil,
	// Tenon's default client reads the environment.
	Client []option.RequestOption

	Name        string
	Fallbacks   []string
	AutoUpgrade bool

	AnswerSchema json.RawMessage

	Model     string
	System    string
	Tools     []*tenon.Tool
	SubAgents []SubAgent // those of Tools that are agents
	Limits    tenon.Limits
	Store     tenon.Store
	Params    anthropic.BetaMessageNewParams
	CompactAt int
	Prices    map[string]tenon.Price
	Logger    *slog.Logger
}

// whole is not a method, since that would let Config reach the client.
func whole(c Config) tenon.Config {
	cfg := tenon.Config{
		Name: c.Name, Fallbacks: c.Fallbacks, AutoUpgrade: c.AutoUpgrade, AnswerSchema: c.AnswerSchema,
		Model: c.Model, System: c.System, Tools: c.Tools, Limits: c.Limits, Store: c.Store,
		Params: c.Params, CompactAt: c.CompactAt, Prices: c.Prices, Logger: c.Logger,
	}
	if c.Client != nil {
		cfg.Client = new(anthropic.NewClient(c.Client...))
	}
	return cfg
}

// Agent is [tenon.New].
//
//go:noinline
func Agent(c Config) (*tenon.Agent, error) { return tenon.New(whole(c)) }

// Managed is [managed.New].
//
//go:noinline
func Managed(c Config) (*tenon.Agent, error) { return managed.New(whole(c)) }

// Fleet is [fleet.New].
//
//go:noinline
func Fleet(temporal client.Client, c Config, opts *fleet.Options) (*fleet.Fleet, error) {
	return fleet.New(temporal, whole(c), opts)
}

// A Variant is an [eval.Variant].
type Variant struct {
	Name   string
	Config Config
}

// Eval is [eval.Run] for one variant, and [eval.Compare] for two.
//
//go:noinline
func Eval(ctx context.Context, variants []Variant, cases []eval.Case, opts *eval.Options) (*eval.Report, error) {
	if len(variants) == 1 {
		return eval.Run(ctx, whole(variants[0].Config), cases, opts)
	}
	before := eval.Variant{Name: variants[0].Name, Config: whole(variants[0].Config)}
	after := eval.Variant{Name: variants[1].Name, Config: whole(variants[1].Config)}
	return eval.Compare(ctx, before, after, cases, opts)
}
