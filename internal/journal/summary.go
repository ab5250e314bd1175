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
	case h.Batch() != nil, h.Paused(), len(h.openServerCalls()) > 0, len(h.partial) > 0:
		return errors.New("tenon: a reply or its calls are unfinished; resume the conversation before compacting")
	}
	return nil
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
	return r.Discarded || r.Content != nil && j.CanSummarize() == nil
}

func (j *Journal) applySummary(r *Record) {
	if r.Discarded {
		return
	}
	h := &j.History
	h.takeChanges() // the request had them, so the summary carries them
	h.Entries = append(h.Entries, &Entry{Record: r, content: r.Content, container: h.lastContainer(), summary: true})
}

// Summarized reports whether the next request begins with a summary that was asked for.
func (h *History) Summarized() bool {
	return len(h.Entries) > 0 && h.Entries[h.FirstSent()].Record.Kind == KindSummary
}
