package query

import (
	"context"
	"database/sql"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/journal"
)

// fillBatch conversations have their tallies in memory at once.
const fillBatch = 100

// A tally is what the records of a conversation add up to.
type tally struct {
	key      int64
	unread   int // records that are yet to be counted, or cannot be
	metadata map[string]string
	total    tenon.Usage
}

// Fill works out the metadata and the total usage of every conversation from its
// records, for tables of format 1, which kept neither. It holds one record at a time.
// The SQL in checksum gives a record's [Checksum], or NULL if the store keeps none.
//
// A record that is missing or damaged is left out, and the total is marked Unpriced,
// which says that it may be too low.
func Fill(ctx context.Context, read Reader, checksum string, write func([]Statement) error) error {
	for after := int64(0); ; {
		tallies, err := nextTallies(ctx, read, after)
		if err != nil || len(tallies) == 0 {
			return err
		}
		if err := countRecords(ctx, read, checksum, tallies); err != nil {
			return err
		}
		var statements []Statement
		for _, t := range tallies {
			statements = append(statements, Statement{
				SQL:  `UPDATE @conversations SET (counted, ` + UsageColumns + `) = (length, $2, $3, $4, $5, $6, $7, $8) WHERE key = $1`,
				Args: WithUsage(t.total, t.key),
			})
			statements = append(statements, InsertMetadata(t.key, t.metadata)...)
		}
		if err := write(statements); err != nil {
			return err
		}
		after = tallies[len(tallies)-1].key
	}
}

// nextTallies returns empty tallies for the conversations that follow a key, in order.
func nextTallies(ctx context.Context, read Reader, after int64) (tallies []tally, err error) {
	query := Statement{`SELECT key, length FROM @conversations WHERE key > $1 ORDER BY key LIMIT $2`, []any{after, fillBatch}}
	var t tally
	err = read(ctx, query, []any{&t.key, &t.unread}, func() error {
		tallies = append(tallies, t)
		return nil
	})
	return tallies, err
}

// countRecords adds the records of some conversations to their tallies.
func countRecords(ctx context.Context, read Reader, checksum string, tallies []tally) error {
	byKey := map[int64]*tally{}
	var f filter
	var marks []string
	for i, t := range tallies {
		byKey[t.key] = &tallies[i]
		marks = append(marks, f.arg(t.key))
	}
	f.SQL = `SELECT conversation, position, ` + checksum + `, data FROM @records
		WHERE conversation IN (` + strings.Join(marks, ", ") + `) ORDER BY conversation, position`
	var (
		key, position int64
		sum           sql.NullInt64
		data          []byte
	)
	err := read(ctx, f.Statement, []any{&key, &position, &sum, &data}, func() error {
		byKey[key].add(position, data, !sum.Valid || sum.Int64 == Checksum(data))
		return nil
	})
	for _, t := range byKey {
		t.total.Unpriced = t.total.Unpriced || t.unread > 0
	}
	return err
}

// add counts a record, as a journal does. Replaying it would keep all the records in memory.
func (t *tally) add(position int64, data []byte, intact bool) {
	r, err := journal.Decode(data)
	if err != nil {
		return
	}
	// Even an opening that has changed is the best guide to whose conversation this is.
	if position == 0 {
		t.metadata = r.Metadata
	}
	if intact {
		t.total = t.total.Add(tenon.Usage(r.Usage.Add(r.Nested)))
		t.unread--
	}
}
