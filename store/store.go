// Package store has the types with which stored conversations are listed and
// pruned. The stores themselves are in the packages sqlite and postgres, and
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

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// ListOptions choose conversations. A nil pointer gives the newest of them all.
type ListOptions struct {
	ID     string        // if set, only that one
	States []tenon.State // the default is every state
	Since  time.Time     // if set, only those updated then or later
	Before time.Time     // if set, only those last updated before then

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

// PruneOptions choose conversations to delete.
type PruneOptions struct {
	// Before is required: only conversations last updated before it are deleted.
	Before time.Time

	// States is done and stopped by default, which spares work that is under way
	// or waits for a person.
	States []tenon.State
}
