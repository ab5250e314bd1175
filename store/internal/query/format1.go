package query

import (
	"cmp"
	"context"
	"math"

	"github.com/tenon/tenon/store"
)

// Format1 lists and totals tables of format 1 without changing them. It gives what [List]
// and [Total] would after a migration, but must read the records to do so.
type Format1 struct {
	Read     Reader
	Checksum string // as for [Fill]
}

// List returns a page of the conversations that o chooses.
func (t *Format1) List(ctx context.Context, o *store.ListOptions) (store.Page, error) {
	o = cmp.Or(o, &store.ListOptions{})
	limit, before, err := pageBounds(o)
	if err != nil {
		return store.Page{}, err
	}
	var keys []int64
	summaries := []store.Summary{}
	err = t.walk(ctx, o, before, func(key int64, s store.Summary) bool {
		keys, summaries = append(keys, key), append(summaries, s)
		return len(keys) <= limit
	})
	if err != nil {
		return store.Page{}, err
	}
	return newPage(keys, summaries, limit), nil
}

// Total sums up the conversations that o chooses, on all pages.
func (t *Format1) Total(ctx context.Context, o *store.ListOptions) (store.Total, error) {
	var total store.Total
	err := t.walk(ctx, cmp.Or(o, &store.ListOptions{}), math.MaxInt64, func(_ int64, s store.Summary) bool {
		total.Conversations++
		total.Usage = total.Usage.Add(s.Total)
		return true
	})
	if err != nil {
		return store.Total{}, err
	}
	return total, nil
}

// walk visits the conversations before a key that o chooses, the newest first, until visit returns false.
func (t *Format1) walk(ctx context.Context, o *store.ListOptions, before int64, visit func(key int64, s store.Summary) bool) error {
	if err := checkFilter(o); err != nil || o.Parent != "" { // none has a parent
		return err
	}
	for {
		tallies, summaries, err := t.next(ctx, o, before)
		if err != nil || len(tallies) == 0 {
			return err
		}
		if err := countRecords(ctx, t.Read, t.Checksum, tallies); err != nil {
			return err
		}
		for i, s := range summaries {
			before, s.Metadata, s.Total = tallies[i].key, tallies[i].metadata, tallies[i].total
			if hasAll(s.Metadata, o.Metadata) && !visit(tallies[i].key, s) {
				return nil
			}
		}
	}
}

// next returns some of the conversations before a key that o may choose, with empty tallies.
func (t *Format1) next(ctx context.Context, o *store.ListOptions, before int64) (tallies []tally, summaries []store.Summary, err error) {
	// This format has as done a run that died before its first message.
	f := &filter{key: "c.key"}
	f.SQL = `SELECT * FROM (SELECT key, id, CASE WHEN state = 'done' AND length = 1 THEN 'stopped' ELSE state END AS state,
		length, created, updated FROM @conversations) AS c WHERE true`
	f.and("c.key < %s", before)
	f.narrow(o)
	f.newest(fillBatch)
	var key int64
	var s store.Summary
	err = t.Read(ctx, f.Statement, []any{&key, &s.ID, &s.State, &s.Records, (*moment)(&s.Created), (*moment)(&s.Updated)}, func() error {
		tallies, summaries = append(tallies, tally{key: key, unread: s.Records}), append(summaries, s)
		return nil
	})
	return tallies, summaries, err
}

func hasAll(metadata, pairs map[string]string) bool {
	for name, want := range pairs {
		if value, ok := metadata[name]; !ok || value != want {
			return false
		}
	}
	return true
}
