package journal

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Journal is a conversation's records and the state that follows from them. The
// zero value is empty. Other packages read its fields and never set them.
type Journal struct {
	Records  []*Record
	Opening  *Opening
	Origin   Origin
	Metadata map[string]string
	Tools    Toolset
	History  History
	Run      Run
	Total    Usage

	// Cloud is the one that the last reply came from, or else that of the opening.
	Cloud string

	// Remote names the conversation at a service that keeps its own history. It is
	// the content of the last remote record.
	Remote []byte

	// Revision counts the records after which unfinished calls have to be checked against
	// the tools of the program, unless that program has just planned them.
	Revision int

	calls       map[string]*Call
	finished    []*Call  // whose results the model has, or is about to get, in order
	open        []*Entry // the replies that have unfinished calls
	lastStarted *Call
	arrived     []*Call // detached calls whose results have not been delivered
	posts       []*post
	postIDs     map[string]bool // of all posts that have one, delivered or not
	holds       []*Call
	childTotals map[string]Usage // by the id of the sub-agent's call
	removed     map[string]bool  // the tools that RemoveTools has withdrawn
	rewound     map[*Record]bool
}

// A Run is the part of the state that starts afresh with each message from the user.
type Run struct {
	Usage    Usage
	Elapsed  time.Duration
	Text     string   // of the last reply, with that of the paused replies that led to it
	Schema   []byte   // that the answer must match, if any
	Answer   []byte   // that matched it
	Warnings []string // from the replies

	fault       *Record // the reply that stopped the run
	cancel      *Record
	denial      *Record
	cleared     bool // a hook has allowed the next request
	withheld    bool // Text is not to be shown
	firstCall   int  // where the run's calls begin in Journal.finished
	corrections int  // wrong answers that were sent back
	stripped    bool // thinking was stripped since the last reply
	batches     int  // replies in a row that only pass on the calls of the model's code
	retries     retries
	failures    failures
	doubts      doubts
}

// Replay returns the journal of records that were applied once before.
func Replay(records []*Record) *Journal {
	j := new(Journal)
	j.CatchUp(records)
	return j
}

// CatchUp applies those of records that j lacks. They were applied once before, to
// a journal that began as j does.
func (j *Journal) CatchUp(records []*Record) {
	for _, r := range records[len(j.Records):] {
		_ = j.Apply(r) // it fitted the first time
	}
}

// Apply adds a record, or says why it cannot follow the others and changes nothing.
// The record must not be changed afterwards.
func (j *Journal) Apply(r *Record) error {
	isFirst := len(j.Records) == 0
	if isFirst != (r.Kind == KindOpening) {
		return errors.New("a journal has one opening, at its start")
	}
	kind, known := kinds[r.Kind]
	if !known && !r.Skippable {
		return unknownValue("kind", string(r.Kind))
	}
	if known {
		hasBlocks := r.Content == nil || r.Content.Kind() == '['
		if !hasBlocks || !kind.fits(j, r) {
			return fmt.Errorf("this %s does not fit the records before it", r.Kind)
		}
		kind.apply(j, r)
	}
	if j.History.release() { // what the model has said so far does not answer these messages
		j.Run.Text, j.Run.Answer = "", nil
	}
	j.count(r)
	j.Records = append(j.Records, r)
	return nil
}

// count adds what r took to the usage and to the run's time.
func (j *Journal) count(r *Record) {
	used := r.Usage.Add(r.Nested)
	j.Run.Usage = j.Run.Usage.Add(used)
	j.Total = j.Total.Add(used)
	if len(j.Records) == 0 || r.Late {
		return
	}
	// Calls that ran side by side, or during the reply, must count once. So a record
	// adds no more than the time since the one before it.
	sinceLast := r.Time.Sub(j.Records[len(j.Records)-1].Time)
	waited := time.Duration(r.Waited) * time.Microsecond
	j.Run.Elapsed += max(0, waited, min(r.Duration(), sinceLast))
}

func (*Journal) fitsOpening(r *Record) bool { return r.Opening != nil }

func (j *Journal) applyOpening(r *Record) {
	j.setOpening(r)
	j.Metadata = r.Metadata
	j.Cloud = r.Cloud
	j.calls = map[string]*Call{}
}

func (j *Journal) setOpening(r *Record) {
	j.Opening = r.Opening
	j.Origin = originOf(r)
	j.Tools = Toolset{opening: r.Opening, rules: r.Opening.Rules}
}

func (j *Journal) applyAll(records []*Record) error {
	for _, r := range records {
		if err := j.Apply(r); err != nil {
			return err
		}
	}
	return nil
}

// after returns the journal that j would be with more records. It takes time in
// proportion to the whole journal.
func (j *Journal) after(records []*Record) *Journal {
	return Replay(slices.Concat(j.Records, records))
}

// set sets a key of a map, which it makes on first use.
func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Call returns the call with the given id, or nil.
func (j *Journal) Call(id string) *Call { return j.calls[id] }

// Finished returns the calls of the replies whose calls all have results, oldest
// first. Neither the slice nor its calls will change.
func (j *Journal) Finished() []*Call { return j.finished[:len(j.finished):len(j.finished)] }

// FinishedBefore returns the calls of the last reply that come before the given one and
// have finished. Neither the slice nor its calls will change.
func (j *Journal) FinishedBefore(id string) []*Call {
	batch := j.History.Batch()
	i := slices.Index(batch, j.calls[id])
	if i < 0 {
		return nil
	}
	if i <= j.History.Last().firstOpen {
		return batch[:i]
	}
	return slices.DeleteFunc(slices.Clone(batch[:i]), func(c *Call) bool { return c.Status != Finished })
}

// FinishedInRun returns the calls that have finished since the user's last message.
func (j *Journal) FinishedInRun() []*Call {
	calls := j.Finished()[j.Run.firstCall:]
	for _, c := range j.History.Batch() {
		if c.Status == Finished && c.Interim == nil {
			calls = append(calls, c)
		}
	}
	return calls
}
