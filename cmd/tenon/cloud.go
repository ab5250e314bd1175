package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/launch"
)

// metaCloud names the cloud that a run began on, unless that was Anthropic's own API.
const metaCloud = "cloud"

var errCloudOnFleet = errors.New("--cloud does not apply to a run on a fleet: give it to the workers, which ask the model")

func cloudFlag(cmd *cobra.Command, name *string, byDefault string) {
	choices := strings.Join(cloud.Names(), ", ")
	cmd.Flags().StringVar(name, "cloud", "", "the `name` of the service that runs the model: "+choices+" (default: "+byDefault+")")
}

// usualCloud describes what [connect] does when no flag is given.
const usualCloud = "the agent file's, or $TENON_CLOUD"

// connect gives cfg a client for the cloud with that name, or else the one in TENON_CLOUD.
func connect(ctx context.Context, cfg *launch.Config, name string) (cloud.Cloud, error) {
	c, err := cloud.Named(cmp.Or(name, os.Getenv("TENON_CLOUD")))
	if err != nil {
		return c, err
	}
	client, err := c.Options(ctx)
	if err != nil {
		return c, err
	}
	return c, cfg.Connect(client)
}

// cloud returns the name of the cloud that the run began on. It is empty if another
// program started the run, since only "tenon run" records it.
func (r *storedRun) cloud() string {
	if r.Metadata()[metaAgentFile] == "" {
		return ""
	}
	return cmp.Or(r.Metadata()[metaCloud], cloud.Direct)
}

// inCloudTerms points advice about Anthropic's own API to the settings of the cloud in use.
func inCloudTerms(c cloud.Cloud, advice string) string {
	if c.Credentials == "" {
		return advice
	}
	terms := strings.NewReplacer("set ANTHROPIC_API_KEY to a valid key", "check "+c.Credentials,
		"the cloud's credentials", c.Credentials, "ANTHROPIC_BASE_URL", c.Endpoint)
	return terms.Replace(advice)
}
