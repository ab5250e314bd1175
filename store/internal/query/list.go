package query

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/tenon/tenon/store"
)

const (
	defaultPage = 100
	maxPage     = 1000
)

// List returns a page of the conversations that o chooses.
func List(ctx context.Context, read Reader, o *store.ListOptions) (store.Page, error) {
	o = cmp.Or(o, &store.ListOptions{})
	limit, before, err := pageBounds(o)
	if err != nil {
		return store.Page{}, err
	}
	f, err := newFilter(ctx, read, o, ByJoin)
	if err != nil {
		return store.Page{}, err
	}
	if o.Cursor != "" {
		f.and(f.key+" < %s", before)
	}
	f.newest(limit + 1)
	keys, summaries, err := summarize(ctx, read, f)
	if err != nil {
		return store.Page{}, err
	}
	return newPage(keys, summaries, limit), nil
}

// pageBounds returns the size of the page that o asks for, and the key that all of its own are below.
func pageBounds(o *store.ListOptions) (limit int, before int64, err error) {
	if o.Limit < 0 || o.Limit > maxPage {
		return 0, 0, fmt.Errorf("a page has 1 to %d conversations, not %d", maxPage, o.Limit)
	}
	before = math.MaxInt64
	if o.Cursor != "" {
		if before, err = strconv.ParseInt(o.Cursor, 10, 64); err != nil {
			return 0, 0, fmt.Errorf("the cursor %.40q is not from an earlier page", o.Cursor)
		}
	}
	return cmp.Or(o.Limit, defaultPage), before, nil
}

// newPage returns a page of summaries. One too many tells that another page follows.
func newPage(keys []int64, summaries []store.Summary, limit int) store.Page {
	if len(summaries) > limit {
		return store.Page{Conversations: summaries[:limit], Next: strconv.FormatInt(keys[limit-1], 10)}
	}
	return store.Page{Conversations: summaries}
}

// summarize returns the conversations that f chooses, the newest first, and their keys.
func summarize(ctx context.Context, read Reader, f *filter) (keys []int64, summaries []store.Summary, err error) {
	// A conversation has a row for each pair of its metadata, or one with no name.
	query := Statement{`SELECT key, id, state, length, created, updated,
		(SELECT p.id FROM @conversations p WHERE p.key = page.parent), digest IS NOT NULL, name, value, ` + UsageColumns + `
		FROM (SELECT c.* ` + f.SQL + `) AS page LEFT JOIN @metadata ON conversation = key ORDER BY key DESC`, f.Args}
	var (
		key         int64
		row         store.Summary
		parent      sql.NullString
		hasPair     bool
		name, value []byte
	)
	dest := intoUsage(&row.Total, &key, &row.ID, &row.State, &row.Records,
		(*moment)(&row.Created), (*moment)(&row.Updated), &parent, &hasPair, &name, &value)
	summaries = []store.Summary{}
	err = read(ctx, query, dest, func() error {
		if len(keys) == 0 || keys[len(keys)-1] != key {
			row.Parent, row.Metadata = parent.String, nil
			if hasPair {
				row.Metadata = map[string]string{}
			}
			keys, summaries = append(keys, key), append(summaries, row)
		}
		if hasPair {
			row.Metadata[string(name)] = string(value)
		}
		return nil
	})
	return keys, summaries, err
}

// A moment is a time as either store keeps it.
type moment time.Time

// Scan implements [sql.Scanner].
func (m *moment) Scan(column any) error {
	switch v := column.(type) {
	case time.Time:
		*m = moment(v.UTC())
	case int64:
		*m = moment(time.UnixMicro(v).UTC())
	default:
		return fmt.Errorf("a time is stored as a %T", column)
	}
	return nil
}

// Total sums up the conversations that o chooses, on all pages.
func Total(ctx context.Context, read Reader, o *store.ListOptions, search Search) (store.Total, error) {
	f, err := newFilter(ctx, read, cmp.Or(o, &store.ListOptions{}), search)
	if err != nil {
		return store.Total{}, err
	}
	query := Statement{`SELECT count(*), CAST(coalesce(sum(turns), 0) AS bigint),
		CAST(coalesce(sum(input_tokens), 0) AS bigint), CAST(coalesce(sum(output_tokens), 0) AS bigint),
		CAST(coalesce(sum(cache_read_tokens), 0) AS bigint), CAST(coalesce(sum(cache_write_tokens), 0) AS bigint),
		coalesce(sum(dollars), 0), count(*) FILTER (WHERE unpriced) > 0 ` + f.SQL, f.Args}
	var total store.Total
	if err := read(ctx, query, intoUsage(&total.Usage, &total.Conversations), keep); err != nil {
		return store.Total{}, err
	}
	return total, nil
}
