package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tenon/tenon/store/internal/query"
)

// modes say how a store sends its statements.
type modes struct {
	usual pgx.QueryExecMode

	// replanned is for the queries that choose conversations. A prepared one would
	// settle on one plan for tenants of every size.
	replanned pgx.QueryExecMode

	overridden bool // usual is not the pool's own
}

// chooseModes keeps to the mode of a connection, unless it leads to a pooler. That gives
// each transaction to any of its servers, where a statement that was prepared earlier is
// missing, or another client's has the same name.
func chooseModes(ctx context.Context, conn *pgx.Conn) (modes, error) {
	config := conn.Config()
	own := config.DefaultQueryExecMode
	if own != pgx.QueryExecModeCacheStatement && own != pgx.QueryExecModeDescribeExec {
		return modes{usual: own, replanned: own}, nil // it leaves nothing on the server
	}
	// A pooler must invent the process id that it greets a client with.
	var pid uint32
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid); err != nil {
		return modes{}, err
	}
	switch {
	case pid != conn.PgConn().PID():
		return modes{usual: pgx.QueryExecModeExec, replanned: pgx.QueryExecModeExec, overridden: true}, nil
	case config.DescriptionCacheCapacity > 0:
		return modes{usual: own, replanned: pgx.QueryExecModeCacheDescribe}, nil
	}
	return modes{usual: own, replanned: pgx.QueryExecModeDescribeExec}, nil
}

// send runs statements in one round trip, and returns how many rows each has changed.
func (m modes) send(ctx context.Context, conn *pgx.Conn, statements []query.Statement) (changed []int64, err error) {
	if m.overridden {
		return sendUnprepared(ctx, conn, statements)
	}
	var b pgx.Batch
	for _, s := range statements {
		b.Queue(s.SQL, s.Args...).Exec(func(tag pgconn.CommandTag) error {
			changed = append(changed, tag.RowsAffected())
			return nil
		})
	}
	err = conn.SendBatch(ctx, &b).Close()
	return changed, err
}

// sendUnprepared sends statements in [pgx.QueryExecModeExec], which a [pgx.Batch] cannot ask for.
func sendUnprepared(ctx context.Context, conn *pgx.Conn, statements []query.Statement) (changed []int64, err error) {
	var b pgconn.Batch
	var args pgx.ExtendedQueryBuilder
	for _, s := range statements {
		if err := args.Build(conn.TypeMap(), nil, s.Args); err != nil {
			return nil, err
		}
		b.ExecParams(s.SQL, args.ParamValues, nil, args.ParamFormats, nil)
	}
	results, err := conn.PgConn().ExecBatch(ctx, &b).ReadAll()
	for _, r := range results {
		changed = append(changed, r.CommandTag.RowsAffected())
	}
	return changed, err
}
