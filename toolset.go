package tenon

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tenon/tenon/internal/rawjson"
)

// A toolset is the tools that a conversation's model has been offered, which may
// not be those of the agent that resumes it.
type toolset struct {
	opening *opening
	rules   map[string]rules
	added   map[string][]byte // definitions; not nil once the tools have changed
	opened  map[string][]byte // the opening's definitions, indexed on first use
}

func (s *toolset) apply(r *record) {
	if s.added == nil {
		s.rules, s.added = maps.Collect(maps.All(s.rules)), map[string][]byte{} // the opening's map is shared
	}
	for _, b := range decodeBlocks(r.Content) {
		tool := rawjson.View(b.raw).Get("tool")
		if name := tool.Get("definition.name").Str; b.Type() == "tool_addition" {
			s.rules[name], s.added[name] = r.Rules[name], []byte(tool.Get("definition").Raw)
		} else {
			delete(s.rules, tool.Get("name").Str)
		}
	}
}

func (s *toolset) definition(name string) []byte {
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

// source returns the whole schema that the tool had when it was offered.
func (s *toolset) source(name string) []byte {
	if source := s.rules[name].Schema; source != nil {
		return source
	}
	return []byte(rawjson.View(s.definition(name)).Get("input_schema").Raw)
}

// AddTools offers the model more of the agent's tools from the next request on:
// ones that [StartOptions.Tools] left out, that were removed, or that the agent
// has gained or changed since the conversation began. The opening stays as it was,
// so the prompt cache and earlier thinking stay valid. Not every model allows it.
// [Conversation.Rewind] leaves the offer out with its exchange; make it again.
func (c *Conversation) AddTools(ctx context.Context, names ...string) error {
	return c.update(ctx, func() ([]*record, error) {
		r := &record{Kind: KindTools, Rules: map[string]rules{}}
		var blocks []Block
		for _, name := range names {
			t := c.agent.tools[name]
			if t == nil {
				return nil, fmt.Errorf("%w: the agent has no tool %q", ErrNotFound, name)
			}
			def := bytes.Replace(t.compiled().sent, []byte(`,"defer_loading":true`), nil, 1)
			blocks = append(blocks, Block{raw: fmt.Appendf(nil, `{"type":"tool_addition","tool":{"type":"tool_definition","definition":%s}}`, def)})
			r.Rules[name] = t.rules()
		}
		return changeTools(r, blocks), nil
	})
}

// RemoveTools withdraws tools from the model, as [Conversation.AddTools] offers
// them. A call to one gets an error result from then on, even after a rewind. So does
// one that is waiting, unless it has started or is the caller's to answer.
func (c *Conversation) RemoveTools(ctx context.Context, names ...string) error {
	return c.update(ctx, func() ([]*record, error) {
		var blocks []Block
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if _, offered := c.journal.tools.rules[name]; !offered {
				return nil, fmt.Errorf("%w: the conversation has no tool %q", ErrNotFound, name)
			}
			blocks = append(blocks, Block{raw: fmt.Appendf(nil, `{"type":"tool_removal","tool":{"type":"tool_reference","name":%q}}`, name)})
		}
		records := changeTools(&record{Kind: KindTools}, blocks)
		for _, call := range c.journal.unfinished() {
			if call.result == nil && call.start == nil && slices.Contains(names, call.Name) && !c.journal.handedOver(call) {
				records = append(records, notRun(call.ID, toolGone()))
			}
		}
		return records, nil
	})
}

func changeTools(r *record, blocks []Block) []*record {
	if r.Content = encodeBlocks(blocks...); r.Content == nil {
		return nil
	}
	return []*record{r}
}
