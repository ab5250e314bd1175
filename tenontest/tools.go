package tenontest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
)

const maxDeferredTools = 10_000

var (
	namePattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
	keyPattern  = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
)

// A tool is a tool definition, with all that the rules need from it worked out once.
type tool struct {
	name, typ    string
	advisor      string // the model that an advisor tool consults
	deferred     bool
	direct       bool          // the model may call it itself
	programmatic bool          // code execution may call it
	strict       *strictSchema // nil unless the tool is strict
	marker       string
	sum          digest
	spelling     digest
	tokens       int
	problem      string // what follows the tool's path in an error
}

func newTool(v gjson.Result) *tool {
	t := &tool{
		name: v.Get("name").Str, typ: v.Get("type").Str, deferred: v.Get("defer_loading").Bool(),
		marker: markerTTL(v.Get("cache_control")), sum: meaning(v), spelling: spelling(v),
		tokens: estimate(len(v.Get("name").Raw) + len(v.Get("description").Raw) + len(v.Get("input_schema").Raw) + len(v.Get("input_examples").Raw)),
	}
	if strings.HasPrefix(t.typ, "advisor_") {
		t.advisor = v.Get("model").Str
	}
	callersProblem := t.readCallers(v.Get("allowed_callers"))
	switch problem := markerProblem(v.Get("cache_control")); {
	case !v.IsObject():
		t.problem = ": Input should be a valid dictionary"
	case callersProblem != "":
		t.problem = callersProblem
	case problem != "":
		t.problem = ".cache_control" + problem
	case t.deferred && t.marker != "":
		t.problem = ": Tools with defer_loading=true cannot use cache_control"
	case t.toolset() != "":
		t.problem = t.examineToolset(v)
	case t.typ == waitToolType:
		t.problem = examineWait(v)
	case t.isCustom():
		if problem := t.examine(v); problem != "" {
			t.problem = ".custom" + problem
		}
	}
	return t
}

func (t *tool) isCustom() bool { return t.typ == "" || t.typ == "custom" }

// tool returns the definition in the request's tools that has a name, or nil.
func (p *prompt) tool(name string) *tool {
	i := slices.IndexFunc(p.tools, func(t *tool) bool { return t.name == name })
	if i < 0 {
		return nil
	}
	return p.tools[i]
}

// examine checks the definition of a custom tool.
func (t *tool) examine(v gjson.Result) string {
	schema := v.Get("input_schema")
	switch typ := schema.Get("type"); {
	case !namePattern.MatchString(t.name):
		return fmt.Sprintf(".name: String should match pattern '%s'", namePattern)
	case !schema.Exists():
		return ".input_schema: Field required"
	case !schema.IsObject():
		return ".input_schema: Input does not match the expected shape."
	case !typ.Exists():
		return ".input_schema.type: Field required"
	case typ.Str != "object":
		return ".input_schema.type: Input should be 'object'"
	case schema.Get("oneOf").Exists() || schema.Get("anyOf").Exists() || schema.Get("allOf").Exists():
		return ".input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level"
	case !validKeys(schema):
		return fmt.Sprintf(".input_schema.properties: Property keys should match pattern '%s'", keyPattern)
	}
	if v.Get("strict").Bool() {
		t.strict = walkStrict(schema)
		if t.strict.problem != "" {
			return ": " + t.strict.problem
		}
	}
	if t.programmatic && (t.strict != nil || cycle(schema) != nil) {
		return ".allowed_callers: code execution cannot call a tool that is strict or has a recursive schema"
	}
	return examineSchema(schema, elements(v.Get("input_examples")))
}

// validKeys checks the names of a tool's parameters, which are the root's properties.
func validKeys(schema gjson.Result) bool {
	for key := range schema.Get("properties").Map() {
		if !keyPattern.MatchString(key) {
			return false
		}
	}
	return true
}

