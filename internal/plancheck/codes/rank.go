package codes

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

// Sections are ranked by BM25F. FTS5's own bm25 cannot count synonyms as one
// word, nor keep a long text from diluting a match in its heading.

// The fields of the index.
const (
	headingField = iota
	parentsField // the headings above it
	textField
	childrenField // the headings just below it
	advisoriesField
	fieldCount
)

var (
	fieldWeight = [fieldCount]float64{3, 1.5, 1, 0.5, 0.3}
	// lengthEffect is how far a field's length discounts a match in it, from 0 to 1.
	lengthEffect = [fieldCount]float64{0.5, 0.3, 0.5, 0.5, 0.7}
	saturation   = 1.2 // the higher, the more that repeats count
	pairWeight   = 0.3 // for two concepts that are neighbours in both query and section
)

// indexFields returns what is indexed of each entry.
func indexFields(entries []entry) [][fieldCount]string {
	index := func(text string) string { return strings.Join(words(text), " ") }
	fields := make([][fieldCount]string, len(entries))
	children := make([][]string, len(entries)+1)
	for i, e := range entries {
		f := &fields[i]
		f[headingField], f[textField] = index(e.Heading), index(e.Text)
		if e.parent != 0 {
			p := fields[e.parent-1]
			f[parentsField] = p[parentsField] + " " + shorten(p[headingField], 200)
			children[e.parent] = append(children[e.parent], f[headingField])
		}
		notes, _ := e.notes() // outline has just encoded them
		var texts []string
		for _, n := range notes {
			texts = append(texts, n.Text)
		}
		f[advisoriesField] = index(strings.Join(texts, " "))
	}
	for i := range fields {
		fields[i][childrenField] = strings.Join(children[i+1], " ")
	}
	return fields
}

// A ranking gathers the matches of one query in one code.
type ranking struct {
	query
	sections float64
	average  [fieldCount]float64 // the length of each field
	rows     []ranked
	counts   []float64 // for each row: a weighted count for each concept, then for each pair
}

type ranked struct {
	position int
	score    float64
}

// tally is an SQL function that adds the current row to the *ranking that is
// its argument. It returns false: handing thousands of rows to database/sql
// would take longer than the search.
func tally(row fts5.Context, ctx sqlite3.Context, args ...sqlite3.Value) {
	r, ok := args[0].Pointer().(*ranking)
	if !ok {
		ctx.ResultError(errors.New("tally needs a ranking"))
	} else if err := r.add(row); err != nil {
		ctx.ResultError(err)
	} else {
		ctx.ResultBool(false)
	}
}

func (r *ranking) measure(row fts5.Context) error {
	n, err := row.RowCount()
	if err != nil {
		return err
	}
	r.sections = float64(n)
	for f := range fieldCount {
		total, err := row.ColumnTotalSize(f)
		if err != nil {
			return err
		}
		r.average[f] = max(1, float64(total)/r.sections)
	}
	return nil
}

func (r *ranking) add(row fts5.Context) error {
	if len(r.rows) == 0 {
		if err := r.measure(row); err != nil {
			return err
		}
	}
	var worth [fieldCount]float64
	for f := range fieldCount {
		size, err := row.ColumnSize(f)
		if err != nil {
			return err
		}
		worth[f] = fieldWeight[f] / (1 - lengthEffect[f] + lengthEffect[f]*float64(size)/r.average[f])
	}
	n, err := row.InstCount()
	if err != nil {
		return err
	}
	r.rows = append(r.rows, ranked{position: int(row.RowID())})
	r.counts = append(r.counts, make([]float64, 2*len(r.concepts))...)
	counts := r.counts[len(r.counts)-2*len(r.concepts):]
	// Matches come in the order of the text.
	lastConcept, lastField, lastOffset := 0, -1, 0
	for i := range n {
		p, field, offset, err := row.Inst(i)
		if err != nil {
			return err
		}
		c := r.phrases[p].concept
		if field == lastField && offset == lastOffset && c == lastConcept {
			continue // two synonyms with one stem
		}
		counts[c] += r.phrases[p].weight * worth[field]
		apart := r.concepts[c].place - r.concepts[lastConcept].place
		if field == lastField && offset > lastOffset && offset-lastOffset <= 2 && apart != 0 && max(apart, -apart) <= 2 {
			counts[len(r.concepts)+max(c, lastConcept)] += worth[field]
		}
		lastConcept, lastField, lastOffset = c, field, offset
	}
	return nil
}

// best returns the rows, best first. A score is a share of the most that the
// query could score in this code, so that codes of any size can be compared.
func (r *ranking) best() []ranked {
	n := len(r.concepts)
	weights := make([]float64, 2*n)
	most := 0.0
	for c, concept := range r.concepts {
		found := 0.0
		for i := range r.rows {
			if r.counts[i*2*n+c] > 0 {
				found++
			}
		}
		weights[c] = concept.weight * math.Log(1+(r.sections-found+0.5)/(found+0.5))
		most += weights[c]
		if c > 0 {
			weights[n+c] = pairWeight * min(weights[c], weights[c-1])
		}
	}
	for i := range r.rows {
		for c, count := range r.counts[i*2*n : (i+1)*2*n] {
			r.rows[i].score += weights[c] * count / (count + saturation) / most
		}
	}
	slices.SortFunc(r.rows, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.position, b.position))
	})
	return r.rows
}
