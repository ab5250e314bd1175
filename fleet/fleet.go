package fleet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/tenon/tenon"
)

// DefaultQueue is the task queue of a fleet whose [Options] name none.
const DefaultQueue = "tenon"

// QueueKey is the key of the metadata in which [Fleet.Submit] records its queue.
const QueueKey = "fleet_queue"

// queueName keeps the ids of workflows short, and those of two queues apart.
var queueName = regexp.MustCompile(`^[\w.:-]{1,50}$`)

// Options configure a Fleet. A nil pointer gives the defaults.
type Options struct {
	// Queue is the Temporal task queue. Each agent needs its own, since any worker on
	// a queue may get any of its conversations. Its name has up to 50 ASCII letters,
	// digits and "._:-". The default is [DefaultQueue].
	Queue string

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// A Fleet is an agent whose conversations run on the workers of one task queue. It
// is safe to share among goroutines.
type Fleet struct {
	temporal client.Client
	queue    string
	attempts int          // of one request
	agent    *tenon.Agent // of workers and readers
	store    wakingStore
	writer   *tenon.Agent // on store
}

// New returns a fleet for the agent that cfg describes, which must have a Store.
// Workers need all of cfg, and so do processes that submit, import or upgrade. Hooks see a
// message or an answer in the process that records it. For anything else the Store is
// enough. The Temporal client stays the caller's to close.
func New(temporal client.Client, cfg tenon.Config, opts *Options) (*Fleet, error) {
	queue := cmp.Or(cmp.Or(opts, &Options{}).Queue, DefaultQueue)
	switch {
	case !queueName.MatchString(queue):
		return nil, fmt.Errorf(`fleet: the queue's name %.60q is not up to 50 ASCII letters, digits and "._:-"`, queue)
	case temporal == nil:
		return nil, errors.New("fleet: the Temporal client is nil")
	case cfg.Store == nil:
		return nil, errors.New("fleet: Config.Store is nil: give every process the same store, such as one from package postgres")
	}
	// No one is waiting to try again by hand, so a request gets more tries than in a
	// local run: 20 span about 40 minutes.
	f := &Fleet{temporal: temporal, queue: queue, attempts: cmp.Or(cfg.Limits.Attempts, 20)}
	cfg.Store = timedStore{cfg.Store}
	f.store = wakingStore{cfg.Store, f}
	working, writing := cfg, cfg
	working.Limits.Attempts = 1 // Temporal does the waiting between tries
	writing.Store = f.store
	var err error
	if f.writer, err = tenon.New(writing); err != nil {
		return nil, err
	}
	if f.agent, err = tenon.New(working); err != nil {
		return nil, err
	}
	return f, nil
}

// A timedStore gives up on a read, as package tenon does on a write. A worker whose
// connection went silent would otherwise keep its conversations, and go on heartbeating.
type timedStore struct{ tenon.Store }

func (s timedStore) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return s.Store.Load(ctx, id, from)
}

// Submit records a new conversation with its first message, and has a worker take it
// up. It does not wait.
//
// With an ID in opts it is idempotent: the same request again returns the same
// conversation, however far it has come. Another message or other metadata under
// that ID gives [tenon.ErrConflict].
func (f *Fleet) Submit(ctx context.Context, prompt string, opts *tenon.StartOptions, attachments ...tenon.Block) (*Conversation, error) {
	start := f.startOptions(opts)

	// The opening and the message go in one append, so that no crash or race parts them.
	staging, batch := stage(ctx, start.ID)
	draft, err := f.writer.Start(staging, start)
	if err != nil {
		return nil, err
	}
	if err := draft.Add(staging, prompt, attachments...); err != nil {
		return nil, err
	}
	// Looking first keeps a repeat from waking a conversation that was cancelled.
	c, err := f.Load(ctx, draft.ID())
	if errors.Is(err, tenon.ErrNotFound) {
		err = f.change(ctx, start.ID, func(ctx context.Context) error { return f.store.Append(ctx, *batch) })
		if err != nil && !errors.Is(err, tenon.ErrConflict) {
			return nil, fmt.Errorf("fleet: submitting conversation %q: %w", draft.ID(), err)
		}
		c, err = f.Load(ctx, draft.ID())
	}
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(firstMessage(c.writer), firstMessage(draft)) {
		return nil, fmt.Errorf("%w: conversation %q began with another message; choose another id", tenon.ErrConflict, c.ID())
	}
	if !maps.Equal(c.Metadata(), start.Metadata) {
		return nil, fmt.Errorf("%w: conversation %q began with this message, but with other metadata", tenon.ErrConflict, c.ID())
	}
	return c, nil
}

// startOptions returns a copy of opts with the queue in its metadata. It has an id, as the
// workflow is told of a conversation before it is stored.
func (f *Fleet) startOptions(opts *tenon.StartOptions) *tenon.StartOptions {
	start := *cmp.Or(opts, &tenon.StartOptions{})
	metadata := map[string]string{}
	maps.Copy(metadata, start.Metadata)
	metadata[QueueKey] = f.queue
	start.Metadata = metadata
	start.ID = cmp.Or(start.ID, strings.ToLower(rand.Text()))
	return &start
}

// isMessage reports whether r is a user's message. One that a hook holds is a post.
func isMessage(r tenon.Record) bool { return r.Kind == tenon.KindUser || r.Kind == tenon.KindPost }

func firstMessage(c *tenon.Conversation) []byte {
	for _, r := range c.History() {
		if isMessage(r) {
			data, _ := json.Marshal(r.Content) // blocks are valid JSON
			return data
		}
	}
	return nil
}

// Import starts a conversation with a history from elsewhere, as [tenon.Agent.Import]
// does. If the history ends with something for the model to answer, a worker takes it up.
func (f *Fleet) Import(ctx context.Context, messages any, opts *tenon.StartOptions) (*Conversation, error) {
	start := f.startOptions(opts)
	return f.create(ctx, start.ID, func(ctx context.Context) (*tenon.Conversation, error) {
		return f.writer.Import(ctx, messages, start)
	})
}

// create returns a handle on the conversation that begin stores under the id.
func (f *Fleet) create(ctx context.Context, id string, begin func(context.Context) (*tenon.Conversation, error)) (*Conversation, error) {
	c := &Conversation{fleet: f}
	err := f.change(ctx, id, func(ctx context.Context) (err error) {
		c.writer, err = begin(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Resume has a worker go on with a stored conversation, and returns as [Conversation.Wait] does.
// It makes a Fleet fit for the options of package chat.
func (f *Fleet) Resume(ctx context.Context, id string) (*tenon.Result, error) {
	c, err := f.Load(ctx, id)
	if err != nil {
		return &tenon.Result{State: tenon.StateStopped}, err
	}
	if err := c.Wake(ctx); err != nil {
		return c.lastKnown(), err
	}
	return c.Wait(ctx)
}

// Load returns a stored conversation, or an error that matches [tenon.ErrNotFound].
// It can be one that [tenon.Agent.Start] began in the same store.
func (f *Fleet) Load(ctx context.Context, id string) (*Conversation, error) {
	c, err := f.writer.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if queue := cmp.Or(c.Metadata()[QueueKey], f.queue); queue != f.queue {
		return nil, fmt.Errorf("%w: conversation %q belongs to the queue %q, not %q", tenon.ErrConflict, id, queue, f.queue)
	}
	return &Conversation{fleet: f, writer: c}, nil
}
