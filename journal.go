package tenon

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A journal is a conversation's records and what follows from them. It does no
// I/O and reads no clock: the same records always give the same journal.
type journal struct {
	records  []*record
	opening  *opening
	metadata map[string]string
	history
	tools toolset

	calls    map[string]*call
	finished []Call // of the replies whose calls all have results, in order
	total    Usage
	turn
}

// A turn is the state that a user's message resets.
type turn struct {
	usage       Usage
	elapsed     time.Duration
	since       int                  // where this turn's calls begin in finished
	doubtful    map[string]bool      // tools with a call of unknown outcome
	unsure      map[[2]string]string // the first tries of such idempotent calls, by name and input
	fault       *ReplyError
	text        string
	schema      []byte // of the answer
	answer      []byte
	corrections int
	cuts        int    // replies in a row that ran out of tokens
	stripped    bool   // thinking was stripped since the last reply
	failing     string // the last reply's calls, if they all failed
	repeats     int
}

// A call is a plan and what has become of it.
type call struct {
	plan
	approval *record
	start    *record
	record   *record // of the result
	result   *CallResult

	firstTry string // the idempotent call of unknown outcome that it repeats, and whose key it has
	handed   bool   // to the caller, before its tool became doubtful
	size     *size  // of the result, once it has been needed
}

func (c *call) likeness() [2]string { return [2]string{c.Name, string(c.Input)} }

func (c *call) export() Call {
	return Call{ID: c.ID, Name: c.Name, Input: slices.Clip([]byte(c.Input)), Result: c.result}
}

// export also says whether the call waits for approval, which depends on the others.
func (j *journal) export(c *call) Call {
	call := c.export()
	call.NeedsApproval = j.needsApproval(c)
	return call
}

func (j *journal) needsApproval(c *call) bool {
	doubtful := j.doubtful[c.Name] && !c.handed && (c.firstTry == "" || c.Effect != repeats)
	return (c.Approval || doubtful) && c.approval == nil && c.start == nil && c.result == nil
}

// replay returns the journal of records that were applied once before.
func replay(records []*record) journal {
	var j journal
	for _, r := range records {
		_ = j.apply(r)
	}
	return j
}

// apply adds a record, or says why it cannot follow the others and changes nothing.
func (j *journal) apply(r *record) error {
	if err := j.admit(r); err != nil {
		return err
	}
	switch c := j.calls[r.Call]; r.Kind {
	case KindOpening:
		j.opening, j.metadata, j.calls = r.Opening, r.Metadata, map[string]*call{}
		j.tools = toolset{opening: r.Opening, rules: r.Opening.Rules}
	case KindUser:
		if r.Correction {
			j.corrections++
		} else {
			j.turn = turn{since: len(j.finished), schema: r.Schema}
		}
		j.held = append(j.held, newEntry(r))
	case KindReply:
		j.applyReply(r)
	case KindGate:
		for _, p := range r.Plans {
			j.calls[p.ID].plan = p
		}
	case KindApproval:
		if !r.Denied { // a denial is followed by its result
			c.approval = r
		}
	case KindStart:
		c.start = r
	case KindResult:
		if !r.Late {
			j.applyResult(c, r)
		}
	case KindRewind:
		j.rewind(r)
		j.fault, j.text, j.answer, j.cuts, j.failing, j.repeats = nil, "", nil, 0, "", 0
	case KindStrip:
		j.strip(r.Entry, r.Block)
		j.stripped = true
	case KindTools:
		j.tools.apply(r)
		j.changes = append(j.changes, decodeBlocks(r.Content)...)
	}
	if j.release() {
		j.text, j.answer = "", nil
	}
	used := r.Usage.Add(r.Nested)
	j.usage, j.total = j.usage.Add(used), j.total.Add(used)
	if n := len(j.records); n > 0 && !r.Late {
		// Calls that ran side by side, or during the reply, count once.
		j.elapsed += max(0, time.Duration(r.Waited)*time.Microsecond, min(r.duration(), r.Time.Sub(j.records[n-1].Time)))
	}
	j.records = append(j.records, r)
	return nil
}

