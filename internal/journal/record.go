package journal

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Version is the version of the records that docs/reference/journal.md describes.
const Version = 1

// A Record is one line of a journal. Every word that the model is sent stands in a
// record, so that another release sends the same bytes.
//
// The order of the fields is that of the stored bytes. docs/reference/journal.md says what each means.
type Record struct {
	Version   int       `json:"v"`
	Kind      Kind      `json:"kind"`
	Time      time.Time `json:"time"`
	Skippable bool      `json:"skippable,omitzero"` // a program that does not know the kind may pass over it
	Input     bool      `json:"input,omitzero"`     // it came from outside the run, which takes it in and goes on
	Nonce     string    `json:"nonce,omitzero"`     // lets a writer recognise its own record

	// Micros is how long the request or the call took. Waited is time toward the
	// run's limit that Micros would miss, such as that of a whole batch of reads.
	Micros int64 `json:"micros,omitzero"`
	Waited int64 `json:"waited_micros,omitzero"`

	Nested  Usage          `json:"nested,omitzero"`  // of agents that ran inside tools
	Content jsontext.Value `json:"content,omitzero"` // an array of blocks
	Call    string         `json:"call,omitzero"`    // the id of the call that the record is about

	// Of an opening or a reply: the cloud that the writer's client talks to, unless it is Anthropic's own API.
	Cloud string `json:"cloud,omitzero"`

	// Of an opening or an upgrade:
	Opening  *Opening          `json:"opening,omitzero"`
	Origin   *Origin           `json:"origin,omitzero"`
	Metadata map[string]string `json:"metadata,omitempty"`

	// Of a user's message:
	Schema      jsontext.Value `json:"schema,omitzero"`       // that the answer must match
	Correction  bool           `json:"correction,omitzero"`   // Tenon wrote it, after a wrong answer
	Posted      bool           `json:"posted,omitzero"`       // it delivers the oldest post
	KeepsDoubts bool           `json:"keeps_doubts,omitzero"` // it was posted before they arose

	// Of a reply or a summary:
	ID          string         `json:"id,omitzero"` // also of a post, from its sender
	Model       string         `json:"model,omitzero"`
	Stop        string         `json:"stop_reason,omitzero"` // empty if the reply broke off
	StopDetails jsontext.Value `json:"stop_details,omitzero"`
	Container   jsontext.Value `json:"container,omitzero"`
	Usage       Usage          `json:"usage,omitzero"`
	Discarded   bool           `json:"discarded,omitzero"`   // it is not part of the history
	Partial     bool           `json:"partial,omitzero"`     // it is discarded, but the next request continues it
	Interrupted bool           `json:"interrupted,omitzero"` // it is discarded for a cancel, and its text is for display
	Withheld    bool           `json:"withheld,omitzero"`    // it is not shown until a person allows it
	Fault       string         `json:"fault,omitzero"`       // why it stops the run
	Warnings    []string       `json:"warnings,omitempty"`   // what the service left out, and went on without
	Answer      jsontext.Value `json:"answer,omitzero"`      // checked against the schema
	Plans       []Plan         `json:"calls,omitempty"`      // also of a gate, an edit, a hold, a fork and a sub-agent's suspension

	// Of an approval, a verdict or a cancel:
	Denied bool   `json:"denied,omitzero"`
	By     string `json:"by,omitzero"`
	Reason string `json:"reason,omitzero"`

	// Of a start:
	Deadline time.Time `json:"deadline,omitzero"`

	// Of a result:
	Data    jsontext.Value `json:"data,omitzero"`
	IsError bool           `json:"is_error,omitzero"`
	Unknown bool           `json:"unknown,omitzero"` // the call may have taken effect
	NotRun  bool           `json:"not_run,omitzero"` // the handler never began
	Late    bool           `json:"late,omitzero"`    // the call had a result already, so this one is never sent

	// Of a rewind or a strip:
	Entry   int      `json:"entry,omitzero"`
	Block   int      `json:"block,omitzero"`
	Effects []string `json:"effects,omitempty"`

	// Of progress, a suspension or a wake:
	Note       string `json:"note,omitzero"`
	ChildTotal Usage  `json:"child_total,omitzero"` // of the call's sub-agent; Usage has what is new

	// Of a detachment:
	Running bool `json:"running,omitzero"` // it is sent in the API's own form

	// Of a fork:
	From string `json:"from,omitzero"`

	// Of a change of tools:
	Rules map[string]Rules `json:"rules,omitempty"`
}

