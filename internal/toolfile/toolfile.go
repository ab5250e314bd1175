// Package toolfile reads tool definitions from a JSON file.
package toolfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
)

// maxEntries is twice what the API takes, so that a linter can still report on a set that is too large.
const maxEntries = 20_000

// An Entry is one definition as the file has it. Nothing in it is checked beyond
// its JSON types, so that a linter can report the rest.
type Entry struct {
	tenon.Definition

	JSON json.RawMessage // the whole object
	Line int             // where it starts, from 1
}

// Tool returns e as a tool that can be offered and checked, and fails if it is called.
func (e Entry) Tool(opts ...tenon.Option) *tenon.Tool {
	for path, opt := range map[string]tenon.Option{"strict": tenon.Strict(), "defer_loading": tenon.Deferred(), "annotations.readOnlyHint": tenon.ReadOnly()} {
		if gjson.GetBytes(e.JSON, path).Bool() {
			opts = append(opts, opt)
		}
	}
	for _, example := range gjson.GetBytes(e.JSON, "input_examples").Array() {
		opts = append(opts, tenon.Examples(json.RawMessage(example.Raw)))
	}
	return tenon.Raw(e.Definition, func(context.Context, json.RawMessage) (string, error) {
		return "", errors.New("this tool is only a definition, and cannot run")
	}, opts...)
}

// Read is like [Parse] for a file. Its errors start with the path.
func Read(path string) ([]Entry, error) {
	data, err := textfile.ReadBytes(path, 64<<20)
	if err != nil {
		return nil, err
	}
	entries, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return entries, nil
}

// Parse reads definitions in Claude's shape or MCP's: a list, a single one, an
// object with "tools" such as a request, or a JSON-RPC reply to tools/list. It
// leaves out the API's own tools, which have a versioned type and no schema.
func Parse(data []byte) ([]Entry, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty; want a JSON list of tool definitions")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d: not valid JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), syntax)
	}
	if root := gjson.Parse(text); root.Get("openapi").Exists() || root.Get("swagger").Exists() {
		return nil, errors.New("this is an OpenAPI document; name it in an agent file, as in tools: [{openapi: api.json}]")
	}
	list := items(gjson.Parse(text))
	if len(list) > maxEntries {
		return nil, fmt.Errorf("it has more than %d definitions, and one request takes half as many: split it", maxEntries)
	}
	var entries []Entry
	line, counted := 1, 0
	for _, item := range list {
		line, counted = line+strings.Count(text[counted:item.Index], "\n"), item.Index
		schema := item.Get("input_schema")
		if !schema.Exists() {
			schema = item.Get("inputSchema")
		}
		name, description, kind := item.Get("name"), item.Get("description"), item.Get("type").Str
		switch {
		case !item.IsObject():
			return nil, fmt.Errorf("line %d: want an object with a name, a description and an input_schema", line)
		case !schema.Exists() && (kind == "function" || item.Get("parameters").Exists()):
			return nil, fmt.Errorf(`line %d: this is not Claude's shape or MCP's: put "name", "description" and "input_schema" (not "parameters") at the top of each tool`, line)
		case !schema.Exists() && kind != "" && kind != "custom":
			continue
		case !isText(name) || !isText(description):
			return nil, fmt.Errorf("line %d: a tool's name and description must be strings", line)
		}
		entry := Entry{Definition: tenon.Definition{Name: name.Str, Description: description.Str}, JSON: []byte(item.Raw), Line: line}
		if schema.Exists() {
			entry.InputSchema = []byte(schema.Raw)
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil, errors.New(`it has no tool definitions; want a list of them, or an object with "tools"`)
	}
	return entries, nil
}

func isText(v gjson.Result) bool { return v.Type == gjson.String || v.Type == gjson.Null }

func items(root gjson.Result) (list []gjson.Result) {
	for _, v := range []gjson.Result{root, root.Get("tools"), root.Get("result.tools")} {
		if v.IsArray() {
			v.ForEach(func(_, item gjson.Result) bool {
				list = append(list, item)
				return len(list) <= maxEntries
			})
			return list
		}
	}
	if root.Get("name").Exists() {
		return []gjson.Result{root}
	}
	return nil
}
