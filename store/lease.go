package store

import (
	"context"
	"time"

	"github.com/tenon/tenon"
)

// A Leaser is a store whose processes can agree on which of them runs a conversation, and
// can find those that no one runs. Package chat needs one. The stores of packages sqlite and
// postgres are Leasers.
//
// A lease only saves work. The journal stays right if two processes run a conversation,
// but both may pay for a reply.
type Leaser interface {
	tenon.Store

	// List returns a page of the conversations that opts choose.
	List(ctx context.Context, opts *ListOptions) (Page, error)

	// Claim leases a conversation to holder until the given time, and reports whether it did.
	// It does not if there is no such conversation, or if another's lease on it has not expired.
	//
	// If that other lease was never released, its holder may have died of this conversation.
	// So that the next does not too, it counts as set aside until it has another record.
	Claim(ctx context.Context, id, holder string, until time.Time) (bool, error)

	// Renew extends those of the leases on ids that holder still has.
	Renew(ctx context.Context, ids []string, holder string, until time.Time) error

	// Release ends the lease, if holder still has it. A holder that could not go on passes as tried
	// the number of records that it knew of, and any other passes 0. While the conversation has just
	// that many it is set aside: [ListOptions.Unclaimed] leaves it out, though it can be claimed.
	Release(ctx context.Context, id, holder string, tried int) error
}
