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

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/media"
	"github.com/tenon/tenon/internal/models"
)

// A Conversation is an append-only journal of messages, replies and calls.
//
// Add, Answer, Approve, Deny and Rewind only record, so an [Agent] with nothing but
// a [Store] can do them. Step, Resume, Stream and Send do the work. One method that
// takes a context runs at a time, and another that is called meanwhile returns
// [ErrBusy]. Follow and the rest, such as Result and History, can be called at any
// time, and are not held up by it.
type Conversation struct {
	agent *Agent
	id    string
	meter meter

	// Only whoever holds inUse touches these.
	inUse   atomic.Bool
	driven  bool              // it has been run here, so its limits are the ones that count
	checked *journal.Record   // the reply whose calls have been checked against this agent's tools
	unsaved []*journal.Record // results that the store has not taken yet

	// Whoever holds inUse changes these under mu, and reads them freely. Anyone else
	// reads them under mu, which is never held during I/O.
	mu      sync.Mutex
	limits  *Limits
	journal *journal.Journal
	stored  int // how many of its records are committed; the rest are on their way

	// Anyone may change these under mu.
	lagging *journal.Journal  // of the committed records, for readers while others are on their way
	changed chan struct{}     // closed when more are committed; nil if no one waits for that
	late    []*journal.Record // late results, if there is no store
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
	err := c.commit(ctx, &journal.Record{Kind: journal.KindOpening, Opening: opening, Cloud: string(a.givenEndpoint().Cloud), Metadata: maps.Clone(opts.Metadata)})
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
		wanted[name] = true
		if a.tools[name] == nil {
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
	if c.stored == 0 {
		return nil, fmt.Errorf("%w: conversation %q", ErrNotFound, id)
	}
	return c, nil
}

func (a *Agent) conversation(id string) *Conversation {
	if id == "" {
		id = strings.ToLower(rand.Text())
	}
	return &Conversation{agent: a, id: id, limits: &a.limits, journal: new(journal.Journal)}
}

// ID returns the conversation's id.
func (c *Conversation) ID() string { return c.id }

// Metadata returns the metadata that the conversation was started with.
func (c *Conversation) Metadata() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.journal.Metadata)
}

var errInUse = fmt.Errorf("%w: it is in use by another goroutine, or by the Stream loop or handler that made this call", ErrBusy)

// use runs f as the conversation's only user, on a journal that is up to date.
func (c *Conversation) use(ctx context.Context, f func() error) error {
	if !c.inUse.CompareAndSwap(false, true) {
		return errInUse
	}
	defer c.inUse.Store(false)
	if err := ctx.Err(); err != nil {
		return c.markUnsaved(err)
	}
	if err := c.sync(ctx); err != nil {
		return c.markUnsaved(err)
	}
	if err := c.saveResults(ctx); err != nil && !errors.Is(err, ErrConflict) {
		return err
	}
	return f()
}

// A builder returns the records that should follow the journal as it stands.
type builder func() ([]*journal.Record, error)

// update is the whole of a method that only records.
func (c *Conversation) update(ctx context.Context, build builder) error {
	return c.use(ctx, func() error { return c.record(ctx, build) })
}

// record commits what build returns. If another writer gets in between, build
// runs again on the new journal, so two people can decide two calls at once.
func (c *Conversation) record(ctx context.Context, build builder) error {
	for {
		before := c.stored
		records, err := build()
		if err != nil {
			return err
		}
		err = c.commit(ctx, records...)
		overtaken := errors.Is(err, ErrConflict) && c.stored > before
		if !overtaken || ctx.Err() != nil {
			return err
		}
	}
}

// Add records a user's message. Calls that are still waiting get a result that
// says so, and do not run. The counts behind the [Limits] start again.
func (c *Conversation) Add(ctx context.Context, text string, attachments ...Block) error {
	return c.update(ctx, func() ([]*journal.Record, error) { return c.userMessage(text, attachments, nil) })
}

func (c *Conversation) userMessage(text string, attachments []Block, schema []byte) ([]*journal.Record, error) {
	blocks := append(importBlocks(attachments), content.Text(text)) // the model does best with the question last
	records, err := c.journal.Message(blocks, schema, c.room())
	if err != nil {
		return nil, err
	}
	return records, c.checkIdle()
}

// checkIdle returns a [*BusyError] if a call may still be running in another process.
func (c *Conversation) checkIdle() error {
	d := c.journal.Decide(journal.Limits{}, time.Now())
	if d.Action == journal.WaitForCall {
		return errorOf(d)
	}
	return nil
}

// room returns how much the conversation's next message can hold.
func (c *Conversation) room() journal.Room {
	return journal.Room{TurnBytes: c.limits.TurnBytes, Media: c.mediaLimits}
}

// mediaLimits go by the journal too, as a process that only records may lack the runner's client.
func (c *Conversation) mediaLimits() media.Limits {
	cloud := cmp.Or(c.agent.givenEndpoint().Cloud, models.Cloud(c.journal.Cloud))
	return models.Endpoint{Cloud: cloud}.MediaLimits(c.journal.Opening.Model)
}
