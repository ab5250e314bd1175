package cloudtest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/vertex"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/tenon/tenon/internal/cloud"
)

// The tests in this file are of the clients that the commands build.

func connect(t *testing.T, name string) (*anthropic.Client, error) {
	t.Helper()
	c, err := cloud.Named(name)
	must(t, err)
	opts, err := c.Options(t.Context())
	if err != nil {
		return nil, err
	}
	return new(anthropic.NewClient(opts...)), nil
}

func TestEveryCloudHasAFront(t *testing.T) {
	if got := append([]string{cloud.Direct}, Clouds...); !slices.Equal(got, cloud.Names()) {
		t.Errorf("there are fronts for %q, and the clouds are %q", Clouds, cloud.Names())
	}
}

func TestEachWayToSignIn(t *testing.T) {
	profile := writeFile(t, fmt.Sprintf("[profile work]\nregion = %s\naws_access_key_id = %s\naws_secret_access_key = %s\n", region, accessKey, secretKey))
	noKeys := []string{"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY="}
	for way, tt := range map[string]struct{ clouds, env []string }{
		"the usual":     {Clouds, []string{"ANTHROPIC_API_KEY=not-for-a-cloud", "ANTHROPIC_CUSTOM_HEADERS=X-Api-Key: nor this"}},
		"a profile":     {[]string{"bedrock", "mantle", "aws"}, append(noKeys, "AWS_REGION=", "AWS_PROFILE=work", "AWS_CONFIG_FILE="+profile)},
		"Bedrock's key": {[]string{"bedrock", "mantle"}, append(noKeys, "AWS_BEARER_TOKEN_BEDROCK="+Key)},
		"AWS's key":     {[]string{"aws"}, append(noKeys, "ANTHROPIC_AWS_API_KEY="+Key)},
		"a project":     {[]string{"vertex"}, []string{"ANTHROPIC_VERTEX_PROJECT_ID=", "GOOGLE_CLOUD_PROJECT=my-project"}},
	} {
		for _, name := range tt.clouds {
			t.Run(way+"/"+name, func(t *testing.T) {
				api := loopScript(t)
				Start(t, name, api).Setenv(tt.env...)
				client, err := connect(t, name)
				must(t, err)
				runLoop(t, api, client, Model)
			})
		}
	}
}

