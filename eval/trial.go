package eval

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/tenon/tenon"
)

// A subject is a case, ready to run against one variant.
type subject struct {
	*Case
	wants []expectation
	agent *tenon.Agent
}

// standInsKey finds, in a handler's context, the stand-in result of each call by its id.
type standInsKey struct{}

// disarm returns tools that look the same to the model and run no handler. If live
// is set, it leaves alone those that could run without anyone's approval.
func disarm(tools []*tenon.Tool, live bool) []*tenon.Tool {
	standIn := tenon.Wrap(func(tenon.Handler) tenon.Handler {
		return func(ctx context.Context, _ json.RawMessage) (tenon.Output, error) {
			standIns, _ := ctx.Value(standInsKey{}).(map[string]string)
			return tenon.Output{Content: []tenon.Block{tenon.Text(standIns[tenon.ScopeFrom(ctx).Call.ID])}}, nil
		}
	})
	safe := make([]*tenon.Tool, len(tools))
	for i, t := range tools {
		safe[i] = t
		if info := t.Info(); !info.Declared && (!live || info.NeedsApproval) {
			safe[i] = t.With(standIn)
		}
	}
	return safe
}

func (c *Call) result() string {
	switch result := c.Result.(type) {
	case nil:
		return "The call succeeded."
	case string:
		return result
	}
	return spell(c.Result)
}

// try runs the case until its outcome is known. If the evaluation stops first, the
// trial has no outcome. The error is that of an [apiFailure].
func (s *subject) try(ctx context.Context, b *budget) (t trial, failure error) {
	began := time.Now()
	standIns := map[string]string{}
	ctx = context.WithValue(ctx, standInsKey{}, standIns)
	conv, err := s.agent.Start(ctx, &tenon.StartOptions{System: s.System})
	if err == nil {
		err = conv.Add(ctx, s.Prompt)
	}
	var got []attempt
	for seen := 0; err == nil; {
		if b.exhausted() {
			return t, nil
		}
		var res *tenon.Result
		res, err = conv.Step(ctx) // a step that gets a reply runs none of its calls
		b.spend(res.Total.Dollars - t.Usage.Dollars)
		history := conv.History()
		got, seen = attempts(history[seen:], got), len(history)
		t.Usage, t.Text, t.Duration = res.Total, clip(res.Text, 2000), time.Since(began)
		for _, a := range got[len(t.Calls):] {
			t.Calls = append(t.Calls, a.madeCall)
		}

		outcome, detail, met := s.score(s.wants, got)
		if res.State == tenon.StateDone || len(got) > 0 && (outcome != missingCall || s.leaderboard) {
			t.Outcome, t.Detail = outcome, detail
			return t, nil
		}
		for w, g := range met {
			if g >= 0 {
				standIns[got[g].id] = s.wants[w].result()
			}
		}
		if errors.Is(err, tenon.ErrPending) {
			err = release(ctx, conv, res.Pending, standIns)
		}
	}

	_, unusable := errors.AsType[*tenon.ReplyError](err)
	limit, limited := errors.AsType[*tenon.LimitError](err)
	switch {
	case unusable, limited && limit.Limit != "Time":
		t.Outcome, t.Detail = unusableReply, cause(err)
	case ctx.Err() == nil:
		t.Outcome, t.Detail, failure = apiFailure, cause(err), err
	}
	return t, failure
}

// release lets pending calls have their stand-in results.
func release(ctx context.Context, conv *tenon.Conversation, pending []tenon.Call, standIns map[string]string) error {
	for _, call := range pending {
		var err error
		if call.NeedsApproval {
			err = conv.Approve(ctx, call.ID, tenon.Decision{By: "eval"})
		} else {
			err = conv.Answer(ctx, call.ID, standIns[call.ID], nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cause(err error) string { return strings.TrimPrefix(err.Error(), "tenon: ") }
