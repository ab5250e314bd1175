package journal

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// An Origin says what a conversation's opening was made from, for an upgrade to make the next.
type Origin struct {
	Agent     string `json:"agent,omitzero"`      // the name of the one that may run it
	Parent    string `json:"parent,omitzero"`     // the conversation whose sub-agent it is
	OwnSystem bool   `json:"own_system,omitzero"` // the last block of the system prompt is this conversation's
	AllTools  bool   `json:"all_tools,omitzero"`  // it began with all its agent's tools
}

// originOf guesses where an opening of the first release says nothing. It may have had
// only some of its agent's tools, so it is not taken to have had all.
func originOf(r *Record) Origin {
	if r.Origin != nil {
		return *r.Origin
	}
	system := content.Decode(r.Opening.System)
	// An agent's own block has the cache marker, if there is one.
	onlyOwn := len(system) == 1 && r.Opening.Cache != nil && !system[0].Get("cache_control").Exists()
	return Origin{OwnSystem: len(system) > 1 || onlyOwn}
}

// OwnSystem returns the conversation's addition to its agent's system prompt.
func (j *Journal) OwnSystem() string {
	system := content.Decode(j.Opening.System)
	if !j.Origin.OwnSystem || len(system) == 0 {
		return ""
	}
	return system[len(system)-1].Text()
}

// Keeps reports whether an upgrade offers one of the agent's tools. What the
// conversation was denied, at its start or later, stays denied.
func (j *Journal) Keeps(tool string) bool {
	_, offered := j.Tools.rules[tool]
	return offered || j.Origin.AllTools && !j.removed[tool]
}

// Referenced returns the definitions of the tools that a search has found, since the
// API refuses a history that refers to a tool which the request lacks.
func (j *Journal) Referenced() [][]byte {
	return slices.DeleteFunc(j.Tools.Definitions(), func(def []byte) bool {
		tool := rawjson.View(def)
		reference := rawjson.AppendString([]byte(`"tool_name":`), tool.Get("name").Str)
		refers := func(r *Record) bool { return bytes.Contains(r.Content, reference) }
		return !tool.Get("defer_loading").Bool() || !slices.ContainsFunc(j.Records, refers)
	})
}

// Upgrade returns the record that gives the conversation another opening, and to the
// named agent. If it has both already, there is none.
func (j *Journal) Upgrade(o *Opening, agent string) ([]*Record, error) {
	if agent == j.Origin.Agent && !j.Tools.Changed() && normal(o) == normal(j.Opening) {
		return nil, nil
	}
	if len(j.History.openServerCalls()) > 0 {
		return nil, errors.New("tenon: the API cannot change the tools while one of its own is running; resume or rewind the conversation first")
	}
	origin := j.Origin
	origin.Agent = agent
	return []*Record{{Kind: KindUpgrade, Opening: o, Origin: &origin}}, nil
}

// normal returns o as a store would give it back.
func normal(o *Opening) string {
	data, _ := (&Record{Opening: o}).Encode() // it holds only JSON that has been checked
	return string(data)
}

func (j *Journal) applyUpgrade(r *Record) {
	h := &j.History
	sameTools := bytes.Equal(r.Opening.Tools, j.Opening.Tools) && !j.Tools.Changed()
	samePrefix := sameTools && bytes.Equal(r.Opening.System, j.Opening.System)
	if !samePrefix { // which the signatures of thinking cover
		j.applyFlatten(r)
	}
	for _, e := range h.Entries {
		e.changes = nil // the new opening has them
		e.oldTools = e.oldTools || !sameTools
	}
	h.changes, h.partial = nil, nil
	h.Edits++
	if bytes.Equal(j.Run.Schema, j.Opening.AnswerSchema) { // the message had none of its own
		j.Run.Schema = r.Opening.AnswerSchema
	}
	j.setOpening(r)
	j.Revision++
}

// AtMessage reports whether the next request is the first after a user's message.
func (j *Journal) AtMessage() bool {
	e := j.History.Last()
	return e != nil && e.Record.Kind == KindUser && !e.Record.Correction
}
