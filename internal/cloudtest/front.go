// Package cloudtest stands in for the clouds that serve Claude, on loopback, and tests
// agents against them. It stands apart so that other tests need not build the cloud SDKs.
package cloudtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Model is the one model that a front serves, under the id that its cloud has for it.
const Model = "claude-sonnet-5-5"

// Clouds names each cloud that has a front.
var Clouds = []string{"bedrock", "mantle", "aws", "vertex", "googlecloud", "foundry"}

// The dummy credentials that a front takes.
const (
	Key       = "dummy-key"
	token     = "dummy-token"
	accessKey = "dummy-access"
	secretKey = "dummy-secret"
	region    = "us-east-1"
)

// A protocol is what one cloud expects of a request.
type protocol struct {
	baseVariable, basePath string // how a client is pointed at the front
	path                   string // of a request for a streamed reply, after basePath
	model                  string // in the body, if it is there
	service                string // in a signature, on AWS
}

var protocols = map[string]protocol{
	"bedrock": {
		baseVariable: "ANTHROPIC_BEDROCK_BASE_URL", service: "bedrock",
		path: "/model/global.anthropic." + Model + "/invoke-with-response-stream",
	},
	"mantle": {
		baseVariable: "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", basePath: "/anthropic", service: "bedrock-mantle",
		path: "/v1/messages", model: "anthropic." + Model,
	},
	"aws": {
		baseVariable: "ANTHROPIC_AWS_BASE_URL", service: "aws-external-anthropic",
		path: "/v1/messages", model: Model,
	},
	"vertex": {
		baseVariable: "ANTHROPIC_VERTEX_BASE_URL",
		path:         "/v1/projects/my-project/locations/global/publishers/anthropic/models/" + Model + ":streamRawPredict",
	},
	"googlecloud": {baseVariable: "ANTHROPIC_GOOGLE_CLOUD_BASE_URL", path: "/v1/messages", model: Model},
	"foundry":     {baseVariable: "ANTHROPIC_FOUNDRY_BASE_URL", basePath: "/anthropic", path: "/v1/messages", model: Model},
}

// A Front speaks one cloud's protocol. It checks each request's path, model and
// credentials, and hands the request on in Anthropic's own form to a scripted model.
type Front struct {
	URL string

	// Env sends a client to the front, with dummy credentials. It also closes every way
	// by which a search for credentials could leave this machine.
	Env []string

	// Served counts the requests that were handed on. Refuse, while it is set, has the
	// front answer 401 instead.
	Served atomic.Int64
	Refuse atomic.Bool

	t        testing.TB
	cloud    string
	protocol protocol
	model    http.Handler
}

// Start starts a front for one of [Clouds], until the test ends.
func Start(t testing.TB, cloud string, model http.Handler) *Front {
	t.Helper()
	f := &Front{t: t, cloud: cloud, protocol: protocols[cloud], model: model}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /token", issueToken)
	mux.HandleFunc("/", f.serve)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.URL = server.URL

	dir := t.TempDir()
	login := filepath.Join(dir, "google.json")
	const format = `{"type":"authorized_user","client_id":"dummy","client_secret":"dummy","refresh_token":"dummy","token_uri":%q}`
	if err := os.WriteFile(login, fmt.Appendf(nil, format, f.URL+"/token"), 0o600); err != nil {
		t.Fatal(err)
	}
	f.Env = []string{
		f.protocol.baseVariable + "=" + f.URL + f.protocol.basePath,
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey, "AWS_REGION=" + region,
		"AWS_CONFIG_FILE=" + filepath.Join(dir, "none"), "AWS_SHARED_CREDENTIALS_FILE=" + filepath.Join(dir, "none"),
		"AWS_EC2_METADATA_DISABLED=true", "ANTHROPIC_AWS_WORKSPACE_ID=wrkspc_dummy",
		"GOOGLE_APPLICATION_CREDENTIALS=" + login, "GCE_METADATA_HOST=" + server.Listener.Addr().String(),
		"ANTHROPIC_VERTEX_PROJECT_ID=my-project", "ANTHROPIC_FOUNDRY_API_KEY=" + Key,
	}
	return f
}

// Setenv gives this process the front's environment and then more, in place of any
// settings for a cloud that it has. A variable with an empty value is removed.
func (f *Front) Setenv(more ...string) {
	set := func(name, value string) {
		f.t.Setenv(name, value) // which restores it after the test
		if value == "" {
			os.Unsetenv(name)
		}
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		family, _, _ := strings.Cut(name, "_")
		if slices.Contains([]string{"ANTHROPIC", "AWS", "GOOGLE", "GCE", "CLOUD"}, family) {
			set(name, "")
		}
	}
	for _, entry := range slices.Concat(f.Env, more) {
		name, value, _ := strings.Cut(entry, "=")
		set(name, value)
	}
}

