package cloud

import (
	"context"
	"errors"
	"fmt"
	"os"

	gateway "github.com/anthropics/anthropic-sdk-go/v2/aws"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
)

const (
	bedrockKey = "AWS_BEARER_TOKEN_BEDROCK"
	gatewayKey = "ANTHROPIC_AWS_API_KEY"
)

// bedrockOptions are for Amazon Bedrock's InvokeModel API.
func bedrockOptions(ctx context.Context) ([]option.RequestOption, error) {
	cfg, err := awsConfig(ctx)
	if err != nil {
		return nil, err
	}
	if os.Getenv(bedrockKey) == "" {
		if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
			return nil, noAWSCredentials(bedrockKey, err)
		}
	}
	rename := renameModel(func(id string) string { return bedrockModel(id, cfg.Region) })
	return []option.RequestOption{rename, bedrock.WithConfig(cfg)}, nil
}

// mantleOptions are for Amazon Bedrock's Messages API.
func mantleOptions(ctx context.Context) ([]option.RequestOption, error) {
	cfg, err := awsConfig(ctx)
	if err != nil {
		return nil, err
	}
	c, err := bedrock.NewMantleClient(ctx, bedrock.MantleClientConfig{AWSRegion: cfg.Region}, renameModel(mantleModel))
	if err != nil { // given a region, it can lack only credentials
		return nil, noAWSCredentials(bedrockKey, err)
	}
	return c.Options, nil
}

// awsOptions are for the Claude Platform on AWS, which Anthropic runs.
func awsOptions(ctx context.Context) ([]option.RequestOption, error) {
	if os.Getenv("ANTHROPIC_AWS_WORKSPACE_ID") == "" {
		return nil, errors.New("no workspace is named: set ANTHROPIC_AWS_WORKSPACE_ID")
	}
	cfg, err := awsConfig(ctx)
	if err != nil {
		return nil, err
	}
	c, err := gateway.NewClient(ctx, gateway.ClientConfig{AWSRegion: cfg.Region})
	if err != nil { // given a region and a workspace, it can lack only credentials
		return nil, noAWSCredentials(gatewayKey, err)
	}
	return c.Options, nil
}

// awsConfig reads the variables and profiles that AWS's own command does, and requires a
// region. Left to themselves, some of the official constructors ignore a profile's region.
func awsConfig(ctx context.Context) (aws.Config, error) {
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return cfg, fmt.Errorf("cannot read the AWS settings: check AWS_PROFILE and ~/.aws/config (%w)", err)
	}
	if cfg.Region == "" {
		return cfg, errors.New("no region is named: set AWS_REGION, such as to us-east-1, or give your AWS profile one")
	}
	return cfg, nil
}

// noAWSCredentials names the variable for an API key among the ways to sign in.
func noAWSCredentials(keyVariable string, cause error) error {
	const ways = `set AWS_PROFILE (after "aws sso login", if it needs that), or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY`
	return fmt.Errorf("found no AWS credentials that work: %s, or %s (%w)", ways, keyVariable, cause)
}
