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
	// If that other lease expired without a Release, this conversation may be what crashed its
	// holder. So that it does not crash one process after another, Claim then also sets it aside,
	// as Release can, until it has another record.
	Claim(ctx context.Context, id, holder string, until time.Time) (bool, error)

	// Renew extends those of the leases on ids that holder still has.
	Renew(ctx context.Context, ids []string, holder string, until time.Time) error

	// Release ends the lease, if holder still has it. Usually tried is 0.
	//
	// A holder that could not go on passes the number of records that it knew of. While the
	// conversation has just that many, it is set aside: [ListOptions.Unclaimed] leaves it out, so
	// that no one tries it again in vain, though it can still be claimed.
	Release(ctx context.Context, id, holder string, tried int) error
}
