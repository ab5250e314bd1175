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
// Add, Post, Answer, Approve, Deny, Stop and Rewind only record, so an [Agent] with
// nothing but a [Store] can do them. Step, Resume, Stream and Send do the work. One method that
// takes a context runs at a time, and another that is called meanwhile returns
// [ErrBusy]. The exceptions are Follow, and the input that a run takes in as it goes:
// Post, Stop, the decisions, Answer, Progress and WakeCall. These and the methods that only
// read, such as Result and History, can be called at any time, and are not held up by a run.
type Conversation struct {
	agent *Agent
	id    string
	store Store  // the agent's, or for a sub-agent its caller's; nil if there is none
	inner bool   // it is a sub-agent's, in the hands of its caller
	top   string // for such a one, the id of the conversation that all its callers began in
	meter meter

	children sync.Map // of sub-agents' Conversations by id, if there is no store

	// Only whoever holds inUse touches these.
	driven   bool              // it has been run here, so its limits are the ones that count
	checked  int               // the journal's Revision when its calls were last checked against this agent's tools
	unsaved  []*journal.Record // results that the store has not taken yet
	fallback int               // that of the last Step, if it left more to do

	// Whoever holds inUse changes these under mu, and reads them freely. Anyone else
	// reads them under mu, which is never held during I/O.
	mu      sync.Mutex
	limits  *Limits
	journal *journal.Journal
	stored  int // how many of its records are committed; the rest are on their way

	// Anyone may change these under mu.
	inUse     bool
	inputDone chan struct{}           // closed when the user is done, if that only records input
	hasNews   bool                    // input has been stored while it was in use
	stopWork  context.CancelCauseFunc // of the run that is at work, if one is
	cancelled int                     // how many records there are up to the last cancel that is known, if any
	inbox     [][]byte                // input that has not been applied yet, if there is no store
	lagging   *journal.Journal        // of the committed records, for readers while others are on their way
	changed   chan struct{}           // closed when more are committed; nil if no one waits for that
	late      []*journal.Record       // late results, if there is no store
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
	c, opening, err := a.prepare(opts)
	if err != nil {
		return nil, err
	}
	return c.create(ctx, []*journal.Record{opening})
}

// prepare returns an empty conversation and its opening.
func (a *Agent) prepare(opts *StartOptions) (*Conversation, *journal.Record, error) {
	if opts == nil {
		opts = &StartOptions{}
	}
	if err := checkID(opts.ID); err != nil {
		return nil, nil, err
	}
	opening := a.opening
	if opts.Tools != nil || opts.System != "" {
		offered, err := a.pick(opts.Tools)
		if err != nil {
			return nil, nil, err
		}
		opening = a.newOpening(offered, opts.System)
	}
	r := a.openingRecord(opening, opts.Metadata)
	r.Origin = &journal.Origin{Agent: a.name, OwnSystem: !content.Blank(opts.System), AllTools: opts.Tools == nil}
	return a.conversation(opts.ID), r, nil
}

// create commits the first records of c, and returns c.
func (c *Conversation) create(ctx context.Context, records []*journal.Record) (*Conversation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err := c.commit(ctx, records...)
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
		return journal.Invalid(fmt.Errorf("tenon: the id %.220q is not up to 200 bytes of printable text", id))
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
// goes on with the model, system prompt and tool definitions that it began with, until
// [Conversation.Upgrade].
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
	return &Conversation{agent: a, id: id, store: a.store, limits: &a.limits, journal: new(journal.Journal)}
}

// ID returns the conversation's id.
func (c *Conversation) ID() string { return c.id }

// Metadata returns the metadata that the conversation was started with.
func (c *Conversation) Metadata() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.journal.Metadata)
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
	if err := c.checkParent(); err != nil {
		return err
	}
	for {
		before := c.stored
		records, err := build()
		if err != nil {
			return err
		}
		err = c.commit(ctx, records...)
		if err == nil {
			c.dismissChildren(ctx, records)
		}
		overtaken := errors.Is(err, ErrConflict) && c.stored > before
		if !overtaken || ctx.Err() != nil {
			return err
		}
	}
}

// Add records a user's message. Calls that are still waiting get a result that
// says so, and do not run; one that is suspended goes on waiting. The counts behind
// the [Limits] start again. For a message during a run, see [Conversation.Post].
func (c *Conversation) Add(ctx context.Context, text string, attachments ...Block) error {
	return c.update(ctx, c.messageBuilder(ctx, text, attachments, nil))
}

// messageBuilder returns the builder of a user's message, which asks the hook only once.
func (c *Conversation) messageBuilder(ctx context.Context, text string, attachments []Block, schema []byte) builder {
	var m message
	vetted := false
	return func() (_ []*journal.Record, err error) {
		if !vetted {
			m, err = c.vetMessage(ctx, text, attachments)
			vetted = true
		}
		if err != nil {
			return nil, err
		}
		return c.userMessage(m, schema)
	}
}

func (c *Conversation) userMessage(m message, schema []byte) ([]*journal.Record, error) {
	if m.held != nil { // it closes nothing, as it may never be delivered
		return c.post(m, schema)
	}
	records, err := c.journal.Message(m.blocks, schema, c.room())
	if err != nil {
		return nil, err
	}
	return records, c.checkIdle()
}

// checkIdle returns a [*BusyError] if a call may still be running in another process.
func (c *Conversation) checkIdle() error {
	if call := c.journal.InFlight(time.Now()); call != nil {
		return busyError(call)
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
