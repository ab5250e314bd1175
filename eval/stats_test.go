package eval

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestWilson(t *testing.T) {
	// The examples of Newcombe, Statistics in Medicine 17 (1998), 857–872.
	for _, tt := range []struct {
		passed, n int
		low, high float64
	}{{81, 263, 0.2553, 0.3662}, {15, 148, 0.0624, 0.1605}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}} {
		low, high := wilson(float64(tt.passed)/float64(tt.n), tt.n)
		if math.Abs(low-tt.low) > 1e-4 || math.Abs(high-tt.high) > 1e-4 {
			t.Errorf("%d of %d: got %.4f to %.4f", tt.passed, tt.n, low, high)
		}
	}
}

func TestSignFlipAgreesWithEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		differences, observed := make([]int, rng.IntN(11)), 0
		for i := range differences {
			differences[i] = rng.IntN(9) - 3
			observed += differences[i]
		}
		extreme := 0
		for signs := range 1 << len(differences) {
			total := 0
			for i, d := range differences {
				total += d * (signs>>i&1*2 - 1)
			}
			if total*total >= observed*observed {
				extreme++
			}
		}
		if got, want := signFlip(differences), float64(extreme)/float64(int(1)<<len(differences)); math.Abs(got-want) > 1e-12 {
			t.Fatalf("%v: got %v, want %v", differences, got, want)
		}
	}
}

// Most simulated cases nearly always pass or nearly always fail, which is what
// misleads statistics that take every run as independent.
func TestErrorRatesWithRepeatedRuns(t *testing.T) {
	const experiments, size, runs = 2000, 20, 5
	rates := []float64{0.02, 0.5, 0.98, 0.98, 0.98}
	const truth = (0.02 + 0.5 + 3*0.98) / 5
	rng := rand.New(rand.NewPCG(3, 4))
	draw := func() tally {
		t, rate := tally{Scored: runs}, rates[rng.IntN(len(rates))]
		for range runs {
			if rng.Float64() < rate {
				t.Passed++
			}
		}
		return t
	}
	var covered, pooledCovered, alarms float64
	for range experiments {
		cases, a, b := make([]caseRecord, size), map[string]tally{}, map[string]tally{}
		for i := range cases {
			name := strconv.Itoa(i)
			cases[i].Name, a[name], b[name] = name, draw(), draw()
		}
		s := summarize(cases, a)
		if s.Low <= truth && truth <= s.High {
			covered += 1.0 / experiments
		}
		if low, high := wilson(s.Accuracy, size*runs); low <= truth && truth <= high {
			pooledCovered += 1.0 / experiments
		}
		if compare(cases, a, b, runs).Significant {
			alarms += 1.0 / experiments
		}
	}
	t.Logf("coverage %s (%s if runs are pooled), false alarms %s", percent(covered), percent(pooledCovered), percent(alarms))
	if covered < 0.95 || alarms > 0.05 {
		t.Error("want coverage of at least 95% and at most 5% of false alarms")
	}
}
