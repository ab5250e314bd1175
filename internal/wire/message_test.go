package wire_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/wire"
)

const (
	opening = `data: {"type":"message_start","message":{"id":"msg_1","content":[]}}

data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"b","input":{}}}

`
	closing = `

data: {"type":"message_delta","delta":{"stop_reason":"tool_use"}}

data: {"type":"message_stop"}

`
)

func read(event string) (blocks string, err error) {
	m, err := wire.Read(strings.NewReader(opening+"data: "+event+closing), wire.Listener{Delta: func(bool, string) {}})
	for _, b := range m.Blocks {
		blocks += "," + string(b.JSON)
	}
	return "[" + strings.TrimPrefix(blocks, ",") + "]", err
}

// Whatever an event holds, the blocks are JSON, and the same with or without the
// short cut for the usual spelling.
func FuzzRead(f *testing.F) {
	const text, input = `"index":0,"delta":{"type":"text_delta","text":`, `"index":1,"delta":{"type":"input_json_delta","partial_json":`
	for _, seed := range []string{
		text + `"a\"b\\"}   }`, text + `"\ud83d"}}`, text + `"a","more":1}}`, text + `"a\`, text + `"\x"}}`, text + `""}}`,
		input + `"{\"a\":1}"}}`, input + `"{\"a\" s}"}}`, `"index":7,"delta":{"type":"text_delta","text":"a"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, members string) {
		usual := `{"type":"content_block_delta",` + members
		got, err := read(usual)
		if err == nil && !json.Valid([]byte(got)) {
			t.Fatalf("blocks are %s", got)
		}
		want, wantErr := read(`{ "type":"content_block_delta",` + members)
		if wantErr == nil && (err != nil || got != want) {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	})
}
