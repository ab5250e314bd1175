// Package query holds what the SQL stores must agree on: which arguments are
// valid, and which conversations they choose.
package query

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

const (
	defaultPage = 100
	maxPage     = 1000

	// pruneBatch conversations go in one transaction, so that writers never wait long.
	pruneBatch = 100
)

// CheckBatch returns an error if b cannot be appended to any conversation.
func CheckBatch(b tenon.Batch) error {
	if b.ID == "" || b.At < 0 || len(b.Records) == 0 {
		return errors.New("a batch needs an id, a position that is not negative and a record")
	}
	return nil
}

// Conflict is the error for a batch whose position is not the conversation's length.
func Conflict(b tenon.Batch) error {
	return fmt.Errorf("%w: conversation %q does not have %d records", tenon.ErrConflict, b.ID, b.At)
}

// NotFound is the error for a conversation that is not stored.
func NotFound(id string) error { return fmt.Errorf("%w: conversation %q", tenon.ErrNotFound, id) }

// A Filter chooses rows from a table of conversations with the columns key, id,
// state and updated.
type Filter struct {
	SQL   string // from WHERE to LIMIT
	Args  []any  // a time is a [time.Time]
	Limit int
}

// List returns the filter for a page. It chooses one row more than Limit, which
// tells [Filter.Page] whether another page follows.
func List(o *store.ListOptions) (Filter, error) {
	o = cmp.Or(o, &store.ListOptions{})
	if o.Limit < 0 || o.Limit > maxPage {
		return Filter{}, fmt.Errorf("a page has 1 to %d conversations, not %d", maxPage, o.Limit)
	}
	f := Filter{Limit: cmp.Or(o.Limit, defaultPage)}
	if err := f.where(o.States, o.Since, o.Before); err != nil {
		return Filter{}, err
	}
	if o.ID != "" {
		f.SQL += " AND id = " + f.arg(o.ID)
	}
	if o.Cursor != "" {
		key, err := strconv.ParseInt(o.Cursor, 10, 64)
		if err != nil {
			return Filter{}, fmt.Errorf("the cursor %.40q is not from an earlier page", o.Cursor)
		}
		f.SQL += " AND key < " + f.arg(key)
	}
	f.SQL += " ORDER BY key DESC LIMIT " + strconv.Itoa(f.Limit+1)
	return f, nil
}

// A Row is a conversation and the key that orders it.
type Row struct {
	Key int64
	store.Summary
}

// Page returns the page of the rows that f chose.
func (f Filter) Page(rows []Row) store.Page {
	page := store.Page{Conversations: []store.Summary{}}
	if len(rows) > f.Limit {
		rows = rows[:f.Limit]
		page.Next = strconv.FormatInt(rows[f.Limit-1].Key, 10)
	}
	for _, r := range rows {
		r.Created, r.Updated = r.Created.UTC(), r.Updated.UTC()
		page.Conversations = append(page.Conversations, r.Summary)
	}
	return page
}

// Prune calls remove with a filter for a few conversations until it finds no more,
// and returns how many it removed.
func Prune(o store.PruneOptions, remove func(Filter) (int64, error)) (int, error) {
	if o.Before.IsZero() {
		return 0, errors.New("PruneOptions.Before is required")
	}
	if len(o.States) == 0 {
		o.States = []tenon.State{tenon.StateDone, tenon.StateStopped}
	}
	f := Filter{Limit: pruneBatch}
	if err := f.where(o.States, time.Time{}, o.Before); err != nil {
		return 0, err
	}
	f.SQL += " LIMIT " + strconv.Itoa(f.Limit)
	for total := 0; ; {
		n, err := remove(f)
		if total += int(n); err != nil || n == 0 {
			return total, err
		}
	}
}

func (f *Filter) where(states []tenon.State, since, before time.Time) error {
	var marks []string
	for _, s := range states {
		switch s {
		case tenon.StateRunning, tenon.StateWaiting, tenon.StateDone, tenon.StateStopped:
			marks = append(marks, f.arg(string(s)))
		default:
			return fmt.Errorf("the state %.40q is not running, waiting, done or stopped", s)
		}
	}
	f.SQL = "WHERE true"
	if marks != nil {
		f.SQL += " AND state IN (" + strings.Join(marks, ", ") + ")"
	}
	if !since.IsZero() {
		f.SQL += " AND updated >= " + f.arg(since)
	}
	if !before.IsZero() {
		f.SQL += " AND updated < " + f.arg(before)
	}
	return nil
}

func (f *Filter) arg(v any) string {
	f.Args = append(f.Args, v)
	return "$" + strconv.Itoa(len(f.Args))
}
