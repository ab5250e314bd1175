package tenon

import (
	"cmp"
	"regexp"

	"github.com/tenon/tenon/internal/wire"
)

// Usage is what requests took, including replies that were discarded and agents
// that ran inside tools.
type Usage struct {
	Turns            int   `json:"turns,omitzero"`        // complete replies
	InputTokens      int64 `json:"input_tokens,omitzero"` // neither read from the cache nor written to it
	OutputTokens     int64 `json:"output_tokens,omitzero"`
	CacheReadTokens  int64 `json:"cache_read_tokens,omitzero"`
	CacheWriteTokens int64 `json:"cache_write_tokens,omitzero"`

	// Dollars is the tokens' cost by the price table, without the fees of server
	// tools. If Unpriced is set, it leaves out a model that the table lacks.
	Dollars  float64 `json:"dollars,omitzero"`
	Unpriced bool    `json:"unpriced,omitzero"`
}

// Tokens returns the sum of all four kinds of token.
func (u Usage) Tokens() int64 {
	return u.InputTokens + u.OutputTokens + u.CacheReadTokens + u.CacheWriteTokens
}

// Add returns the sum of u and v, which is Unpriced if either is.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		u.Turns + v.Turns, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens,
		u.CacheReadTokens + v.CacheReadTokens, u.CacheWriteTokens + v.CacheWriteTokens,
		u.Dollars + v.Dollars, u.Unpriced || v.Unpriced,
	}
}

func (u Usage) minus(v Usage) Usage {
	return u.Add(Usage{-v.Turns, -v.InputTokens, -v.OutputTokens, -v.CacheReadTokens, -v.CacheWriteTokens, -v.Dollars, false})
}

// A Price is what a model costs, in US dollars per million tokens.
type Price struct {
	Input, Output float64
	CacheRead     float64 // if zero, a tenth of Input
	CacheWrite    float64 // for five minutes; if zero, 1.25 times Input
	CacheWrite1h  float64 // for an hour; if zero, twice Input

	// Long, if set, applies to a request whose prompt has more than LongAbove tokens.
	Long      *Price
	LongAbove int64
}

// listPrices are Anthropic's as of December 2026.
var listPrices = map[string]Price{
	"claude-fable-5-2":  {Input: 8, Output: 40, CacheRead: 0.20},
	"claude-mythos-5-2": {Input: 8, Output: 40, CacheRead: 0.20},
	"claude-fable-5-1":  {Input: 10, Output: 50, CacheRead: 0.25},
	"claude-mythos-5-1": {Input: 10, Output: 50, CacheRead: 0.25},
	"claude-fable-5":    {Input: 10, Output: 50},
	"claude-mythos-5":   {Input: 10, Output: 50},
	"claude-opus-5-5":   {Input: 4, Output: 20, CacheRead: 0.20},
	"claude-sonnet-5-5": {Input: 2, Output: 10, CacheRead: 0.10},
	"claude-haiku-5-5":  {Input: 0.10, Output: 0.50, LongAbove: 100_000, Long: &Price{Input: 0.50, Output: 2.50}},
	"claude-opus-5":     {Input: 5, Output: 25},
	"claude-opus-4-8":   {Input: 5, Output: 25},
	"claude-opus-4-7":   {Input: 5, Output: 25},
	"claude-opus-4-6":   {Input: 5, Output: 25},
	"claude-sonnet-5":   {Input: 2, Output: 10},
	"claude-sonnet-4-6": {Input: 3, Output: 15},
	"claude-haiku-4-5":  {Input: 1, Output: 5},
}

// modelFamily finds "claude-haiku-4-5" in a dated, Bedrock or Vertex id.
var modelFamily = regexp.MustCompile(`(claude-[a-z]+-\d(?:-\d\d?)?)(?:$|\D)`)

// lookUp finds a model in a table, by its id or else by its family.
func lookUp(prices map[string]Price, model string) (Price, bool) {
	price, ok := prices[model]
	if ok || len(prices) == 0 {
		return price, ok
	}
	if m := modelFamily.FindStringSubmatch(model); m != nil {
		price, ok = prices[m[1]]
	}
	return price, ok
}

func (a *Agent) price(model string) (Price, bool) {
	if price, ok := lookUp(a.prices, model); ok {
		return price, true
	}
	return lookUp(listPrices, model)
}

// usage prices a reply to a request for the given model.
func (a *Agent) usage(m *wire.Message, requested string) Usage {
	var sum Usage
	for _, t := range m.Usage() {
		// A price that the user gave for the requested id wins, as a reply may spell it otherwise.
		model := cmp.Or(t.Model, m.Model)
		p, priced := a.price(model)
		if own, ok := a.prices[requested]; ok && (!priced || sameFamily(model, requested)) {
			p, priced = own, true
		} else if !priced {
			p, priced = a.price(requested)
		}
		if p.Long != nil && t.Input+t.CacheRead+t.CacheWrite > p.LongAbove {
			p = *p.Long
		}
		u := Usage{InputTokens: t.Input, OutputTokens: t.Output, CacheReadTokens: t.CacheRead, CacheWriteTokens: t.CacheWrite}
		u.Unpriced = !priced && u.Tokens() > 0
		u.Dollars = (float64(t.Input)*p.Input + float64(t.Output)*p.Output +
			float64(t.CacheRead)*cmp.Or(p.CacheRead, p.Input/10) +
			float64(t.CacheWrite-t.CacheWrite1h)*cmp.Or(p.CacheWrite, p.Input*1.25) +
			float64(t.CacheWrite1h)*cmp.Or(p.CacheWrite1h, p.Input*2)) / 1e6
		sum = sum.Add(u)
	}
	return sum
}

func sameFamily(a, b string) bool {
	x, y := modelFamily.FindStringSubmatch(a), modelFamily.FindStringSubmatch(b)
	return x == nil || y == nil || x[1] == y[1]
}
