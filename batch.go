package tenon

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// runCalls runs reads side by side, or one call that is not a read.
func (r *run) runCalls(ctx context.Context, calls []*call) error {
	if records := r.recheck(r.journal.unfinished()); len(records) > 0 {
		return r.settle(ctx, records...)
	}
	if calls[0].Effect != reads {
		return r.runWrite(ctx, calls[0])
	}
	began := time.Now()
	ctx, cancel := r.withTimeLimit(ctx)
	defer cancel()
	jobs := make([]*job, len(calls))
	for i, c := range calls {
		if jobs[i] = r.early[c.ID]; jobs[i] == nil {
			jobs[i] = r.launch(ctx, c.plan, time.Time{})
		}
		delete(r.early, c.ID)
	}
	for _, c := range calls {
		r.emitCall(EventCall, c.ID)
	}
	if err := r.collect(ctx, jobs, began); err != nil {
		return err
	}
	if slices.ContainsFunc(jobs, func(j *job) bool { return j.outcome == nil }) {
		return stopped(ctx)
	}
	return nil
}

// runWrite records that the call starts before it does, which is what keeps it
// from running twice. The run's time limit does not cut it short: its own
// timeout bounds it, and cutting it would leave its outcome unknown.
func (r *run) runWrite(ctx context.Context, c *call) error {
	if r.emitCall(EventCall, c.ID); ctx.Err() != nil {
		return stopped(ctx)
	}
	p, deadline := c.plan, time.Now().UTC().Add(r.agent.callTime(c.Name))
	if err := r.commit(ctx, &record{Kind: KindStart, Call: c.ID, Deadline: deadline}); err != nil {
		return err
	}
	return r.collect(ctx, []*job{r.launch(ctx, p, deadline)}, time.Now())
}

func (a *Agent) callTime(tool string) time.Duration {
	return cmp.Or(a.tools[tool].timeout, a.limits.CallTime)
}

// collect waits for jobs, and records in one commit the results that they have.
func (r *run) collect(ctx context.Context, jobs []*job, began time.Time) error {
	var outcomes []*outcome
	for _, j := range jobs {
		select {
		case <-j.done:
		case <-ctx.Done():
			for _, j := range jobs {
				j.cancel() // one that started early has another context
			}
			<-j.done
		}
		if j.outcome == nil && r.outOfTime(ctx) {
			j.outcome = failure("the run's time was up before this call finished.")
		}
		if j.outcome != nil {
			outcomes = append(outcomes, j.outcome)
		}
	}
	share(outcomes, r.journal.unfinished(), r.agent.limits.TurnBytes)
	var records []*record
	for _, j := range jobs {
		if j.outcome != nil {
			rec := j.outcome.record(j.plan.ID)
			rec.NotRun = j.skipped
			records = append(records, rec)
		}
	}
	if len(records) > 0 && jobs[0].plan.Effect == reads { // no one read's duration is that of them all
		records[0].Waited = time.Since(began).Microseconds() + 1
	}
	err := r.save(ctx, records...)
	for _, j := range jobs {
		j.recorded()
	}
	if err != nil {
		return err
	}
	for _, rec := range records {
		r.emitCall(EventResult, rec.Call)
	}
	return nil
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
