package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/rawjson"
)

// Params is an agent's Config.Params, encoded once and taken apart where a request varies.
type Params struct {
	MaxTokens int
	Tools     [][]byte // the API's own
	Cache     []byte   // the cache_control object, or nil
	Betas     []string

	Workspace, UserProfile string // sent as headers

	outputConfig []byte   // an object, or nil
	resumption   []byte   // likewise
	members      []member // all the rest, in order
}

// A member is a field of a request.
type member struct {
	name  string
	value []byte
}

// owners says what sets each field that Params may not.
var owners = map[string]string{
	"model":      "use Config.Model",
	"system":     "use Config.System",
	"messages":   "use Conversation.Add",
	"stream":     "requests are always streamed",
	"thread":     "the journal holds the history",
	"compaction": "it would turn every reply into a summary; use Conversation.Compact or Config.CompactAt",
}

const resumptionBeta = "resumption-2026-10-08"

// neededBetas has the settings that the API takes only with a beta, as gjson paths
// and their values. The value "" stands for any.
var neededBetas = []struct{ path, value, beta string }{
	{"resumption.type", "", resumptionBeta},
	{"server_timeout_minutes", "", resumptionBeta},
	{"thinking.display", "updates", "thinking-display-updates-2026-08-18"},
	{"thinking.display", "titles", "thinking-display-titles-2026-12-01"},
}

// Read takes in the JSON of the client's parameters, and returns all its faults.
func (p *Params) Read(data []byte) (faults []error) {
	params := rawjson.View(data)
	for key, value := range params.ForEach {
		name, raw := key.Str, []byte(value.Raw)
		switch {
		case owners[name] != "":
			faults = append(faults, fmt.Errorf("cannot set %s in Params: %s", name, owners[name]))
		case name == "max_tokens":
			p.MaxTokens = cmp.Or(int(value.Int()), 16_000+int(params.Get("thinking.budget_tokens").Int()))
		case name == "tools":
			p.Tools = rawjson.Elements(raw)
		case name == "cache_control":
			p.Cache = raw
		case name == "output_config":
			p.outputConfig = raw
		case name == "resumption":
			p.resumption = raw
		default:
			p.members = append(p.members, member{name, raw})
		}
	}
	if params.Get("resumption.token").Exists() {
		faults = append(faults, errors.New("cannot set a token in Params.Resumption: the journal holds it"))
	}
	for _, need := range neededBetas {
		set := params.Get(need.path)
		isNeeded := set.Exists() && (need.value == "" || need.value == set.Str)
		if isNeeded && !slices.Contains(p.Betas, need.beta) {
			p.Betas = append(p.Betas, need.beta)
		}
	}
	return faults
}

// Get returns a field of the request, unless it is one that Params has a field for.
func (p *Params) Get(name string) gjson.Result {
	for _, m := range p.members {
		if m.name == name {
			return rawjson.View(m.value)
		}
	}
	return gjson.Result{}
}

// HasFormat reports whether the parameters give the answer a format of their own.
func (p *Params) HasFormat() bool { return rawjson.View(p.outputConfig).Get("format").Exists() }

// Resumes reports whether a reply that stops at a limit is to be continued.
func (p *Params) Resumes() bool { return rawjson.Type(p.resumption) == "enabled" }

// Compacts reports whether the server is to summarize the history when it grows long.
func (p *Params) Compacts() bool { return slices.ContainsFunc(p.edits(), isCompaction) }

// edits returns those that the server is to make to the context.
func (p *Params) edits() [][]byte {
	return rawjson.Elements([]byte(p.Get("context_management").Get("edits").Raw))
}

func isCompaction(edit []byte) bool {
	return strings.HasPrefix(rawjson.Type(edit), "compact")
}

// CompactAt has the server summarize the history whenever it passes so many tokens.
func (p *Params) CompactAt(tokens int) error {
	if tokens < 50_000 {
		return fmt.Errorf("CompactAt is %d, and the API needs at least 50000", tokens)
	}
	if p.Compacts() {
		return errors.New("both CompactAt and Params.ContextManagement ask for compaction")
	}
	edit := fmt.Appendf(nil, `{"type":"compact_20260112","trigger":{"type":"input_tokens","value":%d}}`, tokens)
	management := contextManagement(append(p.edits(), edit))
	p.members = slices.DeleteFunc(p.members, func(m member) bool { return m.name == "context_management" })
	p.members = append(p.members, member{"context_management", management})
	p.Betas = append(p.Betas, "compact-2026-01-12")
	return nil
}

// contextManagement returns nil if there are no edits.
func contextManagement(edits [][]byte) []byte {
	if len(edits) == 0 {
		return nil
	}
	return fmt.Appendf(nil, `{"edits":%s}`, rawjson.Array(edits))
}
