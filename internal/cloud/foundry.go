package cloud

import (
	"context"
	"errors"
	"os"

	"github.com/anthropics/anthropic-sdk-go/v2/foundry"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// foundryOptions are for Microsoft Foundry. The constructor makes these checks too, but
// its advice is for programmers.
func foundryOptions(context.Context) ([]option.RequestOption, error) {
	resource, base := os.Getenv("ANTHROPIC_FOUNDRY_RESOURCE"), os.Getenv("ANTHROPIC_FOUNDRY_BASE_URL")
	switch {
	case os.Getenv("ANTHROPIC_FOUNDRY_API_KEY") == "":
		return nil, errors.New("there is no key: set ANTHROPIC_FOUNDRY_API_KEY")
	case resource == "" && base == "":
		return nil, errors.New("no resource is named: set ANTHROPIC_FOUNDRY_RESOURCE to the NAME in NAME.services.ai.azure.com")
	case resource != "" && base != "":
		return nil, errors.New("both ANTHROPIC_FOUNDRY_RESOURCE and ANTHROPIC_FOUNDRY_BASE_URL are set: keep one")
	}
	c, err := foundry.NewClient(foundry.ClientConfig{})
	if err != nil {
		return nil, err
	}
	return c.Options, nil
}
