package agentfile

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

// A definition describes a tool that the file itself defines.
type definition struct {
	Name        string           `key:"name,required" doc:"The tool's name: letters, digits, _ and -."`
	Description string           `key:"description,required" doc:"What it does and when to use it. The model chooses by this."`
	Input       table[parameter] `key:"input" doc:"Its parameters, by name. Text alone describes a required string."`
}

type parameter struct {
	Type        string `key:"type" doc:"string (the default), integer, number, boolean, array or object."`
	Description string `key:"description" doc:"What the model should put here."`
	Optional    bool   `key:"optional" doc:"It can be left out. So can one with a default."`
	Default     *node  `key:"default" doc:"Its value if it is left out."`
	Enum        *node  `key:"enum" doc:"The list of values that it can have."`
	Minimum     *node  `key:"minimum" doc:"The least that a number can be."`
	Maximum     *node  `key:"maximum" doc:"The most that a number can be."`
	Pattern     string `key:"pattern" doc:"A regular expression that a string must match."`
	Format      string `key:"format" doc:"The form of a string, such as date or uuid."`
	Items       *node  `key:"items" doc:"The JSON Schema of an array's items. For a command, the default is strings."`

	json []byte
}

var (
	jsonTypes = []string{"string", "integer", "number", "boolean", "array", "object"}
	typeWords = map[string]string{"str": "string", "int": "integer", "float": "number", "bool": "boolean", "list": "array"}
)

func isTypeWord(word string) bool {
	word = strings.ToLower(word)
	return slices.Contains(jsonTypes, word) || typeWords[word] != ""
}

// checkType spells the name of a type as JSON Schema does.
func (l *loader) checkType(name *string) {
	*name = cmp.Or(typeWords[*name], *name)
	if !slices.Contains(jsonTypes, *name) {
		l.Fail(l.at(name), "there is no type %q%s", *name, toolname.Suggest(*name, jsonTypes))
	}
}

func (p *parameter) decode(l *loader, n *node, s setting) {
	if n.Shape != yamlfile.Scalar {
		l.decodeStruct(n, reflect.ValueOf(p).Elem(), setting{name: "the parameter " + s.name})
	} else if word := strings.ToLower(n.Text); s.name == "type" && word == "object" {
		l.Fail(n.Position, "input takes parameters by name: put a whole JSON Schema under input_schema")
	} else if isTypeWord(word) {
		p.Type = word
	} else {
		l.decode(n, reflect.ValueOf(&p.Description).Elem(), setting{name: s.name})
	}
	p.Type = cmp.Or(p.Type, "string")
	l.checkType(&p.Type)
	if p.Enum != nil {
		l.Want(p.Enum, yamlfile.List, "enum")
	}

	p.json = fmt.Appendf(nil, `{"type":%s`, quote(p.Type))
	for _, text := range [][2]string{{"description", strings.TrimSpace(p.Description)}, {"pattern", p.Pattern}, {"format", p.Format}} {
		if text[1] != "" {
			p.json = fmt.Appendf(p.json, ",%q:%s", text[0], quote(text[1]))
		}
	}
	if p.Type == "array" && p.Items == nil {
		p.json = append(p.json, `,"items":{"type":"string"}`...)
	}
	for _, value := range []entry[*node]{{"items", p.Items}, {"enum", p.Enum}, {"minimum", p.Minimum}, {"maximum", p.Maximum}, {"default", p.Default}} {
		n := value.Value
		if n == nil {
			continue
		}
		if strings.HasSuffix(value.Key, "imum") && p.Type != "integer" && p.Type != "number" {
			l.Fail(n.Position, "%s is for numbers: add type: integer or type: number", value.Key)
		}
		p.json = l.appendJSON(fmt.Appendf(p.json, ",%q:", value.Key), typed(n, p.Type))
	}
	p.json = append(p.json, '}')

	compiled, err := schema.Compile(p.json, false)
	if err != nil && len(l.Faults) == 0 {
		l.Fail(n.Position, "the parameter %s: %v", s.name, err)
	}
	if err != nil {
		return
	}
	for _, value := range append(slices.Clip(cmp.Or(p.Enum, &node{}).Values), p.Default) {
		if value != nil && compiled.Validate(l.appendJSON(nil, typed(value, p.Type))) != nil {
			l.Fail(value.Position, "%q does not fit the parameter %s, of type %s", value.Text, s.name, p.Type)
		}
	}
}

// typed settles what a value, or each in a list, means for a parameter of that type.
func typed(n *node, jsonType string) *node {
	c := *n
	c.Values = nil
	for _, v := range n.Values {
		c.Values = append(c.Values, typed(v, jsonType))
	}
	if yes, isBool := yamlfile.Truth(n.Text); jsonType == "boolean" && isBool {
		c.Text, c.Plain = fmt.Sprint(yes), true
	} else if jsonType == "string" {
		c.Plain, c.Number = false, false
	}
	return &c
}

func (*parameter) schema() object {
	return object{"anyOf": []object{structSchema(reflect.TypeFor[parameter]()), {"type": "string"}}}
}

func (d *definition) build() tenon.Definition {
	def := tenon.Definition{Name: d.Name, Description: strings.TrimSpace(d.Description)}
	var properties, required []string
	for _, p := range d.Input {
		properties = append(properties, fmt.Sprintf("%s:%s", quote(p.Key), p.Value.json))
		if !p.Value.Optional && p.Value.Default == nil {
			required = append(required, string(quote(p.Key)))
		}
	}
	def.InputSchema = fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
	return def
}
