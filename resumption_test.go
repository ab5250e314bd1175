package tenon_test

import (
	"errors"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func resuming(tools ...*tenon.Tool) tenon.Config {
	cfg := tenon.Config{Tools: tools, Store: new(memoryStore)}
	cfg.Params.Resumption.OfEnabled = new(anthropic.BetaResumptionEnabledParam)
	return cfg
}

// screen streams the run, and returns the text that a listener is left with.
func (r rig) screen() (text string, err error) {
	kept := 0
	for e, failed := range r.Stream(r.t.Context()) {
		switch err = failed; e.Kind {
		case tenon.EventText:
			text += e.Text
		case tenon.EventDiscard:
			text = text[:kept]
		case tenon.EventReply:
			equal(r.t, text[kept:], e.Text)
			kept = len(text)
		}
	}
	return text, err
}

func TestAReplyThatStopsAtALimitIsContinued(t *testing.T) {
	first := tt.Reply(tt.Thinking("Hm."), tt.Text("One. "), tt.Incomplete(tt.Text("Tw"))).Stop("server_timeout").Resumable()
	rest := tt.Say("Two.")
	for name, script := range map[string][]tt.Turn{
		"at once":              {first, rest},
		"after a broken try":   {first, rest.Drop(), tt.Fail(529, "Busy."), rest},
		"or begun again":       {first, tt.Fail(400, "Expired.").ErrorCode("resumption_token_unusable"), tt.Say("One. Two.")},
		"or, with no token, …": {tt.Reply(tt.Incomplete(tt.Text("On"))).Stop("max_tokens"), tt.Say("One. Two.")},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, resuming(), script...)
			must(t, r.Add(t.Context(), "Count."))
			text, err := r.screen()
			must(t, err)
			equal(t, text, "One. Two.")
			equal(t, r.Result().Usage.Turns, 2)
			r.goesOn()
		})
	}
	t.Run("in another process", func(t *testing.T) {
		cfg := resuming()
		r := start(t, cfg, first, rest)
		must(t, r.Add(t.Context(), "Count."))
		must(t, r.SetLimits(tenon.Limits{Turns: 1}))
		text, err := r.screen()
		equal(t, as[*tenon.LimitError](t, err).Limit, "Turns")
		equal(t, text, "")
		text, err = r.reload(cfg).screen()
		must(t, err)
		equal(t, text, "One. Two.")
	})
	t.Run("or not, by an agent that has it off", func(t *testing.T) {
		cfg := resuming()
		r := start(t, cfg, first, rest)
		must(t, r.Add(t.Context(), "Count."))
		_, err := r.Step(t.Context())
		must(t, err)
		res, err := r.reload(tenon.Config{Store: cfg.Store}).Resume(t.Context())
		must(t, err)
		equal(t, res.Text, "One. Two.")
	})
}

func TestCallsOfAContinuedReplyRunOnceItEnds(t *testing.T) {
	pay, runs := counter("pay")
	r := start(t, resuming(pay),
		tt.Reply(tt.Call("pay", `{}`), tt.Incomplete(tt.Call("pay", `{`))).Stop("max_tokens").Resumable(),
		tt.Func(func(*tt.Request) tt.Turn {
			equal(t, runs.Load(), 0)
			return tt.Reply(tt.Call("pay", `{}`))
		}),
		tt.Say("Done."))
	equal(t, len(r.mustSend().Calls), 2)
	equal(t, runs.Load(), 2)
}

func TestAPauseGoesOnWithOrWithoutAToken(t *testing.T) {
	pause := tt.Reply(tt.ServerCall("web_search", `{"query":"q"}`)).Stop("pause_turn")
	for _, turn := range []tt.Turn{pause, pause.Resumable()} {
		cfg := resuming()
		cfg.Params.Tools = withSearch().Params.Tools
		r := start(t, cfg, turn, tt.Reply(tt.ServerResult(), tt.Text("Found.")))
		equal(t, r.mustSend().Text, "Found.")
		r.goesOn()
	}
}

func TestAReplyThatFailsItsSchemaIsAskedForAgain(t *testing.T) {
	pay, runs := counter("pay", tenon.Strict())
	failed := tt.Reply(tt.Text("Paying."), tt.Call("pay", "")).Stop("schema_enforcement_failed")
	r := start(t, with(pay), failed.Times(2), tt.Say("Done."), failed.Times(3))
	must(t, r.Add(t.Context(), "Go."))
	text, err := r.screen()
	must(t, err)
	equal(t, text, "Done.")
	_, err = r.send()
	equal(t, as[*tenon.ReplyError](t, err).StopReason, "schema_enforcement_failed")
	equal(t, runs.Load(), 0)
	r.goesOn()
}

func TestAnEmptyAnswerCanBeTold(t *testing.T) {
	cfg := with(returns("write", "ok", nil), returns("submit", "ok", nil, tenon.EndsRun()))
	for _, c := range []struct {
		last  tt.Turn
		empty bool
	}{
		{tt.Reply(), true},
		{tt.Reply(tt.Thinking("Nothing to add."), tt.Text(" \n")), true},
		{tt.Say("Done."), false},
		{tt.Reply(tt.Call("submit", "")), false},
	} {
		res, err := start(t, cfg, tt.Reply(tt.Text("Writing."), tt.Call("write", "")), c.last).send()
		equal(t, errors.Join(err), nil)
		equal(t, res.Empty, c.empty)
	}
}
