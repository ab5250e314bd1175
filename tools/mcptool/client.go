package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/toolname"
)

// A Config says how to reach a server, by Command or by URL, and what to take from it.
type Config struct {
	// Command is a program that speaks MCP on its standard input and output, and its
	// arguments. A program with a slash in its name is relative to Dir.
	Command []string
	Dir     string    // the default is the current directory
	Env     []string  // as NAME=value; beyond these it gets PATH, HOME and the locale, and no key
	Stderr  io.Writer // gets the program's log; by default it is dropped

	// URL is a server's streamable HTTP endpoint. A redirect to another host is refused.
	URL        string
	Headers    map[string]string // sent with every request, such as Authorization
	HTTPClient *http.Client      // for OAuth, a proxy or certificates

	// Prefix goes before each tool's name, as "github_" does in github_list_issues.
	Prefix string

	// Include, if set, keeps only the tools that it names, and Exclude leaves tools
	// out. Both hold the server's own names or patterns such as "list_*". One that
	// matches nothing is an error.
	Include, Exclude []string

	// Trust believes the server when it says that a tool is read-only or idempotent.
	// Otherwise every tool is taken to have side effects.
	Trust bool
}

const (
	connectTime     = 2 * time.Minute // npx and uvx may have to download the server first
	maxMessageBytes = 16 << 20
	maxListBytes    = 64 << 20
	maxPages        = 10_000
)

// A Client is a connection to one server. It is safe for concurrent use. If the
// server dies or forgets the session, the next call connects again.
type Client struct {
	cfg          Config
	tools        []*tenon.Tool
	skipped      []error
	instructions string

	open    context.Context // ends with Close
	shut    context.CancelFunc
	lock    chan struct{} // guards session; a waiter can give up
	session *session
}

// Connect starts or reaches a server and lists its tools. The context bounds only
// that, as do two minutes: the connection lasts until [Client.Close].
func Connect(ctx context.Context, cfg Config) (*Client, error) {
	if (len(cfg.Command) == 0) == (cfg.URL == "") {
		return nil, errors.New("mcptool: give either a command or a URL")
	}
	if cfg.URL == "" && len(cfg.Headers) > 0 || cfg.URL != "" && (len(cfg.Env) > 0 || cfg.Dir != "") {
		return nil, errors.New("mcptool: headers go with a URL, and an environment or a directory with a command")
	}
	cfg.Command, cfg.Env, cfg.Headers = slices.Clone(cfg.Command), slices.Clone(cfg.Env), maps.Clone(cfg.Headers)
	c := &Client{cfg: cfg, lock: make(chan struct{}, 1)}
	c.open, c.shut = context.WithCancel(context.Background())
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	if err := c.load(ctx); err != nil {
		c.Close()
		if failed, ok := errors.AsType[*startError](err); ok && failed.log != "" {
			return nil, fmt.Errorf("mcptool: %w; it printed:\n%s", err, failed.log)
		}
		return nil, fmt.Errorf("mcptool: %w", err)
	}
	return c, nil
}

// Tools returns the tools that the server had at [Connect], under legal names.
func (c *Client) Tools() []*tenon.Tool { return slices.Clone(c.tools) }

// Skipped returns an error for each tool that could not be imported, with its name.
func (c *Client) Skipped() []error { return slices.Clone(c.skipped) }

// Instructions returns the server's advice on using its tools, if any. The model
// sees it only if you put it in the system prompt.
func (c *Client) Instructions() string { return c.instructions }

// Close ends the session, any calls in progress and, for a command, the program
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

// A listing is a tool as a server describes it.
type listing struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	Annotations              struct{ ReadOnlyHint, IdempotentHint bool }

	err error
}

