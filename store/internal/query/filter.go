package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

const (
	// maxPairs bounds the metadata of a filter, since each pair adds a join.
	maxPairs = 32

	// commonPair is the number of conversations at which counting those of a pair stops.
	commonPair = 20_000
)

// A filter is the FROM and WHERE of a query, in which c is a chosen conversation.
type filter struct {
	Statement
	key string // the column that has c's key, in the index that the search follows
}

// A Search is a way to find the conversations that have some metadata.
type Search int

const (
	// ByJoin follows the index of metadata, and can stop at any point.
	ByJoin Search = iota

	// ByArray collects all their keys first. It is for PostgreSQL alone, which would
	// read the whole table to join it with a large tenant, and take twice as long.
	ByArray
)

// newFilter returns the filter for o, without its Limit and Cursor.
func newFilter(ctx context.Context, read Reader, o *store.ListOptions, search Search) (*filter, error) {
	if err := checkFilter(o); err != nil {
		return nil, err
	}
	digests, err := rarestFirst(ctx, read, o.Metadata)
	if err != nil {
		return nil, err
	}

	f := &filter{key: "c.key"}
	switch {
	case o.ID != "" || o.Parent != "":
		f.SQL = "FROM @conversations c WHERE true"
	case len(digests) == 0:
		f.SQL = "FROM @conversations c WHERE c.parent IS NULL"
	case search == ByArray:
		f.SQL = "FROM @conversations c WHERE c.parent IS NULL AND c.key = ANY (" + f.arrayOfKeys(digests) + ")"
		digests = nil
	default:
		// CROSS JOIN makes SQLite begin with the table on its left.
		f.SQL = "FROM @metadata m CROSS JOIN @conversations c WHERE c.key = m.conversation AND c.parent IS NULL"
		f.and("m.digest = %s", digests[0])
		f.key, digests = "m.conversation", digests[1:]
	}
	for _, digest := range digests {
		f.and("EXISTS (SELECT 1 FROM @metadata WHERE conversation = c.key AND digest = %s)", digest)
	}
	if o.Parent != "" {
		f.and("c.parent = (SELECT key FROM @conversations WHERE id = %s)", o.Parent)
	}
	if o.Unclaimed {
		f.and("NOT EXISTS (SELECT 1 FROM @leases l WHERE l.conversation = c.key AND (l.expires > %s OR l.tried = c.length))", time.Now())
	}
	f.narrow(o)
	return f, nil
}

// narrow adds the conditions on a conversation's id, state and time, which every format has.
func (f *filter) narrow(o *store.ListOptions) {
	if o.ID != "" {
		f.and("c.id = %s", o.ID)
	}
	if len(o.States) > 0 {
		var marks []string
		for _, state := range o.States {
			marks = append(marks, f.arg(string(state)))
		}
		f.SQL += " AND c.state IN (" + strings.Join(marks, ", ") + ")"
	}
	if !o.Since.IsZero() {
		f.and("c.updated >= %s", o.Since)
	}
	if !o.Before.IsZero() {
		f.and("c.updated < %s", o.Before)
	}
}

func checkFilter(o *store.ListOptions) error {
	for _, state := range o.States {
		switch state {
		case tenon.StateRunning, tenon.StateWaiting, tenon.StateDone, tenon.StateStopped:
		default:
			return fmt.Errorf("the state %.40q is not running, waiting, done or stopped", state)
		}
	}
	if len(o.Metadata) > maxPairs {
		return fmt.Errorf("conversations are chosen by up to %d pairs of metadata, not %d", maxPairs, len(o.Metadata))
	}
	return nil
}

// rarestFirst returns the digests of metadata, beginning with the pair that the fewest
// conversations have. SQLite keeps no statistics from which it could choose that itself.
func rarestFirst(ctx context.Context, read Reader, metadata map[string]string) ([][]byte, error) {
	var digests [][]byte
	for name, value := range metadata {
		digests = append(digests, Digest(name, value))
	}
	if len(digests) < 2 {
		return digests, nil
	}
	counts := map[string]int{}
	for _, digest := range digests {
		var n int
		count := Statement{`SELECT count(*) FROM (SELECT 1 FROM @metadata WHERE digest = $1 LIMIT $2) AS few`, []any{digest, commonPair}}
		if err := read(ctx, count, []any{&n}, keep); err != nil {
			return nil, err
		}
		counts[string(digest)] = n
	}
	slices.SortFunc(digests, func(a, b []byte) int { return cmp.Compare(counts[string(a)], counts[string(b)]) })
	return digests, nil
}

// keep leaves a query's only row where it was scanned.
func keep() error { return nil }

// and adds a condition, in which %s stands for value.
func (f *filter) and(condition string, value any) {
	f.SQL += " AND " + fmt.Sprintf(condition, f.arg(value))
}

// arg adds an argument, and returns the mark that stands for it.
func (f *filter) arg(value any) string {
	f.Args = append(f.Args, value)
	return "$" + strconv.Itoa(len(f.Args))
}

// arrayOfKeys returns the SQL for the keys of the conversations that have all the digests.
// It looks for each digest among the keys that have those before it.
func (f *filter) arrayOfKeys(digests [][]byte) (array string) {
	for _, digest := range digests {
		condition := "digest = " + f.arg(digest)
		if array != "" {
			condition += " AND conversation = ANY (" + array + ")"
		}
		array = "ARRAY (SELECT conversation FROM @metadata WHERE " + condition + ")"
	}
	return array
}

// newest narrows f to the n conversations that were created last.
func (f *filter) newest(n int) {
	f.SQL += " ORDER BY " + f.key + " DESC LIMIT " + strconv.Itoa(n)
}
