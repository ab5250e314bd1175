package agentfile

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

// A source is an item of the tools list. Its first setting names its kind.
type source interface {
	open(ctx context.Context, l *loader) ([]*tenon.Tool, error)
	shared() *policy
}

var sourceTypes = []reflect.Type{
	reflect.TypeFor[filesSource](),
	reflect.TypeFor[commandSource](),
	reflect.TypeFor[mcpSource](),
	reflect.TypeFor[openAPISource](),
	reflect.TypeFor[databaseSource](),
	reflect.TypeFor[agentSource](),
}

// A policy is the settings that every source has.
type policy struct {
	Approval  string          `key:"approval" enum:"always never writes" doc:"Which calls wait for a person. With writes, the default, all that are not read-only do."`
	Timeout   time.Duration   `key:"timeout" env:"public" doc:"Time for one call, in place of limits.call_time."`
	Include   []string        `key:"include" doc:"Keep only the tools with these names. A * matches any text. An operation can also be named as \"GET /pets/{id}\"."`
	Exclude   []string        `key:"exclude" doc:"Leave out the tools with these names. A * matches any text."`
	Overrides table[override] `key:"overrides" doc:"Changes to single tools, by name."`
}

func (p *policy) shared() *policy { return p }

// handOver leaves the choice of tools to an adapter, which then does not import the rest.
func (p *policy) handOver() (include, exclude []string) {
	include, exclude, p.Include, p.Exclude = p.Include, p.Exclude, nil, nil
	return include, exclude
}

type override struct {
	Description string        `key:"description" doc:"What the model is told, in place of the tool's own description."`
	Approval    string        `key:"approval" enum:"always never" doc:"Whether its calls wait for a person."`
	ReadOnly    *bool         `key:"read_only" doc:"Vouch that it changes nothing, as for a search that uses POST."`
	Timeout     time.Duration `key:"timeout" env:"public" doc:"Time for one call."`
	ResultBytes int           `key:"result_bytes" doc:"The most text in one result."`
	Deferred    *bool         `key:"deferred" doc:"Whether it stays out of the prompt until the model searches for it."`

	Input table[amendment] `key:"input" doc:"Changes to its parameters, by name. Text alone is a description. A nested one is named as lint does, like stops.city."`

	Programmatic bool `key:"programmatic" doc:"Let the model also call it from code that it writes, so that only what the code prints enters the context."`
}

type anySource struct {
	source
	node  *node
	kind  string
	tools []*tenon.Tool // as it gave them when it was opened
}

func (a *anySource) decode(l *loader, n *node, s setting) {
	if !l.Want(n, yamlfile.Mapping, s.name) {
		return
	}
	var kinds, found []string
	for _, t := range sourceTypes {
		kind := settingsOf(t)[0].name
		if kinds = append(kinds, kind); n.Get(kind) != nil {
			found, a.source = append(found, kind), reflect.New(t).Interface().(source)
		}
	}
	switch {
	case len(found) == 1:
		a.node, a.kind = n, found[0]
		l.decode(n, reflect.ValueOf(a.source).Elem(), setting{name: "this " + found[0] + " source"})
	case len(found) > 1:
		l.Fail(n.Position, "this item has both %s and %s: start each source with its own \"- \"", found[0], found[1])
	default:
		advice := ""
		for _, key := range n.Keys {
			if s := toolname.Suggest(key.Text, kinds); strings.HasSuffix(s, "?") {
				advice = s
			}
		}
		l.Fail(n.Position, "an item of tools needs one of %s%s", strings.Join(kinds, ", "), advice)
	}
}

func (*anySource) schema() object {
	var kinds []object
	for _, t := range sourceTypes {
		kinds = append(kinds, schemaOf(t, setting{}))
	}
	return object{"oneOf": kinds}
}

// A draft is a tool with the options that the file adds to it.
type draft struct {
	source   source
	tool     *tenon.Tool
	info     tenon.ToolInfo
	options  []tenon.Option
	deferred *bool // nil until the file or deferTools decides
}

func (d *draft) finish() *tenon.Tool {
	if d.deferred != nil && *d.deferred {
		d.options = append(d.options, tenon.Deferred())
	}
	if len(d.options) == 0 {
		return d.tool // and its schema is not compiled again
	}
	return d.tool.With(d.options...)
}

