package tenontest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// A reply is a message on its way out.
type reply struct {
	*plan
	prompt  *prompt
	binding binding   // what the next thinking block is signed with
	open    openCalls // server calls with no result yet
	parts   []part
	message string // JSON, with its content left empty
}

const refusalDetails = `{"type":"refusal","category":"general_harms","explanation":"A scripted refusal."}`

// compose renders a plan's blocks in the light of the request.
func (s *Server) compose(p *prompt, plan *plan) (*reply, error) {
	r := &reply{plan: plan, prompt: p, binding: p.binding, open: p.open}
	stop, model, tokens := "end_turn", p.Model, 1
	var blocks []*block
	for _, source := range plan.blocks {
		if source.render == nil {
			return nil, errors.New("a reply holds the zero Block")
		}
		part, err := source.render(r)
		if err != nil {
			return nil, err
		}
		r.parts = append(r.parts, part)
		if part.json == "" {
			continue
		}
		b := newBlock(gjson.Parse(part.json))
		blocks = append(blocks, b)
		tokens += b.tokens
		r.open.see(b)
		r.binding.see(b)
		switch b.typ {
		case "tool_use":
			stop = "tool_use"
		case "fallback":
			stop, model = "end_turn", b.json.Get("to.model").Str
		}
	}

	r.message = fmt.Sprintf(`{"id":%q,"type":"message","role":"assistant","model":%s,"content":[],"stop_reason":%q,"stop_sequence":null,"stop_details":null,"usage":%s}`,
		newID("msg"), quote(model), stop, s.cache.usage(p, tokens))
	if len(p.dropped) > 0 {
		r.message = set(r.message, "input_transformations", "["+strings.Join(p.dropped, ",")+"]")
	}
	for _, f := range plan.fields {
		if f.name == "" || !gjson.Valid(f.value) {
			return nil, fmt.Errorf("Set(%q, %q) needs a field's name and a JSON value", f.name, f.value)
		}
		r.message = set(r.message, gjson.Escape(f.name), f.value)
	}
	stop = gjson.Get(r.message, "stop_reason").Str
	if stop == "refusal" && !given(gjson.Get(r.message, "stop_details")) {
		r.message = set(r.message, "stop_details", refusalDetails)
	}
	s.sent.add(blocks, stop == "pause_turn" || stop == "compaction")
	return r, nil
}

// send writes the reply as one JSON message.
func (r *reply) send(ctx context.Context, w http.ResponseWriter) {
	var content []string
	for _, part := range r.parts {
		if part.wait != nil {
			part.wait(ctx)
		}
		if part.json != "" {
			content = append(content, part.json)
		}
	}
	body := set(r.message, "content", "["+strings.Join(content, ",")+"]")
	switch r.fault {
	case faultNone:
		(&response{http.StatusOK, jsonType, body}).write(w)
	case faultError:
		(&response{statusOf(r.errorType), jsonType, r.errorJSON()}).write(w)
	case faultDrop, faultTruncate:
		(&response{http.StatusOK, jsonType, body[:len(body)/2]}).write(w)
		flush(w)
	}
	r.hangUp(ctx)
}

func (r *reply) errorJSON() string {
	failure := r.failure
	failure.message = "A scripted error."
	if r.errorType == "overloaded_error" {
		failure.message = "Overloaded"
	}
	return failure.json(r.errorType)
}

// hangUp carries out the faults that leave the response unfinished.
func (r *reply) hangUp(ctx context.Context) {
	switch r.fault {
	case faultStall:
		<-ctx.Done()
		panic(http.ErrAbortHandler)
	case faultDrop:
		panic(http.ErrAbortHandler)
	}
}

func flush(w http.ResponseWriter) { _ = http.NewResponseController(w).Flush() }

// sentBlocks remembers what a later request cannot prove by itself.
type sentBlocks struct {
	thinking sync.Map // signature of a raw thinking block → its text
	paused   sync.Map // identity of a block of a paused reply → true
}

func (s *sentBlocks) add(blocks []*block, paused bool) {
	for _, b := range blocks {
		if b.isThinking() && b.seal == nil {
			s.thinking.Store(b.signature, b.text)
		}
		// Any of them may come last, once empty text is left out.
		if paused {
			s.paused.Store(b.identity(), true)
		}
	}
}
