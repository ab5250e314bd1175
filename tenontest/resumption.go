package tenontest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const resumptionBeta = "resumption-2026-10-08"

// Incomplete is a block that the reply stops in the middle of, given as far as
// it got. It comes last or before a [Fallback], and the stop reason is
// max_tokens unless [Turn.Stop] sets another.
//
// If the request enables resumption, the block is left out of the content: it
// closes with "incomplete": true in a stream, and is in incomplete_content
// otherwise. So is a last [Call] with broken input, in a reply that stops early.
// Any other request gets an ordinary block.
func Incomplete(b Block) Block {
	b.incomplete = true
	return b
}

// Resumable gives a reply that stops with max_tokens, server_timeout or
// pause_turn a resumption token, if the request enables resumption and is one
// that the API can resume. Any Server can check the request that brings it back.
//
// The turn that answers that request starts with the whole of the block that was
// [Incomplete]. A call keeps its id, and the deltas already shown are marked as replayed.
func (t Turn) Resumable() Turn {
	return t.with(func(p *plan, _ *Request) { p.resumable = true })
}

// A token is the content of a resumption token: all that the next request is held to.
type token struct {
	Fixed     map[string]digest // the fields that must not change
	History   digest            // the request's blocks, and the reply's complete ones
	Container string
	Cut       *cutBlock
}

// A cutBlock is an incomplete block, as far as it was shown.
type cutBlock struct{ Type, ID, Name, Shown string }

const tokenPrefix = "tenontest_resume_"

func (p *prompt) enablesResumption() bool {
	return p.field("resumption").Get("type").Str == "enabled"
}

func (p *prompt) checkResumptionFields() *apiError {
	if minutes := p.field("server_timeout_minutes"); given(minutes) {
		if minutes.Num != float64(minutes.Int()) || minutes.Num < 15 || minutes.Num > 60 {
			return invalid("server_timeout_minutes: Input should be an integer from 15 to 60")
		}
		if err := p.needBeta("server_timeout_minutes", resumptionBeta); err != nil {
			return err
		}
	}
	resumption := p.field("resumption")
	switch typ := resumption.Get("type").Str; {
	case !given(resumption):
		return nil
	case typ != "enabled" && typ != "disabled":
		return invalid("resumption%s", badTag(typ, "disabled", "enabled"))
	case typ == "disabled" && given(resumption.Get("token")):
		return invalid("resumption.disabled.token: Extra inputs are not permitted")
	}
	return p.needBeta("resumption", resumptionBeta)
}

// checkToken holds a request to its token, which it leaves in p.resumed.
func (p *prompt) checkToken() *apiError {
	sent := p.field("resumption").Get("token")
	if !given(sent) {
		return nil
	}
	t := unpack[token](tokenPrefix, sent.Str)
	if t == nil {
		return coded("resumption_token_invalid", "resumption.token: send the token from the paused response, unchanged")
	}
	if field := p.changedField(t); field != "" {
		return coded("resumption_request_changed", "%s: differs from the paused request and the complete blocks of its response", field)
	}
	p.resumed = t
	return nil
}

// changedField returns the first field that is not as t requires, or "".
func (p *prompt) changedField(t *token) string {
	fixed := p.fixedFields()
	names := slices.AppendSeq(slices.Collect(maps.Keys(fixed)), maps.Keys(t.Fixed))
	slices.Sort(names)
	for _, name := range names {
		if fixed[name] != t.Fixed[name] {
			return name
		}
	}
	switch {
	case p.historySum() != t.History:
		return "messages"
	case p.container() != t.Container:
		return "container"
	}
	return ""
}

// fixedFields digests each field that a resuming request must keep.
func (p *prompt) fixedFields() map[string]digest {
	fixed := map[string]digest{"anthropic-beta": digestOf(strings.Join(betas(p.Header), ","))}
	for name, v := range p.fields {
		if !given(v) {
			continue
		}
		switch name {
		case "max_tokens", "stream", "server_timeout_minutes", "service_tier", "cache_control":
			// These may change.
		case "resumption", "messages", "container":
			// These change in set ways, and are checked apart.
		case "tools":
			for _, t := range p.tools {
				fixed[name] = fixed[name].then(t.spelling)
			}
		case "system":
			for _, b := range p.system {
				fixed[name] = fixed[name].then(b.sum)
			}
		case "output_config":
			fixed[name] = spelling(v)
		case "thinking":
			fixed[name] = meaning(without(v, "block_binding"))
		case "mcp_servers":
			for _, server := range elements(v) {
				fixed[name] = fixed[name].then(meaning(without(server, "authorization_token")))
			}
		default:
			fixed[name] = digestOf(canonical(v.Raw))
		}
	}
	return fixed
}

