package managed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// label is the key in metadata by which a later process finds what this one created.
const label = "tenon"

// A home is where sessions are started.
type home struct{ agent, environment string }

// newSession starts a session that has no message yet.
func (b *bridge) newSession(ctx context.Context, d definition) (string, error) {
	for stale := (home{}); ; {
		h, err := b.findHome(ctx, stale)
		if err != nil {
			return "", err
		}
		// The first version is ours, whatever someone has made of the agent since.
		agent := object{"type": "agent", "id": h.agent, "version": 1}
		if !bytes.Equal(encode(d), encode(b.base)) {
			agent["type"], agent["model"], agent["system"], agent["tools"] = "agent_with_overrides", d.Model, d.System, d.Tools
		}
		var params anthropic.BetaSessionNewParams
		param.SetJSON(encode(object{"agent": agent, "environment_id": h.environment}), &params)
		session, err := b.service().Sessions.New(ctx, params, noRetries)
		if err == nil {
			return session.ID, nil
		}
		if stale != (home{}) || !hasStatus(err, http.StatusBadRequest, http.StatusNotFound) {
			return "", err
		}
		stale = h // one of the two may have been archived
	}
}

// findHome lets one conversation at a time look, so that they do not each create one.
func (b *bridge) findHome(ctx context.Context, stale home) (h home, err error) {
	select {
	case h = <-b.home:
		defer func() { b.home <- h }()
	case <-ctx.Done():
		return h, ctx.Err()
	}
	if h == stale {
		h = home{}
	}
	if h.environment == "" {
		h.environment, err = b.findEnvironment(ctx)
	}
	if h.agent == "" && err == nil {
		h.agent, err = b.findAgent(ctx)
	}
	return h, err
}

func (b *bridge) findEnvironment(ctx context.Context) (string, error) {
	const kind = "custom tools"
	environments := &b.service().Environments
	list := environments.ListAutoPaging(ctx, anthropic.BetaEnvironmentListParams{}, noRetries)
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
	}, noRetries)
	if err != nil {
		return "", err
	}
	return created.ID, nil
}

func (b *bridge) findAgent(ctx context.Context) (string, error) {
	digest := fmt.Sprintf("%x", sha256.Sum256(encode(b.base)))
	agents := &b.service().Agents
	list := agents.ListAutoPaging(ctx, anthropic.BetaAgentListParams{Limit: anthropic.Int(100)}, noRetries)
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
		"model": b.base.Model, "system": b.base.System, "tools": b.base.Tools,
	}), &params)
	created, err := agents.New(ctx, params, noRetries)
	if err != nil {
		return "", err
	}
	return created.ID, nil
}
