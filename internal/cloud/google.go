package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/googlecloud"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// googleCloudOptions are for Claude on Google Cloud as Anthropic runs it.
func googleCloudOptions(ctx context.Context) ([]option.RequestOption, error) {
	needsPlace := os.Getenv("ANTHROPIC_GOOGLE_CLOUD_BASE_URL") == "" // a base URL has the project and the workspace in it
	if needsPlace && os.Getenv("ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID") == "" {
		return nil, errors.New("no workspace is named: set ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID")
	}
	creds, err := googleCredentials(ctx)
	if err != nil {
		return nil, err
	}
	project, err := googleProject("ANTHROPIC_GOOGLE_CLOUD_PROJECT", creds)
	if needsPlace && err != nil {
		return nil, err
	}
	c, err := googlecloud.NewClient(ctx, googlecloud.ClientConfig{Project: project, TokenSource: creds.TokenSource})
	if err != nil {
		return nil, err
	}
	return c.Options, nil
}

// googleCredentials finds the Application Default Credentials, and checks that they give a token.
func googleCredentials(ctx context.Context) (*google.Credentials, error) {
	// The credentials keep the context to renew their token, which a worker still needs
	// after the signal to stop. A timeout bounds each renewal in its place.
	ctx = context.WithoutCancel(ctx)
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: 30 * time.Second})

	creds, err := google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return nil, noGoogleCredentials(err)
	}
	if _, err := creds.TokenSource.Token(); err != nil {
		return nil, noGoogleCredentials(err)
	}
	return creds, nil
}

func noGoogleCredentials(cause error) error {
	const ways = `run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS to a key file`
	return fmt.Errorf("found no Google credentials that work: %s (%w)", ways, cause)
}

// googleProject prefers the cloud's own variable to Google's, and that to the credentials' project.
func googleProject(variable string, creds *google.Credentials) (string, error) {
	project := cmp.Or(os.Getenv(variable), os.Getenv("GOOGLE_CLOUD_PROJECT"), creds.ProjectID)
	if project == "" {
		return "", fmt.Errorf("no project is named: set %s", variable)
	}
	return project, nil
}
