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
//
// If the session reported an error of its own, its type is the Code.
package managed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/models"
)

// New returns an agent whose conversations are sessions of Managed Agents, or an
// error that names every fault in cfg. It makes no request.
//
// The first run looks for an environment and for an agent with this model, system
// prompt and tools, and creates them only if the workspace has none.
//
// The service decides on caching, compaction and most parameters, so of those cfg
// can set only Params.OutputConfig.Effort. No tool can be [tenon.Programmatic] or
// have a recursive schema.
//
// A session keeps its model and its prompt, and stores each reply as the model wrote it.
// So cfg cannot have Fallbacks, AutoUpgrade, Hooks.AfterReply or Hooks.BeforeCall, and
// Upgrade, Fork and Import return an error and record nothing.
//
// Limits.Attempts, Backoff, MaxWait and Silence bound the connection to the session.
// The service retries the model by itself.
func New(cfg tenon.Config) (*tenon.Agent, error) {
	s := newService(cfg)
	agent, err := backend.NewAgent(cfg, s)
	if err != nil {
		return nil, err
	}
	base, faults := definitionOf(cfg)
	faults = append(faults, checkFeatures(cfg)...)
	if err := errors.Join(faults...); err != nil {
		return nil, fmt.Errorf("managed: %w", err)
	}
	s.base = base
	return agent.(*tenon.Agent), nil
}

// A service is Managed Agents as the model of one agent. It holds nothing of any
// conversation: the journal names the session, and the session has the rest.
type service struct {
	api  func() *anthropic.BetaService
	base definition
	log  *slog.Logger
	home chan home // holds one value, and whoever takes it may change it
}

func newService(cfg tenon.Config) *service {
	s := &service{
		log:  cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		home: make(chan home, 1),
	}
	s.home <- home{}
	client := cfg.Client
	s.api = sync.OnceValue(func() *anthropic.BetaService {
		if client == nil { // credentials are looked for on first use, as in a local run
			client = new(anthropic.NewClient())
		}
		return &client.Beta
	})
	return s
}

// Endpoint gives the limits of Anthropic's hosted services, such as 32 MB a request.
func (*service) Endpoint() models.Endpoint { return models.Endpoint{Cloud: models.Hosted} }

// Reply passes what is new in the journal on to the conversation's session, and
// returns what the session does until it next falls idle.
func (s *service) Reply(ctx context.Context, req *backend.Request) (backend.Reply, *backend.Error) {
	if req.Summarize {
		return backend.Reply{}, describe(errCompact)
	}
	in, err := readInput(req.Journal)
	if err != nil {
		return backend.Reply{}, describe(err)
	}
	x := newExchange(s, req, in)
	if err := x.run(ctx); err != nil {
		return x.failedReply(), describe(err)
	}
	return x.reply(), nil
}
