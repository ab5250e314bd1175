package tenontest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// currentVersion is the anthropic-version from which today's rules apply.
const currentVersion = "2026-10-21"

// A prompt is a request under examination. Unlike its Request, it is not kept.
type prompt struct {
	*Request
	route
	arrived  time.Time
	fields   map[string]gjson.Result // all but the elements of messages and tools
	tools    []*tool
	system   []*block
	messages []*message
	history  []placed // every block of every message
	live     int      // history before this index was compacted away

	// The checks leave these behind for the reply.
	model      model
	open       openCalls
	late       map[placed]bool // the results that follow another of the same call
	binding    binding
	resumed    *token   // if the request continues a response
	unanswered bool     // the resumed turn has calls already
	dropped    []string // input_transformations
}

// A placed block knows where in the request it was sent.
type placed struct {
	*block
	role           string
	message, index int
}

func (b placed) path() string { return fmt.Sprintf("messages.%d.content.%d", b.message, b.index) }

// A message is what can be learned from one message without its neighbours.
type message struct {
	Message
	json   gjson.Result
	blocks []*block
}

func newMessage(v gjson.Result) *message {
	m := &message{json: v, Message: Message{Role: v.Get("role").Str}}
	for _, raw := range contentBlocks(v.Get("content")) {
		b := newBlock(raw)
		b.inspect(m.Role)
		b.sum = b.sum.then(digestOf(m.Role)) // The same words differ by who says them.
		m.blocks = append(m.blocks, b)
		m.Content = append(m.Content, json.RawMessage(raw.Raw))
	}
	return m
}

func (p *prompt) field(name string) gjson.Result { return p.fields[name] }

// container returns the id of the container that the request names, if it does.
func (p *prompt) container() string {
	container := p.field("container")
	return cmp.Or(container.Str, container.Get("id").Str)
}

// current reports whether today's rules apply. They do to a request from a
// cloud's front end, which has its own version in the body and no header.
func (p *prompt) current() bool {
	version := p.Header.Get("anthropic-version")
	return version == "" || version >= currentVersion
}

func (p *prompt) hasBeta(name string) bool {
	return slices.Contains(betas(p.Header), name) ||
		slices.ContainsFunc(elements(p.field("anthropic_beta")), func(v gjson.Result) bool { return v.Str == name })
}

func (p *prompt) maxBody() int {
	if p.current() {
		return p.platform.maxBody
	}
	return min(p.platform.maxBody, 32<<20)
}

// decode fills in p from its body, and refuses what is no request at all.
func (s *Server) decode(p *prompt, r *http.Request) *apiError {
	if len(p.Body) > p.maxBody() {
		return &apiError{status: http.StatusRequestEntityTooLarge, message: "Request exceeds the maximum size"}
	}
	err := s.parse(p)
	switch {
	case r.Header.Get("x-api-key") == "" && r.Header.Get("Authorization") == "":
		return &apiError{status: http.StatusUnauthorized, message: "x-api-key header is required"}
	case r.Method != http.MethodPost || !p.known:
		return &apiError{status: http.StatusNotFound, message: fmt.Sprintf("Not found: %s %s; tenontest serves only POST /v1/messages and its forms on Bedrock and Vertex", r.Method, r.URL.Path)}
	case err != nil:
		return invalid("The request body is not valid JSON: %v", err)
	case r.Header.Get("anthropic-version") == "" && !given(p.field("anthropic_version")):
		return invalid("anthropic-version: header is required")
	}
	return nil
}

// parse reads the body in one pass, which also validates its UTF-8 and escapes.
func (s *Server) parse(p *prompt) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(p.Body), jsontext.AllowDuplicateNames(true))
	if token, err := dec.ReadToken(); err != nil {
		return err
	} else if token.Kind() != '{' {
		return errors.New("expected an object")
	}
	p.fields = map[string]gjson.Result{}
	for dec.PeekKind() != '}' {
		if err := s.parseField(p, dec); err != nil {
			return err
		}
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("unexpected content after the object")
	}

	p.Model, p.MaxTokens = cmp.Or(p.modelID, p.field("model").Str), int(p.field("max_tokens").Int())
	for _, raw := range contentBlocks(p.field("system")) {
		p.system = append(p.system, newBlock(raw))
	}
	p.Messages = make([]Message, len(p.messages))
	p.history = make([]placed, 0, 2*len(p.messages))
	for i, m := range p.messages {
		p.Messages[i] = m.Message
		for j, b := range m.blocks {
			if b.compacts() {
				p.live = len(p.history)
			}
			p.history = append(p.history, placed{b, m.Role, i, j})
		}
	}
	return nil
}

func (s *Server) parseField(p *prompt, dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	name := token.String()
	if name != "messages" && name != "tools" || dec.PeekKind() != '[' {
		raw, err := dec.ReadValue()
		p.fields[name] = gjson.ParseBytes(raw)
		return err
	}
	p.fields[name] = gjson.Parse("[]")
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != ']' {
		raw, err := dec.ReadValue()
		if err != nil {
			return err
		}
		if name == "tools" {
			p.tools = append(p.tools, s.tools.get(raw, newTool))
		} else {
			p.messages = append(p.messages, s.messages.get(raw, newMessage))
		}
	}
	_, err = dec.ReadToken()
	return err
}
