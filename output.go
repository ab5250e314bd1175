package tenon

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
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
		return Output{}, journal.Unsendable(err)
	}
	_, custom := v.(json.Marshaler)
	if !custom && string(data) == "null" && reflect.TypeOf(v).Kind() == reflect.Slice {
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

// outcomeOf returns the outcome of a handler that has returned.
func outcomeOf(p journal.Plan, out Output, err error) *journal.Outcome {
	if s, ok := errors.AsType[*suspension](err); ok {
		return journal.Suspension(s.note, s.nested)
	}
	data, dataErr := encodeData(out.Data)
	var o *journal.Outcome
	if err != nil {
		gaveUp := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) || errors.Is(err, os.ErrDeadlineExceeded)
		o = p.Failed(err, gaveUp)
	} else {
		o = p.Returned(importBlocks(out.Content), dataErr)
	}
	o.Data = data
	return o
}

const maxDataBytes = 16 << 20

func encodeData(v any) ([]byte, error) {
	if v == nil {
		return nil, nil
	}
	data, err := marshal(v)
	if err != nil {
		return nil, err
	}
	data, err = rawjson.Repair(data)
	if err != nil {
		return nil, err
	}
	if len(data) > maxDataBytes {
		return nil, fmt.Errorf("Output.Data is over %d MB", maxDataBytes>>20)
	}
	return data, nil
}

// holdAnswersTo gives the agent its [Config.AnswerSchema], which may be empty.
func (a *Agent) holdAnswersTo(source []byte) error {
	if len(source) == 0 {
		return nil
	}
	s, err := schema.Compile(source, false)
	if err != nil {
		return fmt.Errorf("Config.AnswerSchema: %w", err)
	}
	const rule = "When you have the answer to a message, reply with only a JSON value that matches this schema, unless the message gives another:\n"
	a.answers = s.Offered
	a.system = strings.TrimSpace(a.system + "\n\n" + rule + string(s.Offered))
	return nil
}

// Answer returns the answer as JSON, with its defaults, if it has passed [Config.AnswerSchema]
// or the schema of [Ask]. Otherwise it returns nil. Unlike Text, it never has a code fence.
func (r *Result) Answer() json.RawMessage {
	if r.State != StateDone {
		return nil
	}
	return bytes.Clone(r.answer)
}
