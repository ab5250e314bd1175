package tenontest_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"go.uber.org/goleak"

	"github.com/tenon/tenon/tenontest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errIncomplete = errors.New("the stream ended before message_stop")

// ask says hello through the official client, with no retries.
func ask(t *testing.T, srv *tenontest.Server, stream bool, opts ...option.RequestOption) (*anthropic.BetaMessage, error) {
	messages := srv.Client(append(opts, option.WithMaxRetries(0))...).Beta.Messages
	if !stream {
		return messages.New(t.Context(), question("Hello"))
	}
	events := messages.NewStreaming(t.Context(), question("Hello"))
	defer events.Close()
	whole, end := new(anthropic.BetaMessage), errIncomplete
	for events.Next() {
		if err := whole.Accumulate(events.Current()); err != nil {
			return nil, err
		}
		if events.Current().Type == "message_stop" {
			end = nil
		}
	}
	if err := events.Err(); err != nil {
		return whole, err
	}
	return whole, end
}

func bothWays(t *testing.T, test func(t *testing.T, stream bool)) {
	t.Run("whole", func(t *testing.T) { test(t, false) })
	t.Run("streamed", func(t *testing.T) { test(t, true) })
}

// post sends a body as it is, with a key, today's version and the given header pairs.
func post(t testing.TB, srv *tenontest.Server, body string, header ...string) (int, string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, srv.URL+"/v1/messages", strings.NewReader(body))
	req.Close = true
	header = append([]string{"x-api-key", "dummy", "anthropic-version", "2026-10-21"}, header...)
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if err != nil {
		t.Fatal(err)
	}
	return res.StatusCode, string(answer)
}

func equalJSON(a, b string) bool {
	x, y := jsontext.Value(a), jsontext.Value(b)
	exact := jsontext.CanonicalizeRawInts(false)
	return a == b || x.Canonicalize(exact) == nil && y.Canonicalize(exact) == nil && string(x) == string(y)
}

// The functions below write requests as JSON, so that they can be wrong.

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func message(role string, blocks ...string) string {
	return fmt.Sprintf(`{"role":%q,"content":%s}`, role, list(blocks...))
}

func user(blocks ...string) string      { return message("user", blocks...) }
func assistant(blocks ...string) string { return message("assistant", blocks...) }
func text(s string) string              { return fmt.Sprintf(`{"type":"text","text":%q}`, s) }
func use(id string) string              { return `{"type":"tool_use","id":"` + id + `","name":"t","input":{}}` }
func result(id string) string           { return `{"type":"tool_result","tool_use_id":"` + id + `"}` }
func tool(name string) string           { return `{"name":"` + name + `","input_schema":{"type":"object"}}` }

var hi = user(text("hi"))

func request(messages ...string) string {
	return `{"model":"claude-sonnet-5-5","max_tokens":2048,"messages":` + list(messages...) + `}`
}

// with sets paths of a JSON object to raw values, given in pairs.
func with(object string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		object, _ = sjson.SetRaw(object, pairs[i], pairs[i+1])
	}
	return object
}

func repeat(n int, item func(i int) string) (items []string) {
	for i := range n {
		items = append(items, item(i))
	}
	return items
}

// accept posts a request that must succeed, and returns the message.
func accept(t testing.TB, srv *tenontest.Server, body string, header ...string) gjson.Result {
	t.Helper()
	status, answer := post(t, srv, body, header...)
	if status != http.StatusOK {
		t.Fatalf("refused with %d: %s", status, answer)
	}
	return gjson.Parse(answer)
}

// verdict checks that a request is refused in words that contain want, or accepted if want is empty.
func verdict(t *testing.T, srv *tenontest.Server, body, want string, header ...string) {
	t.Helper()
	status, answer := post(t, srv, body, header...)
	if got := gjson.Get(answer, "error.message").Str; (status == http.StatusOK) != (want == "") || !strings.Contains(got, want) {
		t.Errorf("got %d %q, want %q", status, got, want)
	}
}

func lenient(t *testing.T, script ...tenontest.Turn) *tenontest.Server {
	srv := tenontest.NewServer(t, script...)
	srv.AllowRefusals()
	return srv
}

// refusal posts a request that must be refused with a code, and returns the error's details.
func refusal(t *testing.T, srv *tenontest.Server, body, code string, header ...string) gjson.Result {
	t.Helper()
	status, answer := post(t, srv, body, header...)
	details := gjson.Get(answer, "error.details")
	if status != http.StatusBadRequest || details.Get("error_code").Str != code {
		t.Errorf("got %d %s, want a 400 with the code %q", status, answer, code)
	}
	return details
}

// expect checks the JSON that a gjson path selects.
func expect(t *testing.T, in gjson.Result, path, want string) {
	t.Helper()
	if got := in.Get(path).Raw; !equalJSON(got, want) {
		t.Errorf("%s = %s, want %s", path, got, want)
	}
}
