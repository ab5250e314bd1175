package query

import (
	"context"
	"errors"
	"strconv"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

// removeBatch conversations go in one transaction, so that writers never wait long.
const removeBatch = 100

// A Remover deletes, in one transaction, the conversations whose keys a query selects
// from a table that it calls c. It returns how many there were, without their descendants.
type Remover func(keys Statement) (int64, error)

// Prune removes the conversations that o chooses, and returns how many it removed.
func Prune(ctx context.Context, read Reader, o store.PruneOptions, remove Remover) (int, error) {
	if o.Before.IsZero() {
		return 0, errors.New("PruneOptions.Before is required")
	}
	if len(o.States) == 0 {
		o.States = []tenon.State{tenon.StateDone, tenon.StateStopped}
	}
	f, err := newFilter(ctx, read, &store.ListOptions{States: o.States, Before: o.Before, Metadata: o.Metadata}, ByJoin)
	if err != nil {
		return 0, err
	}
	f.SQL += " LIMIT " + strconv.Itoa(removeBatch)
	return removeAll(f, remove)
}

// DeleteMatching removes the conversations that have all of metadata, and returns how
// many it removed.
func DeleteMatching(ctx context.Context, read Reader, metadata map[string]string, remove Remover) (int, error) {
	if len(metadata) == 0 {
		return 0, errors.New("DeleteMatching needs at least one pair of metadata; without any it would delete everything")
	}
	f, err := newFilter(ctx, read, &store.ListOptions{Metadata: metadata}, ByJoin)
	if err != nil {
		return 0, err
	}
	f.newest(removeBatch) // two that lock rows in the same order cannot deadlock
	return removeAll(f, remove)
}

// removeAll removes the few conversations that f chooses, until it finds no more.
func removeAll(f *filter, remove Remover) (total int, err error) {
	for {
		n, err := remove(Statement{"SELECT c.key " + f.SQL, f.Args})
		total += int(n)
		if err != nil || n == 0 {
			return total, err
		}
	}
}