func (c *Client) load(ctx context.Context) error {
	s, err := c.connected(ctx)
	if err != nil {
		return err
	}
	c.instructions = s.InitializeResult().Instructions
	listed, err := list(ctx, s)
	if err != nil {
		return fmt.Errorf("listing the tools: %w", err)
	}
	names := make([]string, len(listed))
	for i, l := range listed {
		names[i] = l.Name
	}
	for _, pattern := range slices.Concat(c.cfg.Include, c.cfg.Exclude) {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(name, pattern) }) {
			return fmt.Errorf("no tool matches %q; the server has %q", pattern, names[:min(len(names), 100)])
		}
	}
	for i := range names {
		names[i] = c.cfg.Prefix + names[i]
	}
	for i, name := range toolname.Map(names) {
		l := listed[i]
		if len(c.cfg.Include) > 0 && !matches(l.Name, c.cfg.Include...) || matches(l.Name, c.cfg.Exclude...) {
			continue
		}
		tool := c.newTool(name, l)
		if err := cmp.Or(l.err, tool.Info().Err); err != nil {
			c.skipped = append(c.skipped, fmt.Errorf("tool %q: %w", l.Name, err))
		} else {
			c.tools = append(c.tools, tool)
		}
	}
	return nil
}

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok || pattern == name
	})
}

// list reads each tool on its own, so that a malformed one spoils no other.
func list(ctx context.Context, s *session) (listed []listing, err error) {
	cursor, size, seen := "", 0, map[string]bool{}
	for range maxPages {
		x := new(exchange)
		_, err := s.ListTools(x.in(ctx), &mcp.ListToolsParams{Cursor: cursor})
		result := x.state().result
		if result == nil {
			return nil, s.explain(x, cmp.Or(err, errors.New("the answer is empty")))
		}
		var page struct {
			Tools      []json.RawMessage
			NextCursor string
		}
		if err := json.Unmarshal(result, &page); err != nil {
			return nil, err
		}
		for _, raw := range page.Tools {
			var l listing
			if l.err = json.Unmarshal(raw, &l); l.err == nil && l.Name == "" {
				l.err = errors.New("it has no name")
			} else if seen[l.Name] {
				l.err = errors.New("the server lists it twice")
			}
			listed, seen[l.Name] = append(listed, l), true
		}
		if page.NextCursor == "" {
			return listed, nil
		}
		if size += len(result); size > maxListBytes || page.NextCursor == cursor {
			break
		}
		cursor = page.NextCursor
	}
	return nil, errors.New("the server's list does not end")
}

func (c *Client) newTool(name string, l listing) *tenon.Tool {
	opts := []tenon.Option{tenon.Imported()}
	readOnly := c.cfg.Trust && l.Annotations.ReadOnlyHint
	if readOnly {
		opts = append(opts, tenon.ReadOnly())
	} else if c.cfg.Trust && l.Annotations.IdempotentHint {
		opts = append(opts, tenon.Idempotent())
	}
	def := tenon.Definition{Name: name, Description: cmp.Or(l.Description, l.Title), InputSchema: l.InputSchema}
	return tenon.Raw(def, func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
		return c.call(ctx, l.Name, input, readOnly)
	}, opts...)
}

func (c *Client) call(ctx context.Context, name string, input json.RawMessage, readOnly bool) (tenon.Output, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()
	for again := true; ; again = false {
		s, err := c.connected(ctx)
		if err != nil {
			return tenon.Output{}, fmt.Errorf("the call was not made: %s", err.Error()) // unwrapped, a timeout would read as an unknown outcome
		}
		x := new(exchange)
		_, err = s.CallTool(x.in(ctx), &mcp.CallToolParams{Name: name, Arguments: input})
		got := x.state()
		if got.result != nil {
			return toOutput(got.result)
		}
		err = s.explain(x, cmp.Or(err, errors.New("the answer is empty")))
		switch {
		case (!got.sent || got.stale) && again && ctx.Err() == nil:
			s.dead.Store(true) // the server never took the call, so sending it again is safe
		case !got.sent || got.refused:
			return tenon.Output{}, fmt.Errorf("the call was not made: %s", err.Error())
		case got.failed || readOnly:
			return tenon.Output{}, err
		default:
			return tenon.Output{}, fmt.Errorf("%w: %w", tenon.ErrOutcomeUnknown, err)
		}
	}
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
		c.session, err = dial(ctx, &c.cfg)
	}
	return c.session, err
}
