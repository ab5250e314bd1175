package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/tenon/tenon"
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

	// These are for [Connect].
	Token      string            // sent as "Authorization: Bearer ..."
	Headers    map[string]string // sent with every request
	HTTPClient *http.Client      // for OAuth, a proxy or certificates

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
	dial         func(context.Context) (*session, error)
	tools        []*tenon.Tool
	skipped      []error
	instructions string

	open    context.Context // ends with Close
	shut    context.CancelFunc
	lock    chan struct{} // guards session; a waiter can give up
	session *session
}

// Connect lists the tools of the server whose streamable HTTP endpoint is at url. It
// follows no redirect to another host.
//
// The context bounds only this call, as do two minutes: the connection lasts until
// [Client.Close].
func Connect(ctx context.Context, url string, opts *Options) (*Client, error) {
	opts = cmp.Or(opts, &Options{})
	if len(opts.Env) > 0 || opts.Dir != "" {
		return nil, errors.New("mcptool: an environment and a directory are for a program, not a URL")
	}
	e, err := newEndpoint(url, opts)
	if err != nil {
		return nil, fmt.Errorf("mcptool: %w", err)
	}
	return newClient(ctx, e.dial, opts)
}

// Start is like [Connect] for a program that speaks MCP on its standard input and
// output. The first of args names it: relative to [Options.Dir] if it has a slash,
// and otherwise on PATH.
func Start(ctx context.Context, args []string, opts *Options) (*Client, error) {
	opts = cmp.Or(opts, &Options{})
	if len(args) == 0 {
		return nil, errors.New("mcptool: there is no program to run")
	}
	if opts.Token != "" || len(opts.Headers) > 0 || opts.HTTPClient != nil {
		return nil, errors.New("mcptool: a token and headers are for a URL; a program takes its credentials from its environment")
	}
	c := &command{args: slices.Clone(args), dir: opts.Dir, env: slices.Clone(opts.Env), stderr: opts.Stderr}
	return newClient(ctx, c.dial, opts)
}

func newClient(ctx context.Context, dial func(context.Context) (*session, error), opts *Options) (*Client, error) {
	c := &Client{dial: dial, lock: make(chan struct{}, 1)}
	c.open, c.shut = context.WithCancel(context.Background())
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	if err := c.load(ctx, opts); err != nil {
		c.Close()
		if failed, ok := errors.AsType[*startError](err); ok && failed.log != "" {
			return nil, fmt.Errorf("mcptool: %w; it printed:\n%s", err, failed.log)
		}
		return nil, fmt.Errorf("mcptool: %w", err)
	}
	return c, nil
}

// Tools returns the tools that the server had at first, under legal names.
func (c *Client) Tools() []*tenon.Tool { return slices.Clone(c.tools) }

// Skipped returns an error for each tool that was chosen and could not be imported.
func (c *Client) Skipped() []error { return slices.Clone(c.skipped) }

// Instructions returns the server's advice on using its tools, if any. The model
// sees it only if you put it in the system prompt.
func (c *Client) Instructions() string { return c.instructions }

// Close ends the session, any calls in progress and, after [Start], the program
// with all that it started.
func (c *Client) Close() error {
	c.shut()
	c.lock <- struct{}{}
	defer func() { <-c.lock }()
	if c.session != nil {
		c.session.close()
		c.session = nil
	}
	return nil
}

// connected returns a session that is not known to be dead.
func (c *Client) connected(ctx context.Context) (s *session, err error) {
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.open.Err() != nil {
		return nil, errors.New("the connection to the server was closed")
	}
	if c.session != nil && c.session.dead.Load() {
		c.session.close()
		c.session = nil
	}
	if c.session == nil {
		c.session, err = c.dial(ctx)
	}
	return c.session, err
}
