package journal

import (
	"slices"

	"github.com/tenon/tenon/internal/content"
)

// A post is a user's message that may be recorded at any moment, even while a reply is
// on its way. So it is no entry yet. The driver delivers it, as a user record, at the next
// point where the model can take it.

// A post is one that has not been delivered.
type post struct {
	record   *Record
	position int   // of the record
	hold     *Call // that a person must approve first, if any
	dormant  bool  // it came before a cancel, so it waits for the next message
}

// Post returns the record of a posted message.
func (j *Journal) Post(blocks []content.Block, schema []byte, room Room) (*Record, error) {
	r, err := j.message(blocks, schema, room)
	if err != nil {
		return nil, err
	}
	r.Kind = KindPost
	return r, nil
}

func (*Journal) hasContent(r *Record) bool { return r.Content != nil }

func (j *Journal) applyPost(r *Record) {
	j.posts = append(j.posts, &post{record: r, position: len(j.Records)})
	if r.ID != "" {
		set(&j.postIDs, r.ID, true)
	}
}

// HasPost reports whether a message with that id has been posted.
func (j *Journal) HasPost(id string) bool { return j.postIDs[id] }

// deliverable returns the posts that nothing holds back, oldest first.
func (j *Journal) deliverable() []*post {
	held := slices.IndexFunc(j.posts, func(p *post) bool { return p.hold != nil })
	if held < 0 {
		return j.posts
	}
	return j.posts[:held]
}

// hasMessage reports whether a post calls for the model's answer.
func (j *Journal) hasMessage() bool {
	return slices.ContainsFunc(j.deliverable(), func(p *post) bool { return !p.dormant })
}

// deliveries returns the records that pass on the results that have arrived, and then
// the posts. If midway is set, the posts interrupt a run that is not over.
func (j *Journal) deliveries(withPosts, midway bool) []*Record {
	var records []*Record
	if j.History.isSettled() {
		records = j.arrivals()
	}
	if !withPosts {
		return records
	}
	for _, p := range j.deliverable() {
		r := &Record{Kind: KindUser, Posted: true, Content: p.record.Content, Schema: p.record.Schema}
		r.KeepsDoubts = j.Run.doubts.since > p.position // its writer could not know of them
		if midway && r.Schema == nil {
			r.Schema = j.Run.Schema
		}
		records = append(records, r)
	}
	return records
}
