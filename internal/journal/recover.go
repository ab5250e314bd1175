package journal

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/tenon/tenon/internal/content"
)

const badRequest = 400 // the HTTP status

var (
	badThinking = regexp.MustCompile(`(?i)invalid .?(?:signature|data).? in .?(?:redacted_)?thinking|thinking.? blocks .* cannot be modified`)
	blockPath   = regexp.MustCompile(`messages\.(\d+)\.content\.(\d+)`)
)

// Recover takes the status and the message with which the API refused a request. It
// returns a record after which the request is worth sending again, and says what that
// record gives up. It returns nil if there is none.
func (j *Journal) Recover(status int, message string) (r *Record, lost string) {
	switch {
	case status != badRequest:
		return nil, ""
	case len(j.History.partial) > 0: // its token has expired, or the request has changed
		return &Record{Kind: KindReply, Discarded: true}, "the start of a reply that the API would not continue"
	case badThinking.MatchString(message) && !j.Run.stripped:
		return j.History.stripAt(message), "thinking that the API refused"
	}
	return nil, ""
}

// stripAt returns the record that drops thinking from the block that text names.
func (h *History) stripAt(text string) *Record {
	all := &Record{Kind: KindStrip} // for when the place is unclear
	path := blockPath.FindStringSubmatch(text)
	if path == nil {
		return all
	}
	message, _ := strconv.Atoi(path[1])
	block, _ := strconv.Atoi(path[2])
	messages := slices.Collect(h.Messages(h.FirstSent()))
	if message >= len(messages) {
		return all
	}
	blocks := content.Decode(messages[message].Content)
	if block >= len(blocks) || !blocks[block].IsThinking() {
		return all
	}
	return &Record{Kind: KindStrip, Entry: messages[message].entry, Block: block}
}

func (j *Journal) applyStrip(r *Record) {
	j.History.stripThinking(r.Entry, r.Block)
	j.Run.stripped = true
}

// stripThinking drops the thinking from the given block of the given entry on.
func (h *History) stripThinking(entry, from int) {
	for _, e := range h.Entries[entry:] {
		var kept []content.Block
		for i, b := range content.Decode(e.content) {
			if i < from || !b.IsThinking() {
				kept = append(kept, b)
			}
		}
		e.content = content.Encode(kept...)
		from = 0
	}
	h.Edits++
	h.partial = nil
}
