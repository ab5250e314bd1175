package review

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/agents"
)

// converse runs the conversation of the task with an index, until it ends or must stop.
func (r *run) converse(ctx context.Context, i int, part Part, known knowledge) error {
	if err := checkEditions(ctx, r.library, r.m.Codes); err != nil {
		return err
	}
	waiter := r.newWaiter(part)
	conv, err := r.conversation(ctx, part, known, slog.New(waiter))
	if err != nil {
		return err
	}
	defer func() { r.keepJournal(i, readJournal(part, conv)) }()
	stop := waiter.start(ctx)
	defer stop()
	for {
		err := r.stream(ctx, i, part, conv, waiter)
		if !errors.Is(err, tenon.ErrUnsaved) {
			return err
		}
		if err := r.saveResult(ctx, part, conv); err != nil {
			return err
		}
		waiter.see(tenon.Event{Kind: tenon.EventResult})
	}
}

// stream runs a conversation, and reports what happens in it.
func (r *run) stream(ctx context.Context, i int, part Part, conv *tenon.Conversation, waiter *waiter) error {
	for e, err := range conv.Stream(ctx) {
		waiter.see(e)
		switch e.Kind {
		case tenon.EventReply:
			r.keepJournal(i, journal{usage: conv.Result().Total})
			r.emit(Event{Kind: EventReply, Part: part, Text: e.Text})
		case tenon.EventResult:
			if err := r.afterCall(ctx, part, *e.Call); err != nil {
				return err
			}
			// The conversation's own limit does not see what the others have spent since it began.
			if r.isSpent() && isAnswered(conv) {
				return ErrCost
			}
		case tenon.EventEnd:
			if limit, ok := errors.AsType[*tenon.LimitError](err); ok && limit.Limit == "Dollars" {
				return ErrCost
			}
			if api, ok := errors.AsType[*tenon.APIError](err); ok {
				return requestError{api, waiter.silence, r.opts.Settings}
			}
			if err == nil && isBlank(e.Result) {
				return errBlank
			}
			return err
		}
	}
	return nil
}

// saveTime is how long a result is offered to a store that fails.
const saveTime = 5 * time.Minute

// saveResult waits until the store takes the result of a call that has run. If that
// were lost, the review would have to wait out the call's deadline and ask the model again.
func (r *run) saveResult(ctx context.Context, part Part, conv *tenon.Conversation) error {
	if ctx.Err() == nil {
		r.emit(Event{Kind: EventRetry, Part: part, Text: "a result could not be saved: is the disk full? Trying for " + spellDuration(saveTime)})
	}
	known := len(conv.History())
	saving, cancel := context.WithTimeout(ctx, saveTime)
	defer cancel()
	if err := conv.Save(saving); err != nil {
		return err
	}
	for _, record := range conv.History()[known:] {
		if record.Kind != tenon.KindResult || record.Unsent {
			continue
		}
		if err := r.afterCall(ctx, part, record.Calls[0]); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) keepJournal(i int, j journal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.journals[i] = j
	r.m.Usage = usageOf(r.journals)
}

func (r *run) afterCall(ctx context.Context, part Part, call tenon.Call) error {
	data := dataOf(call)
	if len(data.Entries) > 0 {
		if err := r.update(func() { r.m.Counts = r.ledger.tally() }); err != nil {
			return err
		}
	}
	r.emit(Event{Kind: EventStep, Part: part, Step: new(describe(part, call, data))})
	if call.Result.IsError { // as every search and lookup is, once a code has changed
		return checkEditions(ctx, r.library, r.m.Codes)
	}
	return nil
}

// dollarsLeft returns what the review may still spend, if it has a limit.
func (r *run) dollarsLeft() float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.m.Limits.Dollars - r.m.Usage.Dollars
}

func (r *run) isSpent() bool { return r.m.Limits.Dollars > 0 && r.dollarsLeft() <= 0 }

// isAnswered reports whether each call of the last reply has its result.
func isAnswered(conv *tenon.Conversation) bool {
	results := 0
	for _, record := range slices.Backward(conv.History()) {
		switch {
		case record.Unsent:
		case record.Kind == tenon.KindResult:
			results++
		case record.Kind == tenon.KindReply:
			return results >= len(record.Calls)
		}
	}
	return true
}

// conversation returns the part's conversation, with work to do.
func (r *run) conversation(ctx context.Context, part Part, known knowledge, log *slog.Logger) (*tenon.Conversation, error) {
	limits, left := r.m.Limits, r.dollarsLeft()
	if limits.Dollars > 0 && left <= 0 {
		return nil, ErrCost
	}
	var conv *tenon.Conversation
	history := func() []tenon.Record { return conv.History() }
	agent, err := agents.New(agents.Config{
		Client: r.opts.Client, Model: r.m.Model, Store: r.store, Logger: log,
		System: r.system, Tools: r.tools(part, history), MaxTokens: limits.MaxTokens,
		// Turns and silence bound a part. The clock would only punish a slow model, and a
		// count of tokens a long submission, which each request reads again from the cache.
		Limits: tenon.Limits{Turns: limits.Turns, Time: tenon.Unlimited, Tokens: tenon.Unlimited, Silence: cmp.Or(limits.Silence, defaultSilence), Attempts: attempts},
	})
	if err != nil {
		return nil, err
	}
	id := conversationID(r.m.ID, part)
	conv, err = agent.Load(ctx, id)
	if errors.Is(err, tenon.ErrNotFound) {
		conv, err = agent.Start(ctx, &tenon.StartOptions{ID: id})
	}
	if err == nil {
		err = r.prompt(ctx, conv, part, known)
	}
	if err != nil || limits.Dollars <= 0 {
		return conv, err
	}
	// A conversation's limit counts from its last user message.
	return conv, conv.SetLimits(tenon.Limits{Dollars: left + conv.Result().Usage.Dollars})
}

// prompt adds the message that a conversation needs to begin or to go on, if it needs one.
func (r *run) prompt(ctx context.Context, conv *tenon.Conversation, part Part, known knowledge) error {
	isMessage := func(record tenon.Record) bool { return record.Kind == tenon.KindUser }
	switch state := conv.Result().State; {
	case !slices.ContainsFunc(conv.History(), isMessage):
		scans, err := r.submission.scans(ctx, r.passagesOf(part))
		if err != nil {
			return err
		}
		return conv.Add(ctx, r.taskPrompt(part, known), scans...)
	case state == tenon.StateStopped:
		return conv.Add(ctx, resumePrompt)
	case state == tenon.StateDone:
		return conv.Add(ctx, blankPrompt)
	}
	return nil
}
