package scenario

import (
	"context"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// In these stories input comes from another process, during a run or while a call waits.
var inputStories = []story{{"a post during a run", func(s *stage) {
	finish := s.sendUntilHeld(s.start(s.model(opensWith(tenontest.Text("Hello."), tenontest.Wait(s.hold)))))
	s.post("And in French.", false)
	s.open()
	res := finish(nil)
	s.equal("the answer", res.Text, "And in French.")
	s.equal("the replies that were kept", len(recordsOf(res, tenon.KindReply)), 2)
	s.equal("requests", len(s.models[0].Requests()), 2)
}}, {"an approval during a run", func(s *stage) {
	cfg := s.model(opensWith(call("pay_slowly", `{"cents":1}`), call("pay", `{"cents":500}`)), s.heldPayTool(), s.payTool())
	finish := s.sendUntilHeld(s.start(cfg))
	s.must(s.elsewhere().Approve(s.ctx, s.pending(s.peek(), "pay").ID, tenon.Decision{}))
	s.open()
	s.equal("the answer", finish(nil).Text, "pay_slowly ok: paid\npay ok: paid")
	s.expectPaid(1, 500)
}}, {"an edited approval", func(s *stage) {
	c := s.start(s.model(opensWith(call("pay", `{"cents":500}`)), s.payTool()))
	id := s.pending(s.send(c, "Go.", tenon.ErrPending), "pay").ID
	err := s.elsewhere().ApproveEdited(s.ctx, id, []byte(`{"cents":0}`), tenon.Decision{})
	s.equal("input that breaks the schema is refused", err != nil, true)
	s.must(s.elsewhere().ApproveEdited(s.ctx, id, []byte(`{"cents":300}`), tenon.Decision{By: "ann"}))
	res := s.resume(c, nil)
	s.contains(res.Text, "other input", `{"cents":300}`)
	s.equal("the model's input", string(recordsOf(res, tenon.KindReply)[0].Calls[0].Input), `{"cents":500}`)
	s.equal("the edited input", string(recordsOf(res, tenon.KindEdit)[0].Calls[0].Input), `{"cents":300}`)
	s.expectPaid(300)
}}, {"a job/callback", func(s *stage) {
	c := s.start(s.model(opensWith(call("render", `{}`)), renderTool()))
	job := s.pending(s.send(c, "Go.", tenon.ErrPending), "render")
	s.equal("the job", []any{job.Suspended, job.Progress}, []any{true, "job 7"})
	s.must(s.elsewhere().Progress(s.ctx, job.ID, "half done"))
	s.equal("the progress", s.pending(s.resume(c, tenon.ErrPending), "render").Progress, "half done")
	s.must(s.elsewhere().Answer(s.ctx, job.ID, "film.mp4", nil))
	s.equal("the answer", s.resume(c, nil).Text, "render ok: film.mp4")
}}, {"a job/any news", func(s *stage) {
	c := s.start(s.model(opensWith(call("render", `{}`), call("pay", `{"cents":500}`)), renderTool(), s.payTool()))
	waiting := s.send(c, "Go.", tenon.ErrPending).Pending
	s.equal("pending calls", len(waiting), 2)
	s.must(s.elsewhere().Progress(s.ctx, waiting[0].ID, "half done"))
	s.post("Any news?", true)
	res := s.resume(c, tenon.ErrPending)
	s.contains(res.Text, "half done", "approval", "Any news?")
	s.equal("calls that still wait", len(res.Pending), 2)

	s.must(s.elsewhere().Answer(s.ctx, waiting[0].ID, "film.mp4", nil))
	s.contains(s.resume(c, tenon.ErrPending).Text, "film.mp4")
	s.must(s.elsewhere().Approve(s.ctx, waiting[1].ID, tenon.Decision{}))
	s.contains(s.resume(c, nil).Text, "paid")
	s.expectPaid(500)
}}, {"a job/wake", func(s *stage) {
	c := s.start(s.model(opensWith(call("render", `{}`)), renderTool()))
	job := s.pending(s.send(c, "Go.", tenon.ErrPending), "render")
	s.must(s.elsewhere().WakeCall(s.ctx, job.ID))
	s.equal("the answer", s.resume(c, nil).Text, "render ok: job 7 is done")
}}, {"a job/in the background", func(s *stage) {
	c := s.start(s.model(opensWith(call("render", `{}`), call("pay", `{"cents":1}`)), renderTool(tenon.Background()), s.payTool()))
	res := s.send(c, "Go.", tenon.ErrPending)
	s.contains(res.Text, "job 7", "pay ok: paid") // the model has gone on
	s.must(s.elsewhere().Answer(s.ctx, s.pending(res, "render").ID, "film.mp4", nil))
	s.contains(s.resume(c, nil).Text, "film.mp4")
	s.expectPaid(1)
}}, {"a cancel/in a request", func(s *stage) {
	c := s.start(s.model(func(r *tenontest.Request) tenontest.Turn {
		if r.Text() == "Go." {
			return tenontest.Reply(tenontest.Text("Once upon"), tenontest.Wait(s.hold))
		}
		return tenontest.Say("Yes.")
	}))
	finish := s.sendUntilHeld(c)
	s.must(s.elsewhere().Stop(s.ctx, tenon.Decision{By: "ann"}))
	finish(tenon.ErrCanceled)

	res := s.resume(s.elsewhere(), tenon.ErrCanceled) // as a sweeper would
	s.equal("the run", []any{res.State, res.Text}, []any{tenon.StateStopped, "Once upon"})
	s.equal("who cancelled", recordsOf(res, tenon.KindCancel)[0].Decision.By, "ann")
	s.equal("requests", len(s.models[0].Requests()), 1)
	s.equal("the next answer", s.send(c, "Are you there?", nil).Text, "Yes.")
}}, {"a cancel/in a write", func(s *stage) {
	c := s.start(s.model(opensWith(call("pay_slowly", `{"cents":7}`), call("pay", `{"cents":8}`)), s.heldPayTool(), s.payTool()))
	finish := s.sendUntilHeld(c)
	s.must(s.elsewhere().Stop(s.ctx, tenon.Decision{}))
	s.open()
	s.equal("finished calls", len(finish(tenon.ErrCanceled).Calls), 2)
	s.resume(s.elsewhere(), tenon.ErrCanceled)
	s.contains(s.send(c, "What happened?", nil).Text, "pay_slowly ok: paid", "pay failed", "not run: the run was cancelled")
	s.expectPaid(7)
}}}

// renderTool is a job that suspends its call, and finishes if it is woken.
func renderTool(opts ...tenon.Option) *tenon.Tool {
	return tenon.Func("render", "Renders a film.", func(ctx context.Context, _ struct{}) (string, error) {
		scope := tenon.ScopeFrom(ctx)
		if scope.Woken > 0 {
			return scope.Call.Progress + " is done", nil
		}
		return "", tenon.Suspend("job 7")
	}, opts...)
}
