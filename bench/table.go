package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A table is the outcome of a contest.
type table struct {
	contest
	runners []runner
	samples [][]sample // by runner; none if it was left out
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

// best returns the least median in a group, or NaN.
func (t table) best(m measure, g group) float64 {
	best := math.NaN()
	for i, r := range t.runners {
		if v := t.figure(m, i).median; g.has(r) && (math.IsNaN(best) || v < best) {
			best = v
		}
	}
	return best
}

// report returns Markdown: Tenon's ratios against its targets, and then every figure.
func report(tables []table) string {
	tenon := group{has: func(r runner) bool { return r.dir == "tenon" }}
	ratios := "| Work | Tenon | ÷ floor | ÷ best Go peer | ÷ best peer | Target |\n|---|--:|--:|--:|--:|---|\n"
	figures := "| Work |"
	for _, r := range tables[0].runners {
		figures += " " + r.name + " |"
	}
	figures += "\n|---|" + strings.Repeat("--:|", len(tables[0].runners)) + "\n"
	for _, t := range tables {
		for _, m := range t.measures {
			ours := t.best(m, tenon)
			ratios += fmt.Sprintf("| %s: %s | %s |", t.name, m.name, number(ours))
			for _, g := range []group{floor, goPeers, peers} {
				ratios += " " + strings.Replace(fmt.Sprintf("%.2f", ours/t.best(m, g)), "NaN", "–", 1) + " |"
			}
			var verdicts []string
			for _, target := range m.targets {
				if ratio := ours / t.best(m, target.of); ratio <= target.most {
					verdicts = append(verdicts, fmt.Sprintf("%v× %s: met", target.most, target.of.name))
				} else if ratio > target.most {
					verdicts = append(verdicts, fmt.Sprintf("%v× %s: **missed**", target.most, target.of.name))
				}
			}
			ratios += " " + strings.Join(verdicts, "; ") + " |\n"

			figures += fmt.Sprintf("| %s: %s |", t.name, m.name)
			for i, samples := range t.samples {
				f := t.figure(m, i)
				if figures += " " + number(f.median); len(samples) > 1 {
					figures += fmt.Sprintf(" ±%.0f%%", 50*(f.most-f.least)/f.median)
				}
				figures += " |"
			}
			figures += "\n"
		}
	}
	return fmt.Sprintf("%s\n%s\nMedians of up to %d runs, ± half their range; a figure without one is a single run. %s.\n", ratios, figures, *rounds, machine())
}

func machine() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux names the processor
	cpu := ""
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		cpu = " of " + string(m[1])
	}
	return fmt.Sprintf("%d cores%s, %s/%s, %s", runtime.NumCPU(), cpu, runtime.GOOS, runtime.GOARCH, runtime.Version())
}

func number(v float64) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case v < 20:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.0f", v)
}