// examineSchema checks a schema against draft 2020-12, and examples against the schema.
func examineSchema(schema gjson.Result, examples []gjson.Result) string {
	doc := decodeExact(schema)
	if err := metaSchema().Validate(doc); err != nil {
		return ".input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12 (https://json-schema.org/draft/2020-12): " + oneLine(err)
	}
	if len(examples) == 0 {
		return ""
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // It must read no file and no URL.
	compiler.UseRegexpEngine(lenientRegexp)

	const url = "urn:tenontest:input"
	_ = compiler.AddResource(url, doc) // The compiler is new, so the URL is free.
	compiled, err := compiler.Compile(url)
	if err != nil {
		return ".input_examples: cannot be checked against input_schema: " + oneLine(err)
	}
	for i, example := range examples {
		if err := compiled.Validate(decodeExact(example)); err != nil {
			return fmt.Sprintf(".input_examples.%d: Example does not match input_schema: %s", i, oneLine(err))
		}
	}
	return ""
}

var metaSchema = sync.OnceValue(func() *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(lenientRegexp)
	return compiler.MustCompile("https://json-schema.org/draft/2020-12/schema") // It is built in.
})

// lenientRegexp lets a pattern that Go cannot compile, such as a lookahead, match anything.
func lenientRegexp(pattern string) (jsonschema.Regexp, error) {
	if re, err := regexp.Compile(pattern); err == nil {
		return re, nil
	}
	return regexp.Compile("")
}

func decodeExact(v gjson.Result) any {
	doc, _ := jsonschema.UnmarshalJSON(strings.NewReader(v.Raw)) // The request was validated.
	return doc
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

func (p *prompt) checkTools() *apiError {
	if tools := p.field("tools"); given(tools) && !tools.IsArray() {
		return invalid("tools: Input should be a valid list")
	}
	names := make(map[string]bool, len(p.tools))
	deferred := 0
	for i, t := range p.tools {
		switch {
		case t.problem != "":
			return invalid("tools.%d%s", i, t.problem)
		case len(t.name) > 64 && !p.current():
			return invalid("tools.%d.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'", i)
		case t.name != "" && names[t.name]:
			return invalid("tools: Tool names must be unique.")
		}
		names[t.name] = true
		if t.deferred {
			deferred++
		}
	}
	switch {
	case deferred > maxDeferredTools:
		return invalid("tools: at most %d tools may have defer_loading set", maxDeferredTools)
	case deferred > 0 && deferred == len(p.tools):
		return invalid("At least one tool must have defer_loading=false. All tools cannot be deferred.")
	}
	return nil
}

// checkToolChanges checks that references, additions and removals name declared tools.
func (p *prompt) checkToolChanges(definitions *memo[*tool]) *apiError {
	declared := make(map[string]bool, len(p.tools))
	for _, t := range p.tools {
		declared[t.name] = true
	}
	for _, b := range p.history {
		if b.typ == "compaction" {
			for _, change := range elements(b.json.Get("tool_changes")) {
				declared[change.Get("tool.definition.name").Str] = true
			}
		}
		if b.typ == "tool_addition" && b.json.Get("tool.type").Str == "tool_definition" {
			if err := p.needBeta(b.path()+".tool_addition.tool.definition", "inline-tools-2026-09-15"); err != nil {
				return err
			}
			t := definitions.get([]byte(b.json.Get("tool.definition").Raw), newTool)
			if t.problem != "" {
				return invalid("%s.tool_addition.tool.definition%s", b.path(), t.problem)
			}
			declared[t.name] = true
		}
		for _, name := range b.references {
			// An MCP server's tools are not declared in the request.
			if declared[name] || given(p.field("mcp_servers")) {
				continue
			}
			err := invalid("%s: Tool reference '%s' not found in available tools", b.path(), name)
			if b.role == "system" { // Only a tool change has a code.
				err.code = "tool_reference_unresolved"
			}
			return err
		}
	}
	return nil
}
