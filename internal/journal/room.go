package journal

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/media"
)

// Room says how much a message can hold. What is recorded is sent with every later
// request, so whatever would not fit is cut or refused before that.
type Room struct {
	TurnBytes int                 // of text in all the results of one reply; negative for no bound
	Media     func() media.Limits // called only if they are needed
}

// reservedBytes is the room that is kept for each result that is still to come.
const reservedBytes = 4 << 10

// noteBytes is the room that a cut result keeps for saying so.
const noteBytes = 100

// weight is what b counts toward the limits on text. Images and PDFs have their own.
func weight(b content.Block) int {
	switch {
	case b.Type() == "text":
		return len(b.Text())
	case b.IsMedia():
		return 0
	}
	return b.Size()
}

func weigh(blocks []content.Block) (n int) {
	for _, b := range blocks {
		n += weight(b)
	}
	return n
}

func (o *Outcome) weight() int {
	if o.cut > 0 {
		return weigh(o.Blocks) + noteBytes
	}
	return weigh(o.Blocks)
}

// Cap cuts o to at most limit bytes of text, the note that says so included. A
// result for the model's code is refused instead, since code cannot read half a value.
// A negative limit is none.
func (o *Outcome) Cap(limit int) {
	if limit < 0 || o.weight() <= limit {
		return
	}
	if o.forCode {
		o.refuse(fmt.Errorf("it has %d bytes and the limit is %d, so ask for less", o.weight(), limit))
		return
	}
	left := max(limit-noteBytes, 0)
	if o.Failed {
		left = max(left, noteBytes) // an error must still read as one
	}
	var kept []content.Block
	for _, b := range o.Blocks {
		n := weight(b)
		if n <= left {
			kept = append(kept, b)
			left -= n
			continue
		}
		if b.Type() == "text" {
			start := prefix(b.Text(), left)
			kept = append(kept, content.Text(start))
			n -= len(start)
		}
		o.cut += n
		left = 0
	}
	o.Blocks = kept
}

// prefix returns at most n bytes of a longer text, up to a whole character. It
// returns a copy, so that the text can be freed.
func prefix(text string, n int) string {
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return strings.Clone(text[:n])
}

// Fit makes the outcomes of some of the last reply's calls fit beside the results
// that the others have. Small results stay whole, and large ones share the rest evenly.
func (j *Journal) Fit(outcomes []*Outcome, room Room) {
	j.fitRequest(outcomes, room)
	if room.TurnBytes < 0 {
		return
	}
	calls := j.History.Batch()
	recorded := j.History.batchSize()
	left := room.TurnBytes - recorded.weight
	later := max(len(calls)-recorded.count-len(outcomes), 0)
	left -= later * min(reservedBytes, room.TurnBytes/max(len(calls), 1))

	// What code receives does not enter the model's context, and takes no share.
	shared := slices.DeleteFunc(slices.Clone(outcomes), func(o *Outcome) bool { return o.forCode })
	slices.SortStableFunc(shared, func(a, b *Outcome) int { return a.weight() - b.weight() })
	for i, o := range shared {
		o.Cap(max(left, 0) / (len(shared) - i))
		left -= o.weight()
	}
}

// fitRequest refuses the outcomes that would take the request past the API's limits.
func (j *Journal) fitRequest(outcomes []*Outcome, room Room) {
	isBulky := func(o *Outcome) bool { return o.forCode || hasMedia(o.Blocks) }
	if !slices.ContainsFunc(outcomes, isBulky) {
		return
	}
	limits, request := room.Media(), j.load()
	message := j.History.batchSize().load
	for _, o := range outcomes {
		if !isBulky(o) {
			continue
		}
		more := media.Measure(o.Blocks)
		if err := limits.Admit(request, message, more); err != nil {
			o.refuse(err)
			continue
		}
		request = request.Add(more)
		message = message.Add(more)
	}
}

func hasMedia(blocks []content.Block) bool { return slices.ContainsFunc(blocks, media.Holds) }

// load returns what the next request holds so far.
func (j *Journal) load() media.Load {
	h := &j.History
	sum := media.Load{Bytes: len(j.Opening.System) + len(j.Opening.Tools)}
	for _, p := range j.posts {
		sum = sum.Add(media.Measure(content.Decode(p.record.Content)))
	}
	for _, e := range slices.Concat(h.Entries[h.FirstSent():], h.postponed) {
		if e.late != nil {
			continue // its call has counted
		}
		if e.load == nil {
			e.load = new(media.Measure(content.Decode(e.content)))
		}
		sum = sum.Add(*e.load).Add(e.resultsSize().load)
	}
	return sum
}

// A size is what some recorded results count toward the limits.
type size struct {
	count  int
	weight int // of those that the model reads
	load   media.Load
}

// batchSize returns the size of the results that the calls of [History.Batch] have so far.
func (h *History) batchSize() size {
	if h.Batch() == nil {
		return size{}
	}
	return h.Last().resultsSize()
}

// resultsSize measures each result only once, since a reply of many writes asks once for each.
func (e *Entry) resultsSize() size {
	for _, c := range e.unmeasured {
		e.results.count++
		e.results.load = e.results.load.Add(media.Measure(c.Content))
		if c.Caller == "" {
			e.results.weight += weigh(c.Content)
		}
	}
	e.unmeasured = nil
	return e.results
}
