package tenon

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// A Call is the model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`

	// Input is what the handler gets: checked, and with its defaults filled in.
	// For a call that was refused, it is what the model wrote.
	Input json.RawMessage `json:"input"`

	// Caller is set if code that the model wrote made the call. It is the id of the
	// server call that runs that code. See [Programmatic].
	Caller string `json:"caller,omitzero"`

	// Child is the id of the conversation of the sub-agent that runs the call, if one does.
	Child string `json:"child,omitzero"`

	// Usage is what that sub-agent has used. It is set in a [Result], whose own usage includes it.
	Usage Usage `json:"usage,omitzero"`

	Reason    string `json:"reason,omitzero"`    // why a hook asks for approval
	Suspended bool   `json:"suspended,omitzero"` // see [Suspend]
	Progress  string `json:"progress,omitzero"`  // the last note on it

	NeedsApproval bool        `json:"needs_approval,omitzero"` // and has none yet
	Result        *CallResult `json:"result,omitzero"`         // nil until it has finished
}

// A CallResult is how a call ended.
type CallResult struct {
	Content  []Block         `json:"content"`       // what the model is sent; never empty, unless code made the call
	Data     json.RawMessage `json:"data,omitzero"` // from [Output.Data]
	IsError  bool            `json:"is_error,omitzero"`
	Unknown  bool            `json:"unknown,omitzero"` // an error that may have taken effect
	Duration time.Duration   `json:"duration,omitzero"`
}

// Text returns the text blocks of the result, joined by newlines.
func (r *CallResult) Text() string { return content.JoinText(importBlocks(r.Content), "\n") }

// What these return is the caller's own. It shares nothing with the journal that could be changed.

func exportPlan(p journal.Plan) Call {
	return Call{ID: p.ID, Name: p.Name, Input: bytes.Clone(p.Input), Caller: p.Caller, Child: p.Child, Reason: p.Reason}
}

func exportCall(c *journal.Call) Call {
	call := exportPlan(c.Plan)
	call.NeedsApproval = c.Status == journal.Held
	call.Suspended = c.Status == journal.Suspended
	call.Progress = c.Progress
	if c.Result != nil {
		call.Result = exportResult(c.Result, c.Content)
	}
	return call
}

func exportCalls(calls []*journal.Call) []Call {
	exported := slices.Grow([]Call(nil), len(calls))
	for _, c := range calls {
		exported = append(exported, exportCall(c))
	}
	return exported
}

func exportResult(r *journal.Record, blocks []content.Block) *CallResult {
	return &CallResult{
		Content: exportBlocks(blocks), Data: bytes.Clone(r.Data),
		IsError: r.IsError, Unknown: r.Unknown, Duration: r.Duration(),
	}
}
