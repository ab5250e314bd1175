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
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/retry"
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

// A client is the official one, with the betas that it was told to send.
type client struct {
	*anthropic.Client
	betas []string
}

// clientOf looks for credentials on first use, as an agent that only reads a
// store needs none.
func clientOf(given *anthropic.Client) func() client {
	return sync.OnceValue(func() client {
		c := given
		if c == nil {
			c = defaultClient()
		}
		return client{c, betasOf(c)}
	})
}

func defaultClient() *anthropic.Client {
	opts := []option.RequestOption{option.WithHTTPClient(sharedHTTP())}
	isSet := func(name string) bool { return os.Getenv("ANTHROPIC_"+name) != "" }
	if isSet("BASE_URL") && !slices.ContainsFunc([]string{"API_KEY", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID"}, isSet) {
		opts = append(opts, option.WithAPIKey("none")) // a local server needs no key, but the client does
	}
	return new(anthropic.NewClient(opts...))
}

// betasOf reads them from a request that is stopped before any middleware. Ours must
// join them on one line: signing in with a profile drops the header's other lines.
func betasOf(c *anthropic.Client) (betas []string) {
	stop := option.WithMiddleware(func(req *http.Request, _ option.MiddlewareNext) (*http.Response, error) {
		betas = slices.Clip(req.Header.Values("anthropic-beta"))
		return nil, errors.ErrUnsupported
	})
	stopped := anthropic.Client{Options: append([]option.RequestOption{stop}, c.Options...)}
	_ = stopped.Post(context.Background(), "v1/messages", nil, nil, option.WithMaxRetries(0))
	return betas
}

// post sends one request and reads its reply. The message is never nil.
func (a *Agent) post(ctx context.Context, body []byte, betas []string, l wire.Listener) (*wire.Message, *APIError) {
	c, opts := a.client(), a.params.options
	if len(betas) > 0 {
		opts = append(slices.Clip(opts), option.WithHeader("anthropic-beta", strings.Join(append(betas, c.betas...), ",")))
	}
	ctx, w := watch(ctx, a.limits.Silence)
	defer w.stop()
	var res *http.Response
	m, err := new(wire.Message), c.Post(ctx, "v1/messages", body, &res, opts...)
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
		if errors.Is(err, wire.ErrEmpty) {
			err = fmt.Errorf("%w (HTTP %d, Content-Type %.80q); check the base URL", err, res.StatusCode, res.Header.Get("Content-Type"))
		}
	}
	if errors.Is(context.Cause(ctx), errSilence) {
		err = errSilence
	}
	return m, newAPIError(err, res)
}

// capErrorBody bounds what the official client would read whole.
func capErrorBody(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err == nil && res.StatusCode >= 400 && res.Body != nil {
		res.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(res.Body, 1<<20), res.Body}
	}
	return res, err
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
		e.Temporary = broke(err, res)
		if res != nil {
			e.RequestID = res.Header.Get("request-id")
			e.obey(res)
		}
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
	e.Temporary = retry.Status(e.Status) && !strings.Contains(parsed.Get("error.details.error_code").Str, "spend_limit")
	e.obey(res)
	return e
}

// broke reports whether a request failed on the way, and not for a lasting cause.
func broke(err error, res *http.Response) bool {
	_, isNet := errors.AsType[net.Error](err) // as is every *url.Error
	_, isCert := errors.AsType[*tls.CertificateVerificationError](err)
	return (isNet || res != nil || errors.Is(err, errSilence)) && !isCert && !errors.Is(err, wire.ErrTooLarge)
}

// obey takes in what the headers of a response say about trying again.
func (e *APIError) obey(res *http.Response) {
	e.RetryAfter, e.Temporary = retry.After(res.Header), retry.Told(res, e.Temporary)
}
