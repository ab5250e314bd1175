package tenon

import "context"

// A Store keeps the records of conversations. It must be safe for concurrent
// use. Package storetest checks one against the whole contract.
//
// The interface will never gain a method.
type Store interface {
	// Load returns a conversation's records from position from on, the first being
	// at 0, each exactly as it was given. With none it returns no error.
	Load(ctx context.Context, id string, from int) ([][]byte, error)

	// Append durably adds all the records of b, or none. If the conversation does
	// not have exactly b.At records, it returns an error that matches [ErrConflict].
	Append(ctx context.Context, b Batch) error
}

// A Batch is records to be appended to a conversation.
type Batch struct {
	ID      string
	At      int      // the position of the first record; 0 creates the conversation
	Records [][]byte // opaque; at least one

	// State is that of the conversation after them, for listing. One that has no
	// message to answer is not listed as done, but as stopped.
	State State

	// Total is the usage of the conversation after them. It includes that of its
	// sub-agents, and for a fork leaves out what it copied.
	Total Usage

	// These are set when At is 0, for a store that indexes them.
	Metadata map[string]string
	Parent   string // the id of the conversation whose sub-agent this is, if any
}
