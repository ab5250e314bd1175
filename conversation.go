package tenon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"
)

// A Conversation is an append-only journal of messages, replies and calls.
//
// Add, Answer, Approve, Deny and Rewind only record, so an [Agent] with nothing but
// a [Store] can do them. Step, Resume, Stream and Send do the work. One method that
// takes a context runs at a time, and another that is called meanwhile returns
// [ErrBusy]. The rest, such as Result and History, can be called at any time.
type Conversation struct {
	agent *Agent
	id    string
	meter meter

	// Whoever holds inUse can read these freely, and takes mu to change the journal.
	inUse   atomic.Bool
	driven  bool      // it has been run here, so this agent's limits are the ones that count
	unsaved []*record // results that the store has not taken yet

	mu      sync.Mutex
	journal journal
	late    []*record // late results, if there is no store
}

// StartOptions describe a new conversation. A nil pointer gives the defaults.
type StartOptions struct {
	// ID names the conversation in the store: up to 200 bytes of printable text.
	// The default is random. If it is taken, Start returns [ErrConflict].
	ID string

	// Metadata is recorded for handlers, which find it in their [Scope], and is never
	// sent to the model. It is the place for whose conversation this is.
	Metadata map[string]string

	// System follows the agent's system prompt, which stays cached for all its conversations.
	System string

	// Tools, if not nil, names those of the agent's tools that the model gets at
	// first. See [Conversation.AddTools].
	Tools []string
}

// Start begins a conversation. It makes no request.
func (a *Agent) Start(ctx context.Context, opts *StartOptions) (*Conversation, error) {
	if opts == nil {
		opts = &StartOptions{}
	}
	if err := checkID(opts.ID); err != nil {
		return nil, err
	}
	c, opening := a.conversation(opts.ID), a.opening
	if opts.Tools != nil || opts.System != "" {
		offered, err := a.pick(opts.Tools)
		if err != nil {
			return nil, err
		}
		opening = a.newOpening(offered, opts.System)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err := c.commit(ctx, &record{Kind: KindOpening, Opening: opening, Metadata: maps.Clone(opts.Metadata)})
	if errors.Is(err, ErrConflict) {
		err = fmt.Errorf("%w: conversation %q exists; use Load", ErrConflict, c.id)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func checkID(id string) error {
	if len(id) > 200 || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
		return fmt.Errorf("tenon: the id %.220q is not up to 200 bytes of printable text", id)
	}
	return nil
}

// pick returns the named tools in the agent's order, which keeps the cache warm.
func (a *Agent) pick(names []string) ([]*Tool, error) {
	if names == nil {
		return a.order, nil
	}
	wanted := map[string]bool{}
	for _, name := range names {
		if wanted[name] = true; a.tools[name] == nil {
			return nil, fmt.Errorf("%w: the agent has no tool %q", ErrNotFound, name)
		}
	}
	return slices.DeleteFunc(a.Tools(), func(t *Tool) bool { return !wanted[t.def.Name] }), nil
}

// Load returns a stored conversation, or an error that matches [ErrNotFound]. It
// goes on with the model, system prompt and tool definitions that it began with.
func (a *Agent) Load(ctx context.Context, id string) (*Conversation, error) {
	if a.store == nil {
		return nil, errors.New("tenon: Load needs a Config.Store")
	}
	if err := checkID(id); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	c := a.conversation(id)
	if err := c.sync(ctx); err != nil {
		return nil, err
	}
	if len(c.journal.records) == 0 {
		return nil, fmt.Errorf("%w: conversation %q", ErrNotFound, id)
	}
	return c, nil
}

func (a *Agent) conversation(id string) *Conversation {
	if id == "" {
		id = strings.ToLower(rand.Text())
	}
	return &Conversation{agent: a, id: id, meter: meter{limits: &a.limits}}
}

// ID returns the conversation's id.
func (c *Conversation) ID() string { return c.id }

// Metadata returns the metadata that the conversation was started with.
func (c *Conversation) Metadata() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.journal.metadata)
}

// use runs f as the conversation's only user, on a journal that is up to date.
func (c *Conversation) use(ctx context.Context, f func() error) error {
	if !c.inUse.CompareAndSwap(false, true) {
		return fmt.Errorf("%w: it is in use by another goroutine, or by the Stream loop or handler that made this call", ErrBusy)
	}
	defer c.inUse.Store(false)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.sync(ctx); err != nil {
		return err
	}
	if err := c.save(ctx); err != nil && !errors.Is(err, ErrConflict) {
		return err
	}
	return f()
}

func (c *Conversation) update(ctx context.Context, build func() ([]*record, error)) error {
	return c.use(ctx, func() error { return c.record(ctx, build) })
}

// record commits what build returns. If another writer gets in between, build
// runs again on the new journal, so two people can decide two calls at once.
func (c *Conversation) record(ctx context.Context, build func() ([]*record, error)) error {
	for {
		at := len(c.journal.records)
		records, err := build()
		if err != nil {
			return err
		}
		if err = c.commit(ctx, records...); !errors.Is(err, ErrConflict) || len(c.journal.records) == at || ctx.Err() != nil {
			return err
		}
	}
}

// Add records a user's message. Calls that are still waiting get a result that
// says so, and do not run. The counts behind the [Limits] start again.
func (c *Conversation) Add(ctx context.Context, text string, attachments ...Block) error {
	return c.update(ctx, func() ([]*record, error) { return c.userMessage(text, attachments, nil) })
}

func (c *Conversation) userMessage(text string, attachments []Block, schema []byte) ([]*record, error) {
	blocks := append(slices.Clip(attachments), Text(text)) // the model does best with the question last
	if err := cmp.Or(checkBlocks(blocks), new(mediaLoad).add(blocks)); err != nil {
		return nil, fmt.Errorf("tenon: %w", err)
	}
	r := &record{Kind: KindUser, Content: encodeBlocks(blocks...), Schema: schema}
	if r.Content == nil {
		return nil, errors.New("tenon: the message is empty")
	}
	records, err := c.closeCalls("the user sent a new message first")
	return append(records, r), err
}

// closeCalls returns a result for each call that has none.
func (c *Conversation) closeCalls(why string) ([]*record, error) {
	var records []*record
	if err := c.journal.decide(&Limits{}, time.Now()).err; errors.Is(err, ErrBusy) {
		return nil, err
	}
	for _, call := range c.journal.unfinished() {
		switch {
		case call.result != nil:
		case call.start != nil:
			records = append(records, unknownOutcome(interrupted).record(call.ID))
		case call.Effect != reads && c.journal.handedOver(call):
			records = append(records, unknownOutcome("no result came: "+why).record(call.ID))
		default:
			records = append(records, notRun(call.ID, failure("this call was not run: %s.", why)))
		}
	}
	return records, nil
}

const interrupted = "it was interrupted"

func notRun(callID string, o *outcome) *record {
	o.shrink(16 << 10)
	r := o.record(callID)
	r.NotRun = true
	return r
}
