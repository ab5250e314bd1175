package codes

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// FTS5 picks the candidates, and they are ranked here by BM25F. FTS5's own bm25
// cannot count synonyms as one word, nor keep a long text from diluting a
// match in its heading.

// The fields of the index.
const (
	headingField = iota
	parentsField // the headings above it
	textField
	subsectionsField // the start of its subsections
	advisoriesField
	fieldCount
)

var (
	fieldWeight = [fieldCount]float64{3, 1.5, 1, 0.3, 0.3}
	// lengthEffect is how far a field's length discounts a match in it, from 0 to 1.
	lengthEffect = [fieldCount]float64{0.5, 0.3, 0.5, 0.5, 0.7}
)

const (
	candidates = maxHits
	saturation = 1.2 // the higher, the more that repeats count
	pairWeight = 0.3 // for two concepts that are neighbours in both query and section
)

// indexFields returns what is indexed of each entry.
func indexFields(entries []entry) [][fieldCount]string {
	stems := stemmer{}
	index := func(text string) string { return strings.Join(stems.all(words(text)), " ") }
	fields := make([][fieldCount]string, len(entries))
	for i, e := range entries {
		f := &fields[i]
		heading := e.Heading
		if number.IsName(e.Number) {
			heading = number.OwnName(e.Number, entries[max(e.parent, 1)-1].Number) + " " + heading
		}
		f[headingField], f[textField] = index(heading), index(e.Text)
		if e.parent != 0 {
			p := fields[e.parent-1]
			f[parentsField] = p[parentsField] + " " + shorten(p[headingField], 200)
		}
		notes, _ := e.notes() // outline has just encoded them
		var texts []string
		for _, n := range notes {
			texts = append(texts, n.Text)
		}
		f[advisoriesField] = index(strings.Join(texts, " "))
	}
	const includedLength = 1500 // bytes
	for i, e := range entries {
		var included strings.Builder
		for j := i + 1; j < e.last && included.Len() < includedLength; j++ {
			included.WriteString(fields[j][headingField] + " " + shorten(fields[j][textField], includedLength) + " ")
		}
		fields[i][subsectionsField] = included.String()
	}
	return fields
}

func length(field string) float64 { return float64(1 + strings.Count(field, " ")) }

func averageLengths(fields [][fieldCount]string) (average [fieldCount]float64) {
	for _, row := range fields {
		for f, text := range row {
			average[f] += length(text) / float64(len(fields))
		}
	}
	return average
}

type ranked struct {
	position int
	score    float64
	fields   [fieldCount]string
}

// rank returns the sections that match q, best first. A score is a share of
// the most that q could score in this code, so that codes of any size compare.
func (r reader) rank(ctx context.Context, q query) ([]ranked, error) {
	q.concepts = slices.Clone(q.concepts) // respellings are for this code alone
	s := scorer{query: q, starting: map[string][]phrase{}}
	if err := json.Unmarshal([]byte(r.code.lengths), &s.average); err != nil {
		return nil, err
	}
	table := r.code.indexTable()
	most := 0.0
	found := make([]int, len(q.concepts)) // how many sections have each concept
	for i, c := range q.concepts {
		var err error
		if found[i], err = r.count(ctx, c.phrases); err == nil && found[i] == 0 {
			c.phrases = append(c.respellings(), c.phrases...)
			q.concepts[i] = c
			found[i], err = r.count(ctx, c.phrases)
		}
		if err != nil {
			return nil, err
		}
		weight := c.weight * math.Log(1+(float64(r.code.Sections-found[i])+0.5)/(float64(found[i])+0.5))
		s.weights, most = append(s.weights, weight), most+weight
		for _, p := range c.phrases {
			s.starting[p.stems[0]] = append(s.starting[p.stems[0]], p)
		}
	}
	phrases := q.rarest(found)
	if phrases == nil {
		return nil, nil
	}
	w := fieldWeight
	rows, err := queryAll(ctx, r.tx,
		func(r *ranked) []any {
			return []any{&r.position, &r.fields[0], &r.fields[1], &r.fields[2], &r.fields[3], &r.fields[4]}
		},
		fmt.Sprintf("SELECT rowid, * FROM %[1]s WHERE rowid IN (SELECT rowid FROM %[1]s(?) ORDER BY bm25(%[1]s, %g, %g, %g, %g, %g) LIMIT %d)",
			table, w[0], w[1], w[2], w[3], w[4], candidates),
		match(phrases))
	for i := range rows {
		rows[i].score = s.score(rows[i].fields) / most
	}
	slices.SortFunc(rows, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.position, b.position))
	})
	return rows, err
}

// count returns how many sections have any of phrases.
func (r reader) count(ctx context.Context, phrases []phrase) (n int, err error) {
	err = r.tx.QueryRowContext(ctx, "SELECT count(*) FROM "+r.code.indexTable()+"(?)", match(phrases)).Scan(&n)
	return n, err
}

// rarest returns the phrases that pick the candidates: those of the rarest
// concepts. Common words are slow to look for, and a section that has only
// those is seldom the best.
func (q query) rarest(found []int) []phrase {
	const enough = 1500 // matches
	count := func(c concept) int { return found[c.phrases[0].concept] }
	var phrases []phrase
	total := 0
	for _, c := range slices.SortedStableFunc(slices.Values(q.concepts), func(a, b concept) int { return count(a) - count(b) }) {
		if total >= candidates && total+count(c) > enough {
			break
		}
		if total += count(c); total > 0 {
			phrases = append(phrases, c.phrases...)
		}
	}
	return phrases
}

// match returns an FTS5 query for any of phrases. Words hold no quotation
// marks, so nothing that was typed can be read as an operator.
func match(phrases []phrase) string {
	quoted := make([]string, len(phrases))
	for i, p := range phrases {
		quoted[i] = `"` + strings.Join(p.stems, " ") + `"`
	}
	slices.Sort(quoted)
	return strings.Join(slices.Compact(quoted), " OR ")
}

// A scorer scores the sections of one code for one query.
type scorer struct {
	query
	weights  []float64           // of each concept: the rarer, the heavier
	average  [fieldCount]float64 // the length of each field
	starting map[string][]phrase // by first stem
}

func (s scorer) score(fields [fieldCount]string) float64 {
	counts := make([]float64, len(s.concepts))
	pairs := make([]float64, len(s.concepts)) // by the later concept
	for f, text := range fields {
		worth := fieldWeight[f] / (1 - lengthEffect[f] + lengthEffect[f]*length(text)/s.average[f])
		stems := strings.Split(text, " ")
		last, lastAt := -1, 0
		for i, stem := range stems {
			for _, p := range s.starting[stem] {
				c := p.concept
				if c == last && i == lastAt || !slices.Equal(p.stems, stems[i:min(len(stems), i+len(p.stems))]) {
					continue
				}
				counts[c] += p.weight * worth
				if last >= 0 && near(i, lastAt) && near(s.concepts[c].place, s.concepts[last].place) {
					pairs[max(c, last)] += worth
				}
				last, lastAt = c, i
			}
		}
	}
	score := 0.0
	for c, weight := range s.weights {
		score += weight * counts[c] / (counts[c] + saturation)
		if c > 0 {
			score += pairWeight * min(weight, s.weights[c-1]) * pairs[c] / (pairs[c] + saturation)
		}
	}
	return score
}

// near reports whether two words are neighbours, or have one word between them.
func near(i, j int) bool { return i != j && max(i-j, j-i) <= 2 }