func TestErrorsNameWhatToSet(t *testing.T) {
	expired := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
	}))
	defer expired.Close()
	oldLogin := writeFile(t, fmt.Sprintf(`{"type":"authorized_user","refresh_token":"dummy","token_uri":%q}`, expired.URL))

	for _, tt := range []struct{ clouds, env, want string }{
		{"bedrock mantle aws", "AWS_REGION=", "set AWS_REGION"},
		{"bedrock mantle aws", "AWS_PROFILE=absent", "check AWS_PROFILE"},
		{"bedrock mantle", "AWS_ACCESS_KEY_ID=", "or AWS_BEARER_TOKEN_BEDROCK"},
		{"aws", "AWS_ACCESS_KEY_ID=", "or ANTHROPIC_AWS_API_KEY"},
		{"aws", "ANTHROPIC_AWS_WORKSPACE_ID=", "set ANTHROPIC_AWS_WORKSPACE_ID"},
		{"vertex googlecloud", "GOOGLE_APPLICATION_CREDENTIALS=absent.json", "gcloud auth application-default login"},
		{"vertex googlecloud", "GOOGLE_APPLICATION_CREDENTIALS=" + oldLogin, "gcloud auth application-default login"},
		{"vertex", "ANTHROPIC_VERTEX_PROJECT_ID=", "set ANTHROPIC_VERTEX_PROJECT_ID"},
		{"vertex", "CLOUD_ML_REGION=US East", "set CLOUD_ML_REGION"},
		{"googlecloud", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL=", "set ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID"},
		{"googlecloud", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL=\nANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID=w", "set ANTHROPIC_GOOGLE_CLOUD_PROJECT"},
		{"foundry", "ANTHROPIC_FOUNDRY_API_KEY=", "set ANTHROPIC_FOUNDRY_API_KEY"},
		{"foundry", "ANTHROPIC_FOUNDRY_BASE_URL=", "set ANTHROPIC_FOUNDRY_RESOURCE"},
		{"foundry", "ANTHROPIC_FOUNDRY_RESOURCE=mine", "keep one"},
	} {
		for name := range strings.FieldsSeq(tt.clouds) {
			t.Run(name+"/"+tt.want, func(t *testing.T) {
				Start(t, name, nil).Setenv(strings.Split(tt.env, "\n")...)
				_, err := connect(t, name)
				if err == nil || !strings.Contains(err.Error(), tt.want) {
					t.Errorf("got %v, want %q", err, tt.want)
				}
			})
		}
	}
}

func TestModelIDs(t *testing.T) {
	const arn = "arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/abc"
	for _, tt := range []struct{ cloud, region, given, want string }{
		{"bedrock", "", "claude-opus-9", "global.anthropic.claude-opus-9"},
		{"bedrock", "", "claude-opus-4-6", "global.anthropic.claude-opus-4-6-v1"},
		{"bedrock", "", "claude-haiku-4-5", "global.anthropic.claude-haiku-4-5-20251001-v1:0"},
		{"bedrock", "", "claude-sonnet-4-20250514", "global.anthropic.claude-sonnet-4-20250514-v1:0"},
		{"bedrock", "us-gov-west-1", Model, "us-gov.anthropic." + Model},
		{"bedrock", "", "eu.anthropic." + Model, "eu.anthropic." + Model},
		{"bedrock", "", arn, arn},
		{"mantle", "", "claude-haiku-4-5-20251001", "anthropic.claude-haiku-4-5"},
		{"mantle", "", "anthropic." + Model, "anthropic." + Model},
		{"vertex", "", "claude-haiku-4-5", "claude-haiku-4-5@20251001"},
		{"vertex", "", "claude-haiku-4-5-20251001", "claude-haiku-4-5@20251001"},
		{"vertex", "", "claude-opus-4-5@20251101", "claude-opus-4-5@20251101"},
		{"aws", "", "claude-haiku-4-5", "claude-haiku-4-5"},
		{"foundry", "", "my-deployment", "my-deployment"},
	} {
		t.Run(tt.cloud+"/"+tt.given, func(t *testing.T) {
			Start(t, tt.cloud, nil).Setenv("AWS_REGION=" + cmp.Or(tt.region, region))
			client, err := connect(t, tt.cloud)
			must(t, err)
			req, body := intercept(t, client, fmt.Sprintf(`{"model":%q}`, tt.given))
			switch tt.cloud {
			case "bedrock":
				check(t, "path", req.URL.Path, "/model/"+tt.want+"/invoke")
			case "vertex":
				check(t, "model", filepath.Base(req.URL.Path), tt.want+":rawPredict")
			default:
				check(t, "model", gjson.Get(body, "model").Str, tt.want)
			}
		})
	}
}

func TestVertexGetsWhatTheOfficialPackageWouldSend(t *testing.T) {
	const project = "example.com:my-project"
	creds := &google.Credentials{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}
	for _, location := range []string{"global", "us", "eu", "us-east5"} {
		Start(t, "vertex", nil).Setenv("ANTHROPIC_VERTEX_BASE_URL=", "CLOUD_ML_REGION="+location, "ANTHROPIC_VERTEX_PROJECT_ID="+project)
		ours, err := connect(t, "vertex")
		must(t, err)
		official := anthropic.NewClient(vertex.WithCredentials(t.Context(), location, project, creds))
		for _, body := range []string{
			`{"model":"claude-haiku-4-5@20251001","stream":true,"n":9007199254740993}`,
			`{"max_tokens":1,"model":"a/../b c"}`,
		} {
			got, gotBody := intercept(t, ours, body)
			want, wantBody := intercept(t, &official, body)
			want.Header.Set("Authorization", "Bearer "+token) // which its transport would add
			check(t, "URL", got.URL.String(), want.URL.String())
			check(t, "headers", fmt.Sprint(got.Header), fmt.Sprint(want.Header))
			check(t, "body", gotBody, wantBody)
			check(t, "length", got.ContentLength, want.ContentLength)
		}
	}
}

// intercept returns the request that the client makes of body, without sending it.
func intercept(t *testing.T, client *anthropic.Client, body string) (req *http.Request, sent string) {
	t.Helper()
	stopped := errors.New("stopped")
	stop := option.WithMiddleware(func(r *http.Request, _ option.MiddlewareNext) (*http.Response, error) {
		data, err := io.ReadAll(r.Body)
		req, sent = r, string(data)
		return nil, cmp.Or(err, stopped)
	})
	err := client.Post(t.Context(), "v1/messages", []byte(body), nil, stop, option.WithMaxRetries(0), option.WithHeader("anthropic-beta", beta))
	if !errors.Is(err, stopped) {
		t.Fatal(err)
	}
	return req, sent
}

func writeFile(t *testing.T, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "settings")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
