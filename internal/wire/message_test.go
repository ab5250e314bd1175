package wire_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/wire"

	"github.com/tenon/tenon/internal/rawjson"
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

const delta = `{"type":"content_block_delta",`

var (
	opening = events(`{"type":"message_start","message":{"id":"msg_1","content":[]}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"b","input":{}}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"thinking"}}`)
	closing = events(`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, `{"type":"message_stop"}`)
)

// read checks what must hold of any reply, and returns all that came of this one.
func read(t *testing.T, decode func(io.Reader, wire.Listener) (*wire.Message, error), r io.Reader) string {
	t.Helper()
	var seen []any // printed at the end, in case a buffer is overwritten
	told := 0
	m, err := decode(r, wire.Listener{
		Delta: func(thinking bool, text string) {
			if seen = append(seen, thinking, text); text == "" || !utf8.ValidString(text) {
				t.Fatalf("the listener got %q", text)
			}
		},
		Block: func(b *wire.Block) {
			told++
			var members map[string]json.RawMessage
			if _, err := rawjson.Compact(b.JSON); err != nil || json.Unmarshal(b.JSON, &members) != nil || b.Get("type").Str != b.Type {
				t.Fatalf("a %q block is %q", b.Type, b.JSON)
			}
			if input := members["input"]; b.IsCall() && (!bytes.HasPrefix(input, []byte("{")) || b.BadInput == nil && !bytes.Equal(input, b.Input)) {
				t.Fatalf("the call %q has the input %q", b.JSON, b.Input)
			}
			seen = append(seen, b.JSON, b.Input, b.BadInput != nil)
		},
	})
	if err == nil && (told != len(m.Blocks) || m.Stop == "") {
		t.Fatalf("%d of %d blocks were passed on, and the stop reason is %q", told, len(m.Blocks), m.Stop)
	}
	for _, u := range m.Usage() {
		if min(u.Input, u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h) < 0 {
			t.Fatalf("the usage is %+v", u)
		}
	}
	return fmt.Sprintf("%q %q %v failed: %v", seen, m.Stop, m.Usage(), err != nil)
}

// A delta has the same effect with or without the short cut for its usual spelling.
func FuzzDelta(f *testing.F) {
	const text, input = `"index":0,"delta":{"type":"text_delta","text":`, `"index":1,"delta":{"type":"input_json_delta","partial_json":`
	for _, seed := range [][2]string{
		{text + `"a\"b\\"}   }`, text + `"é"}}`}, {text + `"\ud83d"}}`, text + `"\ude00"}}`}, {text + `"\u00"}}`, text + `"41"}}`},
		{text + `"a","more":"b"}}`, text + `"a\"}}`}, {text + `"a"}}`, text + `"}}`},
		{text + `"a","more":1}}`, text + `"a\`}, {text + `""}}`, input + `"\x"}}`}, {input + `"{\"a\""}}`, input + `":1}"}}`},
		{input + `"{\"a\" s}"}}`, `"index":7,"delta":{"type":"text_delta","text":"a"}}`},
		{`"index":2,"delta":{"type":"thinking_delta","thinking":"a"}}`, `"index":02,"delta":{"type":"thinking_delta","thinking":"a"}}`},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		with := func(start string) string {
			return read(t, wire.Read, strings.NewReader(opening+events(start+first, start+second)+closing))
		}
		if got, want := with(delta), with("{ "+delta[1:]); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

// Any bytes give sound blocks or an error, and the same however they are cut.
func FuzzStream(f *testing.F) {
	for _, middle := range []string{
		events(delta+`"index":0,"delta":{"type":"citations_delta","citation":{"a":1}}}`, `{"type":"content_block_stop","index":0}`),
		events(delta+`"index":2,"delta":{"type":"signature_delta","signature":"s"}}`, delta+`"index":1,"delta":{"type":"input_json_delta","partial_json":"[]"}}`),
		events(delta + `"index":0,"delta":{"type":"compaction_delta","content":null}}`),
		events(`{"type":"content_block_start","index":3,"content_block":{"type":"fallback","to":{"model":"m"}}}`),
		events(`{"type":"content_block_start","index":3,"content_block":{"type":"` + "\xa3" + `"}}`),
		events(`{"type":"message_delta","usage":{"output_tokens":1,"iterations":[{"input_tokens":-2}]}}`),
		": note\r\nevent: ping\r\ndata: x\r\n\r\ndata: {\ndata: }\n\n", "event: error\ndata: No.\n\n",
		"event: a\ndata: {}\n\nevent: ping\r\ndata: x\n\nevent: a\ndata: {\ndata: }\n\nevent: a\ndata: {}\r\n\nevent: error\ndata: \n\n",
	} {
		f.Add(opening + middle + closing)
	}
	f.Add(`{"content":[{"type":"text","text":"a"},{"type":"tool_use","input":{"a":1,"a":2}}],"stop_reason":"end_turn","container":{}}`)
	f.Fuzz(func(t *testing.T, stream string) {
		read(t, wire.Decode, strings.NewReader(stream))
		if whole, cut := read(t, wire.Read, strings.NewReader(stream)), read(t, wire.Read, iotest.OneByteReader(strings.NewReader(stream))); whole != cut {
			t.Fatalf("whole: %s\ncut:   %s", whole, cut)
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	_, err := wire.Read(strings.NewReader(opening+events(strings.Repeat("[", 16<<20))), wire.Listener{})
	if !errors.Is(err, wire.ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

// A stream that comes faster than it is read changes buffers midway, and loses nothing by that.
func TestAFastStreamReadsAsASlowOne(t *testing.T) {
	var middle strings.Builder
	for i := range 3000 {
		text := strings.Repeat("é", i%50)
		if i%1000 == 999 {
			text = strings.Repeat("longer than any buffer ", 4000)
		}
		fmt.Fprintf(&middle, "event: content_block_delta\ndata: %s\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"%d %s\"}}\n\n", delta, i, text)
	}
	stream := opening + middle.String() + closing
	slow := read(t, wire.Read, iotest.OneByteReader(strings.NewReader(stream)))
	for range 2 { // the second time, with the buffers of the first
		if fast := read(t, wire.Read, strings.NewReader(stream)); fast != slow || !strings.HasSuffix(fast, "failed: false") {
			t.Fatalf("fast: %.200s\nslow: %.200s", fast, slow)
		}
	}
}

// A block is either refused or shallow enough to be stored, which nests it a few levels more.
func TestNoBlockIsTooDeepToStore(t *testing.T) {
	for depth, isKept := range map[int]bool{9000: true, 9997: false, 9998: false, 9999: false} {
		input := `{\"a\":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}"
		stream := opening + events(delta+`"index":1,"delta":{"type":"input_json_delta","partial_json":"`+input+`"}}`) + closing
		_, err := wire.Read(strings.NewReader(stream), wire.Listener{})
		if isKept && err != nil || !isKept && !errors.Is(err, wire.ErrMalformed) {
			t.Errorf("%d deep: got %v", depth, err)
		}
	}
}
