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

// A catalog is what was imported from one reading of the list. It does not change.
type catalog struct {
	chosen  map[string]listing // by the server's name
	tools   []*tenon.Tool
	skipped []error
}

// load imports the tools for the first time.
func (c *Client) load(ctx context.Context) error {
	s, err := c.shared.connected(ctx)
	if err != nil {
		return err
	}
	c.instructions = c.shared.redactor()(s.InitializeResult().Instructions)

	// Within a session, nothing says which call a question comes from.
	c.perCaller = c.opts.HeadersFor != nil || c.remote != nil && s.turn != nil

	listed, err := s.list(ctx)
	if can := s.InitializeResult().Capabilities; err != nil && can != nil && can.Tools == nil {
		return fmt.Errorf("the server offers no tools (%w)", err)
	} else if err != nil {
		return fmt.Errorf("listing the tools: %w", err)
	}
	if c.catalog, err = c.choose(listed); err != nil {
		return err
	}
	if len(c.catalog.tools) == 0 && len(c.catalog.skipped) > 0 {
		return fmt.Errorf("no tool could be imported: %w", c.catalog.skipped[0])
	}
	return nil
}

// choose imports the tools that the options choose. Its error names the entries that
// match nothing, and leaves the catalog good.
func (c *Client) choose(listed []listing) (catalog, error) {
	names := make([]string, len(listed))
	for i, l := range listed {
		names[i] = c.opts.Prefix + l.Name
	}
	names = toolname.Map(names)
	included, errInclude := matching(c.opts.Include, listed, names)
	excluded, errExclude := matching(c.opts.Exclude, listed, names)
	imported, redact := catalog{chosen: map[string]listing{}}, c.shared.redactor()
	for i, l := range listed {
		if len(c.opts.Include) > 0 && !included[i] || excluded[i] {
			continue
		}
		l.Description = redact(cmp.Or(l.Description, l.Title, l.Annotations.Title))
		tool := c.newTool(names[i], l)
		if err := cmp.Or(l.err, tool.Info().Err); err != nil {
			imported.skipped = append(imported.skipped, fmt.Errorf("tool %q: %w", l.Name, err))
		} else {
			imported.tools, imported.chosen[l.Name] = append(imported.tools, tool), l
		}
	}
	return imported, errors.Join(errInclude, errExclude)
}

// matching returns the positions of the tools that patterns name, and an error for the
// first pattern that names none.
func matching(patterns []string, listed []listing, names []string) (matched map[int]bool, err error) {
	matched = map[int]bool{}
	for _, pattern := range patterns {
		matches, found := toolname.Pattern(pattern), false
		for i, l := range listed {
			if matches(l.Name) || matches(names[i]) {
				matched[i], found = true, true
			}
		}
		if !found && err == nil {
			err = fmt.Errorf("the server has no tool %q%s", pattern, toolname.Suggest(pattern, names))
		}
	}
	return matched, err
}

// An effect is what a call may do, from the most to the least.
type effect int

const (
	writes effect = iota
	idempotent
	reads
)

func (c *Client) effectOf(l listing) effect {
	switch {
	case c.opts.Trust && l.Annotations.ReadOnlyHint:
		return reads
	case c.opts.Trust && l.Annotations.IdempotentHint:
		return idempotent
	}
	return writes
}

func (c *Client) newTool(name string, l listing) *tenon.Tool {
	opts, does := []tenon.Option{tenon.Imported()}, c.effectOf(l)
	switch does {
	case reads:
		opts = append(opts, tenon.ReadOnly())
	case idempotent:
		opts = append(opts, tenon.Idempotent())
	}
	def := tenon.Definition{Name: name, Description: l.Description, InputSchema: l.InputSchema}
	return tenon.Raw(def, func(ctx context.Context, input json.RawMessage) (tenon.Output, error) {
		return (&call{client: c, name: l.Name, effect: does, input: input}).run(ctx)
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
