package tenon

import (
	"context"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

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
	KindSummary  Kind = "summary"  // Conversation.Compact replaced the history in later requests
	KindRemote   Kind = "remote"   // a service that keeps its own history gave the conversation a name
	KindPost     Kind = "post"     // a message was posted; a later KindUser gives it to the model
	KindCancel   Kind = "cancel"   // the run was cancelled
	KindEdit     Kind = "edit"     // a person changed a call's input, and then approved it
	KindSuspend  Kind = "suspend"  // a handler left its call without a result for now
	KindProgress Kind = "progress" // a note on a call, or what its sub-agent has used
	KindWake     Kind = "wake"     // a suspended call's handler is to run again
	KindDetach   Kind = "detach"   // the model was told that a call is still running
	KindArrival  Kind = "arrival"  // the model was given the result of such a call
	KindFlatten  Kind = "flatten"  // those two are sent as plain messages from here on
	KindHold     Kind = "hold"     // a hook asked a person about a message, a request or a reply
	KindVerdict  Kind = "verdict"  // a hook allowed a request, or denied one or a reply
	KindUpgrade  Kind = "upgrade"  // the model, system prompt and tools were replaced
	KindFork     Kind = "fork"     // the records before it are copies of another conversation's
)

// A Record is one step in a conversation's history.
type Record struct {
	Kind     Kind          `json:"kind"`
	Time     time.Time     `json:"time"`
	Duration time.Duration `json:"duration,omitzero"`
	Usage    Usage         `json:"usage,omitzero"`

	// Content is the system prompt of an opening, or what a message, a reply, a
	// summary, a rewind or a change of tools says.
	Content []Block `json:"content,omitempty"`

	PostID     string `json:"post_id,omitzero"`    // the id that a post was given by [Conversation.PostOnce]
	Posted     bool   `json:"posted,omitzero"`     // a message that delivers the oldest post which waits
	Correction bool   `json:"correction,omitzero"` // a message that Tenon wrote, to send a wrong answer back

	Model      string `json:"model,omitzero"` // of an opening or a reply
	StopReason string `json:"stop_reason,omitzero"`
	Fault      string `json:"fault,omitzero"`  // why a reply stopped the run
	Calls      []Call `json:"calls,omitempty"` // that a reply made, or the one that the record is about

	Note       string   `json:"note,omitzero"`        // of progress or a suspension
	ForkedFrom string   `json:"forked_from,omitzero"` // the id of the conversation that a fork has copied
	Warnings   []string `json:"warnings,omitempty"`   // of a reply; see [Result.Warnings]

	Decision Decision `json:"decision,omitzero"` // of an approval, a verdict or a cancel
	Denied   bool     `json:"denied,omitzero"`

	// Unsent marks a reply or a summary that was discarded, or a result that came too
	// late. It also marks each part of a reply that was continued, as the last has it all.
	Unsent bool `json:"unsent,omitzero"`

	// Rewound marks what [Conversation.Rewind] has since left out of later requests.
	Rewound bool `json:"rewound,omitzero"`

	// Partial marks an unsent reply that was not discarded, but left for the next request to continue.
	Partial bool `json:"partial,omitzero"`

	// Interrupted marks an unsent reply that a cancel cut short. Its text is for display.
	Interrupted bool `json:"interrupted,omitzero"`

	// Withheld marks a reply that is not to be shown, unless the hold after it is approved.
	Withheld bool `json:"withheld,omitzero"`
}

// History returns every record, also those that [Conversation.Rewind] left out.
func (c *Conversation) History() []Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	j := c.committed()
	return exportRecords(j, slices.Concat(j.Records, c.late))
}

// HistoryFrom is like [Conversation.History], but begins at a position, the first record
// being at 0. Its cost does not grow with the records that it skips.
func (c *Conversation) HistoryFrom(position int) []Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	j := c.committed()
	position = min(max(position, 0), len(j.Records))
	return exportRecords(j, j.Records[position:])
}

// Refresh takes in the records that other processes have stored since this
// Conversation last read or wrote, and returns them. The methods that change a
// conversation need no Refresh. To watch a run, see [Conversation.Follow].
func (c *Conversation) Refresh(ctx context.Context) ([]Record, error) {
	c.mu.Lock()
	known := c.stored
	c.mu.Unlock()
	var added []Record
	err := c.use(ctx, func() error {
		added = exportRecords(c.journal, c.journal.Records[known:])
		return nil
	})
	return added, err
}

func exportRecords(j *journal.Journal, records []*journal.Record) []Record {
	var history []Record
	for _, r := range records {
		history = append(history, exportRecord(j, r))
	}
	return history
}

func exportRecord(j *journal.Journal, r *journal.Record) Record {
	h := Record{
		Kind: Kind(r.Kind), Time: r.Time, Duration: r.Duration(), Usage: Usage(r.Usage.Add(r.Nested)),
		Model: r.Model, StopReason: r.Stop, Fault: r.Fault, Warnings: slices.Clone(r.Warnings),
		Decision: Decision{r.By, r.Reason}, Denied: r.Denied, Unsent: r.Discarded || r.Late,
		Note: r.Note, ForkedFrom: r.From, Rewound: j.Rewound(r),
		Posted: r.Posted, Correction: r.Correction, Interrupted: r.Interrupted, Withheld: r.Withheld,
		Partial: r.Partial && r.Stop != "", // a try that broke off added nothing
	}
	for _, p := range r.Plans {
		call := exportPlan(p)
		call.NeedsApproval = p.NeedsApproval
		h.Calls = append(h.Calls, call)
	}
	if call := j.Call(r.Call); call != nil && r.Kind != journal.KindEdit { // an edit has the input of its own time
		h.Calls = []Call{exportPlan(call.Plan)}
	}
	if r.Kind == journal.KindPost {
		h.PostID = r.ID
	}
	switch r.Kind {
	case journal.KindOpening, journal.KindUpgrade:
		h.Model = r.Opening.Model
		h.Content = exportBlocks(content.Decode(r.Opening.System))
	case journal.KindResult:
		h.Calls[0].Result = exportResult(r, content.Decode(r.Content))
	default:
		h.Content = exportBlocks(content.Decode(r.Content))
	}
	return h
}
