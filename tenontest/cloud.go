package tenontest

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A platform is the API itself or a cloud that serves it, with the limits that differ.
type platform struct {
	name     string
	maxBody  int
	maxImage int  // bytes, as base64
	partner  bool // a cloud runs it: it fetches no media, and documents count as images do
	bedrock  bool
	invoke   bool // Bedrock's InvokeModel, which has its own form of streams and errors
}

var (
	direct = platform{name: "the Claude API", maxBody: 128 << 20, maxImage: 10 << 20}
	vertex = platform{name: "Vertex AI", maxBody: 30 << 20, maxImage: 10 << 20, partner: true}
	mantle = platform{name: "Amazon Bedrock", maxBody: 20 << 20, maxImage: 5 << 20, partner: true, bedrock: true}

	invokePath = regexp.MustCompile(`^/model/(.+)/invoke(-with-response-stream)?$`)
	vertexPath = regexp.MustCompile(`^/v1/projects/[^/]+/locations/[^/]+/publishers/anthropic/models/([^/]+):(?:r|streamR)awPredict$`)
)

// A route is what a request's path says about it.
type route struct {
	platform platform
	known    bool
	modelID  string // if the path names the model
	streamed bool   // if the path asks for a stream
}

func routeOf(path string) route {
	if match := invokePath.FindStringSubmatch(path); match != nil {
		r := route{platform: mantle, known: true, modelID: match[1], streamed: match[2] != ""}
		r.platform.invoke = true
		return r
	}
	if match := vertexPath.FindStringSubmatch(path); match != nil {
		return route{platform: vertex, known: true, modelID: match[1]}
	}
	if path == "/anthropic/v1/messages" {
		return route{platform: mantle, known: true}
	}
	return route{platform: direct, known: path == "/v1/messages"}
}

// checkPlatform refuses what a cloud lacks.
func (p *prompt) checkPlatform() *apiError {
	on := p.platform
	runsCode := slices.ContainsFunc(p.tools, func(t *tool) bool { return strings.HasPrefix(t.typ, "code_execution_") })
	switch {
	case on.invoke && p.model.needsProfile && strings.HasPrefix(p.Model, "anthropic."):
		return invalid("Invocation of model ID %s with on-demand throughput isn't supported. Put the prefix of an inference profile, such as global., before it.", p.Model)
	case on.invoke && strings.HasPrefix(p.Model, "claude-"):
		return invalid("The provided model identifier is invalid.")
	case on.invoke && p.model.oldOnBedrock && given(p.field("cache_control")):
		return invalid("cache_control: Extra inputs are not permitted")
	case on.bedrock && given(p.field("fallbacks")):
		return invalid("fallbacks: not supported on %s", on.name)
	case on.bedrock && p.asksForSummary():
		return invalid("compaction: not supported on %s", on.name)
	case on.partner && runsCode:
		return invalid("tools: code execution is not supported on %s", on.name)
	}
	return nil
}

// awsErrors gives the names that InvokeModel has for statuses. Any other is internalServerException.
var awsErrors = map[int]string{
	400: "validationException",
	401: "accessDeniedException",
	403: "accessDeniedException",
	404: "resourceNotFoundException",
	413: "validationException",
	429: "throttlingException",
	503: "serviceUnavailableException",
	529: "serviceUnavailableException",
}

func awsError(status int, body string) (name, payload string) {
	name = awsErrors[status]
	if name == "" {
		name = "internalServerException"
	}
	if message := gjson.Get(body, "error.message"); message.Exists() {
		body = message.Str
	}
	return name, `{"message":` + quote(body) + `}`
}

// An invokeWriter turns the API's streams and errors into those of InvokeModel.
// Each write must hold whole events, or a whole error.
type invokeWriter struct {
	http.ResponseWriter
	status int // held back until the first write, which may change the headers
	stream bool
	begun  bool
}

func (w *invokeWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *invokeWriter) WriteHeader(status int) { w.status = status }

func (w *invokeWriter) Write(data []byte) (int, error) {
	out := data
	if w.status >= http.StatusBadRequest {
		name, payload := awsError(w.status, string(data))
		w.Header().Set("Content-Type", jsonType)
		w.Header().Set("X-Amzn-Errortype", strings.ToUpper(name[:1])+name[1:])
		out = []byte(payload)
	}
	if !w.begun {
		w.begun = true
		w.stream = strings.HasPrefix(w.Header().Get("Content-Type"), "text/event-stream")
		if w.stream {
			w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
		}
		w.ResponseWriter.WriteHeader(max(w.status, http.StatusOK))
	}
	if w.stream {
		out = awsEvents(string(data))
	}
	_, err := w.ResponseWriter.Write(out)
	return len(data), err
}

// awsEvents puts server-sent events into AWS's binary frames.
func awsEvents(events string) (frames []byte) {
	for line := range strings.Lines(events) {
		data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: ")
		if !ok {
			continue
		}
		if gjson.Get(data, "type").Str == "error" {
			name, payload := awsError(statusOf(gjson.Get(data, "error.type").Str), data)
			frames = append(frames, awsFrame("exception", name, payload)...)
			continue
		}
		payload := fmt.Sprintf(`{"bytes":%q}`, base64.StdEncoding.EncodeToString([]byte(data)))
		frames = append(frames, awsFrame("event", "chunk", payload)...)
	}
	return frames
}

// awsFrame encodes one frame. AWS's own encoder would link its SDK into every test that uses this package.
func awsFrame(kind, name, payload string) []byte {
	const stringValue, overhead = 7, 16 // The overhead is two lengths and two checksums.
	var headers []byte
	for _, h := range []pair{{":message-type", kind}, {":" + kind + "-type", name}} {
		headers = append(headers, byte(len(h.name)))
		headers = append(headers, h.name...)
		headers = append(headers, stringValue)
		headers = binary.BigEndian.AppendUint16(headers, uint16(len(h.value)))
		headers = append(headers, h.value...)
	}
	frame := binary.BigEndian.AppendUint32(nil, uint32(overhead+len(headers)+len(payload)))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
	frame = append(frame, headers...)
	frame = append(frame, payload...)
	return binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
}
