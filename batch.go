package tenon

import (
	"cmp"
	"context"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// runCalls runs reads side by side, or one call that is not a read.
func (r *run) runCalls(calls []*journal.Call) error {
	c := r.conv
	if c.checked != c.journal.Revision {
		before := c.stored
		if err := r.recheck(); err != nil || c.stored > before {
			return err // the decision may be another now
		}
	}
	if calls[0].Effect != journal.ReadOnly {
		return r.runWrite(calls[0])
	}
	return r.runReads(calls)
}

// recheck checks calls that another process planned against this agent's tools.
func (r *run) recheck() error {
	c := r.conv
	ctx := r.withTimeLimit()
	revision := c.journal.Revision
	tools := c.newInspector(ctx, c.journal)
	records := c.journal.Recheck(tools)
	if tools.err != nil && r.outOfTime(ctx) { // a gate with no calls records only the wait
		wait := &journal.Record{Kind: journal.KindGate, Waited: microsUp(c.limits.Time - c.journal.Run.Elapsed)}
		return cmp.Or(r.settle(wait), stopped(ctx))
	}
	if tools.err != nil {
		return tools.err
	}
	committed, err := r.commit(records...)
	r.report(committed)
	if err == nil && len(committed) == len(records) { // or else input came first
		c.checked = revision
	}
	return err
}

func (r *run) runReads(calls []*journal.Call) error {
	began := time.Now()
	ctx := r.withTimeLimit()
	jobs := make([]*job, len(calls))
	for i, call := range calls {
		jobs[i] = r.early[call.ID]
		if jobs[i] == nil {
			jobs[i] = r.launch(ctx, call, time.Time{})
		}
		delete(r.early, call.ID)
	}
	for _, call := range calls {
		r.emitCall(call.ID)
	}
	records := r.collect(ctx, jobs)
	if len(records) > 0 {
		records[0].Waited = microsUp(time.Since(began)) // no one read's duration is that of them all
	}
	if err := r.saveOutcomes(records); err != nil {
		return err
	}
	for _, j := range jobs {
		if j.outcome == nil {
			return cmp.Or(j.interruption, stopped(ctx))
		}
	}
	return nil
}

// runWrite records that the call starts before it does, which is what keeps it
// from running twice. The run's time limit does not cut it short: its own
// timeout bounds it, and cutting it would leave its outcome unknown.
func (r *run) runWrite(call *journal.Call) error {
	c := r.conv
	r.emitCall(call.ID)
	if r.work.Err() != nil {
		return stopped(r.work)
	}
	now := time.Now().UTC()
	deadline := now.Add(c.limits.callTime(c.agent.tools[call.Name]))
	start := &journal.Record{Kind: journal.KindStart, Call: call.ID, Deadline: deadline}
	if call.Child != "" { // it has no timeout, and a program that lacks the tool must not wait for ever
		start.Deadline = now.Add(c.limits.CallTime)
	}
	if started, err := r.commit(start); len(started) == 0 {
		return err
	}
	write := r.launch(r.ctx, c.journal.Call(call.ID), deadline)
	err := r.saveOutcomes(r.collect(r.ctx, []*job{write}))
	close(write.settled)
	return cmp.Or(err, write.interruption)
}

// collect waits for jobs, and returns the records of the outcomes that they have.
func (r *run) collect(ctx context.Context, jobs []*job) []*journal.Record {
	c := r.conv
	r.await(ctx, jobs)
	var outcomes []*journal.Outcome
	for _, j := range jobs {
		if j.outcome == nil && j.interruption == nil && r.outOfTime(ctx) {
			j.outcome = j.plan.OutOfTime(j.begun)
		}
		if j.outcome != nil {
			outcomes = append(outcomes, j.outcome)
		}
	}
	c.journal.Fit(outcomes, c.room())
	var records []*journal.Record
	for _, j := range jobs {
		if child := j.child.Load(); child != nil {
			c.meter.dropChildren()
			records = append(records, journal.Spending(j.plan.ID, child.recordedTotal()))
		}
		if j.outcome != nil {
			records = append(records, j.outcome.RecordFor(c.journal.Call(j.plan.ID)))
		}
	}
	return records
}

// await waits for jobs, and meanwhile passes on their progress and their sub-agents' events.
func (r *run) await(ctx context.Context, jobs []*job) {
	ended, noted := ctx.Done(), r.noted
	var pause <-chan time.Time
	for i := 0; i < len(jobs); {
		select {
		case <-jobs[i].done:
			i++
		case e := <-r.events:
			r.emit(e)
		case <-noted:
			r.recordNotes(jobs)
			noted, pause = nil, time.After(notesEvery)
		case <-pause:
			noted = r.noted
		case <-ended:
			ended = nil
			for _, j := range jobs {
				if j.plan.Child == "" { // a sub-agent is left to end by itself
					j.cancel() // one that started early has another context
				}
			}
		}
	}
}

// saveOutcomes stores the records of calls that have run, and reports those that count.
func (r *run) saveOutcomes(records []*journal.Record) error {
	c := r.conv
	before := c.stored
	if err := c.saveResults(r.ctx, records...); err != nil {
		return err
	}
	for _, record := range c.journal.Records[before:] {
		switch {
		case r.yield == nil || record.Late:
		case record.Kind == journal.KindResult: // its call has been reported
			r.emit(resultEvent(c.journal.Call(record.Call)))
		case record.Kind == journal.KindSuspend:
			r.report([]*journal.Record{record})
		}
	}
	return nil
}

// startEarly starts a read while its reply is still arriving.
func (r *run) startEarly(call *journal.Call) {
	if r.early == nil {
		r.early = map[string]*job{}
	}
	r.early[call.ID] = r.launch(r.work, call, time.Time{})
}

// dropEarly cancels the reads that started early, and forgets their results.
func (r *run) dropEarly() {
	for _, j := range r.early {
		j.cancel()
	}
	for _, j := range r.early {
		<-j.done
	}
	clear(r.early)
}
