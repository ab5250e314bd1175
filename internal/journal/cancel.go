package journal

import (
	"time"

	"github.com/tenon/tenon/internal/content"
)

// Cancel returns the records that stop the run until the next message. They close every
// call but one that has started, whose result is still to be recorded. If there is
// nothing to stop, there are none.
func (j *Journal) Cancel(by, reason string, now time.Time) []*Record {
	if d := j.Decide(Limits{}, now); d.Action == Finish || d.Cancel != nil {
		return nil
	}
	var records []*Record
	for c := range j.Unfinished {
		if c.Status != Started {
			records = append(records, c.close("the run was cancelled"))
		}
	}
	return append(records, &Record{Kind: KindCancel, By: by, Reason: reason})
}

func (j *Journal) applyCancel(r *Record) {
	j.Run.cancel = r
	j.History.partial = nil
	j.dropHolds()
	for c := range j.Unfinished {
		c.cancelled = true
	}
	for _, p := range j.posts {
		p.dormant = true
	}
}

// Cancelled reports whether the run has been cancelled, and no message has been delivered since.
func (j *Journal) Cancelled() bool { return j.Run.cancel != nil }

// Interrupted marks the record of a reply that a cancel cut short, or that came after
// one. Its text is kept for display, and nothing else of it counts but its usage.
func Interrupted(r *Record, text string) *Record {
	return &Record{
		Kind: KindReply, Discarded: true, Interrupted: true, Content: content.Encode(content.Text(text)),
		ID: r.ID, Model: r.Model, Cloud: r.Cloud, Micros: r.Micros, Usage: r.Usage,
	}
}
