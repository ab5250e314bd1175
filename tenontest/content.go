package tenontest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A block is a content block, with all that the rules need from it worked out once.
type block struct {
	json      gjson.Result
	typ       string
	id        string // a call's own, or that of the call which a result answers
	name      string
	text      string // text, thinking, or a compaction's summary
	toolset   string
	fromCode  bool // it is a call that code execution made
	running   bool // it is a result that keeps its call open
	signature string
	seal      *seal // the signature decoded, if it is one of ours
	sum       digest
	tokens    int
	marker    string // the TTL of its cache marker, if it has one

	// Set by inspect, for the block and those inside it.
	problem    string // what follows the block's path in an error
	media      []*attachment
	references []string // names in tool_reference blocks
	citations  []bool   // the setting of each search result
	cites      bool     // citations are enabled on something
}

func newBlock(v gjson.Result) *block {
	b := &block{
		json: v, typ: v.Get("type").Str, id: v.Get("id").Str, name: v.Get("name").Str,
		toolset: v.Get("toolset_name").Str, marker: markerTTL(v.Get("cache_control")),
		sum: meaning(v),
	}
	size := len(v.Raw) - len(v.Get("cache_control").Raw)
	if b.marker != "" {
		size -= len(`,"cache_control":`)
	}
	switch b.typ {
	case "text":
		b.text = v.Get("text").Str
		size = len(b.text)
	case "thinking":
		b.text, b.signature = v.Get("thinking").Str, v.Get("signature").Str
		size = len(b.text)
	case "redacted_thinking":
		b.signature = v.Get("data").Str
	case "compaction":
		b.text, b.signature = v.Get("content").Str, v.Get("signature").Str
	case "tool_use":
		b.fromCode = strings.HasPrefix(v.Get("caller.type").Str, "code_execution")
	case "tool_result":
		b.running = isRunning(v)
	}
	if strings.HasSuffix(b.typ, "tool_result") {
		b.id = v.Get("tool_use_id").Str
	}
	b.seal, b.tokens = parseSeal(b.signature), estimate(size)
	return b
}

func (b *block) isThinking() bool     { return b.typ == "thinking" || b.typ == "redacted_thinking" }
func (b *block) isServerCall() bool   { return b.typ == "server_tool_use" || b.typ == "mcp_tool_use" }
func (b *block) isCall() bool         { return b.typ == "tool_use" || b.isServerCall() }
func (b *block) isServerResult() bool { return strings.HasSuffix(b.typ, "_tool_result") }

// compacts reports whether b stands in for all before it. A failed compaction has no content.
func (b *block) compacts() bool { return b.typ == "compaction" && b.text != "" }

// identity recognises a block that comes back, whichever optional fields a client keeps.
func (b *block) identity() [3]string { return [3]string{b.typ, b.id, b.text} }

var idPattern = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// blockTypes lists what may appear where. An assistant turn is missing because
// it may hold types that the API has added since.
var blockTypes = map[string][]string{
	"user":        {"compaction", "container_upload", "document", "image", "mcp_tool_result", "search_result", "text", "tool_result"},
	"system":      {"text", "tool_addition", "tool_removal"},
	"tool_result": {"browser_state", "document", "image", "search_result", "text", "tool_reference"},
	"content":     {"image", "text"},
}

// inspect applies the rules that concern a block alone.
func (b *block) inspect(role string) { b.problem = b.examine(b.json, role, "") }

