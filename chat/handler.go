package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

// Options configure a [Handler]. Only User is required.
type Options struct {
	// User says who is asking, for every request but those for the page's own files. If it
	// returns an error, the request is refused with 401.
	User func(*http.Request) (User, error)

	// BrowserTools names the tools from [tenon.Declare] that run in the browser. Whoever
	// chats gives their results, and can give no other.
	BrowserTools []string

	// Page adds a page at the handler's root: a chat, an inbox of the calls that wait for
	// approval, and each conversation's timeline and cost.
	Page bool

	// Fleet, if set, runs the conversations in place of this process.
	Fleet Fleet

	// MaxBody is the most bytes in one request. A larger one gets 413. The default is 32 MiB.
	MaxBody int64

	// MaxBodyTotal is the most bytes in all the requests that are being read at once. Past
	// it, a large one gets 503. The default is 128 MiB.
	MaxBodyTotal int64

	// MaxStreams is the most responses that stream at once. More get 503. The default is 10,000.
	MaxStreams int

	// MaxRuns is the most conversations that run at once. A message for another gets 503.
	// The default is 2,500.
	MaxRuns int

	// Takeover is how long the runs of a process that has died wait for another to go on with
	// them. The default is 15 seconds. It must be longer than the clocks of two machines differ.
	Takeover time.Duration

	// Logger gets the errors that are kept from the browser. The default is [slog.Default].
	Logger *slog.Logger

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// A Fleet runs conversations on other machines. Package fleet has one.
type Fleet interface {
	// Resume has the conversation go on, and returns as [tenon.Conversation.Resume] does.
	Resume(ctx context.Context, id string) (*tenon.Result, error)
}

// A Handler serves the conversations of one agent. To serve it under a path, use [http.StripPrefix].
type Handler struct {
	store  store.Leaser
	opts   Options // with the defaults filled in
	log    *slog.Logger
	routes *http.ServeMux
	runner *runner

	streams   atomic.Int64
	bodyBytes atomic.Int64
	warnOnce  sync.Once // of a ResponseWriter that cannot flush
}

// New returns a handler for the agent, whose Store must be a [store.Leaser], such as those of
// packages sqlite and postgres. From now until [Handler.Shutdown], it also goes on with any of
// its conversations that has work to do and no process to do it.
func New(agent *tenon.Agent, opts Options) (*Handler, error) {
	if agent == nil {
		return nil, errors.New("chat: the agent is nil")
	}
	leaser, ok := agent.Store().(store.Leaser)
	if !ok {
		return nil, errors.New("chat: the agent needs a Config.Store from package sqlite or postgres, or another store.Leaser")
	}
	if err := opts.check(); err != nil {
		return nil, fmt.Errorf("chat: %w", err)
	}
	opts.BrowserTools = slices.Clone(opts.BrowserTools)
	opts.MaxBody = cmp.Or(opts.MaxBody, 32<<20)
	opts.MaxBodyTotal = cmp.Or(opts.MaxBodyTotal, 128<<20)
	opts.MaxStreams = cmp.Or(opts.MaxStreams, 10_000)
	opts.MaxRuns = cmp.Or(opts.MaxRuns, 2500)
	opts.Takeover = cmp.Or(opts.Takeover, 15*time.Second)
	opts.Logger = cmp.Or(opts.Logger, slog.Default())

	h := &Handler{store: leaser, opts: opts, log: opts.Logger, routes: http.NewServeMux()}
	h.route("POST /api/chat", h.streaming(h.postUIMessage))
	h.route("GET /api/chat/{id}", h.getUIMessages)
	h.route("GET /api/chat/{id}/stream", h.streaming(h.resumeUIStream))
	h.route("POST /api/chat/{id}/stop", h.stop)
	h.route("POST /ag-ui", h.streaming(h.runAGUI))
	h.route("GET /api/runs", h.listRuns)
	h.route("GET /api/runs/{id}", h.getTimeline)
	h.route("POST /api/runs/{id}/decisions", h.postDecision)
	h.route("POST /api/runs/{id}/answers", h.postAnswer)
	if opts.Page {
		routePage(h.routes)
	}
	h.runner = startRunner(agent, leaser, opts)
	return h, nil
}

func (o Options) check() error {
	switch {
	case o.User == nil:
		return errors.New("Options.User is nil: give it a function that says who is asking") //nolint:staticcheck // It begins with a name.
	case min(o.MaxBody, o.MaxBodyTotal) < 0 || min(o.MaxStreams, o.MaxRuns) < 0:
		return errors.New("a limit in Options is negative: leave it zero for its default")
	case o.Takeover != 0 && o.Takeover < 100*time.Millisecond:
		return fmt.Errorf("a Takeover of %v is too short to renew: use a second or more", o.Takeover)
	}
	return nil
}

// SetAgent replaces the handler's agent by one with the same Name and Store, as when an MCP
// server's tools have changed. A run that has begun ends with the old one. With
// [tenon.Config.AutoUpgrade], each conversation takes the new one's tools at its next message.
func (h *Handler) SetAgent(agent *tenon.Agent) error {
	if agent == nil {
		return errors.New("chat: the agent is nil")
	}
	old := h.agent()
	canCompare := reflect.ValueOf(old.Store()).Comparable()
	if agent.Name() != old.Name() || canCompare && agent.Store() != old.Store() {
		return errors.New("chat: the new agent needs the Config.Name and Config.Store of the old one")
	}
	h.runner.agent.Store(agent)
	return nil
}

func (h *Handler) agent() *tenon.Agent { return h.runner.agent.Load() }

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	h.routes.ServeHTTP(w, r)
}

