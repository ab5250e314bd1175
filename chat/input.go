package chat

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/tenon/tenon"
)

// An input is what a request may add to a conversation. Clients send their whole history
// each time, so most of its decisions and results are about calls that no longer wait.
type input struct {
	message   *sentMessage // the last, if it is the user's
	decisions map[string]decision
	results   map[string]func() (result any, failure, err error) // each is read only if its call waits
}

// A sentMessage is a user's, as a client sent it. It is read only if it is new.
type sentMessage struct {
	id   string
	read func() ([]tenon.Block, error)
}

// maxID bounds the ids that a stream holds on to. It leaves room for the handler's own, which
// are longer than the 200 bytes of a message's.
const maxID = 256

func newInput() input {
	return input{decisions: map[string]decision{}, results: map[string]func() (any, error, error){}}
}

// A decision is a person's, on a call.
type decision struct {
	Approved bool            `json:"approved"`
	Input    json.RawMessage `json:"input"` // in place of the call's, if it is approved
	Reason   string          `json:"reason"`
}

func (d decision) record(ctx context.Context, c *tenon.Conversation, id string, user User) error {
	by := tenon.Decision{By: user.ID, Reason: d.Reason}
	switch {
	case !d.Approved:
		return c.Deny(ctx, id, by)
	case d.Input != nil && string(d.Input) != "null":
		return c.ApproveEdited(ctx, id, d.Input, by)
	}
	return c.Approve(ctx, id, by)
}

// runsInBrowser reports whether whoever chats has to answer a pending call.
func (h *Handler) runsInBrowser(pending tenon.Call) bool {
	return !pending.NeedsApproval && !pending.Suspended && slices.Contains(h.opts.BrowserTools, pending.Name)
}

// submit records a request's input in the user's conversation, which a message starts if
// need be. It returns that, and the run that goes on with it, if there is one.
func (h *Handler) submit(ctx context.Context, id string, user User, in input) (*tenon.Conversation, *run, error) {
	c, err := h.loadTop(ctx, id, user.owns)
	isNew := errors.Is(err, tenon.ErrNotFound) && in.message != nil
	if err != nil && !isNew {
		return nil, nil, err
	}

	var fresh *message
	if in.message != nil && (isNew || findMessage(c, in.message.id) == nil) {
		blocks, err := in.message.read()
		if err != nil {
			return nil, nil, err
		}
		fresh = &message{in.message.id, blocks}

		// A message is refused before it is recorded. Other input is for a run that was let in.
		r, isMine := h.runner.reserve(id)
		if r == nil {
			return nil, nil, errFull
		}
		if isMine {
			defer r.start()
		}
	}
	if isNew {
		c, err = h.start(ctx, id, user)
		if err != nil {
			return nil, nil, err
		}
	}
	err = h.settleAll(ctx, c, user, in)
	if err == nil && fresh != nil {
		_, err = c.PostOnce(ctx, fresh.id, "", fresh.blocks...)
	}
	return c, h.goOn(c), err
}

// findMessage returns the recorded message that clients know by the id, or nil. That is more than
// PostOnce knows, as a client also sends back the messages that the program has added.
func findMessage(c *tenon.Conversation, id string) *message {
	for position, r := range c.History() {
		isMessage := r.Kind == tenon.KindPost || r.Kind == tenon.KindUser && !r.Posted
		if isMessage && messageID(r, position) == id {
			return &message{id, r.Content}
		}
	}
	return nil
}

// goOn returns the run of a conversation that has work to do, or nil.
func (h *Handler) goOn(c *tenon.Conversation) *run {
	if c.Result().State != tenon.StateRunning {
		return nil
	}
	return h.runner.resume(c.ID())
}

func (h *Handler) settleAll(ctx context.Context, c *tenon.Conversation, user User, in input) error {
	for _, pending := range c.Result().Pending {
		err := h.settle(ctx, c, pending, user, in)
		if err != nil && !errors.Is(err, tenon.ErrConflict) { // someone has just come first
			return err
		}
	}
	return nil
}

// settle records what the input says of a pending call, if anything.
func (h *Handler) settle(ctx context.Context, c *tenon.Conversation, pending tenon.Call, user User, in input) error {
	if d, ok := in.decisions[pending.ID]; ok && pending.NeedsApproval {
		if !user.CanApprove {
			return errMayNotDecide
		}
		return d.record(ctx, c, pending.ID, user)
	}
	if read := in.results[pending.ID]; read != nil && h.runsInBrowser(pending) {
		result, failure, err := read()
		if err != nil {
			return err
		}
		return c.Answer(ctx, pending.ID, result, failure)
	}
	return nil
}

func (h *Handler) stop(w http.ResponseWriter, r *http.Request, user User) error {
	c, err := h.loadTop(r.Context(), r.PathValue("id"), user.sees)
	if err != nil {
		return err
	}
	if local := h.runner.find(c.ID()); local != nil {
		if running := local.live.conversation(); running != nil {
			c = running // which need not wait to find the record
		}
	}
	if err := c.Stop(r.Context(), tenon.Decision{By: user.ID}); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
