package managed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// label is the key in metadata by which a later process finds what this one created.
const label = "tenon"

// A home is where sessions are started.
type home struct{ agent, environment string }

// newSession starts a session that has no message yet, and returns its id.
func (s *service) newSession(ctx context.Context, d definition, options []option.RequestOption) (string, error) {
	h, err := s.findHome(ctx, home{}, options)
	if err != nil {
		return "", err
	}
	id, err := s.newSessionAt(ctx, h, d, options)
	if !hasStatus(err, http.StatusBadRequest, http.StatusNotFound) {
		return id, err
	}
	// The agent or the environment may have been archived since it was found.
	h, err = s.findHome(ctx, h, options)
	if err != nil {
		return "", err
	}
	return s.newSessionAt(ctx, h, d, options)
}

func (s *service) newSessionAt(ctx context.Context, h home, d definition, options []option.RequestOption) (string, error) {
	// The first version is Tenon's, whatever someone has made of the agent since.
	agent := object{"type": "agent", "id": h.agent, "version": 1}
	if !bytes.Equal(encode(d), encode(s.base)) {
		agent["type"] = "agent_with_overrides"
		agent["model"] = d.Model
		agent["system"] = d.System
		agent["tools"] = d.Tools
	}
	var params anthropic.BetaSessionNewParams
	param.SetJSON(encode(object{"agent": agent, "environment_id": h.environment}), &params)
	session, err := s.api().Sessions.New(ctx, params, options...)
	if err != nil {
		return "", err
	}
	return session.ID, nil
}

// findHome returns the home that is known, unless that is the stale one. It lets one
// conversation at a time look, so that they do not each create one.
func (s *service) findHome(ctx context.Context, stale home, options []option.RequestOption) (h home, err error) {
	select {
	case h = <-s.home:
		defer func() { s.home <- h }()
	case <-ctx.Done():
		return h, ctx.Err()
	}
	if h == stale {
		h = home{}
	}
	if h.environment == "" {
		h.environment, err = s.findEnvironment(ctx, options)
	}
	if h.agent == "" && err == nil {
		h.agent, err = s.findAgent(ctx, options)
	}
	return h, err
}

func (s *service) findEnvironment(ctx context.Context, options []option.RequestOption) (string, error) {
	const kind = "custom tools"
	environments := &s.api().Environments
	list := environments.ListAutoPaging(ctx, anthropic.BetaEnvironmentListParams{}, options...)
	for list.Next() {
		if e := list.Current(); e.Metadata[label] == kind {
			return e.ID, nil
		}
	}
	if err := list.Err(); err != nil {
		return "", err
	}
	created, err := environments.New(ctx, anthropic.BetaEnvironmentNewParams{
		Name: "tenon", Metadata: map[string]string{label: kind},
		// Nothing runs in it, so it needs no network.
		Config: anthropic.BetaEnvironmentNewParamsConfigUnion{OfCloud: &anthropic.BetaCloudConfigParams{
			Networking: anthropic.BetaCloudConfigParamsNetworkingUnion{OfLimited: &anthropic.BetaLimitedNetworkParams{}},
		}},
	}, options...)
	if err != nil {
		return "", err
	}
	return created.ID, nil
}

func (s *service) findAgent(ctx context.Context, options []option.RequestOption) (string, error) {
	digest := fmt.Sprintf("%x", sha256.Sum256(encode(s.base)))
	agents := &s.api().Agents
	list := agents.ListAutoPaging(ctx, anthropic.BetaAgentListParams{Limit: anthropic.Int(100)}, options...)
	for list.Next() {
		if a := list.Current(); a.Metadata[label] == digest {
			return a.ID, nil
		}
	}
	if err := list.Err(); err != nil {
		return "", err
	}
	var params anthropic.BetaAgentNewParams
	param.SetJSON(encode(object{
		"name": "tenon-" + digest[:12], "metadata": object{label: digest},
		"model": s.base.Model, "system": s.base.System, "tools": s.base.Tools,
	}), &params)
	created, err := agents.New(ctx, params, options...)
	if err != nil {
		return "", err
	}
	return created.ID, nil
}
