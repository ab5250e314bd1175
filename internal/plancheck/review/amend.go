package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
)

type targetInput struct {
	ID string `json:"id" desc:"A refused call's id, such as R2, or a finding's number, such as 14"`
}

type amendInput struct {
	targetInput
	Set map[string]any `json:"set,omitempty" desc:"The fields of the original call to replace, with null for one to remove. A list is replaced whole"`
}

func (r recorder) amend(ctx context.Context, in amendInput) (tenon.Output, error) {
	v := r.verifier(ctx)
	d, err := v.target(in.ID)
	if err != nil {
		return tenon.Output{}, err
	}
	switch {
	case d.Input == nil && v.isEarlierComment(d.Amends):
		return tenon.Output{}, fmt.Errorf("finding %d is an earlier comment: call %s with comment set to its number", d.Amends, RecordTool)
	case d.Input == nil:
		return tenon.Output{}, fmt.Errorf("finding %d stands for several rows, or is from an earlier round: withdraw it, and record it again", d.Amends)
	}
	if d.Input, err = d.mended(ctx, in.Set); err != nil {
		return tenon.Output{}, fmt.Errorf("set must hold fields of %s: %w", d.Tool, err)
	}
	return v.submit(ctx, d)
}

// beginAmendment prepares to check a finding in place of old, which another conversation
// may have recorded. Only a new verdict needs its sections to be read again.
func (v *verifier) beginAmendment(old Finding, verdict Verdict) {
	v.amended = &old
	if verdict != old.Verdict {
		return
	}
	for _, cited := range old.Citations() {
		v.sections = slices.Insert(v.sections, 0, readSection{&cited.Section, cited.Number})
	}
}

// mended returns the draft's input with some fields replaced, held to the schema of its tool.
func (d draft) mended(ctx context.Context, set map[string]any) (json.RawMessage, error) {
	var fields map[string]any
	if err := json.Unmarshal(d.Input, &fields); err != nil {
		return nil, err
	}
	maps.Copy(fields, set)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	input, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	if d.Tool == ColumnTool {
		return checked[columnInput](ctx, input)
	}
	return checked[laterInput](ctx, input)
}

// checked returns input as a tool that takes an In would get it, or else that tool's complaint.
func checked[In any](ctx context.Context, input json.RawMessage) (valid json.RawMessage, err error) {
	echo := tenon.Func("check", "Returns nothing.", func(_ context.Context, in In) (_ string, err error) {
		valid, err = json.Marshal(in)
		return "", err
	}, tenon.ReadOnly())
	call, err := echo.Call(ctx, tenon.CallRequest{Input: input})
	if err != nil {
		return nil, err
	}
	if call.Result.IsError {
		return nil, errors.New(strings.TrimPrefix(call.Result.Text(), "Error: "))
	}
	return valid, nil
}

type withdrawInput struct {
	targetInput
	Reason string `json:"reason" desc:"Why, for the reviewer" jsonschema:"maxLength=2000"`
}

func (r recorder) withdraw(ctx context.Context, in withdrawInput) (tenon.Output, error) {
	v := r.verifier(ctx)
	d, err := v.target(in.ID)
	if err != nil {
		return tenon.Output{}, err
	}
	reason := oneLine(in.Reason)
	if reason == "" {
		return tenon.Output{}, errors.New("reason is empty: tell the reviewer why")
	}
	if d.ID != "" {
		a, _ := v.openDraft(d.ID)
		data := recorded{Closes: d.ID}
		if a.Fails || d.Tool == RecordTool && a.mayFail() { // a column's other rows are left among what is not checked
			data.Note = withdrawal("a refused finding", a.Explanation, reason, a.Section, a.Evidence)
		}
		return output("Dropped.", data), nil
	}
	if v.isEarlierComment(d.Amends) {
		return tenon.Output{}, fmt.Errorf("comment %d was sent to the applicant, so only the reviewer can withdraw it: follow it up, or use %s", d.Amends, NoteTool)
	}
	e, _ := v.ledger.standing(d.Amends)
	f := e.Finding
	if e, _, err = v.ledger.enter(ctx, entry{Finding: Finding{Number: f.Number}, Withdrawn: true}); err != nil {
		return tenon.Output{}, err
	}
	return output("Withdrawn.", recorded{Entries: []entry{e}, Note: f.withdrawal(reason)}), nil
}

// withdrawal returns what the reviewer is told when a finding goes, if it is a comment.
func (f *Finding) withdrawal(reason string) *Note {
	if f.Verdict == Complies {
		return nil
	}
	return withdrawal(fmt.Sprint("finding ", f.Number), f.Explanation, reason, f.Citation.Number, f.Evidence)
}

func withdrawal(what, explanation, reason, section string, e Evidence) *Note {
	text := fmt.Sprintf("%s, “%s” The model's reason: %s", what, oneLine(explanation), reason)
	return &Note{Text: text, Section: section, Place: e.Place, Passages: e.Passages, Withdrawn: true}
}

// target returns the refused call with an id, or the call that would make a finding again.
func (v *verifier) target(id string) (draft, error) {
	id = strings.ToUpper(strings.TrimSpace(id))
	a, isDraft := v.openDraft(id)
	d := a.Draft
	if !isDraft {
		number, _ := strconv.Atoi(id)
		e, ok := v.ledger.standing(number)
		if !ok {
			return draft{}, fmt.Errorf("%.40q is neither a finding that stands nor a refused call that is still open", id)
		}
		d = draft{Tool: RecordTool, Input: e.Input, Amends: number}
	}
	decided, err := v.decided(d.Amends)
	if decided {
		err = fmt.Errorf("the reviewer has decided on finding %d, so it stays: use %s to tell them what you see", d.Amends, NoteTool)
	}
	return d, err
}

// openDraft returns the refused call with an id, unless it has been mended or dropped.
// That a later call resembles it does not close it.
func (v *verifier) openDraft(id string) (attempt, bool) {
	for _, call := range slices.Backward(v.finished) {
		switch data := dataOf(call); {
		case id == "":
		case data.Refusal != nil && data.Refusal.Draft.ID == id:
			return claimOf(call, data), true
		case data.Closes == id:
			return attempt{}, false
		}
	}
	return attempt{}, false
}

func (r *run) isDecided(number int) (bool, error) {
	all, err := r.decisions(r.m.ID)
	_, decided := all.Findings[number]
	return decided, err
}
