// Package query holds what the SQL stores must agree on: which arguments are
// valid, which conversations they choose, and the statements that suit both.
package query

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"

	"github.com/tenon/tenon"
)

// A Statement is SQL that either store can run, once it has put its own prefix in
// place of the @ before each table. Its arguments are $1, $2 and so on.
type Statement struct {
	SQL  string
	Args []any // a time is a [time.Time]
}

// A Reader runs a query. It scans each row into dest, and then calls row.
type Reader func(ctx context.Context, query Statement, dest []any, row func() error) error

// ErrNoStore is the error for opening, only to read it, a store that was never made.
var ErrNoStore = fmt.Errorf("no store has been made there (%w)", fs.ErrNotExist)

// ErrReadOnly is the error for a change to a store that was opened only to be read.
var ErrReadOnly = errors.New("the store was opened only for reading")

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

// NoParent is the error for a batch whose parent is not stored.
func NoParent(b tenon.Batch) error {
	return fmt.Errorf("%w, which would be the parent of %q", NotFound(b.Parent), b.ID)
}

// Checksum returns the number that is kept beside a record, by a store whose database
// would not notice damage to it.
func Checksum(record []byte) int64 { return int64(crc32.ChecksumIEEE(record)) }

// UsageColumns hold the total usage of a conversation.
const UsageColumns = "turns, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, dollars, unpriced"

// WithUsage returns args, followed by the values of [UsageColumns].
func WithUsage(u tenon.Usage, args ...any) []any {
	return append(args, u.Turns, u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens, u.Dollars, u.Unpriced)
}

// intoUsage returns dest, followed by the places to scan [UsageColumns] into.
func intoUsage(u *tenon.Usage, dest ...any) []any {
	return append(dest, &u.Turns, &u.InputTokens, &u.OutputTokens, &u.CacheReadTokens, &u.CacheWriteTokens, &u.Dollars, &u.Unpriced)
}

// Digest returns what a pair of metadata is indexed under. The pair itself may be too
// long for an index. A user may choose its text, so the hash is one for which no one
// can find two pairs alike. Digests are stored, so this function never changes.
func Digest(name, value string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s%s", len(name), name, value))
	return sum[:]
}

// InsertMetadata returns the statements that give a conversation its metadata.
func InsertMetadata(key int64, metadata map[string]string) (statements []Statement) {
	for name, value := range metadata {
		statements = append(statements, Statement{
			SQL:  `INSERT INTO @metadata (conversation, digest, name, value) VALUES ($1, $2, $3, $4)`,
			Args: []any{key, Digest(name, value), []byte(name), []byte(value)},
		})
	}
	return statements
}
