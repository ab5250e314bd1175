package codes

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

const (
	defaultHits   = 10
	maxHits       = 100
	snippetLength = 300
	citedScore    = 2 // above any score from words
)

// Search returns the sections of the named codes that best answer a query,
// best first; with no names, it searches every code. Any text is a valid query:
// there are no operators, and accents and case do not matter. A section whose
// number, table or diagram the query cites comes first.
//
// A limit of 0 means 10, and the most is 100. With no error, the slice is not nil.
func (l *Library) Search(ctx context.Context, codes []string, query string, limit int) ([]Hit, error) {
	if limit <= 0 {
		limit = defaultHits
	}
	limit = min(limit, maxHits)
	if len(codes) == 0 {
		all, err := l.List(ctx)
		if err != nil {
			return nil, err
		}
		for _, c := range all {
			codes = append(codes, c.Name)
		}
	}
	q := parseQuery(query)
	hits := []Hit{}
	searched := map[string]bool{}
	for _, name := range codes {
		err := l.withCode(ctx, name, reading, func(tx *sql.Tx, c storedCode) error {
			if searched[c.Name] {
				return nil
			}
			searched[c.Name] = true
			found, err := reader{tx, c}.search(ctx, q, limit)
			hits = append(hits, found...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), limit)], nil
}

func (r reader) search(ctx context.Context, q query, limit int) ([]Hit, error) {
	cited, err := r.cited(ctx, q)
	if err != nil {
		return nil, err
	}
	var best []ranked
	for _, e := range cited {
		best = append(best, ranked{position: e.position, score: citedScore})
	}
	matches, err := r.rank(ctx, q)
	if err != nil {
		return nil, err
	}
	best = append(best, matches...)
	var hits []Hit
	seen := map[int]bool{}
	for _, row := range best {
		if len(hits) == limit {
			break
		}
		if seen[row.position] {
			continue
		}
		seen[row.position] = true
		hit, err := r.hit(ctx, q, row)
		if err != nil {
			return nil, err
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

// cited returns the sections that a query cites, by their numbers or by a table or diagram of theirs.
func (r reader) cited(ctx context.Context, q query) ([]entry, error) {
	cited, err := r.captioned(ctx, q.caption)
	if err != nil {
		return nil, err
	}
	hasCaption := len(cited) > 0
	for _, key := range q.mentions {
		if hasCaption && key == number.Key(q.caption.number) {
			continue // the number is the table's, not a section's
		}
		found, err := r.entries(ctx, "key = ?", key)
		if err != nil {
			return nil, err
		}
		cited = append(cited, found...)
	}
	return cited, nil
}

func (r reader) hit(ctx context.Context, q query, row ranked) (Hit, error) {
	e, err := r.at(ctx, row.position)
	if err != nil {
		return Hit{}, err
	}
	text := e.Text
	if text == "" {
		family, err := r.entries(ctx, "position BETWEEN ? AND ? ORDER BY position LIMIT 4", e.position, e.last)
		if err != nil {
			return Hit{}, err
		}
		text = joinText(family)
	}
	hit := Hit{
		Code: r.code.Name, Number: e.Number, Heading: e.Heading, Path: e.path,
		Snippet: snippet(text, q), Score: math.Round(row.score*1e4) / 1e4,
	}
	if r.code.Summary {
		hit.Summary, hit.Notice = true, SummaryNotice
	}
	return hit, nil
}

// snippet returns the start of text or, if a later line has clearly more of
// the query's words, the text from that line on.
func snippet(text string, q query) string {
	const scanned = 4000 // bytes; enough for most sections
	start, offset, most := 0, 0, 0
	for line := range strings.Lines(shorten(text, scanned)) {
		have := " " + strings.Join(words(shorten(line, snippetLength)), " ") + " "
		found := 0
		for _, c := range q.concepts {
			// Most stems are the start of their word, which is close enough here.
			if slices.ContainsFunc(c.phrases, func(p phrase) bool { return strings.Contains(have, " "+strings.Join(p.stems, " ")) }) {
				found++
			}
		}
		if offset == 0 {
			most = found + 1
		} else if found > most && len(text) > snippetLength {
			start, most = offset, found
		}
		offset += len(line)
	}
	part := shorten(text[start:], snippetLength)
	if start+len(part) < len(text) {
		part += " …"
	}
	if start > 0 {
		part = "… " + part
	}
	return strings.Join(strings.Fields(part), " ")
}

// shorten returns at most n bytes of s, cut between words if it can be.
func shorten(s string, n int) string {
	if len(s) <= n {
		return s
	}
	if i := strings.LastIndexAny(s[:n+1], " \n"); i > 0 {
		return s[:i]
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}
