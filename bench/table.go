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

// report returns Markdown: Tenon's ratios against its targets, and then every figure.
func report(tables []table) string {
	const note = "Medians of up to %d rounds, ± half of their 90%% confidence interval; a figure without one has under five. %s."
	return fmt.Sprintf("%s\n%s\n"+note+"\n", ratioTable(tables), figureTable(tables), *rounds, machine())
}

func ratioTable(tables []table) string {
	groups := []group{floor, goPeers, peers}
	if slices.Contains(tables[0].runners, earlier) {
		groups = append(groups, former)
	}
	head := []string{"Work", "Tenon"}
	for _, g := range groups {
		head = append(head, "÷ "+strings.TrimPrefix(g.name, "the "))
	}
	text := row(append(head, "Target")) + "|---|" + strings.Repeat("--:|", len(head)-1) + "---|\n"
	for _, t := range tables {
		for _, m := range t.measures {
			cells := []string{t.name + ": " + m.name, number(figureOf(t.valuesOf(m, subject)).median)}
			for _, g := range groups {
				cells = append(cells, t.ratio(m, g).format(fraction))
			}
			text += row(append(cells, t.verdicts(m)))
		}
	}
	return text
}

func (t table) verdicts(m measure) string {
	var verdicts []string
	for _, target := range m.targets {
		ratio := t.ratio(m, target.of)
		if ratio.count == 0 {
			continue
		}
		verdict := "met"
		if ratio.median > target.most {
			verdict = "**missed**"
		}
		if ratio.count < enough || ratio.low <= target.most && target.most < ratio.high {
			verdict += ", within the noise"
		}
		verdicts = append(verdicts, fmt.Sprintf("%v× %s: %s", target.most, target.of.name, verdict))
	}
	return strings.Join(verdicts, "; ")
}

func figureTable(tables []table) string {
	head := []string{"Work"}
	for _, r := range tables[0].runners {
		head = append(head, r.name)
	}
	text := row(head) + "|---|" + strings.Repeat("--:|", len(head)-1) + "\n"
	for _, t := range tables {
		for _, m := range t.measures {
			cells := []string{t.name + ": " + m.name}
			for i := range t.runners {
				cells = append(cells, t.figure(m, i).format(number))
			}
			text += row(cells)
		}
	}
	return text
}

func row(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// format spells the median, and how sure it is.
func (f figure) format(spell func(float64) string) string {
	if f.count < enough {
		return spell(f.median)
	}
	return fmt.Sprintf("%s ±%.0f%%", spell(f.median), 50*(f.high-f.low)/f.median)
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

func fraction(v float64) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case v < 0.2:
		return fmt.Sprintf("%.3f", v)
	}
	return fmt.Sprintf("%.2f", v)
}
