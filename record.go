package tenon

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// formatVersion is the version of the records that docs/journal.md describes.
const formatVersion = 1

// A Kind says what a [Record] tells.
type Kind string

// The kinds of record. Later releases may add more.
const (
	KindOpening  Kind = "opening"  // the model, system prompt and tools
	KindUser     Kind = "user"     // a user's message
	KindReply    Kind = "reply"    // a reply of the model
	KindGate     Kind = "gate"     // a call got stricter flags, because its tool changed
	KindApproval Kind = "approval" // a call was approved or denied
	KindStart    Kind = "start"    // a call that is not read-only was about to run
	KindResult   Kind = "result"   // a call's result
	KindRewind   Kind = "rewind"   // the last exchange was left out of later requests
	KindStrip    Kind = "strip"    // thinking that the API refused was left out of later requests
	KindTools    Kind = "tools"    // tools were added or removed
)

var kinds = []Kind{KindOpening, KindUser, KindReply, KindGate, KindApproval, KindStart, KindResult, KindRewind, KindStrip, KindTools}

// A record is one line of a conversation's journal. Every word that the model is
// sent stands in a record, so that another release sends the same bytes.
type record struct {
	Version int       `json:"v"`
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"time"`
	Nonce   string    `json:"nonce,omitzero"` // lets a writer recognise its own record
	Micros  int64     `json:"micros,omitzero"`
	Waited  int64     `json:"waited_micros,omitzero"` // for all that its commit holds, where Micros says too little
	Nested  Usage     `json:"nested,omitzero"`        // of agents that ran inside tools

	Content jsontext.Value `json:"content,omitzero"` // an array of blocks
	Call    string         `json:"call,omitzero"`

	// opening
	Opening  *opening          `json:"opening,omitzero"`
	Metadata map[string]string `json:"metadata,omitempty"`

	// user
	Schema     jsontext.Value `json:"schema,omitzero"`     // of the answer
	Correction bool           `json:"correction,omitzero"` // ours, after a wrong answer

	// reply
	ID          string         `json:"id,omitzero"`
	Model       string         `json:"model,omitzero"`
	Stop        string         `json:"stop_reason,omitzero"`
	StopDetails jsontext.Value `json:"stop_details,omitzero"`
	Container   jsontext.Value `json:"container,omitzero"`
	Usage       Usage          `json:"usage,omitzero"`
	Discarded   bool           `json:"discarded,omitzero"`
	Fault       string         `json:"fault,omitzero"`  // stops the run
	Answer      jsontext.Value `json:"answer,omitzero"` // checked against the schema
	Plans       []plan         `json:"calls,omitempty"` // also of a gate

	// approval
	Denied bool   `json:"denied,omitzero"`
	By     string `json:"by,omitzero"`
	Reason string `json:"reason,omitzero"`

	// start
	Deadline time.Time `json:"deadline,omitzero"`

	// result
	Data    jsontext.Value `json:"data,omitzero"`
	IsError bool           `json:"is_error,omitzero"`
	Unknown bool           `json:"unknown,omitzero"`
	NotRun  bool           `json:"not_run,omitzero"`
	Late    bool           `json:"late,omitzero"` // never sent

	// rewind and strip
	Entry   int      `json:"entry,omitzero"`
	Block   int      `json:"block,omitzero"`
	Effects []string `json:"effects,omitempty"`

	// tools
	Rules map[string]rules `json:"rules,omitempty"`
}

// A plan is a call after its input was checked. It has all that deciding needs,
// so that a process with no tools can list, approve and answer calls.
type plan struct {
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Input    jsontext.Value `json:"input"`
	Toolset  string         `json:"toolset,omitzero"`
	Effect   effect         `json:"effect,omitzero"`
	Approval bool           `json:"approval,omitzero"`
	Declared bool           `json:"declared,omitzero"`
	EndsRun  bool           `json:"ends_run,omitzero"`

	checked bool // against this process's tool
}

// recordOptions are lax, since a handler's [Output.Data] may be someone else's JSON.
var recordOptions = json.JoinOptions(json.Deterministic(true),
	jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (r *record) encode() ([]byte, error) { return json.Marshal(r, recordOptions) }

func decodeRecord(data []byte) (*record, error) {
	r := new(record)
	err := json.Unmarshal(data, r, recordOptions)
	if err == nil && r.Version == formatVersion && slices.Contains(kinds, r.Kind) {
		return r, r.checkValues()
	}
	// Another version or kind may give any other field another type.
	var head struct {
		Version   int       `json:"v"`
		Kind      Kind      `json:"kind"`
		Time      time.Time `json:"time"`
		Skippable bool      `json:"skippable"`
	}
	switch headErr := json.Unmarshal(data, &head, recordOptions); {
	case head.Version > formatVersion:
		return nil, fmt.Errorf("it has format version %d and this program reads %d: upgrade Tenon", head.Version, formatVersion)
	case headErr != nil, slices.Contains(kinds, head.Kind) && err != nil:
		return nil, fmt.Errorf("it is damaged: %w", cmp.Or(headErr, err))
	case head.Version != formatVersion:
		return nil, errors.New("it has no format version")
	case head.Skippable:
		return &record{Version: head.Version, Kind: head.Kind, Time: head.Time}, nil
	}
	return nil, unknownValue("kind", string(head.Kind))
}

// checkValues refuses a flag from a later release, which might be stricter than any today.
func (r *record) checkValues() error {
	flags := slices.Collect(maps.Values(r.Rules))
	if r.Opening != nil {
		flags = slices.AppendSeq(flags, maps.Values(r.Opening.Rules))
	}
	for _, p := range r.Plans {
		flags = append(flags, rules{Effect: p.Effect})
	}
	for _, f := range flags {
		if f.Effect != writes && f.Effect != repeats && f.Effect != reads {
			return unknownValue("effect", string(f.Effect))
		}
		if f.Approval != "" && f.Approval != always && f.Approval != sometimes {
			return unknownValue("approval", f.Approval)
		}
	}
	return nil
}

func unknownValue(field, value string) error {
	return fmt.Errorf("its %s %.80q is unknown to this program: upgrade Tenon", field, value)
}

func (r *record) duration() time.Duration { return time.Duration(r.Micros) * time.Microsecond }
