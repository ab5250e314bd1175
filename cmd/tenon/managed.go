package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/launch"
)

// metaManaged marks a run whose history is in a session of Managed Agents.
const metaManaged = "managed"

// agentFor returns the agent for a run with that metadata.
func agentFor(cfg launch.Config, on cloud.Cloud, metadata map[string]string) (*tenon.Agent, error) {
	if metadata[metaManaged] == "" {
		return launch.Agent(cfg)
	}
	if on.OnlyMessages {
		return nil, fmt.Errorf("%s has no Managed Agents: a run with --managed needs another --cloud, such as %s", on.Name, cloud.Direct)
	}
	agent, err := launch.Managed(cfg)
	if err != nil {
		return nil, fmt.Errorf("this agent file cannot run with --managed:\n%s", managedTerms.Replace(err.Error()))
	}
	return agent, nil
}

var managedTerms = strings.NewReplacer(
	"managed: ", "", "CompactAt", "compact_at",
	"betas, a workspace and a user profile cannot be set in Params: give their headers to Config.Client", "betas cannot be set",
)

// sessionLost reports whether no resume can get a managed run past err.
func sessionLost(err error) bool {
	e, ok := errors.AsType[*tenon.APIError](err)
	return ok && (e.Type == "terminated" || e.Type == "unsupported")
}
