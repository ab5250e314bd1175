package main

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/bench/internal/work"
)

// The machine's speed changes fourfold between rounds, and the peer has no time for the last.
func TestNoiseThatFallsOnBothDropsOut(t *testing.T) {
	m := cpuPerTurn(target{0.3, peers}, target{0.2, goPeers}, target{2, floor})
	results := table{
		contest: contest{name: "Short", work: work.Work{Conversations: 1, Turns: 1}, measures: []measure{m}},
		runners: runners[1:3], samples: make([][]sample, 2),
	}
	for _, slowness := range []float64{1, 4, 2, 1, 3, 4} {
		results.samples[0] = append(results.samples[0], sample{Cost: work.Cost{CPU: slowness}})
		results.samples[1] = append(results.samples[1], sample{Cost: work.Cost{CPU: 4 * slowness}})
	}
	results.samples[1] = results.samples[1][:5]
	const want = "| – | 0.25 ±0% | 0.25 ±0% | 0.3× the best peer: met; 0.2× the best Go peer: **missed** |"
	if got := ratioTable([]table{results}); !strings.Contains(got, want) {
		t.Errorf("want %s in\n%s", want, got)
	}
}

// The ranks are those of the sign test at 10%, two-sided.
func TestConfidenceInterval(t *testing.T) {
	for n, low := range map[int]float64{1: 1, 5: 1, 7: 1, 8: 2, 11: 3, 13: 4, 21: 7, 30: 11} {
		var values []float64
		for v := n; v > 0; v-- {
			values = append(values, float64(v))
		}
		if f := figureOf(values); f.low != low || f.high != float64(n+1)-low || f.median != float64(n+1)/2 {
			t.Errorf("1 to %d: got %+v, want a range from %v", n, f, low)
		}
	}
}

func TestOnlyTheClosestRivalsDecide(t *testing.T) {
	results := table{
		contest: contest{work: work.Work{Conversations: 1, Turns: 1}, measures: []measure{cpuPerTurn(target{0.3, peers})}},
		runners: runners[:5],
	}
	for _, cpu := range []float64{1, 2, 11, 20, 10} {
		results.samples = append(results.samples, []sample{{Cost: work.Cost{CPU: cpu}}})
	}
	for i, want := range []bool{false, true, true, false, true} {
		if results.decides(i) != want {
			t.Errorf("%s: want %v", runners[i].name, want)
		}
	}
}
