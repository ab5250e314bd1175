// Package store has the types with which stored conversations are listed, totalled,
// leased and pruned. The stores themselves are in the packages sqlite and postgres, and
// package storetest checks a store of your own.
package store

import (
	"time"

	"github.com/tenon/tenon"
)

// A Summary describes a stored conversation.
type Summary struct {
	ID      string      `json:"id"`
	State   tenon.State `json:"state"`   // as of its last record
	Records int         `json:"records"` // how many it has
	Created time.Time   `json:"created"`
	Updated time.Time   `json:"updated"` // when its last record was stored

	Metadata map[string]string `json:"metadata,omitempty"` // that it was started with
	Parent   string            `json:"parent,omitzero"`    // the id of the conversation whose sub-agent it is
	Total    tenon.Usage       `json:"total,omitzero"`     // its own usage and that of its sub-agents

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// ListOptions choose conversations. A nil pointer gives the newest of them all.
//
// The conversations of sub-agents are left out, unless ID or Parent asks for them.
type ListOptions struct {
	ID     string        // if set, only that one
	States []tenon.State // the default is every state
	Since  time.Time     // if set, only those updated then or later
	Before time.Time     // if set, only those last updated before then

	// Metadata, if set, chooses those that were started with every one of these
	// pairs, byte for byte. It may have up to 32.
	Metadata map[string]string

	// Parent, if set, chooses the sub-agents of that conversation, but not theirs.
	Parent string

	// Unclaimed, if set, leaves out those that a [Leaser] has given to a process, or has set aside.
	Unclaimed bool

	Limit  int    // of a page: 100 by default, and at most 1,000
	Cursor string // the [Page.Next] of the page before
}

// A Page is part of a list, which has the most recently created conversation
// first. That order never changes, so paging neither repeats nor skips one that is
// written to meanwhile.
type Page struct {
	Conversations []Summary `json:"conversations"`
	Next          string    `json:"next,omitzero"` // empty on the last page
}

// A Total sums up conversations.
type Total struct {
	Conversations int         `json:"conversations"`
	Usage         tenon.Usage `json:"usage"` // includes that of their sub-agents, once

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// PruneOptions choose conversations to delete. That of a sub-agent is never chosen:
// it is deleted with its parent.
type PruneOptions struct {
	// Before is required: only conversations last updated before it are deleted.
	Before time.Time

	// States is done and stopped by default, which spares work that is under way
	// or waits for a person.
	States []tenon.State

	// Metadata, if set, spares those that lack any of these pairs.
	Metadata map[string]string
}
