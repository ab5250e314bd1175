package journal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// A Toolset is the tools that a conversation's model has been offered, which may
// not be those of the agent that resumes it.
type Toolset struct {
	opening  *Opening
	rules    map[string]Rules
	added    map[string][]byte // definitions by name; not nil once the tools have changed
	outdated map[string]bool   // the tools that have refused input which fits what was offered
	opened   map[string][]byte // the opening's definitions, indexed on first use
}

// Changed reports whether tools have been added or removed since the opening.
func (s *Toolset) Changed() bool { return s.added != nil }

// Outdated reports whether a tool has refused input that fits the schema which the model
// was offered. The model has then been told of today's, and may follow that instead.
func (s *Toolset) Outdated(name string) bool { return s.outdated[name] }

// Definitions returns every definition that the model has been sent.
func (s *Toolset) Definitions() [][]byte {
	return slices.AppendSeq(rawjson.Elements(s.opening.Tools), maps.Values(s.added))
}

// Schema returns the whole schema that a tool had when it was offered, and whether
// that schema was imported.
func (s *Toolset) Schema(name string) (source []byte, imported bool) {
	rules := s.rules[name]
	if rules.Schema != nil {
		return rules.Schema, rules.Imported
	}
	return []byte(rawjson.View(s.definition(name)).Get("input_schema").Raw), rules.Imported
}

func (s *Toolset) definition(name string) []byte {
	if def := s.added[name]; def != nil {
		return def
	}
	if s.opened == nil {
		s.opened = map[string][]byte{}
		for _, def := range rawjson.Elements(s.opening.Tools) {
			s.opened[rawjson.View(def).Get("name").Str] = def
		}
	}
	return s.opened[name]
}

// resolve returns the name of the tool that runs a call. A member of one of the API's
// toolsets is named after both, as in "computer.screenshot".
func (s *Toolset) resolve(toolset, name string) string {
	if toolset == "" {
		return name
	}
	for tool := range s.rules {
		if strings.HasPrefix(tool, toolset+".") {
			return toolset + "." + name
		}
	}
	return name // the program runs the toolset's members as tools of their own
}

// An Offer is a tool to be added.
type Offer struct {
	Name       string
	Definition []byte // as the API spells it
	Rules      Rules
}

// AddTools returns the records that offer more tools from the next request on.
func AddTools(offers []Offer) []*Record {
	if len(offers) == 0 {
		return nil
	}
	r := &Record{Kind: KindTools, Rules: map[string]Rules{}}
	var blocks []content.Block
	for _, o := range offers {
		addition := fmt.Appendf(nil, `{"type":"tool_addition","tool":{"type":"tool_definition","definition":%s}}`, o.Definition)
		blocks = append(blocks, content.Raw(addition))
		r.Rules[o.Name] = o.Rules
	}
	r.Content = content.Encode(blocks...)
	return []*Record{r}
}

// RemoveTools returns the records that withdraw tools, and refuse the calls to them
// that cannot have run yet.
func (j *Journal) RemoveTools(names []string) ([]*Record, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var blocks []content.Block
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if _, offered := j.Tools.rules[name]; !offered {
			return nil, fmt.Errorf("%w: the conversation has no tool %q", ErrNotFound, name)
		}
		if strings.Contains(name, ".") {
			return nil, fmt.Errorf("tenon: tool %q is a member of a toolset, and the API cannot remove one alone", name)
		}
		removal := fmt.Appendf(nil, `{"type":"tool_removal","tool":{"type":"tool_reference","name":%q}}`, name)
		blocks = append(blocks, content.Raw(removal))
	}
	records := []*Record{{Kind: KindTools, Content: content.Encode(blocks...)}}
	for c := range j.Unfinished {
		if slices.Contains(names, c.Name) && !c.mayHaveRun() {
			records = append(records, toolGone().notRun(c.ID))
		}
	}
	return records, nil
}

func (j *Journal) applyTools(r *Record) {
	s := &j.Tools
	if s.added == nil {
		s.rules = maps.Collect(maps.All(s.rules)) // the opening's map is shared, and may be nil
		s.added = map[string][]byte{}
	}
	changes := content.Decode(r.Content)
	for _, b := range changes {
		if b.Type() != "tool_addition" {
			delete(s.rules, b.Get("tool.name").Str)
			set(&j.removed, b.Get("tool.name").Str, true)
			continue
		}
		def := b.Get("tool.definition")
		name := def.Get("name").Str
		s.rules[name] = r.Rules[name]
		s.added[name] = []byte(def.Raw)
	}
	j.History.changes = append(j.History.changes, changes...)
	j.History.partial = nil
}
