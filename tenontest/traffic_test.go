package tenontest_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tenontest"
)

// A cassette is a file of traffic with the real API, all of it older than today's version.
type cassette struct {
	name      string
	exchanges []tenontest.Exchange
}

func cassettes(t *testing.T) (all []cassette) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "recordings"), "*.json"))
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := cassette{name: strings.TrimSuffix(filepath.Base(path), ".json")}
		for _, raw := range gjson.GetBytes(data, "exchanges").Array() {
			if path, _, _ := strings.Cut(raw.Get("request.path").Str, "?"); path != "/v1/messages" {
				continue
			}
			var e tenontest.Exchange
			if err := json.Unmarshal([]byte(raw.Raw), &e); err != nil {
				t.Fatal(err)
			}
			c.exchanges = append(c.exchanges, e)
		}
		all = append(all, c)
	}
	return all
}

func postRecorded(t *testing.T, srv *tenontest.Server, r tenontest.RecordedRequest) (int, string) {
	return post(t, srv, string(r.Body), "anthropic-version", "2023-06-01", "anthropic-beta", strings.Join(r.Betas, ","))
}

// The files in which the fake and the real API disagree, and why.
var disagreements = map[string]string{
	"error-400_ruby-llm_real-error-scenarios-3-5-haiku-20241022-handles-context-length-exceeded-errors": abridged,
	"error-400_ruby-llm_real-error-scenarios-haiku-4-5-handles-context-length-exceeded-errors":          abridged,

	"error-400_ruby-llm_vision-models-3-5-haiku-20241022-raises-missingextensionerror-for-urls-without-e": "the fake fetches no URL",

	"pydantic-ai_multimodal-tool-return-matrix-direct-uploaded-file-document": betaLost,
	"pydantic-ai_multimodal-tool-return-matrix-direct-uploaded-file-image":    betaLost,

	"rig_messages-thinking-redacted-thinking-roundtrip-nonstreaming": placeholder,
	"rig_opus-4-7-messages-adaptive-thinking-tool-roundtrip-smoke":   placeholder,
	"rig_reasoning-tool-roundtrip-nonstreaming":                      placeholder,
	"rig_reasoning-tool-roundtrip-streaming":                         placeholder,
}

const (
	abridged    = "the stored request is under 1 KB; the one that was too long was not kept"
	betaLost    = "no beta header was kept, and the same kind of request without the Files beta is recorded as refused"
	placeholder = "the recorder replaced the thinking signature with a short placeholder"
)

func TestVerdictsOnRealTraffic(t *testing.T) {
	counts := map[string]int{}
	for _, c := range cassettes(t) {
		srv := tenontest.Start(tenontest.Say("ok").Forever())
		disagreed := false
		for i, e := range c.exchanges {
			want := e.Response.Status
			if want != 200 && want != 400 && want != 404 {
				counts["no verdict"]++ // A bad key, a rate limit or an outage.
				continue
			}
			got, body := postRecorded(t, srv, e.Request)
			theirs, ours := gjson.Get(e.Response.Body, "error.message").Str, gjson.Get(body, "error.message").Str
			verdict := "refused"
			if want == 200 {
				verdict = "accepted"
			}
			counts[verdict]++
			switch {
			case got != want:
				disagreed = true
				if disagreements[c.name] == "" {
					t.Errorf("%s, exchange %d: got %d %s\nwant %d %s", c.name, i+1, got, ours, want, theirs)
				}
			case want != 200 && ours == theirs:
				counts["refused in the same words"]++
				fallthrough
			default:
				counts[verdict+" by both"]++
			}
		}
		if !disagreed && disagreements[c.name] != "" {
			t.Errorf("%s is no longer an exception", c.name)
		}
		srv.Close()
	}
	t.Log(counts)
}

// Each response is replayed in the other form, that one is replayed in the
// first form again, and the official client must read the same message from all.
func TestRealResponsesConvert(t *testing.T) {
	srv := tenontest.NewServer(t)
	n := 0
	for _, c := range cassettes(t) {
		for i, e := range c.exchanges {
			if e.Response.Status != http.StatusOK || strings.HasPrefix(c.name, "error-midstream") {
				continue
			}
			srv.Add(e.Response.Turn().Times(2))
			whole, err := ask(t, srv, false)
			if err != nil {
				t.Fatalf("%s, exchange %d: %v", c.name, i+1, err)
			}
			streamed, err := ask(t, srv, true)
			if err != nil {
				t.Fatalf("%s, exchange %d, streamed: %v", c.name, i+1, err)
			}
			for _, field := range []string{"id", "content", "stop_reason", "usage.input_tokens", "usage.output_tokens"} {
				if a, b := gjson.Get(whole.RawJSON(), field).Raw, gjson.Get(streamed.RawJSON(), field).Raw; !equalJSON(a, b) {
					t.Errorf("%s, exchange %d: %s\nwhole    %.300s\nstreamed %.300s", c.name, i+1, field, a, b)
				}
			}
			n++
		}
	}
	t.Log(n, "responses")
}

func TestRealTrafficReplays(t *testing.T) {
	for _, c := range cassettes(t) {
		srv := tenontest.Start((&tenontest.Recording{Exchanges: c.exchanges}).Script()...)
		for i, e := range c.exchanges {
			if status, body := postRecorded(t, srv, e.Request); status != e.Response.Status || body != e.Response.Body {
				t.Errorf("%s, exchange %d: got %d %.200s", c.name, i+1, status, body)
			}
		}
		srv.Close()
	}
}

// usageOf returns the usage at the start of a response, streamed or not.
func usageOf(body string) gjson.Result {
	if _, data, ok := strings.Cut(body, "data: "); ok && !gjson.Valid(body) {
		return gjson.Get(data, "message.usage")
	}
	return gjson.Get(body, "usage")
}

// The files in which the simulated cache and the real one disagree, and why.
var cacheDisagreements = map[string]string{
	"pydantic-ai_inline-system-prompt-cache-prefix-is-reused": "1,592 real tokens are estimated as 966, under the model's minimum of 1,024",
	"pydantic-ai_compaction-usage-with-cache":                 "the real write is reported only in usage.iterations, by a compaction",
}

func TestCacheOnRealTraffic(t *testing.T) {
	outcome := func(usage gjson.Result) string {
		switch {
		case usage.Get("cache_read_input_tokens").Int() > 0:
			return "hit"
		case usage.Get("cache_creation_input_tokens").Int() > 0:
			return "write"
		}
		return "uncached"
	}
	counts := map[string]int{}
	for _, c := range cassettes(t) {
		srv := tenontest.Start(tenontest.Say("ok").Forever())
		disagreed := false
		for i, e := range c.exchanges {
			if e.Response.Status != http.StatusOK || !strings.Contains(string(e.Request.Body), `"cache_control"`) {
				continue
			}
			want := outcome(usageOf(e.Response.Body))
			if i == 0 && want == "hit" { // The cache was warm before the recording began.
				postRecorded(t, srv, e.Request)
				counts["warmed"]++
			}
			_, body := postRecorded(t, srv, e.Request)
			counts[want]++
			if got := outcome(usageOf(body)); got == want {
				counts[want+" in both"]++
			} else if disagreed = true; cacheDisagreements[c.name] == "" {
				t.Errorf("%s, exchange %d: %s, want %s", c.name, i+1, got, want)
			}
		}
		if !disagreed && cacheDisagreements[c.name] != "" {
			t.Errorf("%s is no longer an exception", c.name)
		}
		srv.Close()
	}
	t.Log(counts)
}
