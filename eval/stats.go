package eval

import "math"

// wilson returns the 95% score interval for the mean of n pass rates. A rate
// between 0 and 1 varies no more than a single pass or failure does, so the
// interval is the usual one for one trial a case, and errs on the wide side for more.
func wilson(p float64, cases int) (low, high float64) {
	if cases == 0 {
		return 0, 1
	}
	const z = 1.959964
	n := float64(cases)
	center := p + z*z/(2*n)
	margin := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return max(0, (center-margin)/(1+z*z/n)), min(1, (center+margin)/(1+z*z/n))
}

// fewestToDiffer is how many cases must differ before any result is significant:
// five that all go one way do so by chance one time in 16.
const fewestToDiffer = 6

func compare(cases []caseRecord, before, after map[string]tally, trials int) *Comparison {
	var c Comparison
	var steps []int // each difference in whole trials, rounded if the API failed on some
	for _, info := range cases {
		a, b := before[info.Name], after[info.Name]
		if a.Scored == 0 || b.Scored == 0 {
			continue
		}
		d := b.rate() - a.rate()
		c.Cases++
		c.Difference += d
		step := max(1, int(math.Round(math.Abs(d)*float64(trials))))
		if d > 0 {
			c.Better, steps = c.Better+1, append(steps, step)
		} else if d < 0 {
			c.Worse, steps = c.Worse+1, append(steps, -step)
		}
	}
	c.Difference /= float64(max(c.Cases, 1))
	c.P = signFlip(steps)
	c.Significant = c.P < 0.05
	return &c
}

// signFlip returns the chance that the differences, each given a random sign, sum
// to something at least as far from zero as they do. For differences of ±1 it is
// McNemar's exact test.
func signFlip(differences []int) float64 {
	var up, down int
	for _, d := range differences {
		up, down = up+max(d, 0), down+max(-d, 0)
	}
	// chance[s] is that of the positive ones summing to s. By symmetry, one tail will do.
	chance := make([]float64, min(up, down)+1)
	chance[0] = 1
	for _, d := range differences {
		d = max(d, -d)
		for s := len(chance) - 1; s >= 0 && d > 0; s-- {
			if chance[s] /= 2; s >= d {
				chance[s] += chance[s-d] / 2
			}
		}
	}
	var tail float64
	for _, p := range chance {
		tail += p
	}
	return min(1, 2*tail)
}
