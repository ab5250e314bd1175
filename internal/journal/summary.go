package journal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/content"
)

// CanSummarize returns why the history cannot be summarized now, or nil.
func (j *Journal) CanSummarize() error {
	h := &j.History
	switch {
	case len(h.Entries) == 0:
		return errors.New("tenon: there is nothing to compact")
	case len(j.Pending()) > 0:
		return fmt.Errorf("%w: settle them before compacting", ErrPending)
	case !h.isSettled(), len(j.open) > 0:
		return errors.New("tenon: a reply or its calls are unfinished; resume the conversation before compacting")
	case h.endsLikeAPause():
		return errors.New("tenon: the API takes the last reply for unfinished; add a message before compacting")
	}
	return nil
}

// isSettled reports whether no reply and no call is unfinished.
func (h *History) isSettled() bool {
	replyGoesOn := h.Paused() || len(h.partial) > 0
	return h.Batch() == nil && len(h.openServerCalls()) == 0 && !replyGoesOn
}

// endsLikeAPause reports whether the last block that is sent is the model's, and one
// that a paused turn would end with.
func (h *History) endsLikeAPause() bool {
	for _, e := range slices.Backward(h.Entries) {
		if !e.fromModel() || len(e.Calls) > 0 {
			return false
		}
		if blocks := content.Decode(e.content); len(blocks) > 0 {
			last := blocks[len(blocks)-1]
			return last.IsThinking() || isServerResult(last)
		}
	}
	return false
}

// Summary completes r, which has what the API said of its answer to a request for a
// summary. If blocks hold no summary, the record is discarded.
func Summary(r *Record, blocks []content.Block) *Record {
	r.Kind = KindSummary
	r.Discarded = !slices.ContainsFunc(blocks, isSummary)
	r.Skippable = r.Discarded // then it changes nothing but the usage
	if !r.Discarded {
		r.Content = content.Encode(blocks...)
	}
	return r
}

func (j *Journal) fitsSummary(r *Record) bool {
	return r.Discarded || r.Content != nil && j.History.isSettled()
}

func (j *Journal) applySummary(r *Record) {
	if r.Discarded {
		return
	}
	h := &j.History
	e := &Entry{Record: r, content: r.Content, container: h.lastContainer(), summary: true}
	e.carried = content.Decode(h.takeChanges()) // the request had them
	h.Entries = append(h.Entries, e)
}

// Summarized reports whether the next request begins with a summary that was asked for.
func (h *History) Summarized() bool {
	return len(h.Entries) > 0 && h.Entries[h.FirstSent()].Record.Kind == KindSummary
}
