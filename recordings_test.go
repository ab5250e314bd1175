package tenon_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	tt "github.com/tenon/tenon/tenontest"
)

// eachRecording runs f on each file of traffic with the real Messages API.
func eachRecording(t *testing.T, f func(*testing.T, []tt.Exchange)) {
	if testing.Short() {
		t.Skip("reads a large corpus")
	}
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "recordings"), "*.json"))
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		var exchanges []tt.Exchange
		for _, raw := range gjson.GetBytes(data, "exchanges").Array() {
			if path, _, _ := strings.Cut(raw.Get("request.path").Str, "?"); path == "/v1/messages" {
				var e tt.Exchange
				must(t, json.Unmarshal([]byte(raw.Raw), &e))
				exchanges = append(exchanges, e)
			}
		}
		t.Run(filepath.Base(path), func(t *testing.T) { f(t, exchanges) })
	}
}

// A player answers with a recorded response, whatever it is asked.
type player struct {
	response tt.RecordedResponse
	slowly   bool
	sent     []byte
}

func (p *player) RoundTrip(req *http.Request) (*http.Response, error) {
	p.sent, _ = io.ReadAll(req.Body)
	body := io.Reader(strings.NewReader(p.response.Body))
	if p.slowly {
		body = iotest.OneByteReader(body)
	}
	header := http.Header{"Content-Type": {p.response.ContentType}}
	return &http.Response{StatusCode: p.response.Status, Header: header, Body: io.NopCloser(body), Request: req}, nil
}

// start begins a conversation with the tools of a recorded request.
func (p *player) start(t *testing.T, request []byte) *tenon.Conversation {
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL("http://127.0.0.1:1"),
		option.WithAPIKey("dummy"), option.WithHTTPClient(&http.Client{Transport: p}))
	cfg := tenon.Config{Client: &client, Limits: tenon.Limits{Attempts: 1}}
	for _, raw := range gjson.GetBytes(request, "tools").Array() {
		var def tenon.Definition
		must(t, json.Unmarshal([]byte(raw.Raw), &def))
		tool := tenon.Raw(def, func(context.Context, json.RawMessage) (string, error) { return "ok", nil }, tenon.Imported())
		if def.InputSchema != nil && tool.Info().Err == nil {
			cfg.Tools = append(cfg.Tools, tool)
		}
	}
	agent, err := tenon.New(cfg)
	must(t, err)
	c, err := agent.Start(t.Context(), nil)
	must(t, err)
	must(t, c.Add(t.Context(), "Go."))
	return c
}

// message returns a response in one piece. The server folds streams with code of its own.
func message(r tt.RecordedResponse) gjson.Result {
	srv := tt.Start(r.Turn())
	defer srv.Close()
	req := httptest.NewRequest("POST", "/v1/messages", strings.NewReader(`{"model":"claude-sonnet-5-5","max_tokens":9,"messages":[{"role":"user","content":"Go."}]}`))
	req.Header = http.Header{"X-Api-Key": {"dummy"}, "Anthropic-Version": {"2026-10-21"}}
	w := httptest.NewRecorder()
	srv.ServeHTTP(w, req)
	return gjson.Parse(w.Body.String())
}

// sendable returns a message's blocks without the blank text that the API would refuse.
func sendable(message gjson.Result) string {
	var blocks []string
	for _, b := range message.Get("content").Array() {
		if b.Get("type").Str != "text" || strings.TrimSpace(b.Get("text").Str) != "" {
			blocks = append(blocks, b.Raw)
		}
	}
	return "[" + strings.Join(blocks, ",") + "]"
}

func TestRecordedResponsesDecode(t *testing.T) {
	var replies, failures int
	eachRecording(t, func(t *testing.T, exchanges []tt.Exchange) {
		for _, e := range exchanges {
			want := message(e.Response)
			for _, slowly := range []bool{false, true} {
				c := (&player{response: e.Response, slowly: slowly}).start(t, nil)
				_, err := c.Step(t.Context())
				if want.Get("type").Str != "message" {
					failed := as[*tenon.APIError](t, err)
					equal(t, failed.Type, want.Get("error.type").Str)
					equal(t, failed.Message, cmp.Or(want.Get("error.message").Str, strings.TrimSpace(e.Response.Body)))
					equal(t, failed.Temporary, failed.Status == 429 || failed.Status >= 500)
					if e.Response.Status != http.StatusOK {
						equal(t, failed.Status, e.Response.Status)
					}
					continue
				}
				if _, unusable := errors.AsType[*tenon.ReplyError](err); err != nil && (!unusable || want.Get("stop_reason").Str != "max_tokens") {
					t.Fatal(err)
				}
				reply := c.History()[2]
				equal(t, reply.StopReason, want.Get("stop_reason").Str)
				got, err := json.Marshal(append([]tenon.Block{}, reply.Content...))
				must(t, err)
				if !reply.Unsent { // the fold has no stand-in for input that was cut
					equalJSON(t, string(got), sendable(want))
				}
				if !want.Get("usage.iterations").IsArray() {
					equal(t, reply.Usage.OutputTokens, want.Get("usage.output_tokens").Int())
				}
			}
			if want.Get("type").Str == "message" {
				replies++
			} else {
				failures++
			}
		}
	})
	t.Logf("%d replies and %d errors", replies, failures)
}

func TestRecordedToolLoopsReplay(t *testing.T) {
	var loops, replies int
	eachRecording(t, func(t *testing.T, exchanges []tt.Exchange) {
		if !slices.ContainsFunc(exchanges, func(e tt.Exchange) bool { return strings.Contains(string(e.Request.Body), `"tool_result"`) }) {
			return
		}
		loops++
		p := new(player)
		var c *tenon.Conversation
		var sent []string
		length := int64(0)
		for _, e := range exchanges {
			want := message(e.Response)
			if want.Get("type").Str != "message" || want.Get("stop_reason").Str == "max_tokens" {
				continue
			}
			n := gjson.GetBytes(e.Request.Body, "messages.#").Int()
			if c == nil || n <= length { // a file may hold several conversations
				c, sent = p.start(t, e.Request.Body), nil
			}
			length, p.response = n, e.Response
			_, err := c.Step(t.Context())
			must(t, err)
			if blocks := sendable(want); blocks != "[]" {
				sent = append(sent, blocks)
			}
			replies++

			// The next request fails, which shows it and changes nothing.
			p.response = tt.RecordedResponse{Status: 529}
			res, _ := c.Resume(t.Context())
			if res.State == tenon.StateDone {
				_, _ = c.Send(t.Context(), "And?")
			}
			equalJSON(t, gjson.GetBytes(p.sent, `messages.#(role=="assistant")#.content`).Raw, "["+strings.Join(sent, ",")+"]")
		}
	})
	t.Logf("%d replies in %d files", replies, loops)
}