func issueToken(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, token)
}

func (f *Front) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if err := f.check(r, body); err != nil {
		f.t.Errorf("%s: %v", f.cloud, err)
		http.Error(w, `{"message":"the front refuses this request"}`, http.StatusBadRequest)
		return
	}
	if f.Refuse.Load() {
		http.Error(w, `{"message":"the credentials have expired"}`, http.StatusUnauthorized)
		return
	}
	f.Served.Add(1)
	reply := httptest.NewRecorder()
	f.model.ServeHTTP(reply, f.restore(r, body))
	if f.cloud == "bedrock" && reply.Code == http.StatusOK {
		writeEventStream(w, reply.Body.String())
		return
	}
	w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (f *Front) check(r *http.Request, body []byte) error {
	if want := f.protocol.basePath + f.protocol.path; r.URL.Path != want {
		return fmt.Errorf("the path is %s, want %s", r.URL.Path, want)
	}
	if got := gjson.GetBytes(body, "model").Str; got != f.protocol.model {
		return fmt.Errorf("the model in the body is %q, want %q", got, f.protocol.model)
	}
	if f.cloud == "aws" && r.Header.Get("anthropic-workspace-id") == "" {
		return fmt.Errorf("no workspace among %v", r.Header)
	}

	got := [2]string{r.Header.Get("Authorization"), r.Header.Get("X-Api-Key")}
	var want [2]string
	switch {
	case f.cloud == "foundry":
		want[1] = Key
	case f.protocol.service == "":
		want[0] = "Bearer " + token
	case strings.HasPrefix(got[0], "Bearer "):
		want[0] = "Bearer " + Key
	default:
		want[0] = f.signature(r, body)
	}
	if got != want {
		return fmt.Errorf("the credentials are %q, want %q", got, want)
	}
	return nil
}

// signature signs the request as it arrived, which shows if it changed after the client signed it.
func (f *Front) signature(r *http.Request, body []byte) string {
	_, names, _ := strings.Cut(r.Header.Get("Authorization"), "SignedHeaders=")
	names, _, _ = strings.Cut(names, ",")
	again := httptest.NewRequest(r.Method, f.URL+r.RequestURI, bytes.NewReader(body))
	for name := range strings.SplitSeq(names, ";") {
		if name != "host" && name != "content-length" { // the signer adds these itself
			again.Header[http.CanonicalHeaderKey(name)] = r.Header.Values(name)
		}
	}
	when, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	hash := sha256.Sum256(body)
	creds := aws.Credentials{AccessKeyID: accessKey, SecretAccessKey: secretKey}
	err := v4.NewSigner().SignHTTP(r.Context(), creds, again, hex.EncodeToString(hash[:]), f.protocol.service, region, when)
	if err != nil {
		f.t.Error(err)
	}
	return again.Header.Get("Authorization")
}

// restore puts a request back in Anthropic's own form.
func (f *Front) restore(r *http.Request, body []byte) *http.Request {
	header := r.Header.Clone()
	header.Del("Authorization")
	header.Del("anthropic-workspace-id")
	header.Set("X-Api-Key", Key)
	if f.protocol.model == "" { // where the model is in the path, the version is in the body
		header.Set("anthropic-version", gjson.GetBytes(body, "anthropic_version").Str)
		body, _ = sjson.DeleteBytes(body, "anthropic_version")
	}
	if f.cloud == "bedrock" {
		header.Del("anthropic-beta")
		for _, beta := range gjson.GetBytes(body, "anthropic_beta").Array() {
			header.Add("anthropic-beta", beta.Str)
		}
		body, _ = sjson.DeleteBytes(body, "anthropic_beta")
		body, _ = sjson.SetBytes(body, "stream", true)
	}
	body, _ = sjson.SetBytes(body, "model", Model)
	restored := httptest.NewRequestWithContext(r.Context(), http.MethodPost, "/v1/messages", bytes.NewReader(body))
	restored.Header = header
	return restored
}

// writeEventStream sends server-sent events in AWS's binary framing.
func writeEventStream(w http.ResponseWriter, events string) {
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for line := range strings.Lines(events) {
		data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: ")
		if !ok {
			continue
		}
		var m eventstream.Message
		m.Headers.Set(":message-type", eventstream.StringValue("event"))
		m.Headers.Set(":event-type", eventstream.StringValue("chunk"))
		m.Payload, _ = json.Marshal(map[string][]byte{"bytes": []byte(data)})
		_ = eventstream.NewEncoder().Encode(w, m)
	}
}
