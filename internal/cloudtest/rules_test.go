package cloudtest

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

// The tests in this file are of what the runner does differently on each cloud.

// A sampler notes the provider that each span has when it starts.
type sampler struct{ providers []string }

func (*sampler) Description() string { return "notes providers" }

func (s *sampler) ShouldSample(p sdktrace.SamplingParameters) sdktrace.SamplingResult {
	attributes := attribute.NewSet(p.Attributes...)
	if provider, ok := attributes.Value("gen_ai.provider.name"); ok {
		s.providers = append(s.providers, provider.AsString())
	}
	return sdktrace.SamplingResult{Decision: sdktrace.Drop}
}

// flat returns a PNG of about side × side bytes.
func flat(side int) tenon.Block {
	var buf bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&buf, image.NewGray(image.Rect(0, 0, side, side)))
	return tenon.Image(buf.Bytes())
}

func TestTheRunnerKnowsItsCloud(t *testing.T) {
	large, medium := flat(2150), flat(1900) // 6.2 and 4.8 MB in base64
	for cloud, want := range map[string]struct {
		provider string
		mediums  int // that fit in a request
	}{
		"bedrock": {"aws.bedrock", 3}, "mantle": {"aws.bedrock", 3}, "vertex": {"gcp.vertex_ai", 5},
		"aws": {"anthropic", 6}, "googlecloud": {"anthropic", 6}, "foundry": {"anthropic", 6},
	} {
		for _, from := range []string{"Go", "a command"} {
			t.Run(cloud+" from "+from, func(t *testing.T) {
				front := Start(t, cloud, tenontest.NewServer(t, tenontest.Say("Hello.")))
				front.Setenv()
				client, model := fromGo(t, cloud, front)
				if from != "Go" {
					built, err := connect(t, cloud)
					must(t, err)
					client, model = *built, Model
				}
				spans := new(sampler)
				agent, err := tenon.New(tenon.Config{Client: &client, Model: model, TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSampler(spans))})
				must(t, err)
				res, err := agent.Run(t.Context(), "Hello.")
				must(t, err)
				check(t, "providers", strings.Join(spans.providers[:2], " "), want.provider+" "+want.provider)

				c := res.Conversation
				check(t, "a large image", strings.Contains(fmt.Sprint(c.Add(t.Context(), "Look.", large)), "scale it down"), true)
				fitted := 0
				for fitted < 9 && c.Add(t.Context(), "Look.", medium) == nil {
					fitted++
				}
				check(t, "images that fit", fitted, want.mediums)
			})
		}
	}
}

// onBedrock has the strict server apply InvokeModel's rules itself.
func onBedrock(t *testing.T, model string, script ...tenontest.Turn) (tenon.Config, *tenontest.Server) {
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "")
	api := tenontest.NewServer(t, script...)
	cfg := aws.Config{Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), bedrock.WithConfig(cfg), option.WithBaseURL(api.URL))
	look := tenon.Func("look", "Looks.", func(context.Context, struct{}) (string, error) { return "ok", nil })
	return tenon.Config{Client: &client, Model: model, Tools: []*tenon.Tool{look}}, api
}

func run(t *testing.T, cfg tenon.Config) (*tenon.Result, error) {
	agent, err := tenon.New(cfg)
	if err != nil {
		return nil, err
	}
	return agent.Run(t.Context(), "Go.")
}

func TestOlderModelsOnBedrockAreCachedByABlock(t *testing.T) {
	for model, path := range map[string]string{
		"global.anthropic.claude-opus-4-6-v1": "messages.2.content.0.cache_control",
		"global.anthropic.claude-sonnet-5-5":  "cache_control",
	} {
		cfg, api := onBedrock(t, model, tenontest.Reply(tenontest.Call("look", nil)), tenontest.Say("Done."))
		_, err := run(t, cfg)
		must(t, err)
		body := api.Requests()[1].Body
		check(t, model+": the marker", gjson.GetBytes(body, path).Exists(), true)
		check(t, model+": markers", bytes.Count(body, []byte("cache_control")), 2)
	}
}

func TestBedrocksRefusalsNameTheFix(t *testing.T) {
	cfg, api := onBedrock(t, "")
	api.AllowRefusals()
	_, err := run(t, cfg)
	check(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "such as global.anthropic."+tenon.DefaultModel), true)

	cfg, _ = onBedrock(t, "global.anthropic.claude-sonnet-5-5", tenontest.Fail(401, "Expired."))
	_, err = run(t, cfg)
	check(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "ANTHROPIC_API_KEY"), false)

	cfg.Params.Fallbacks.OfBetaFallbackArray = []anthropic.BetaFallbackParam{{Model: "claude-opus-4-8"}}
	_, err = tenon.New(cfg)
	check(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "has no fallbacks"), true)
}

func TestARegionOnBedrockCostsMore(t *testing.T) {
	for profile, want := range map[string]float64{"global": 2, "eu": 2.2} {
		cfg, _ := onBedrock(t, profile+".anthropic.claude-sonnet-5-5", tenontest.Say("Done.").Usage(1_000_000, 0))
		res, err := run(t, cfg)
		must(t, err)
		check(t, fmt.Sprint(profile, " costs ", res.Usage.Dollars), math.Abs(res.Usage.Dollars-want) < 1e-9, true)
	}
}

func TestAProcessWithNoClientKeepsToTheCloudsLimits(t *testing.T) {
	cfg, _ := onBedrock(t, "global.anthropic.claude-sonnet-5-5", tenontest.Say("Done."))
	runs, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	must(t, err)
	defer runs.Close()
	cfg.Store = runs
	res, err := run(t, cfg)
	must(t, err)
	recorder, err := tenon.New(tenon.Config{Store: runs})
	must(t, err)
	c, err := recorder.Load(t.Context(), res.Conversation.ID())
	must(t, err)
	check(t, "refused", strings.Contains(fmt.Sprint(c.Add(t.Context(), "Look.", flat(2150))), "scale it down"), true)

	cfg.Tools[0] = cfg.Tools[0].With(tenon.Programmatic())
	_, err = tenon.New(cfg)
	check(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "cannot call tools from code"), true)
}
