package eval

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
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

// A stage has what the handlers of one trial need to know, by the ids of their calls.
type stage struct {
	standIns map[string]Call // whose results take the place of real ones
	held     map[string]bool // the calls that waited for an approval, which no person has given
}

// stageKey finds the stage in a handler's context.
type stageKey struct{}

// disarm returns tools that look the same to the model and run no handler. If live is set,
// a handler does run for a call that needs no one's approval. A sub-agent never runs, as
// its own calls are not the expected ones, and may need approval.
func disarm(tools []*tenon.Tool, live bool) []*tenon.Tool {
	safe := slices.Clone(tools)
	for i, t := range tools {
		if info := t.Info(); !info.Declared {
			safe[i] = t.With(standIn(live && !info.NeedsApproval))
		}
	}
	return safe
}

func standIn(live bool) tenon.Option {
	return tenon.Wrap(func(next tenon.Handler) tenon.Handler {
		return func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
			st, _ := ctx.Value(stageKey{}).(stage)
			call := tenon.ScopeFrom(ctx).Call
			if live && call.Child == "" && !st.held[call.ID] {
				return next(ctx, input)
			}
			text, err := st.standIns[call.ID].result()
			if err != nil {
				return tenon.Output{}, err
			}
			return tenon.Output{Content: []tenon.Block{tenon.Text(text)}}, nil
		}
	})
}

func (c Call) result() (string, error) {
	switch result := c.Result.(type) {
	case nil:
		return "The call succeeded.", nil
	case string:
		return result, nil
	case error:
		return "", result
	}
	return spell(c.Result), nil
}

// try runs the case until its outcome is known. If the evaluation stops first, the
// trial has no outcome. The error is that of an [apiFailure].
func (s *subject) try(ctx context.Context, b *budget) (t trial, failure error) {
	began := time.Now()
	st := stage{standIns: map[string]Call{}, held: map[string]bool{}}
	ctx = context.WithValue(ctx, stageKey{}, st)
	conv, seen, err := s.start(ctx, s.agent)
	if err == nil && s.hasPrompt() {
		err = conv.Add(ctx, s.Prompt)
	}
	var got []attempt
	for err == nil {
		if b.exhausted() {
			return t, nil
		}
		var res *tenon.Result
		res, err = conv.Step(ctx) // a step that gets a reply runs none of its calls
		b.spend(res.Total.Dollars - t.Usage.Dollars)
		history := conv.History()
		got, seen = attempts(history[seen:], got), len(history)
		t.Usage, t.Text, t.Duration = res.Total, clip(res.Text, maxShown), time.Since(began)
		for _, a := range got[len(t.Calls):] {
			t.Calls = append(t.Calls, a.madeCall)
		}

		outcome, detail, met := s.score(s.wants, got)
		done := res.State == tenon.StateDone
		answerDue := outcome == pass && s.Answer != nil
		if done && answerDue {
			outcome, detail = s.scoreAnswer(res.Text)
		}
		moreDue := answerDue || outcome == missingCall && !s.leaderboard
		if done || len(got) > 0 && !moreDue {
			t.Outcome, t.Detail = outcome, detail
			return t, nil
		}
		for w, g := range met {
			if g >= 0 {
				st.standIns[got[g].id] = s.wants[w].Call
			}
		}
		if err == nil || errors.Is(err, tenon.ErrPending) { // a call in the background is pending with no error
			err = st.release(ctx, conv, res.Pending)
		}
	}

	_, unusable := errors.AsType[*tenon.ReplyError](err)
	limit, limited := errors.AsType[*tenon.LimitError](err)
	switch {
	case unusable, errors.Is(err, tenon.ErrDenied), limited && limit.Limit != "Time":
		t.Outcome, t.Detail = unusableReply, cause(err)
	case ctx.Err() == nil:
		t.Outcome, t.Detail, failure = apiFailure, cause(err), err
	}
	return t, failure
}

// release lets pending calls have their stand-in results, and allows the steps that a hook holds.
func (st stage) release(ctx context.Context, conv *tenon.Conversation, pending []tenon.Call) error {
	for _, call := range pending {
		var err error
		if call.NeedsApproval {
			st.held[call.ID] = true
			err = conv.Approve(ctx, call.ID, tenon.Decision{By: "eval"})
		} else {
			text, failure := st.standIns[call.ID].result()
			err = conv.Answer(ctx, call.ID, text, failure)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cause(err error) string { return strings.TrimPrefix(err.Error(), "tenon: ") }
