package tenon_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// served returns an agent whose requests go to serve, for what tenontest would not say.
func served(t *testing.T, cfg tenon.Config, serve http.HandlerFunc, opts ...option.RequestOption) *tenon.Agent {
	t.Helper()
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		serve(w, r)
	}))
	t.Cleanup(srv.Close)
	cfg.Client = new(anthropic.NewClient(append(opts, option.WithoutEnvironmentDefaults(),
		option.WithBaseURL(srv.URL), option.WithAPIKey("dummy"), option.WithHTTPClient(srv.Client()))...))
	return newAgent(t, nil, cfg)
}

const (
	replyStart = "data: " + `{"type":"message_start","message":{"content":[{"type":"text","text":"Done."}],"stop_reason":"end_turn"}}` + "\n\n"
	replyStop  = "data: " + `{"type":"message_stop"}` + "\n\n"
)

func TestOddResponsesAreExplained(t *testing.T) {
	for name, c := range map[string]struct {
		status      int
		headers     []string
		body, says  string
		tries       int32
		askedToWait time.Duration
	}{
		"web page":       {200, []string{"Content-Type", "text/html"}, "<html>", `"text/html"); check the base URL`, 2, 0},
		"no body":        {200, []string{"Content-Type", "application/json"}, "", "holds no reply", 2, 0},
		"gateway's":      {200, nil, "event: error\ndata: upstream is down\n\n", "upstream is down", 2, 0},
		"untyped":        {200, nil, "event: error\ndata: {\"message\":\"out of memory\"}\n\n", "500: out of memory", 2, 0},
		"told to retry":  {400, []string{"X-Should-Retry", "true"}, "{}", "400", 2, 0},
		"cut, and told":  {503, []string{"Content-Length", "9", "X-Should-Retry", "false"}, "{", "unexpected EOF", 1, 0},
		"cut, with wait": {429, []string{"Content-Length", "9", "Retry-After", "7"}, "{", "unexpected EOF", 2, 7 * time.Second},
		"both waits":     {429, []string{"Retry-After-Ms", "1.5", "Retry-After", "7"}, "{}", "429", 2, 1500 * time.Microsecond},
	} {
		t.Run(name, func(t *testing.T) {
			var tries atomic.Int32
			cfg := tenon.Config{Limits: tenon.Limits{Attempts: 2, MaxWait: time.Microsecond}}
			_, err := served(t, cfg, func(w http.ResponseWriter, _ *http.Request) {
				tries.Add(1)
				for i := 0; i < len(c.headers); i += 2 {
					w.Header().Set(c.headers[i], c.headers[i+1])
				}
				w.WriteHeader(c.status)
				_, _ = fmt.Fprint(w, c.body)
			}).Run(t.Context(), "Go.")
			equal(t, as[*tenon.APIError](t, err).RetryAfter, c.askedToWait)
			contains(t, err.Error(), c.says)
			equal(t, tries.Load(), c.tries)
		})
	}
}

func TestAHugeErrorIsNotReadWhole(t *testing.T) {
	_, err := served(t, tenon.Config{}, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, strings.Repeat("No. ", 1<<20))
	}).Run(t.Context(), "Go.")
	equal(t, as[*tenon.APIError](t, err).Status, http.StatusForbidden)
	equal(t, len(as[*anthropic.Error](t, err).RawJSON()), 1<<20)
}

func TestBetasShareOneLineWithTheClients(t *testing.T) {
	var cfg tenon.Config
	cfg.Params.Betas = []anthropic.AnthropicBeta{"ours"}
	var sent atomic.Int32
	_, err := served(t, cfg, func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Values("anthropic-beta"), []string{"ours,theirs"})
		_, _ = fmt.Fprint(w, replyStart, replyStop)
	}, option.WithHeader("anthropic-beta", "theirs"), option.WithMiddleware(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		sent.Add(1)
		return next(r)
	})).Run(t.Context(), "Go.")
	must(t, err)
	equal(t, sent.Load(), 1)
}

// A trickle is an API that sends an event each minute, and never ends its response.
type trickle []string

func (events trickle) RoundTrip(req *http.Request) (*http.Response, error) {
	body, w := io.Pipe()
	go func() {
		defer func() { w.CloseWithError(req.Context().Err()) }()
		for _, event := range events {
			select {
			case <-time.After(time.Minute):
				_, _ = io.WriteString(w, event)
			case <-req.Context().Done():
				return
			}
		}
		<-req.Context().Done()
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func TestOnlyTheAPIsSilenceCounts(t *testing.T) {
	const ping = "event: ping\ndata: .\n\n"
	synctest.Test(t, func(t *testing.T) {
		stream := func(events ...string) (took time.Duration, err error) {
			cfg := tenon.Config{Limits: tenon.Limits{Silence: 90 * time.Second, Attempts: 1}}
			cfg.Client = new(anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL("http://127.0.0.1:1"),
				option.WithAPIKey("dummy"), option.WithHTTPClient(&http.Client{Transport: trickle(events)})))
			c, err := newAgent(t, nil, cfg).Start(t.Context(), nil)
			must(t, err)
			must(t, c.Add(t.Context(), "Go."))
			began := time.Now()
			for e, failed := range c.Stream(t.Context()) {
				if err = failed; e.Kind == tenon.EventText {
					time.Sleep(10 * time.Minute)
				}
			}
			return time.Since(began).Truncate(time.Second), err
		}
		took, err := stream(ping, ping, replyStart, replyStop)
		must(t, err)
		equal(t, took, 13*time.Minute)

		took, err = stream(ping, ping, replyStart)
		contains(t, as[*tenon.APIError](t, err).Message, "Limits.Silence")
		equal(t, took, 13*time.Minute+90*time.Second)
	})
}

// A run writes each request over the end of the last, and a step builds it afresh.
func TestRunsAndStepsSendTheSameBytes(t *testing.T) {
	tool, _ := counter("write")
	write := func(id string) tt.Turn {
		return tt.Reply(tt.RawBlock(`{"type":"tool_use","id":"` + id + `","name":"write","input":{}}`)).Stop("tool_use")
	}
	var sent [2][]string
	for i := range sent {
		r := start(t, with(tool, returns("other", "", nil)), write("a"), write("b").Stop("max_tokens"), write("c"), tt.Fail(529, "Busy."), write("d"), write("e"), tt.Say("Done."))
		must(t, r.Add(t.Context(), "Go."))
		must(t, r.RemoveTools(t.Context(), "other"))
		for advance := [...]func(context.Context) (*tenon.Result, error){r.Resume, r.Step}[i]; r.Result().State != tenon.StateDone; {
			_, err := advance(t.Context())
			must(t, err)
		}
		for _, req := range r.srv.Requests() {
			sent[i] = append(sent[i], string(req.Body))
		}
	}
	equal(t, len(sent[0]), 7)
	equal(t, sent[0], sent[1])
}