// Duration returns how long the request or the call took.
func (r *Record) Duration() time.Duration { return time.Duration(r.Micros) * time.Microsecond }

// An Opening is how every request of a conversation begins. Only an upgrade changes it,
// since the prompt cache and the signatures of thinking both cover it.
type Opening struct {
	Model  string           `json:"model,omitzero"` // none for a call outside a conversation
	Betas  []string         `json:"betas,omitempty"`
	System jsontext.Value   `json:"system,omitzero"`
	Tools  jsontext.Value   `json:"tools,omitzero"`
	Cache  jsontext.Value   `json:"cache_control,omitzero"`
	Rules  map[string]Rules `json:"rules,omitempty"`
	Wait   bool             `json:"wait,omitzero"` // Tools has the API's wait tool

	AnswerSchema jsontext.Value `json:"answer_schema,omitzero"` // for each message that has no schema of its own
}

// Rules are what a conversation remembers of a tool besides its definition, so
// that a later version of the program cannot loosen them.
type Rules struct {
	Effect   Effect         `json:"effect,omitzero"`
	Approval string         `json:"approval,omitzero"` // Always, Sometimes or none
	Schema   jsontext.Value `json:"schema,omitzero"`   // the whole schema, if the definition has less
	Imported bool           `json:"imported,omitzero"`
}

// The values of [Rules.Approval].
const (
	Always    = "always"
	Sometimes = "sometimes" // a condition on the input decides
)

// A Plan is a call after its input was checked. It has all that deciding needs,
// so that a process with no tools can list, approve and answer calls.
type Plan struct {
	ID            string         `json:"id"`
	Name          string         `json:"name"`
	Input         jsontext.Value `json:"input"`
	Toolset       string         `json:"toolset,omitzero"`
	Caller        string         `json:"caller,omitzero"` // the id of the server call whose code made this one
	Effect        Effect         `json:"effect,omitzero"`
	NeedsApproval bool           `json:"approval,omitzero"` // whether or not it has been given
	Declared      bool           `json:"declared,omitzero"` // it has no handler, so the application answers it
	EndsRun       bool           `json:"ends_run,omitzero"`

	Reason     string `json:"reason,omitzero"`     // why a hook asks for approval
	Child      string `json:"child,omitzero"`      // the id of the conversation of the sub-agent that runs it
	Background bool   `json:"background,omitzero"` // once it is suspended, the conversation goes on
	Outdated   bool   `json:"outdated,omitzero"`   // it fits the schema that was offered, and not today's
	Waits      bool   `json:"waits,omitzero"`      // it calls the wait tool, which the journal answers itself
	Step       bool   `json:"step,omitzero"`       // it is no call, but a step that a hook holds
	Note       string `json:"note,omitzero"`       // of a sub-agent's call, when that sub-agent came to wait
}

// An Effect says what a call does to the world.
type Effect string

// The effects, from the strictest to the loosest.
const (
	Writes     Effect = ""           // it runs alone, and at most once
	Idempotent Effect = "idempotent" // it runs alone, and may run again
	ReadOnly   Effect = "read_only"  // it runs beside other reads, and may run again
)

func (e Effect) stricter(other Effect) Effect {
	if e == ReadOnly || other == Writes {
		return other
	}
	return e
}
