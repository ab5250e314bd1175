package tenontest_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/tenontest"
)

const (
	onVertex  = "/v1/projects/p/locations/global/publishers/anthropic/models/claude-sonnet-5-6:rawPredict"
	onBedrock = "/model/global.anthropic.claude-sonnet-5-6/invoke"
	onMantle  = "/anthropic/v1/messages"
)

// postTo sends a request in a cloud's form.
func postTo(t *testing.T, srv *tenontest.Server, path, body string) *httptest.ResponseRecorder {
	if path != onMantle {
		body, _ = sjson.Delete(body, "model")
	}
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(with(body, "anthropic_version", `"2026-10-21"`)))
	r.Header.Set("Authorization", "Bearer dummy")
	w := httptest.NewRecorder()
	srv.ServeHTTP(w, r)
	return w
}

func TestCloudRules(t *testing.T) {
	srv := lenient(t, tenontest.Say("ok").Forever())
	heavy := request(user(heavyImage(t)))
	padded := func(mb int) string { return params("metadata.pad", `"`+strings.Repeat("x", mb<<20)+`"`) }
	documents := request(user(append(repeat(20, func(int) string { return pdf("%PDF-1.7") }), picture(2100, 8))...))
	accept(t, srv, documents)
	for _, c := range []struct{ name, path, body, want string }{
		{"no prefix", "/model/anthropic.claude-sonnet-5-6/invoke", request(hi), "inference profile"},
		{"no prefix on Mantle", onMantle, params("model", `"anthropic.claude-sonnet-5-6"`), ""},
		{"the API's own id", "/model/claude-sonnet-5-6/invoke", request(hi), "identifier is invalid"},
		{"fallbacks", onBedrock, params("fallbacks", `"default"`), "fallbacks"},
		{"top-level marker", onBedrock, params("cache_control", ephemeral), ""},
		{"top-level marker on Opus 4.6", "/model/us.anthropic.claude-opus-4-6-v1/invoke", params("cache_control", ephemeral), "cache_control"},
		{"computer tool on 5.5", "/model/us.anthropic.claude-opus-5-5/invoke", params("tools", list(computerTool)), ""},
		{"computer tool on 5.6", onBedrock, params("tools", list(computerTool)), "computer_toolset"},
		{"compaction on demand", onBedrock, summarize(hi), "not supported on Amazon Bedrock"},
		{"code execution", onVertex, params("tools", list(codeTool)), "not supported on Vertex"},
		{"heavy image on Bedrock", onBedrock, heavy, "exceeds 5 MB"},
		{"heavy image on Mantle", onMantle, heavy, "exceeds 5 MB"},
		{"heavy image on Vertex", onVertex, heavy, ""},
		{"documents count as images", onVertex, documents, "many-image"},
		{"URL", onVertex, request(user(`{"type":"image","source":{"type":"url","url":"https://example.com/a.png"}}`)), "url sources"},
		{"20 MB on Bedrock", onBedrock, padded(20), "maximum size"},
		{"20 MB on Vertex", onVertex, padded(20), ""},
		{"30 MB on Vertex", onVertex, padded(30), "maximum size"},
	} {
		w := postTo(t, srv, c.path, c.body)
		if (w.Code == http.StatusOK) != (c.want == "") || !strings.Contains(w.Body.String(), c.want) {
			t.Errorf("%s: got %d %s, want %q", c.name, w.Code, w.Body, c.want)
		}
	}
}

func TestInvokeModelHasAWSForms(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Say("Hello").Error("rate_limit_error"), tenontest.Fail(429, "Slow down."))
	w := postTo(t, srv, onBedrock+"-with-response-stream", request(hi))
	var said, exception string
	for w.Body.Len() > 0 {
		frame, err := eventstream.NewDecoder().Decode(w.Body, nil)
		if err != nil {
			t.Fatal(err)
		}
		if name := frame.Headers.Get(":exception-type"); name != nil {
			exception = name.String()
		}
		data, _ := base64.StdEncoding.DecodeString(gjson.GetBytes(frame.Payload, "bytes").Str)
		said += gjson.GetBytes(data, "delta.text").Str
	}
	if said != "Hello" || exception != "throttlingException" {
		t.Errorf("got %q and then %q", said, exception)
	}

	w = postTo(t, srv, onBedrock, request(hi))
	if w.Code != 429 || w.Header().Get("X-Amzn-Errortype") != "ThrottlingException" || w.Body.String() != `{"message":"Slow down."}` {
		t.Errorf("got %d %v %s", w.Code, w.Header(), w.Body)
	}
	if model := srv.Requests()[0].Model; model != "global.anthropic.claude-sonnet-5-6" {
		t.Errorf("the request's model is %q", model)
	}
}
