package review_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/tenontest"
)

// forProgrammers matches markup, and the names of Go's fields and types.
var forProgrammers = regexp.MustCompile(`<\w|[A-Z][a-z]+\.[A-Z]|tenon:|Go struct`)

// told runs a review of one room, and returns its retries and problems, a line each.
func told(t *testing.T, opts review.RunOptions) string {
	f := open(t, t.TempDir())
	id := f.create(review.Request{Name: "doors.md", Data: reviewtest.Schedule(1)})
	var lines []string
	opts.OnEvent = func(e review.Event) {
		if e.Kind == review.EventRetry {
			lines = append(lines, e.Text)
		}
	}
	if err := f.Run(t.Context(), id, opts); err != nil {
		lines = append(lines, err.Error())
	}
	text := strings.Join(append(lines, f.load(id).Parts[0].Problem), "\n")
	if found := forProgrammers.FindString(text); found != "" {
		t.Errorf("%q is in:\n%s", found, text)
	}
	return text
}

func TestEachRetryIsToldOnce(t *testing.T) {
	t.Parallel()
	model := tenontest.NewServer(t,
		tenontest.Fail(429, "slow down").Header("retry-after", "1"),
		tenontest.Say("I will").Error("overloaded_error"),
		doors)
	text := told(t, review.RunOptions{Client: model.Client().Options})
	wantText(t, text, "try 1 of 5 failed: the API is limiting requests (429: slow down); the next is in 1s, as the API asked\n",
		"try 2 of 5 failed: the API is overloaded (529: ")
	if n := strings.Count(text, "\n"); n != 2 {
		t.Errorf("%d retries, want 2:\n%s", n, text)
	}
}

func TestProblemsNameFlags(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		turn   tenontest.Turn
		limits review.Limits
		want   string
	}{
		"silence": {tenontest.Reply().Stall(), review.Limits{Silence: 100 * time.Millisecond}, "raise --max-silence"},
		"turns":   {tenontest.Func(reviewtest.Doors), review.Limits{Turns: 1}, "raise --max-turns"},
		"tokens":  {tenontest.Reply(tenontest.Text("I will"), lookup("405.2")).Stop("max_tokens"), review.Limits{}, "raise --max-tokens"},
		"context": {tenontest.Say("I will").Stop("model_context_window_exceeded"), review.Limits{}, "lower --part-bytes"},
		"history": {tenontest.Fail(400, "prompt is too long"), review.Limits{}, "a lower --part-bytes"},
		"model":   {tenontest.Fail(404, "no such model"), review.Limits{}, "check --model"},
		"key":     {tenontest.Fail(401, "bad key"), review.Limits{}, "check ANTHROPIC_API_KEY"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := tenontest.NewServer(t, c.turn.Forever())
			wantText(t, told(t, review.RunOptions{Client: model.Client().Options, Limits: c.limits}), c.want)
		})
	}
}

func TestAProxysPageIsPutInWords(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]string{
		502: "the last of 5 tries failed: the API answered with an error (502: a web page that says “Gateway & tunnel down”)",
		401: "the API refused the key (401: a web page that says",
		200: "ANTHROPIC_BASE_URL",
	} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.Header().Set("retry-after-ms", "1")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<!DOCTYPE html>\n<html><style>h1 {}</style><title>Gateway &amp; tunnel down</title><h1>Sorry</h1>")
		}))
		t.Cleanup(proxy.Close)
		client := tenontest.NewServer(t).Client(option.WithBaseURL(proxy.URL))
		wantText(t, told(t, review.RunOptions{Client: client.Options}), want)
	}
}

func TestALongRetryAfterIsCutAndSaysSo(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	id := f.create(review.Request{Name: "doors.md", Data: reviewtest.Schedule(1)})
	model := tenontest.NewServer(t, tenontest.Fail(429, "slow down").Header("retry-after", "600"))
	var text string
	err := f.Run(t.Context(), id, review.RunOptions{Client: model.Client().Options, OnEvent: func(e review.Event) {
		if e.Kind == review.EventRetry {
			text = e.Text
			f.Cancel(id)
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the run ended with %v", err)
	}
	wantText(t, text, "the next is in 1m, though the API asked for 10m")
}