// An endpoint answers a user's request. If it returns an error, it must have written nothing.
type endpoint func(http.ResponseWriter, *http.Request, User) error

// route serves a pattern to those whom Options.User knows.
func (h *Handler) route(pattern string, serve endpoint) {
	h.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		user, err := h.identify(r)
		if err == nil {
			err = checkContentType(r)
		}
		if err == nil {
			err = serve(w, r, user)
		}
		if err != nil {
			h.refuse(w, r, err)
		}
	})
}

// streaming returns an endpoint that streams a conversation until it is at rest. It gets the
// follower from accept, which returns nil if it has answered the request itself.
func (h *Handler) streaming(accept func(http.ResponseWriter, *http.Request, User) (*follower, error)) endpoint {
	return func(w http.ResponseWriter, r *http.Request, user User) error {
		streams := h.streams.Add(1)
		defer h.streams.Add(-1)
		if streams > int64(h.opts.MaxStreams) || h.runner.stopping.Err() != nil {
			return errFull
		}
		f, err := accept(w, r, user)
		if f == nil {
			return err
		}
		h.stream(r.Context(), w, f)
		return nil
	}
}

// stream writes the follower's events. If they cannot go on, it cuts the response.
func (h *Handler) stream(ctx context.Context, w http.ResponseWriter, f *follower) {
	err := f.follow(ctx)
	if f.out.isHeldBack {
		h.warnOnce.Do(func() {
			h.log.WarnContext(ctx, "chat: replies cannot stream, as middleware hides Flush: give its ResponseWriter an Unwrap method")
		})
	}
	if err == nil {
		return
	}
	isExpected := ctx.Err() != nil || f.out.err != nil || errors.Is(err, errShutdown)
	if !isExpected {
		h.log.WarnContext(ctx, "chat: stream cut", "conversation", f.transcript.top.id, "error", err)
	}
	cut(w)
}

// Shutdown hands the handler's runs over to the other processes, or to the next that starts.
// Each run ends its request or its calls, and takes no further step. If ctx ends first, they
// are cut short as by a crash, and Shutdown returns its error within five seconds.
//
// Streams are cut, for their clients to pick them up elsewhere, and new ones get 503. So call
// Shutdown before that of the [http.Server], which waits for them.
func (h *Handler) Shutdown(ctx context.Context) error { return h.runner.shutdown(ctx) }
