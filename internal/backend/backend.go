// Package backend is the seam between the driver and whatever asks the model.
// Package wire implements it with the Messages API, and package managed with a
// session of Managed Agents.
//
// No type here may lead to one of the official client's. See "Compile time" in
// docs/reference/architecture.md.
package backend

import (
	"context"
	"time"

	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/models"
)

// A Model gives a conversation its replies. It must be safe for concurrent use.
type Model interface {
	// Endpoint says where requests go. It makes none.
	Endpoint() models.Endpoint

	// Reply gets the next reply, and tells the request's listener of it while it
	// arrives. With an error, the reply still has what is to be paid for.
	Reply(ctx context.Context, req *Request) (Reply, *Error)
}

// A Feature is something that a Model may lack.
type Feature string

// These change a history, which a service that keeps its own cannot follow.
const (
	Upgrade Feature = "Upgrade"
	Fork    Feature = "Fork"
	Import  Feature = "Import"
)

// RunningResults is the API's own form for a call that goes on, with its wait tool.
// Without it, such a call's result comes in a plain message.
const RunningResults Feature = "running results"

// A Limited Model lacks some features.
type Limited interface {
	// Refuse returns why the Model lacks a feature, or nil if it has it.
	Refuse(Feature) error
}

// NewAgent is tenon.New for an agent that asks m. It takes a tenon.Config and returns a
// *tenon.Agent. Package tenon sets it, which keeps the seam out of the public API.
var NewAgent func(cfg any, m Model) (any, error)

// A Request asks for the next reply. A run uses one Request for all its replies.
type Request struct {
	Journal   *journal.Journal // to be read only, and only until Reply returns
	Listener  Listener
	Model     string // the opening's, or one to fall back on
	MaxTokens int
	Format    []byte // a strict schema for the answer, or nil

	// Summarize asks for a summary of the history in place of a reply, written by
	// Instructions if there are any.
	Summarize    bool
	Instructions string

	// Streaming says that someone reads the deltas. Continuing says that they have
	// read those of the earlier parts of this reply, and need no replay of them.
	Streaming, Continuing bool

	// These are the run's tenon.Limits. The driver retries, so a Model needs more
	// than Silence only if it has to retry by itself.
	Attempts                  int
	Backoff, MaxWait, Silence time.Duration

	// Memo is the Model's, to keep work for the run's next request.
	Memo any
}

// A Listener follows a reply. Its methods must be called from the goroutine that called Reply.
type Listener interface {
	// Delta has more of the reply's text or thinking, for display.
	Delta(thinking bool, text string)

	// Retract takes back all that Delta has had of this reply.
	Retract(why string)

	// Block has the reply's next block. It is final, and a read may start at once.
	Block(journal.Arrival)

	// Remember durably sets the journal's Remote to an array of blocks. If it fails,
	// Reply must return an error, and the run ends with that of Remember.
	Remember(blocks []byte) error
}

// A Reply is what is known of a reply besides its blocks.
type Reply struct {
	ID, Model   string
	Stop        string // as the Messages API spells it
	StopDetails []byte
	Container   []byte
	Tokens      []models.Tokens
	Extras      models.Extras
	FirstChunk  time.Time // when the first of it arrived, if any did
	Text        string    // with an error: the text so far
	Warnings    []string  // what the service left out, and went on without
	Incomplete  bool      // it stopped inside a block, which the listener did not get
	Counted     bool      // the journal has counted it, before a rewind
}

// An Error is why there is no reply. It becomes a tenon.APIError, which documents its fields.
type Error struct {
	Status                         int
	Type, Code, Message, RequestID string
	Temporary                      bool
	RetryAfter                     time.Duration
	Err                            error

	Advice  string // what to do about it, in place of the usual
	Retried bool   // the Model has used up the attempts, so the driver makes no more
	Final   bool   // the conversation can never go on
}
