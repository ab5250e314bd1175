package agentfile

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"
)

type object = map[string]any

// Schema returns the JSON Schema of the file, for editors. It is in draft 7, which
// they all read.
func Schema() map[string]any {
	s := schemaOf(reflect.TypeFor[file](), setting{})
	s["$schema"], s["title"] = "http://json-schema.org/draft-07/schema#", "Tenon agent file"
	s["properties"].(object)["$schema"] = object{"type": "string"}
	return s
}

func schemaOf(t reflect.Type, s setting) object {
	if c, ok := reflect.New(t).Interface().(custom); ok {
		return c.schema()
	}
	switch {
	case t == reflect.TypeFor[*node]():
		return object{}
	case t == reflect.TypeFor[json.RawMessage]():
		return object{"type": "object"}
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem(), s)
	case t.Kind() == reflect.Struct:
		return structSchema(t)
	case t.Implements(tableType):
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem().Field(1).Type, s)}
	case t.Kind() == reflect.Slice:
		item := schemaOf(t.Elem(), s)
		if t.Elem().Kind() == reflect.Struct {
			return object{"type": "array", "items": item}
		}
		return object{"anyOf": []object{{"type": "array", "items": item, "minItems": 1}, item}}
	}
	forms := []object{scalarSchema(t, s)}
	if s.unlimited {
		forms = append(forms, object{"const": "unlimited"})
	}
	if s.Tag.Get("env") != "" && (t.Kind() != reflect.String || s.Tag.Get("enum") != "") {
		forms = append(forms, object{"type": "string", "pattern": `\$\{`})
	}
	if len(forms) == 1 {
		return forms[0]
	}
	return object{"anyOf": forms}
}

func scalarSchema(t reflect.Type, s setting) object {
	switch {
	case s.Tag.Get("enum") != "":
		var choices []any
		for choice := range strings.FieldsSeq(s.Tag.Get("enum")) {
			choices = append(choices, choice)
		}
		return object{"enum": append(choices, true, false)}
	case t.Kind() == reflect.String && s.Tag.Get("env") == "secret": // such as PORT: 8080
		return object{"type": []string{"string", "number", "boolean"}}
	case t.Kind() == reflect.String:
		return object{"type": "string"}
	case t.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case t == reflect.TypeFor[time.Duration]():
		return object{"type": "string", "pattern": `^([0-9.]+ ?(ms|s|m|h) ?)+$`}
	case t.Kind() == reflect.Float64:
		return object{"type": "number", "exclusiveMinimum": 0}
	}
	return object{"type": "integer", "minimum": 1}
}

func structSchema(t reflect.Type) object {
	properties, required := object{}, []string{}
	for _, s := range settingsOf(t) {
		p := schemaOf(s.Type, s)
		p["description"], properties[s.name] = s.Tag.Get("doc"), p
		if s.required {
			required = append(required, s.name)
		}
	}
	s := object{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		s["required"] = required
	}
	return s
}
