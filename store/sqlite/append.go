package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/internal/query"
)

// The statements of an append. None returns rows, which would cost more than the write itself.
const (
	createSQL = `INSERT INTO conversations (id, state, length, counted, created, updated, parent, ` + query.UsageColumns + `)
		VALUES (?1, ?2, ?3, ?3, ?4, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT (id) DO NOTHING`
	extendSQL = `UPDATE conversations SET (state, length, counted, updated, ` + query.UsageColumns + `)
		= (?3, ?4, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) WHERE id = ?1 AND length = ?2`
	insertSQL = `INSERT INTO records VALUES ((SELECT key FROM conversations WHERE id = ?), ?, ?, coalesce(?, x''))`
)

// Append implements [tenon.Store]. If b starts the conversation of a sub-agent whose
// parent is not stored, the error matches [tenon.ErrNotFound].
func (s *Store) Append(ctx context.Context, b tenon.Batch) error {
	if err := query.CheckBatch(b); err != nil {
		return s.failure(err)
	}
	claim := extend
	if b.At == 0 {
		claim = create
	}
	err := s.commit(ctx, func(ctx context.Context, tx *sharedTx) error {
		if err := claim(ctx, tx, b); err != nil {
			return err
		}
		for i, data := range b.Records {
			_, err := tx.run(ctx, tx.prepared.insert, b.ID, b.At+i, query.Checksum(data), data)
			if isRefusal(err) { // too late to be one, as the claim is written
				return errors.New("a record was not inserted; remove any trigger on the table records")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, sql.ErrNoRows) {
		return query.Conflict(b)
	}
	return s.failure(err)
}

// create adds the conversation that b starts. If there is one with that id, the error is [sql.ErrNoRows].
func create(ctx context.Context, tx *sharedTx, b tenon.Batch) error {
	var parent sql.Null[int64]
	if b.Parent != "" {
		err := tx.QueryRowContext(ctx, `SELECT key FROM conversations WHERE id = ?`, b.Parent).Scan(&parent)
		if errors.Is(err, sql.ErrNoRows) {
			return query.NoParent(b)
		}
		if err != nil {
			return err
		}
	}
	args := query.WithUsage(b.Total, b.ID, string(b.State), len(b.Records), time.Now().UnixMicro(), parent)
	res, err := tx.run(ctx, tx.prepared.create, args...)
	if err != nil {
		return err
	}
	key, err := res.LastInsertId()
	if err != nil {
		return err
	}
	return executeAll(ctx, tx.Tx, query.InsertMetadata(key, b.Metadata))
}

// extend makes room for b at the end of its conversation. If that does not end at b.At,
// the error is [sql.ErrNoRows].
func extend(ctx context.Context, tx *sharedTx, b tenon.Batch) error {
	args := query.WithUsage(b.Total, b.ID, b.At, string(b.State), b.At+len(b.Records), time.Now().UnixMicro())
	_, err := tx.run(ctx, tx.prepared.extend, args...)
	return err
}

// appendStatements are compiled once, as that takes longer than to run them.
type appendStatements struct{ create, extend, insert *sql.Stmt }

func (a *appendStatements) prepare(ctx context.Context, db *sql.DB) error {
	var errs [3]error
	a.create, errs[0] = db.PrepareContext(ctx, createSQL)
	a.extend, errs[1] = db.PrepareContext(ctx, extendSQL)
	a.insert, errs[2] = db.PrepareContext(ctx, insertSQL)
	return cmp.Or(errs[:]...)
}

// A sharedTx is a transaction that many changes share, and with it the statements of an append.
type sharedTx struct {
	*sql.Tx
	prepared appendStatements
	bound    map[*sql.Stmt]*sql.Stmt // the transaction's own form of each that it has used
}

// run executes a prepared statement. If that changes no row, the error is [sql.ErrNoRows].
func (tx *sharedTx) run(ctx context.Context, statement *sql.Stmt, args ...any) (sql.Result, error) {
	if tx.bound[statement] == nil {
		tx.bound[statement] = tx.StmtContext(ctx, statement)
	}
	res, err := tx.bound[statement].ExecContext(ctx, args...)
	if err != nil {
		return nil, err
	}
	changed, err := res.RowsAffected()
	if err == nil && changed == 0 {
		err = sql.ErrNoRows
	}
	return res, err
}
