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
	if c.checked != c.journal.History.Last().Record {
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
	ctx, cancel := r.withTimeLimit()
	defer cancel()
	reply := c.journal.History.Last().Record
	tools := c.newInspector(ctx, c.journal)
	records := c.journal.Recheck(tools)
	if tools.interrupted && r.outOfTime(ctx) { // a gate with no calls records only the wait
		wait := &journal.Record{Kind: journal.KindGate, Waited: microsUp(c.limits.Time - c.journal.Run.Elapsed)}
		return cmp.Or(c.commit(ctx, wait), stopped(ctx))
	}
	if tools.interrupted {
		return stopped(ctx)
	}
	if err := r.settle(records...); err != nil {
		return err
	}
	c.checked = reply
	return nil
}

func (r *run) runReads(calls []*journal.Call) error {
	began := time.Now()
	ctx, cancel := r.withTimeLimit()
	defer cancel()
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
	if err := r.conv.saveResults(ctx, records...); err != nil {
		return err
	}
	r.emitResults(records)
	if len(records) < len(jobs) {
		return stopped(ctx)
	}
	return nil
}

// runWrite records that the call starts before it does, which is what keeps it
// from running twice. The run's time limit does not cut it short: its own
// timeout bounds it, and cutting it would leave its outcome unknown.
func (r *run) runWrite(call *journal.Call) error {
	c := r.conv
	r.emitCall(call.ID)
	if r.ctx.Err() != nil {
		return stopped(r.ctx)
	}
	deadline := time.Now().UTC().Add(c.limits.callTime(c.agent.tools[call.Name]))
	start := &journal.Record{Kind: journal.KindStart, Call: call.ID, Deadline: deadline}
	if err := c.commit(r.ctx, start); err != nil {
		return err
	}
	write := r.launch(r.ctx, call, deadline)
	records := r.collect(r.ctx, []*job{write})
	err := c.saveResults(r.ctx, records...)
	close(write.settled)
	if err != nil {
		return err
	}
	r.emitResults(records)
	return nil
}

// collect waits for jobs, and returns the records of the results that they have.
func (r *run) collect(ctx context.Context, jobs []*job) []*journal.Record {
	var outcomes []*journal.Outcome
	for _, j := range jobs {
		select {
		case <-j.done:
		case <-ctx.Done():
			for _, other := range jobs {
				other.cancel() // one that started early has another context
			}
			<-j.done
		}
		if j.outcome == nil && r.outOfTime(ctx) {
			j.outcome = j.plan.OutOfTime(j.begun)
		}
		if j.outcome != nil {
			outcomes = append(outcomes, j.outcome)
		}
	}
	r.conv.journal.Fit(outcomes, r.conv.room())
	var records []*journal.Record
	for _, j := range jobs {
		if j.outcome != nil {
			records = append(records, j.outcome.Record(j.plan.ID))
		}
	}
	return records
}

func (r *run) emitResults(records []*journal.Record) {
	for _, result := range records {
		r.emitResult(result.Call)
	}
}

// startEarly starts a read while its reply is still arriving.
func (r *run) startEarly(call *journal.Call) {
	if r.early == nil {
		r.early = map[string]*job{}
	}
	r.early[call.ID] = r.launch(r.ctx, call, time.Time{})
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
