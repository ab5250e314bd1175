package mcptool

import (
	"crypto/rand"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// holdTime is how long memory is spent on a call that waits. No one tells a handler
// that its call has been cancelled or answered from outside.
const holdTime = time.Hour

// A held is the part of a waiting call that cannot be stored.
type held struct {
	key    string  // of the call's scope
	flight *flight // that is still open, with a use of its link
	state  string  // or else one that does not belong in a note
	expiry *time.Timer
}

// keep returns the id by which h can be taken, once.
func (c *Client) keep(h *held) (id string) {
	id = rand.Text()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held[id] = h
	h.expiry = time.AfterFunc(holdTime, func() { c.discard(id) })
	return id
}

// take returns nil unless the client still has id, for the call with that key.
func (c *Client) take(id, key string) *held {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.held[id]
	if h == nil || h.key != key {
		return nil
	}
	delete(c.held, id)
	h.expiry.Stop()
	return h
}

// discard forgets id, if the client has it, and ends its flight.
func (c *Client) discard(id string) {
	c.mu.Lock()
	h := c.held[id]
	delete(c.held, id)
	c.mu.Unlock()
	if h == nil {
		return
	}
	h.expiry.Stop()
	if h.flight != nil {
		h.flight.abandon("the user has not answered")
		c.release(h.flight.link)
	}
}

// abandon ends a flight whose question will get no answer.
func (f *flight) abandon(why string) {
	f.cancel()
	f.session.refuse(f.asked, jsonrpc.CodeInvalidRequest, why)
}
