package managed

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
)

// A cursor is the event at which a session fell idle after a reply. It is stored as
// the last block of that reply. Before the first reply it has only a session.
type cursor struct {
	Type    string    `json:"type"`
	Session string    `json:"name"` // "tenon runs show" prints the name of any block
	Event   string    `json:"event_id"`
	Time    time.Time `json:"processed_at"`
}

const cursorType = journal.SessionBlock

// remoteOf returns the blocks by which a journal names a session that has given no reply yet.
func remoteOf(session string) []byte {
	return encode([]object{{"type": "session", "name": session}})
}

// An input is where a conversation stands in its session, and all that it has gained since.
type input struct {
	from    cursor
	results []*journal.Call // of the last reply
	words   []gjson.Result  // the blocks of the user's later messages
	rewound bool            // to before its first reply, after its session was started

	cancelled bool // a run has been, since the last reply
}

var errLocal = unsupported("this conversation did not begin on Managed Agents")

// readInput returns the input for the next reply, or why no session can give one.
func readInput(j *journal.Journal) (input, error) {
	in := input{cancelled: wasCancelled(j)}
	h := &j.History
	last := lastReply(h)
	if last < 0 {
		in.from.Session = rawjson.View(j.Remote).Get("0.name").Str
		in.rewound = isRewound(j)
	}
	messages := slices.Collect(h.Messages(max(last, 0)))
	for _, m := range append(messages, h.Tail()...) {
		blocks := rawjson.View(m.Content)
		switch m.Role {
		case "assistant":
			c := blocks.Get(`#(type=="` + cursorType + `")`)
			if !c.Exists() {
				return in, errLocal
			}
			in.from = cursor{Session: c.Get("name").Str, Event: c.Get("event_id").Str, Time: c.Get("processed_at").Time()}
		case "user":
			in.results = append(in.results, m.Results...)
			for _, block := range blocks.Array() {
				in.words = append(in.words, fit(block, false))
			}
		default:
			return in, unsupported("a session's tools cannot be changed")
		}
	}
	if last >= 0 && in.from.Event == "" { // the reply was empty, which none from a session is
		return in, errLocal
	}
	return in, nil
}

// lastReply returns the place of the last entry that is the model's, or -1.
func lastReply(h *journal.History) int {
	for i, e := range slices.Backward(h.Entries) {
		if e.Record.Kind == journal.KindReply || e.Record.Kind == journal.KindSummary {
			return i
		}
	}
	return -1
}

// isRewound reports whether j has been rewound since it last named a session.
func isRewound(j *journal.Journal) bool {
	rewound := false
	for _, r := range j.Records {
		switch r.Kind {
		case journal.KindRemote:
			rewound = false
		case journal.KindRewind:
			rewound = true
		}
	}
	return rewound
}

// wasCancelled reports whether j has a cancel after the last reply that it kept.
func wasCancelled(j *journal.Journal) bool {
	for _, r := range slices.Backward(j.Records) {
		switch {
		case r.Kind == journal.KindCancel:
			return true
		case r.Kind == journal.KindReply && !r.Discarded:
			return false
		}
	}
	return false
}

// told returns what the model is told of a call in answer to it. For one that the conversation
// has gone on without, that is a note, and the result comes among the words of a later message.
func told(c *journal.Call) *journal.Record { return cmp.Or(c.Interim, c.Result) }

// fit returns a block of a message or of a result as a session takes it. One of a
// kind that a session lacks goes as the text of its JSON, as in the official client.
func fit(block gjson.Result, inResult bool) gjson.Result {
	kind := block.Get("type").Str
	cites := block.Get("citations").Exists()
	fitted := block.Raw
	switch {
	case kind == "search_result" && inResult:
		if !cites {
			fitted, _ = sjson.SetRaw(fitted, "citations", `{"enabled":false}`) // it fails only on a bad path
		}
	case kind != "text" && !isAttachment(block):
		fitted = string(encode(text(block.Raw)))
	case cites:
		fitted, _ = sjson.Delete(fitted, "citations") // likewise
	}
	return gjson.Parse(fitted)
}

func isAttachment(block gjson.Result) bool {
	kind := block.Get("type").Str
	return kind == "image" || kind == "document"
}
