package eval

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon"
)

// reportVersion changes only if a reader of the old files could misread a new one.
const reportVersion = 1

// maxShown is how many characters of a message a report keeps.
const maxShown = 2000

// results is a report as it is saved. The format is described in docs/reference/eval.md, and
// can only gain fields.
type results struct {
	Version       int           `json:"version"`
	Started       time.Time     `json:"started"`
	Duration      time.Duration `json:"duration"`
	TrialsPerCase int           `json:"trials_per_case"`  // as planned
	Stopped       string        `json:"stopped,omitzero"` // why it ended early, if it did

	Comparison *Comparison      `json:"comparison,omitzero"` // if there are two variants
	Variants   []variantResults `json:"variants"`
	Cases      []caseRecord     `json:"cases"`
}

type variantResults struct {
	Name    string             `json:"name,omitzero"`
	Model   string             `json:"model"`
	Summary summary            `json:"summary"`
	Usage   tenon.Usage        `json:"usage"` // including trials that were cut off
	Tools   []tenon.Definition `json:"tools,omitempty"`
	Trials  []trial            `json:"trials"`
}

// A trial is one try of one case.
type trial struct {
	Case     string        `json:"case"`
	Number   int           `json:"number"` // among the case's, from 1
	Outcome  outcome       `json:"outcome"`
	Detail   string        `json:"detail,omitzero"` // what was wrong
	Calls    []madeCall    `json:"calls,omitempty"`
	Text     string        `json:"text,omitzero"` // the start of the last reply
	Usage    tenon.Usage   `json:"usage"`
	Duration time.Duration `json:"duration"`
}

type madeCall struct {
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input,omitempty"` // as the model wrote it
}

func (c madeCall) String() string { return c.Tool + "(" + spell(c.Input) + ")" }

// A caseRecord is what a report keeps of a [Case].
type caseRecord struct {
	Name    string       `json:"name"`
	History []turn       `json:"history,omitempty"`
	Prompt  string       `json:"prompt"`
	Calls   []wantedCall `json:"calls"`
	Ordered bool         `json:"ordered,omitzero"`
	Answer  string       `json:"answer,omitzero"` // what it must be, in words
}

// Question returns the last that the user said.
func (c caseRecord) Question() string {
	for _, t := range slices.Backward(c.History) {
		if c.Prompt == "" && t.Kind == "user" {
			return t.Text
		}
	}
	return c.Prompt
}

// A turn is a piece of a case's history.
type turn struct {
	Kind string `json:"kind"`          // user, assistant, call, result or error
	Tool string `json:"tool,omitzero"` // of a call
	Text string `json:"text"`          // its start; of a call, the input
}

type wantedCall struct {
	Tool  string            `json:"tool"`
	Input map[string]string `json:"input,omitempty"` // what each parameter must be, in words
}

func (c wantedCall) String() string { return c.Tool + "(" + joinFields(c.Input) + ")" }

func joinFields(fields map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		parts = append(parts, name+": "+fields[name])
	}
	return strings.Join(parts, ", ")
}

// A summary scores one variant. A trial that met an [apiFailure] counts only in Outcomes.
type summary struct {
	Accuracy float64 `json:"accuracy"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`

	Cases  int `json:"cases"`  // that have a scored trial
	Always int `json:"always"` // cases that passed every time
	Never  int `json:"never"`

	Outcomes  map[outcome]int `json:"outcomes"`            // trials of each
	Confusion []confusion     `json:"confusion,omitempty"` // most frequent first
}

// A confusion is a cell of the confusion matrix: how often one tool was called
// where another, or the same, was expected. An empty name means no call.
type confusion struct {
	Expected string `json:"expected"`
	Called   string `json:"called"`
	Count    int    `json:"count"`
}
