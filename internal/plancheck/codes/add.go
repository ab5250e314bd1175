package codes

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// maxDepth bounds an outline, since every entry is indexed with all its parents.
const maxDepth = 32

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckName returns the error that [Library.Add] would return for name, so
// that it can be refused before a long import.
func CheckName(name string) error {
	if strings.EqualFold(name, Digest) {
		return fmt.Errorf("%q is the name of the built-in digest: choose another", name)
	}
	if !validName.MatchString(name) {
		return fmt.Errorf("%.80q cannot name a code: use up to 64 unaccented letters, digits, dots, hyphens and underscores, as in ada-2010", name)
	}
	return nil
}

// Add stores doc under name, in place of any code with that name. If it
// fails, the library is as it was.
func (l *Library) Add(ctx context.Context, name string, doc Document) (Code, error) {
	if err := CheckName(name); err != nil {
		return Code{}, err
	}
	old, _ := l.Code(ctx, name) // there may be none
	code, err := add(ctx, l.added, name, doc)
	if err != nil {
		return Code{}, fmt.Errorf("adding code %s: %w", name, err)
	}
	l.reclaim(ctx, old)
	return code, nil
}

// Remove deletes a code, with its file.
func (l *Library) Remove(ctx context.Context, name string) error {
	if strings.EqualFold(name, Digest) {
		return errors.New("the digest is built in and cannot be removed")
	}
	var old Code
	err := l.withCode(ctx, name, writing, func(tx *sql.Tx, c storedCode) error {
		old = c.Code
		return remove(ctx, tx, c)
	})
	if err == nil {
		l.reclaim(ctx, old)
	}
	return err
}

// reclaim gives the space of a removed code's file back to the disk.
func (l *Library) reclaim(ctx context.Context, removed Code) {
	if removed.PDF != "" {
		_, _ = l.added.ExecContext(ctx, "VACUUM") // if it fails, the next code takes the space
	}
}

func remove(ctx context.Context, tx *sql.Tx, c storedCode) error {
	_, err := tx.ExecContext(ctx, fmt.Sprintf(
		"DELETE FROM codes WHERE id = %[1]d; DELETE FROM sections WHERE code = %[1]d; DROP TABLE %[2]s", c.id, c.indexTable()))
	return err
}

func (c storedCode) indexTable() string { return fmt.Sprintf("search_%d", c.id) }

func add(ctx context.Context, db *sql.DB, name string, doc Document) (Code, error) {
	entries, err := outline(doc)
	if err != nil {
		return Code{}, err
	}
	c := storedCode{Code: Code{
		Name: name, Title: oneLine(doc.Title), Edition: oneLine(doc.Edition), Source: oneLine(doc.Source),
		Added: time.Now().UTC().Truncate(time.Second),
	}}
	if c.Title == "" {
		c.Title = name
	}
	if len(doc.PDF) > 0 {
		c.PDF, c.Pages = fileName(doc.PDF), doc.Pages
	}
	for _, gap := range doc.Gaps {
		c.Gaps = append(c.Gaps, oneLine(gap))
	}
	for _, e := range entries {
		if e.key.Valid {
			c.Sections++
		}
	}
	if c.Sections == 0 {
		return Code{}, errors.New("it has no numbered sections")
	}
	fields := indexFields(entries) // slow, so done before taking the lock
	lengths, err := json.Marshal(averageLengths(fields))
	if err != nil {
		return Code{}, err
	}
	gaps, err := json.Marshal(c.Gaps)
	if err != nil {
		return Code{}, err
	}
	c.lengths, c.gaps = string(lengths), string(gaps)
	err = transact(ctx, db, writing, func(tx *sql.Tx) error {
		if _, err := checkFormat(ctx, tx); err != nil {
			return err
		}
		old, err := selectCodes(ctx, tx, "name = ?", name)
		if err == nil && len(old) > 0 {
			// Reviews tell a code from the one that it replaced by this time.
			if !c.Added.After(old[0].Added) {
				c.Added = old[0].Added.Add(time.Second)
			}
			err = remove(ctx, tx, old[0])
		}
		if err != nil {
			return err
		}
		return insert(ctx, tx, c, entries, fields, doc.PDF)
	})
	return c.Code, err
}

