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
// values with a probability of 90% or more. Under five values are too few for that, and
// the range is then all of them. With none, the median is NaN.
type figure struct {
	median, low, high float64
	count             int
}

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

// best returns the values of the runner in g that has the least median.
func (t table) best(m measure, g group) (best []float64) {
	for i, r := range t.runners {
		values := t.values(m, i)
		if g.has(r) && (best == nil || figureOf(values).median < figureOf(best).median) {
			best = values
		}
	}
	return best
}

// ratio compares Tenon with the best of a group, round by round. What slows the
// machine for a while slows both, and so drops out.
func (t table) ratio(m measure, g group) figure {
	ours, theirs := t.best(m, subject), t.best(m, g)
	ratios := make([]float64, min(len(ours), len(theirs)))
	for round := range ratios {
		ratios[round] = ours[round] / theirs[round]
	}
	return figureOf(ratios)
}
