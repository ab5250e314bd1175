package wire

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
)

// appendSettings appends what follows the messages, and can vary from one request to
// the next. If cache is not nil, it is the request's cache_control.
func (p *Params) appendSettings(dst []byte, req *backend.Request, cache []byte) []byte {
	dst = append(dst, `,"stream":true,"max_tokens":`...)
	dst = strconv.AppendInt(dst, int64(req.MaxTokens), 10)
	dst = appendMember(dst, "cache_control", cache)
	dst = appendMember(dst, "output_config", p.outputConfigFor(req))
	if id := req.Journal.History.Container(time.Now()); id != "" && !p.Get("container").Exists() {
		dst = appendMember(dst, "container", rawjson.AppendString(nil, id))
	}
	for _, m := range p.members {
		if req.Summarize {
			dst = appendMember(dst, m.name, m.forSummary())
		} else {
			dst = appendMember(dst, m.name, p.forReply(m, &req.Journal.History))
		}
	}
	if req.Summarize {
		return appendMember(dst, "compaction", compaction(req.Instructions))
	}
	return appendMember(dst, "resumption", p.resumptionFor(&req.Journal.History))
}

// appendMember appends nothing if value is nil.
func appendMember(dst []byte, name string, value []byte) []byte {
	if value == nil {
		return dst
	}
	dst = rawjson.AppendString(append(dst, ','), name)
	return append(append(dst, ':'), value...)
}

func (p *Params) outputConfigFor(req *backend.Request) []byte {
	switch {
	case req.Summarize && p.outputConfig != nil:
		config, _ := sjson.DeleteBytes(p.outputConfig, "format") // these fail only on a bad path
		config, _ = sjson.DeleteBytes(config, "task_budget.remaining")
		return config
	case req.Format != nil:
		return rawjson.WithMembers(p.outputConfig, fmt.Appendf(nil, `"format":{"type":"json_schema","schema":%s}`, req.Format))
	}
	return p.outputConfig
}

// resumptionFor sends the journal's token whatever today's Params say, since the
// request ends with the start of a reply.
func (p *Params) resumptionFor(h *journal.History) []byte {
	if token := h.ResumptionToken(); token != "" {
		return fmt.Appendf(nil, `{"type":"enabled","token":%s}`, rawjson.AppendString(nil, token))
	}
	if h.Paused() { // with resumption enabled, the API goes on from a pause only by a token
		return nil
	}
	return p.resumption
}

// forReply returns the member's value in a request for a reply, or nil to leave it out.
func (p *Params) forReply(m member, h *journal.History) []byte {
	if m.name == "context_management" && h.Summarized() { // the API refuses the two kinds of compaction together
		return contextManagement(slices.DeleteFunc(p.edits(), isCompaction))
	}
	return m.value
}

// forSummary returns the member's value in a request for a summary, or nil if the
// API refuses it there.
func (m member) forSummary() []byte {
	switch m.name {
	case "context_management", "stop_sequences", "output_format", "fallbacks":
		return nil
	case "tool_choice":
		if kind := rawjson.Type(m.value); kind == "any" || kind == "tool" {
			return nil
		}
	}
	return m.value
}

func compaction(instructions string) []byte {
	if instructions == "" {
		return []byte(`{"type":"summarize"}`)
	}
	return fmt.Appendf(nil, `{"type":"summarize","instructions":%s}`, rawjson.AppendString(nil, instructions))
}

// betasFor joins the betas that the history needs with those that today's Params need.
func (p *Params) betasFor(req *backend.Request) []string {
	j := req.Journal
	betas := slices.Concat(j.Opening.Betas, p.Betas)
	if j.Tools.Changed() {
		betas = append(betas, "inline-tools-2026-09-15")
	}
	if j.History.ResumptionToken() != "" {
		betas = append(betas, resumptionBeta)
	}
	if req.Summarize || j.History.Summarized() {
		betas = append(betas, "compact-2026-09-04")
	}
	slices.Sort(betas)
	return slices.Compact(betas)
}
