package wire

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/rawjson"
)

// An assembler builds a message from its events, and tells a listener as it goes.
type assembler struct {
	Message
	Listener
	begun, done bool
	told        int       // blocks given to the listener
	head        deltaHead // of the last usual delta
	scratch     []byte
	texts       strings.Builder // that the listener's strings are cut from
}

// An event has the members of a server-sent event that matter. The rest stay zero.
type event struct {
	kind                         string
	index                        int64
	message, block, delta, usage gjson.Result
	incomplete, replayed         bool
}

// read takes data in one pass, which is cheaper than a search for each member.
func (e *event) read(data []byte) {
	for key, value := range rawjson.View(data).ForEach {
		switch key.Str {
		case "type":
			e.kind = value.Str
		case "index":
			e.index = value.Int()
		case "message":
			e.message = value
		case "content_block":
			e.block = value
		case "delta":
			e.delta = value
		case "usage":
			e.usage = value
		case "incomplete":
			e.incomplete = value.Bool()
		case "replayed":
			e.replayed = value.Bool()
		}
	}
}

func (a *assembler) event(data []byte) error {
	if !rawjson.Valid(data) {
		return fmt.Errorf("%w: event %.80q is not JSON", ErrMalformed, data)
	}
	var e event
	e.read(data)
	switch e.kind {
	case "error":
		return &EventError{bytes.Clone(bytes.TrimSpace(data))}
	case "message_start":
		return a.begin(e.message)
	case "message_delta":
		a.update(e.delta)
		a.count(e.usage)
	case "message_stop":
		return a.end()
	case "content_block_start":
		if e.index != int64(len(a.Blocks)) {
			return fmt.Errorf("%w: block %d starts out of order", ErrMalformed, e.index)
		}
		return a.add(e.block)
	case "content_block_delta", "content_block_stop":
		return a.continueBlock(&e)
	}
	return nil
}

// continueBlock takes a block's delta or its stop.
func (a *assembler) continueBlock(e *event) error {
	isStop := e.kind == "content_block_stop"
	exists := 0 <= e.index && e.index < int64(len(a.Blocks))
	if !exists || a.Blocks[e.index].closed && !isStop {
		return fmt.Errorf("%w: %s for block %d, which is not open", ErrMalformed, e.kind, e.index)
	}
	if isStop {
		return a.stop(int(e.index), e.incomplete)
	}
	b := a.Blocks[e.index]
	b.apply(e.delta.Get("type").Str, e.delta)
	if !a.SkipReplayed || !e.replayed {
		a.tell(b, e.delta)
	}
	return nil
}

func (a *assembler) begin(message gjson.Result) error {
	if a.begun {
		return fmt.Errorf("%w: a second message_start", ErrMalformed)
	}
	a.begun = true
	a.firstChunk = time.Now()
	var blocks []gjson.Result
	for key, value := range message.ForEach {
		switch key.Str {
		case "id":
			a.ID = strings.Clone(value.Str)
		case "model":
			a.Model = strings.Clone(value.Str)
		case "usage":
			a.count(value)
		case "incomplete_content":
			a.Incomplete = value.Get("0").Exists()
		case "content":
			blocks = value.Array()
		default:
			a.set(key.Str, value)
		}
	}
	for _, block := range blocks {
		if err := a.add(block); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) add(block gjson.Result) error {
	b := &Block{start: []byte(block.Raw)}
	b.Type = rawjson.Type(b.start)
	if b.Type == "" || !utf8.ValidString(b.Type) || !block.IsObject() {
		return fmt.Errorf("%w: a block has no type", ErrMalformed)
	}
	if b.Type == "fallback" {
		a.Model = strings.Clone(block.Get("to.model").Str)
		a.Incomplete = false
	}
	a.Blocks = append(a.Blocks, b)
	a.tell(b, block)
	return nil
}

// tell passes on the text or thinking in a start event's block or a delta.
func (a *assembler) tell(b *Block, holder gjson.Result) {
	if a.Delta == nil || b.Type != "text" && b.Type != "thinking" {
		return
	}
	if text := holder.Get(b.Type); text.Str != "" {
		a.say(b, rawjson.AppendText(nil, []byte(text.Raw)))
	}
}

// say passes text on. Many deltas share one allocation, since each is a few words.
func (a *assembler) say(b *Block, text []byte) {
	if len(text) == 0 {
		return
	}
	if a.texts.Cap()-a.texts.Len() < len(text) {
		a.texts.Reset()
		a.texts.Grow(max(len(text), 256))
	}
	a.texts.Write(text)
	a.Delta(b.Type == "thinking", a.texts.String()[a.texts.Len()-len(text):])
}

// stop ends the block at index i. One that is incomplete is left out, and if a
// fallback block follows, it has the same index.
func (a *assembler) stop(i int, incomplete bool) error {
	if !incomplete || a.Blocks[i].closed {
		return a.close(a.Blocks[i])
	}
	if i != len(a.Blocks)-1 {
		return fmt.Errorf("%w: block %d is incomplete, and not the last", ErrMalformed, i)
	}
	a.Blocks = a.Blocks[:i]
	a.Incomplete = true
	return nil
}

func (a *assembler) close(b *Block) error {
	if err := b.close(); err != nil {
		return err
	}
	for ; a.told < len(a.Blocks) && a.Blocks[a.told].closed; a.told++ {
		if a.Block != nil {
			a.Block(a.Blocks[a.told])
		}
	}
	return nil
}

func (a *assembler) end() error {
	if !a.begun || a.Stop == "" {
		return fmt.Errorf("%w: it has no stop reason", ErrMalformed)
	}
	for _, b := range a.Blocks {
		if err := a.close(b); err != nil {
			return err
		}
	}
	a.done = true
	return nil
}

func (a *assembler) update(fields gjson.Result) {
	for key, value := range fields.ForEach {
		a.set(key.Str, value)
	}
}

// set takes a member of the message that a later event can change.
func (a *assembler) set(name string, value gjson.Result) {
	switch {
	case name == "stop_reason" && value.Str != "":
		a.Stop = strings.Clone(value.Str)
	case name == "stop_details" && value.IsObject():
		a.StopDetails, _ = rawjson.Repair([]byte(value.Raw)) // optional, so dropped if unsound
	case name == "container" && value.IsObject():
		a.Container, _ = rawjson.Repair([]byte(value.Raw))
	}
}
