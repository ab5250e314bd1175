package codes

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

const (
	maxNumber = 400 // bytes in a section's number or name
	maxNear   = 5
)

// Lookup returns one section of a code. It accepts the usual ways to cite one,
// such as "§ 404.2.3", "para. 2C10", "24 CFR 3280.305(c)(3)", "article R. 111-2",
// "Appendix A" and "Table 1.1". If there is no such section, the error is a
// [*NotFoundError] that suggests some.
func (l *Library) Lookup(ctx context.Context, code, section string) (Section, error) {
	var s Section
	err := l.withCode(ctx, code, reading, func(tx *sql.Tx, c storedCode) error {
		r := reader{tx, c}
		e, err := r.resolve(ctx, section)
		if err == nil {
			s, err = r.section(ctx, e)
		}
		return err
	})
	return s, err
}

// A reader reads one code within a transaction.
type reader struct {
	tx   *sql.Tx
	code storedCode
}

func (r reader) entries(ctx context.Context, where string, args ...any) ([]entry, error) {
	return queryAll(ctx, r.tx, (*entry).fields,
		"SELECT position, parent, last, key, number, heading, text, path, advisories, regions FROM sections WHERE code = ? AND "+where,
		append([]any{r.code.id}, args...)...)
}

func (r reader) at(ctx context.Context, position int) (entry, error) {
	found, err := r.entries(ctx, "position = ?", position)
	if len(found) == 0 {
		return entry{}, cmp.Or(err, sql.ErrNoRows)
	}
	return found[0], nil
}

// near returns the sections whose numbers are most like keys, or else what a
// search for the citation finds.
func (r reader) near(ctx context.Context, all []listed, citation string, keys []string) ([]Ref, error) {
	type candidate struct {
		listed
		distance float64
	}
	var alike []candidate
	for _, section := range all {
		c := candidate{section, farAway}
		for _, key := range keys {
			c.distance = min(c.distance, distance(key, c.key))
		}
		if c.distance < farAway {
			alike = append(alike, c)
		}
	}
	slices.SortStableFunc(alike, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	var near []Ref
	for _, c := range alike[:min(len(alike), maxNear)] {
		near = append(near, c.Ref)
	}
	if len(near) > 0 {
		return near, nil
	}
	hits, err := r.search(ctx, parseQuery(citation), maxNear)
	for _, h := range hits {
		near = append(near, h.Ref())
	}
	return near, err
}

const (
	farAway      = 3.0
	shortestName = 8 // in which a slip of two letters is still plain
)

var punctuation = strings.NewReplacer(".", "", "-", "", "(", "", ")", "", ",", "")

// distance says how unlikely it is that someone who asked for one key meant another.
func distance(asked, key string) float64 {
	shared := 0
	for shared < min(len(asked), len(key)) && asked[shared] == key[shared] {
		shared++
	}
	// Among equals, the one that stays longest in the same branch comes first.
	tie := 0.4 / float64(1+shared)
	switch {
	case !strings.ContainsAny(asked, "0123456789(") && len(asked) < shortestName:
		return farAway
	case punctuation.Replace(asked) == punctuation.Replace(key):
		return 0
	case number.Compound(asked) && strings.HasSuffix(key, asked): // "(c)(3)", "111-2"
		return 0.5
	case number.Within(asked, key) && number.Compound(key):
		return 1 + tie
	case number.Within(asked, key), number.Within(key, asked), shared == len(key) && asked[shared] > '9': // "111-2 bis"
		return 1.5 + tie
	case max(len(asked)-len(key), len(key)-len(asked)) >= farAway:
		return farAway
	}
	return float64(edits(asked, key)) + tie
}

// edits counts the insertions, deletions and substitutions that turn a into b.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func (r reader) section(ctx context.Context, e entry) (Section, error) {
	s := Section{
		Code: r.code.Name, Title: r.code.Title, Edition: r.code.Edition,
		Number: e.Number, Heading: e.Heading, OwnText: e.Text, PDF: r.code.PDF,
	}
	family, err := r.entries(ctx, "position BETWEEN ? AND ? ORDER BY position", e.position, e.last)
	if err != nil {
		return Section{}, err
	}
	for _, member := range family {
		if member.parent == e.position {
			s.Children = append(s.Children, Ref{Number: member.Number, Heading: member.Heading})
		}
		notes, err := member.notes()
		if err != nil {
			return Section{}, err
		}
		s.Advisories = append(s.Advisories, notes...)
	}
	s.Text = joinText(family)
	if s.Regions, err = joinRegions(family); err != nil {
		return Section{}, err
	}
	if s.OwnRegions, err = joinRegions(family[:1]); err != nil {
		return Section{}, err
	}
	if s.Parents, err = r.parents(ctx, e); err != nil {
		return Section{}, err
	}
	if r.code.Summary {
		s.Summary, s.Notice = true, SummaryNotice
	}
	if r.code.Summary && len(s.Parents) > 0 {
		// The digest's top divisions are the codes that it summarises.
		s.Title, s.Edition, s.Parents = s.Parents[0].Heading, s.Parents[0].Text, s.Parents[1:]
	}
	return s, nil
}

// joinText returns the text of an entry followed by that of its descendants.
func joinText(family []entry) string {
	parts := []string{family[0].Text}
	for _, e := range family[1:] {
		parts = append(parts, strings.TrimSpace(e.String()+"\n"+e.Text))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

func (r reader) parents(ctx context.Context, e entry) ([]Ref, error) {
	var parents []Ref
	for e.parent != 0 {
		var err error
		if e, err = r.at(ctx, e.parent); err != nil {
			return nil, err
		}
		parents = append(parents, e.Ref)
	}
	slices.Reverse(parents)
	return parents, nil
}
