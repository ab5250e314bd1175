package sqltool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/schema"
)

func (k *toolkit) queryTool(ctx context.Context, q Query) (*tenon.Tool, error) {
	if q.Name == "" || strings.TrimSpace(q.Description) == "" {
		return nil, errors.New("it needs a name and a description: that is all that the model has to choose it by")
	}
	s, names, err := parse(k.engine.dialect(), q)
	if err != nil {
		return nil, err
	}
	input, err := inputSchema(names, q.Input)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		if q.Input[name].Type == "array" {
			s.arrays = append(s.arrays, i)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, max(k.Timeout, connectTimeout))
	defer cancel()
	if err := k.engine.check(ctx, s); err != nil {
		return nil, err
	}
	options := slices.Clone(k.options)
	if !q.Write {
		options = append(options, tenon.ReadOnly())
	}
	def := tenon.Definition{Name: k.Prefix + q.Name, Description: strings.TrimSpace(q.Description), InputSchema: input}
	tool := tenon.Raw(def, func(ctx context.Context, input json.RawMessage) (string, error) {
		var values map[string]json.RawMessage
		err := json.Unmarshal(input, &values)
		args := make([]any, len(names))
		for i := 0; i < len(names) && err == nil; i++ {
			args[i], err = argument(values[names[i]])
		}
		if err != nil {
			return "", err
		}
		return k.result(ctx, s, args)
	}, options...)
	return tool, tool.Info().Err
}

// inputSchema lists the parameters in the order in which the statement uses them.
func inputSchema(names []string, params map[string]Param) (json.RawMessage, error) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !asciiWord.MatchString(name) {
			return nil, fmt.Errorf("the parameter %q needs another name, of ASCII letters, digits and _, with no colon", name)
		} else if !slices.Contains(names, name) {
			return nil, fmt.Errorf("the parameter %q is declared, but the SQL has no :%[1]s outside quotes (after the colon of a slice it needs its own, as in [1: :%[1]s])", name)
		}
	}
	var properties, required []string
	for _, name := range names {
		p, ok := params[name]
		if !ok {
			return nil, fmt.Errorf("the SQL has :%s, which is not among its parameters", name)
		}
		property, err := p.schema()
		if err != nil {
			return nil, fmt.Errorf("the parameter %q: %w", name, err)
		}
		properties = append(properties, fmt.Sprintf("%q:%s", name, property))
		if !p.Optional && p.Default == nil {
			required = append(required, strconv.Quote(name))
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ",")), nil
}

var paramTypes = []string{"string", "integer", "number", "boolean", "array", "object"}

func (p Param) schema() ([]byte, error) {
	name := cmp.Or(p.Type, "string")
	if !slices.Contains(paramTypes, name) {
		return nil, fmt.Errorf("its type is %q, and must be one of %s", name, strings.Join(paramTypes, ", "))
	}
	switch {
	case (p.Minimum != nil || p.Maximum != nil) && name != "integer" && name != "number":
		return nil, errors.New("a minimum or a maximum is for the type integer or number")
	case p.Pattern+p.Format != "" && name != "string":
		return nil, errors.New("a pattern or a format is for the type string")
	case p.Items != nil && name != "array":
		return nil, errors.New("items are for the type array")
	}
	property := struct {
		Type        any             `json:"type"`
		Description string          `json:"description,omitempty"`
		Enum        []any           `json:"enum,omitempty"`
		Default     any             `json:"default,omitempty"`
		Minimum     any             `json:"minimum,omitempty"`
		Maximum     any             `json:"maximum,omitempty"`
		Pattern     string          `json:"pattern,omitempty"`
		Format      string          `json:"format,omitempty"`
		Items       json.RawMessage `json:"items,omitempty"`
	}{name, p.Description, p.Enum, p.Default, p.Minimum, p.Maximum, p.Pattern, p.Format, p.Items}
	if p.Optional {
		property.Type = []string{name, "null"}
		if len(p.Enum) > 0 {
			property.Enum = append(slices.Clip(p.Enum), nil)
		}
	}
	source, err := json.Marshal(property)
	if err != nil {
		return nil, err
	}
	compiled, err := schema.Compile(source, false)
	if err != nil {
		return nil, err
	}
	for _, v := range append(slices.Clip(p.Enum), p.Default) {
		if data, _ := json.Marshal(v); v != nil && compiled.Validate(data) != nil {
			return nil, fmt.Errorf("%s is not of type %s, or not among the values that it allows", data, name)
		}
	}
	return source, nil
}

// argument returns the value to bind. A number that neither an int64 nor a float64
// can hold goes as text, so that the database gets every digit.
func argument(raw json.RawMessage) (v any, err error) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 {
		return nil, nil
	}
	if raw[0] == '[' || raw[0] == '{' {
		return string(raw), nil
	}
	exact, isNumber := new(big.Rat).SetString(string(raw))
	if !isNumber {
		err := json.Unmarshal(raw, &v)
		return v, err
	}
	if exact.IsInt() && exact.Num().IsInt64() {
		return exact.Num().Int64(), nil
	}
	f, _ := exact.Float64()
	if shortest, ok := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64)); ok && shortest.Cmp(exact) == 0 {
		return f, nil
	}
	return string(raw), nil
}
