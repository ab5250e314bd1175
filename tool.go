package tenon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/schema"
)

// A Tool is a function that the model can ask for. It is immutable and safe to
// share. A fault in its definition is reported by [New].
//
// Unless it is [ReadOnly] or [Idempotent], a tool is taken to have side effects:
// each of its calls runs alone, in order, and at most once.
type Tool struct {
	settings
	compiled func() *compiledTool
}

// A Definition is a tool as the API spells it.
type Definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// A Handler runs a call whose input is valid. See [Wrap].
type Handler func(ctx context.Context, input json.RawMessage) (Output, error)

// settings is what constructors and options set.
type settings struct {
	def     Definition
	input   reflect.Type // nil for a raw tool
	handler Handler      // nil for a declared tool
	notes   schema.Notes
	faults  []error

	effect       journal.Effect
	approval     bool
	conditions   []func(input []byte) bool // for approval
	endsRun      bool
	timeout      time.Duration
	maxResult    int
	imported     bool
	strict       bool
	deferred     bool
	programmatic bool
	background   bool
	child        *Agent // that runs its calls, for a sub-agent
	examples     []any
	extra        map[string]any
	builtIn      []byte // the API's own definition of the tool or its toolset, which is sent in place of def
}

// Func returns a tool that calls fn. Its schema comes from In, which is usually
// a struct: a field is required unless it is a pointer or tagged omitempty or
// omitzero, a desc tag describes it, and a jsonschema tag constrains it.
//
//	type Query struct {
//		City string `json:"city" desc:"The city, such as Denver, CO"`
//		Days int    `json:"days,omitempty" jsonschema:"minimum=1,maximum=7,default=3"`
//	}
//
// A string that fn returns is sent as text, an [Output] or [Block] as it is, and
// anything else as JSON, with [] for a nil slice. An error's text is sent to the model,
// and the run goes on.
func Func[In, Out any](name, description string, fn func(context.Context, In) (Out, error), opts ...Option) *Tool {
	s := typed[In](name, description)
	if fn == nil {
		s.faults = append(s.faults, errNilHandler)
	}
	s.handler = func(ctx context.Context, input json.RawMessage) (Output, error) {
		in, err := decodeForHandler[In](ctx, input)
		if err != nil {
			return Output{}, err
		}
		return handled(fn(ctx, *in))
	}
	return newTool(s, opts)
}

// Raw is like [Func] for a hand-written definition, in JSON Schema draft 2020-12.
func Raw[Out any](def Definition, fn func(context.Context, json.RawMessage) (Out, error), opts ...Option) *Tool {
	def.InputSchema = bytes.Clone(def.InputSchema)
	s := settings{def: def}
	if fn == nil {
		s.faults = append(s.faults, errNilHandler)
	}
	s.handler = func(ctx context.Context, input json.RawMessage) (Output, error) {
		return handled(fn(ctx, input))
	}
	return newTool(s, opts)
}

// Declare returns a tool with no handler. Its calls come back in
// [Result.Pending], valid and past any approval, for [Conversation.Answer].
func Declare[In any](name, description string, opts ...Option) *Tool {
	return newTool(typed[In](name, description), opts)
}

var errNilHandler = errors.New("the handler is nil; use Declare for a tool without one")

func typed[In any](name, description string) settings {
	return settings{def: Definition{Name: name, Description: description}, input: reflect.TypeFor[In]()}
}

// With returns a copy of t with more options.
func (t *Tool) With(opts ...Option) *Tool { return newTool(t.settings, opts) }

func newTool(s settings, opts []Option) *Tool {
	// The options append to these, which the tool that is copied still uses.
	s.faults = slices.Clip(s.faults)
	s.conditions = slices.Clip(s.conditions)
	s.examples = slices.Clip(s.examples)
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&s)
		}
	}
	t := &Tool{settings: s}
	t.compiled = sync.OnceValue(t.compile)
	return t
}

// ToolInfo describes a [Tool].
type ToolInfo struct {
	Definition                 // with the whole schema that input is checked against
	Sent       json.RawMessage // the definition as the API gets it
	Err        error           // why [New] would refuse the tool

	ReadOnly      bool
	Idempotent    bool // true for a read-only tool too
	NeedsApproval bool // for some input at least
	EndsRun       bool
	Declared      bool
	Deferred      bool
	Programmatic  bool
	Background    bool
	Timeout       time.Duration // zero if [Limits] decides
}

// Info describes t.
func (t *Tool) Info() ToolInfo {
	c := t.compiled()
	return ToolInfo{
		Definition:    Definition{t.def.Name, t.def.Description, bytes.Clone(c.source)},
		Sent:          bytes.Clone(c.sent),
		Err:           errors.Join(c.broken, c.refused),
		ReadOnly:      t.effect == journal.ReadOnly,
		Idempotent:    t.effect != journal.Writes,
		NeedsApproval: t.approval || len(t.conditions) > 0,
		EndsRun:       t.endsRun,
		Declared:      t.handler == nil,
		Deferred:      t.deferred,
		Programmatic:  t.programmatic,
		Background:    t.background,
		Timeout:       t.timeout,
	}
}
