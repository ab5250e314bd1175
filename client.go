package tenon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/wire"
)

// sharedHTTP keeps more than the default two idle connections a host, which would
// make concurrent runs reconnect on every turn.
var sharedHTTP = sync.OnceValue(func() *http.Client {
	t, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultClient
	}
	t = t.Clone()
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 1024, 1024
	return &http.Client{Transport: t}
})

// clientOf looks for credentials on first use, as an agent that only reads a
// store needs none.
func clientOf(client *anthropic.Client) func() *anthropic.Client {
	return sync.OnceValue(func() *anthropic.Client {
		if client != nil {
			return client
		}
		opts := []option.RequestOption{option.WithHTTPClient(sharedHTTP())}
		isSet := func(name string) bool { return os.Getenv("ANTHROPIC_"+name) != "" }
		if isSet("BASE_URL") && !slices.ContainsFunc([]string{"API_KEY", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID"}, isSet) {
			opts = append(opts, option.WithAPIKey("none")) // a local server needs no key, but the client does
		}
		return new(anthropic.NewClient(opts...))
	})
}

var errSilence = errors.New("the API went silent for longer than Limits.Silence")

// post sends one request and reads its reply. The message is never nil.
func (a *Agent) post(ctx context.Context, body []byte, betas []string, l wire.Listener) (*wire.Message, *APIError) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w := &watchdog{limit: a.limits.Silence, timer: time.AfterFunc(a.limits.Silence, func() { cancel(errSilence) })}
	defer w.timer.Stop()

	opts := a.params.options
	if len(betas) > 0 {
		opts = append(slices.Clip(opts), option.WithHeaderAdd("anthropic-beta", strings.Join(betas, ",")))
	}
	var res *http.Response
	m, err := new(wire.Message), a.client().Post(ctx, "v1/messages", body, &res, opts...)
	if err == nil {
		defer res.Body.Close()
		read := wire.Read
		if strings.HasPrefix(res.Header.Get("Content-Type"), "application/json") {
			read = wire.Decode
		}
		w.body = res.Body
		if m, err = read(w, l); err == nil {
			w.drain()
			return m, nil
		}
	}
	if errors.Is(context.Cause(ctx), errSilence) {
		err = errSilence
	}
	return m, newAPIError(err, res)
}

// A watchdog gives a request up when its body stays silent. It runs only during a
// read, so that a slow listener is not taken for a slow API.
type watchdog struct {
	body  io.Reader
	limit time.Duration
	timer *time.Timer
}

func (w *watchdog) Read(p []byte) (int, error) {
	w.timer.Reset(w.limit)
	defer w.timer.Stop()
	return w.body.Read(p)
}

// drain reads to the end of the body, if it comes soon, so that the connection is reused.
func (w *watchdog) drain() {
	w.timer.Reset(grace)
	_, _ = io.CopyN(io.Discard, w.body, 64<<10)
}

// statuses maps the types of errors inside a stream, Anthropic's and Bedrock's.
var statuses = map[string]int{
	"invalid_request_error": 400, "validationexception": 400,
	"authentication_error": 401,
	"billing_error":        402,
	"permission_error":     403, "accessdeniedexception": 403,
	"not_found_error": 404, "resourcenotfoundexception": 404,
	"request_too_large": 413,
	"rate_limit_error":  429, "throttlingexception": 429,
	"serviceunavailableexception": 503,
	"timeout_error":               504, "modeltimeoutexception": 504,
	"overloaded_error": 529,
}

func newAPIError(err error, res *http.Response) *APIError {
	e := &APIError{Message: err.Error(), Err: err}
	var body string
	if refused, ok := errors.AsType[*anthropic.Error](err); ok {
		e.Status, body, res = refused.StatusCode, refused.RawJSON(), refused.Response
	} else if event, ok := errors.AsType[*wire.EventError](err); ok {
		body = string(event.JSON)
	} else {
		_, isURL := errors.AsType[*url.Error](err)
		_, isNet := errors.AsType[net.Error](err)
		_, isCert := errors.AsType[*tls.CertificateVerificationError](err)
		broke := res != nil && !errors.Is(err, wire.ErrTooLarge)
		e.Temporary = (isURL || isNet || broke || errors.Is(err, errSilence)) && !isCert
		return e
	}

	parsed := gjson.Parse(body)
	if parsed.IsArray() { // Vertex
		parsed = parsed.Get("0")
	}
	e.Type = parsed.Get("error.type").Str
	e.Status = cmp.Or(e.Status, statuses[strings.ToLower(e.Type)], http.StatusInternalServerError)
	e.Message = cmp.Or(parsed.Get("error.message").Str, parsed.Get("message").Str, fmt.Sprintf("%.500s", strings.TrimSpace(body)), http.StatusText(e.Status))
	e.RequestID = cmp.Or(res.Header.Get("request-id"), parsed.Get("request_id").Str)
	e.RetryAfter = retryAfter(res.Header)
	e.Temporary = e.Status >= 500 || slices.Contains([]int{408, 409, 429}, e.Status) &&
		!strings.Contains(parsed.Get("error.details.error_code").Str, "spend_limit")
	if told, err := strconv.ParseBool(res.Header.Get("x-should-retry")); err == nil && res.StatusCode >= 400 {
		e.Temporary = told
	}
	return e
}

func retryAfter(h http.Header) time.Duration {
	const day = 24 * 60 * 60 // keeps the conversion from overflowing
	if ms, err := strconv.ParseFloat(h.Get("retry-after-ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms/1000, day) * float64(time.Second))
	}
	if s, err := strconv.ParseFloat(h.Get("retry-after"), 64); err == nil && s > 0 {
		return time.Duration(min(s, day) * float64(time.Second))
	}
	if at, err := http.ParseTime(h.Get("retry-after")); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
