package tenon

import (
	"bytes"
	"maps"
	"slices"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
)

// newOpening returns how the requests of a conversation with these tools begin. It also
// sends the definitions in more, whose tools cannot be called.
func (a *Agent) newOpening(offered []*Tool, extraSystem string, more ...[]byte) *journal.Opening {
	o := &journal.Opening{Model: a.model, Betas: a.params.Betas, Cache: a.params.Cache, Rules: map[string]journal.Rules{}, Wait: a.waits}
	o.AnswerSchema = a.answers
	var tools, system [][]byte
	for _, t := range offered {
		o.Rules[t.def.Name] = t.rules()
		def := t.compiled().sent
		isSame := func(other []byte) bool { return bytes.Equal(other, def) }
		if !t.isMember() || !slices.ContainsFunc(tools, isSame) { // the members of a toolset share one
			tools = append(tools, def)
		}
	}
	tools = slices.Concat(tools, more, a.params.Tools)
	if !content.Blank(a.system) {
		system = append(system, content.Text(a.system).JSON())
	}
	if o.Cache != nil {
		markShared(tools, system, o.Cache)
	}
	if !content.Blank(extraSystem) {
		system = append(system, content.Text(extraSystem).JSON())
	}
	if len(system) > 0 {
		o.System = rawjson.Array(system)
	}
	if len(tools) > 0 {
		o.Tools = rawjson.Array(tools)
	}
	return o
}

// markShared puts a cache marker after what all the agent's conversations share, unless
// the user has placed one. The request's own marker follows each conversation from there.
func markShared(tools, system [][]byte, cache []byte) {
	isMarked := func(def []byte) bool { return rawjson.View(def).Get("cache_control").Exists() }
	if slices.ContainsFunc(tools, isMarked) {
		return
	}
	marker := slices.Concat([]byte(`"cache_control":`), cache)
	if len(system) > 0 {
		system[0] = rawjson.WithMembers(system[0], marker)
		return
	}
	for i, def := range slices.Backward(tools) {
		if !rawjson.View(def).Get("defer_loading").Bool() { // a deferred tool cannot take one
			tools[i] = rawjson.WithMembers(def, marker)
			return
		}
	}
}

func (a *Agent) openingRecord(o *journal.Opening, metadata map[string]string) *journal.Record {
	return &journal.Record{Kind: journal.KindOpening, Opening: o, Metadata: maps.Clone(metadata), Cloud: string(a.givenEndpoint().Cloud)}
}
