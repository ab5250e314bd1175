package tenontest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/tenontest"
)

// thousand is a block of 1,000 estimated tokens.
func thousand(letter string) string { return text(strings.Repeat(letter, 4000)) }

func TestCache(t *testing.T) {
	first := with(request(user(thousand("u"))), "system", list(with(thousand("s"), "cache_control", ephemeral)), "cache_control", ephemeral)
	extend := func(n int, asked, told func(i int) string) string {
		return with(first, "messages.-1", assistant(repeat(n, asked)...), "messages.-1", user(repeat(n, told)...))
	}
	word := func(int) string { return text("four") }
	for _, c := range []struct {
		name, second string
		read         int64
	}{
		{"same", first, 2000},
		{"longer", extend(1, word, word), 2000},
		{"18 blocks longer", extend(9, word, word), 2000},
		{"20 blocks longer", extend(10, word, word), 1000},
		{"30 parallel calls", extend(30, func(i int) string { return use(fmt.Sprint(i)) }, func(i int) string { return result(fmt.Sprint(i)) }), 2000},
		{"other message", with(first, "messages.0", user(thousand("v"))), 1000},
		{"other effort", with(first, "output_config.effort", `"low"`), 1000},
		{"an image", with(first, "messages.-1", user(picture(1, 1))), 1000},
		{"other speed", with(first, "speed", `"fast"`), 0},
		{"other tools", with(first, "tools", list(tool("t"))), 0},
		{"other model", with(first, "model", `"claude-opus-5-5"`), 0},
		{"no markers", without(first, "cache_control", "system.0.cache_control"), 0},
	} {
		srv := tenontest.NewServer(t, tenontest.Say("ok").Forever())
		if usage := accept(t, srv, first).Get("usage"); usage.Get("cache_creation.ephemeral_5m_input_tokens").Int() != 2000 || usage.Get("input_tokens").Int() != 0 {
			t.Fatalf("first usage = %s", usage)
		}
		if usage := accept(t, srv, c.second).Get("usage"); usage.Get("cache_read_input_tokens").Int() != c.read {
			t.Errorf("%s: usage = %s, want %d read", c.name, usage, c.read)
		}
	}
}

func TestCacheMinimum(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Say("ok").Forever())
	for range 2 {
		if usage := accept(t, srv, with(request(user(thousand("u"))), "cache_control", ephemeral, "model", haiku)).Get("usage"); usage.Get("input_tokens").Int() != 1000 {
			t.Errorf("usage = %s", usage)
		}
	}
}

func TestCacheExpires(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Say("ok").Forever())
	body := with(request(user(thousand("u"))), "system", list(with(thousand("s"), "cache_control", forAnHour)), "cache_control", ephemeral)
	synctest.Test(t, func(t *testing.T) {
		for _, step := range []struct{ minutes, read int64 }{{0, 0}, {4, 2000}, {4, 2000}, {6, 1000}, {61, 0}} {
			time.Sleep(time.Duration(step.minutes) * time.Minute)
			req, res := httptest.NewRequest(http.MethodPost, "/v1/messages", strings.NewReader(body)), httptest.NewRecorder()
			req.Header = http.Header{"X-Api-Key": {"dummy"}, "Anthropic-Version": {"2026-10-21"}}
			srv.ServeHTTP(res, req)
			if usage := gjson.Get(res.Body.String(), "usage"); !usage.Exists() || usage.Get("cache_read_input_tokens").Int() != step.read {
				t.Errorf("after %d minutes: %s, want %d read", step.minutes, res.Body, step.read)
			}
		}
	})
}