func (p *prompt) historySum() (sum digest) {
	for _, b := range p.history {
		sum = sum.then(b.sum)
	}
	return sum
}

// stopsAtLimit reports whether a stop reason is that of a limit on one request.
func stopsAtLimit(reason string) bool { return reason == "max_tokens" || reason == "server_timeout" }

// canCut reports whether a stop reason can fall in the middle of a block.
func canCut(reason string) bool { return stopsAtLimit(reason) || reason == "refusal" }

// resumption returns the value of stop_details.resumption for a stop that may have a token.
func (r *reply) resumption() string {
	if !r.resumable || !r.canResume() {
		return `{"type":"unavailable"}`
	}
	t := token{Fixed: r.prompt.fixedFields(), History: r.prompt.historySum(), Container: r.container, Cut: r.cut}
	for _, b := range returnable(r.content) {
		t.History = t.History.then(b.sum.then(digestOf("assistant")))
	}
	return fmt.Sprintf(`{"type":"available","token":%q}`, pack(tokenPrefix, t))
}

// canResume reports whether the API could give this reply a token.
func (r *reply) canResume() bool {
	p := r.prompt
	if p.asksForSummary() {
		return false
	}
	constrained := given(p.format()) || slices.ContainsFunc(p.tools, func(t *tool) bool { return t.strict != nil })
	if !constrained && !p.model.noResumption {
		return true
	}
	// The others can pause only right after a server tool's call or result.
	if r.cut != nil || len(r.content) == 0 {
		return false
	}
	last := r.content[len(r.content)-1]
	return last.isServerCall() || last.isServerResult()
}

// returnable leaves out the blocks of a reply that no request may hold.
func returnable(content []*block) (kept []*block) {
	refused := refusedAttempt(content)
	for i, b := range content {
		blank := b.typ == "text" && strings.TrimSpace(b.text) == ""
		if !blank && !slices.Contains(refused, i) {
			kept = append(kept, b)
		}
	}
	return kept
}

// replay makes p the block that the paused response left incomplete.
func (p *part) replay(cut *cutBlock) error {
	now := p.cutBlock()
	if now.Type != cut.Type || now.Name != cut.Name || !strings.HasPrefix(now.Shown, cut.Shown) {
		return fmt.Errorf("a resumed reply must start with the whole of the %s block that was cut after %q", strings.TrimSpace(cut.Name+" "+cut.Type), cut.Shown)
	}
	if cut.ID != "" {
		p.json = set(p.json, "id", quote(cut.ID))
	}
	p.replayed = len(cut.Shown)
	return nil
}

func (p *part) cutBlock() *cutBlock {
	b := newBlock(gjson.Parse(p.json))
	cut := &cutBlock{Type: b.typ, ID: b.id, Name: b.name, Shown: b.text}
	if b.isCall() {
		cut.Shown = p.streamedInput()
	}
	return cut
}

// incompleteForm returns an item of incomplete_content, or nothing for a type that has no such form.
func incompleteForm(p part) []string {
	cut := p.cutBlock()
	item := set(p.json, "type", quote("incomplete_"+cut.Type))
	switch cut.Type {
	case "text":
		item = merge(`{"type":"incomplete_text","citations":null}`, "", gjson.Parse(item))
	case "thinking":
		item, _ = sjson.Delete(item, "signature")
	case "tool_use", "server_tool_use", "mcp_tool_use":
		item = without(gjson.Parse(item), "id", "input").Raw
		item = set(item, "tool_use_id", quote(cut.ID))
		item = set(item, "partial_json", quote(cut.Shown))
	default:
		return nil
	}
	return []string{item}
}
