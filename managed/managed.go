// Package managed runs a [tenon.Agent] on Anthropic's Managed Agents. A session
// there holds the history and asks the model; the tools still run in this process.
//
// [New] takes the place of [tenon.New], and nothing else changes. Calls are checked,
// approved, bounded and recorded by the same code as in a local run, so a store
// keeps side effects at most once across a restart.
//
// This package follows the official client's source, and is tested against package
// tenontest. It has not been run against the live service.
//
// # How a run ends
//
// A session that ends its turn gives the answer. A refusal, or a stop reason that is
// unknown today, gives a [*tenon.ReplyError]. The rest give a [*tenon.APIError] with
// one of these as its Type:
//
//   - "retries_exhausted": the service gave up on the model. Resume asks it to go on.
//   - "interrupted": someone else interrupted the session. Resume asks it to go on.
//   - "budget_reached": raise the session's budget, and resume.
//   - "terminated": the session has ended, or was archived or deleted.
//   - "unsupported": the conversation holds something that a session cannot follow.
package managed

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
)

// New returns an agent whose conversations are sessions of Managed Agents, or an
// error that names every fault in cfg. It makes no request.
//
// The first run looks for an environment and for an agent with this model, system
// prompt and tools, and creates them only if the workspace has none.
//
// The service decides on caching, compaction and most parameters, so of those cfg
// can set only Params.OutputConfig.Effort. No tool's schema can be recursive.
//
// Limits.Attempts and Limits.Silence bound the connection to the session, so
// [tenon.Agent.Limits] does not report them as they were given.
func New(cfg tenon.Config) (*tenon.Agent, error) {
	local, err := tenon.New(cfg)
	if err != nil {
		return nil, err
	}
	base, faults := definitionOf(cfg)
	if err := errors.Join(faults...); err != nil {
		return nil, fmt.Errorf("managed: %w", err)
	}
	b := newBridge(cfg, base, local.Limits())
	cfg.Client = new(anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithAPIKey("unused"), option.WithHTTPClient(b)))
	// The bridge applies these itself: only it knows what a session has received.
	cfg.Limits.Attempts, cfg.Limits.Silence = 1, math.MaxInt64/2
	return tenon.New(cfg)
}

// serviceOf looks for credentials on first use, as [tenon.New] does.
func serviceOf(client *anthropic.Client) func() *anthropic.BetaService {
	return sync.OnceValue(func() *anthropic.BetaService {
		if client == nil {
			client = new(anthropic.NewClient())
		}
		return &client.Beta
	})
}

// noRetries turns the client's retries off: they would send a user's message twice.
var noRetries = option.WithMaxRetries(0)
