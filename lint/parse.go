package lint

import (
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/toolfile"
)

// Parse reads JSON definitions in Claude's shape or MCP's, as tools that can be
// checked but not called. It takes a list, a single definition, an object with
// "tools" such as a request, or an MCP server's reply to tools/list.
func Parse(data []byte) ([]*tenon.Tool, error) {
	entries, err := toolfile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("lint: %w", err)
	}
	tools := make([]*tenon.Tool, len(entries))
	for i, e := range entries {
		tools[i] = asWritten(e)
	}
	return tools, nil
}

// backtrackingPattern finds a pattern that the API takes and Go cannot compile.
var backtrackingPattern = regexp.MustCompile(`"pattern"\s*:\s*"(?:[^"\\]|\\.)*?(?:\(\?<?[=!]|\\\\[1-9])(?:[^"\\]|\\.)*"`)

// asWritten keeps a definition as it is written. Importing it would mend the very
// things that the API refuses.
func asWritten(e toolfile.Entry) *tenon.Tool {
	if e.InputSchema = backtrackingPattern.ReplaceAll(e.InputSchema, []byte(`"pattern":""`)); !gjson.ParseBytes(e.InputSchema).IsObject() {
		e.InputSchema = []byte("{}")
	}
	return e.Tool()
}
