package wire

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/rawjson"
)

// A Block is one content block of a reply.
type Block struct {
	Type string
	JSON []byte // the whole block, fit to be sent back

	// Input is a call's input as it arrived. If BadInput is set it is not a
	// sound JSON object, and JSON holds a stand-in that the API accepts.
	Input    []byte
	BadInput error

	start  []byte  // the block as content_block_start gave it
	fields []field // what the deltas changed
	closed bool
}

// A field is a member of a block under assembly. Strings and arrays stay open,
// without their last byte, so that a delta is one append and nothing is decoded.
type field struct {
	name  string
	value []byte
	end   string
}

// Get returns a member of the block.
func (b *Block) Get(name string) gjson.Result { return rawjson.View(b.JSON).Get(name) }

// IsCall reports whether the block calls a tool, ours or the server's.
func (b *Block) IsCall() bool { return strings.HasSuffix(b.Type, "tool_use") }

// open returns the named field, which starts from its value in the start event.
func (b *Block) open(name, begin, end string) *field {
	for i := range b.fields {
		if b.fields[i].name == name && b.fields[i].end == end {
			return &b.fields[i]
		}
	}
	if raw := rawjson.View(b.start).Get(gjson.Escape(name)).Raw; strings.HasPrefix(raw, begin) {
		begin = raw[:len(raw)-1]
	}
	b.fields = append(b.fields, field{strings.Clone(name), append(make([]byte, 0, 128), begin...), end})
	return &b.fields[len(b.fields)-1]
}

func (b *Block) set(name string, value []byte) {
	b.fields = slices.DeleteFunc(b.fields, func(f field) bool { return f.name == name })
	b.fields = append(b.fields, field{name: strings.Clone(name), value: value})
}

// extend appends a JSON string, given with its quotes, to the named field.
func (b *Block) extend(name, quoted string) {
	b.open(name, `"`, `"`).add([]byte(quoted[1 : len(quoted)-1]))
}

// add doubles the field's room when that is needed. Left to append, a long field
// would be copied five times over.
func (f *field) add(text []byte) {
	if cap(f.value)-len(f.value) < len(text) {
		f.value = slices.Grow(f.value, len(f.value)+len(text))
	}
	f.value = append(f.value, text...)
}

// apply merges one delta into the block.
func (b *Block) apply(kind string, delta gjson.Result) {
	delta.ForEach(func(key, value gjson.Result) bool {
		name, isString := key.Str, value.Type == gjson.String
		switch {
		case name == "type":
		case kind == "citations_delta" && name == "citation":
			f := b.open("citations", "[", "]")
			if len(f.value) > 1 {
				f.value = append(f.value, ',')
			}
			f.value = append(f.value, value.Raw...)
		case kind == "compaction_delta":
			b.set(name, []byte(value.Raw))
		case isString && (kind == name+"_delta" || name == "partial_json"):
			b.extend(name, value.Raw)
		}
		return true
	})
}

// maxBlockDepth leaves room for a record around a block, within the 10,000 levels that JSON libraries take.
const maxBlockDepth = 9900

// close builds the block's JSON.
func (b *Block) close() error {
	if b.closed {
		return nil
	}
	b.closed = true
	if i := slices.IndexFunc(b.fields, func(f field) bool { return f.name == "partial_json" }); i >= 0 {
		// The fragments are joined before they are decoded, as one may end inside a surrogate pair.
		b.Input, b.BadInput = jsontext.AppendUnquote(nil, append(b.fields[i].value, '"'))
		b.fields = slices.Delete(b.fields, i, i+1)
	}
	if b.IsCall() || len(b.Input) > 0 {
		b.closeInput()
	}
	var err error
	if b.JSON, err = b.build(); err != nil {
		return fmt.Errorf("%w: %s block: %w", ErrMalformed, b.Type, err)
	}
	if rawjson.DeeperThan(b.JSON, maxBlockDepth) {
		return fmt.Errorf("%w: a %s block is nested more than %d deep", ErrMalformed, b.Type, maxBlockDepth)
	}
	b.start, b.fields = nil, nil
	return nil
}

// build returns the block as sound JSON. An input has been checked already, so if
// nothing else has changed, only the start is checked now.
func (b *Block) build() ([]byte, error) {
	onlyInput := b.Input != nil && len(b.fields) == 1 && b.IsCall()
	if onlyInput {
		if start, err := rawjson.Compact(b.start); err == nil {
			b.start = start
			return b.merge(), nil
		}
	}
	return rawjson.Repair(b.merge())
}

func (b *Block) closeInput() {
	if len(bytes.TrimSpace(b.Input)) == 0 {
		b.Input = []byte("{}")
		if given := rawjson.View(b.start).Get("input"); given.Type != gjson.Null {
			b.Input = []byte(given.Raw)
		}
	}
	input, err := rawjson.Compact(b.Input)
	switch {
	case b.BadInput != nil:
	case err != nil:
		b.BadInput = err
	case input[0] != '{':
		b.BadInput = errNotObject
	default:
		b.Input = input
		b.set("input", input)
		return
	}
	// The model is shown what it wrote, in the only shape that the API takes back.
	shown := string(b.Input[:min(len(b.Input), 4096)])
	b.set("input", append(rawjson.AppendString([]byte(`{"invalid_json":`), shown), '}'))
}

// merge returns the start event's block with the changed fields in their places.
func (b *Block) merge() []byte {
	size := len(b.start)
	for _, f := range b.fields {
		size += len(f.name) + len(f.value) + 5
	}
	out := append(make([]byte, 0, size), '{')
	rest := b.fields
	rawjson.View(b.start).ForEach(func(key, value gjson.Result) bool {
		out = append(append(out, key.Raw...), ':')
		if i := slices.IndexFunc(rest, func(f field) bool { return f.name == key.Str }); i >= 0 {
			out = append(append(out, rest[i].value...), rest[i].end...)
			rest = slices.Delete(rest, i, i+1)
		} else {
			out = append(out, value.Raw...)
		}
		out = append(out, ',')
		return true
	})
	for _, f := range rest {
		out = append(rawjson.AppendString(out, f.name), ':')
		out = append(append(append(out, f.value...), f.end...), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}
