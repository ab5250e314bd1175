package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/toolname"
)

const (
	maxListBytes = 64 << 20
	maxPages     = 10_000

	// emptyCursor stands for the cursor "", which the SDK would leave out. See [tap.Write].
	emptyCursor = "tenon:empty"
)

// A listing is a tool as a server describes it.
type listing struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	Execution                struct{ TaskSupport string }
	Annotations              struct {
		Title                        string
		ReadOnlyHint, IdempotentHint bool
	}

	err error // why it cannot be used
}

// load imports the tools that opts choose.
func (c *Client) load(ctx context.Context, opts *Options) error {
	s, err := c.connected(ctx)
	if err != nil {
		return err
	}
	c.instructions = s.InitializeResult().Instructions
	listed, err := s.list(ctx)
	if can := s.InitializeResult().Capabilities; err != nil && can != nil && can.Tools == nil {
		return fmt.Errorf("the server offers no tools (%w)", err)
	} else if err != nil {
		return fmt.Errorf("listing the tools: %w", err)
	}
	names := make([]string, len(listed))
	for i, l := range listed {
		names[i] = opts.Prefix + l.Name
	}
	names = toolname.Map(names)
	included, errInclude := matching(opts.Include, listed, names)
	excluded, errExclude := matching(opts.Exclude, listed, names)
	if err := errors.Join(errInclude, errExclude); err != nil {
		return err
	}
	for i, l := range listed {
		if len(included) > 0 && !included[i] || excluded[i] {
			continue
		}
		tool := c.newTool(names[i], l, opts.Trust)
		if err := cmp.Or(l.err, tool.Info().Err); err != nil {
			c.skipped = append(c.skipped, fmt.Errorf("tool %q: %w", l.Name, err))
		} else {
			c.tools = append(c.tools, tool)
		}
	}
	if len(c.tools) == 0 && len(c.skipped) > 0 {
		return fmt.Errorf("no tool could be imported: %w", c.skipped[0])
	}
	return nil
}

// matching returns the positions of the tools that patterns name.
func matching(patterns []string, listed []listing, names []string) (map[int]bool, error) {
	matched := map[int]bool{}
	for _, pattern := range patterns {
		matches, found := toolname.Pattern(pattern), false
		for i, l := range listed {
			if matches(l.Name) || matches(names[i]) {
				matched[i], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("the server has no tool %q%s", pattern, toolname.Suggest(pattern, names))
		}
	}
	return matched, nil
}

func (c *Client) newTool(name string, l listing, trust bool) *tenon.Tool {
	opts := []tenon.Option{tenon.Imported()}
	readOnly := trust && l.Annotations.ReadOnlyHint
	if readOnly {
		opts = append(opts, tenon.ReadOnly())
	} else if trust && l.Annotations.IdempotentHint {
		opts = append(opts, tenon.Idempotent())
	}
	def := tenon.Definition{Name: name, Description: cmp.Or(l.Description, l.Title, l.Annotations.Title), InputSchema: l.InputSchema}
	return tenon.Raw(def, func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
		return c.call(ctx, l.Name, input, readOnly)
	}, opts...)
}

// list reads every page of the server's tools.
func (s *session) list(ctx context.Context) (listed []listing, err error) {
	s.listed.Store(true)
	cursor, size := "", 0
	cursors, seen := map[string]bool{}, map[string]bool{}
	for len(cursors) < maxPages && !cursors[cursor] {
		cursors[cursor] = true
		p, err := s.page(ctx, cursor)
		if cursor == emptyCursor && (p.refused || len(p.tools) > 0 && seen[p.tools[0].Name]) {
			return listed, nil // the server meant the end by it
		}
		if err != nil {
			return nil, err
		}
		if size += p.size; size > maxListBytes {
			return nil, fmt.Errorf("the server's list is over %d MB", maxListBytes>>20)
		}
		for _, l := range p.tools {
			if seen[l.Name] && l.err == nil {
				l.err = errors.New("the server lists it twice")
			}
			listed, seen[l.Name] = append(listed, l), true
		}
		// Only the newer protocol says that an empty cursor is one like any other.
		if p.next == nil || *p.next == "" && (!s.stateless() || cursor == emptyCursor) {
			return listed, nil
		}
		cursor = cmp.Or(*p.next, emptyCursor)
	}
	return nil, errors.New("the server's list does not end")
}

type page struct {
	tools   []listing
	next    *string
	size    int
	refused bool // the server would not take the cursor
}

// page reads each tool on its own, so that a malformed one spoils no other.
func (s *session) page(ctx context.Context, cursor string) (page, error) {
	x := new(exchange)
	vetted, err := s.ListTools(x.in(ctx), &mcp.ListToolsParams{Cursor: cursor})
	got := x.state()
	if got.result == nil {
		return page{refused: turnedAway(err)}, s.explain(x, err)
	}
	var raw struct {
		Tools      []json.RawMessage
		NextCursor *string
	}
	if err := json.Unmarshal(got.result, &raw); err != nil {
		return page{}, err
	}
	p := page{next: raw.NextCursor, size: len(got.result), tools: make([]listing, len(raw.Tools))}
	for i, data := range raw.Tools {
		l := &p.tools[i]
		switch l.err = json.Unmarshal(data, l); {
		case l.err != nil:
		case l.Name == "":
			l.err = errors.New("it has no name")
		case l.Execution.TaskSupport == "required":
			l.err = errors.New("it runs only as a task, which this client cannot start")
		case s.program == nil && vetted != nil && len(vetted.Tools) < len(raw.Tools) &&
			!slices.ContainsFunc(vetted.Tools, func(t *mcp.Tool) bool { return t.Name == l.Name }):
			l.err = errors.New("its schema has an x-mcp-header that is not valid")
		}
	}
	return p, nil
}
