package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/errtext"
	"github.com/tenon/tenon/tools/internal/credentials"
	"github.com/tenon/tenon/tools/oauth"
)

// Options say how to reach a server and what to take from it. A nil pointer gives
// every tool, and takes each to have side effects.
type Options struct {
	// Prefix goes before each tool's name, as "github_" does in github_list_issues.
	Prefix string

	// Include, if set, keeps only the tools that it names, and Exclude leaves tools
	// out. A tool goes by its own name or by the server's for it. Case is ignored,
	// and * stands for any text. An entry that matches nothing is an error.
	Include, Exclude []string

	// Trust believes the server when it says that a tool is read-only or idempotent.
	Trust bool

	// OnChange, if set, has the client follow the server's list of tools. After each
	// change it gets what [Client.Tools] now returns, in a goroutine of the client's own.
	// An agent keeps the tools that it was made with, so this is the place to make the next.
	OnChange func(tools []*tenon.Tool)

	// Questions lets the server ask the user something during a call, which then waits
	// for the answer. See [Question].
	Questions bool

	// Redact, if set, takes secrets of your own out of the server's text before it is
	// stored. Unlike a [tenon.Wrap], it also gets progress and questions.
	Redact func(text string) string

	// These are for [Connect].
	Token      string            // sent as "Authorization: Bearer ..."
	Headers    map[string]string // sent with every request
	OAuth      *oauth.Config     // gets and renews a bearer token
	HTTPClient *http.Client      // for a proxy or certificates

	// HeadersFor, for [Connect] too, gives each call the credentials of its conversation,
	// which it finds with [tenon.ScopeFrom]. They replace headers of the same name, and
	// are struck from the result. If it fails or gives none, the call is not made, and the
	// model is told why. Conversations then share no session. The tools are still listed
	// with the credentials above.
	HeadersFor func(ctx context.Context) (map[string]string, error)

	// These are for [Start].
	Dir    string    // the default is the current directory
	Env    []string  // as NAME=value; beyond these it gets PATH, HOME and the locale, and no key
	Stderr io.Writer // gets the program's log; by default it is dropped
}

const (
	connectTime     = 2 * time.Minute // npx and uvx may have to download the server first
	maxMessageBytes = 16 << 20
)

// A Client is a connection to one server. It is safe for concurrent use. If the
// server dies or forgets the session, the next call connects again.
type Client struct {
	dial         func(context.Context, *link) (*session, error)
	remote       *endpoint // nil for a program
	opts         Options
	instructions string
	perCaller    bool // each conversation calls over a link of its own

	open    context.Context // ends with Close
	shut    context.CancelFunc
	shared  *link
	changes chan struct{} // has an element if the list may have changed

	mu      sync.Mutex
	catalog catalog
	links   map[caller]*link
	held    map[string]*held // by a random id
}

// Connect lists the tools of the server whose streamable HTTP endpoint is at url. It
// follows no redirect to another host.
//
// The context bounds only this call, as do two minutes and the time for a person to log
// in: the connection lasts until [Client.Close].
func Connect(ctx context.Context, url string, opts *Options) (*Client, error) {
	opts = cmp.Or(opts, &Options{})
	if len(opts.Env) > 0 || opts.Dir != "" {
		return nil, errors.New("mcptool: an environment and a directory are for a program, not a URL")
	}
	e, err := newEndpoint(url, opts)
	if err != nil {
		return nil, fmt.Errorf("mcptool: %w", err)
	}
	return (&Client{dial: e.dial, remote: e}).start(ctx, opts)
}

// Start is like [Connect] for a program that speaks MCP on its standard input and
// output. The first of args names it: relative to [Options.Dir] if it has a slash,
// and otherwise on PATH.
func Start(ctx context.Context, args []string, opts *Options) (*Client, error) {
	opts = cmp.Or(opts, &Options{})
	if len(args) == 0 {
		return nil, errors.New("mcptool: there is no program to run")
	}
	hasHeaders := opts.Token != "" || len(opts.Headers) > 0 || opts.HeadersFor != nil
	if hasHeaders || opts.OAuth != nil || opts.HTTPClient != nil {
		return nil, errors.New("mcptool: a token, OAuth and headers are for a URL; a program takes its credentials from its environment")
	}
	c := &command{args: slices.Clone(args), dir: opts.Dir, env: slices.Clone(opts.Env), stderr: opts.Stderr}
	return (&Client{dial: c.dial}).start(ctx, opts)
}

// start makes the first connection and lists the tools.
func (c *Client) start(ctx context.Context, opts *Options) (*Client, error) {
	c.opts = *opts
	c.opts.Include, c.opts.Exclude = slices.Clone(opts.Include), slices.Clone(opts.Exclude)
	c.open, c.shut = context.WithCancel(context.Background())
	c.changes, c.links, c.held = make(chan struct{}, 1), map[caller]*link{}, map[string]*held{}
	c.shared = c.newLink(nil)
	limit := connectTime
	if opts.OAuth != nil && opts.OAuth.Browser != nil {
		limit += credentials.LoginTime
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := c.load(ctx); err != nil {
		c.Close()
		if failed, ok := errors.AsType[*startError](err); ok && failed.log != "" {
			return nil, fmt.Errorf("mcptool: %w; it printed:\n%s", err, failed.log)
		}
		return nil, fmt.Errorf("mcptool: %w", errtext.Edit(err, c.shared.redactor()))
	}
	if opts.OnChange != nil {
		go c.follow()
	}
	return c, nil
}

// Tools returns the server's tools under legal names: those that it had at first or, with
// [Options.OnChange], those that it last listed.
func (c *Client) Tools() []*tenon.Tool { return slices.Clone(c.current().tools) }

// Skipped returns an error for each tool that was chosen and could not be imported.
func (c *Client) Skipped() []error { return slices.Clone(c.current().skipped) }

func (c *Client) current() catalog {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.catalog
}

// Instructions returns the server's advice on using its tools, if any. The model
// sees it only if you put it in the system prompt.
func (c *Client) Instructions() string { return c.instructions }

// Close ends the sessions, any calls in progress and, after [Start], the program
// with all that it started.
func (c *Client) Close() error {
	c.shut()
	c.mu.Lock()
	var closing sync.WaitGroup
	for _, l := range c.links {
		l.stopExpiry()
		closing.Go(l.close)
	}
	for _, h := range c.held {
		h.expiry.Stop()
	}
	clear(c.links)
	clear(c.held)
	c.mu.Unlock()
	c.shared.close()
	closing.Wait()
	return nil
}
