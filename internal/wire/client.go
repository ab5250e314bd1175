package wire

import (
	"context"
	"errors"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/tenon/tenon/internal/models"
)

// Official is the official client, without its type. A package that names that type takes
// seconds longer to compile, so the root package, which has to, provides these.
type Official struct {
	// Options returns those of the client that was given. If there is none, it makes
	// one that has the given options as well, and returns its.
	Options func(ifNone func() []option.RequestOption) []option.RequestOption

	// Post returns that of a client with the given options. A client takes kilobytes, so
	// one is not made for each request.
	Post func([]option.RequestOption) Post
}

// Post is the official client's method of that name.
type Post func(ctx context.Context, path string, body, res any, more ...option.RequestOption) error

// A client is the official one, with what can be learned of it before any request.
type client struct {
	official Official
	post     Post
	betas    []string // that it was told to send
	endpoint models.Endpoint

	// editsBody means that an option, such as WithJSONSet, takes a request only as one slice.
	editsBody bool
}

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

func defaultOptions() []option.RequestOption {
	opts := []option.RequestOption{option.WithHTTPClient(sharedHTTP())}
	isSet := func(name string) bool { return os.Getenv("ANTHROPIC_"+name) != "" }
	if isSet("BASE_URL") && !slices.ContainsFunc([]string{"API_KEY", "AUTH_TOKEN", "PROFILE", "FEDERATION_RULE_ID"}, isSet) {
		opts = append(opts, option.WithAPIKey("none")) // a local server needs no key, but the client does
	}
	return opts
}

func newClient(official Official) *client {
	options := official.Options(defaultOptions)
	describe := func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		describeBody(req)
		return next(req)
	}
	c := &client{official: official, post: official.Post(withFirst(describe, options))}
	if !c.probe(options, &textReader{text: text{end: []byte("{}")}}) {
		c.editsBody = true
		c.probe(options, []byte("{}"))
	}
	return c
}

// withFirst returns options that run first before any middleware of the others.
func withFirst(first option.Middleware, options []option.RequestOption) []option.RequestOption {
	return append([]option.RequestOption{option.WithMiddleware(first)}, options...)
}

// probe learns what options do from a request that is stopped before any middleware,
// and so before any credentials are fetched. It reports whether the options took the body.
func (c *client) probe(options []option.RequestOption, body any) bool {
	var url string
	stop := func(req *http.Request, _ option.MiddlewareNext) (*http.Response, error) {
		c.betas = slices.Clip(req.Header.Values("anthropic-beta"))
		url = req.URL.String()
		return nil, errors.ErrUnsupported
	}
	spy := new(tracerSpy)
	post := c.official.Post(withFirst(stop, options))
	_ = post(context.Background(), messagesPath, body, nil,
		option.WithMaxRetries(0), option.WithOpenTelemetryTraces(true), option.WithTracerProvider(spy))
	c.endpoint = endpointOf(spy.name, url)
	return url != ""
}

// A tracerSpy notes the name of the tracer that the official client asks for. The
// name ends with that of its cloud, whatever address it was given.
type tracerSpy struct {
	noop.TracerProvider
	name string
}

func (s *tracerSpy) Tracer(name string, _ ...trace.TracerOption) trace.Tracer {
	s.name = name
	return noop.Tracer{}
}

var (
	hostedURL      = regexp.MustCompile(`//(aws-external-anthropic\.|claude\.googleapis\.com|[^/]*\.services\.ai\.azure\.com)`)
	vertexURL      = regexp.MustCompile(`aiplatform\.|/publishers/anthropic/`)
	vertexInRegion = regexp.MustCompile(`-aiplatform\.|\.rep\.googleapis\.|/locations/[a-z]+(-[a-z]+\d+)/|/locations/(us|eu)/`)
)

// endpointOf also looks at the URL, since a plain client can be pointed at a cloud.
func endpointOf(tracer, url string) models.Endpoint {
	cloud := tracer[strings.LastIndex(tracer, ".")+1:]
	switch {
	case strings.Contains(url, "//bedrock-mantle."), cloud == "bedrock" && strings.Contains(url, "/anthropic/v1/"):
		return models.Endpoint{Cloud: models.BedrockMantle}
	case cloud == "bedrock":
		return models.Endpoint{Cloud: models.Bedrock}
	case cloud == "vertex", vertexURL.MatchString(url):
		return models.Endpoint{Cloud: models.Vertex, Regional: vertexInRegion.MatchString(url)}
	case slices.Contains([]string{"aws", "googlecloud", "foundry"}, cloud), hostedURL.MatchString(url):
		return models.Endpoint{Cloud: models.Hosted}
	}
	return models.Endpoint{}
}
