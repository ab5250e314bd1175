package journal

import (
	"slices"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// retries counts the discarded replies in a row that are asked for again.
type retries struct {
	cuts       int // they ran out of tokens
	mismatches int // the API could not hold them to a schema
}

func (j *Journal) fitsReply(r *Record) bool {
	if j.History.Batch() != nil || r.Discarded && len(r.Plans) > 0 {
		return false
	}
	ids := map[string]bool{}
	for _, p := range r.Plans {
		if taken := j.calls[p.ID] != nil || ids[p.ID]; taken || p.Input == nil || p.Step {
			return false
		}
		ids[p.ID] = true
	}
	return true
}

func (j *Journal) applyReply(r *Record) {
	run, h := &j.Run, &j.History
	run.Warnings = append(run.Warnings, r.Warnings...)
	if r.Fault != "" {
		run.fault = r
	}
	if r.Partial {
		h.partial = append(h.partial, r)
		return
	}
	h.partial = nil
	if r.Interrupted {
		run.Text = content.JoinText(content.Decode(r.Content), "")
	}
	if r.Discarded {
		switch r.Stop {
		case "max_tokens":
			run.retries.cuts++
		case "schema_enforcement_failed":
			run.retries.mismatches++
		}
		return
	}

	blocks := content.Decode(r.Content)
	if !h.Paused() {
		run.Text = ""
	}
	run.Text += content.JoinText(blocks, "")
	run.Answer = r.Answer
	j.Cloud = r.Cloud
	run.retries = retries{}
	run.stripped, run.cleared = false, false
	run.withheld = r.Withheld
	if r.Usage.Turns == 0 { // it only passes on the calls of code
		run.batches++
	} else {
		run.batches = 0
	}

	e := h.addReply(r, blocks)
	for i, p := range r.Plans {
		c := &Call{Plan: p, FirstTry: run.doubts.firstTryOf(p), entry: e, index: i}
		if p.Outdated {
			set(&j.Tools.outdated, p.Name, true)
		}
		j.calls[p.ID] = c
		e.Calls = append(e.Calls, c)
	}
	if len(e.Calls) > 0 {
		e.unanswered = len(e.Calls)
		j.open = append(j.open, e)
		j.Revision++
		j.placeAll()
	}
}

// PartialBlocks returns the blocks so far of the reply that the next request continues.
func (h *History) PartialBlocks() []content.Block {
	var blocks []content.Block
	for _, part := range h.partial {
		blocks = append(blocks, content.Decode(part.Content)...)
	}
	return blocks
}

// partialContainer returns the last container that those parts have named, or nil.
func (h *History) partialContainer() []byte {
	for _, part := range slices.Backward(h.partial) {
		if part.Container != nil {
			return part.Container
		}
	}
	return nil
}

// ResumptionToken returns the token with which the next request continues a reply, or "".
func (h *History) ResumptionToken() string {
	for _, part := range slices.Backward(h.partial) {
		if token := tokenOf(part); token != "" {
			return token
		}
	}
	return ""
}

// tokenOf returns the token that continues a reply on the same model, or "".
func tokenOf(r *Record) string {
	resumption := rawjson.View(r.StopDetails).Get("resumption")
	if resumption.Get("type").Str != "available" {
		return ""
	}
	return resumption.Get("token").Str
}

// MaxTokens returns the max_tokens of the next request, given the one that is set.
func (j *Journal) MaxTokens(given int) int { return tokensAfter(given, j.Run.retries.cuts) }

// tokensAfter returns max_tokens after some replies in a row were cut. It doubles twice,
// up to what every current model can write.
func tokensAfter(given, cuts int) int {
	doubled := given << min(cuts, 2)
	return max(given, min(doubled, 64_000))
}

// BrokenOff returns the record of a try that brought no whole reply. It only counts
// what the try took.
func (j *Journal) BrokenOff(r *Record) *Record {
	r.Kind = KindReply
	r.Discarded = true
	r.Partial = len(j.History.partial) > 0 // the token still holds
	return r
}
