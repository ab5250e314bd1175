package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/term"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/yamlfile"
	"github.com/tenon/tenon/tools/mcptool"
)

// A field is one value of a question's form.
type field struct {
	name     string
	schema   gjson.Result
	required bool
}

func fieldsOf(q *mcptool.Question) (fields []field) {
	form := gjson.ParseBytes(q.Schema)
	for name, property := range form.Get("properties").ForEach {
		required := slices.ContainsFunc(form.Get("required").Array(), func(r gjson.Result) bool { return r.Str == name.Str })
		fields = append(fields, field{name.Str, property, required && !property.Get("default").Exists()})
	}
	return fields
}

// describe gives, for instance, "bags (integer; default 1): How many to check in."
func (f field) describe() string {
	facts := []string{f.schema.Get("type").String()}
	if choices := choicesOf(f.schema); choices != "" {
		facts[0] = "one of " + choices
	} else if choices := choicesOf(f.schema.Get("items")); choices != "" {
		facts[0] = "any of " + choices
	}
	if fallback := f.schema.Get("default"); fallback.Exists() {
		facts = append(facts, "default "+fallback.Raw)
	} else if !f.required {
		facts = append(facts, "optional")
	}
	text := f.name + " (" + strings.Join(facts, "; ") + ")"
	if about := cmp.Or(f.schema.Get("description").Str, f.schema.Get("title").Str); about != "" {
		text += ": " + about
	}
	return cli.Line(text, maxQuestion)
}

// choicesOf lists the values that a schema allows, each with its title if it has one.
func choicesOf(s gjson.Result) string {
	var choices []string
	add := func(value, title gjson.Result) {
		if title.Str == "" {
			choices = append(choices, value.String())
		} else {
			choices = append(choices, value.String()+" = "+title.Str)
		}
	}
	for i, value := range s.Get("enum").Array() {
		add(value, s.Get(fmt.Sprint("enumNames.", i)))
	}
	for _, choice := range slices.Concat(s.Get("oneOf").Array(), s.Get("anyOf").Array()) {
		add(choice.Get("const"), choice.Get("title"))
	}
	return strings.Join(choices, ", ")
}

// parse returns the value that a typed line stands for, or why it does not fit the field.
func (f field) parse(line string) (json.RawMessage, error) {
	var value any = line
	yes, isBool := yamlfile.Truth(line)
	switch kind := f.schema.Get("type").Str; {
	case kind == "boolean" && isBool:
		value = yes
	case (kind == "integer" || kind == "number") && json.Valid([]byte(line)):
		value = json.RawMessage(line)
	case kind == "array":
		items := strings.Split(line, ",")
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
		value = items
	}
	return f.check(value)
}

// check returns value as JSON, if it fits the field.
func (f field) check(value any) (json.RawMessage, error) {
	source, _ := json.Marshal(map[string]any{"type": "object", "properties": map[string]json.RawMessage{f.name: []byte(f.schema.Raw)}})
	form, err := schema.Compile(source, true)
	if err != nil {
		return nil, err
	}
	data, _ := json.Marshal(map[string]any{f.name: value}) // it is text, or was found valid
	if data, err = form.Check(data); err != nil {
		return nil, err
	}
	var checked map[string]json.RawMessage
	err = json.Unmarshal(data, &checked)
	return checked[f.name], err
}

// ask returns nil if the user leaves out a field that is optional.
func (f field) ask(editor *term.Terminal) (json.RawMessage, error) {
	editor.SetPrompt(cli.Line(f.name, 60) + ": ")
	for {
		line, err := editor.ReadLine()
		if line = strings.TrimSpace(line); err != nil || line == "" && !f.required {
			return nil, err
		}
		if line == "" {
			fmt.Fprintln(editor, "The server needs this one. Ctrl-C puts the question off.")
			continue
		}
		value, err := f.parse(line)
		if err == nil {
			return value, nil
		}
		fmt.Fprintln(editor, cli.Line(err.Error(), maxNote))
	}
}
