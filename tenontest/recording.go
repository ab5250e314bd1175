package tenontest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// RecordingVersion is the version of a [Recording], whose requests are whole, and of the
// file that [Recording.WriteFile] writes.
const RecordingVersion = 1

// A Recording is a series of exchanges with the Messages API. It holds no
// header but the betas and the content type, and so no key. It does hold every
// prompt and tool result.
type Recording struct {
	Version   int        `json:"version"`
	Exchanges []Exchange `json:"exchanges"`
}

// An Exchange is one request and its response.
type Exchange struct {
	Request  RecordedRequest  `json:"request"`
	Response RecordedResponse `json:"response"`
}

// A RecordedRequest is what a replay expects to be sent.
type RecordedRequest struct {
	Betas []string        `json:"betas,omitempty"`
	Body  json.RawMessage `json:"body"`

	// PromptOnly limits the comparison to the model, tools, system prompt and
	// messages, which is all that a request rebuilt from a stored run has.
	PromptOnly bool `json:"prompt_only,omitzero"`
}

// A RecordedResponse is a message in JSON, a stream of events or an error.
type RecordedResponse struct {
	Status      int    `json:"status"`
	ContentType string `json:"content_type"`
	Body        string `json:"body"`
}

// ReadRecording reads a file from [Recording.WriteFile] or [CompactRecording].
func ReadRecording(path string) (*Recording, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("tenontest: %w", err)
	}
	// An editor may have added a byte order mark, or changed the encoding.
	data, _, err = transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return nil, fmt.Errorf("tenontest: %s: %w; save it as UTF-8", path, err)
	}
	var r recordingFile
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > compactVersion:
		return nil, fmt.Errorf("tenontest: %s is a recording of version %d; upgrade Tenon, which reads up to %d", path, r.Version, compactVersion)
	case err != nil:
		return nil, fmt.Errorf("tenontest: %s is not a recording: %w", path, err)
	case r.Version < 1:
		return nil, fmt.Errorf("tenontest: %s is not a recording: it has no version", path)
	}
	for i, e := range r.Exchanges {
		if len(e.Request.Body) == 0 || e.Response.Status < 200 || e.Response.Status > 599 {
			return nil, fmt.Errorf("tenontest: %s: exchange %d needs a request body and a response status", path, i+1)
		}
	}
	exchanges, err := r.expand()
	if err != nil {
		return nil, fmt.Errorf("tenontest: %s: %w", path, err)
	}
	return &Recording{RecordingVersion, exchanges}, nil
}

// WriteFile writes the recording as indented JSON, with every request whole. For a long
// conversation, see [CompactRecording].
func (r *Recording) WriteFile(path string) error {
	data, err := marshalFile(Recording{RecordingVersion, r.Exchanges})
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func marshalFile(file any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(file); err != nil {
		return nil, fmt.Errorf("tenontest: %w", err)
	}
	return buf.Bytes(), nil
}

// A Recorder records the Messages API traffic of an official client.
// The zero Recorder is ready to use, and is safe for concurrent use.
type Recorder struct {
	mu   sync.Mutex
	taps []*tap
}

// A tap copies a response as the client reads it, so a stream stays a stream.
type tap struct {
	io.ReadCloser
	mu       *sync.Mutex
	exchange Exchange
	body     strings.Builder
	secrets  []string
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.body.Write(p[:n])
	return n, err
}

// Middleware records a request and its response. Give it to the client with
// option.WithMiddleware. A request that gets no response is not recorded.
func (r *Recorder) Middleware(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	if req.Body == nil || !strings.HasSuffix(req.URL.Path, "/v1/messages") {
		return next(req)
	}
	body, err := io.ReadAll(req.Body)
	req.Body.Close()
	if err != nil {
		return nil, err
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	request := RecordedRequest{Betas: betas(req.Header), Body: json.RawMessage(withoutTokens(string(body)))}
	secrets := []string{req.Header.Get("x-api-key"), strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")}

	res, err := next(req)
	if err != nil || !json.Valid(body) {
		return res, err
	}
	t := &tap{ReadCloser: res.Body, mu: &r.mu, secrets: secrets}
	t.exchange = Exchange{request, RecordedResponse{Status: res.StatusCode, ContentType: res.Header.Get("Content-Type")}}
	if res.StatusCode >= 400 { // A client that retries does not read it.
		if _, err := io.Copy(io.Discard, t); err != nil {
			t.Close()
			return nil, err
		}
		t.Close()
		res.Body = io.NopCloser(strings.NewReader(t.body.String()))
	} else {
		res.Body = t
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.taps = append(r.taps, t)
	return res, nil
}

// Recording returns the exchanges so far, in the order their responses began,
// each with as much of its response as the client has read.
func (r *Recorder) Recording() *Recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec := &Recording{Version: RecordingVersion}
	for _, t := range r.taps {
		e := t.exchange
		e.Response.Body = t.body.String()
		for _, secret := range t.secrets {
			// A gateway may quote the key that it refuses.
			if secret != "" && (e.Response.Status == http.StatusUnauthorized || e.Response.Status == http.StatusForbidden) {
				e.Response.Body = strings.ReplaceAll(e.Response.Body, secret, redacted)
			}
		}
		rec.Exchanges = append(rec.Exchanges, e)
	}
	return rec
}

const redacted = "REDACTED"

// withoutTokens blanks the one kind of key that travels in a request's body.
func withoutTokens(body string) string {
	for i, server := range elements(gjson.Get(body, "mcp_servers")) {
		if given(server.Get("authorization_token")) {
			body = set(body, fmt.Sprintf("mcp_servers.%d.authorization_token", i), quote(redacted))
		}
	}
	return body
}
