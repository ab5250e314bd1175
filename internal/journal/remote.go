package journal

import (
	"slices"

	"github.com/tenon/tenon/internal/content"
)

// SessionBlock is the type of the block that ends each reply from a session of Managed Agents.
const SessionBlock = "managed_session"

// Remember returns the record that sets [Journal.Remote] to an array of blocks.
func Remember(blocks []byte) *Record {
	return &Record{Kind: KindRemote, Skippable: true, Content: blocks}
}

func (j *Journal) applyRemote(r *Record) { j.Remote = r.Content }

// IsRemote reports whether a service keeps a history of these records too. A journal of
// the first release has no remote record, and names its session only in its replies.
func IsRemote(records []*Record) bool {
	namesSession := func(b content.Block) bool { return b.Type() == SessionBlock }
	for _, r := range records {
		if r.Kind == KindRemote {
			return true
		}
		if r.Kind == KindReply && !r.Discarded { // the first such reply tells
			return slices.ContainsFunc(content.Decode(r.Content), namesSession)
		}
	}
	return false
}
