package chat

import (
	"encoding/json"
	"fmt"

	"github.com/tenon/tenon"
)

// An event has one of its pointers set.
type event struct {
	message  *message // the model has got it
	reply    *reply   // it is recorded
	call     *call    // it is new, or has changed; the call is as it stands now
	isResult bool     // the change is that the call has finished
	position int      // of the top conversation's record that it came with or before
}

// A message is a user's.
type message struct {
	id     string
	blocks []tenon.Block
}

// A reply is the model's, to the user or as a sub-agent.
type reply struct {
	id             string
	caller         *call // that the sub-agent runs, or nil
	position       int   // as of its event; 0 until it is recorded
	thinking, text string
	calls          []*call
}

// A call is a tool's, or a step that a hook holds.
type call struct {
	id     string // as the top conversation knows it
	name   string
	input  json.RawMessage
	caller *call    // that the sub-agent which made it runs, or nil
	reply  *reply   // that made it; nil for a step
	after  *message // the user's last one by then

	asks     bool  // for approval, and has no decision yet
	approved *bool // nil without a decision
	isEdited bool
	reason   string
	progress string
	result   *tenon.CallResult
}

func (c *call) isStep() bool   { return c.reply == nil }
func (c *call) isDenied() bool { return c.approved != nil && !*c.approved }

// nestedID returns the id by which the top conversation knows a call of a sub-agent.
func nestedID(caller, id string) string {
	if caller == "" {
		return id
	}
	return caller + "/" + id
}

// idOf returns "" for no call.
func idOf(c *call) string {
	if c == nil {
		return ""
	}
	return c.id
}

// messageID gives one to a message that no client has sent, from the position of its record.
func messageID(r tenon.Record, position int) string {
	if r.PostID == "" {
		return fmt.Sprint("record-", position)
	}
	return r.PostID
}
