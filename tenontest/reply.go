package tenontest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

// A reply is a message on its way out.
type reply struct {
	*plan
	prompt  *prompt
	binding binding   // what the next thinking block is signed with
	open    openCalls // server calls with no result yet
	owed    *cutBlock // what the response before left incomplete, until it is replayed

	parts     []part
	content   []*block  // the complete blocks among the parts
	cut       *cutBlock // the last block, if it is incomplete
	tokens    int
	codeCalls int // how many of the parts CodeCall made
	model     string
	stop      string // the reason that follows from the blocks, which the script may replace
	container string // its id
	message   string // JSON, with its content left empty
}

// stopReasons are those that the API has today.
var stopReasons = []string{
	"end_turn", "max_tokens", "stop_sequence", "tool_use", "pause_turn", "server_timeout",
	"compaction", "refusal", "model_context_window_exceeded", "schema_enforcement_failed",
}

// compose renders a plan's blocks in the light of the request.
func (s *Server) compose(p *prompt, plan *plan) (*reply, error) {
	r := &reply{
		plan: plan, prompt: p, binding: p.binding, open: p.open, tokens: 1, model: p.Model, stop: "end_turn",
		container: cmp.Or(plan.field("container").Get("id").Str, p.container()),
	}
	if p.resumed != nil {
		r.owed = p.resumed.Cut
	}
	if p.unanswered {
		r.stop = "tool_use"
	}
	for i, source := range plan.blocks {
		if err := r.add(source, i == len(plan.blocks)-1); err != nil {
			return nil, err
		}
	}

	r.message = fmt.Sprintf(`{"id":%q,"type":"message","role":"assistant","model":%s,"content":[],"stop_reason":%q,"stop_sequence":null,"stop_details":null,"usage":%s}`,
		newID("msg"), quote(r.model), r.stop, r.usage(&s.cache))
	if len(p.dropped) > 0 {
		r.message = set(r.message, "input_transformations", jsonArray(p.dropped))
	}
	if r.codeCalls > 0 {
		r.message = set(r.message, "container", containerJSON(r.container))
	}
	if p.enablesResumption() {
		r.message = set(r.message, "incomplete_content", "[]")
	}
	for _, f := range plan.fields {
		if f.name == "" || !gjson.Valid(f.value) {
			return nil, fmt.Errorf("Set(%q, %q) needs a field's name and a JSON value", f.name, f.value)
		}
		r.message = set(r.message, gjson.Escape(f.name), f.value)
	}
	stop := gjson.Get(r.message, "stop_reason").Str
	if r.cut != nil && !canCut(stop) {
		return nil, fmt.Errorf("a reply that ends in an Incomplete block stops with max_tokens, server_timeout or refusal, not %s", stop)
	}
	if !given(gjson.Get(r.message, "stop_details")) {
		r.message = set(r.message, "stop_details", r.stopDetails(stop))
	}
	s.sent.add(r.content, stop == "pause_turn" || stop == "compaction")
	return r, nil
}

// add renders the next block of the script.
func (r *reply) add(source Block, last bool) error {
	if source.render == nil {
		return errors.New("a reply holds the zero Block")
	}
	part, err := source.render(r)
	if err != nil {
		return err
	}
	if part.json == "" {
		r.parts = append(r.parts, part)
		return nil
	}
	if r.owed != nil {
		if err := part.replay(r.owed); err != nil {
			return err
		}
		r.owed = nil
	}
	b := newBlock(gjson.Parse(part.json))
	if r.cut != nil && b.typ != "fallback" {
		return errors.New("only a Fallback can follow an Incomplete block")
	}
	cutInInput := last && part.hasBrokenInput() && canCut(r.field("stop_reason").Str)
	part.incomplete = r.prompt.enablesResumption() && (source.incomplete || cutInInput)
	r.parts = append(r.parts, part)
	r.tokens += max(b.tokens-estimate(part.replayed), 0)

	switch {
	case source.incomplete:
		r.stop = "max_tokens"
	case b.typ == "tool_use":
		r.stop = "tool_use"
	case b.typ == "fallback":
		r.stop, r.model, r.cut = "end_turn", b.json.Get("to.model").Str, nil
	}
	if part.incomplete {
		r.cut = part.cutBlock()
		return nil
	}
	r.content = append(r.content, b)
	r.open.see(b)
	r.binding.see(b)
	return nil
}

// stopDetails returns the value of stop_details for a stop reason.
func (r *reply) stopDetails(stop string) string {
	details := `{"type":` + quote(stop) + `}`
	resumption := r.prompt.enablesResumption()
	switch {
	case stop == "refusal":
		details = `{"type":"refusal","category":"general_harms","explanation":"A scripted refusal."}`
		if resumption {
			details = set(details, "resumption", `{"type":"unavailable"}`)
		}
		return details
	case stop == "schema_enforcement_failed":
		return details
	case !resumption || !slices.Contains(stopReasons, stop):
		return "null"
	case stopsAtLimit(stop) || stop == "pause_turn":
		return set(details, "resumption", r.resumption())
	}
	return details
}

// send writes the reply as one JSON message.
func (r *reply) send(ctx context.Context, w http.ResponseWriter) {
	var content, incomplete []string
	for _, part := range r.parts {
		if part.wait != nil {
			part.wait(ctx)
		}
		if session, ok := w.(watcher); ok {
			session.watch(part.json)
		}
		switch {
		case part.incomplete:
			incomplete = incompleteForm(part)
		case part.json != "":
			content, incomplete = append(content, part.json), nil
		}
	}
	body := set(r.message, "content", jsonArray(content))
	if incomplete != nil {
		body = set(body, "incomplete_content", jsonArray(incomplete))
	}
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
	thinking  sync.Map // signature of a raw thinking block → its text
	summaries sync.Map // text of a signed summary → true
	paused    sync.Map // identity of a block of a paused reply → true
}

func (s *sentBlocks) add(blocks []*block, paused bool) {
	for _, b := range blocks {
		if b.isThinking() && b.seal == nil {
			s.thinking.Store(b.signature, b.text)
		}
		if b.isSignedSummary() {
			s.summaries.Store(b.text, true)
		}
		// Any of them may come last, once empty text is left out.
		if paused {
			s.paused.Store(b.identity(), true)
		}
	}
}
