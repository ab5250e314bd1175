package fleet_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/internal/scenario"
)

func TestStories(t *testing.T) {
	t.Parallel()
	shared := newSite(t)
	scenario.RunStories(t, scenario.Loop{NewSite: func(t *testing.T) scenario.Deploy {
		s, stop := shared.part(t), func() {}
		return func(cfg tenon.Config) (scenario.Agent, error) {
			stop()
			f := s.fleet(cfg)
			stop = s.work(f, nil)
			return deployment{f}, nil
		}
	}})
}

// A deployment is a fleet as a [scenario.Agent].
type deployment struct{ fleet *fleet.Fleet }

func (d deployment) Start(_ context.Context, id string) (scenario.Handle, error) {
	return &handle{fleet: d.fleet, id: id}, nil
}

func (d deployment) Load(ctx context.Context, id string) (scenario.Handle, error) {
	c, err := d.fleet.Load(ctx, id)
	return &handle{Conversation: c}, err
}

func (d deployment) Import(ctx context.Context, id string, messages any) (scenario.Handle, error) {
	c, err := d.fleet.Import(ctx, messages, &tenon.StartOptions{ID: id})
	return &handle{Conversation: c}, err
}

// A handle waits for the workers where a local conversation does the work itself.
type handle struct {
	*fleet.Conversation // nil until the first message

	fleet *fleet.Fleet
	id    string
}

func (h *handle) Send(ctx context.Context, text string, attachments ...tenon.Block) (_ *tenon.Result, err error) {
	if h.Conversation == nil {
		h.Conversation, err = h.fleet.Submit(ctx, text, &tenon.StartOptions{ID: h.id}, attachments...)
	} else {
		err = h.Add(ctx, text, attachments...)
	}
	if err != nil {
		return &tenon.Result{}, err
	}
	_, res, err := follow(ctx, h.Conversation) // and Resume uses Wait, so that both are tested
	return res, err
}

// Resume wakes only a run that has failed, so a story fails if any other wake-up is lost.
func (h *handle) Resume(ctx context.Context) (*tenon.Result, error) {
	res, err := h.Wait(ctx)
	if !errors.Is(err, tenon.ErrHook) && !errors.Is(err, tenon.ErrOtherAgent) {
		return res, err
	}
	if err := h.Wake(ctx); err != nil {
		return res, err
	}
	return h.Wait(ctx)
}

func (h *handle) Peek(ctx context.Context) (*tenon.Result, error) { return h.Result(ctx) }

func (h *handle) Fork(ctx context.Context, n int, id string) (scenario.Handle, error) {
	c, err := h.Conversation.Fork(ctx, n, &tenon.StartOptions{ID: id})
	return &handle{Conversation: c}, err
}
