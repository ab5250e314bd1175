package journal

// Fork returns the records that make j, a copy of the start of another conversation,
// safe to go on with. That conversation may have run any of j's unfinished calls since.
// So those that may have run by now are closed, and the other side effects need approval
// anew. childID names the sub-agent's conversation for a call.
func (j *Journal) Fork(from string, childID func(callID string) string) []*Record {
	fork := &Record{Kind: KindFork, From: from}
	records := []*Record{fork}
	for c := range j.Unfinished {
		if c.Start != nil || c.Entries > 0 {
			records = append(records, c.close("the conversation was forked"))
			continue
		}
		p := c.Plan
		p.NeedsApproval = p.NeedsApproval || p.Effect != ReadOnly
		if p.Child != "" {
			p.Child = childID(p.ID)
		}
		fork.Plans = append(fork.Plans, p)
	}
	return records
}

func (j *Journal) applyFork(r *Record) {
	for _, p := range r.Plans {
		j.calls[p.ID].Approval = nil
		delete(j.childTotals, p.ID) // its sub-agent begins anew
	}
	j.applyGate(r)
	j.Revision++

	// What was copied has been paid for by the other conversation.
	j.Total, j.Run.Usage, j.Run.Elapsed = Usage{}, Usage{}, 0
}

// ForkPoint returns how many records a fork takes that is asked for the first n. A reply or
// a post is never parted from the refusals and the hold that were committed with it, since
// the fork would then do what a hook has forbidden.
func ForkPoint(records []*Record, n int) int {
	for ; n < len(records); n++ {
		r := records[n]
		restricts := r.NotRun || r.Correction || r.Kind == KindHold || r.Kind == KindVerdict && r.Denied
		if !restricts || !r.Time.Equal(records[n-1].Time) {
			break
		}
	}
	return n
}
