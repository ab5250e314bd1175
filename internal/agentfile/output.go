package agentfile

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

// An output is the schema of the agent's answers, or the JSON file that holds it.
type output struct {
	json []byte
	path string
}

func (o *output) decode(l *loader, n *node, s setting) {
	if n.Shape == yamlfile.Scalar {
		o.path, _ = l.expand(n, s)
		if !strings.HasSuffix(strings.ToLower(o.path), ".json") {
			l.Fail(n.Position, "output must be a JSON Schema, such as {type: object}, or the path of a .json file that holds one")
		}
	} else if l.Want(n, yamlfile.Mapping, s.name) {
		l.checkKeywords(n)
		o.json = l.appendJSON(nil, n)
	}
}

func (*output) schema() object { return object{"type": []string{"object", "string"}} }

// answerSchema returns nil if the file has none, or after a mistake.
func (l *loader) answerSchema(o *output) []byte {
	source := o.json
	if o.path != "" {
		text, err := textfile.Read(l.path(o.path), yamlfile.MaxFile)
		if err != nil {
			l.Fail(l.at(o), "%v", err)
			return nil
		}
		source = []byte(text)
	}
	if source == nil {
		return nil
	}
	if _, err := schema.Compile(source, false); err != nil {
		l.Fail(l.at(o), "output: %v", err)
		return nil
	}
	tree, _ := jsontree.Parse(source) // it has compiled
	root, _ := tree.(*jsontree.Object)
	if !slices.ContainsFunc(definingKeywords, root.Has) {
		l.Fail(l.at(o), "this schema would take any answer: give it a type, and put an object's fields under properties")
		return nil
	}
	// A file may serve other programs too, whose keywords are no mistake.
	schema.Walk(root, func(s *jsontree.Object) {
		for _, key := range s.Keys() {
			if !isKeyword(key) {
				l.warn(l.at(o), "%s has the unknown keyword %q, which checks nothing%s", o.path, key, toolname.Suggest(key, keywords))
			}
		}
	})
	return source
}

var (
	// A schema that has none of these takes almost any value.
	definingKeywords = strings.Fields("type enum const $ref allOf anyOf oneOf not if properties items")

	keywords = append(strings.Fields(`$schema $id $defs $anchor $comment $dynamicRef $dynamicAnchor definitions
		title description default examples deprecated readOnly writeOnly then else
		required additionalProperties patternProperties propertyNames unevaluatedProperties minProperties maxProperties
		dependentRequired dependentSchemas dependencies prefixItems additionalItems unevaluatedItems contains minContains
		maxContains minItems maxItems uniqueItems minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
		minLength maxLength pattern format contentEncoding contentMediaType contentSchema`), definingKeywords...)
)

func isKeyword(key string) bool {
	return slices.Contains(keywords, key) || strings.HasPrefix(key, "x-")
}

// checkKeywords refuses what JSON Schema would pass over, as a misspelt rule would let wrong answers through.
func (l *loader) checkKeywords(n *node) {
	for i, key := range n.Keys {
		switch value := n.Values[i]; key.Text {
		case "properties", "patternProperties", "$defs", "definitions", "allOf", "anyOf", "oneOf", "prefixItems":
			for _, inner := range value.Values {
				l.checkKeywords(inner)
			}
		case "items", "additionalProperties", "contains", "not", "if", "then", "else":
			l.checkKeywords(value)
		case "type":
			for _, name := range value.Values {
				if name.Shape == yamlfile.Null { // in [string, null], it can only be the type's name
					name.Shape, name.Text = yamlfile.Scalar, "null"
				}
			}
		default:
			if !isKeyword(key.Text) {
				l.Fail(key.Position, "JSON Schema has no keyword %q (an object's fields go under properties)%s", key.Text, toolname.Suggest(key.Text, keywords))
			}
		}
	}
}