// groupTools returns the tools that each source gives, under the file's rules.
func (l *loader) groupTools(toolsOf func(*anySource) ([]*tenon.Tool, error)) (groups [][]*draft) {
	sources, owners := l.file.Tools, map[string]position{}
	for i := range sources {
		s, at := sources[i].source, l.at(&sources[i])
		before := len(l.Faults)
		tools, err := toolsOf(&sources[i])
		if err != nil {
			l.blame(&sources[i], err)
		}
		if len(l.Faults) > before {
			continue
		}
		group := l.apply(s, tools, at)
		if len(group) == 0 {
			l.Fail(at, "this source gives no tools")
		}
		for _, d := range group {
			if first, taken := owners[d.info.Name]; taken {
				l.Fail(at, "the source on line %d also has a tool %q: give one of them a prefix or another name", first.Line, d.info.Name)
				break
			}
			owners[d.info.Name] = at
		}
		groups = append(groups, group)
	}
	if !l.secrets.isEmpty() || l.parent != nil { // whose later sub-agents may bring some
		mask := l.secrets.masking()
		for _, d := range slices.Concat(groups...) {
			d.options = append(d.options, mask)
		}
	}
	return groups
}

// apply chooses among a source's tools, and gives them their options. A name that
// matches nothing is a mistake: it may have been meant to hold a tool back.
func (l *loader) apply(s source, tools []*tenon.Tool, at position) (group []*draft) {
	p := s.shared()
	var names []string
	for _, t := range tools {
		d := &draft{source: s, tool: t, info: t.Info()}
		group, names = append(group, d), append(names, d.info.Name)
	}
	matching := func(patterns []string) map[string]bool {
		matched := map[string]bool{}
		for i, pattern := range patterns {
			matches, found := toolname.Pattern(pattern), false
			for _, name := range names {
				if matches(name) {
					matched[name], found = true, true
				}
			}
			if !found {
				l.Fail(l.at(&patterns[i]), "this source has no tool %q%s", pattern, toolname.Suggest(pattern, names))
			}
		}
		return matched
	}
	included, excluded := matching(p.Include), matching(p.Exclude)
	group = slices.DeleteFunc(group, func(d *draft) bool { return excluded[d.info.Name] || len(included) > 0 && !included[d.info.Name] })

	overrides := map[string]*entry[override]{}
	for i := range p.Overrides {
		e := &p.Overrides[i]
		if overrides[e.Key] = e; !slices.Contains(names, e.Key) {
			l.Fail(l.at(&e.Key), "this source has no tool %q%s", e.Key, toolname.Suggest(e.Key, names))
		}
	}
	for _, d := range group {
		o, line := &override{}, at.Line
		if e := overrides[d.info.Name]; e != nil {
			o, line = &e.Value, l.at(&e.Key).Line
		}
		l.agent.Lines[d.info.Name] = line
		l.reviseInput(d, o, at)
		l.override(d, p, o)
	}
	return group
}

func (l *loader) override(d *draft, p *policy, o *override) {
	add := func(opt tenon.Option) { d.options = append(d.options, opt) }
	readOnly := d.info.ReadOnly
	if o.ReadOnly != nil && *o.ReadOnly {
		readOnly = true
		add(tenon.ReadOnly())
	} else if o.ReadOnly != nil && readOnly {
		l.Fail(l.at(o.ReadOnly), "%s is read-only, and that cannot be undone: use approval: always to hold its calls", d.info.Name)
	}
	if approval := cmp.Or(o.Approval, p.Approval); approval == "always" || approval != "never" && !readOnly {
		add(tenon.NeedsApproval())
	}
	if o.Description != "" {
		add(tenon.Description(strings.TrimSpace(o.Description)))
	} else if masked := l.secrets.mask(d.info.Description); masked != d.info.Description {
		add(tenon.Description(masked)) // a server may say what it is connected to
	}
	if timeout := cmp.Or(o.Timeout, p.Timeout); timeout > 0 {
		add(tenon.Timeout(timeout))
	}
	if o.ResultBytes > 0 {
		add(tenon.MaxResult(o.ResultBytes))
		l.agent.capped[d.info.Name] = true
	}
	if o.Programmatic {
		add(tenon.Programmatic())
	}
	d.deferred = o.Deferred
}