// examine checks v, which is b or a block inside it, found in the given place.
// The trail leads from b to v.
func (b *block) examine(v gjson.Result, place, trail string) string {
	typ := v.Get("type").Str
	switch allowed := blockTypes[place]; {
	case !v.IsObject():
		return ": Input should be a valid dictionary"
	case typ == "":
		return ".type: Field required"
	case allowed != nil && !slices.Contains(allowed, typ):
		return badTag(typ, allowed...)
	case place == "assistant" && slices.Contains([]string{"document", "image", "tool_result", "tool_addition", "tool_removal"}, typ):
		return fmt.Sprintf(": `%s` blocks are not permitted within assistant turns", typ)
	}
	if problem := markerProblem(v.Get("cache_control")); problem != "" {
		return "." + typ + ".cache_control" + problem
	}
	b.cites = b.cites || v.Get("citations.enabled").Bool()

	switch typ {
	case "text":
		return examineText(v, place)
	case "thinking":
		if b.marker != "" {
			return ".thinking.cache_control: Extra inputs are not permitted"
		}
		return needStrings(v, "thinking", "signature")
	case "redacted_thinking":
		return needStrings(v, "data")
	case "tool_use", "server_tool_use", "mcp_tool_use":
		return examineCall(v)
	case "tool_result":
		return b.examineResult()
	case "image":
		return b.examineImage(v.Get("source"), trail)
	case "document":
		return b.examineDocument(v.Get("source"), trail)
	case "search_result":
		b.citations = append(b.citations, v.Get("citations.enabled").Bool())
		if problem := needStrings(v, "source", "title"); problem != "" {
			return problem
		}
		if len(elements(v.Get("content"))) == 0 {
			return ".search_result.content: List should have at least 1 item"
		}
		return b.examineAll(v.Get("content"), "content", trail, ".search_result.content")
	case "tool_reference":
		b.references = append(b.references, v.Get("tool_name").Str)
		return needStrings(v, "tool_name")
	case "tool_search_tool_result":
		for _, ref := range elements(v.Get("content.tool_references")) {
			b.references = append(b.references, ref.Get("tool_name").Str)
		}
	case "tool_addition", "tool_removal":
		if !v.Get("tool").IsObject() {
			return "." + typ + ".tool: Field required"
		}
		if v.Get("tool.type").Str == "tool_reference" {
			b.references = append(b.references, v.Get("tool.name").Str)
		}
	case "compaction":
		if content := v.Get("content"); given(content) && content.Str == "" {
			return ".compaction.content: content cannot be empty"
		}
	}
	return ""
}

func (b *block) examineAll(content gjson.Result, place, trail, path string) string {
	for i, inner := range elements(content) {
		step := fmt.Sprintf("%s.%d", path, i)
		if problem := b.examine(inner, place, trail+step); problem != "" {
			return step + problem
		}
	}
	return ""
}

func examineText(v gjson.Result, place string) string {
	switch text := v.Get("text"); {
	case text.Type != gjson.String:
		return needStrings(v, "text")
	case text.Str == "":
		return ": text content blocks must be non-empty"
	case strings.TrimSpace(text.Str) == "":
		return ": text content blocks must contain non-whitespace text"
	case place != "assistant" && len(elements(v.Get("citations"))) > 0:
		return ".text.citations: citations are only permitted within assistant turns"
	}
	return ""
}

func examineCall(v gjson.Result) string {
	typ := v.Get("type").Str
	switch problem := needStrings(v, "id", "name"); {
	case problem != "":
		return problem
	case !idPattern.MatchString(v.Get("id").Str):
		return fmt.Sprintf(".%s.id: String should match pattern '%s'", typ, idPattern)
	case v.Get("name").Str == "":
		return "." + typ + ".name: String should have at least 1 character"
	case !v.Get("input").IsObject():
		return "." + typ + ".input: Input should be a valid dictionary"
	}
	return ""
}

func (b *block) examineResult() string {
	content := b.json.Get("content")
	if !idPattern.MatchString(b.id) {
		return fmt.Sprintf(".tool_result.tool_use_id: String should match pattern '%s'", idPattern)
	}
	if given(content) && content.Type != gjson.String && !content.IsArray() {
		return ".tool_result.content: Input should be a valid string or list"
	}
	if problem := b.examineAll(content, "tool_result", "", ".tool_result.content"); problem != "" {
		return problem
	}
	problem := examineStatus(b.json)
	if problem != "" {
		return problem
	}
	inner, isError := contentBlocks(content), isFailure(b.json)
	if isError && len(inner) == 0 {
		return ".tool_result: content cannot be empty if `is_error` is true"
	}
	for i, v := range inner {
		switch typ := v.Get("type").Str; {
		case isError && typ != "text":
			return ".tool_result: all content must be type `text` if `is_error` is true"
		case len(b.citations) > 0 && typ != "search_result":
			return ".tool_result: if any blocks in a tool result are of type `search_result`, all blocks must be of that type"
		case given(v.Get("cache_control")):
			return fmt.Sprintf(".tool_result.content.%d: cache_control may not be specified within `tool_result.content`. Instead, place it directly on `tool_result`", i)
		}
	}
	return ""
}

func needStrings(v gjson.Result, fields ...string) string {
	for _, field := range fields {
		if f := v.Get(field); !f.Exists() {
			return fmt.Sprintf(".%s.%s: Field required", v.Get("type").Str, field)
		} else if f.Type != gjson.String {
			return fmt.Sprintf(".%s.%s: Input should be a valid string", v.Get("type").Str, field)
		}
	}
	return ""
}

func badTag(tag string, expected ...string) string {
	return fmt.Sprintf(": Input tag '%s' found using 'type' does not match any of the expected tags: '%s'", tag, strings.Join(expected, "', '"))
}
