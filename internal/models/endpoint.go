package models

import "github.com/tenon/tenon/internal/media"

// A Cloud is whose service a client talks to.
type Cloud string

// The clouds, as far as their rules differ. Journals store these values.
const (
	Direct        Cloud = ""        // Anthropic's own API, or a server that speaks it
	Bedrock       Cloud = "bedrock" // through InvokeModel
	BedrockMantle Cloud = "mantle"  // through Bedrock's own Messages API
	Vertex        Cloud = "vertex"
	Hosted        Cloud = "hosted" // Anthropic's service on AWS, on Google Cloud or in Foundry
)

// An Endpoint is where requests go.
type Endpoint struct {
	Cloud    Cloud
	Regional bool // its address holds requests to one region
}

// Provider returns the name that OpenTelemetry has for the cloud.
func (e Endpoint) Provider() string {
	switch e.Cloud {
	case Bedrock, BedrockMantle:
		return "aws.bedrock"
	case Vertex:
		return "gcp.vertex_ai"
	}
	return "anthropic"
}

// HasRunningResults reports whether the cloud has the wait tool.
func (e Endpoint) HasRunningResults() bool { return e.Cloud != Bedrock && e.Cloud != BedrockMantle }

// RunsCode reports whether the cloud has the API's code execution.
func (e Endpoint) RunsCode() bool { return e.Cloud == Direct || e.Cloud == Hosted }

// MediaLimits returns the limits on a request for a model. Where a cloud documents
// none, or has changed one lately, the lower holds: an image that is refused here costs
// one result, and one that is refused there costs the conversation.
func (e Endpoint) MediaLimits(model string) media.Limits {
	files := Find(model).MaxFiles
	l := media.Limits{ImageBytes: 5 << 20, Images: files, Pages: files}
	switch e.Cloud {
	case Direct:
		l.ImageBytes = 10 << 20
		l.RequestBytes = 128 << 20
	case Bedrock, BedrockMantle:
		l.RequestBytes = 20 << 20
		l.InlineOnly, l.DocumentsAreImages = true, true
	case Vertex:
		l.RequestBytes = 30 << 20
		l.InlineOnly, l.DocumentsAreImages = true, true
	default:
		l.RequestBytes = 32 << 20
	}
	return l
}
