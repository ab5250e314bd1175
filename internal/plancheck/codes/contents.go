package codes

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// An Entry is a line of a code's contents.
type Entry struct {
	Ref       // with the first words of its text, if it has no heading
	ID    int // its place in the contents, from 1, which names a chapter that has no number
	Depth int // 0 at the top
	Below int // how many of the entries that follow it contains
}

// Contents returns a code's outline, in reading order.
func (l *Library) Contents(ctx context.Context, code string) ([]Entry, error) {
	type row struct {
		Entry
		parent int
	}
	const query = `SELECT position, parent, last - position, number, heading, iif(heading = '', substr(text, 1, 70), '')
		FROM sections WHERE code = ? ORDER BY position`
	var rows []row
	err := l.withCode(ctx, code, reading, func(tx *sql.Tx, c storedCode) (err error) {
		fields := func(r *row) []any { return []any{&r.ID, &r.parent, &r.Below, &r.Number, &r.Heading, &r.Text} }
		rows, err = queryAll(ctx, tx, fields, query, c.id)
		return err
	})
	entries := make([]Entry, len(rows))
	for i, r := range rows {
		if r.parent > 0 {
			r.Depth = entries[r.parent-1].Depth + 1
		}
		r.Text = oneLine(r.Text)
		entries[i] = r.Entry
	}
	return entries, err
}

// At returns the section of the [Entry] with an ID. Unlike [Library.Lookup], it also returns
// a chapter that has no number.
func (l *Library) At(ctx context.Context, code string, id int) (Section, error) {
	var s Section
	err := l.withCode(ctx, code, reading, func(tx *sql.Tx, c storedCode) error {
		r := reader{tx, c}
		e, err := r.at(ctx, id)
		if errors.Is(err, sql.ErrNoRows) {
			return &NotFoundError{Code: c.Name, Section: fmt.Sprint("#", id)}
		} else if err != nil {
			return err
		}
		s, err = r.section(ctx, e)
		return err
	})
	return s, err
}
