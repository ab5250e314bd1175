package cloudtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/vertex"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

const beta = "context-management-2025-06-27"

func TestBedrock(t *testing.T) {
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "")
	api := script(t)
	exceptions := map[string]string{"rate_limit_error": "throttlingException", "invalid_request_error": "validationException"}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		check(t, "path", r.URL.Path, "/model/anthropic.claude-sonnet-5-5/invoke-with-response-stream")
		check(t, "signature", strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential=dummy/"), true)
		check(t, "betas", gjson.GetBytes(body, "anthropic_beta").Raw, `["`+beta+`"]`)
		check(t, "beta header", r.Header.Get("anthropic-beta"), "")
		check(t, "fields", gjson.GetBytes(body, "[model,stream]").Raw, "[]")

		w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
		for line := range strings.Lines(forward(api, body)) {
			data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: ")
			if !ok {
				continue
			}
			var m eventstream.Message
			if name := exceptions[gjson.Get(data, "error.type").Str]; name != "" {
				m.Headers.Set(":message-type", eventstream.StringValue("exception"))
				m.Headers.Set(":exception-type", eventstream.StringValue(name))
				m.Payload = []byte(`{"message":"in AWS's words"}`)
			} else {
				m.Headers.Set(":message-type", eventstream.StringValue("event"))
				m.Headers.Set(":event-type", eventstream.StringValue("chunk"))
				m.Payload, _ = json.Marshal(map[string][]byte{"bytes": []byte(data)})
			}
			_ = eventstream.NewEncoder().Encode(w, m)
		}
	}))
	defer front.Close()
	cfg := aws.Config{Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}
	converse(t, api, "anthropic.claude-sonnet-5-5", "validationException", bedrock.WithConfig(cfg), option.WithBaseURL(front.URL))
}

func TestVertex(t *testing.T) {
	api := script(t)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		check(t, "path", r.URL.Path, "/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-sonnet-5-5:streamRawPredict")
		check(t, "token", r.Header.Get("Authorization"), "Bearer dummy")
		check(t, "beta header", r.Header.Get("anthropic-beta"), beta)
		check(t, "fields", gjson.GetBytes(body, "[model,stream]").Raw, "[true]")
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, forward(api, body))
	}))
	defer front.Close()
	creds := &google.Credentials{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "dummy"})}
	converse(t, api, "claude-sonnet-5-5", "invalid_request_error",
		option.WithHTTPClient(front.Client()), vertex.WithCredentials(t.Context(), "us-east5", "p", creds), option.WithBaseURL(front.URL))
}

// script has an error in a stream that passes, a tool loop, and an error that lasts.
func script(t *testing.T) *tenontest.Server {
	call := tenontest.Reply(tenontest.Thinking("Look."), tenontest.Call("echo", `{"id":9007199254740993}`))
	return tenontest.NewServer(t, call.Error("rate_limit_error"), call, tenontest.Say("Done."), tenontest.Say("Half").Error("invalid_request_error"))
}

// forward puts a request back in Anthropic's own form, for the strict server to judge.
func forward(api *tenontest.Server, body []byte) string {
	version := gjson.GetBytes(body, "anthropic_version").Str
	body, _ = sjson.SetBytes(body, "model", "claude-sonnet-5-5")
	body, _ = sjson.SetBytes(body, "stream", true)
	r, w := httptest.NewRequest("POST", "/v1/messages", bytes.NewReader(body)), httptest.NewRecorder()
	r.Header = http.Header{"X-Api-Key": {"dummy"}, "Anthropic-Version": {version}, "Anthropic-Beta": {beta}}
	api.ServeHTTP(w, r)
	return w.Body.String()
}

func converse(t *testing.T, api *tenontest.Server, model, lastingError string, opts ...option.RequestOption) {
	type record struct {
		ID int64 `json:"id"`
	}
	runs := 0
	client := anthropic.NewClient(opts...)
	agent, err := tenon.New(tenon.Config{
		Client: &client, Model: model, Limits: tenon.Limits{Backoff: time.Microsecond, Dollars: 1},
		Params: anthropic.BetaMessageNewParams{Betas: []anthropic.AnthropicBeta{beta}},
		Tools: []*tenon.Tool{tenon.Func("echo", "Echoes.", func(_ context.Context, r record) (record, error) {
			runs++
			return r, nil
		})},
	})
	if err != nil {
		t.Fatal(err)
	}
	res, err := agent.Run(t.Context(), "Go.")
	if err != nil {
		t.Fatal(err)
	}
	check(t, "answer", res.Text, "Done.")
	check(t, "runs", runs, 1)
	check(t, "priced", res.Usage.Dollars > 0, true)
	check(t, "result", api.Requests()[2].Results()[0].Text, `{"id":9007199254740993}`)

	_, err = res.Conversation.Send(t.Context(), "Again.")
	failed, ok := errors.AsType[*tenon.APIError](err)
	if !ok || failed.Status != http.StatusBadRequest || failed.Type != lastingError {
		t.Errorf("got %#v, want a 400 of type %s", err, lastingError)
	}
	check(t, "requests", len(api.Requests()), 4)
}

func check[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
