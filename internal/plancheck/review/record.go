package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A recorder checks and records what the model finds in one conversation.
type recorder struct {
	shelf      shelf
	submission *submission
	ledger     *ledger
	given      []Fact                         // by the reviewer
	decided    func(number int) (bool, error) // whether the reviewer has decided on a finding
	history    func() []tenon.Record          // of the conversation
	part       int                            // 0 in another pass than the checks
	pass       Pass
	carried    *carried // nil in a first round
	own        extent   // the passages of that part
	basic      bool     // see [manifest.isBasic]
}

// A verifier is a recorder during one call, with what its conversation has read and seen.
type verifier struct {
	recorder
	finished []tenon.Call
	sections []readSection
	views    []view
	unread   *codes.Section // that was cited and not read, for the refusal to print
	amended  *Finding       // that the call would replace
}

func (r recorder) verifier(ctx context.Context) *verifier {
	v := &verifier{recorder: r, finished: tenon.ScopeFrom(ctx).Finished}
	latest := sync.OnceValue(r.latestCalls)
	for _, call := range v.finished {
		mayShow := call.Name == LookupTool || call.Name == ViewTool || call.Name == ViewCodeTool
		if !mayShow && !call.Result.IsError {
			continue
		}
		data := dataOf(call)
		if data.Section != nil && call.Name == LookupTool {
			v.sections = append(v.sections, readSection{data.Section, subject(call)})
		} else if data.Section != nil {
			v.sections = append(v.sections, readSection{data.Section, data.Section.Number})
		}
		// Words that the model wrote before an image reached it were not read there.
		if data.View != nil && !slices.ContainsFunc(latest(), func(c tenon.Call) bool { return c.ID == call.ID }) {
			v.views = append(v.views, *data.View)
		}
	}
	return v
}

// latestCalls returns those of the reply that is being answered.
func (r recorder) latestCalls() []tenon.Call {
	for _, record := range slices.Backward(r.history()) {
		if record.Kind == tenon.KindReply && !record.Unsent {
			return record.Calls
		}
	}
	return nil
}

// A draft is a call to record_finding or check_column. One that is refused is kept, to be mended.
type draft struct {
	ID     string          `json:"id,omitzero"` // such as "R2", once it has been refused
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`
	Amends int             `json:"amends,omitzero"` // the number of the finding that it would replace
}

// submitAs returns the handler of a tool whose calls are drafts.
func submitAs[In any](r recorder, tool string) func(context.Context, In) (tenon.Output, error) {
	return func(ctx context.Context, in In) (tenon.Output, error) {
		input, err := json.Marshal(in)
		if err != nil {
			return tenon.Output{}, err
		}
		return r.verifier(ctx).submit(ctx, draft{Tool: tool, Input: input})
	}
}

// submit records a draft's findings, or refuses it. Its result in the journal is the only copy of them.
func (v *verifier) submit(ctx context.Context, d draft) (tenon.Output, error) {
	if d.Tool == ColumnTool {
		return v.submitColumn(ctx, d)
	}
	var later laterInput
	if err := json.Unmarshal(d.Input, &later); err != nil {
		return tenon.Output{}, err
	}
	in := later.findingInput
	old, amends := v.ledger.standing(d.Amends)
	if amends && v.isEarlierComment(d.Amends) {
		later.Comment = d.Amends
	}
	if later.Comment != 0 {
		return v.followUp(ctx, d, later)
	}
	if amends {
		v.beginAmendment(old.Finding, in.Verdict)
	}
	c := v.newClaim(in)
	err := c.measure(ctx)
	if err == nil {
		err = c.checkReasoning()
	}
	if err := errors.Join(err, c.checkWords()); err != nil {
		return v.refuse(ctx, d, c, err)
	}

	f := c.finding()
	data := recorded{Closes: d.ID}
	if old := v.amended; old != nil {
		f.Number, f.Part = old.Number, old.Part
		if f.Verdict == Complies {
			data.Note = old.withdrawal(oneLine(f.Explanation))
		}
	}
	e, isNew, err := v.ledger.enter(ctx, entry{Finding: f, Input: d.Input})
	if err != nil {
		return tenon.Output{}, err
	}
	if !isNew {
		repeat := recorded{Refusal: &refusal{Evidence: f.Evidence, Repeated: true}, Closes: d.ID}
		return output("", repeat), fmt.Errorf("this is already recorded, as finding %d: go on to the next statement", e.Finding.Number)
	}
	text := fmt.Sprintf("Recorded as finding %d.", e.Finding.Number)
	if amends {
		text = fmt.Sprintf("Finding %d is changed as you asked.", e.Finding.Number)
	}
	if f.Comparison != nil {
		text += " " + f.Comparison.worked()
	}
	if c.unread != "" {
		text += fmt.Sprintf(" The program cannot read %.80q as a figure, so this is labelled as your judgement.", c.unread)
	}
	data.Entries = []entry{e}
	return output(text, data), nil
}

// refuse sends a draft back, and keeps it under an id by which it can be mended.
func (v *verifier) refuse(ctx context.Context, d draft, c *claim, reason error) (tenon.Output, error) {
	data := recorded{Closes: d.ID, Section: v.unread}
	if d.ID == "" {
		d.ID = v.nextDraftID()
	}
	data.Refusal = &refusal{
		Draft: d, Reason: reason.Error(), Evidence: c.Evidence,
		SectionRead: c.cited.Number != "", Quote: c.cited.Quote, Arithmetic: errors.Is(reason, errArithmetic),
		Fails: c.Comparison != nil && c.Comparison.Account != "" && !c.Comparison.Passes && !c.open,
	}
	if !v.basic {
		reason = fmt.Errorf("%w\nThis call is kept as %s: mend it with %s, or drop it with %s", reason, d.ID, AmendTool, WithdrawTool)
	}
	if v.unread != nil {
		reason = fmt.Errorf("%w\n\n%s", reason, v.shelf.sectionText(ctx, v.unread, ""))
	}
	return output("", data), reason
}

func (v *verifier) nextDraftID() string {
	taken := map[string]bool{"": true}
	for a := range refusals(v.finished) {
		taken[a.Draft.ID] = true
	}
	return fmt.Sprint("R", len(taken))
}
