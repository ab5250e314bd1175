package query

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A Writer commits a statement, and returns how many rows it changed.
type Writer func(ctx context.Context, statement Statement) (int64, error)

// renewedAtOnce keeps a statement's arguments within what both databases take.
const renewedAtOnce = 1000

// Claim leases a conversation. If it cannot, it writes nothing.
func Claim(ctx context.Context, write Writer, id, holder string, until time.Time) (bool, error) {
	// The last condition is for a rival that commits while this statement runs.
	n, err := write(ctx, Statement{`INSERT INTO @leases AS old (conversation, holder, expires, tried)
		SELECT c.key, CAST($2 AS text), $3, CASE WHEN l.holder <> '' THEN c.length ELSE 0 END
		FROM @conversations c LEFT JOIN @leases l ON l.conversation = c.key
		WHERE c.id = $1 AND (l.expires IS NULL OR l.expires <= $4 OR l.holder = $2)
		ON CONFLICT (conversation) DO UPDATE SET holder = excluded.holder, expires = excluded.expires, tried = excluded.tried
		WHERE old.expires <= $4 OR old.holder = $2`, []any{id, holder, until, time.Now()}})
	return n > 0, err
}

// Renew extends leases.
func Renew(ctx context.Context, write Writer, ids []string, holder string, until time.Time) error {
	for some := range slices.Chunk(ids, renewedAtOnce) {
		f := filter{Statement: Statement{Args: []any{until, holder}}}
		var marks []string
		for _, id := range some {
			marks = append(marks, f.arg(id))
		}
		f.SQL = `UPDATE @leases SET expires = $1 WHERE holder = $2
			AND conversation IN (SELECT key FROM @conversations WHERE id IN (` + strings.Join(marks, ", ") + `))`
		if _, err := write(ctx, f.Statement); err != nil {
			return err
		}
	}
	return nil
}

// Release ends a lease. Its row stays only if it has to set the conversation aside.
func Release(ctx context.Context, write Writer, id, holder string, tried int) error {
	n, err := write(ctx, Statement{`DELETE FROM @leases WHERE holder = $2 AND conversation =
		(SELECT key FROM @conversations WHERE id = $1 AND (state <> 'running' OR length <> $3))`, []any{id, holder, tried}})
	if err != nil || n > 0 {
		return err
	}
	_, err = write(ctx, Statement{`UPDATE @leases SET holder = '', expires = $4, tried = $3
		WHERE holder = $2 AND conversation = (SELECT key FROM @conversations WHERE id = $1)`, []any{id, holder, tried, time.Unix(0, 0)}})
	return err
}
