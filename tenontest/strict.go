package tenontest

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Limits on the strict schemas of one request, taken together.
const (
	maxStrictTools = 20
	maxOptional    = 24
	maxUnions      = 16
)

var (
	strictKeywords = []string{
		"type", "properties", "required", "additionalProperties", "items", "minItems", "enum", "const",
		"anyOf", "allOf", "$ref", "$defs", "definitions", "default", "pattern", "format",
		"title", "description", "examples", "$schema", "$id", "$comment", "deprecated", "readOnly", "writeOnly",
	}
	strictFormats = []string{"date-time", "date", "time", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"}

	// Lookaround, backreferences and word boundaries, where not escaped.
	complexPattern = regexp.MustCompile(`(?:^|[^\\])(?:\\\\)*(?:\(\?<?[=!]|\\[1-9bBk])`)
)

// A strictSchema is the verdict on a schema for a strict tool or an output format.
type strictSchema struct {
	root             gjson.Result
	optional, unions int
	problem          string
}

func walkStrict(root gjson.Result) *strictSchema {
	s := &strictSchema{root: root}
	if names := cycle(root); names != nil {
		s.problem = fmt.Sprintf("Invalid schema: Circular reference detected in schema definitions: %s. Self-referencing or mutually-referencing definitions are not supported.", strings.Join(names, " -> "))
		return s
	}
	walkSchemas(root, func(node gjson.Result) {
		if s.problem == "" {
			s.problem = s.examine(node.Map(), node.IsObject())
		}
	})
	return s
}

// walkSchemas visits a schema and those inside it. It follows no reference.
func walkSchemas(node gjson.Result, visit func(gjson.Result)) {
	visit(node)
	if !node.IsObject() {
		return
	}
	for key, value := range node.ForEach {
		switch key.Str {
		case "properties", "$defs", "definitions", "anyOf", "allOf", "oneOf", "prefixItems":
			for _, child := range value.ForEach {
				walkSchemas(child, visit)
			}
		case "items", "additionalProperties":
			if value.IsObject() {
				walkSchemas(value, visit)
			}
		}
	}
}

func (s *strictSchema) examine(node map[string]gjson.Result, isObject bool) string {
	if !isObject {
		return "For 'object' type, property 'properties' is not supported"
	}
	var types []string
	for _, t := range node["type"].Array() {
		types = append(types, t.Str)
	}
	for _, key := range slices.Sorted(maps.Keys(node)) {
		if !slices.Contains(strictKeywords, key) {
			return fmt.Sprintf("For '%s' type, property '%s' is not supported", strings.Join(types, "', '"), key)
		}
	}
	composite := func(v gjson.Result) bool { return v.Type == gjson.JSON }
	_, resolved := resolve(s.root, node["$ref"].Str)
	switch {
	case node["anyOf"].Exists() && (types != nil || node["properties"].Exists()):
		return "For 'anyOf', 'type' and 'properties' are not supported"
	case slices.Contains(types, "object") && node["additionalProperties"].Type != gjson.False:
		return "For 'object' type, 'additionalProperties' must be explicitly set to false"
	case node["$ref"].Exists() && !resolved:
		return fmt.Sprintf("Invalid schema: reference '%s' does not name a definition in this schema", node["$ref"].Str)
	case node["minItems"].Int() > 1:
		return "For 'array' type, 'minItems' values other than 0 or 1 are not supported"
	case node["format"].Exists() && !slices.Contains(strictFormats, node["format"].Str):
		return fmt.Sprintf("For '%s' type, format '%s' is not supported", strings.Join(types, "', '"), node["format"].Str)
	case complexPattern.MatchString(node["pattern"].Str):
		return fmt.Sprintf("Unsupported regex feature in pattern '%s'", node["pattern"].Str)
	case composite(node["const"]) || slices.ContainsFunc(elements(node["enum"]), composite):
		return "'enum' and 'const' support only strings, numbers, booleans and null"
	}

	required := map[string]bool{}
	for _, name := range elements(node["required"]) {
		required[name.Str] = true
	}
	for name, property := range node["properties"].Map() {
		if !required[name] {
			s.optional++
		}
		if property.Get("anyOf").Exists() || len(elements(property.Get("type"))) > 1 {
			s.unions++
		}
	}
	return ""
}

// resolve follows a reference within root.
func resolve(root gjson.Result, ref string) (gjson.Result, bool) {
	pointer, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil || pointer != "" && pointer[0] != '/' {
		return gjson.Result{}, false
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		root = root.Get(gjson.Escape(token))
	}
	return root, root.Exists()
}

// cycle returns the names along a circle of references, or nil if there is none.
func cycle(root gjson.Result) (names []string) {
	var trail []string
	done := map[string]bool{}
	var follow func(ref string)
	follow = func(ref string) {
		if names != nil || done[ref] {
			return
		}
		if i := slices.Index(trail, ref); i >= 0 {
			for _, step := range append(trail[i:], ref) {
				names = append(names, path.Base(step))
			}
			return
		}
		trail = append(trail, ref)
		target, _ := resolve(root, ref)
		walkSchemas(target, func(node gjson.Result) {
			if next := node.Get(`\$ref`).Str; next != "" {
				follow(next)
			}
		})
		trail, done[ref] = trail[:len(trail)-1], true
	}
	follow("#")
	return names
}

func (p *prompt) checkStrictTotals() *apiError {
	var schemas []*strictSchema
	for _, t := range p.tools {
		if t.strict != nil {
			schemas = append(schemas, t.strict)
		}
	}
	if len(schemas) > maxStrictTools {
		return invalid("Too many strict tools (%d). The maximum number of strict tools supported is %d. Try reducing the number of tools marked as strict.", len(schemas), maxStrictTools)
	}
	if given(p.format()) {
		schemas = append(schemas, walkStrict(p.format().Get("schema")))
	}
	optional, unions, tooComplex := 0, 0, false
	for _, s := range schemas {
		optional, unions = optional+s.optional, unions+s.unions
		tooComplex = tooComplex || s.optional >= maxOptional || s.unions >= maxUnions
	}
	switch {
	case optional > maxOptional:
		return invalid("Schemas contains too many optional parameters (%d), which would make grammar compilation inefficient. Reduce the number of optional parameters in your tool schemas (limit: %d).", optional, maxOptional)
	case unions > maxUnions:
		return invalid("Schemas contains too many parameters with union types (%d parameters with type arrays or anyOf). Reduce the number of nullable or union-typed parameters (limit: %d parameters with unions).", unions, maxUnions)
	case tooComplex:
		return invalid("Schema is too complex for compilation. Try reducing the number of tools or simplifying tool schemas.")
	}
	return nil
}
