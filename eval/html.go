package eval

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"sync"
)

//go:embed report.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"percent": percent, "tokens": tokens, "cost": cost, "label": outcome.label,
	}).Parse(pageSource))
})

type page struct {
	*results
	Plan, Shortfall    string
	Headline, Evidence string
	Panels             []panel
	Rows               []caseRow
}

type panel struct {
	*variantResults
	Outcomes []outcomeCount
	Matrix   matrix
}

type outcomeCount struct {
	Outcome outcome
	Count   int
}

type caseRow struct {
	caseRecord
	Tallies []tally // by variant
	rate    float64
}

func (r *results) writeHTML(w io.Writer) error {
	p := page{results: r, Plan: r.plan(), Shortfall: r.shortfall()}
	if r.Comparison != nil {
		p.Headline, p.Evidence = r.verdict()
	}
	for _, c := range r.Cases {
		p.Rows = append(p.Rows, caseRow{caseRecord: c})
	}
	axis, omitted := r.axis()
	for i := range r.Variants {
		s := &r.Variants[i]
		view := panel{variantResults: s, Matrix: newMatrix(s.Summary.Confusion, axis, omitted)}
		for _, o := range outcomes {
			if n := s.Summary.Outcomes[o]; n > 0 {
				view.Outcomes = append(view.Outcomes, outcomeCount{o, n})
			}
		}
		p.Panels = append(p.Panels, view)
		tallies := s.tallies()
		for j := range p.Rows {
			row := &p.Rows[j]
			t, rate := tallies[row.Name], 2.0 // a case with no score goes last
			if t.Scored > 0 {
				rate = t.rate()
			}
			row.Tallies, row.rate = append(row.Tallies, t), row.rate+rate
		}
	}
	slices.SortStableFunc(p.Rows, func(a, b caseRow) int { return cmp.Compare(a.rate, b.rate) })
	return pageTemplate().Execute(w, p)
}

const otherTools = "(other tools)"

// axis returns the labels of the confusion matrices, the same for each variant. Of many
// tools it keeps those of the most frequent mistakes, since a larger matrix cannot be read.
func (r *results) axis() (labels []string, omitted int) {
	const most = 12
	var mistakes []confusion
	tools := map[string]bool{}
	for _, s := range r.Variants {
		for _, c := range s.Summary.Confusion {
			if tools[c.Expected], tools[c.Called] = true, true; c.Expected != c.Called {
				mistakes = append(mistakes, c)
			}
		}
	}
	if delete(tools, ""); len(tools) <= most {
		return append(slices.Sorted(maps.Keys(tools)), noCall), 0
	}
	slices.SortStableFunc(mistakes, func(a, b confusion) int { return b.Count - a.Count })
	for _, c := range mistakes {
		more := slices.DeleteFunc([]string{c.Expected, c.Called}, func(name string) bool { return name == "" || slices.Contains(labels, name) })
		if len(labels)+len(more) <= most {
			labels = append(labels, more...)
		}
	}
	return append(labels, otherTools, noCall), len(tools) - len(labels)
}

type matrix struct {
	Columns []string
	Rows    []matrixRow
	Omitted int // tools that share one row and column
}

type matrixRow struct {
	Label string
	Cells []cell
}

type cell struct {
	Right, Wrong int
	Shade        int // from 1 to 4, by the cell's share of its row
	Title        string
}

func newMatrix(counts []confusion, axis []string, omitted int) matrix {
	index := func(tool string) int {
		if i := slices.Index(axis, cmp.Or(tool, noCall)); i >= 0 {
			return i
		}
		return slices.Index(axis, otherTools)
	}
	cells, totals := make([]cell, len(axis)*len(axis)), make([]int, len(axis))
	for _, c := range counts {
		row := index(c.Expected)
		totals[row] += c.Count
		if at := &cells[row*len(axis)+index(c.Called)]; c.Expected == c.Called {
			at.Right += c.Count
		} else {
			at.Wrong += c.Count
		}
	}
	m := matrix{Columns: axis, Omitted: omitted}
	for i, total := range totals {
		if total == 0 {
			continue
		}
		row := matrixRow{axis[i], cells[i*len(axis):][:len(axis)]}
		for j, c := range row.Cells {
			n := c.Right + c.Wrong
			row.Cells[j].Shade = (4*n + total - 1) / total
			row.Cells[j].Title = fmt.Sprintf("Expected %s, got %s: %d of %d", axis[i], axis[j], n, total)
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}
