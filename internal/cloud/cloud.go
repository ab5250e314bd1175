// Package cloud connects the commands to Claude on the cloud that the user names, with
// that cloud's usual variables and credentials. docs/reference/clouds.md lists them.
//
// It links the SDKs of AWS and Google, so no public package may import it.
package cloud

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon/internal/cli"
)

// Direct is the name of Anthropic's own API, which is the default.
const Direct = "anthropic"

// A Cloud is a service through which Claude can be reached.
type Cloud struct {
	Name string

	// Credentials and Endpoint tell the user what to check when the service refuses to
	// let a request in, and when it cannot be found. They are empty for [Direct], about
	// which the usual messages are right.
	Credentials, Endpoint string

	// OnlyMessages is set if the service has the Messages API and no Managed Agents.
	OnlyMessages bool

	// options reads the environment. It fails if a setting or a credential is missing.
	options func(context.Context) ([]option.RequestOption, error)
}

var clouds = []Cloud{
	{Name: Direct},
	{
		Name: "bedrock", options: bedrockOptions, OnlyMessages: true,
		Credentials: "your AWS credentials or AWS_BEARER_TOKEN_BEDROCK", Endpoint: "AWS_REGION",
	},
	{
		Name: "mantle", options: mantleOptions, OnlyMessages: true,
		Credentials: "your AWS credentials or AWS_BEARER_TOKEN_BEDROCK", Endpoint: "AWS_REGION",
	},
	{
		Name: "aws", options: awsOptions,
		Credentials: "your AWS credentials or ANTHROPIC_AWS_API_KEY", Endpoint: "AWS_REGION",
	},
	{
		Name: "vertex", options: vertexOptions, OnlyMessages: true,
		Credentials: "your Google credentials and ANTHROPIC_VERTEX_PROJECT_ID", Endpoint: "CLOUD_ML_REGION",
	},
	{
		Name: "googlecloud", options: googleCloudOptions,
		Credentials: "your Google credentials and ANTHROPIC_GOOGLE_CLOUD_PROJECT", Endpoint: "ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID",
	},
	{
		Name: "foundry", options: foundryOptions,
		Credentials: "ANTHROPIC_FOUNDRY_API_KEY", Endpoint: "ANTHROPIC_FOUNDRY_RESOURCE",
	},
}

// Names returns the name of every cloud.
func Names() []string {
	var names []string
	for _, c := range clouds {
		names = append(names, c.Name)
	}
	return names
}

// Named returns the cloud with that name. The empty name stands for [Direct].
func Named(name string) (Cloud, error) {
	if name == "" {
		name = Direct
	}
	i := slices.Index(Names(), name)
	if i < 0 {
		return Cloud{}, fmt.Errorf("there is no cloud %.40q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return clouds[i], nil
}

// Options returns the options of a client for the cloud, or an error that says what to
// set. It fetches the credentials once, so that a sign-in that has expired is found before
// any work. It does not return the client, which would make each user of Cloud slow to compile.
//
// The client takes Anthropic's own model ids, and sends the cloud's. For [Direct] the
// options are nil, which leaves Tenon to use its default client.
func (c Cloud) Options(ctx context.Context) ([]option.RequestOption, error) {
	if c.Name == Direct {
		return nil, cli.CheckModel()
	}
	opts, err := c.options(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	common := []option.RequestOption{
		option.WithoutEnvironmentDefaults(), // what is meant for Anthropic's own API must not go to another
		option.WithHTTPClient(httpClient()),
	}
	return append(common, opts...), nil
}

// httpClient keeps more than the default two idle connections, which would make a
// worker's concurrent runs reconnect on every turn.
func httpClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns = 1024
	transport.MaxIdleConnsPerHost = 1024
	return &http.Client{Transport: transport}
}