func (j *journal) admit(r *record) error {
	if (r.Kind == KindOpening) != (len(j.records) == 0) || r.Kind == KindOpening && r.Opening == nil {
		return errors.New("a journal has one opening, at its start")
	}
	open := func(id string) bool { return j.calls[id] != nil && j.calls[id].result == nil }
	sound := r.Content == nil || r.Content.Kind() == '['
	switch r.Kind {
	case KindUser:
		sound = sound && r.Content != nil && j.unfinished() == nil
	case KindReply:
		ids := map[string]bool{}
		for _, p := range r.Plans {
			sound = sound && j.calls[p.ID] == nil && !ids[p.ID] && p.Input != nil && !r.Discarded
			ids[p.ID] = true
		}
		sound = sound && j.unfinished() == nil
	case KindGate:
		sound = sound && !slices.ContainsFunc(r.Plans, func(p plan) bool { return !open(p.ID) })
	case KindApproval, KindStart:
		sound = sound && open(r.Call)
	case KindResult:
		sound = sound && r.Content != nil && (open(r.Call) || r.Late && j.calls[r.Call] != nil)
	case KindRewind, KindStrip:
		sound = sound && r.Entry >= 0 && r.Entry <= len(j.entries) && j.unfinished() == nil
	}
	if !sound {
		return fmt.Errorf("this %s does not fit the records before it", r.Kind)
	}
	return nil
}

func (j *journal) applyReply(r *record) {
	if r.Fault != "" {
		j.fault = &ReplyError{StopReason: r.Stop, Details: slices.Clone([]byte(r.StopDetails)), reason: r.Fault}
	}
	if r.Discarded {
		if r.Stop == "max_tokens" {
			j.cuts++
		}
		return
	}
	j.cuts, j.stripped, j.answer = 0, false, r.Answer
	if last := j.last(); last == nil || !last.paused {
		j.text = ""
	}
	j.text += joinText(decodeBlocks(r.Content), "")
	e := j.addReply(r)
	for _, p := range r.Plans {
		c := &call{plan: p}
		if len(j.unsure) > 0 {
			c.firstTry = j.unsure[c.likeness()]
		}
		j.calls[p.ID], e.calls = c, append(e.calls, c)
	}
	e.unanswered = len(e.calls)
}

func (j *journal) applyResult(c *call, r *record) {
	c.record, c.result = r, r.result()
	if r.Unknown && c.Effect != reads {
		j.doubt(c)
	} else if !r.IsError && c.firstTry != "" {
		delete(j.unsure, c.likeness())
	}
	e := j.last()
	e.cites = e.cites || cites(c.result.Content)
	if e.unanswered--; e.unanswered > 0 {
		return
	}
	var failing strings.Builder
	progress := slices.ContainsFunc(e.calls, func(c *call) bool { return !c.result.IsError })
	for _, c := range e.calls {
		j.finished = append(j.finished, j.export(c))
		e.ends = e.ends || c.EndsRun && !c.result.IsError
		if !progress {
			failing.WriteString(c.Name)
			failing.Write(c.Input)
		}
	}
	if progress || failing.String() != j.failing {
		j.repeats = 0
	}
	if j.failing = failing.String(); !progress {
		j.repeats++
	}
}

// doubt keeps the model from repeating a call of unknown outcome unchecked.
func (j *journal) doubt(c *call) {
	for other := range j.pending() {
		other.handed = other.handed || !j.needsApproval(other) // it may have run by now
	}
	if j.doubtful == nil {
		j.doubtful, j.unsure = map[string]bool{}, map[[2]string]string{}
	}
	if j.doubtful[c.Name] = true; c.Effect == repeats {
		j.unsure[c.likeness()] = cmp.Or(c.firstTry, c.ID)
	}
}

func (r *record) result() *CallResult {
	return &CallResult{Content: decodeBlocks(r.Content), Data: []byte(r.Data), IsError: r.IsError, Unknown: r.Unknown, Duration: r.duration()}
}
