package journal

import "github.com/tenon/tenon/internal/content"

// isInput reports whether r came from outside the run: a message, a decision, an answer
// or a cancel. Any other record means that another process is running the conversation.
func (r *Record) isInput() bool { return r.Input || r.Late || r.Kind == KindApproval }

// Rebase takes records that a run was about to append when it found others in their place.
// Those are now the last of j, from the given position on. If they are all input, Rebase
// returns what the run should append after them, which may be nothing. Otherwise it reports
// false, and the run must stop.
func (j *Journal) Rebase(records []*Record, position int) (_ []*Record, ok bool) {
	cancelled, edited := false, false
	for _, r := range j.Records[position:] {
		if !r.isInput() {
			return nil, false
		}
		cancelled = cancelled || r.Kind == KindCancel
		edited = edited || r.Kind == KindEdit
	}
	first := records[0]
	switch first.Kind {
	case KindReply: // it has been paid for
		if cancelled && !first.Interrupted {
			return []*Record{Interrupted(first, first.textToShow())}, true
		}
		return records, true
	case KindSummary, KindRemote, KindProgress:
		return records, true
	case KindVerdict, KindHold: // a hook is not asked twice
		if !cancelled {
			return records, true
		}
	case KindStart:
		if !cancelled && !edited && j.calls[first.Call].MayStart() {
			return records, true
		}
	}
	return nil, true // it only followed from the state, which the run now looks at again
}

func (r *Record) textToShow() string {
	if r.Withheld {
		return ""
	}
	return content.JoinText(content.Decode(r.Content), "")
}
