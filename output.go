package tenon

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
)

// An Output is a tool's result, for a handler that returns more than text or JSON.
type Output struct {
	Content []Block // what the model is sent
	Data    any     // recorded as JSON for the application, up to 16 MB, even with an error; never sent
}

// handled converts what a handler returned. Beside an error, only an Output counts.
func handled(v any, err error) (Output, error) {
	switch v.(type) {
	case Output, *Output:
	default:
		if err != nil {
			return Output{}, err
		}
	}
	out, unsent := toOutput(v)
	return out, cmp.Or(err, unsent)
}

func toOutput(v any) (Output, error) {
	switch v := v.(type) {
	case nil:
		return Output{}, nil
	case Output:
		return v, nil
	case *Output:
		return *cmp.Or(v, &Output{}), nil
	case Block:
		return Output{Content: []Block{v}}, nil
	case []Block:
		return Output{Content: v}, nil
	case string:
		return Output{Content: []Block{Text(v)}}, nil
	}
	data, err := marshal(v)
	if err != nil {
		return Output{}, unsendable(err)
	}
	if _, custom := v.(json.Marshaler); !custom && string(data) == "null" && reflect.TypeOf(v).Kind() == reflect.Slice {
		data = []byte("[]") // which says "no matches" more plainly
	}
	return Output{Content: []Block{Text(string(data))}}, nil
}

// marshal leaves <, > and & alone: escaped, they cost tokens and read badly.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// unsendable makes clear that the work was done, so that the model does not repeat it.
func unsendable(err error) error {
	return fmt.Errorf("the tool ran, but its result cannot be sent: %w", err)
}