func insert(ctx context.Context, tx *sql.Tx, c storedCode, entries []entry, fields [][fieldCount]string, file []byte) error {
	err := tx.QueryRowContext(ctx, "INSERT INTO codes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, false) RETURNING id",
		c.Name, c.Title, c.Edition, c.Source, c.Sections, c.Added.Unix(), c.lengths, c.PDF, c.Pages, c.gaps).Scan(&c.id)
	if err != nil {
		return err
	}
	if err := insertFile(ctx, tx, c.id, file); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "CREATE VIRTUAL TABLE "+c.indexTable()+
		` USING fts5(heading, parents, text, subsections, advisories, tokenize="ascii tokenchars '.:/'")`)
	if err != nil {
		return err
	}
	// The transaction closes both statements.
	store, err := tx.PrepareContext(ctx, "INSERT INTO sections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	index, err := tx.PrepareContext(ctx, "INSERT INTO "+c.indexTable()+" (rowid, heading, parents, text, subsections, advisories) VALUES (?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	for i, e := range entries {
		_, err := store.ExecContext(ctx, c.id, e.position, e.parent, e.last, e.key, e.Number, e.Heading, e.Text, e.path, e.advisories, e.regions)
		if f := fields[i]; err == nil && e.key.Valid {
			_, err = index.ExecContext(ctx, e.position, f[0], f[1], f[2], f[3], f[4])
		}
		if err != nil {
			return err
		}
	}
	// The index never changes again, so merge it for the fastest search.
	_, err = tx.ExecContext(ctx, fmt.Sprintf("INSERT INTO %[1]s (%[1]s) VALUES ('optimize')", c.indexTable()))
	return err
}

// An entry is a row of the table sections.
type entry struct {
	Ref
	position, parent, last    int
	key                       sql.NullString
	path, advisories, regions string
}

func (e *entry) fields() []any {
	return []any{&e.position, &e.parent, &e.last, &e.key, &e.Number, &e.Heading, &e.Text, &e.path, &e.advisories, &e.regions}
}

func (e entry) notes() ([]Advisory, error) {
	var notes []Advisory
	err := json.Unmarshal([]byte(e.advisories), &notes)
	return notes, err
}

// outline checks a document's provisions and links each to its parent. The entry at
// position p is at index p-1.
func outline(doc Document) ([]entry, error) {
	provisions := doc.Provisions
	entries := make([]entry, len(provisions))
	seen := map[string]bool{}
	var open []int // indexes of the entries that contain this one
	for i, p := range provisions {
		for len(open) > 0 && provisions[open[len(open)-1]].Depth >= p.Depth {
			open = open[:len(open)-1]
		}
		e := entry{Ref: Ref{oneLine(p.Number), oneLine(p.Heading), printable(p.Text)}, position: i + 1}
		if len(open) > 0 {
			parent := entries[open[len(open)-1]]
			e.parent, e.path = parent.position, strings.TrimPrefix(parent.path+" > "+shorten(parent.String(), 200), " > ")
		}
		if open = append(open, i); len(open) > maxDepth {
			return nil, fmt.Errorf("section %.80q is nested more than %d deep", e.String(), maxDepth)
		}
		if e.Number != "" {
			key := number.Key(e.Number)
			if key == "" || len(key) > maxNumber {
				return nil, fmt.Errorf("%.80q is not a section number", e.Number)
			}
			if seen[key] {
				return nil, fmt.Errorf("two sections are numbered %q", e.Number)
			}
			seen[key] = true
			e.key = sql.NullString{String: key, Valid: true}
		}
		notes := make([]Advisory, len(p.Advisories))
		for j, a := range p.Advisories {
			notes[j] = Advisory{Title: oneLine(a.Title), Text: printable(a.Text)}
		}
		encoded, err := json.Marshal(notes)
		if err != nil {
			return nil, err
		}
		e.advisories = string(encoded)
		if e.regions, err = encodeRegions(p.Regions, doc); err != nil {
			return nil, fmt.Errorf("section %.80q: %w", e.String(), err)
		}
		entries[i] = e
		for _, j := range open {
			entries[j].last = e.position
		}
	}
	return entries, nil
}

// printable drops control characters, so that stored text is safe in a terminal.
func printable(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s))
}

func oneLine(s string) string { return strings.Join(strings.Fields(printable(s)), " ") }
