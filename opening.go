package tenon

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/internal/rawjson"
)

// An opening is how every request of a conversation begins. It never changes,
// since the prompt cache and the signatures of thinking both cover it.
type opening struct {
	Model  string           `json:"model,omitzero"` // none for a lone call
	Betas  []string         `json:"betas,omitempty"`
	System jsontext.Value   `json:"system,omitzero"`
	Tools  jsontext.Value   `json:"tools,omitzero"`
	Cache  jsontext.Value   `json:"cache_control,omitzero"`
	Rules  map[string]rules `json:"rules,omitempty"`
}

// rules are what a conversation remembers of a tool besides its definition, so
// that a later version of the program cannot loosen them.
type rules struct {
	Effect   effect         `json:"effect,omitzero"`
	Approval string         `json:"approval,omitzero"` // always, sometimes or none
	Schema   jsontext.Value `json:"schema,omitzero"`   // if the definition has less
	Imported bool           `json:"imported,omitzero"`
}

// The values of rules.Approval.
const (
	always    = "always"
	sometimes = "sometimes"
)

// An effect says what a call does to the world.
type effect string

const (
	writes  effect = ""
	repeats effect = "idempotent"
	reads   effect = "read_only"
)

func (e effect) stricter(other effect) effect {
	if e == reads || other == writes {
		return other
	}
	return e
}

func (t *Tool) rules() rules {
	r := rules{Effect: t.effect, Imported: t.imported}
	if t.approval {
		r.Approval = always
	} else if len(t.gates) > 0 {
		r.Approval = sometimes
	}
	if t.strict || t.imported || t.builtIn != nil {
		r.Schema = t.compiled().source
	}
	return r
}

// newOpening puts a cache marker after what all the agent's conversations share.
// The request's own marker follows each conversation from there.
func (a *Agent) newOpening(offered []*Tool, extraSystem string) *opening {
	o := &opening{Model: a.model, Betas: a.params.betas, Cache: a.params.cache, Rules: map[string]rules{}}
	var tools, system [][]byte
	for _, t := range offered {
		tools, o.Rules[t.def.Name] = append(tools, t.compiled().sent), t.rules()
	}
	tools = append(tools, a.params.tools...)
	if !blank(a.system) {
		system = append(system, Text(a.system).json())
	}
	marked := slices.ContainsFunc(tools, func(t []byte) bool { return rawjson.View(t).Get("cache_control").Exists() })
	if marker := slices.Concat([]byte(`"cache_control":`), o.Cache); o.Cache != nil && !marked {
		if len(system) > 0 {
			system[0] = withMembers(system[0], marker)
		} else if i := lastLoaded(tools); i >= 0 {
			tools[i] = withMembers(tools[i], marker)
		}
	}
	if !blank(extraSystem) {
		system = append(system, Text(extraSystem).json())
	}
	if len(system) > 0 {
		o.System = rawjson.Array(system)
	}
	if len(tools) > 0 {
		o.Tools = rawjson.Array(tools)
	}
	return o
}

// lastLoaded finds the last tool that is not deferred, and so can take a marker.
func lastLoaded(tools [][]byte) int {
	for i, tool := range slices.Backward(tools) {
		if !rawjson.View(tool).Get("defer_loading").Bool() {
			return i
		}
	}
	return -1
}

// appendHead appends the start of a request, up to its first message.
func (o *opening) appendHead(dst []byte) []byte {
	dst = rawjson.AppendString(append(dst, `{"model":`...), o.Model)
	if o.Tools != nil {
		dst = append(append(dst, `,"tools":`...), o.Tools...)
	}
	if o.System != nil {
		dst = append(append(dst, `,"system":`...), o.System...)
	}
	return append(dst, `,"messages":[`...)
}

// sameJSON compares two texts that differ at most in white space.
func sameJSON(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	a, _ = rawjson.Compact(a)
	b, err := rawjson.Compact(b)
	return err == nil && bytes.Equal(a, b)
}
