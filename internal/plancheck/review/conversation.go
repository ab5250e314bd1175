package review

import (
	"context"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// conversation returns the part's conversation, with work to do.
func (r *run) conversation(ctx context.Context, part report.Part, begun bool) (*tenon.Conversation, error) {
	limits := r.m.Limits
	left := limits.Dollars - r.m.Usage.Dollars
	if limits.Dollars > 0 && left <= 0 {
		return nil, ErrCost
	}
	cfg := tenon.Config{
		Client: r.opts.Client, Model: r.m.Model, Store: r.store,
		System: systemPrompt(r.m.Codes), Tools: r.tools(part),
		Params: anthropic.BetaMessageNewParams{MaxTokens: int64(limits.MaxTokens)},
		// Turns and silence bound a part; the clock would only punish a slow model.
		Limits: tenon.Limits{Turns: limits.Turns, Time: tenon.Unlimited, Silence: limits.Silence},
	}
	agent, err := tenon.New(cfg)
	if err != nil {
		return nil, err
	}
	id := conversationID(r.m.ID, part.Number)
	conv, err := agent.Load(ctx, id)
	if errors.Is(err, tenon.ErrNotFound) {
		conv, err = agent.Start(ctx, &tenon.StartOptions{ID: id})
	}
	switch {
	case err != nil:
	case !begun:
		var images []tenon.Block
		if images, err = r.pageImages(ctx, part); err == nil {
			err = conv.Add(ctx, r.partPrompt(part), images...)
		}
	case conv.Result().State == tenon.StateStopped:
		err = conv.Add(ctx, resumePrompt)
	case conv.Result().State == tenon.StateDone:
		err = conv.Add(ctx, blankPrompt)
	}
	if err != nil || limits.Dollars <= 0 {
		return conv, err
	}
	// A conversation's limit counts from its last user message.
	cfg.Limits.Dollars = left + conv.Result().Usage.Dollars
	if agent, err = tenon.New(cfg); err != nil {
		return nil, err
	}
	return agent.Load(ctx, id)
}
