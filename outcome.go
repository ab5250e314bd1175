package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/rawjson"
)

// An outcome is a call's result before it is recorded, while it can still be cut.
type outcome struct {
	blocks  []Block
	cut     int // bytes left out
	data    []byte
	failed  bool
	unknown bool
	took    time.Duration
}

// failure says "Error" in words, as some servers drop the is_error flag.
func failure(format string, args ...any) *outcome {
	return &outcome{blocks: []Block{Text("Error: " + fmt.Sprintf(format, args...))}, failed: true}
}

func unknownOutcome(cause string) *outcome {
	o := failure("the outcome is unknown, so this call may or may not have taken effect (%s). Check before you repeat it.", cause)
	o.unknown = true
	return o
}

// crashed is the outcome of a handler that panicked, perhaps after its side effect.
func crashed(e effect) *outcome {
	if e == reads {
		return failure("the tool crashed.")
	}
	o := failure("the outcome is unknown, so check before you repeat this call: the tool crashed.")
	o.unknown = true
	return o
}

func newOutcome(e effect, out Output, err error) *outcome {
	// A handler's own timeout says no more than ours.
	gaveUp := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) || errors.Is(err, os.ErrDeadlineExceeded)
	data, dataErr := encodeData(out.Data)
	if err != nil {
		o := failure("%s", cmp.Or(strings.TrimSpace(err.Error()), "the tool failed and gave no reason"))
		if errors.Is(err, ErrOutcomeUnknown) || gaveUp && e != reads {
			cause := strings.TrimPrefix(err.Error(), ErrOutcomeUnknown.Error()+": ")
			if cause == ErrOutcomeUnknown.Error() {
				cause = "the tool got no answer"
			}
			o = unknownOutcome(cause)
		}
		o.data = data
		return o
	}
	o, err := &outcome{blocks: out.Content, data: data}, dataErr
	isSearch := func(b Block) bool { return b.Type() == "search_result" }
	if slices.ContainsFunc(o.blocks, isSearch) && slices.ContainsFunc(o.blocks, func(b Block) bool { return !isSearch(b) }) {
		err = errors.New("search results cannot be mixed with other blocks")
	}
	if err = cmp.Or(err, checkBlocks(o.blocks)); err != nil {
		o.refuse(err)
	}
	return o
}

const maxDataBytes = 16 << 20

func encodeData(v any) ([]byte, error) {
	if v == nil {
		return nil, nil
	}
	data, err := marshal(v)
	if err == nil {
		data, err = rawjson.Repair(data)
	}
	if err != nil {
		return nil, err
	} else if len(data) > maxDataBytes {
		return nil, fmt.Errorf("Output.Data is over %d MB", maxDataBytes>>20)
	}
	return data, nil
}

// refuse replaces content that the API would not take.
func (o *outcome) refuse(err error) {
	o.blocks, o.cut, o.failed = failure("%v", unsendable(err)).blocks, 0, true
}

// weight is what b counts toward the limits on results. Images and PDFs have their own.
func (b Block) weight() int {
	switch {
	case b.Type() == "text":
		return len(b.Text())
	case b.isMedia():
		return 0
	}
	return len(b.raw)
}

func weigh(blocks []Block) (n int) {
	for _, b := range blocks {
		n += b.weight()
	}
	return n
}

// noteBytes is the room that a cut result keeps for saying so.
const noteBytes = 100

func (o *outcome) weight() int {
	if o.cut > 0 {
		return weigh(o.blocks) + noteBytes
	}
	return weigh(o.blocks)
}

// shrink cuts o to at most limit bytes, the note included.
func (o *outcome) shrink(limit int) {
	if limit < 0 || o.weight() <= limit {
		return
	}
	room := max(limit-noteBytes, 0)
	if o.failed {
		room = max(room, noteBytes) // an error must still read as one
	}
	var kept []Block
	for _, b := range o.blocks {
		switch n := b.weight(); {
		case n <= room:
			kept, room = append(kept, b), room-n
		case b.Type() == "text":
			text := b.Text()
			for i := 1; i < utf8.UTFMax && room > 0 && !utf8.RuneStart(text[room]); i++ {
				room--
			}
			kept = append(kept, Text(strings.Clone(text[:room]))) // so that the whole can be freed
			o.cut, room = o.cut+n-room, 0
		default:
			o.cut, room = o.cut+n, 0
		}
	}
	o.blocks = kept
}

func (o *outcome) record(callID string) *record {
	blocks := slices.Clip(o.blocks)
	if o.cut > 0 {
		note := fmt.Sprintf("[Result cut: %d more bytes were left out. Ask for less.]", o.cut)
		if len(blocks) > 0 && blocks[0].Type() == "search_result" {
			blocks = append(blocks, SearchResult("tenon", "Result cut", note))
		} else {
			blocks = append(blocks, Text(note))
		}
	}
	content := encodeBlocks(blocks...)
	if content == nil {
		content = encodeBlocks(Text("(no output)"))
	}
	return &record{
		Kind: KindResult, Call: callID, Content: content, Data: o.data,
		IsError: o.failed, Unknown: o.unknown, Micros: o.took.Microseconds(),
	}
}

// A size is what a recorded result counts toward the limits on its message.
type size struct {
	weight int
	media  mediaLoad
}

// share cuts outcomes so that, with the results that calls already have, they stay
// within limit. Small results stay whole, and large ones share the rest evenly.
func share(outcomes []*outcome, calls []*call, limit int) {
	var media mediaLoad
	room, later := limit, -len(outcomes)
	for _, c := range calls {
		if c.result == nil {
			later++
			continue
		}
		if c.size == nil { // a reply of many writes comes here once for each
			c.size = &size{weight: weigh(c.result.Content)}
			_ = c.size.media.add(c.result.Content) // they fitted when they were recorded
		}
		room -= c.size.weight
		media = mediaLoad{media.images + c.size.media.images, media.bytes + c.size.media.bytes}
	}
	for _, o := range outcomes {
		if err := media.add(o.blocks); err != nil {
			o.refuse(err)
		}
	}
	if limit < 0 {
		return
	}
	room -= later * min(4<<10, limit/max(len(calls), 1))
	sorted := slices.SortedStableFunc(slices.Values(outcomes), func(a, b *outcome) int { return a.weight() - b.weight() })
	for i, o := range sorted {
		o.shrink(max(room, 0) / (len(sorted) - i))
		room -= o.weight()
	}
}
