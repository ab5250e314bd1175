// Package agents builds plancheck's agents, and serves the scripted model of its demo.
//
// It exists to save compile time. A package that uses a type which can reach the official
// client, as [tenon.Config] and [tenontest.Server] can, takes some five seconds longer to
// compile. This one does that for the rest of plancheck, so none of its own types may
// reach the client, and none of its functions may be inlined.
package agents

import (
	"log/slog"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// A Client has the options from which the official client is made. If it is nil, Tenon's
// default client reads the environment.
type Client = []option.RequestOption

// A Config is the part of a [tenon.Config] that plancheck sets.
type Config struct {
	Client    Client
	Model     string
	System    string
	Tools     []*tenon.Tool
	Limits    tenon.Limits
	Store     tenon.Store
	MaxTokens int
	Logger    *slog.Logger
}

// New is [tenon.New].
//
//go:noinline
func New(c Config) (*tenon.Agent, error) {
	cfg := tenon.Config{Model: c.Model, System: c.System, Tools: c.Tools, Limits: c.Limits, Store: c.Store, Logger: c.Logger}
	cfg.Params.MaxTokens = int64(c.MaxTokens)
	if c.Client != nil {
		cfg.Client = new(anthropic.NewClient(c.Client...))
	}
	return tenon.New(cfg)
}

// A Script is a scripted model on a loopback port. Its fields are those of its [tenontest.Server].
type Script struct {
	Client   Client
	Refusals func() []error
	Close    func()
}

// Serve starts a model with the given name, which answers with the given turns.
//
//go:noinline
func Serve(model string, turns ...tenontest.Turn) *Script {
	server := tenontest.Start(turns...)
	server.AllowModels(model)
	return &Script{Client: server.Client().Options, Refusals: server.Refusals, Close: server.Close}
}
