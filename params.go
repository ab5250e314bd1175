package tenon

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/rawjson"
)

// params is Config.Params, encoded once and taken apart where a request varies.
type params struct {
	maxTokens    int
	members      []byte            // the rest, each after a comma
	outputConfig []byte            // an object, or nil
	container    bool              // members names one
	tools        [][]byte          // server tools
	builtIn      map[string][]byte // tools that the API defines and we run, by name
	cache        []byte            // the cache_control object, or nil
	betas        []string
	options      []option.RequestOption
}

// owners says what sets each field that Params may not.
var owners = map[string]string{
	"model":      "use Config.Model",
	"system":     "use Config.System",
	"messages":   "use Conversation.Add",
	"stream":     "requests are always streamed",
	"thread":     "the journal holds the history",
	"compaction": "it would turn every reply into a summary; use Config.CompactAt",
}

func (p *params) read(cfg Config) (faults []error) {
	data, err := cfg.Params.MarshalJSON()
	if err == nil {
		data, err = rawjson.Repair(data)
	}
	if err != nil {
		return []error{fmt.Errorf("cannot encode Params: %w", err)}
	}
	if !cfg.NoCache {
		p.cache = []byte(`{"type":"ephemeral"}`)
	}
	var edits [][]byte
	rawjson.View(data).ForEach(func(key, value gjson.Result) bool {
		switch name, raw := key.Str, []byte(value.Raw); {
		case owners[name] != "":
			faults = append(faults, fmt.Errorf("cannot set %s in Params: %s", name, owners[name]))
		case name == "max_tokens":
			p.maxTokens = cmp.Or(int(value.Int()), 16_000+int(rawjson.View(data).Get("thinking.budget_tokens").Int()))
		case name == "tools":
			faults = append(faults, p.readTools(raw, cfg.Tools)...)
		case name == "cache_control" && cfg.NoCache:
			faults = append(faults, errors.New("both NoCache and Params.CacheControl are set"))
		case name == "cache_control":
			p.cache = raw
		case name == "output_config":
			p.outputConfig = raw
		case name == "context_management" && cfg.CompactAt != 0:
			edits = rawjson.Elements([]byte(value.Get("edits").Raw))
		default:
			p.container = p.container || name == "container"
			p.members = fmt.Appendf(p.members, ",%s:%s", key.Raw, raw)
		}
		return true
	})
	if slices.ContainsFunc(cfg.Tools, func(t *Tool) bool { return t != nil && t.deferred }) &&
		!slices.ContainsFunc(p.toolNames(), func(name string) bool { return strings.HasPrefix(name, "tool_search") }) {
		p.tools = append(p.tools, []byte(`{"type":"tool_search_tool_bm25_20251119","name":"tool_search_tool_bm25"}`))
	}

	// Marshalling leaves out the fields that travel as headers.
	p.betas = slices.Clone(cfg.Params.Betas)
	p.options = []option.RequestOption{option.WithMaxRetries(0), option.WithMiddleware(capErrorBody)}
	if id := cfg.Params.WorkspaceID; id.Valid() {
		p.options = append(p.options, option.WithHeader("anthropic-workspace-id", id.Value))
	}
	if id := cfg.Params.UserProfileID; id.Valid() {
		p.options = append(p.options, option.WithHeader("anthropic-user-profile-id", id.Value))
	}
	if cfg.CompactAt != 0 {
		faults = append(faults, p.compactAt(cfg.CompactAt, edits))
	}
	return faults
}

// builtInType matches the tools that the API defines but leaves to the client to run.
var builtInType = regexp.MustCompile(`^(bash|computer|memory|text_editor)_\d+$`)

func (p *params) readTools(array []byte, own []*Tool) (faults []error) {
	p.builtIn = map[string][]byte{}
	for _, def := range rawjson.Elements(array) {
		kind, name := cmp.Or(rawjson.View(def).Get("type").Str, "custom"), rawjson.View(def).Get("name").Str
		switch {
		case kind == "custom":
			faults = append(faults, fmt.Errorf("tool %q: Params.Tools is for the API's own tools; put it in Config.Tools", name))
		case !builtInType.MatchString(kind):
			p.tools = append(p.tools, def)
		case slices.ContainsFunc(own, func(t *Tool) bool { return t != nil && t.def.Name == name }):
			p.builtIn[name] = def
		default:
			faults = append(faults, fmt.Errorf("tool %q: the API defines it but does not run it; add a tool of that name to Config.Tools", name))
		}
	}
	return faults
}

func (p *params) compactAt(tokens int, edits [][]byte) error {
	if tokens < 50_000 {
		return fmt.Errorf("CompactAt is %d, and the API needs at least 50000", tokens)
	}
	if slices.ContainsFunc(edits, func(e []byte) bool { return strings.HasPrefix(rawjson.View(e).Get("type").Str, "compact") }) {
		return errors.New("both CompactAt and Params.ContextManagement ask for compaction")
	}
	edits = append(edits, fmt.Appendf(nil, `{"type":"compact_20260112","trigger":{"type":"input_tokens","value":%d}}`, tokens))
	p.members = fmt.Appendf(p.members, `,"context_management":{"edits":%s}`, rawjson.Array(edits))
	p.betas = append(p.betas, "compact-2026-01-12")
	return nil
}

func (p *params) toolNames() []string {
	var names []string
	for _, tool := range p.tools {
		names = append(names, rawjson.View(tool).Get("name").Str)
	}
	return names
}
