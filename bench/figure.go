package main

import (
	"math"
	"slices"
)

// A table is the outcome of a contest.
type table struct {
	contest
	runners []runner
	samples [][]sample // by runner, and then by round; a slow runner has only the first rounds
}

// A figure is the median of some values, and a range that holds the median of all such
// values with a probability of 90% or more, if there are enough. With none, the median is NaN.
type figure struct {
	median, low, high float64
	count             int
}

// enough is the fewest values that give such a range.
const enough = 5

func figureOf(values []float64) figure {
	n := len(values)
	if n == 0 {
		return figure{median: math.NaN()}
	}
	values = slices.Sorted(slices.Values(values))
	k := outside(n)
	return figure{(values[(n-1)/2] + values[n/2]) / 2, values[k], values[n-1-k], n}
}

// outside returns how many of n sorted values a figure's range leaves out at each end. Each
// value falls below the true median as a coin falls heads, whatever the shape of the noise.
func outside(n int) int {
	exactly := math.Pow(0.5, float64(n)) // the chance of k heads
	atMost := exactly
	for k := 0; ; k++ {
		exactly *= float64(n-k) / float64(k+1)
		atMost += exactly
		if atMost > 0.05 {
			return k
		}
	}
}

// values returns a runner's value in each round.
func (t table) values(m measure, runner int) []float64 {
	var values []float64
	for _, s := range t.samples[runner] {
		values = append(values, m.of(t.work, s))
	}
	return values
}

func (t table) figure(m measure, runner int) figure { return figureOf(t.values(m, runner)) }

// valuesOf returns those of the first runner in g.
func (t table) valuesOf(m measure, g group) []float64 {
	if i := slices.IndexFunc(t.runners, g.has); i >= 0 {
		return t.values(m, i)
	}
	return nil
}

// against compares Tenon with a runner, round by round. What slows the machine for a
// while slows both, and so drops out.
func (t table) against(m measure, runner int) figure {
	ours, theirs := t.valuesOf(m, subject), t.values(m, runner)
	ratios := make([]float64, min(len(ours), len(theirs)))
	for round := range ratios {
		ratios[round] = ours[round] / theirs[round]
	}
	return figureOf(ratios)
}

// ratio returns the least favourable comparison with a runner of g.
func (t table) ratio(m measure, g group) figure {
	worst := figureOf(nil)
	for i, r := range t.runners {
		if f := t.against(m, i); g.has(r) && (worst.count == 0 || f.median > worst.median) {
			worst = f
		}
	}
	return worst
}

// decides reports whether a verdict may rest on a runner: it is Tenon, or the best in
// the group of a target, or nearly so.
func (t table) decides(runner int) bool {
	const nearly = 0.85
	r := t.runners[runner]
	for _, m := range t.measures {
		for _, target := range m.targets {
			if target.of.has(r) && t.against(m, runner).median >= nearly*t.ratio(m, target.of).median {
				return true
			}
		}
	}
	return subject.has(r) || former.has(r)
}
