package main

import (
	"fmt"
	"io"
	"math"
	"slices"
)

// A table is the outcome of a contest.
type table struct {
	contest
	runners []runner
	samples [][]sample // by runner; none if it timed out
}

// A figure sums up a runner's samples. It is all NaN if there are none.
type figure struct{ median, least, most float64 }

func (t table) figure(m measure, runner int) figure {
	var values []float64
	for _, s := range t.samples[runner] {
		values = append(values, m.of(t.work, s))
	}
	n := len(values)
	if n == 0 {
		return figure{math.NaN(), math.NaN(), math.NaN()}
	}
	slices.Sort(values)
	return figure{(values[(n-1)/2] + values[n/2]) / 2, values[0], values[n-1]}
}

// best returns the least median among the runners that match, or NaN.
func (t table) best(m measure, match func(runner) bool) float64 {
	best := math.NaN()
	for i, r := range t.runners {
		if v := t.figure(m, i).median; match(r) && (math.IsNaN(best) || v < best) {
			best = v
		}
	}
	return best
}

// print writes t in Markdown.
func (t table) print(w io.Writer) {
	for _, m := range t.measures {
		floor, peer := t.best(m, func(r runner) bool { return r.dir == "floor" }), t.best(m, runner.isGoPeer)
		fmt.Fprintf(w, "\n| %s: %s | Median | Range | Runs | ÷ floor | ÷ best Go peer |\n|---|--:|--:|--:|--:|--:|\n", t.name, m.name)
		for i, r := range t.runners {
			if f := t.figure(m, i); math.IsNaN(f.median) {
				fmt.Fprintf(w, "| %s | over %v | | 0 | | |\n", r.name, *timeout)
			} else {
				fmt.Fprintf(w, "| %s | %s | %s–%s | %d | %.2f | %.2f |\n",
					r.name, number(f.median), number(f.least), number(f.most), len(t.samples[i]), f.median/floor, f.median/peer)
			}
		}
	}
}

func number(v float64) string {
	if v < 20 {
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.0f", v)
}
